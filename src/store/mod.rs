//! The cache, the results and the ledger. Only this module knows polars, or how those lie on disk.

mod cache;
mod diff;
mod error;
mod findings;
mod folder;
mod git;
mod history;
mod identities;
mod ledger;
mod manifest;
mod owner;
mod project;
mod publish;
mod restore;
mod results;
mod score;
mod seal;
mod standings;
mod table;
mod tabulate;
#[cfg(test)]
mod tests;
mod type_text;

pub use cache::{Cache, Missing, Usage};
pub use diff::{Cell, Change, Difference, Flip, Listed, Presence, RungDifference};
pub use error::{Error, Result};
pub use findings::{Claim, Evidence, Findings, Measure, Outline, Parameter, Plot, Scoring, Verdict};
pub use project::Project;
pub use publish::Publication;
pub use results::{Failure, Heading, Results, Statistic, table_fields};
pub use score::{Breach, Count, Marks, Outcome, Score, Sealed, Sealer, Standing, Wording};
pub use table::{Column, Table};

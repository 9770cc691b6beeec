//! Everything on disk: the cache, the results and the ledger. Only this module knows polars or the layout.

mod findings;

pub use findings::{Claim, Evidence, Findings, Measure, Outline, Parameter, Plot, Scoring, Verdict};

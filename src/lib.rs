//! Exact, cached parameter sweeps and sealed predictions for combinatorial games.
//!
//! The product is the `rungs` command; see the README. This library runs a spec from Rust just as `rungs run` does:
//!
//! ```no_run
//! let outcome = rungs::Rung::open("sweeps/moore-seven-heaps.toml")?.run()?;
//! for (prediction, held) in outcome.verdicts() {
//!     println!("{prediction}: {held:?}");
//! }
//! # Ok::<(), rungs::Error>(())
//! ```

#![deny(missing_docs)]

mod cli;
mod data;
mod expr;
#[cfg(test)]
mod fuzz;
mod games;
mod limits;
mod plan;
mod report;
mod run;
mod rung;
mod spec;
mod stats;
mod store;
mod theory;

pub use cli::main;
pub use limits::Metered;
pub use rung::{Error, Outcome, Rung};

/// A fingerprint of the source that this engine was built from.
const ENGINE: &str = env!("RUNGS_ENGINE");

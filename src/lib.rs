//! Exact, cached parameter sweeps and sealed predictions for combinatorial games.

#![deny(missing_docs)]
#![allow(dead_code, unused_imports)]

mod cli;
mod data;
mod expr;
mod games;
mod limits;
mod plan;
mod report;
mod run;
mod spec;
mod stats;
mod store;
mod theory;

pub use cli::main;
pub use limits::Metered;

/// A fingerprint of the source that this engine was built from.
const ENGINE: &str = env!("RUNGS_ENGINE");

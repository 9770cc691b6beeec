//! Exact, cached parameter sweeps and sealed predictions for combinatorial games.

#![deny(missing_docs)]
#![allow(dead_code, unused_imports)]

mod data;
mod games;
mod limits;
mod report;
mod store;
mod theory;

pub use limits::Metered;

/// A fingerprint of the source that this engine was built from.
const ENGINE: &str = env!("RUNGS_ENGINE");

//! Impartial games: what is measured of a position, and the solvers that games share.

mod measure;
mod misere_sums;
mod ranked;

pub use measure::{Judge, Measure, Play};
pub use misere_sums::{MisereSums, Splits};
pub use ranked::Ranked;

#[cfg(test)]
pub mod plain;
#[cfg(test)]
mod tests;

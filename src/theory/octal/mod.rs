//! Octal games: take counters from a heap, and leave up to two heaps.

mod anchors;
mod growth;
mod rules;
mod sequence;
mod solver;
mod table;
#[cfg(test)]
mod tests;

pub use growth::growth_to;
pub use rules::{Code, Rules, Split};
pub use sequence::Sequence;

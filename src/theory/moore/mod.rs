//! Moore's Nim: a move takes counters from several heaps at once.
//!
//! A position is a list of heaps, largest first. `moves` states the rules. `Table` solves every position up to a cap
//! without listing any moves, and `Oracle` answers for single positions.

mod block;
mod job;
mod layout;
mod leaf;
mod listing;
mod lost;
mod moves;
mod oracle;
mod reach;
mod runs;
mod slots;
mod subset;
mod sweep;
mod table;
mod unlimited;

pub use layout::Cost;
pub use listing::Listing;
pub use oracle::Oracle;
pub use table::Table;

use super::impartial::Play;

/// The rules of play, apart from the width `k`: several widths are often solved together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruleset {
    /// The number of heaps.
    pub n: usize,
    /// The most counters that a move takes from one heap.
    pub take: usize,
    /// Whether a move lowers exactly `k` heaps, rather than 1 to `k`.
    pub exact: bool,
    pub play: Play,
}

impl Ruleset {
    /// Whether a move may take any number from a heap of at most `cap`, and that can be more than one.
    fn takes_any(self, cap: usize) -> bool {
        self.take >= cap && cap > 1
    }
}

#[cfg(test)]
mod tests;

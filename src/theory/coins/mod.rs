//! Coin-turning games. A row is the sum of its heads, so its Grundy value is the xor of theirs.

mod places;
mod sums;
#[cfg(test)]
mod tests;
mod turns;
mod winning;

pub use places::place_values;
pub use sums::Sums;
pub use turns::{Sets, Turns};
pub use winning::{Cheapest, WinningTurns};

use super::ones;

/// The Grundy value of `row`, given those of a lone head at each place.
#[inline]
pub fn grundy(places: &[u64], row: u64) -> u64 {
    ones(row).fold(0, |sum, place| sum ^ places[place])
}

/// The Grundy values of the rows from `first` on.
pub fn grundy_from(places: &[u64], first: u64, values: &mut [u64]) {
    // Rows that differ only in their lowest coins repeat the values of the rows before, xor one place.
    let mut done = 0;
    while done < values.len() {
        let row = first + done as u64;
        let coins = row.trailing_zeros().min((values.len() - done).ilog2()) as usize;
        let block = &mut values[done..][..1 << coins];
        block[0] = grundy(places, row);
        for (place, value) in places[..coins].iter().enumerate() {
            let (tails, heads) = block.split_at_mut(1 << place);
            heads.iter_mut().zip(tails).for_each(|(head, tail)| *head = *tail ^ value);
        }
        done += block.len();
    }
}

/// How many bits the values take. By the mex rule, each power of two within them is one of the values.
pub fn value_bits(places: &[u64]) -> u32 {
    u64::BITS - places.iter().fold(0, |all, value| all | value).leading_zeros()
}

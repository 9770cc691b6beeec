//! Words of up to 64 bits.

use std::{cmp::Ordering, fmt};

/// A row of bits. Place `i` is bit `i` of `bits`, and the bits from `len` up are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub bits: u64,
    pub len: u32,
}

impl Word {
    pub const MAX_LEN: u32 = 64;
}

/// Words sort as they print: first bit first.
impl Ord for Word {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.bits.reverse_bits(), self.len).cmp(&(other.bits.reverse_bits(), other.len))
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.len).try_for_each(|place| f.write_str(if self.bits >> place & 1 == 1 { "1" } else { "0" }))
    }
}

/// The places of the ones, lowest first.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

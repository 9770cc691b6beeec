//! Tables that only grow, and that many threads read without a lock.

mod memo;
mod shelf;

pub use memo::Memo;
pub use shelf::Shelf;

/// Keeps what writers change off the cache lines that readers share.
#[derive(Default)]
#[repr(align(64))]
pub struct Padded<T>(pub T);

/// Spreads the bits of a word.
#[inline]
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

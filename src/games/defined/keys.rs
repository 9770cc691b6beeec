//! Packing a position's symbols into as few bits as the game's positions seem to need.

use crate::theory::tables::mix;

/// The bits that a short key has for symbols. Above them is a 1, which gives their number, and below, their width.
const ROOM: usize = 56;

/// Set in a long key's `word`, and in no short one's.
pub const LONG: u64 = 1 << 63;

#[derive(Clone, Copy, Default)]
pub struct Key {
    pub hash: u64,
    /// The whole of a short key, which is never 0; or else `LONG`.
    pub word: u64,
    /// Where a long key lies among the words of long keys.
    start: usize,
    end: usize,
}

impl Key {
    /// The words of a long key; none for a short one.
    #[inline]
    pub fn words(self, long: &[u64]) -> &[u64] {
        &long[self.start..self.end]
    }
}

/// Symbols are counted up from `least`, in `width` bits each unless one of the position's needs more.
#[derive(Clone, Copy)]
pub struct Packing {
    least: u64,
    width: usize,
}

impl Packing {
    pub fn spanning(least: i64, most: i64) -> Self {
        Self { least: least as u64, width: width_of(most.abs_diff(least)) }
    }

    /// A long key is appended to `long`: a word for the number and width of its symbols, and then the symbols.
    #[inline]
    pub fn key(self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        if symbols.len() * self.width <= ROOM {
            let (packed, all) = self.packed(1, symbols);
            if width_of(all) <= self.width {
                let word = packed << 6 | self.width as u64;
                return Key { hash: mix(word), word, start: 0, end: 0 };
            }
            return Self { width: width_of(all), ..self }.wider_key(symbols, long);
        }
        self.long_key(symbols, long)
    }

    #[inline(never)]
    fn wider_key(self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        self.key(symbols, long)
    }

    fn long_key(self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        let start = long.len();
        let (mut hash, mut all) = (symbols.len() as u64, 0);
        long.push(0);
        for chunk in symbols.chunks(usize::from(64 / self.width as u8)) {
            let (packed, seen) = self.packed(0, chunk);
            long.push(packed);
            (hash, all) = (mix(hash ^ packed), all | seen);
        }
        if width_of(all) > self.width {
            long.truncate(start);
            return Self { width: width_of(all), ..self }.long_key(symbols, long);
        }
        long[start] = (symbols.len() as u64) << 7 | self.width as u64;
        Key { hash, word: LONG, start, end: long.len() }
    }

    /// Shifts the symbols in after `start`, and also gives the union of their bits.
    #[inline]
    fn packed(self, start: u64, symbols: &[u64]) -> (u64, u64) {
        let offsets = symbols.iter().map(|symbol| symbol.wrapping_sub(self.least));
        offsets
            .fold((start, 0), |(packed, all), offset| (packed.wrapping_shl(self.width as u32) | offset, all | offset))
    }
}

#[inline]
fn width_of(offset: u64) -> usize {
    (offset | 1).ilog2() as usize + 1
}

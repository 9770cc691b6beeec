//! Packing a position's symbols into as few bits as the game's positions seem to need.

use super::alphabet::Alphabet;
use crate::theory::tables::mix;

/// The bits that a short key has for symbols. Above them is a 1, which gives their number, and below, their width.
const ROOM: usize = 56;

/// Set in a long key's `word`, and in no short one's.
pub const LONG: u64 = 1 << 63;

#[derive(Clone, Copy, Default)]
pub struct Key {
    pub hash: u64,
    /// The whole of a short key, which is never 0; or `LONG`, and where the key starts among the words of long keys.
    pub word: u64,
}

impl Key {
    #[inline]
    fn short(symbols: u64, width: usize) -> Self {
        let word = symbols << 6 | width as u64;
        Self { hash: mix(word), word }
    }

    #[inline]
    pub fn is_long(self) -> bool {
        self.word >= LONG
    }

    /// The words of a long key; none for a short one.
    #[inline]
    pub fn words(self, long: &[u64]) -> &[u64] {
        let Some(start) = self.word.checked_sub(LONG) else { return &[] };
        &long[start as usize + 1..][..long[start as usize] as usize]
    }
}

pub struct Packing {
    bits: Bits,
    /// If it shortens keys: the rows' alphabet, and the most of its symbols that a short key holds.
    letters: Option<(Alphabet, usize)>,
}

impl Packing {
    /// For symbols that mostly lie from `least` to `most`.
    pub fn new(least: i64, most: i64, alphabet: Option<Alphabet>) -> Self {
        let bits = Bits { least: least as u64, width: width_of(most.abs_diff(least)) };
        let letters = alphabet.filter(|letters| (2..=1 << bits.width >> 2).contains(&letters.size)).map(|letters| {
            let longest = (1..).take_while(|&len| letters.strings(len) < 1 << ROOM).count();
            (letters, longest)
        });
        Self { bits, letters }
    }

    /// A long key is appended to `long`, after its length: a word for the number and width of its symbols, then the symbols.
    #[inline(always)]
    pub fn key(&self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        match &self.letters {
            Some((letters, longest))
                if symbols.len() <= *longest
                    && let Some(rank) = letters.rank(symbols) =>
            {
                Key::short(rank + 1, 0)
            }
            _ => self.bits.key(symbols, long),
        }
    }
}

/// Symbols are counted up from `least`, in `width` bits each unless one of the position's needs more.
#[derive(Clone, Copy)]
struct Bits {
    least: u64,
    width: usize,
}

impl Bits {
    #[inline(always)]
    fn key(self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        if symbols.len() * self.width > ROOM {
            return self.long_key(symbols, long);
        }
        let (packed, all) = self.packed(symbols);
        if width_of(all) > self.width {
            return Self { width: width_of(all), ..self }.wider_key(symbols, long);
        }
        Key::short(1 << (symbols.len() * self.width) | packed, self.width)
    }

    #[inline(never)]
    fn wider_key(self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        self.key(symbols, long)
    }

    fn long_key(self, symbols: &[u64], long: &mut Vec<u64>) -> Key {
        let start = long.len();
        let (mut hash, mut all) = (symbols.len() as u64, 0);
        long.extend([0, (symbols.len() as u64) << 7 | self.width as u64]);
        for chunk in symbols.chunks(usize::from(64 / self.width as u8)) {
            let (packed, seen) = self.packed(chunk);
            long.push(packed);
            (hash, all) = (mix(hash ^ packed), all | seen);
        }
        if width_of(all) > self.width {
            long.truncate(start);
            return Self { width: width_of(all), ..self }.long_key(symbols, long);
        }
        long[start] = (long.len() - start - 1) as u64;
        Key { hash, word: LONG | start as u64 }
    }

    /// Symbols that fit a word, side by side, and the union of their bits.
    ///
    /// Placing a symbol twice is harmless, so the last group overlaps the one before, and few branches hang on the
    /// length.
    #[inline(always)]
    fn packed(self, symbols: &[u64]) -> (u64, u64) {
        let (mut packed, mut all, width, len) = (0, 0, self.width, symbols.len());
        if let Some(last) = symbols.last_chunk::<4>() {
            for (group, first) in symbols[..len - 1].as_chunks::<4>().0.iter().zip((0..).step_by(4 * width)) {
                self.place(group, first, &mut packed, &mut all);
            }
            self.place(last, (len - 4) * width, &mut packed, &mut all);
        } else if len > 0 {
            for place in [0, len / 2, len - 1] {
                self.place(&[symbols[place]], place * width, &mut packed, &mut all);
            }
        }
        (packed, all)
    }

    #[inline(always)]
    fn place<const N: usize>(self, group: &[u64; N], first_bit: usize, packed: &mut u64, all: &mut u64) {
        let mut bits = 0;
        for symbol in group.iter().rev() {
            let offset = symbol.wrapping_sub(self.least);
            (bits, *all) = (u64::wrapping_shl(bits, self.width as u32) | offset, *all | offset);
        }
        *packed |= bits << first_bit;
    }
}

#[inline]
fn width_of(offset: u64) -> usize {
    (offset | 1).ilog2() as usize + 1
}

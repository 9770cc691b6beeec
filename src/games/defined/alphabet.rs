//! The few symbols that the positions of a board game are written in.

/// Numbers some symbols that lie close together, from 1.
#[derive(Clone)]
pub struct Alphabet {
    least: u64,
    /// By distance from `least`.
    codes: [u8; 256],
    pub size: u64,
}

/// The code of any other symbol. It is a bit that no code of the alphabet has.
const FOREIGN: u8 = 0x80;

impl Alphabet {
    /// For symbols from `least` to `most`, unless those are too far apart.
    pub fn empty(least: i64, most: i64) -> Option<Self> {
        (most.abs_diff(least) < 256).then_some(Self { least: least as u64, codes: [FOREIGN; 256], size: 0 })
    }

    /// Adds a symbol, and says whether there was room.
    #[inline]
    pub fn add(&mut self, symbol: u64) -> bool {
        let code = &mut self.codes[symbol.wrapping_sub(self.least) as usize];
        if *code == FOREIGN {
            self.size += 1;
            *code = self.size as u8;
        }
        self.size < FOREIGN.into()
    }

    /// How many strings have up to `longest` symbols.
    pub fn strings(&self, longest: usize) -> u64 {
        (0..longest).fold(1, |count: u64, _| count.saturating_mul(self.size).saturating_add(1))
    }

    /// The place of a string among all, the shorter first. It wraps if `strings` of its length saturates.
    #[inline(always)]
    pub fn rank(&self, symbols: &[u64]) -> Option<u64> {
        let (mut rank, mut offsets, mut codes) = (0_u64, 0, 0);
        for symbol in symbols {
            let offset = symbol.wrapping_sub(self.least);
            let code = self.codes[usize::from(offset as u8)];
            rank = rank.wrapping_mul(self.size).wrapping_add(code.into());
            (offsets, codes) = (offsets | offset, codes | code);
        }
        (offsets < 256 && codes < FOREIGN).then_some(rank)
    }
}

//! The few symbols that the positions of a board game are written in.

/// Numbers some symbols that lie close together, from 1.
#[derive(Clone)]
pub struct Alphabet {
    least: u64,
    /// For each place in a group of four, and by a symbol's lowest byte: its number times the weight of that place.
    weighted: Box<[[u32; 256]; 4]>,
    pub size: u64,
}

/// What any other symbol counts for. It is more than a group of the alphabet's own can add up to.
const FOREIGN: u32 = 1 << 29;

impl Alphabet {
    /// The most symbols, and how far apart they may lie.
    const LARGEST: usize = 127;
    pub const SPAN: u64 = 256;

    /// Of the symbols from `least` on, those that are `present` by their distance from it, unless they are too many.
    pub fn new(least: i64, present: &[bool; Self::SPAN as usize]) -> Option<Self> {
        let symbols: Vec<u8> = (0..=u8::MAX).filter(|&offset| present[usize::from(offset)]).collect();
        let (size, mut weighted) =
            ((symbols.len() <= Self::LARGEST).then_some(symbols.len() as u32)?, [[FOREIGN; 256]; 4]);
        for (weighted, power) in weighted.iter_mut().zip([3, 2, 1, 0]) {
            for (offset, number) in symbols.iter().zip(1..) {
                weighted[usize::from(offset.wrapping_add(least as u8))] = number * size.pow(power);
            }
        }
        Some(Self { least: least as u64, weighted: weighted.into(), size: size.into() })
    }

    /// How many strings have up to `longest` symbols.
    pub fn strings(&self, longest: usize) -> u64 {
        (0..longest).fold(1, |count: u64, _| count.saturating_mul(self.size).saturating_add(1))
    }

    /// The place of a string among all, the shorter first. It wraps if `strings` of its length saturates.
    #[inline(always)]
    pub fn rank(&self, symbols: &[u64]) -> Option<u64> {
        // Text has no subtraction to do.
        if self.least == 0 { self.rank_from(0, symbols) } else { self.rank_from(self.least, symbols) }
    }

    #[inline(always)]
    fn rank_from(&self, least: u64, symbols: &[u64]) -> Option<u64> {
        let (mut offsets, (lead, groups)) = (0, symbols.as_rchunks::<4>());
        let mut weigh = |symbols: &[u64], tables: &[[u32; 256]]| {
            symbols.iter().zip(tables).fold(0, |sum, (&symbol, weighted)| {
                offsets |= symbol.wrapping_sub(least);
                sum + weighted[usize::from(symbol as u8)]
            })
        };
        let mut sums = match *lead {
            [a] => weigh(&[a], &self.weighted[3..]),
            [a, b] => weigh(&[a, b], &self.weighted[2..]),
            [a, b, c] => weigh(&[a, b, c], &self.weighted[1..]),
            _ => 0,
        };
        let (mut rank, group_weight) = (u64::from(sums), self.size.pow(4));
        for group in groups {
            let sum = weigh(group, &self.weighted[..]);
            (rank, sums) = (rank.wrapping_mul(group_weight).wrapping_add(sum.into()), sums | sum);
        }
        (offsets < Self::SPAN && sums < FOREIGN).then_some(rank)
    }
}

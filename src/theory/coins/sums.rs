//! The xors of few values among many, without listing the sets.

use multiversion::multiversion;

use super::turns::{each_subset_sum, subset_count};
use crate::limits::{Result, Watch, memory};

/// A set of small numbers, as bits. A line is the unit of vector work.
type Line = [u64; 8];
const LINE_BITS: u64 = 512;

/// The xors of a growing list of values, taken exactly `most` at a time or at most that many.
pub struct Sums {
    values: Vec<u64>,
    exact: bool,
    /// Level j holds the xors of j values (or fewer, unless `exact`).
    levels: Vec<Vec<Line>>,
    /// Every number below it is in the last level.
    mex: u64,
}

impl Sums {
    /// The memory taken once `count` values have been pushed, each the mex before it. It is a fit to how far such
    /// values are seen to reach: each level keeps a bit for every number up to there.
    pub fn expected_bytes(count: usize, most: usize) -> f64 {
        subset_count(count, most.saturating_sub(1)) / 10.0 * (most + 1) as f64 / 8.0
    }

    pub fn new(most: usize, exact: bool) -> Self {
        let level = |size| vec![std::array::from_fn(|word| u64::from(word == 0 && (size == 0 || !exact)))];
        Self { values: Vec::new(), exact, levels: (0..=most).map(level).collect(), mex: 0 }
    }

    /// The least number that is no such xor.
    pub fn mex(&mut self) -> u64 {
        let words = self.levels[self.levels.len() - 1].as_flattened();
        let from = (self.mex / 64) as usize;
        let open = from + words[from..].iter().take_while(|&&word| word == u64::MAX).count();
        self.mex = 64 * open as u64 + words.get(open).map_or(0, |word| word.trailing_ones().into());
        self.mex
    }

    /// A new xor of j values is `value` xor an old one of j - 1.
    pub fn push(&mut self, value: u64, watch: &Watch) -> Result<()> {
        let lines = (value / LINE_BITS + 1).next_power_of_two().max(self.levels[0].len() as u64);
        if lines > self.levels[0].len() as u64 {
            for level in &mut self.levels {
                watch.check()?;
                let mut wider = memory::filled([0; 8], lines)?;
                wider[..level.len()].copy_from_slice(level);
                *level = wider;
            }
        }
        let top = self.levels.len() - 1;
        for size in (1..=top).rev() {
            let (fewer, level) = self.levels.split_at_mut(size);
            let (fewer, level) = (&fewer[size - 1], &mut level[0]);
            if subset_count(self.values.len(), size - 1) < lines as f64 {
                let words = level.as_flattened_mut();
                let mut insert = |sum: u64| words[(sum / 64) as usize] |= 1 << (sum % 64);
                each_subset_sum(
                    &self.values,
                    if self.exact { size - 1 } else { 0 },
                    size - 1,
                    value,
                    watch,
                    &mut insert,
                )?;
            } else {
                let full = if size == top { (self.mex / LINE_BITS) as usize } else { 0 };
                for (chunk, first) in level[full..].chunks_mut(1 << 16).zip((full..).step_by(1 << 16)) {
                    watch.check()?;
                    insert_xored(chunk, first, fewer, value);
                }
            }
        }
        memory::reserve(&mut self.values, 1)?;
        self.values.push(value);
        Ok(())
    }
}

/// Adds each member of `source` xor `value` to `target`, which holds a set's lines from `first` on.
#[multiversion(targets = "simd")]
fn insert_xored(target: &mut [Line], first: usize, source: &[Line], value: u64) {
    let (line_xor, word_xor) = ((value / LINE_BITS) as usize, (value / 64 % 8) as usize);
    for (place, line) in target.iter_mut().enumerate() {
        let from = &source[(first + place) ^ line_xor];
        let mut moved: Line = std::array::from_fn(|word| from[word ^ word_xor]);
        // Flipping one bit of each member swaps neighbouring groups of bits in a word.
        for group in [1, 2, 4, 8, 16, 32] {
            let (low, shift) = (u64::MAX / ((1 << group) + 1), value & group);
            for word in &mut moved {
                *word = (*word & low) << shift | (*word & !low) >> shift;
            }
        }
        for (word, moved) in line.iter_mut().zip(moved) {
            *word |= moved;
        }
    }
}

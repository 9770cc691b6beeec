//! Positions of unordered heaps, each written largest first, numbered from 0 in listing order.
//!
//! The positions that share their largest heaps are consecutive, and form a *block*. A block is ordered by its other
//! heaps alone, so one with a lower bound on them is, rank for rank, the start of one with a higher bound.

use crate::limits::{Result, memory};

/// The number of positions of `n` heaps of at most `cap`, to within rounding. It may be infinite.
pub fn count(n: usize, cap: usize) -> f64 {
    let (few, many) = (n.min(cap), n.max(cap) as f64);
    (1..=few).fold(1.0, |count, factor| count * (many + factor as f64) / factor as f64)
}

/// Ranks the positions that lie, heap by heap, at or under a ceiling. Every move leads to a lower rank.
#[derive(Debug)]
pub struct Ranking {
    ceiling: Vec<usize>,
    /// What `below` gives for two heaps and more, in rows of `stride`.
    counts: Vec<usize>,
    stride: usize,
    smallest: usize,
}

impl Ranking {
    pub fn capped(n: usize, cap: usize) -> Result<Self> {
        Self::under(vec![cap; n])
    }

    /// Counts that overflow saturate: no table of that size fits in memory.
    pub fn under(ceiling: Vec<usize>) -> Result<Self> {
        let (n, stride) = (ceiling.len(), ceiling[0].saturating_add(2));
        let counts = memory::filled(0, (n as u64 - 1).saturating_mul(stride as u64))?;
        let mut ranking = Self { smallest: ceiling[n - 1], ceiling, counts, stride };
        for heaps in 2..=n {
            let (row, most) = ((heaps - 2) * stride, ranking.ceiling[n - heaps]);
            for top in 0..stride - 1 {
                let with_top = if top <= most { ranking.block(heaps - 1, top) } else { 0 };
                ranking.counts[row + top + 1] = ranking.counts[row + top].saturating_add(with_top);
            }
        }
        Ok(ranking)
    }

    pub fn n(&self) -> usize {
        self.ceiling.len()
    }

    pub fn cap(&self) -> usize {
        self.ceiling[0]
    }

    pub fn count(&self) -> usize {
        self.block(self.n(), self.cap())
    }

    /// The ways to fill the last `heaps` places with heaps below `bound`.
    #[inline(always)]
    pub fn below(&self, heaps: usize, bound: usize) -> usize {
        match heaps {
            0 => 1,
            1 => bound.min(self.smallest + 1),
            _ => self.counts[(heaps - 2) * self.stride + bound],
        }
    }

    /// The size of a block whose last `heaps` places are free to hold up to `most`.
    #[inline(always)]
    pub fn block(&self, heaps: usize, most: usize) -> usize {
        self.below(heaps, most + 1)
    }

    /// The rank of the first position that starts with `top`.
    #[inline]
    pub fn rank(&self, top: &[usize]) -> usize {
        top.iter().zip((1..=self.n()).rev()).map(|(&heap, heaps)| self.below(heaps, heap)).sum()
    }

    /// Writes the largest heaps of the position of this rank, and gives its rank within their block.
    pub fn unrank(&self, mut rank: usize, top: &mut [usize]) -> usize {
        for (heap, heaps) in top.iter_mut().zip((1..=self.n()).rev()) {
            *heap = match heaps {
                1 => rank,
                _ => self.counts[(heaps - 2) * self.stride..][..self.stride].partition_point(|&n| n <= rank) - 1,
            };
            rank -= self.below(heaps, *heap);
        }
        rank
    }

    /// Moves `top` on to the largest heaps of the next block, and gives the place that rose. `None` after the last.
    #[inline]
    pub fn advance(&self, top: &mut [usize]) -> Option<usize> {
        for place in (0..top.len()).rev() {
            if top[place] < self.ceiling[place] && (place == 0 || top[place] < top[place - 1]) {
                top[place] += 1;
                return Some(place);
            }
            top[place] = 0;
        }
        None
    }

    /// The most that a heap after `top` can hold.
    #[inline]
    pub fn most_after(&self, top: &[usize]) -> usize {
        top.last().copied().unwrap_or(self.cap())
    }
}

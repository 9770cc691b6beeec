//! Some of a ranking's positions, for a reader that looks up many or goes through them all.

use std::sync::OnceLock;

use crate::limits::{Result, kept, memory};
use crate::theory::ones;
use crate::theory::ranking::Ranking;

pub struct Subset {
    pub count: usize,
    /// A bit for each rank.
    bits: Vec<u64>,
    positions: OnceLock<Result<Vec<usize>>>,
}

impl Subset {
    /// Of `ranks` positions, those for which `fill` writes 1. It is given the first rank of each run.
    pub fn new(ranks: usize, fill: impl Fn(usize, &mut [u64])) -> Result<Self> {
        let (mut bits, mut truths) = (memory::filled(0_u64, ranks.div_ceil(64) as u64)?, [0; 64]);
        for (bits, start) in bits.iter_mut().zip((0..).step_by(64)) {
            let truths = &mut truths[..64.min(ranks - start)];
            fill(start, truths);
            *bits = truths.iter().rev().fold(0, |bits, truth| bits << 1 | truth);
        }
        Ok(Self { count: bits.iter().map(|bits| bits.count_ones() as usize).sum(), bits, positions: OnceLock::new() })
    }

    #[inline]
    pub fn has(&self, rank: usize) -> bool {
        self.bits[rank / 64] >> (rank % 64) & 1 == 1
    }

    /// Their heaps, end to end in listing order.
    pub fn positions(&self, ranking: &Ranking) -> Result<&[usize]> {
        let list = || {
            let mut heaps = memory::filled(0, self.count as u64 * ranking.n() as u64)?;
            let ranks =
                self.bits.iter().enumerate().flat_map(|(word, &bits)| ones(bits).map(move |bit| 64 * word + bit));
            heaps.chunks_exact_mut(ranking.n()).zip(ranks).for_each(|(heaps, rank)| _ = ranking.unrank(rank, heaps));
            Ok(heaps)
        };
        Ok(kept(&self.positions, list)?)
    }
}

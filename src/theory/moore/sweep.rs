//! Solves every position up to a cap, in a few steps for each heap and none for each set of heaps.
//!
//! Build a move from the smallest heap up. Lowering the heap in place `p` and sorting it back in disturbs no larger
//! heap, so what remains is to lower some of the heaps above `p` in the position so reached. Hence a position's reach
//! through the places up to `p` is its reach through those above `p`, joined, for each way to lower heap `p`, with the
//! mark of the position left and with one step more than that position's reach through the places above `p`.
//!
//! Equal heaps are lowered from the small end, so the position left is in an earlier block of the heaps down to `p`.
//! All of one block therefore take this step together, in a vector loop.
//!
//! The heaps fall into three groups. The *crown*, the largest few, reads finished marks straight from the table, so
//! that each of its blocks is a task with small buffers of its own, and blocks whose crowns have one sum are solved in
//! parallel. The heaps under it take the vector step (`block`), and the `leaf` takes the smallest few.

use std::{ops::Range, slice};

use parking_lot::Mutex;
use rayon::prelude::*;

use super::Ruleset;
use super::block::Workspace;
use super::leaf::Leaf;
use super::reach::Gauge;
use crate::limits::{Result, Watch, memory};
use crate::theory::ranking::{Ranking, count};

/// Blocks that are usually shorter than this belong to the leaf.
const SHORT_BLOCK: f64 = 64.0;
/// The crown grows until a task's longest buffer is this small.
const BUFFER_BYTES: f64 = 4e6;

/// How many heaps the crown and the leaf take. It decides speed and memory, never an answer.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub crown: usize,
    pub leaf: usize,
    pub threads: usize,
}

impl Split {
    /// `bytes` is the size of a reach.
    pub fn choose(rules: Ruleset, cap: usize, bytes: usize, threads: usize) -> Self {
        let (n, take, positions) = (rules.n, rules.take.min(cap) as f64, count(rules.n, cap));
        let usual_block = |heaps: usize| positions / count(n - heaps, cap);
        let loads = |heaps: usize| count(heaps, cap) * (1.0 + heaps.min(cap) as f64 * take);
        let mut leaf = 1;
        while leaf < n && usual_block(leaf) < SHORT_BLOCK && loads(leaf + 1) < (positions / 16.0).min(5e5) {
            leaf += 1;
        }
        let threads = if positions < 2e5 { 1 } else { threads };
        let too_coarse = |crown: usize| {
            let longest_chain = crown as f64 * count(n - crown + 1, cap);
            count(n - crown, cap) * bytes as f64 > BUFFER_BYTES
                || threads > 1 && (crown == 0 || longest_chain * 4.0 * threads as f64 > positions)
        };
        let affordable = |crown: usize| {
            let few_moves = crown == 1 || (take + 1.0).powi(crown as i32) <= 256.0 && (take == 1.0 || crown <= 3);
            few_moves && crown + leaf <= n && usual_block(n - crown) >= 512.0
        };
        let mut crown = 0;
        while too_coarse(crown) && affordable(crown + 1) {
            crown += 1;
        }
        Self { crown, leaf, threads: if crown < 2 { 1 } else { threads } }
    }

    /// Roughly the bytes of all workspaces.
    pub fn bytes(self, n: usize, cap: usize, reach: usize, mark: usize) -> f64 {
        let (heaps, block) = (n - self.crown, count(n - self.crown, cap));
        let levels = count(heaps, cap + 1) - count(self.leaf - 1, cap + 1);
        self.threads as f64 * ((levels + block) * reach as f64 + block * mark as f64)
    }
}

/// What the tasks of one sweep share.
pub struct Sweep<'a, G: Gauge> {
    pub ranking: &'a Ranking,
    /// With `exact` off: the gauge counts the heaps.
    pub rules: Ruleset,
    pub gauge: G,
    pub split: Split,
    pub leaf: Option<Leaf>,
    pub table: Shared<G::Mark>,
    pub watch: &'a Watch,
}

/// Fills `marks`. What it holds at first counts, for each position, as the mark of one more option.
pub fn solve<G: Gauge>(
    ranking: &Ranking,
    rules: Ruleset,
    gauge: G,
    split: Split,
    marks: &mut [G::Mark],
    watch: &Watch,
) -> Result<()> {
    let rules = Ruleset { exact: false, ..rules };
    let leaf = (split.leaf > 1).then(|| Leaf::new(Ruleset { n: split.leaf, ..rules }, ranking.cap())).transpose()?;
    let table = Shared(&raw mut *marks);
    let sweep = Sweep { ranking, rules, gauge, split, leaf, table, watch };
    if split.threads > 1 { sweep.in_waves() } else { sweep.in_order() }
}

impl<G: Gauge> Sweep<'_, G> {
    fn in_order(&self) -> Result<()> {
        let (mut workspace, mut top) = (Workspace::new(self)?, vec![0; self.split.crown]);
        loop {
            // SAFETY: the blocks of lower rank are solved, and this is the only thread.
            unsafe { workspace.solve(self, &top)? };
            if self.ranking.advance(&mut top).is_none() {
                return Ok(());
            }
            self.watch.progress(self.ranking.rank(&top) as u64, self.ranking.count() as u64)?;
        }
    }

    fn in_waves(&self) -> Result<()> {
        let (ranking, mut top, mut blocks) = (self.ranking, vec![0; self.split.crown], Vec::new());
        loop {
            memory::reserve(&mut blocks, 1)?;
            let len = ranking.block(ranking.n() - top.len(), ranking.most_after(&top));
            blocks.push((top.iter().sum::<usize>(), std::cmp::Reverse(len), ranking.rank(&top)));
            if ranking.advance(&mut top).is_none() {
                break;
            }
        }
        blocks.sort_unstable();
        let (idle, mut done) = (Mutex::new(Vec::new()), 0);
        for wave in blocks.chunk_by(|a, b| a.0 == b.0) {
            // Each thread takes the longest block left, so that the wave ends evenly.
            let waiting = Mutex::new(wave.iter());
            let next = || waiting.lock().next();
            (0..self.split.threads.min(wave.len())).into_par_iter().with_max_len(1).try_for_each(|_| {
                let spare = idle.lock().pop();
                let (mut workspace, mut top) = (spare.map_or_else(|| Workspace::new(self), Ok)?, top.clone());
                while let Some(&(_, _, start)) = next() {
                    ranking.unrank(start, &mut top);
                    // SAFETY: the waves before this one are solved, and no other task has this block.
                    unsafe { workspace.solve(self, &top)? };
                }
                idle.lock().push(workspace);
                Result::<()>::Ok(())
            })?;
            done += wave.iter().map(|block| block.1.0 as u64).sum::<u64>();
            self.watch.progress(done, ranking.count() as u64)?;
        }
        Ok(())
    }
}

/// The table of marks, whose blocks are written by different threads.
pub struct Shared<T>(*mut [T]);

// SAFETY: the callers of `read` and `write` keep their ranges apart.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// # Safety
    /// No one writes to the range while the slice lives.
    #[inline(always)]
    pub unsafe fn read(&self, range: Range<usize>) -> &[T] {
        assert!(range.start <= range.end && range.end <= self.0.len());
        // SAFETY: the range is in bounds, and the table outlives the sweep.
        unsafe { slice::from_raw_parts(self.0.cast::<T>().add(range.start), range.len()) }
    }

    /// # Safety
    /// No one else uses the range while the slice lives.
    #[inline(always)]
    #[expect(clippy::mut_from_ref, reason = "the caller owns the range")]
    pub unsafe fn write(&self, range: Range<usize>) -> &mut [T] {
        assert!(range.start <= range.end && range.end <= self.0.len());
        // SAFETY: as for `read`.
        unsafe { slice::from_raw_parts_mut(self.0.cast::<T>().add(range.start), range.len()) }
    }
}

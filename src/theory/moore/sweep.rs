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
use super::layout::{Layout, Task};
use super::leaf::Leaf;
use super::reach::Gauge;
use crate::limits::{Result, Watch};
use crate::theory::ranking::Ranking;

/// What the tasks of one sweep share.
pub struct Sweep<'a, G: Gauge> {
    pub ranking: &'a Ranking,
    /// With `exact` off: the gauge counts the heaps.
    pub rules: Ruleset,
    pub gauge: G,
    pub layout: &'a Layout,
    pub leaf: Option<Leaf>,
    pub table: Shared<G::Mark>,
    /// Whether the table holds anything at first.
    pub seeded: bool,
    pub watch: &'a Watch,
}

/// Fills `marks`. If `seeded`, what it holds at first counts, for each position, as the mark of one more option.
pub fn solve<G: Gauge>(
    ranking: &Ranking,
    rules: Ruleset,
    gauge: G,
    layout: &Layout,
    (marks, seeded): (&mut [G::Mark], bool),
    watch: &Watch,
) -> Result<()> {
    let (rules, split, len) = (Ruleset { exact: false, ..rules }, layout.split, marks.len() as u64);
    let leaf = (split.leaf > 1).then(|| Leaf::new(Ruleset { n: split.leaf, ..rules }, ranking.cap())).transpose()?;
    let sweep = Sweep { ranking, rules, gauge, layout, leaf, table: Shared(marks), seeded, watch };
    let (idle, mut done) = (Mutex::new(Vec::new()), 0);
    for wave in layout.waves() {
        // Each thread takes the longest task left, so that the wave ends evenly.
        let waiting = Mutex::new(wave.iter());
        let next = || -> Option<&Task> { waiting.lock().next() };
        let work = |_| -> Result<()> {
            while let Some(task) = next() {
                let spare = idle.lock().pop();
                let mut workspace = spare.unwrap_or_else(Workspace::default);
                // SAFETY: the waves before this one are solved, and no other thread has this task.
                unsafe { workspace.solve(&sweep, task)? };
                idle.lock().push(workspace);
                watch.check()?;
            }
            Ok(())
        };
        match split.threads.min(wave.len()) {
            1 => work(0)?,
            threads => (0..threads).into_par_iter().with_max_len(1).try_for_each(work)?,
        }
        done += wave.iter().map(|task| task.marks.len() as u64).sum::<u64>();
        watch.progress(done, len)?;
    }
    Ok(())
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

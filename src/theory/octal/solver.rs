//! Finds each heap's Grundy value in turn, without listing most of its splits.
//!
//! A mex needs one option for each smaller value, and proof that no option has the mex itself. So the splits that
//! leave an anchor are marked first, and then each value still unmarked is searched for among all the splits, unless
//! the anchors cover it. The choice of anchors changes the time taken, and never the answer.

use std::ops::Range;

use multiversion::multiversion;

use super::anchors::{Anchor, Anchors};
use super::table::Table;
use super::{Rules, Split};
use crate::limits::{Result, Watch, memory};

/// How many heaps are marked together. Beside one anchor they leave consecutive heaps, which are quick to read.
const BLOCK: usize = 16;

#[derive(Debug)]
pub struct Solver {
    pub rules: Rules,
    table: Table,
    anchors: Anchors,
    /// A row for each heap of the block: by value, 1 if the heap is known to have such an option.
    marks: Vec<u8>,
    /// The length of a row, which is at least the table's bound.
    width: usize,
}

impl Solver {
    pub fn new(rules: Rules) -> Self {
        Self { rules, table: Table::default(), anchors: Anchors::default(), marks: Vec::new(), width: 0 }
    }

    pub fn values(&self) -> &[u32] {
        self.table.values()
    }

    /// Makes room for `heaps` in all, and fits the anchors to the values so far.
    pub fn plan_for(&mut self, heaps: usize) -> Result<()> {
        self.anchors = Anchors::new(&self.rules, &self.table)?;
        self.table.reserve(heaps)
    }

    /// Solves the heaps below `heaps`, which were planned for.
    pub fn solve(&mut self, heaps: usize, watch: &Watch) -> Result<()> {
        let mut work = 0;
        while self.values().len() < heaps {
            let first = self.values().len();
            if self.width < self.table.bound() {
                let width = self.table.bound().max(8);
                (self.marks, self.width) = (memory::filled(0, (BLOCK * width) as u64)?, width);
            }
            let shared = self.mark_block(first);
            for (row, heap) in (first..heaps.min(first + BLOCK)).enumerate() {
                work += self.width + self.rules.reach() + heap * self.rules.split_takes().len();
                if work > 1 << 24 {
                    work = 0;
                    watch.check()?;
                }
                self.mark_rest(row, heap, shared.clone());
                let value = self.mex(row, heap);
                self.anchors.offer(heap, value)?;
                self.table.push(value);
                if value as usize == self.width {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Starts the block of heaps from `first`. Marks the splits of the anchors that suit every heap of it, and gives
    /// their places: the other part must be solved already, be no empty heap, and under `unequal` differ.
    fn mark_block(&mut self, first: usize) -> Range<usize> {
        self.marks.fill(0);
        let anchors = self.anchors.list();
        let least_total = first.saturating_sub(self.rules.reach());
        let limit = if self.rules.is_unequal() { least_total / 2 } else { least_total };
        let start = anchors.partition_point(|anchor| anchor.heap < BLOCK);
        let count = anchors[start..].partition_point(|anchor| anchor.heap < limit);
        let shared = start..start + count;
        for &taken in self.rules.split_takes().iter().take_while(|&&taken| taken < first) {
            mark_splits(&mut self.marks, &anchors[shared.clone()], &self.table, first - taken);
        }
        shared
    }

    /// Marks the moves that do not split, and the splits of the anchors outside `shared`.
    #[inline]
    fn mark_rest(&mut self, row: usize, heap: usize, shared: Range<usize>) {
        let (anchors, values) = (self.anchors.list(), self.table.values());
        let marks = &mut self.marks[row * self.width..][..self.width];
        marks[0] |= u8::from(self.rules.clears(heap));
        self.rules.remainders(heap).for_each(|left| marks[values[left] as usize] = 1);
        for Split { total, .. } in self.rules.splits(heap) {
            let barred = if self.rules.is_unequal() { total } else { 0 };
            for anchors in [&anchors[..shared.start], &anchors[shared.end..]] {
                for anchor in anchors.iter().take_while(|anchor| anchor.heap < total) {
                    if 2 * anchor.heap != barred {
                        marks[(anchor.value ^ values[total - anchor.heap]) as usize] = 1;
                    }
                }
            }
        }
    }

    #[inline]
    fn mex(&self, row: usize, heap: usize) -> u32 {
        let (eights, _) = self.marks[row * self.width..][..self.width].as_chunks::<8>();
        for (eight, first) in eights.iter().zip((0..).step_by(8)) {
            let mut unmarked = u64::from_le_bytes(*eight) ^ u64::from_le_bytes([1; 8]);
            while unmarked != 0 {
                let value = first + unmarked.trailing_zeros() / 8;
                if self.anchors.covers(heap, value) || !self.search(heap, value) {
                    return value;
                }
                unmarked &= unmarked - 1;
            }
        }
        self.width as u32
    }

    /// Whether a split has `value`. The kinds of split take turns, since one may lack a value that another soon gives.
    fn search(&self, heap: usize, value: u32) -> bool {
        let (mut start, mut end) = (1, 1025);
        while start <= heap / 2 {
            let mut splits = self.rules.splits(heap).take_while(|split| start <= split.most);
            if splits.any(|split| self.table.has_split(split.total, start..end.min(split.most + 1), value)) {
                return true;
            }
            (start, end) = (end, 4 * end - 3);
        }
        false
    }
}

/// Marks in each row the splits of one total, from `first_total` up, that leave these anchors.
///
/// Most of the time goes here. A batch is read with vector instructions, and then stored one row at a time.
#[multiversion(targets = "simd")]
fn mark_splits(marks: &mut [u8], anchors: &[Anchor], table: &Table, first_total: usize) {
    const BATCH: usize = 64;
    let width = marks.len() / BLOCK;
    assert!(table.bound() <= width);
    let mut options = [[0; BLOCK]; BATCH];
    for batch in anchors.chunks(BATCH) {
        for (options, anchor) in options.iter_mut().zip(batch) {
            let others = &table.values()[first_total - anchor.heap..][..BLOCK];
            *options = std::array::from_fn(|row| anchor.value ^ others[row]);
        }
        for row in 0..BLOCK {
            let marks = &mut marks[row * width..][..width];
            for options in &options[..batch.len()] {
                // SAFETY: anchors hold values of the table, and an xor of two such is below its bound.
                unsafe { *marks.get_unchecked_mut(options[row] as usize) = 1 };
            }
        }
    }
}

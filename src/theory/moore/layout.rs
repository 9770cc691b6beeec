//! How a sweep is cut into tasks, and where each position's mark is kept.
//!
//! Blocks whose crowns have one sum do not depend on each other, and all take the same steps below the crown. So where
//! a gauge has lanes to spare, a task solves several such blocks side by side, each in a *seat* of the same marks.

use std::{cmp::Reverse, ops::Range};

use super::Ruleset;
use crate::limits::{Result, memory};
use crate::theory::ranking::{Ranking, count};

/// Blocks that are usually shorter than this belong to the leaf.
const SHORT_BLOCK: f64 = 64.0;

/// The time that the system takes to hand over new memory.
const FRESH_BYTE_NANOS: f64 = 1.0;

/// The shape of a gauge.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub mark_bytes: usize,
    pub reach_bytes: usize,
    pub seats: usize,
}

/// How many heaps the crown and the leaf take. It decides speed and memory, never an answer.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub crown: usize,
    pub leaf: usize,
    pub threads: usize,
}

/// The memory of a solve, and roughly its time on one thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The bytes that the answers keep, and those needed only during the solve.
    pub kept: f64,
    pub scratch: f64,
    pub nanos: f64,
}

impl Cost {
    /// The cost of this solve and then another.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self { kept: self.kept + next.kept, scratch: self.scratch.max(next.scratch), nanos: self.nanos + next.nanos }
    }
}

impl Split {
    /// One block, in the order of its ranks.
    pub const WHOLE: Self = Self { crown: 0, leaf: 1, threads: 1 };

    /// The split that should finish first.
    pub fn choose(rules: Ruleset, cap: usize, shape: Shape, threads: usize) -> Self {
        let (n, take, positions) = (rules.n, rules.take.min(cap) as f64, count(rules.n, cap));
        let loads = |heaps: usize| count(heaps, cap) * (1.0 + heaps.min(cap) as f64 * take);
        let is_short = |heaps: usize| positions / count(n - heaps, cap) < SHORT_BLOCK;
        let mut leaf = 1;
        while leaf < n && is_short(leaf) && loads(leaf + 1) < (positions / 16.0 / shape.seats as f64).min(5e5) {
            leaf += 1;
        }
        let threads = if positions < 2e5 { 1 } else { threads };
        let deepest = if positions < 1e3 { 0 } else { (n - leaf).min(64) };
        let splits = (0..=deepest).map(|crown| Self { crown, leaf, threads: if crown < 2 { 1 } else { threads } });
        let wait = |split: &Self| {
            let cost = split.cost(rules, cap, shape);
            let chain = split.chain(n, cap) * step_nanos(rules, cap, n - split.crown, shape);
            let shared = 1.0 / split.threads as f64;
            cost.nanos * shared + chain * (1.0 - shared)
        };
        splits.min_by(|a, b| wait(a).total_cmp(&wait(b))).unwrap_or(Self::WHOLE)
    }

    /// The longest blocks of all the waves, together.
    fn chain(self, n: usize, cap: usize) -> f64 {
        if self.crown == 0 { count(n, cap) } else { self.crown as f64 * count(n - self.crown + 1, cap) }
    }

    pub fn cost(self, rules: Ruleset, cap: usize, shape: Shape) -> Cost {
        let (n, positions, crown) = (rules.n, count(rules.n, cap), self.crown as f64);
        let (free, blocks, take) = (n - self.crown, count(self.crown, cap), rules.take.min(cap / 2 + 1));
        let seats = shape.seats as f64;
        let marks = (positions / seats + self.chain(n, cap) * (1.0 - 1.0 / seats)).min(positions);
        let kept = marks * shape.mark_bytes as f64 + blocks * 64.0;
        let (longest, levels) = (count(free, cap), count(free, cap + 1) - count(self.leaf - 1, cap + 1));
        let running = if rules.takes_any(cap) { levels - longest } else { 0.0 };
        let workspace =
            (levels + running + longest) * shape.reach_bytes as f64 + crown * longest * shape.mark_bytes as f64;
        // Only the first thread meets the very longest block.
        let scratch = workspace * (1.0 + (self.threads - 1) as f64 / 2.0);
        // Exact for `take = 1`: a crown and a move in it make one list of heaps that may hold half counters.
        let moves = count(self.crown, cap.saturating_mul(take + 1));
        // A heap that sorts down past others cuts the block into runs.
        let runs = count(free, if take == 1 { 0 } else { take - 1 }).min(positions / blocks);
        let reading = moves * (runs * (25.0 + crown) + positions / blocks * shape.mark_bytes as f64 / 80.0);
        let stepping = marks * (step_nanos(rules, cap, free, shape) + crown * shape.reach_bytes as f64 / 100.0);
        Cost { kept, scratch, nanos: reading + stepping + (kept + scratch) * FRESH_BYTE_NANOS }
    }
}

/// The time to take one reach through `heaps` heaps.
fn step_nanos(rules: Ruleset, cap: usize, heaps: usize, shape: Shape) -> f64 {
    let ways = rules.take.min(cap / 2 + 1).min(if rules.takes_any(cap) { heaps } else { usize::MAX });
    2.0 + heaps as f64 * ways as f64 * (shape.reach_bytes as f64 / 64.0 + if ways > 1 { 0.2 } else { 0.0 })
}

/// Where the marks of one block are.
#[derive(Clone, Copy)]
pub struct Home {
    /// The rank of its first position.
    pub start: usize,
    pub offset: usize,
    pub seat: u32,
}

/// Blocks that are solved side by side.
pub struct Task {
    /// Their places in `Layout::seated`, the longest first.
    blocks: Range<usize>,
    pub marks: Range<usize>,
    sum: usize,
}

pub struct Layout {
    pub split: Split,
    /// For each block in order.
    pub homes: Vec<Home>,
    /// The blocks in the order of their tasks.
    seated: Vec<usize>,
    tasks: Vec<Task>,
    /// The number of marks.
    pub len: usize,
}

impl Layout {
    /// With one seat, the marks are in the order of their ranks.
    pub fn new(ranking: &Ranking, split: Split, seats: usize) -> Result<Self> {
        let count = ranking.block(split.crown, ranking.cap());
        memory::afford((count as u64).saturating_mul(96))?;
        let (mut homes, mut blocks) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut top, mut start) = (vec![0; split.crown], 0);
        for block in 0..count {
            let len = ranking.block(ranking.n() - split.crown, ranking.most_after(&top));
            homes.push(Home { start, offset: start, seat: 0 });
            blocks.push((top.iter().sum::<usize>(), Reverse(len), block));
            start += len;
            ranking.advance(&mut top);
        }
        blocks.sort_by_key(|&(sum, len, _)| (sum, len));
        let mut layout = Self { split, homes, seated: Vec::with_capacity(count), tasks: Vec::new(), len: 0 };
        for together in blocks.chunk_by(|a, b| a.0 == b.0).flat_map(|wave| wave.chunks(seats)) {
            let ((sum, Reverse(len), longest), first) = (together[0], layout.seated.len());
            let offset = if seats == 1 { layout.homes[longest].start } else { layout.len };
            for (&(_, _, block), seat) in together.iter().zip(0..) {
                layout.homes[block] = Home { offset, seat, ..layout.homes[block] };
                layout.seated.push(block);
            }
            layout.tasks.push(Task { blocks: first..layout.seated.len(), marks: offset..offset + len, sum });
            layout.len += len;
        }
        Ok(layout)
    }

    /// Groups of tasks that depend only on earlier groups.
    pub fn waves(&self) -> impl Iterator<Item = &[Task]> {
        self.tasks.chunk_by(|a, b| a.sum == b.sum)
    }

    pub fn homes_of(&self, task: &Task) -> impl Iterator<Item = Home> {
        self.seated[task.blocks.clone()].iter().map(|&block| self.homes[block])
    }

    /// The blocks from the one that holds `rank` on.
    pub fn homes_from(&self, rank: usize) -> &[Home] {
        &self.homes[self.homes.partition_point(|home| home.start <= rank) - 1..]
    }
}

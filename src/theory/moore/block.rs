//! One task of a sweep: the blocks of positions under a few crowns.

use std::iter;

use multiversion::multiversion;

use super::layout::Task;
use super::leaf::solve_line;
use super::moves::Moves;
use super::reach::{Gauge, Join};
use super::runs::{Run, Runs};
use super::sweep::Sweep;
use crate::limits::{Result, memory};

/// One thread's buffers.
pub struct Workspace<G: Gauge> {
    /// For each level from the crown down to the leaf, the current block's reach through the heaps above it.
    levels: Vec<Vec<G::Reach>>,
    /// If `take` has no limit, for each level after the first: the part of that reach which lowers its own heap.
    running: Vec<Vec<G::Reach>>,
    /// What each solved position of the task offers to those one heap above it.
    offers: Vec<G::Reach>,
    /// For each number of crown heaps, the join of the marks that lowering so many leads to.
    joined: Vec<G::Mark>,
    slots: Vec<G::Reach>,
    runs: Runs,
}

impl<G: Gauge> Default for Workspace<G> {
    fn default() -> Self {
        Self {
            levels: Vec::new(),
            running: Vec::new(),
            offers: Vec::new(),
            joined: Vec::new(),
            slots: Vec::new(),
            runs: Runs::default(),
        }
    }
}

/// Makes `buffer` at least this long.
fn grow<T: Join>(buffer: &mut Vec<T>, len: usize) -> Result<()> {
    if let Some(more) = len.checked_sub(buffer.len()) {
        memory::reserve(buffer, more)?;
        buffer.resize(len, T::EMPTY);
    }
    Ok(())
}

impl<G: Gauge> Workspace<G> {
    /// # Safety
    /// No other thread has this task, or one of an earlier wave.
    pub unsafe fn solve(&mut self, sweep: &Sweep<'_, G>, task: &Task) -> Result<()> {
        let (ranking, split, len) = (sweep.ranking, sweep.layout.split, task.marks.len());
        let (free, mut top, mut bound, mut work) = (ranking.n() - split.crown, vec![0; split.crown], 0, 0);
        let widest = split.crown.min(sweep.gauge.widest());
        self.joined.clear();
        grow(&mut self.joined, widest * len)?;
        let mut moves = Moves::new(ranking, sweep.rules, widest);
        for home in sweep.layout.homes_of(task) {
            ranking.unrank(home.start, &mut top);
            let most = ranking.most_after(&top);
            bound = bound.max(most);
            moves.list(&top, &mut |option| {
                let joined = &mut self.joined[(option.places.len() - 1) * len..][..len];
                // A heap equal to the crown's smallest would be lowered before it.
                let most = most - usize::from(option.places[0] + 1 == top.len());
                let mut read = |run: Run| {
                    let source = sweep.layout.homes[run.block];
                    let there = source.offset + run.there;
                    // SAFETY: the move lowers the sum of the crown, whatever it sorts down among the other heaps.
                    let marks = unsafe { sweep.table.read(there..there + run.len) };
                    join_marks(sweep.gauge, marks, (source.seat, home.seat), &mut joined[run.here..]);
                    work += 64 + run.len;
                };
                if option.heaps[top.len() - 1] >= most {
                    read(Run { here: 0, block: option.rank, there: 0, len: ranking.block(free, most) });
                } else {
                    self.runs.start(free, most);
                    iter::from_fn(|| self.runs.next(ranking, &option.heaps, free)).for_each(read);
                }
                if work >= 1 << 22 {
                    work = 0;
                    sweep.watch.check()?;
                }
                Ok(true)
            })?;
        }
        self.levels.resize_with(free - split.leaf + 1, Vec::new);
        for (level, heaps) in self.levels.iter_mut().zip((0..=free).rev()) {
            grow(level, ranking.block(heaps, bound))?;
        }
        self.running.resize_with(if sweep.rules.takes_any(ranking.cap()) { free - split.leaf } else { 0 }, Vec::new);
        for (running, heaps) in self.running.iter_mut().zip((0..free).rev()) {
            grow(running, ranking.below(heaps, bound))?;
        }
        grow(&mut self.offers, len)?;
        grow(&mut self.slots, sweep.leaf.as_ref().map_or(0, |leaf| leaf.slots()))?;
        // SAFETY: these marks are this task's.
        let marks = unsafe { sweep.table.write(task.marks.clone()) };
        spread_crown(sweep, marks, &self.joined, &mut self.levels[0][..len]);
        descend(self, sweep, bound, marks)
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn join_marks<G: Gauge>(gauge: G, marks: &[G::Mark], seats: (u32, u32), joined: &mut [G::Mark]) {
    for (joined, &mark) in joined.iter_mut().zip(marks) {
        *joined = joined.join(gauge.reseat(mark, seats.0, seats.1));
    }
}

/// Writes each position's reach through the crown.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn spread_crown<G: Gauge>(sweep: &Sweep<'_, G>, seeds: &[G::Mark], joined: &[G::Mark], reaches: &mut [G::Reach]) {
    // A piece stays in the first cache while each number of heaps is added to it.
    let (piece, len) = ((16 << 10) / size_of::<G::Reach>(), reaches.len());
    for (reaches, start) in reaches.chunks_mut(piece).zip((0..).step_by(piece)) {
        let (range, mut pattern) = (start..start + reaches.len(), sweep.gauge.first());
        reaches.fill(G::Reach::EMPTY);
        if sweep.seeded {
            G::spread(&seeds[range.clone()], sweep.gauge.spent(), reaches);
        }
        for marks in joined.chunks(len) {
            G::spread(&marks[range.clone()], pattern, reaches);
            pattern = G::step(pattern);
        }
    }
}

/// Solves the leaves of the block in order, bringing each level up to date as its heap changes.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn descend<G: Gauge>(space: &mut Workspace<G>, sweep: &Sweep<'_, G>, most: usize, marks: &mut [G::Mark]) -> Result<()> {
    let (ranking, take, gauge, first) = (sweep.ranking, sweep.rules.take, sweep.gauge, sweep.gauge.first());
    let depth = space.levels.len() - 1;
    // After the bound that the crown sets, the heaps between the crown and the leaf.
    let mut heaps = vec![0; depth + 1];
    heaps[0] = most;
    let (mut changed, mut solved, mut work) = (1, 0, 0);
    while changed > 0 {
        for (level, &heap) in (changed..).zip(&heaps[changed..=depth]) {
            step_down(space, sweep, level, heap, solved)?;
        }
        let len = ranking.block(sweep.layout.split.leaf, heaps[depth]);
        let (above, offers) = (&mut space.levels[depth][..len], &mut space.offers[solved..]);
        match &sweep.leaf {
            Some(leaf) => leaf.solve(gauge, first, above, &mut space.slots, offers),
            None => solve_line(gauge, first, take, above, offers, sweep.watch)?,
        }
        solved += len;
        work += len.saturating_mul(take.min(most)) + depth;
        if work >= 1 << 18 {
            work = 0;
            sweep.watch.check()?;
        }
        changed = depth;
        while changed > 0 && heaps[changed] == heaps[changed - 1] {
            changed -= 1;
        }
        heaps[changed] += 1;
        heaps[changed + 1..].fill(0);
    }
    gauge.read(&space.offers[..solved], marks);
    Ok(())
}

/// Works out `level` from the one above, for the block that starts at rank `solved` and has `heap` at that level.
#[inline(always)]
fn step_down<G: Gauge>(
    space: &mut Workspace<G>,
    sweep: &Sweep<'_, G>,
    level: usize,
    heap: usize,
    solved: usize,
) -> Result<()> {
    let (ranking, under) = (sweep.ranking, sweep.rules.n - sweep.layout.split.crown - level);
    let (upper, lower) = space.levels.split_at_mut(level);
    let (above, reach) = (&upper[level - 1], &mut lower[0]);
    if heap == 0 {
        reach[0] = above[0];
        return Ok(());
    }
    let (start, len) = (ranking.below(under + 1, heap), ranking.block(under, heap));
    let offers = &space.offers[solved - start..solved];
    let (lowerable, tied) = reach[..len].split_at_mut(ranking.below(under, heap));
    tied.copy_from_slice(&above[start + lowerable.len()..start + len]);
    // Taking one counter leads to the block just before, rank for rank. Taking more sorts the heap down.
    let before = start - lowerable.len();
    let (own, options, just_before) = (&above[start..], &above[before..], &offers[before..]);
    let has_running = level <= space.running.len();
    let joined = if has_running {
        // With no limit on `take`, what the heap passed on at one counter less still holds for the positions it had.
        let running = &mut space.running[level - 1][..lowerable.len()];
        running[ranking.below(under, heap - 1)..].fill(G::Reach::EMPTY);
        G::absorb(options, just_before, running);
        running
    } else {
        G::extend(own, options, just_before, lowerable);
        &mut *lowerable
    };
    for left in heap.saturating_sub(sweep.rules.take)..heap - 1 {
        if has_running {
            space.runs.start_at_top(ranking, under, heap - 1);
        } else {
            space.runs.start(under, heap - 1);
        }
        while let Some(Run { here, there, len, .. }) = space.runs.next(ranking, &[left], under + 1) {
            G::absorb(&above[there..], &offers[there..], &mut joined[here..here + len]);
        }
        if len >= 1 << 14 {
            sweep.watch.check()?;
        }
    }
    if has_running {
        for ((reach, &own), &passed) in lowerable.iter_mut().zip(own).zip(&space.running[level - 1]) {
            *reach = own.join(passed);
        }
    }
    Ok(())
}

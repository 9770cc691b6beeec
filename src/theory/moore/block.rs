//! One task of a sweep: the block of positions under one crown.

use multiversion::multiversion;

use super::leaf::solve_line;
use super::moves::Moves;
use super::reach::{Gauge, Join};
use super::sweep::Sweep;
use crate::limits::{Result, memory};
use crate::theory::ranking::Ranking;

/// One thread's buffers, each as long as the longest block of its kind.
pub struct Workspace<G: Gauge> {
    /// For each level from the crown down to the leaf, the current block's reach through the heaps above it.
    levels: Vec<Vec<G::Reach>>,
    /// What each solved position of the task offers to those one heap above it.
    offers: Vec<G::Reach>,
    /// The join of the marks that one number of crown heaps leads to.
    joined: Vec<G::Mark>,
    slots: Vec<G::Reach>,
    /// For each move in the crown: the heaps lowered, whether the smallest is among them, and the crown left.
    crown_moves: Vec<usize>,
    runs: Runs,
}

impl<G: Gauge> Workspace<G> {
    pub fn new(sweep: &Sweep<'_, G>) -> Result<Self> {
        let (ranking, split) = (sweep.ranking, sweep.split);
        let free = ranking.n() - split.crown;
        let longest = |heaps| ranking.block(heaps, ranking.cap()) as u64;
        let buffer = |len| memory::filled(G::Reach::EMPTY, len);
        Ok(Self {
            levels: (split.leaf..=free).rev().map(|heaps| buffer(longest(heaps))).collect::<Result<_>>()?,
            offers: buffer(longest(free))?,
            joined: memory::filled(G::Mark::EMPTY, if split.crown == 0 { 0 } else { longest(free) })?,
            slots: buffer(sweep.leaf.as_ref().map_or(0, |leaf| leaf.slots() as u64))?,
            crown_moves: Vec::new(),
            runs: Runs::default(),
        })
    }

    /// Solves the block whose crown is `top`.
    ///
    /// # Safety
    /// No other thread uses this block, or writes to one whose crown has a smaller sum.
    pub unsafe fn solve(&mut self, sweep: &Sweep<'_, G>, top: &[usize]) -> Result<()> {
        self.crown_moves.clear();
        Moves::new(sweep.ranking, sweep.rules, top.len()).list(top, &mut |option| {
            memory::reserve(&mut self.crown_moves, 2 + top.len())?;
            self.crown_moves.extend([option.places.len(), usize::from(option.places[0] + 1 == top.len())]);
            self.crown_moves.extend(&option.heaps);
            Ok(true)
        })?;
        let (start, most) = (sweep.ranking.rank(top), sweep.ranking.most_after(top));
        let len = sweep.ranking.block(sweep.rules.n - top.len(), most);
        // SAFETY: the caller vouches for this block and for those that its crown's moves lead to.
        unsafe {
            let marks = sweep.table.write(start..start + len);
            read_crown(self, sweep, most, marks)?;
            descend(self, sweep, most, marks)
        }
    }
}

/// Fills the first level with the block's reach through its crown.
///
/// # Safety
/// As for `Workspace::solve`.
#[multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
unsafe fn read_crown<G: Gauge>(
    space: &mut Workspace<G>,
    sweep: &Sweep<'_, G>,
    most: usize,
    given: &[G::Mark],
) -> Result<()> {
    let (crown, reach) = (sweep.split.crown, &mut space.levels[0][..given.len()]);
    let spent = sweep.gauge.spent();
    for (reach, &mark) in reach.iter_mut().zip(given) {
        *reach = G::spread(mark, spent);
    }
    let mut pattern = sweep.gauge.first();
    for width in 1..=crown {
        let joined = &mut space.joined[..given.len()];
        joined.fill(G::Mark::EMPTY);
        for option in space.crown_moves.chunks_exact(2 + crown).filter(|option| option[0] == width) {
            // A heap equal to the crown's smallest would be lowered before it.
            space.runs.start(sweep.rules.n - crown, most - option[1]);
            while let Some(Run { here, there, len }) = space.runs.next(sweep.ranking, &option[2..]) {
                // SAFETY: the move lowers the sum of the crown, whatever it sorts down among the other heaps.
                let marks = unsafe { sweep.table.read(there..there + len) };
                for (joined, &mark) in joined[here..].iter_mut().zip(marks) {
                    *joined = joined.join(mark);
                }
            }
            if given.len() >= 1 << 16 {
                sweep.watch.check()?;
            }
        }
        for (reach, &mark) in reach.iter_mut().zip(&*joined) {
            *reach = reach.join(G::spread(mark, pattern));
        }
        pattern = G::step(pattern);
    }
    Ok(())
}

/// Solves the leaves of the block in order, bringing each level up to date as its heap changes.
#[multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
fn descend<G: Gauge>(space: &mut Workspace<G>, sweep: &Sweep<'_, G>, most: usize, marks: &mut [G::Mark]) -> Result<()> {
    let (ranking, take, gauge, first) = (sweep.ranking, sweep.rules.take, sweep.gauge, sweep.gauge.first());
    let (free, depth) = (sweep.rules.n - sweep.split.crown, space.levels.len() - 1);
    // After the bound that the crown sets, the heaps between the crown and the leaf.
    let mut heaps = vec![0; depth + 1];
    heaps[0] = most;
    let (mut changed, mut solved, mut work) = (1, 0, 0);
    while changed > 0 {
        for level in changed..=depth {
            let (heap, under) = (heaps[level], free - level);
            let (upper, lower) = space.levels.split_at_mut(level);
            let (above, reach) = (&upper[level - 1], &mut lower[0]);
            if heap == 0 {
                reach[0] = above[0];
                continue;
            }
            let (start, len) = (ranking.below(under + 1, heap), ranking.block(under, heap));
            let (offers, reach) = (&space.offers[solved - start..solved], &mut reach[..len]);
            // Taking one counter leads to the block just before, rank for rank.
            let before = start - ranking.below(under, heap);
            let (lowerable, tied) = reach.split_at_mut(start - before);
            let passed = above[before..start].iter().zip(&offers[before..]);
            for ((reach, &own), (&option, &offer)) in lowerable.iter_mut().zip(&above[start..]).zip(passed) {
                *reach = own.join(G::step(option)).join(offer);
            }
            tied.copy_from_slice(&above[start + lowerable.len()..start + len]);
            for left in heap.saturating_sub(take)..heap - 1 {
                space.runs.start(under, heap - 1);
                while let Some(Run { here, there, len }) = space.runs.next(ranking, &[left]) {
                    let passed = above[there..there + len].iter().zip(&offers[there..there + len]);
                    for (reach, (&option, &offer)) in reach[here..].iter_mut().zip(passed) {
                        *reach = reach.join(G::step(option)).join(offer);
                    }
                }
                work += len;
                if work >= 1 << 18 {
                    work = 0;
                    sweep.watch.check()?;
                }
            }
        }
        let len = ranking.block(sweep.split.leaf, heaps[depth]);
        let (above, offers) = (&mut space.levels[depth][..len], &mut space.offers[solved..]);
        match &sweep.leaf {
            Some(leaf) => leaf.solve(gauge, first, above, &mut space.slots, offers, &mut marks[solved..]),
            None => solve_line(gauge, first, take, above, offers, &mut marks[solved..], sweep.watch)?,
        }
        solved += len;
        work += len + depth;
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
    Ok(())
}

/// Consecutive ranks of a block, and the consecutive ranks that they have once more heaps are sorted in.
struct Run {
    here: usize,
    there: usize,
    len: usize,
}

/// A part of a block that shares its largest heaps, with some of the new heaps sorted in among those.
#[derive(Clone, Copy)]
struct Part {
    heaps: usize,
    most: usize,
    sorted_in: usize,
    here: usize,
    there: usize,
}

/// Lists the runs of a block.
#[derive(Default)]
struct Runs(Vec<Part>);

impl Runs {
    #[inline(always)]
    fn start(&mut self, heaps: usize, most: usize) {
        self.0.push(Part { heaps, most, sorted_in: 0, here: 0, there: 0 });
    }

    /// `new` is the heaps to sort in, largest first.
    #[inline(always)]
    fn next(&mut self, ranking: &Ranking, new: &[usize]) -> Option<Run> {
        let mut part = self.0.pop()?;
        while let Some(&heap) = new.get(part.sorted_in) {
            let all = part.heaps + new.len() - part.sorted_in;
            if part.heaps > 0 && part.most > heap {
                // The positions that start with `most` keep it first; the others wait.
                self.0.push(Part { most: part.most - 1, ..part });
                part.here += ranking.below(part.heaps, part.most);
                part.there += ranking.below(all, part.most);
                part.heaps -= 1;
            } else {
                part.there += ranking.below(all, heap);
                part.sorted_in += 1;
            }
        }
        Some(Run { here: part.here, there: part.there, len: ranking.block(part.heaps, part.most) })
    }
}

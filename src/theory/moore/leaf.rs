//! The smallest heaps, whose blocks are too short for vector loops.
//!
//! Every such block is the start of the longest, so the steps of `sweep` for these heaps are written out once, as a
//! list of loads.

use super::Ruleset;
use super::moves::Moves;
use super::reach::{Gauge, Join};
use crate::limits::{Result, Watch};
use crate::theory::ranking::Ranking;

/// One way to lower one heap.
#[derive(Clone, Copy)]
struct Load {
    /// The position that it leaves.
    option: u32,
    /// The slot that holds that position's reach through the heaps above this one.
    slot: u32,
}

/// A position has a slot for its reach before each of its loads, and one after the last.
pub struct Leaf {
    /// Every position's loads, from its largest heap down, each list followed by an unused one.
    loads: Vec<Load>,
    /// Where each position's list ends.
    ends: Vec<u32>,
}

impl Leaf {
    /// The leaf of `rules.n` heaps.
    pub fn new(rules: Ruleset, cap: usize) -> Result<Self> {
        let ranking = Ranking::capped(rules.n, cap)?;
        let mut moves = Moves::new(&ranking, rules, 1);
        let (mut heaps, mut options) = (vec![0; rules.n], Vec::new());
        let (mut leaf, mut places) = (Self { loads: Vec::new(), ends: Vec::new() }, Vec::<usize>::new());
        for _ in 0..ranking.count() {
            moves.list(&heaps, &mut |option| {
                options.push((option.places[0], option.rank));
                Ok(true)
            })?;
            for (place, option) in options.drain(..).rev() {
                let start = option.checked_sub(1).map_or(0, |before| leaf.ends[before] as usize + 1);
                let slot = start + places[start..].iter().take_while(|&&above| above < place).count();
                leaf.loads.push(Load { option: option as u32, slot: slot as u32 });
                places.push(place);
            }
            leaf.ends.push(leaf.loads.len() as u32);
            leaf.loads.push(Load { option: 0, slot: 0 });
            places.push(usize::MAX);
            ranking.advance(&mut heaps);
        }
        Ok(leaf)
    }

    pub fn slots(&self) -> usize {
        self.loads.len()
    }

    /// Solves a block, given the reach of each position through the heaps above the leaf.
    #[inline(always)]
    pub fn solve<G: Gauge>(
        &self,
        gauge: G,
        first: G::Reach,
        above: &[G::Reach],
        slots: &mut [G::Reach],
        offers: &mut [G::Reach],
    ) {
        let len = above.len();
        let (ends, slots) = (&self.ends[..len], &mut slots[..self.loads.len()]);
        let offers = &mut offers[..len];
        let mut next = 0;
        for position in 0..len {
            let mut reach = above[position];
            // SAFETY: `new` ends each list at a slot that exists, and points each load at an earlier position and at
            // one of its slots.
            unsafe {
                while next < ends[position] as usize {
                    let Load { option, slot } = *self.loads.get_unchecked(next);
                    *slots.get_unchecked_mut(next) = reach;
                    reach = reach.join(G::step(*slots.get_unchecked(slot as usize)));
                    reach = reach.join(*offers.get_unchecked(option as usize));
                    next += 1;
                }
                *slots.get_unchecked_mut(next) = reach;
            }
            next += 1;
            offers[position] = gauge.offer(reach, first);
        }
    }
}

/// Solves a block of the smallest heap alone, which may be too long to write out. It overwrites `above`.
#[inline(always)]
pub fn solve_line<G: Gauge>(
    gauge: G,
    first: G::Reach,
    take: usize,
    above: &mut [G::Reach],
    offers: &mut [G::Reach],
    watch: &Watch,
) -> Result<()> {
    let len = above.len();
    let offers = &mut offers[..len];
    // The join of what the last `take` positions pass on.
    let mut window = G::Reach::EMPTY;
    for heap in 0..len {
        let reach = above[heap].join(window);
        offers[heap] = gauge.offer(reach, first);
        let passed = G::step(above[heap]).join(offers[heap]);
        above[heap] = passed;
        window = match (heap + 1).checked_sub(take) {
            Some(start) if start > 0 => above[start..heap].iter().fold(passed, |all, &one| all.join(one)),
            _ => window.join(passed),
        };
        if heap % 4096 == 4095 {
            watch.check()?;
        }
    }
    Ok(())
}

//! The numbers of a run of heaps.

use std::ops::Range;
use std::sync::Arc;

use crate::limits::{Result, Watch, memory};
use crate::theory::impartial::{Judge, Measure, Play};

/// The heaps in a stretch, once past the first few, unless an amount is larger.
pub const USUAL: u64 = 4096;
const SHORTEST: u64 = 64;

/// A subtraction game, and what is measured of it.
#[derive(Clone)]
pub struct Subtraction {
    /// Positive and ascending.
    pub amounts: Arc<[u64]>,
    pub measure: Measure,
    pub play: Play,
}

impl Subtraction {
    /// How far back a move can lead.
    pub fn reach(&self) -> u64 {
        self.amounts.last().copied().unwrap_or(0)
    }

    /// The heaps one move from `heap`, largest first.
    #[inline]
    pub fn options(&self, heap: u64) -> impl Iterator<Item = u64> {
        self.amounts.iter().map_while(move |&amount| heap.checked_sub(amount))
    }
}

/// A run of heaps, after the earlier heaps that their moves reach. The default is the empty run before heap 0.
#[derive(Default)]
pub struct Stretch {
    /// The heap of the first number, and the first heap of the run itself.
    base: u64,
    start: u64,
    numbers: Vec<u64>,
}

impl Stretch {
    pub fn heaps(&self) -> Range<u64> {
        self.start..self.base + self.numbers.len() as u64
    }

    /// The numbers from `heap` on. It is in the run, or one move from a heap that is.
    #[inline]
    pub fn from(&self, heap: u64) -> &[u64] {
        &self.numbers[(heap - self.base) as usize..]
    }

    /// The first heap of the run that has `heap`, by the lengths that `next` gives them.
    #[inline]
    pub fn start_for(game: &Subtraction, heap: u64) -> u64 {
        let longest = USUAL.max(game.reach());
        match longest.checked_next_power_of_two().filter(|&doubled| heap >= doubled) {
            Some(doubled) => heap - (heap - doubled) % longest,
            None if heap < SHORTEST => 0,
            None => 1 << heap.ilog2(),
        }
    }

    /// Solves the run after this one. Runs double in length at first, so that a small cell does little.
    pub fn next(&self, game: &Subtraction, watch: &Watch) -> Result<Self> {
        let start = self.heaps().end;
        let base = start.saturating_sub(game.reach());
        let earlier = self.from(base);
        let mut numbers = memory::filled(0, earlier.len() as u64 + start.clamp(SHORTEST, USUAL.max(game.reach())))?;
        numbers[..earlier.len()].copy_from_slice(earlier);
        let mut judge = Judge::new(game.measure, game.play);
        let between_checks = (1 << 18) / game.amounts.len().max(1) + 1;
        for first in (earlier.len()..numbers.len()).step_by(between_checks) {
            watch.check()?;
            // An amount that leads before `base` leads before heap 0.
            for place in first..numbers.len().min(first + between_checks) {
                numbers[place] = judge.number(game.options(place as u64).map(|option| numbers[option as usize]));
            }
        }
        Ok(Self { base, start, numbers })
    }
}

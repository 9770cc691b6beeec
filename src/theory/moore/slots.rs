//! The Grundy value, remoteness and suspense as gauges.

use std::hint::select_unpredictable;

use super::reach::{Gauge, Join, each, one_at_a_time};
use crate::theory::impartial::{Measure, Play};

/// A measure with many values, by what a position's mark is given the join of its options' marks.
pub trait Verdict: Copy + Sync {
    type Mark: Join;
    /// Every bit set.
    const FULL: Self::Mark;
    fn masked(mark: Self::Mark, mask: Self::Mark) -> Self::Mark;
    fn mark(self, options: Self::Mark) -> Self::Mark;
}

/// A measure at one width of at most `SLOTS`. Slot `i` of a reach joins the marks reached with `i` heaps to spare.
#[derive(Clone, Copy)]
pub struct Slots<V, const SLOTS: usize> {
    pub verdict: V,
    pub k: usize,
    pub exact: bool,
}

impl<V: Verdict, const SLOTS: usize> Gauge for Slots<V, SLOTS> {
    type Mark = V::Mark;
    type Reach = [V::Mark; SLOTS];

    fn widest(self) -> usize {
        self.k
    }

    fn first(self) -> Self::Reach {
        // A move that need not use its spare heaps counts for every smaller number of them too.
        each(|spare| if spare + 1 == self.k || !self.exact && spare < self.k { V::FULL } else { Join::EMPTY })
    }

    fn spent(self) -> Self::Reach {
        Self { k: 1, ..self }.first()
    }

    #[inline(always)]
    fn step(reach: Self::Reach) -> Self::Reach {
        each(|spare| V::masked(reach[(spare + 1) % SLOTS], if spare + 1 < SLOTS { V::FULL } else { Join::EMPTY }))
    }

    #[inline(always)]
    fn offer(self, reach: Self::Reach, first: Self::Reach) -> Self::Reach {
        let mark = self.verdict.mark(reach[0]);
        each(|spare| V::masked(mark, first[spare]))
    }

    #[inline(always)]
    fn read(self, offers: &[Self::Reach], marks: &mut [V::Mark]) {
        marks.iter_mut().zip(offers).for_each(|(mark, offer)| *mark = offer[self.k - 1]);
    }

    #[inline(always)]
    fn spread(marks: &[V::Mark], pattern: Self::Reach, reaches: &mut [Self::Reach]) {
        for (reach, &mark) in reaches.iter_mut().zip(marks) {
            *reach = reach.join(each(|spare| V::masked(mark, pattern[spare])));
            one_at_a_time();
        }
    }
}

/// 32 consecutive Grundy values. A mark is a set of them, empty for a position whose value is not among them.
#[derive(Clone, Copy)]
pub struct Mex;

impl Verdict for Mex {
    type Mark = u32;
    const FULL: u32 = u32::MAX;

    #[inline(always)]
    fn masked(mark: u32, mask: u32) -> u32 {
        mark & mask
    }

    #[inline(always)]
    fn mark(self, options: u32) -> u32 {
        !options & options.wrapping_add(1)
    }
}

/// How much a mover likes an option: the greater the better, and 0 for no option. Lost options have the upper half.
/// In each half the favour falls as the game gets longer for a player who hurries, and rises for one who stalls.
#[derive(Clone, Copy)]
pub struct Favour(u32);

impl Favour {
    /// The lengths below this fit.
    pub const LENGTHS: usize = 1 << 30;
    const LOST: u32 = 1 << 31;
}

impl Join for Favour {
    const EMPTY: Self = Self(0);
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// Remoteness or suspense.
#[derive(Clone, Copy)]
pub struct Length {
    winner_hurries: bool,
    at_end: Favour,
    /// A position's favour and that of its best option have this sum, when the option is won and when it is lost.
    sums: (u32, u32),
}

impl Length {
    pub fn new(measure: Measure, play: Play) -> Self {
        let winner_hurries = measure == Measure::Remoteness;
        let favour = |lost: bool, length: u32| match (lost, winner_hurries) {
            (true, true) => u32::MAX - length,
            (true, false) => Favour::LOST + length,
            (false, true) => 1 + length,
            (false, false) => Favour::LOST - 1 - length,
        };
        let sum = |lost: bool| favour(lost, 0).wrapping_add(favour(!lost, 1));
        Self { winner_hurries, at_end: Favour(favour(play == Play::Normal, 0)), sums: (sum(false), sum(true)) }
    }

    /// The moves left in a position with this mark.
    #[inline(always)]
    pub fn of(self, Favour(favour): Favour) -> u32 {
        match (favour >= Favour::LOST, self.winner_hurries) {
            (true, true) => u32::MAX - favour,
            (true, false) => favour - Favour::LOST,
            (false, true) => favour - 1,
            (false, false) => Favour::LOST - 1 - favour,
        }
    }
}

impl Verdict for Length {
    type Mark = Favour;
    const FULL: Favour = Favour(u32::MAX);

    #[inline(always)]
    fn masked(mark: Favour, mask: Favour) -> Favour {
        Favour(mark.0 & mask.0)
    }

    #[inline(always)]
    fn mark(self, best: Favour) -> Favour {
        let sum = select_unpredictable(best.0 >= Favour::LOST, self.sums.1, self.sums.0);
        if best.0 == 0 { self.at_end } else { Favour(sum.wrapping_sub(best.0)) }
    }
}

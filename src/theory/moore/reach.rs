//! What the tuned solvers carry in place of a list of options.
//!
//! A solved position has a *mark*, such as "lost" or its Grundy value as a set of one, and a position's own mark
//! follows from the join of its options' marks. The solvers build a move one heap at a time. A *reach* says which
//! marks the part built so far can lead to, and for each how many heaps the move then has to spare.

use std::{array, marker::PhantomData};

use crate::theory::impartial::{Measure, Play};

/// A set that grows by joining. Joining is associative, commutative and idempotent.
pub trait Join: Copy + Send + Sync {
    const EMPTY: Self;
    fn join(self, other: Self) -> Self;
}

macro_rules! join_as_bits {
    ($($bits:ty),*) => {$(
        impl Join for $bits {
            const EMPTY: Self = 0;
            #[inline(always)]
            fn join(self, other: Self) -> Self {
                self | other
            }
        }
    )*};
}
join_as_bits!(u8, u16, u32, u64);

impl<T: Join, const LEN: usize> Join for [T; LEN] {
    const EMPTY: Self = [T::EMPTY; LEN];
    #[inline(always)]
    fn join(mut self, other: Self) -> Self {
        for place in 0..LEN {
            self[place] = self[place].join(other[place]);
        }
        self
    }
}

/// One measure, in the terms above. A *pattern* is a reach that says only how many heaps there are to spare.
pub trait Gauge: Copy + Sync {
    type Mark: Join;
    type Reach: Join;

    /// The pattern of a move that has lowered one heap.
    fn first(self) -> Self::Reach;

    /// The pattern of a complete move with no heap to spare.
    fn spent(self) -> Self::Reach;

    /// The reach after one more heap is lowered.
    fn step(reach: Self::Reach) -> Self::Reach;

    fn spread(mark: Self::Mark, pattern: Self::Reach) -> Self::Reach;

    /// The mark of a position whose moves together have this reach.
    fn mark(self, reach: Self::Reach) -> Self::Mark;

    /// That mark spread over `first`: what the position offers to those one heap above it.
    #[inline(always)]
    fn offer(self, reach: Self::Reach, first: Self::Reach) -> Self::Reach {
        Self::spread(self.mark(reach), first)
    }
}

/// The heaps to spare on the way to a lost position, at one width.
pub trait Spare: Join {
    const WIDEST: usize;
    /// After the first heap of a move of width `k`.
    fn first(k: usize) -> Self;
    fn step(self) -> Self;
    /// Whether a legal move gets there.
    fn wins(self) -> bool;
}

/// One more than the most heaps to spare, or 0 if no move gets there.
#[derive(Clone, Copy)]
pub struct AtMost(u8);

impl Join for AtMost {
    const EMPTY: Self = Self(0);
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Spare for AtMost {
    const WIDEST: usize = u8::MAX as usize;
    #[inline(always)]
    fn first(k: usize) -> Self {
        Self(k as u8)
    }
    #[inline(always)]
    fn step(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
    #[inline(always)]
    fn wins(self) -> bool {
        self.0 != 0
    }
}

/// For moves of exactly `k` heaps: bit `i` says that some move gets there with exactly `i` to spare.
macro_rules! spare_as_bits {
    ($($bits:ty),*) => {$(
        impl Spare for $bits {
            const WIDEST: usize = Self::BITS as usize;
            #[inline(always)]
            fn first(k: usize) -> Self {
                1 << (k - 1)
            }
            #[inline(always)]
            fn step(self) -> Self {
                self >> 1
            }
            #[inline(always)]
            fn wins(self) -> bool {
                self & 1 == 1
            }
        }
    )*};
}
spare_as_bits!(u16, u64);

/// `lost` at `LANES` widths at once. A mark has a bit for each width.
#[derive(Clone, Copy)]
pub struct Lost<S, M, const LANES: usize>([S; LANES], PhantomData<M>);

impl<S: Spare, M, const LANES: usize> Lost<S, M, LANES> {
    pub fn new(widths: &[usize]) -> Self {
        Self(array::from_fn(|lane| widths.get(lane).map_or(S::EMPTY, |&k| S::first(k))), PhantomData)
    }
}

/// The bits of a mark of `Lost`.
pub trait LaneBits: Join {
    fn of(bits: u16) -> Self;
    fn bits(self) -> u16;
}

macro_rules! lane_bits {
    ($($bits:ty),*) => {$(
        impl LaneBits for $bits {
            #[inline(always)]
            fn of(bits: u16) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn bits(self) -> u16 {
                self as u16
            }
        }
    )*};
}
lane_bits!(u8, u16, u32);

impl<S: Spare, M: LaneBits, const LANES: usize> Gauge for Lost<S, M, LANES> {
    type Mark = M;
    type Reach = [S; LANES];

    fn first(self) -> Self::Reach {
        self.0
    }

    fn spent(self) -> Self::Reach {
        [S::first(1); LANES]
    }

    #[inline(always)]
    fn step(reach: Self::Reach) -> Self::Reach {
        each(|lane| reach[lane].step())
    }

    #[inline(always)]
    fn spread(mark: M, pattern: Self::Reach) -> Self::Reach {
        each(|lane| if mark.bits() & 1 << lane != 0 { pattern[lane] } else { S::EMPTY })
    }

    #[inline(always)]
    fn mark(self, reach: Self::Reach) -> M {
        M::of((0..LANES).fold(0, |bits, lane| bits | u16::from(!reach[lane].wins()) << lane))
    }

    #[inline(always)]
    fn offer(self, reach: Self::Reach, first: Self::Reach) -> Self::Reach {
        each(|lane| if reach[lane].wins() { S::EMPTY } else { first[lane] })
    }
}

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

    fn first(self) -> Self::Reach {
        // A move that need not use its spare heaps counts for every smaller number of them too.
        each(|spare| if spare + 1 == self.k || !self.exact && spare < self.k { V::FULL } else { Join::EMPTY })
    }

    fn spent(self) -> Self::Reach {
        Self { k: 1, ..self }.first()
    }

    #[inline(always)]
    fn step(reach: Self::Reach) -> Self::Reach {
        each(|spare| if spare + 1 < SLOTS { reach[spare + 1] } else { Join::EMPTY })
    }

    #[inline(always)]
    fn spread(mark: V::Mark, pattern: Self::Reach) -> Self::Reach {
        each(|spare| V::masked(mark, pattern[spare]))
    }

    #[inline(always)]
    fn mark(self, reach: Self::Reach) -> V::Mark {
        self.verdict.mark(reach[0])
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

/// A `Measure::preference` in 32 bits, inverted so that the best is the greatest and none is 0.
#[derive(Clone, Copy)]
pub struct Favour(u32);

impl Favour {
    /// The numbers below this fit. Bits 30 to 62 of their preferences are all alike.
    pub const NUMBERS: usize = 1 << 30;

    #[inline(always)]
    fn of(preference: u64) -> Self {
        Self(!((preference >> 32) as u32 & 1 << 31 | preference as u32 & u32::MAX >> 1))
    }

    #[inline(always)]
    fn preference(self) -> u64 {
        u64::from(!self.0 >> 31) << 63 | (i64::from((!self.0 << 1) as i32) as u64) >> 1
    }

    /// The number of the position that has this mark.
    #[inline(always)]
    pub fn number(self, measure: Measure) -> u32 {
        measure.after_best(self.preference()) as u32 - 1
    }
}

impl Join for Favour {
    const EMPTY: Self = Self(0);
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// Remoteness or suspense. A mark is how much a mover likes the position as an option.
#[derive(Clone, Copy)]
pub struct Length(pub Measure, pub Play);

impl Verdict for Length {
    type Mark = Favour;
    const FULL: Favour = Favour(u32::MAX);

    #[inline(always)]
    fn masked(mark: Favour, mask: Favour) -> Favour {
        Favour(mark.0 & mask.0)
    }

    #[inline(always)]
    fn mark(self, best: Favour) -> Favour {
        let Self(measure, play) = self;
        let number = if best.0 == 0 { measure.at_end(play) } else { u64::from(best.number(measure)) + 1 };
        Favour::of(measure.preference(play, number))
    }
}

/// `array::from_fn`, in a form that always inlines and so becomes vector code.
#[inline(always)]
fn each<T: Join, const LEN: usize>(item: impl Fn(usize) -> T) -> [T; LEN] {
    let mut items = [T::EMPTY; LEN];
    for (place, slot) in items.iter_mut().enumerate() {
        *slot = item(place);
    }
    items
}

//! What the tuned solvers carry in place of a list of options.
//!
//! A solved position has a *mark*, such as "lost" or its Grundy value as a set of one, and a position's own mark
//! follows from the join of its options' marks. The solvers build a move one heap at a time. A *reach* says which
//! marks the part built so far can lead to, and for each how many heaps the move then has to spare.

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
join_as_bits!(u16, u32, u64);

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

    /// The most heaps that a move lowers.
    fn widest(self) -> usize;

    /// The pattern of a move that has lowered one heap.
    fn first(self) -> Self::Reach;

    /// The pattern of a complete move with no heap to spare.
    fn spent(self) -> Self::Reach;

    /// The reach after one more heap is lowered.
    fn step(reach: Self::Reach) -> Self::Reach;

    /// Writes `own`, joined rank for rank with one step from `options` and with their `offers`.
    #[inline(always)]
    fn extend(own: &[Self::Reach], options: &[Self::Reach], offers: &[Self::Reach], out: &mut [Self::Reach]) {
        for (((out, &own), &option), &offer) in out.iter_mut().zip(own).zip(options).zip(offers) {
            *out = own.join(Self::step(option)).join(offer);
            one_at_a_time();
        }
    }

    /// As `extend`, in place.
    #[inline(always)]
    fn absorb(options: &[Self::Reach], offers: &[Self::Reach], own: &mut [Self::Reach]) {
        for ((own, &option), &offer) in own.iter_mut().zip(options).zip(offers) {
            *own = own.join(Self::step(option)).join(offer);
            one_at_a_time();
        }
    }

    /// What a position whose moves have this reach *offers* to those one heap above it: its mark, over `first`.
    fn offer(self, reach: Self::Reach, first: Self::Reach) -> Self::Reach;

    /// Writes the mark of each offer.
    fn read(self, offers: &[Self::Reach], marks: &mut [Self::Mark]);

    /// Joins each mark, over `pattern`, into its reach.
    fn spread(marks: &[Self::Mark], pattern: Self::Reach, reaches: &mut [Self::Reach]);

    /// Where several positions share a mark, each in a *seat*: the part in seat `from` alone, moved to seat `to`.
    #[inline(always)]
    fn reseat(self, mark: Self::Mark, _from: u32, _to: u32) -> Self::Mark {
        mark
    }
}

/// `array::from_fn`, in a form that always inlines and so becomes vector code.
#[inline(always)]
pub fn each<T: Join, const LEN: usize>(item: impl Fn(usize) -> T) -> [T; LEN] {
    let mut items = [T::EMPTY; LEN];
    for (place, slot) in items.iter_mut().enumerate() {
        *slot = item(place);
    }
    items
}

/// Ends the body of a loop over reaches. Each is a vector already, and the compiler would otherwise take them apart to
/// make vectors across the loop.
#[inline(always)]
pub fn one_at_a_time() {
    std::hint::black_box(());
}

//! `lost` as a gauge. Each lane of a vector is one width of one position.

use bytemuck::{cast_slice, cast_slice_mut};

use super::reach::{Gauge, Join, each};

/// The lanes of a vector, and the bits of a mark.
pub const LANES: usize = 16;

/// The positions that go between marks and lanes in one go.
const CHUNK: usize = 64;

/// Scratch that starts a cache line, so that no vector straddles two.
#[repr(align(64))]
struct Aligned<T>(T);

/// The heaps to spare on the way to a lost position, at one width.
pub trait Spare: Join + PartialEq {
    const WIDEST: usize;
    /// After the first heap of a move of width `k`.
    fn first(k: usize) -> Self;
    fn step(self) -> Self;
    /// Whether a legal move gets there.
    fn wins(self) -> bool;
}

/// One more than the most heaps to spare, or 0 if no move gets there.
#[derive(Clone, Copy, PartialEq)]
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

/// `lost` in `LEN` lanes, which is 1 or `LANES`. The widths repeat for each seat. A mark has a bit for each lane.
#[derive(Clone, Copy)]
pub struct Lost<S, const LEN: usize> {
    first: [S; LEN],
    widths: u32,
    widest: usize,
}

impl<S: Spare, const LEN: usize> Lost<S, LEN> {
    pub fn new(widths: &[usize]) -> Self {
        let first = each(|lane| S::first(widths[lane % widths.len()]));
        Self { first, widths: widths.len() as u32, widest: widths.iter().fold(1, |widest, &k| widest.max(k)) }
    }
}

impl<S: Spare, const LEN: usize> Gauge for Lost<S, LEN> {
    type Mark = u16;
    type Reach = [S; LEN];

    fn widest(self) -> usize {
        self.widest
    }

    fn first(self) -> Self::Reach {
        self.first
    }

    fn spent(self) -> Self::Reach {
        [S::first(1); LEN]
    }

    #[inline(always)]
    fn step(reach: Self::Reach) -> Self::Reach {
        each(|lane| reach[lane].step())
    }

    // Lanes do not mix, so these two treat several positions as one longer vector.
    #[inline(always)]
    fn extend(own: &[Self::Reach], options: &[Self::Reach], offers: &[Self::Reach], out: &mut [Self::Reach]) {
        let passed = options.as_flattened().iter().zip(offers.as_flattened());
        for ((out, &own), (&option, &offer)) in out.as_flattened_mut().iter_mut().zip(own.as_flattened()).zip(passed) {
            *out = own.join(option.step()).join(offer);
        }
    }

    #[inline(always)]
    fn absorb(options: &[Self::Reach], offers: &[Self::Reach], own: &mut [Self::Reach]) {
        let passed = options.as_flattened().iter().zip(offers.as_flattened());
        for (own, (&option, &offer)) in own.as_flattened_mut().iter_mut().zip(passed) {
            *own = own.join(option.step()).join(offer);
        }
    }

    #[inline(always)]
    fn offer(self, reach: Self::Reach, first: Self::Reach) -> Self::Reach {
        each(|lane| if reach[lane].wins() { S::EMPTY } else { first[lane] })
    }

    // The next two go by way of a byte for each lane, in flat loops: those become vector code on every processor.
    #[inline(always)]
    fn read(self, offers: &[Self::Reach], marks: &mut [u16]) {
        if LEN == 1 {
            return marks.iter_mut().zip(offers).for_each(|(mark, offer)| *mark = (offer[0] != S::EMPTY).into());
        }
        let bytes = &mut Aligned([0; CHUNK * LANES]).0;
        for (offers, marks) in offers.chunks(CHUNK).zip(marks.chunks_mut(CHUNK)) {
            for (byte, &lane) in bytes.iter_mut().zip(offers.as_flattened()) {
                *byte = (lane != S::EMPTY).into();
            }
            for (bits, &eight) in cast_slice_mut::<u16, u8>(marks).iter_mut().zip(bytes.as_chunks().0) {
                *bits = (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            }
        }
    }

    #[inline(always)]
    fn spread(marks: &[u16], pattern: Self::Reach, reaches: &mut [Self::Reach]) {
        let joined = |reach: S, lost: bool, spare: S| reach.join(if lost { spare } else { S::EMPTY });
        if LEN == 1 {
            let pairs = reaches.as_flattened_mut().iter_mut().zip(marks);
            return pairs.for_each(|(reach, &mark)| *reach = joined(*reach, mark != 0, pattern[0]));
        }
        let (bytes, patterns) = (&mut Aligned([0; CHUNK * LANES]).0, &Aligned([pattern; CHUNK]).0);
        for (reaches, marks) in reaches.chunks_mut(CHUNK).zip(marks.chunks(CHUNK)) {
            for (eight, &bits) in bytes.as_chunks_mut().0.iter_mut().zip(cast_slice::<u16, u8>(marks)) {
                *eight = ((u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201).to_le_bytes();
            }
            for ((reach, &byte), &spare) in
                reaches.as_flattened_mut().iter_mut().zip(&*bytes).zip(patterns.as_flattened())
            {
                *reach = joined(*reach, byte != 0, spare);
            }
        }
    }

    #[inline(always)]
    fn reseat(self, mark: u16, from: u32, to: u32) -> u16 {
        (mark >> (from * self.widths) & u16::MAX >> (16 - self.widths)) << (to * self.widths)
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "the bytes of a mark are taken in the order of its lanes");

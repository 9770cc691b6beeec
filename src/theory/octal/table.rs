//! The Grundy values so far, laid out so that vector instructions can search the splits of a heap.

use std::ops::Range;

use multiversion::multiversion;

use crate::limits::{Result, memory};

#[derive(Debug, Default)]
pub struct Table {
    values: Vec<u32>,
    largest: u32,
    /// The low 16 bits of each value. Searches read these for as long as the values fit.
    forward: Vec<u16>,
    /// The same from the last place down, so that both parts of a split are read in one direction.
    backward: Vec<u16>,
}

impl Table {
    #[inline]
    pub fn values(&self) -> &[u32] {
        &self.values
    }

    /// A power of two that is past every value, and so past every xor of values.
    #[inline]
    pub fn bound(&self) -> usize {
        (self.largest as usize + 1).next_power_of_two()
    }

    /// Makes room for `heaps` in all.
    pub fn reserve(&mut self, heaps: usize) -> Result<()> {
        let (len, more) = (self.values.len(), heaps - self.values.len());
        memory::reserve(&mut self.values, more)?;
        memory::reserve(&mut self.forward, more)?;
        let (old, added) = (self.backward.len(), heaps.saturating_sub(self.backward.len()));
        memory::reserve(&mut self.backward, added)?;
        self.backward.resize(old + added, 0);
        self.backward.copy_within(old - len..old, old - len + added);
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, value: u32) {
        self.largest = self.largest.max(value);
        self.values.push(value);
        self.forward.push(value as u16);
        let place = self.backward.len() - self.values.len();
        self.backward[place] = value as u16;
    }

    /// Whether some split of `total` with one part in `sizes` has `value`.
    #[inline]
    pub fn has_split(&self, total: usize, mut sizes: Range<usize>, value: u32) -> bool {
        let Ok(narrow) = u16::try_from(self.largest | value).map(|_| value as u16) else {
            return sizes.any(|size| self.values[size] ^ self.values[total - size] == value);
        };
        let others = &self.backward[self.backward.len() - 1 - total..][sizes.clone()];
        any_xor(&self.forward[sizes], others, narrow)
    }
}

/// Whether two slices of one length xor to `wanted` at some place. No branch is taken inside a stride.
#[multiversion(targets = "simd")]
fn any_xor(left: &[u16], right: &[u16], wanted: u16) -> bool {
    const STRIDE: usize = 256;
    let any = |left: &[u16], right: &[u16]| left.iter().zip(right).fold(false, |any, (a, b)| any | (a ^ b == wanted));
    let ((lefts, left_rest), (rights, right_rest)) = (left.as_chunks::<STRIDE>(), right.as_chunks::<STRIDE>());
    for (left, right) in lefts.iter().zip(rights) {
        if any(left, right) {
            return true;
        }
    }
    any(left_rest, right_rest)
}

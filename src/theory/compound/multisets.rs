//! Ranking multisets of components.

use crate::limits::{Result, fail, memory};

/// The multisets of `size` of the numbers below `kinds`. Each is written in ascending order.
pub struct Multisets {
    kinds: usize,
    /// For each size from 1, and each bound up to `kinds`, how many multisets have all their members below the bound.
    counts: Vec<usize>,
}

impl Multisets {
    pub fn new(kinds: usize, size: usize) -> Result<Self> {
        let width = kinds + 1;
        let mut counts = memory::filled(0_usize, (width as u64).saturating_mul(size as u64))?;
        for place in (0..counts.len()).filter(|place| place % width != 0) {
            let with_largest = place.checked_sub(width).map_or(1, |smaller| counts[smaller]);
            let Some(count) = counts[place - 1].checked_add(with_largest) else {
                fail!("the compound has more than 2^64 positions")
            };
            counts[place] = count;
        }
        Ok(Self { kinds, counts })
    }

    pub fn size(&self) -> usize {
        self.counts.len() / (self.kinds + 1)
    }

    pub fn count(&self) -> usize {
        self.weights(self.size() - 1)[self.kinds]
    }

    /// What each member adds to the rank, at this place. The last entry counts the multisets that end there.
    #[inline]
    pub fn weights(&self, place: usize) -> &[usize] {
        &self.counts[place * (self.kinds + 1)..][..self.kinds + 1]
    }

    /// The rank in the order in which the largest member varies slowest.
    #[inline]
    pub fn rank(&self, members: &[usize]) -> usize {
        members.iter().enumerate().map(|(place, &member)| self.weights(place)[member]).sum()
    }

    /// The multiset that `back` others follow in dictionary order.
    pub fn in_dictionary(&self, mut back: usize) -> Vec<usize> {
        // Turning every member upside down turns dictionary order into the reverse of rank order.
        let member = |place| {
            let weights = self.weights(place);
            let turned = weights.partition_point(|&weight| weight <= back) - 1;
            back -= weights[turned];
            self.kinds - 1 - turned
        };
        (0..self.size()).rev().map(member).collect()
    }

    /// Steps to the next multiset in dictionary order, if there is one.
    #[inline]
    pub fn step_in_dictionary(&self, members: &mut [usize]) {
        if let Some(place) = members.iter().rposition(|&member| member + 1 < self.kinds) {
            let raised = members[place] + 1;
            members[place..].fill(raised);
        }
    }
}

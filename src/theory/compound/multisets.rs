//! Multisets of components, written smallest first, as rows show them.

use crate::limits::{Result, fail};
use crate::theory::ranking::Ranking;

/// The multisets of `size` of the numbers below `kinds`.
pub struct Multisets(Ranking);

impl Multisets {
    pub fn new(kinds: usize, size: usize) -> Result<Self> {
        let ranking = Ranking::capped(size, kinds - 1)?;
        if ranking.count() == usize::MAX {
            fail!("the compound has more than 2^64 positions");
        }
        Ok(Self(ranking))
    }

    pub fn size(&self) -> usize {
        self.0.n()
    }

    pub fn count(&self) -> usize {
        self.0.count()
    }

    /// What a member adds to the rank at this place: the number of ways to fill the places up to it with less.
    #[inline]
    pub fn weight(&self, place: usize, member: usize) -> usize {
        self.0.below(place + 1, member)
    }

    /// The rank in the order in which the largest member varies slowest.
    #[inline]
    pub fn rank(&self, members: &[usize]) -> usize {
        members.iter().enumerate().map(|(place, &member)| self.weight(place, member)).sum()
    }

    /// The multiset that `back` others follow in dictionary order.
    pub fn in_dictionary(&self, back: usize) -> Vec<usize> {
        // Turning every member upside down turns dictionary order into the reverse of rank order.
        let mut turned = vec![0; self.size()];
        self.0.unrank(back, &mut turned);
        turned.into_iter().map(|member| self.0.cap() - member).collect()
    }

    /// Steps to the next multiset in dictionary order, if there is one.
    #[inline]
    pub fn step_in_dictionary(&self, members: &mut [usize]) {
        if let Some(place) = members.iter().rposition(|&member| member < self.0.cap()) {
            let raised = members[place] + 1;
            members[place..].fill(raised);
        }
    }
}

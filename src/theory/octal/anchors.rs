//! *Anchors*: the few heaps whose splits are always listed.
//!
//! The first few heaps of each value are anchors. Their splits spread evenly over the values, so few values are missed.
//!
//! So is every *rare* heap, if the game has a sparse space. A heap's key is its value and its parity, and it is rare
//! if the key has an even number of ones under a mask. Keys add by xor, so a split that is not rare itself has a rare
//! part. That holds for any mask; a good one leaves few heaps rare.

use super::{Rules, table::Table};
use crate::limits::{Result, memory};

#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub heap: usize,
    pub value: u32,
}

#[derive(Debug, Default)]
pub struct Anchors {
    list: Vec<Anchor>,
    /// `None` where there is no sparse space.
    mask: Option<usize>,
    /// What a split takes. It is counted into a heap's parity, so that a heap and its splits agree on what is rare.
    taken: usize,
    /// How many heaps of each key are anchors even if common, and by key how many of those are still to come.
    per_key: u8,
    vacancies: Vec<u8>,
}

impl Anchors {
    /// Chooses anchors that suit the values so far.
    pub fn new(rules: &Rules, table: &Table) -> Result<Self> {
        let takes = rules.split_takes();
        let Some(&taken) = takes.first() else { return Ok(Self::default()) };
        let mut anchors = Self { taken, ..Self::default() };
        anchors.mask = anchors.sparsest_mask(table, takes.iter().all(|other| other % 2 == taken % 2))?;
        anchors.per_key = if anchors.mask.is_some() { 2usize } else { 4 }.div_ceil(takes.len()) as u8;
        table.values().iter().enumerate().try_for_each(|(heap, &value)| anchors.offer(heap, value))?;
        Ok(anchors)
    }

    /// The mask with the fewest rare heaps, if listing their splits is quicker than searching all splits.
    fn sparsest_mask(&self, table: &Table, parity_serves: bool) -> Result<Option<usize>> {
        let mut rare_less_common = memory::filled(0i64, 2 * table.bound() as u64)?;
        for (heap, &value) in table.values().iter().enumerate() {
            rare_less_common[self.key(heap, value)] += 1;
        }
        walsh_hadamard(&mut rare_less_common);
        let masks = (0..rare_less_common.len()).filter(|mask| parity_serves || mask % 2 == 0);
        let heaps = table.values().len() as i64;
        let rare = |&mask: &usize| (heaps + rare_less_common[mask]) / 2;
        Ok(masks.min_by_key(rare).filter(|mask| rare(mask) < heaps / 12))
    }

    #[inline]
    fn key(&self, heap: usize, value: u32) -> usize {
        2 * value as usize + (heap + self.taken) % 2
    }

    /// Whether any split of `heap` that has `value` is sure to leave an anchor.
    #[inline]
    pub fn covers(&self, heap: usize, value: u32) -> bool {
        self.mask.is_some_and(|mask| (self.key(heap, value) & mask).count_ones() % 2 == 1)
    }

    /// Takes the next heap as an anchor, if it should be one.
    #[inline]
    pub fn offer(&mut self, heap: usize, value: u32) -> Result<()> {
        if heap == 0 || self.per_key == 0 {
            return Ok(());
        }
        let key = self.key(heap, value);
        if key >= self.vacancies.len() {
            self.vacancies.resize(key + 1, self.per_key);
        }
        if self.vacancies[key] > 0 || (self.mask.is_some() && !self.covers(heap, value)) {
            self.vacancies[key] = self.vacancies[key].saturating_sub(1);
            memory::reserve(&mut self.list, 1)?;
            self.list.push(Anchor { heap, value });
        }
        Ok(())
    }

    /// In ascending order of heap.
    #[inline]
    pub fn list(&self) -> &[Anchor] {
        &self.list
    }
}

/// Turns counts by key into, for each mask, the count of keys that are even under it less the count of odd ones.
fn walsh_hadamard(counts: &mut [i64]) {
    for half in (0..counts.len().ilog2()).map(|bit| 1 << bit) {
        for block in counts.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}

//! Tables that only grow, and that many threads read without a lock.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

use parking_lot::Mutex;

use crate::limits::{Result, memory};

/// A list of items that are each set once, and never move.
pub struct Shelf<T> {
    /// Each is twice as long as the one before.
    segments: [OnceLock<Box<[OnceLock<T>]>>; 29],
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { segments: [const { OnceLock::new() }; 29] }
    }
}

impl<T> Shelf<T> {
    const FIRST: usize = 16;

    #[inline]
    fn locate(place: u32) -> (usize, usize) {
        let shifted = place as usize + Self::FIRST;
        let segment = (shifted.ilog2() - Self::FIRST.ilog2()) as usize;
        (segment, shifted - (Self::FIRST << segment))
    }

    #[inline]
    pub fn get(&self, place: u32) -> Option<&T> {
        let (segment, offset) = Self::locate(place);
        self.segments[segment].get()?[offset].get()
    }

    /// Fails unless the budget has room for an item at `place`.
    pub fn afford(&self, place: u32) -> Result<()> {
        let (segment, _) = Self::locate(place);
        match self.segments[segment].get() {
            Some(_) => Ok(()),
            None => memory::afford(((Self::FIRST << segment) * size_of::<OnceLock<T>>()) as u64),
        }
    }

    /// Sets the item unless another thread has, and gives the one that is kept.
    pub fn set(&self, place: u32, item: T) -> &T {
        let (segment, offset) = Self::locate(place);
        let empty = || std::iter::repeat_with(OnceLock::new).take(Self::FIRST << segment).collect();
        self.segments[segment].get_or_init(empty)[offset].get_or_init(|| item)
    }
}

/// A map from words to words less than `u64::MAX`.
#[derive(Default)]
pub struct Memo {
    shards: [OnceLock<Box<Shard>>; 16],
}

/// An open-addressed table. Outgrown generations stay, since a reader may still be in one.
#[derive(Default)]
struct Shard {
    generations: [OnceLock<Box<[Slot]>>; 32],
    current: AtomicUsize,
    len: Padded<Mutex<usize>>,
}

/// Keeps what writers change off the cache lines that readers share.
#[derive(Default)]
#[repr(align(64))]
pub struct Padded<T>(pub T);

#[derive(Default)]
struct Slot {
    key: AtomicU64,
    /// One more than the value, or 0 in an empty slot. It is written after the key.
    filled: AtomicU64,
}

/// Spreads the bits of a word.
#[inline]
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// The slot that has `key` or else would take it, and its value.
#[inline]
fn probe(slots: &[Slot], key: u64) -> (&Slot, Option<u64>) {
    let mut place = (mix(key) >> 4) as usize;
    loop {
        let slot = &slots[place & (slots.len() - 1)];
        let value = slot.filled.load(Acquire).checked_sub(1);
        if value.is_none() || slot.key.load(Relaxed) == key {
            return (slot, value);
        }
        place += 1;
    }
}

impl Slot {
    fn fill(&self, key: u64, value: u64) {
        self.key.store(key, Relaxed);
        self.filled.store(value + 1, Release);
    }
}

impl Shard {
    #[inline]
    fn slots(&self) -> Option<&[Slot]> {
        self.generations[self.current.load(Acquire)].get().map(|slots| &**slots)
    }

    /// The caller holds the lock.
    #[cold]
    fn grow(&self) -> Result<&[Slot]> {
        let old = self.slots().unwrap_or_default();
        let len = (2 * old.len()).max(8);
        memory::afford((len * size_of::<Slot>()) as u64)?;
        let slots: Box<[Slot]> = std::iter::repeat_with(Slot::default).take(len).collect();
        for slot in old {
            if let Some(value) = slot.filled.load(Relaxed).checked_sub(1) {
                let key = slot.key.load(Relaxed);
                probe(&slots, key).0.fill(key, value);
            }
        }
        let next = self.current.load(Relaxed) + 1;
        let slots = self.generations[next].get_or_init(|| slots);
        self.current.store(next, Release);
        Ok(slots)
    }
}

impl Memo {
    #[inline]
    fn shard(&self, key: u64) -> &OnceLock<Box<Shard>> {
        &self.shards[mix(key) as usize % 16]
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<u64> {
        probe(self.shard(key).get()?.slots()?, key).1
    }

    pub fn insert(&self, key: u64, value: u64) -> Result<()> {
        self.get_or_insert(key, || Ok(value)).map(drop)
    }

    /// The value of `key`, which one thread alone makes if there is none. `make` runs under a lock.
    #[inline]
    pub fn get_or_insert(&self, key: u64, make: impl FnOnce() -> Result<u64>) -> Result<u64> {
        let shard = self.shard(key).get_or_init(Box::default);
        let mut len = shard.len.0.lock();
        let slots = match shard.slots() {
            Some(slots) if *len * 8 < slots.len() * 5 => slots,
            _ => shard.grow()?,
        };
        let (slot, known) = probe(slots, key);
        if let Some(value) = known {
            return Ok(value);
        }
        let value = make()?;
        slot.fill(key, value);
        *len += 1;
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn threads_agree_on_one_value_for_each_key() {
        let (memo, made) = (Memo::default(), AtomicU64::new(0));
        let value = |key: u64| memo.get_or_insert(key % 5000, || Ok(made.fetch_add(1, Relaxed))).unwrap();
        let seen: Vec<u64> = (0..20_000_u64).into_par_iter().map(value).collect();
        assert_eq!(made.load(Relaxed), 5000);
        assert!((0..).zip(seen).all(|(key, value)| memo.get(key % 5000) == Some(value)));
        assert_eq!(memo.get(5000), None);
    }

    #[test]
    fn a_shelf_keeps_the_first_item_set() {
        let shelf = Shelf::default();
        for place in [0, 15, 16, 47, 48, 1000] {
            assert_eq!(shelf.get(place), None);
            assert_eq!((*shelf.set(place, place), *shelf.set(place, 7)), (place, place));
        }
    }
}

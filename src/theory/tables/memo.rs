//! A hash table for many threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

use parking_lot::Mutex;

use super::{Padded, mix};
use crate::limits::{Result, memory};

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

#[derive(Default)]
struct Slot {
    key: AtomicU64,
    /// One more than the value, or 0 in an empty slot. It is written after the key.
    filled: AtomicU64,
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
}

//! A dictionary's keys, by number and by hash. Keys are looked up many at a time, so that their cache misses overlap.

use crate::limits::{Result, fail, memory};
use crate::theory::tables::mix;

pub struct Keys {
    /// The width of a key, if they are all alike. Otherwise `bounds` has where each starts, and where the last ends.
    width: Option<usize>,
    words: Vec<u64>,
    bounds: Vec<usize>,
    len: u32,
    /// Open addressing, at most half full: 0, or a key's hash above one more than its number.
    slots: Vec<u64>,
    hashed: usize,
}

#[inline(always)]
fn hash_of(key: &[u64]) -> u32 {
    key.iter().fold(key.len() as u64, |hash, word| mix(hash ^ word)) as u32
}

/// Not `==`, which calls `memcmp` for a word or two.
#[inline(always)]
fn same(a: &[u64], b: &[u64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

impl Keys {
    pub const AT_ONCE: usize = 128;

    pub fn new(width: Option<usize>) -> Self {
        Self { width, words: Vec::new(), bounds: vec![0], len: 0, slots: vec![0; 2], hashed: 0 }
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &[u64] {
        match self.width {
            Some(width) => &self.words[number * width..][..width],
            None => &self.words[self.bounds[number]..self.bounds[number + 1]],
        }
    }

    /// Every key side by side, if they have one width.
    pub fn words(&self) -> Option<&[u64]> {
        self.width.map(|_| &self.words[..])
    }

    /// Numbers a key that will not be looked up here.
    pub fn push(&mut self, key: &[u64]) -> Result<u32> {
        if self.len == u32::MAX - 1 {
            fail!("there are more than {} distinct values", self.len);
        }
        memory::reserve(&mut self.words, key.len())?;
        if self.width.is_none() {
            memory::reserve(&mut self.bounds, 1)?;
            self.bounds.push(self.words.len() + key.len());
        }
        key.iter().for_each(|&word| self.words.push(word));
        self.len += 1;
        Ok(self.len - 1)
    }

    /// The numbers of most of those among `count` keys that are hashed here.
    #[inline]
    pub fn guess<'k>(&self, count: usize, key: impl Fn(usize) -> &'k [u64]) -> [Option<u32>; Self::AT_ONCE] {
        let (mut entries, mut guesses) = ([0; Self::AT_ONCE], [None; Self::AT_ONCE]);
        if self.hashed == 0 {
            return guesses;
        }
        let (entries, mask) = (&mut entries[..count], self.slots.len() - 1);
        entries.iter_mut().enumerate().for_each(|(place, entry)| *entry = hash_of(key(place)));
        // Each loop has one far load a key, and no branch that hangs on it.
        for entry in entries.iter_mut() {
            let [own, next] = [0, 1].map(|step| self.slots[(*entry as usize + step) & mask]);
            *entry = std::hint::select_unpredictable((own >> 32) as u32 == *entry, own, next) as u32;
        }
        let stored = |entry: u32| self.get(entry.saturating_sub(1) as usize);
        std::hint::black_box(entries.iter().fold(0, |all, &entry| all ^ stored(entry).first().unwrap_or(&0)));
        for (place, (guess, &entry)) in guesses.iter_mut().zip(&*entries).enumerate() {
            *guess = entry.checked_sub(1).filter(|_| same(stored(entry), key(place)));
        }
        guesses
    }

    /// The number of a key, which is added if it is new.
    pub fn number(&mut self, key: &[u64]) -> Result<u32> {
        if 2 * self.hashed >= self.slots.len() {
            let old = std::mem::replace(&mut self.slots, memory::filled(0, 4 * self.hashed as u64)?);
            for slot in old.into_iter().filter(|&slot| slot != 0) {
                let free = self.probe((slot >> 32) as u32, |_| false);
                self.slots[free] = slot;
            }
        }
        let hash = hash_of(key);
        let place = self.probe(hash, |number| same(self.get(number), key));
        if self.slots[place] == 0 {
            self.slots[place] = u64::from(hash) << 32 | u64::from(self.push(key)? + 1);
            self.hashed += 1;
        }
        Ok(self.slots[place] as u32 - 1)
    }

    /// The slot of the key that `is_it`, or else the free one that would take it.
    #[inline]
    fn probe(&self, hash: u32, is_it: impl Fn(usize) -> bool) -> usize {
        let (mut place, mask) = (hash as usize, self.slots.len() - 1);
        loop {
            let slot = self.slots[place & mask];
            if slot == 0 || ((slot >> 32) as u32 == hash && is_it(slot as u32 as usize - 1)) {
                return place & mask;
            }
            place += 1;
        }
    }
}

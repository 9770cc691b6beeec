//! A hash table from keys to numbers, which threads read and fill together. Only growing it takes `&mut`.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::*};

use super::cell::{Cell, UNSOLVED};
use super::keys::{Key, LONG};
use crate::limits::{Result, fail, memory};
use crate::theory::tables::Padded;

#[derive(Default)]
pub struct Hashed {
    /// Open addressing. The length is 0 or a power of two.
    entries: Vec<Entry>,
    long_keys: Vec<AtomicU64>,
    /// The entries, and the words of `long_keys`, that have been handed out as `Room`.
    promised: Padded<[AtomicUsize; 2]>,
}

#[repr(align(16))]
struct Entry {
    /// 0 if free; a short key; or `LONG`, some of the hash and where the key starts in `long_keys`.
    key: AtomicU64,
    number: Cell,
    /// For growing.
    hash: AtomicU32,
}

const START_BITS: u32 = 40;
const START: u64 = (1 << START_BITS) - 1;

/// What one thread may add without asking again, so that threads seldom touch the shared counts.
#[derive(Default)]
pub struct Room {
    entries: usize,
    long_keys: Range<usize>,
    /// How many keys to ask room for next. It starts small, as many a search adds a single position.
    portion: usize,
}

impl Hashed {
    pub fn capacity(&self) -> usize {
        self.entries.len() / 8 * 5
    }

    /// Gives the number of each short key that lies in its own entry or the next, and `UNSOLVED` for any other key.
    /// It does not branch, so many loads are in flight at once.
    #[inline(always)]
    pub fn glance(&self, keys: &[Key], numbers: &mut [u32]) {
        let Some(mask) = self.entries.len().checked_sub(1) else { return };
        let entries = &self.entries[..=mask];
        for (key, number) in keys.iter().zip(numbers) {
            let read = |place: usize| {
                let entry = &entries[place & mask];
                let is_it = (entry.key.load(Relaxed) == key.word) & !key.is_long();
                select_unpredictable(is_it, entry.number.get(), UNSOLVED)
            };
            *number = read(key.hash as usize) & read((key.hash as usize).wrapping_add(1));
        }
    }

    /// The table must have been grown.
    #[inline(always)]
    pub fn get(&self, key: Key, long: &[u64]) -> u32 {
        self.probe(key, long).map_or(UNSOLVED, |entry| entry.number.get())
    }

    /// The key's entry, or else the free one that would take it.
    #[inline(always)]
    fn probe(&self, key: Key, long: &[u64]) -> Result<&Entry, &Entry> {
        let mut place = key.hash as usize;
        loop {
            let entry = &self.entries[place & (self.entries.len() - 1)];
            let stored = entry.key.load(Acquire);
            if if key.is_long() { self.matches_long(stored, key, long) } else { stored == key.word } {
                return Ok(entry);
            }
            if stored == 0 {
                return Err(entry);
            }
            place += 1;
        }
    }

    #[inline]
    fn matches_long(&self, stored: u64, key: Key, long: &[u64]) -> bool {
        // The first word fixes the length, so keys that agree in it end together.
        let same = |(stored, &word): (&AtomicU64, &u64)| stored.load(Relaxed) == word;
        stored & !START == tag(key) && self.long_keys[(stored & START) as usize..].iter().zip(key.words(long)).all(same)
    }

    /// The key's number, added as unsolved if need be; or `None` if the table must grow first.
    #[inline]
    pub fn cell(&self, key: Key, long: &[u64], room: &mut Room) -> Option<&Cell> {
        let words = key.words(long);
        if room.entries == 0 || room.long_keys.len() < words.len() {
            self.ask(room, words.len())?;
        }
        loop {
            let free = match self.probe(key, long) {
                Ok(entry) => return Some(&entry.number),
                Err(free) => free,
            };
            let start = room.long_keys.start;
            self.long_keys[start..].iter().zip(words).for_each(|(stored, &word)| stored.store(word, Relaxed));
            let stored = if key.is_long() { tag(key) | start as u64 } else { key.word };
            if free.key.compare_exchange(0, stored, Release, Relaxed).is_ok() {
                free.hash.store(key.hash as u32, Relaxed);
                room.entries -= 1;
                room.long_keys.start += words.len();
                return Some(&free.number);
            }
        }
    }

    fn ask(&self, room: &mut Room, words: usize) -> Option<()> {
        let take = |promised: &AtomicUsize, more: usize, most: usize| {
            promised.fetch_update(Relaxed, Relaxed, |used| Some(used + more).filter(|&used| used <= most)).ok()
        };
        let [entries, long_keys] = &self.promised.0;
        if room.entries == 0 {
            room.portion = (room.portion + 1).min(128);
            take(entries, room.portion, self.capacity())?;
            room.entries = room.portion;
        }
        if room.long_keys.len() < words {
            let start = take(long_keys, long_portion(room, words), self.long_keys.len())?;
            room.long_keys = start..start + long_portion(room, words);
        }
        Some(())
    }

    /// Grows until it can give `room` more, for a key of this many long words.
    pub fn grow(&mut self, room: &Room, words: usize) -> Result<()> {
        let [entries, long_keys] = self.promised.0.each_mut().map(|promised| *promised.get_mut());
        let more = (long_keys + long_portion(room, words)).saturating_sub(self.long_keys.len());
        memory::reserve(&mut self.long_keys, more)?;
        self.long_keys.resize_with(self.long_keys.capacity(), AtomicU64::default);
        while entries + room.portion + 1 > self.capacity() {
            self.double()?;
        }
        Ok(())
    }

    fn double(&mut self) -> Result<()> {
        let len = (2 * self.entries.len()).max(64);
        if len as u64 > 1 << u32::BITS || self.long_keys.len() as u64 > START / 4 {
            fail!("the game has more than {} positions", self.capacity());
        }
        memory::afford((len * size_of::<Entry>()) as u64)?;
        let free = |_| Entry { key: 0.into(), number: Cell::default(), hash: 0.into() };
        for mut entry in std::mem::replace(&mut self.entries, (0..len).map(free).collect()) {
            if *entry.key.get_mut() != 0 {
                let mut place = *entry.hash.get_mut() as usize & (len - 1);
                while *self.entries[place].key.get_mut() != 0 {
                    place = (place + 1) & (len - 1);
                }
                self.entries[place] = entry;
            }
        }
        Ok(())
    }
}

fn long_portion(room: &Room, words: usize) -> usize {
    (words * room.portion).min(4096).max(words)
}

#[inline]
fn tag(key: Key) -> u64 {
    LONG | key.hash & !START
}

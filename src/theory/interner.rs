//! Dense numbers for slices.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::limits::{Result, fail, memory};

/// Numbers distinct slices from 0, in the order in which they come, and keeps them end to end.
#[derive(Debug, Default)]
pub struct Interner<T> {
    items: Vec<T>,
    ends: Vec<usize>,
    ids: HashTable<u32>,
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The memory that it has filled, on average over the stages of growth.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + 18 * self.len()
    }

    pub fn get(&self, id: u32) -> &[T] {
        slice(&self.items, &self.ends, id)
    }

    #[inline]
    pub fn find(&self, key: &[T]) -> Option<u32> {
        self.ids.find(hash(key), |&id| self.get(id) == key).copied()
    }

    /// Numbers a slice that `find` does not know.
    pub fn add(&mut self, key: &[T]) -> Result<u32> {
        let Ok(id) = u32::try_from(self.ends.len()) else { fail!("more than {} positions", u32::MAX) };
        memory::reserve(&mut self.items, key.len())?;
        memory::reserve(&mut self.ends, 1)?;
        if self.ids.len() == self.ids.capacity() {
            memory::afford(2 * self.ids.allocation_size() as u64)?;
        }
        self.items.extend_from_slice(key);
        self.ends.push(self.items.len());
        self.ids.insert_unique(hash(key), id, |&id| hash(slice(&self.items, &self.ends, id)));
        Ok(id)
    }
}

#[inline]
fn slice<'a, T>(items: &'a [T], ends: &[usize], id: u32) -> &'a [T] {
    &items[id.checked_sub(1).map_or(0, |before| ends[before as usize])..ends[id as usize]]
}

#[inline]
fn hash<T: Hash>(key: &[T]) -> u64 {
    FixedState::default().hash_one(key)
}

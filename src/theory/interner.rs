//! Dense numbers for slices.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::ragged::Ragged;
use crate::limits::{Result, fail, memory};

/// Numbers distinct slices from 0, in the order in which they come.
#[derive(Debug, Default)]
pub struct Interner<T> {
    slices: Ragged<T>,
    ids: HashTable<u32>,
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub fn len(&self) -> usize {
        self.slices.len()
    }

    /// The memory that it has filled, on average over the stages of growth.
    pub fn bytes(&self) -> usize {
        self.slices.bytes() + 10 * self.len()
    }

    pub fn get(&self, id: u32) -> &[T] {
        self.slices.get(id as usize)
    }

    #[inline]
    pub fn find(&self, key: &[T]) -> Option<u32> {
        self.ids.find(hash(key), |&id| self.get(id) == key).copied()
    }

    /// The number of a slice, which is added if it is new.
    pub fn intern(&mut self, key: &[T]) -> Result<u32> {
        self.find(key).map_or_else(|| self.add(key), Ok)
    }

    /// Numbers a slice that `find` does not know.
    pub fn add(&mut self, key: &[T]) -> Result<u32> {
        let Ok(id) = u32::try_from(self.len()) else { fail!("more than {} positions", u32::MAX) };
        if self.ids.len() == self.ids.capacity() {
            memory::afford(2 * self.ids.allocation_size() as u64)?;
        }
        self.slices.push(key)?;
        self.ids.insert_unique(hash(key), id, |&id| hash(self.slices.get(id as usize)));
        Ok(id)
    }
}

#[inline]
fn hash<T: Hash>(key: &[T]) -> u64 {
    FixedState::default().hash_one(key)
}

//! Slices of any lengths, kept end to end.

use crate::limits::{Result, memory};

#[derive(Debug, Default)]
pub struct Ragged<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T: Copy> Ragged<T> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, place: usize) -> &[T] {
        &self.items[place.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[place]]
    }

    #[inline]
    pub fn push(&mut self, slice: &[T]) -> Result<()> {
        self.push_with(|items| memory::reserve(items, slice.len()).map(|()| items.extend_from_slice(slice)))
    }

    /// Adds the slice that `append` puts at the end of the items. If that fails, it adds nothing.
    #[inline]
    pub fn push_with(&mut self, append: impl FnOnce(&mut Vec<T>) -> Result<()>) -> Result<()> {
        let start = self.items.len();
        memory::reserve(&mut self.ends, 1)?;
        append(&mut self.items).inspect_err(|_| self.items.truncate(start))?;
        self.ends.push(self.items.len());
        Ok(())
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.ends.clear();
    }

    /// The memory that it has filled.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.ends[..])
    }
}

//! Slices of any lengths, kept end to end.

use crate::limits::{Result, memory};

#[derive(Debug)]
pub struct Ragged<T> {
    items: Vec<T>,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T: Copy> Ragged<T> {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn get(&self, place: usize) -> &[T] {
        &self.items[self.bounds[place]..self.bounds[place + 1]]
    }

    #[inline]
    pub fn push(&mut self, slice: &[T]) -> Result<()> {
        memory::reserve(&mut self.items, slice.len())?;
        memory::reserve(&mut self.bounds, 1)?;
        self.items.extend_from_slice(slice);
        self.bounds.push(self.items.len());
        Ok(())
    }

    /// The memory that it has filled.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.bounds[..])
    }
}

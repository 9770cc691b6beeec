//! A list for many threads.

use std::sync::OnceLock;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shelf_keeps_the_first_item_set() {
        let shelf = Shelf::default();
        for place in [0, 15, 16, 47, 48, 1000] {
            assert_eq!(shelf.get(place), None);
            assert_eq!((*shelf.set(place, place), *shelf.set(place, 7)), (place, place));
        }
    }
}

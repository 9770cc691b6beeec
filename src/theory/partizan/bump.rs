//! A bump allocator, for the interner's forms.

use std::mem::MaybeUninit;

use crate::limits::{Result, memory};

#[derive(Default)]
pub struct Bump {
    chunks: Vec<Vec<MaybeUninit<u128>>>,
    /// How much of the last chunk is taken.
    used: usize,
}

impl Bump {
    /// # Safety
    /// The copy must not be used after the allocator is dropped.
    pub unsafe fn copy<'a, T: Copy>(&mut self, items: &[T]) -> Result<&'a [T]> {
        const { assert!(align_of::<T>() <= align_of::<u128>()) };
        let len = size_of_val(items).div_ceil(size_of::<u128>());
        if self.chunks.last().is_none_or(|chunk| chunk.capacity() - self.used < len) {
            let capacity = len.max(128 << self.chunks.len().min(12));
            memory::afford((capacity * size_of::<u128>()) as u64)?;
            self.chunks.push(Vec::with_capacity(capacity));
            self.used = 0;
        }
        let chunk = self.chunks.last_mut().expect("a chunk with room");
        // SAFETY: the chunk never moves, and has `len` aligned words from `used` on that no one else has.
        unsafe {
            let start = chunk.as_mut_ptr().add(self.used).cast::<T>();
            self.used += len;
            start.copy_from_nonoverlapping(items.as_ptr(), items.len());
            Ok(std::slice::from_raw_parts(start, items.len()))
        }
    }
}

//! The memory that flat lists and text point into.

use crate::limits::{Result, memory};

/// A bump allocator of words. Compiled code allocates by advancing `next`, and frees by restoring both fields.
#[repr(C)]
#[derive(Debug)]
pub struct Arena {
    next: *mut u64,
    end: *mut u64,
    chunks: Vec<Vec<u64>>,
}

// SAFETY: the pointers lead only into chunks that the arena owns, and `&Arena` gives no access to them.
unsafe impl Send for Arena {}
unsafe impl Sync for Arena {}

impl Default for Arena {
    fn default() -> Self {
        let nowhere = std::ptr::dangling_mut();
        Self { next: nowhere, end: nowhere, chunks: Vec::new() }
    }
}

impl Arena {
    /// `len` words of no particular content. They stay put until the arena is cleared or dropped, which the
    /// lifetime does not say: flat data hold plain addresses, and their owner keeps their arena.
    #[inline]
    pub fn alloc<'a>(&mut self, len: usize) -> Result<&'a mut [u64]> {
        if (self.end.addr() - self.next.addr()) / 8 < len {
            self.open_chunk(len)?;
        }
        let start = self.next;
        // SAFETY: `len` initialised words lie between `next` and `end`, and no one else has them.
        unsafe {
            self.next = start.add(len);
            Ok(std::slice::from_raw_parts_mut(start, len))
        }
    }

    /// Moves on to a chunk of at least `len` words. The chunks after the current one are free.
    #[cold]
    fn open_chunk(&mut self, len: usize) -> Result<()> {
        let place = self.current().map_or(0, |current| current + 1);
        if self.chunks.get(place).is_none_or(|chunk| chunk.len() < len) {
            self.chunks.truncate(place);
            let usual = self.chunks.last().map_or(64, |last| 2 * last.len()).min(1 << 23);
            self.chunks.push(memory::filled(0, len.max(usual) as u64)?);
        }
        let range = self.chunks[place].as_mut_ptr_range();
        (self.next, self.end) = (range.start, range.end);
        Ok(())
    }

    fn current(&self) -> Option<usize> {
        self.chunks.iter().position(|chunk| chunk.as_ptr_range().end == self.end.cast_const())
    }

    /// Makes `words` an allocation, without copying them if they are many.
    pub fn adopt(&mut self, mut words: Vec<u64>) -> Result<*const u64> {
        let Some(current) = self.current().filter(|_| words.len() >= 1 << 16) else {
            let copy = self.alloc(words.len())?;
            copy.copy_from_slice(&words);
            return Ok(copy.as_ptr());
        };
        let range = words.as_mut_ptr_range();
        self.chunks.truncate(current + 1);
        self.chunks.push(words);
        (self.next, self.end) = (range.end, range.end);
        Ok(range.start)
    }

    pub fn is_latest(&self, (start, len): (*mut u64, usize)) -> bool {
        len > 0 && start.wrapping_add(len) == self.next
    }

    /// Moves or extends `old`, the address and length of an allocation, to `len` words, and gives its address.
    ///
    /// # Safety
    /// `old` must be live, or empty. No mark that was taken since it was made may be returned to afterwards.
    pub unsafe fn grow(&mut self, (start, old): (*mut u64, usize), len: usize) -> Result<*mut u64> {
        let is_latest = self.is_latest((start, old));
        if is_latest && (self.end.addr() - start.addr()) / 8 >= len {
            return self.alloc(len - old).map(|_| start);
        }
        // Only the first chunk is ever current while empty, so no earlier mark leads into a later one that it starts.
        if let Some(place @ 1..) = self.current().filter(|&place| is_latest && self.chunks[place].as_ptr() == start) {
            self.chunks.truncate(place + 1);
            let chunk = &mut self.chunks[place];
            memory::reserve(chunk, len - chunk.len())?;
            chunk.resize(len, 0);
            (self.next, self.end) = (chunk.as_mut_ptr_range().end, chunk.as_mut_ptr_range().end);
            return Ok(chunk.as_mut_ptr());
        }
        let moved = self.alloc(len)?.as_mut_ptr();
        if old > 0 {
            // SAFETY: the old words are live, and the new are at least as many.
            unsafe { moved.copy_from_nonoverlapping(start, old) };
        }
        Ok(moved)
    }

    /// Frees all from `next` on.
    ///
    /// # Safety
    /// `end` must be the end of the current chunk or an earlier one, and `next` must lie in that chunk.
    pub unsafe fn rewind(&mut self, next: *mut u64, end: *mut u64) {
        (self.next, self.end) = (next, end);
    }

    /// Frees everything, and keeps the latest chunk, which is likely to be large enough from now on.
    #[inline]
    pub fn clear(&mut self) {
        if self.chunks.len() > 1 {
            self.chunks.drain(..self.chunks.len() - 1);
        }
        if let Some(first) = self.chunks.first_mut() {
            let range = first.as_mut_ptr_range();
            (self.next, self.end) = (range.start, range.end);
        }
    }
}

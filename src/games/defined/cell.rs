//! Where threads keep one position's number.

use std::sync::atomic::{AtomicU32, Ordering::*};

use crate::limits::{Result, memory};

/// What a position reads as before it has a number. A cell only ever falls: from `UNSOLVED`, perhaps to `BUSY`.
pub const UNSOLVED: u32 = u32::MAX;
/// Some thread has started on it. This is a hint and no more: that thread may have given up.
pub const BUSY: u32 = u32::MAX - 1;

#[inline(always)]
pub fn all_solved(numbers: &[u32]) -> bool {
    numbers.iter().fold(0, |most, &number| most.max(number)) < BUSY
}

/// It holds the complement, so that untouched memory is unsolved. A number may be the handle of a value that its thread
/// has just made, so stores release and loads acquire.
#[derive(Default)]
#[repr(transparent)]
pub struct Cell(AtomicU32);

impl Cell {
    pub fn many(len: u64) -> Result<Box<[Self]>> {
        memory::afford(len * size_of::<Self>() as u64)?;
        // SAFETY: zero is a cell.
        Ok(unsafe { Box::new_zeroed_slice(len as usize).assume_init() })
    }

    #[inline(always)]
    pub fn get(&self) -> u32 {
        !self.0.load(Acquire)
    }

    #[inline(always)]
    pub fn set(&self, number: u32) {
        self.0.store(!number, Release);
    }

    /// Marks it `BUSY`, and says whether this thread is the first to start on it.
    #[inline(always)]
    pub fn claim(&self) -> bool {
        self.0.compare_exchange(!UNSOLVED, !BUSY, Relaxed, Relaxed).is_ok()
    }
}

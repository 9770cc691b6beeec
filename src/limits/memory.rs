//! The memory budget: an allocator that counts, and allocations that ask first.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use indicatif::HumanBytes;

use super::{Cause, Fault, Result};

static BUDGET: AtomicU64 = AtomicU64::new(u64::MAX);
static LIVE: AtomicI64 = AtomicI64::new(0);

pub fn set_budget(bytes: u64) {
    BUDGET.store(bytes, Relaxed);
}

pub fn budget() -> u64 {
    BUDGET.load(Relaxed)
}

/// Four fifths of what the machine, its cgroup or `ulimit -v` allows.
pub fn default_budget(threads: usize) -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let cgroup = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    // Address space also holds the program, and a stack and an allocator's arena for each thread.
    let overhead = (256 + 80 * threads as u64) << 20;
    let address_space =
        rlimit::Resource::AS.get_soft().map_or(u64::MAX, |limit| limit.saturating_sub(overhead).max(limit / 8));
    system.total_memory().min(cgroup).min(address_space) / 5 * 4
}

/// Fails unless `bytes` more fit in the budget. Ask before any allocation whose size the input decides.
pub fn afford(bytes: u64) -> Result<()> {
    let needed = (LIVE.load(Relaxed).max(0) as u64).saturating_add(bytes);
    if needed > budget().min(isize::MAX as u64) { Err(refusal(needed)) } else { Ok(()) }
}

#[cold]
fn refusal(needed: u64) -> Fault {
    let (needed, budget) = (HumanBytes(needed), HumanBytes(budget()));
    Fault::new(Cause::Memory, format!("needs at least {needed} of memory, past the budget of {budget} (--memory)"))
}

/// `vec![item; len]`, within the budget.
pub fn filled<T: Clone>(item: T, len: u64) -> Result<Vec<T>> {
    afford(len.saturating_mul(size_of::<T>() as u64))?;
    Ok(vec![item; len as usize])
}

/// `Vec::reserve`, within the budget.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() < more {
        let extra = more.max(items.len() / 2).max(8);
        afford((extra as u64).saturating_mul(size_of::<T>() as u64))?;
        items.reserve_exact(extra);
    }
    Ok(())
}

/// The system allocator, counting the bytes in use.
///
/// Install it with `#[global_allocator]`. Without it the memory budget still refuses each single allocation that is
/// too large, but does not see their sum.
pub struct Metered;

fn count(change: i64) {
    // Threads report in steps, so that small allocations never contend for the counter.
    const STEP: i64 = 64 << 10;
    thread_local!(static UNREPORTED: Cell<i64> = const { Cell::new(0) });
    let mut unreported = UNREPORTED.get() + change;
    if unreported.abs() >= STEP {
        LIVE.fetch_add(std::mem::take(&mut unreported), Relaxed);
    }
    UNREPORTED.set(unreported);
}

/// Asks for huge pages under a large table: faulting small ones in takes as long as many a solve.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if cfg!(target_os = "linux") && size >= 4 << 20 && !block.is_null() {
        #[cfg(target_os = "linux")]
        // SAFETY: the advice changes no contents. It covers the whole mapping, which can then still grow in place.
        unsafe {
            let offset = block.addr() % 4096;
            libc::madvise(block.wrapping_sub(offset).cast(), size + offset, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as i64);
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as i64);
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as i64 - layout.size() as i64);
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as i64));
        unsafe { System.dealloc(block, layout) }
    }
}

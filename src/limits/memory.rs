//! The memory budget: an allocator that counts, and allocations that ask first.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use indicatif::HumanBytes;
use parking_lot::{Mutex, MutexGuard};

use super::{Cause, Fault, Result};

static BUDGET: AtomicU64 = AtomicU64::new(u64::MAX);
static CEILING: AtomicU64 = AtomicU64::new(u64::MAX);
static LAST_RESORT: OnceLock<fn() -> !> = OnceLock::new();
static LIVE: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);

pub fn set_budget(bytes: u64) {
    BUDGET.store(bytes, Relaxed);
}

pub fn budget() -> u64 {
    BUDGET.load(Relaxed)
}

/// Sets the most that the process can hold. Rather than be aborted or killed for more, it calls `last_resort`, which
/// must not allocate. That is for what does not ask first: the budget is met long before.
pub fn set_ceiling(bytes: u64, last_resort: fn() -> !) {
    LAST_RESORT.get_or_init(|| last_resort);
    CEILING.store(bytes, Relaxed);
}

pub fn ceiling() -> u64 {
    CEILING.load(Relaxed)
}

/// The part of some memory that makes a safe budget.
pub fn share_of(whole: u64) -> u64 {
    whole / 5 * 4
}

/// The memory of which `budget` is that share.
pub fn whole_of(budget: u64) -> u64 {
    budget.div_ceil(4).saturating_mul(5)
}

/// The bytes that are allocated, to within some tens of kilobytes a thread.
pub fn live() -> u64 {
    LIVE.load(Relaxed).max(0) as u64
}

/// The most that has been live since this was last called.
pub fn take_peak() -> u64 {
    PEAK.swap(0, Relaxed).max(0) as u64
}

/// A number of bytes for a person, even one that no machine has.
pub fn shown(bytes: f64) -> String {
    if bytes < 1e18 { HumanBytes(bytes as u64).to_string() } else { format!("{bytes:.1e} B") }
}

/// Fails unless `bytes` more fit in the budget. Ask before any allocation whose size the input decides.
pub fn afford(bytes: u64) -> Result<()> {
    let needed = live().saturating_add(bytes);
    if needed > budget().min(isize::MAX as u64) { Err(refusal(bytes)) } else { Ok(()) }
}

/// The message is stored with the results, so it leaves out what else happens to be in memory.
#[cold]
fn refusal(bytes: u64) -> Fault {
    let need = if bytes > budget() { format!("needs at least {} of", HumanBytes(bytes)) } else { "needs more".into() };
    Fault::new(Cause::Memory, format!("{need} memory, past the budget of {} (--memory)", HumanBytes(budget())))
}

/// Affords `bytes`. Large allocations take turns, so that two threads are not both promised the same room.
fn claim(bytes: u64) -> Result<Option<MutexGuard<'static, ()>>> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = (bytes > budget() / 64).then(|| TURN.lock());
    afford(bytes).map(|()| turn)
}

/// `vec![item; len]`, within the budget.
pub fn filled<T: Clone>(item: T, len: u64) -> Result<Vec<T>> {
    let _turn = claim(len.saturating_mul(size_of::<T>() as u64))?;
    Ok(vec![item; len as usize])
}

/// `Vec::reserve`, within the budget.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() < more {
        let extra = more.max(items.len() / 2).max(8);
        let _turn = claim((extra as u64).saturating_mul(size_of::<T>() as u64))?;
        items.reserve_exact(extra);
    }
    Ok(())
}

/// The system allocator, counting the bytes in use.
///
/// Install it with `#[global_allocator]`. Without it the memory budget still refuses each single allocation that is
/// too large, but does not see their sum.
pub struct Metered;

/// What the system allocator adds to a block, on average.
const HEADER: i64 = 16;

#[cold]
fn give_up() {
    LAST_RESORT.get().inspect(|last_resort| last_resort());
}

fn count(change: i64) {
    // Threads report in steps, so that small allocations never contend for the counter.
    const STEP: i64 = 64 << 10;
    thread_local!(static UNREPORTED: Cell<i64> = const { Cell::new(0) });
    let mut unreported = UNREPORTED.get() + change;
    if unreported.abs() >= STEP {
        let live = LIVE.fetch_add(unreported, Relaxed).saturating_add(unreported);
        PEAK.fetch_max(live, Relaxed);
        if std::mem::take(&mut unreported) > 0 && live.max(0) as u64 > ceiling() {
            give_up();
        }
    }
    UNREPORTED.set(unreported);
}

/// Asks for huge pages under a large table: faulting small ones in takes as long as many a solve.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        give_up();
    } else if size >= 4 << 20 {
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
        count(layout.size() as i64 + HEADER);
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as i64 + HEADER);
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as i64 - layout.size() as i64);
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as i64 + HEADER));
        unsafe { System.dealloc(block, layout) }
    }
}

//! The handle through which a long computation is stopped and reports progress.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use super::{Cause, Fault, Result, memory};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

static EXIT: RwLock<()> = RwLock::new(());

/// Makes every later `Watch::check` fail.
pub fn interrupt() {
    INTERRUPTED.store(true, Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

pub fn stop_if_interrupted() -> Result<()> {
    if interrupted() { Err(Fault::interrupted()) } else { Ok(()) }
}

/// Holds `exit_when_safe` back for as long as the result lives.
pub fn delay_exit() -> impl Sized {
    EXIT.read_recursive()
}

/// Calls `exit` once nothing delays it.
pub fn exit_when_safe(exit: fn() -> !) {
    let _no_more_delays = EXIT.write();
    exit()
}

/// Watches one solve. The default has no deadline.
#[derive(Debug, Default)]
pub struct Watch {
    timeout: Option<(Instant, Duration)>,
    /// The current stage's place in the whole, and the share of the whole that is done, as `f32` bits.
    stage: [AtomicU32; 2],
    done: AtomicU32,
    cancelled: AtomicBool,
}

impl Watch {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self { timeout: timeout.map(|limit| (Instant::now(), limit)), ..Self::default() }
    }

    /// Interrupts this solve alone.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Fails if the work should stop. Long loops call it every millisecond or so.
    pub fn check(&self) -> Result<()> {
        if interrupted() || self.cancelled.load(Relaxed) {
            return Err(Fault::interrupted());
        }
        if let Some((start, limit)) = self.timeout
            && start.elapsed() > limit
        {
            let limit = humantime::format_duration(limit);
            return Err(Fault::new(Cause::Timeout, format!("ran past the time limit of {limit} (--timeout)")));
        }
        memory::afford(0)
    }

    /// An unstable sort that can be stopped: a long list is parted at its median until the parts are quick to sort.
    pub fn sort<T>(&self, items: &mut [T], order: impl Fn(&T, &T) -> Ordering + Copy) -> Result<()> {
        if items.len() <= 1 << 20 {
            items.sort_unstable_by(order);
        } else if !items.is_sorted_by(|a, b| order(a, b).is_le()) {
            let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, order);
            for part in [lower, upper] {
                self.check()?;
                self.sort(part, order)?;
            }
        }
        Ok(())
    }

    /// Records that `done` of the current stage's `total` steps are done, then checks.
    pub fn progress(&self, done: u64, total: u64) -> Result<()> {
        let [from, to] = self.stage.each_ref().map(|bits| f32::from_bits(bits.load(Relaxed)));
        let share = from + (to - from) * (done as f32 / total.max(1) as f32).min(1.0);
        // Floats that are not negative are ordered as their bits are.
        self.done.fetch_max(share.to_bits(), Relaxed);
        self.check()
    }

    /// Starts a stage that takes `share` of the work that is left.
    pub fn begin_stage(&self, share: f32) {
        let from = self.done();
        self.stage[0].store(from.to_bits(), Relaxed);
        self.stage[1].store((from + (1.0 - from) * share).to_bits(), Relaxed);
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn done(&self) -> f32 {
        f32::from_bits(self.done.load(Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_sort_is_right_and_can_be_stopped() {
        let len = (1 << 20) + 3;
        let (watch, mut items) = (Watch::default(), (0..len).rev().collect::<Vec<u32>>());
        watch.sort(&mut items, u32::cmp).unwrap();
        assert!(items.iter().copied().eq(0..len));
        watch.cancel();
        assert_eq!(watch.sort(&mut items, |a, b| b.cmp(a)).unwrap_err().cause(), Cause::Interrupted);
    }
}

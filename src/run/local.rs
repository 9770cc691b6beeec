//! Runs groups on this machine's threads.
//!
//! Each thread takes groups from one queue, and one with nothing left to take helps the others with theirs. A group
//! that needs much of the memory waits until it can run alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::group::{self, Done};
use crate::limits::{Cause, Watch, interrupted};
use crate::plan::{Group, Plan, Sheet};
use crate::store;

/// Takes finished cells, and the share of the work that is done.
pub type Sink<'a> = &'a mut dyn FnMut(Vec<Done>, f64) -> store::Result<()>;

const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Board {
    done: Vec<Done>,
    cost_done: f64,
    /// Groups that met a limit which may not have been theirs alone.
    again: Vec<Group>,
    threads_done: usize,
}

pub fn execute(
    plan: &Plan,
    sheet: &Sheet,
    mut groups: Vec<Group>,
    timeout: Option<Duration>,
    sink: Sink<'_>,
) -> store::Result<()> {
    let threads = rayon::current_num_threads();
    let total: f64 = groups.iter().map(Group::cost).sum();
    // The long ones go first, so that none is left to run by itself at the end.
    groups.sort_by_key(|group| std::cmp::Reverse((group.cost() / 1e7) as u64));
    let (mut alone, together): (Vec<_>, Vec<_>) = groups.into_iter().partition(Group::is_big);
    let mut round = Round { plan, sheet, timeout, total, cost_done: 0.0, sink };
    alone.extend(round.run(&together, threads)?);
    while !alone.is_empty() {
        alone = round.run(&alone, 1)?;
    }
    Ok(())
}

struct Round<'a> {
    plan: &'a Plan,
    sheet: &'a Sheet,
    timeout: Option<Duration>,
    total: f64,
    cost_done: f64,
    sink: Sink<'a>,
}

impl Round<'_> {
    /// Runs up to `at_once` groups at a time, and gives those to run again alone.
    fn run(&mut self, groups: &[Group], at_once: usize) -> store::Result<Vec<Group>> {
        let at_once = at_once.min(groups.len());
        let (plan, sheet, timeout) = (self.plan, self.sheet, self.timeout);
        let (next, board, finished) = (AtomicUsize::new(0), Mutex::new(Board::default()), Condvar::new());
        let running: Vec<Mutex<(Arc<Watch>, f64)>> = (0..at_once).map(|_| Mutex::default()).collect();
        let work = |thread: usize| {
            while let Some(group) = groups.get(next.fetch_add(1, Relaxed)).filter(|_| !interrupted()) {
                let watch = Arc::new(Watch::new(timeout));
                *running[thread].lock() = (watch.clone(), group.cost());
                let done = group::compute(plan, sheet, &group.cells, &watch);
                running[thread].lock().1 = 0.0;
                // Whether a cell fails must not depend on what it was grouped with, or on what ran beside it.
                let was_crowded = |done: &Done| {
                    (done.met(Cause::Memory) && (at_once > 1 || group.cells.len() > 1))
                        || (done.met(Cause::Timeout) && group.cells.len() > 1)
                };
                let mut board = board.lock();
                board.cost_done += group.cost();
                for done in done {
                    if was_crowded(&done) {
                        board.again.push(Group { cells: [done.cell].into_iter().collect(), ..*group });
                    } else {
                        board.done.push(done);
                    }
                }
            }
            board.lock().threads_done += 1;
            finished.notify_one();
        };
        // A broadcast cannot be stolen, so a thread that waits inside one group never starts on another.
        rayon::in_place_scope(|scope| {
            if at_once > 0 {
                scope.spawn_broadcast(|_, thread| {
                    if thread.index() < at_once {
                        work(thread.index())
                    }
                });
            }
            loop {
                let mut board = board.lock();
                finished.wait_while_for(&mut board, |board| board.threads_done < at_once, TICK);
                self.cost_done += std::mem::take(&mut board.cost_done);
                let (done, again) = (
                    std::mem::take(&mut board.done),
                    (board.threads_done == at_once).then(|| std::mem::take(&mut board.again)),
                );
                drop(board);
                let under_way: f64 =
                    running.iter().map(|slot| slot.lock()).map(|slot| f64::from(slot.0.done()) * slot.1).sum();
                if let Err(error) = (self.sink)(done, ((self.cost_done + under_way) / self.total).min(1.0)) {
                    next.store(groups.len(), Relaxed);
                    running.iter().for_each(|slot| slot.lock().0.cancel());
                    return Err(error);
                }
                if let Some(again) = again {
                    return Ok(again);
                }
            }
        })
    }
}

//! Solving all the rows, with as many threads as help.
//!
//! One walker alone has the last word: it goes through the rows in order, so its failure is the one reported. Once it
//! has done enough to be worth it, a team runs ahead and fills the table. The team gives up at any failure, and when
//! its members mostly wait for each other, as they do where each position needs the one before.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::search::Search;
use super::spelling::Folds;
use super::table::{BUSY, UNSOLVED};
use super::walker::{Effort, Guard, Pace, Walker};
use crate::limits::Result;
use crate::theory::tables::Padded;

/// The effort made alone before the first team, and the effort over which a member judges its team.
const WARM_UP: u64 = if cfg!(test) { 1 << 8 } else { 1 << 18 };
const TRIAL: u64 = if cfg!(test) { 1 << 12 } else { 1 << 20 };

pub fn solve_rows(search: &Search) -> Result<()> {
    let (count, watch) = (search.rows.listed.count()?, &search.rows.setup.watch);
    let mut allowance = if rayon::current_num_threads() > 1 { WARM_UP } else { u64::MAX };
    let (mut row, mut spent) = (0, 0);
    loop {
        let (reached, mut walker) = (Cell::new(row), Walker::new(search, false)?);
        let mut pace = |effort: Effort| {
            spent += effort.spent;
            watch.progress(reached.get(), count).map(|()| spent < allowance)
        };
        if sweep(search, &mut walker, &mut search.table()?.read(), row..count, BUSY, &reached, &mut pace)? {
            return Ok(());
        }
        drop(walker);
        row = reached.into_inner();
        let team = Team { search, rows: row..count, next: Padded(row.into()), stopped: false.into() };
        allowance = if search.tidied(team.run()).is_ok() { spent.saturating_mul(8) } else { u64::MAX };
    }
}

/// Solves the rows that do not read as less than `unless_below`. Says whether `pace` let it finish.
fn sweep(
    search: &Search,
    walker: &mut Walker<'_>,
    table: &mut Guard<'_>,
    rows: Range<u64>,
    unless_below: u32,
    reached: &Cell<u64>,
    pace: Pace<'_>,
) -> Result<bool> {
    let (spelling, mut folds) = (&search.rows.spelling, Folds::default());
    let words = search.rows.listed.words(rows.clone())?;
    for (place, row) in rows.enumerate() {
        reached.set(row);
        let symbols = spelling.symbols(&words[place * spelling.width..][..spelling.width], &mut folds)?;
        if walker.solve(table, symbols, unless_below, pace)?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Team<'a> {
    search: &'a Search,
    rows: Range<u64>,
    /// The first row that no member has taken.
    next: Padded<AtomicU64>,
    stopped: AtomicBool,
}

impl Team<'_> {
    fn run(&self) -> Result<()> {
        let outcome = Mutex::new(Ok(()));
        let member = || {
            if let Err(fault) = self.work() {
                *outcome.lock() = Err(fault);
            }
            self.stopped.store(true, Relaxed);
        };
        rayon::in_place_scope(|scope| {
            (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| member()));
            member();
        });
        outcome.into_inner()
    }

    fn work(&self) -> Result<()> {
        if self.stopped.load(Relaxed) {
            return Ok(());
        }
        let Self { search, rows, .. } = self;
        let (mut walker, mut table) = (Walker::new(search, true)?, search.table()?.read());
        let (mut trial, portion, reached) = (Effort::default(), Cell::new(1), Cell::new(0));
        let mut pace = |effort: Effort| {
            // Threads can share neighbouring rows only if each takes far longer than passing on a number does.
            portion.set(if effort.positions > 0 && effort.spent > 128 * effort.positions { 1 } else { 8192 });
            (trial.spent, trial.wasted) = (trial.spent + effort.spent, trial.wasted + effort.wasted);
            let pays = trial.wasted < TRIAL / 2;
            if trial.spent >= TRIAL {
                trial = Effort::default();
            }
            search.rows.setup.watch.progress(reached.get(), rows.end)?;
            Ok(pays && !self.stopped.load(Relaxed))
        };
        loop {
            let portion = portion.get();
            let first = self.next.0.fetch_add(portion, Relaxed);
            if first >= rows.end {
                // Join whoever is still at work.
                return sweep(search, &mut walker, &mut table, rows.clone(), BUSY, &reached, &mut pace).map(drop);
            }
            let taken = first..rows.end.min(first + portion);
            if !sweep(search, &mut walker, &mut table, taken, UNSOLVED, &reached, &mut pace)? {
                return Ok(());
            }
        }
    }
}

//! Solving all the rows, with as many threads as help.
//!
//! One walker alone has the last word: it goes through the rows in order, so its failure is the one reported. Once it
//! has done enough to be worth it, a team takes the rest. The team gives them back at any failure, and when its members
//! mostly wait for each other, as they do where each position needs the one before.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::cell::{BUSY, UNSOLVED};
use super::search::Search;
use super::spelling::Folds;
use super::walker::{Effort, Guard, Pace, Walker};
use crate::limits::{Result, memory};
use crate::theory::tables::Padded;

/// The effort made alone before the first team, and the effort over which a member judges its team.
const WARM_UP: u64 = if cfg!(test) { 1 << 8 } else { 1 << 18 };
const TRIAL: u64 = if cfg!(test) { 1 << 12 } else { 1 << 20 };

pub fn solve_rows(search: &Search) -> Result<()> {
    let (count, watch) = (search.rows.listed.count()?, &search.rows.setup.watch);
    let mut allowance = if rayon::current_num_threads() > 1 { WARM_UP } else { u64::MAX };
    let (mut row, mut spent, mut positions) = (0, 0, 0);
    loop {
        let (reached, mut walker) = (Cell::new(row), Walker::new(search, false)?);
        let mut pace = |effort: Effort| {
            (spent, positions) = (spent + effort.spent, positions + effort.positions);
            // One long line of play is no work to share, and would have to be walked again afterwards.
            watch.progress(reached.get(), count).map(|()| spent < allowance || 8 * effort.depth > positions)
        };
        if sweep(search, &mut walker, &mut search.table()?.read(), row..count, None, &reached, &mut pace)? {
            return Ok(());
        }
        drop(walker);
        row = reached.into_inner();
        allowance = match search.tidied(Team::new(search, row..count).run()) {
            Ok(true) => return Ok(()),
            Ok(false) => spent.saturating_mul(8),
            Err(_) => u64::MAX,
        };
    }
}

/// Solves some rows, or if there is a list of `skipped` ones, those that no one has started on. Says whether `pace` let
/// it finish.
fn sweep(
    search: &Search,
    walker: &mut Walker<'_>,
    table: &mut Guard<'_>,
    rows: Range<u64>,
    mut skipped: Option<&mut Vec<u64>>,
    reached: &Cell<u64>,
    pace: Pace<'_>,
) -> Result<bool> {
    let (spelling, mut folds) = (&search.rows.spelling, Folds::default());
    let words = search.rows.listed.words(rows.clone())?;
    for (place, row) in rows.enumerate() {
        reached.set(row);
        let symbols = spelling.symbols(&words[place * spelling.width..][..spelling.width], &mut folds)?;
        match (walker.solve(table, symbols, if skipped.is_some() { UNSOLVED } else { BUSY }, pace)?, &mut skipped) {
            (None, _) => return Ok(false),
            (Some(BUSY), Some(skipped)) => memory::reserve(skipped, 1).map(|()| skipped.push(row))?,
            _ => {}
        }
    }
    Ok(true)
}

struct Team<'a> {
    search: &'a Search,
    rows: Range<u64>,
    /// The first row that no member has taken.
    next: Padded<AtomicU64>,
    /// The rows that each member took last.
    taken: Vec<Padded<Mutex<Range<u64>>>>,
    stopped: AtomicBool,
}

impl<'a> Team<'a> {
    fn new(search: &'a Search, rows: Range<u64>) -> Self {
        let taken = (0..rayon::current_num_threads()).map(|_| Padded::default()).collect();
        Self { search, next: Padded(rows.start.into()), rows, taken, stopped: false.into() }
    }

    /// Says whether it solved every row.
    fn run(&self) -> Result<bool> {
        let failure = Mutex::new(None);
        let member = |place| {
            let outcome = self.work(place);
            self.stopped.fetch_or(outcome != Ok(true), Relaxed);
            outcome.map_err(|fault| *failure.lock() = Some(fault)).ok();
        };
        rayon::in_place_scope(|scope| {
            (1..self.taken.len()).for_each(|place| scope.spawn(move |_| member(place)));
            member(0);
        });
        failure.into_inner().map_or(Ok(!self.stopped.load(Relaxed)), Err)
    }

    /// Says whether it solved all the rows that it took.
    fn work(&self, place: usize) -> Result<bool> {
        if self.stopped.load(Relaxed) {
            return Ok(false);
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
        let mut skipped = Vec::new();
        while let first = self.next.0.fetch_add(portion.get(), Relaxed)
            && first < rows.end
        {
            let taken = first..rows.end.min(first + portion.get());
            *self.taken[place].0.lock() = taken.clone();
            if !sweep(search, &mut walker, &mut table, taken, Some(&mut skipped), &reached, &mut pace)? {
                return Ok(false);
            }
        }
        // Then it joins whoever is still at work.
        let others = self.taken.iter().map(|taken| taken.0.lock().clone());
        for rows in skipped.into_iter().map(|row| row..row + 1).chain(others) {
            if !sweep(search, &mut walker, &mut table, rows, None, &reached, &mut pace)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

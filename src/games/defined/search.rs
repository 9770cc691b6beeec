//! One number for every position that is asked about.

use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use smallvec::SmallVec;

use super::cell::BUSY;
use super::layout::Layout;
use super::spelling::{Folds, Spelling};
use super::table::{CHUNK, Scratch, Table};
use super::trail::Trail;
use super::walker::Walker;
use super::{MoveRule, team};
use crate::games::Setup;
use crate::games::listed::Listed;
use crate::limits::{Cause, Result, kept};

/// What the searches of one cell share.
pub struct Rows {
    pub setup: Setup,
    pub listed: Listed,
    pub spelling: Spelling,
    layout: OnceLock<Result<Arc<Layout>>>,
}

impl Rows {
    pub fn new(setup: Setup) -> Arc<Self> {
        let (listed, spelling) = (Listed::new(&setup), Spelling::of(&setup.open));
        Arc::new(Self { setup, listed, spelling, layout: OnceLock::new() })
    }

    fn layout(&self) -> Result<Arc<Layout>> {
        let survey = || Layout::of(self.listed.all()?, &self.spelling, &self.setup.watch).map(Arc::new);
        self.layout.get_or_init(survey).clone()
    }

    pub fn trail(&self) -> Trail<'_> {
        Trail { spelling: &self.spelling, values: &self.setup.values }
    }
}

/// The numbers of the positions that one rule's moves leave.
#[derive(Clone, Copy, Default)]
pub struct Moves<'a> {
    /// How many each move leaves, if the rule splits.
    pub sizes: &'a [u32],
    /// Those after a decisive one may be missing or unsolved.
    pub numbers: &'a [u32],
}

impl<'a> Moves<'a> {
    /// For each move of a rule that splits, the numbers of its parts.
    #[inline]
    pub fn sums(mut self) -> impl Iterator<Item = &'a [u32]> {
        self.sizes.iter().map(move |&size| self.numbers.split_off(..size as usize).unwrap_or_default())
    }
}

/// Gives a position's number from the moves of each rule.
pub type Valuation = Box<dyn FnMut([Moves<'_>; 2]) -> Result<u64>>;

/// What a search is for.
pub struct Goal {
    /// One or two.
    pub rules: SmallVec<[MoveRule; 2]>,
    /// The number of an option after which no other matters.
    pub decisive: Option<u32>,
    /// Makes one for each thread.
    pub valuation: Box<dyn Fn() -> Valuation + Send + Sync>,
}

pub struct Search {
    pub rows: Arc<Rows>,
    pub goal: Goal,
    table: OnceLock<Result<RwLock<Table>>>,
    prepared: OnceLock<Result<()>>,
}

impl Search {
    pub fn new(rows: Arc<Rows>, goal: Goal) -> Self {
        Self { rows, goal, table: OnceLock::new(), prepared: OnceLock::new() }
    }

    pub fn table(&self) -> Result<&RwLock<Table>> {
        kept(&self.table, || Table::new(self.rows.layout()?).map(RwLock::new))
    }

    /// Solves every row.
    pub fn prepare(&self) -> Result<()> {
        if let Some(outcome) = self.prepared.get() {
            return outcome.clone();
        }
        // Not inside `get_or_init`, which holds a lock.
        let outcome = self.tidied(team::solve_rows(self));
        self.prepared.get_or_init(|| outcome).clone()
    }

    pub fn is_prepared(&self) -> bool {
        matches!(self.prepared.get(), Some(Ok(())))
    }

    /// The number of a flat position, if it is solved already.
    pub fn known(&self, position: &[u64]) -> Result<Option<u32>> {
        let mut folds = Folds::default();
        let symbols = self.rows.spelling.symbols(position, &mut folds)?;
        Ok(Some(self.table()?.read().get(symbols, &mut Scratch::default())).filter(|&number| number < BUSY))
    }

    /// The number of a flat position.
    pub fn number(&self, position: &[u64]) -> Result<u32> {
        if let Some(number) = self.known(position)? {
            return Ok(number);
        }
        let mut folds = Folds::default();
        let symbols = self.rows.spelling.symbols(position, &mut folds)?;
        let mut pace = |_| self.rows.setup.watch.check().map(|()| true);
        let solved = Walker::new(self, false)?.solve(&mut self.table()?.read(), symbols, BUSY, &mut pace);
        Ok(self.tidied(solved)?.unwrap_or_default())
    }

    /// Writes the numbers of flat positions, most of them solved already.
    pub fn numbers(&self, positions: &[u64], numbers: &mut [u64]) -> Result<()> {
        let (mut folds, mut scratch, width) = (Folds::default(), Scratch::default(), self.rows.spelling.width);
        let batch = self.rows.spelling.batch(positions, numbers.len(), &mut folds)?;
        for (first, numbers) in (0..).step_by(CHUNK).zip(numbers.chunks_mut(CHUNK)) {
            let read = &mut [0; CHUNK][..numbers.len()];
            self.table()?.read().read(&batch, first, read, &mut scratch);
            for ((place, number), &mut read) in (first..).zip(numbers).zip(read) {
                *number = if read < BUSY { read } else { self.number(&positions[place * width..][..width])? }.into();
            }
        }
        Ok(())
    }

    /// After a failure for want of memory, gives the table's back, so that other statistics do not fail by it.
    pub fn tidied<T>(&self, outcome: Result<T>) -> Result<T> {
        if outcome.as_ref().is_err_and(|fault| fault.cause() == Cause::Memory) && !self.is_prepared() {
            self.table()?.write().clear();
        }
        outcome
    }
}

//! How the engine asks a game for answers.

use std::{ops::Range, sync::Arc};

use super::Params;
use crate::data::{Held, Item, Out, Type};
use crate::limits::{Result, Watch, fail};
use crate::theory::partizan::Store;

/// A set of columns, by their places in the declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Columns(pub u64);

impl Columns {
    pub fn of(columns: &[usize]) -> Self {
        Self(columns.iter().fold(0, |set, column| set | 1 << column))
    }

    pub fn has(self, column: usize) -> bool {
        self.0 >> column & 1 == 1
    }
}

/// What a solve starts from.
#[derive(Clone)]
pub struct Setup {
    /// From 1 to 64 cells that differ only in the declaration's `lane` parameter.
    pub lanes: Vec<Params>,
    /// The columns that rows will be asked for, so that they can be solved together. `at` may ask for any.
    pub wanted: Columns,
    pub rules: Arc<dyn Rules>,
    /// The declaration's `Open` type.
    pub open: Type,
    pub values: Arc<Store>,
    pub watch: Arc<Watch>,
}

/// One game being solved.
///
/// `rows` and `prepare` may use rayon. The engine calls them from one thread at a time and may call them again, so
/// they keep their work. `reader`, `at` and `fact` are called from many rayon threads at once, so they never start
/// rayon work while they hold a lock.
pub trait Solve: Send + Sync {
    /// The number of rows.
    fn rows(&self) -> Result<u64>;

    /// Solves what `column` needs, in every lane. Whether it fails must not depend on which other columns are wanted.
    fn prepare(&self, column: usize) -> Result<()>;

    /// A reader of prepared columns, for one thread.
    fn reader(&self) -> Box<dyn Reader + '_>;

    /// Writes a column of any position, a row or not, prepared or not.
    fn at(&self, lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()>;

    fn fact(&self, _lane: usize, _fact: usize, _out: &mut Out<'_>) -> Result<()> {
        fail!("this game has no facts")
    }

    /// Does a small part of the work, for a game whose parameters do not decide its size. Gives the bytes that the
    /// whole solve would hold beyond what is then allocated, if it can tell. The solve is not used afterwards.
    fn survey(&mut self, _facts_are_read: bool) -> Result<Option<f64>> {
        self.rows().map(|_| None)
    }
}

pub trait Reader {
    /// Writes `column` for each of `rows`, a few thousand at most. Each call's rows are those of the call before or
    /// start at or after their end.
    fn fill(&mut self, lane: usize, column: usize, rows: Range<u64>, out: &mut Out<'_>) -> Result<()>;
}

/// A closure serves as a reader.
impl<F: FnMut(usize, usize, Range<u64>, &mut Out<'_>) -> Result<()>> Reader for F {
    fn fill(&mut self, lane: usize, column: usize, rows: Range<u64>, out: &mut Out<'_>) -> Result<()> {
        self(lane, column, rows, out)
    }
}

/// The spec's `[rules]`, ready to run.
pub trait Rules: Send + Sync {
    /// A caller of a rule, for one thread.
    fn caller(&self, rule: &str) -> Result<Box<dyn Caller + '_>>;
}

pub trait Caller {
    /// Evaluates the rule on its variables, side by side in the order of the declaration. The answer lasts until the next call.
    fn call(&mut self, variables: &[u64]) -> Result<Item<'_>>;

    /// Evaluates the rule and keeps the answer, without copying it.
    fn keep(self: Box<Self>, variables: &[u64]) -> Result<Held>;
}

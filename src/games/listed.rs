//! Rows that a spec lists in its `positions` rule.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Column, Columns, Estimate, Params, Refusal, Rule, Rules, Setup};
use crate::data::{Held, Item, Out, Type};
use crate::limits::{Result, kept};

pub const POSITIONS: Rule = Rule {
    name: "positions",
    about: "The rows, in order. One that is listed twice is two rows.",
    variables: &[],
    gives: |position| Type::list(position.clone()),
};

pub const P: Column = Column::new("p", "The position.", Clone::clone);

/// Only running the rules can tell the size of a cell, so the time is a guess.
pub fn estimate(_lanes: &[Params], _wanted: Columns) -> Estimate {
    Estimate { rows: None, bytes: 0.0, nanos: 1e8, is_least: true }
}

pub fn check(params: &Params) -> Result<(), Refusal> {
    if params.has_rule(POSITIONS.name) {
        return Ok(());
    }
    Refusal::of(POSITIONS.name, "this game needs `positions` under [rules]: an expression that lists the rows")
}

/// The list, evaluated when it is first needed.
pub struct Listed {
    list: OnceLock<Result<Held>>,
    ty: Type,
    width: usize,
    rules: Arc<dyn Rules>,
}

impl Listed {
    pub fn new(setup: &Setup) -> Self {
        let (ty, width) = (Type::list(setup.open.clone()), setup.open.width());
        Self { list: OnceLock::new(), ty, width, rules: setup.rules.clone() }
    }

    pub fn all(&self) -> Result<Item<'_>> {
        Ok(kept(&self.list, || self.rules.caller(POSITIONS.name)?.keep(&[]))?.item(&self.ty))
    }

    pub fn count(&self) -> Result<u64> {
        Ok(self.all()?.len() as u64)
    }

    /// The flat words of some rows.
    pub fn words(&self, rows: Range<u64>) -> Result<&[u64]> {
        Ok(&self.all()?.body()[rows.start as usize * self.width..rows.end as usize * self.width])
    }

    /// Writes some rows. Their lists and text stay where they are, as the solve outlives its readers.
    pub fn fill(&self, rows: Range<u64>, out: &mut Out<'_>) -> Result<()> {
        out.words(self.words(rows)?);
        Ok(())
    }
}

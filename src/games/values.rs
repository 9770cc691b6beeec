//! The game `values`.

use std::ops::Range;

use super::listed::{self, Listed, P, POSITIONS};
use super::{Declaration, Open, Reader, Solve};
use crate::data::{Item, Out};
use crate::limits::Result;

pub static VALUES: Declaration = Declaration {
    name: "values",
    about: "No play: the rows are the items of `positions`, in order. It serves censuses of values, antichains and \
            boards.",
    params: &[],
    rules: &[POSITIONS],
    columns: &[P],
    facts: &[],
    open: Open::Position,
    position: Clone::clone,
    example: r#"[grid]
day = [1, 2, 3]

[rules]
positions = "born_by(day)"        # each item is a row, in column p

[stats]
values = "rows.count()"
numbers = "rows.count(where=p.is_number)"
hottest = "rows.max(p.temperature)"
"#,
    check: listed::check,
    lane: None,
    shares: |_, _| false,
    estimate: listed::estimate,
    start: |setup| Ok(Box::new(Values(Listed::new(&setup)))),
};

struct Values(Listed);

impl Solve for Values {
    fn rows(&self) -> Result<u64> {
        self.0.count()
    }

    fn prepare(&self, _column: usize) -> Result<()> {
        self.0.all().map(drop)
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, _, rows: Range<u64>, out: &mut Out<'_>| self.0.fill(rows, out))
    }

    fn at(&self, _lane: usize, position: Item<'_>, _column: usize, out: &mut Out<'_>) -> Result<()> {
        out.copy(position)
    }

    fn survey(&mut self, _facts_are_read: bool) -> Result<Option<f64>> {
        self.rows().map(|_| Some(0.0))
    }
}

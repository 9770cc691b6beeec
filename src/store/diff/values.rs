//! Finds the values of one statistic that changed.

use std::ops::Range;

use super::difference::{Cell, Change, RungDifference, Shown};
use super::join::join;
use super::note_type;
use crate::store::table::data::Data;
use crate::store::{Column, Results, Statistic, Table};

/// Lists longer than this are not shown whole: the first item that differs is.
const SHORT_LIST: usize = 20;

/// A statistic in one version.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub results: &'a Results,
    /// `cells` or `summary`.
    pub table: &'a Table,
    pub statistic: &'a Statistic,
}

impl Side<'_> {
    fn failed(&self, row: usize) -> bool {
        self.table.failed(row, &self.statistic.name)
    }

    fn columns(&self) -> Vec<&Column> {
        self.table.columns_of(self.statistic)
    }

    /// The whole statistic in a few words.
    fn sketch(&self, row: usize) -> Shown {
        match &self.columns()[..] {
            _ if self.failed(row) => Shown::words("(failed)"),
            [count] if self.statistic.fields().is_some() && !count.is_none(row) => {
                Shown::words(format!("({} rows)", count.text(row)))
            }
            [column] => Shown::of(column, row),
            _ => Shown::words("(a record)"),
        }
    }
}

/// A column that both versions have.
struct Shared<'a> {
    old: &'a Column,
    new: &'a Column,
    data: (Data, Data),
}

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub found: &'a mut RungDifference,
}

impl<'a> Comparison<'a> {
    /// Compares the statistic in each pair of cells.
    pub fn run(&mut self, pairs: &[(u32, u32)]) {
        let (old, new) = (self.old, self.new);
        let mut sound = Vec::new();
        let pairs = if old.table.failed_rows().chain(new.table.failed_rows()).next().is_none() {
            pairs
        } else {
            for &(was, now) in pairs {
                match (old.failed(was as usize), new.failed(now as usize)) {
                    (false, false) => sound.push((was, now)),
                    (true, true) => {}
                    _ => self
                        .list(now as usize, |change| whole(change, old.sketch(was as usize), new.sketch(now as usize))),
                }
            }
            &sound
        };
        match (old.results.table(&old.statistic.name), new.results.table(&new.statistic.name)) {
            (Some(old_rows), Some(new_rows)) => self.tables(old_rows, new_rows, pairs),
            _ => {
                for column in self.shared(&old.columns(), &new.columns(), "") {
                    for (was, now) in column.data.0.differing(&column.data.1, pairs).into_iter().map(|at| pairs[at]) {
                        self.changed(now as usize, |change| column.describe(change, was as usize, now as usize));
                    }
                }
            }
        }
    }

    /// Notes the columns that came, went or changed type, and gives those in both versions.
    fn shared<'c>(&mut self, old: &[&'c Column], new: &[&'c Column], prefix: &str) -> Vec<Shared<'c>> {
        let names = |columns: &[&'c Column]| columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>();
        self.found.statistics.note(&names(old), &names(new), prefix);
        let both = new.iter().filter_map(|new| Some((*old.iter().find(|old| old.name == new.name)?, *new)));
        let shared = |(old, new): (&'c Column, &'c Column)| {
            note_type(self.found, prefix, old, new);
            Shared { old, new, data: old.comparable(new) }
        };
        both.map(shared).collect()
    }

    fn redefined(&self) -> bool {
        self.old.statistic.definition != self.new.statistic.definition
    }

    fn list(&mut self, cell: usize, describe: impl FnOnce(Change) -> Change) {
        let (new, definition_changed) = (self.new, self.redefined());
        self.found.changes.add(|| {
            let (statistic, cell) = (new.statistic.name.clone(), Cell::of(new.table.key_columns(), cell));
            let (column, row, item) = (None, None, None);
            describe(Change { statistic, cell, column, row, item, old: None, new: None, definition_changed })
        });
    }

    /// Lists a change in which neither side failed.
    fn changed(&mut self, cell: usize, describe: impl FnOnce(Change) -> Change) {
        self.found.unexplained += usize::from(!self.redefined());
        self.list(cell, describe);
    }

    fn tables(&mut self, old_rows: &'a Table, new_rows: &'a Table, pairs: &[(u32, u32)]) {
        let (old, new) = (self.old, self.new);
        let fields = |table: &'a Table| table.columns[table.keys..].iter().collect::<Vec<_>>();
        let shared = self.shared(&fields(old_rows), &fields(new_rows), &format!("{}.", new_rows.name));
        let keys: Vec<_> = shared.iter().map(|field| field.data.clone()).collect();
        let [old_starts, new_starts] = [old, new].map(|side| side.results.table_starts(&new_rows.name));
        let (old_counts, new_counts) = (old.columns()[0], new.columns()[0]);
        for (was, now) in pairs.iter().map(|(was, now)| (*was as usize, *now as usize)) {
            let rows = (old_starts[was]..old_starts[was + 1], new_starts[now]..new_starts[now + 1]);
            if old_counts.is_none(was) != new_counts.is_none(now) {
                self.changed(now, |change| whole(change, old.sketch(was), new.sketch(now)));
            } else if rows.0.len() != rows.1.len()
                || unequal(&keys, rows.0.clone().zip(rows.1.clone())).next().is_some()
            {
                self.rows(now, [old_rows, new_rows], &shared, &keys, rows);
            }
        }
    }

    /// Reports how one cell's rows differ, in as few changes as it readily can.
    fn rows(
        &mut self,
        cell: usize,
        [old_rows, new_rows]: [&Table; 2],
        shared: &[Shared<'_>],
        keys: &[(Data, Data)],
        (old, new): (Range<usize>, Range<usize>),
    ) {
        let matching = join(keys, old.clone(), new.clone());
        let [mut gone, mut come] =
            [matching.removed, matching.added].map(|rows| rows.into_iter().map(|row| row as usize).collect::<Vec<_>>());
        // A summary lists its cells in the order of the axes, which is no part of what it says.
        if gone.is_empty() && come.is_empty() && self.redefined() && self.new.table.keys == 0 {
            return;
        }
        // Rows are compared in place unless many have moved, as they do after an insertion.
        if old.len() == new.len() {
            let (was, now): (Vec<_>, Vec<_>) = unequal(keys, old.clone().zip(new.clone())).unzip();
            if gone.is_empty() || was.len() <= 2 * gone.len() {
                (gone, come) = (was, now);
            }
        }
        let paired = gone.len().min(come.len());
        for (&was, &now) in gone.iter().zip(&come) {
            for field in shared.iter().filter(|field| !field.data.0.same(was, &field.data.1, now)) {
                self.changed(cell, |change| Change { row: Some(now - new.start), ..field.describe(change, was, now) });
            }
        }
        for &was in &gone[paired..] {
            let row = Some(was - old.start);
            self.changed(cell, |change| Change { row, old: Some(Shown::record(old_rows, was)), ..change });
        }
        for &now in &come[paired..] {
            let row = Some(now - new.start);
            self.changed(cell, |change| Change { row, new: Some(Shown::record(new_rows, now)), ..change });
        }
    }
}

fn unequal(keys: &[(Data, Data)], pairs: impl Iterator<Item = (usize, usize)>) -> impl Iterator<Item = (usize, usize)> {
    pairs.filter(|(was, now)| !keys.iter().all(|(old, new)| old.same(*was, new, *now)))
}

fn whole(change: Change, old: Shown, new: Shown) -> Change {
    Change { old: Some(old), new: Some(new), ..change }
}

impl Shared<'_> {
    fn describe(&self, change: Change, was: usize, now: usize) -> Change {
        let change = Change { column: Some(self.new.name.clone()), ..change };
        match (self.old.items(was), self.new.items(now)) {
            (Some((old, was)), Some((new, now))) if was.len().max(now.len()) > SHORT_LIST => {
                let item = was.clone().zip(now.clone()).take_while(|(a, b)| old.value(*a) == new.value(*b)).count();
                let shown = |items: &Column, mut rows: Range<usize>| rows.nth(item).map(|row| Shown::of(items, row));
                Change { item: Some(item), old: shown(&old, was), new: shown(&new, now), ..change }
            }
            _ => whole(change, Shown::of(self.old, was), Shown::of(self.new, now)),
        }
    }
}

//! Everything that is stored for a rung.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::table::{Column, Table};
use super::{Outline, Plot, Score};
use crate::data::Type;

/// The column of `cells` that says what failed.
pub const ERROR: &str = "error";

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub rung: String,
    pub heading: Heading,
    /// The spec's text. `None` for a rung that is sealed but has never run, whose tables are all empty.
    pub spec: Option<String>,
    pub plots: Vec<Plot>,
    /// The game's parameters that the spec does not set, as they print.
    pub defaults: BTreeMap<String, String>,
    pub stats: Vec<Statistic>,
    pub summaries: Vec<Statistic>,
    /// The parameters, the columns of each statistic, and `error`.
    pub cells: Table,
    /// One row: the columns of each summary, and `error`.
    pub summary: Table,
    /// One for each statistic or summary that is a table. A statistic's rows are in the order of their cells.
    pub tables: Vec<Table>,
    /// `prediction`, the parameters, `held` and `standing`. The rows are in the order of the scoreboard.
    pub verdicts: Table,
    /// The spec's predictions in order, then every other revision that was ever sealed.
    pub scoreboard: Vec<Score>,
    /// What failed in this run where a stored value was kept instead. It is not stored.
    pub kept: Vec<Failure>,
}

/// What a rung says about itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub game: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
}

/// A statistic or a summary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistic {
    pub name: String,
    #[serde(rename = "type", with = "super::type_text")]
    pub ty: Type,
    /// The hash of what it means.
    pub definition: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// As in `n=7 k=4`. It is empty for a summary.
    pub cell: String,
    pub error: String,
}

impl From<&Outline> for Heading {
    fn from(outline: &Outline) -> Self {
        let Outline { game, title, about, follows, .. } = outline;
        Self { game: (*game).to_owned(), title: title.clone(), about: about.clone(), follows: follows.clone() }
    }
}

/// The fields of a record, if it is one and has any.
pub(super) fn record_fields(ty: &Type) -> Option<&[(String, Type)]> {
    if let Type::Record(fields) = ty.content() { (!fields.is_empty()).then_some(fields) } else { None }
}

/// The fields of each row, if a statistic of this type is a table.
pub fn table_fields(ty: &Type) -> Option<&[(String, Type)]> {
    if let Type::List(item) = ty.content() { record_fields(item) } else { None }
}

impl Statistic {
    /// The fields of its rows, if it is a table.
    pub fn fields(&self) -> Option<&[(String, Type)]> {
        table_fields(&self.ty)
    }

    /// Its columns in `cells` or `summary`. A record has `name.field` for each field, and a table has `name.rows`.
    pub fn columns(&self) -> Vec<(String, Type)> {
        fn flatten(name: String, ty: &Type) -> Vec<(String, Type)> {
            match record_fields(ty) {
                Some(fields) => fields.iter().flat_map(|(field, ty)| flatten(format!("{name}.{field}"), ty)).collect(),
                None => vec![(name, ty.clone())],
            }
        }
        match self.fields() {
            Some(_) => vec![(format!("{}.rows", self.name), Type::Int)],
            None => flatten(self.name.clone(), &self.ty),
        }
    }

    /// The columns of its own table, after `keys`. A field with a parameter's name is qualified by the table's.
    pub(super) fn table_columns(&self, keys: &[Column]) -> Option<Vec<(String, Type)>> {
        let clashes = |field: &str| keys.iter().any(|key| key.name == field);
        let name = |field: &String| if clashes(field) { format!("{}.{field}", self.name) } else { field.clone() };
        Some(self.fields()?.iter().map(|(field, ty)| (name(field), ty.clone())).collect())
    }
}

/// Where each of some runs starts, and then where the last ends.
pub(super) fn starts_of(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0_usize, |end, len| {
        *end = end.saturating_add(len);
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

/// The text of `error`: a line for each message, after the names of the statistics that failed with it.
pub(super) fn describe_failures<'a>(failures: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let mut lines: Vec<(Vec<&str>, &str)> = Vec::new();
    for (name, message) in failures {
        match lines.iter_mut().find(|line| line.1 == message) {
            Some(line) => line.0.push(name),
            None => lines.push((vec![name], message)),
        }
    }
    let lines = lines.iter().map(|(names, message)| format!("{}: {}", names.join(", "), message.replace('\n', " ")));
    lines.reduce(|all, line| all + "\n" + &line)
}

impl Table {
    /// The columns of `cells` or `summary` that hold a statistic.
    pub fn columns_of(&self, statistic: &Statistic) -> Vec<&Column> {
        statistic.columns().iter().filter_map(|(name, _)| self.column(name)).collect()
    }

    /// Whether it ends in `error`, as `cells` and `summary` do.
    pub fn has_errors_column(&self) -> bool {
        self.columns.last().is_some_and(|column| column.name == ERROR && column.ty == Type::Text)
    }

    /// What failed in a row of `cells` or `summary`.
    pub fn error(&self, row: usize) -> Option<&str> {
        self.columns.last().filter(|column| column.name == ERROR)?.str(row)
    }

    /// Whether a statistic failed in that row, as opposed to being `None`.
    pub fn failed(&self, row: usize, statistic: &str) -> bool {
        let mut lines = self.error(row).into_iter().flat_map(str::lines).filter_map(|line| line.split_once(": "));
        lines.any(|(names, _)| names.split(", ").any(|name| name == statistic))
    }

    /// The rows in which something failed.
    pub fn failed_rows(&self) -> impl Iterator<Item = usize> {
        let any = self.columns.last().is_some_and(|column| column.data.array().null_count() < self.rows);
        (0..if any { self.rows } else { 0 }).filter(|row| self.error(*row).is_some())
    }
}

impl Results {
    /// Every table: `cells`, `summary`, `predictions`, then those of statistics and summaries.
    pub fn all_tables(&self) -> impl Iterator<Item = &Table> {
        [&self.cells, &self.summary, &self.verdicts].into_iter().chain(&self.tables)
    }

    /// The table of a statistic or a summary.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Where each cell's rows start in a statistic's table, and then where the last ends.
    pub fn table_starts(&self, name: &str) -> Vec<usize> {
        let column = format!("{name}.rows");
        let counts = self.cells.column(&column).or_else(|| self.summary.column(&column));
        let counts = counts.into_iter().flat_map(|counts| (0..counts.len()).map(|row| counts.number(row)));
        starts_of(counts.map(|count| count.unwrap_or(0.0) as usize))
    }

    /// The rows of `verdicts` that each prediction of the spec takes, with its score.
    pub fn verdict_rows(&self) -> impl Iterator<Item = (&Score, std::ops::Range<usize>)> {
        self.scoreboard.iter().filter(|score| score.in_results).scan(0, |end, score| {
            let start = *end;
            *end += score.marks.total().cells();
            Some((score, start..*end))
        })
    }

    /// For each prediction that is scored cell by cell, its verdict in each cell that passes its `where`.
    pub fn verdicts_by_cell(&self) -> impl Iterator<Item = (&Score, Vec<Option<Option<bool>>>)> {
        self.verdict_rows().filter(|(score, _)| !score.wording.of_rung).filter_map(|(score, rows)| {
            let (held, mut rows) = (self.verdicts.column("held")?, rows.peekable());
            let keys = self.cells.key_columns().iter().zip(&self.verdicts.columns[1..]);
            let is_of = |cell, row| keys.clone().all(|(key, own)| key.data.same(cell, &own.data, row));
            // Verdicts are in the order of their cells.
            let verdict = |cell| rows.next_if(|row| is_of(cell, *row)).map(|row| held.truth(row));
            Some((score, (0..self.cells.rows).map(verdict).collect()))
        })
    }
}

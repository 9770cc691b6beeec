//! What differs between two versions of results.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::store::{Column, Table, table};

/// Past this many, things of one kind are only counted.
const MOST_LISTED: usize = 10_000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Difference {
    /// Only those that differ.
    pub rungs: Vec<RungDifference>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Presence {
    #[default]
    Changed,
    Added,
    Removed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RungDifference {
    pub rung: String,
    /// Nothing more is said of a rung that was added or removed.
    #[serde(rename = "status")]
    pub presence: Presence,
    /// Why the stored results could not be compared.
    pub damage: Option<String>,
    pub parameters: Names,
    /// Statistics and summaries, or `name.field` for a field of one that is in both versions.
    pub statistics: Names,
    pub predictions: Names,
    /// Predictions whose meaning changed.
    pub revised: Vec<String>,
    pub retyped: Vec<Retyped>,
    pub cells_added: Listed<Cell>,
    pub cells_removed: Listed<Cell>,
    pub changes: Listed<Change>,
    /// How many of the changes have no reason: the definition is the same, and neither side failed.
    pub unexplained: usize,
    pub flips: Listed<Flip>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Names {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// The first few of many.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listed<T> {
    pub count: usize,
    pub first: Vec<T>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Retyped {
    pub column: String,
    pub old: String,
    pub new: String,
}

/// A cell. It has no parameters where it stands for the whole rung.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// Its row in the new `cells`, or for a removed cell in the old. For a flip, its row in the new `verdicts`.
    pub row: usize,
    pub parameters: Vec<(String, Shown)>,
}

/// A value, for people and for programs.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub text: String,
    pub json: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub statistic: String,
    pub cell: Cell,
    /// The column of `cells` or `summary`, or of the statistic's table. `None` for a whole row or a whole statistic.
    pub column: Option<String>,
    /// The row among the cell's rows of a table, counted from 0: in the new version, unless it was removed.
    pub row: Option<usize>,
    /// The first place at which two long lists differ. `old` and `new` are then the items there.
    pub item: Option<usize>,
    /// `None` where there is no such row or item.
    pub old: Option<Shown>,
    pub new: Option<Shown>,
    pub definition_changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flip {
    pub prediction: String,
    pub cell: Cell,
    /// Whether it held. `None` is untested.
    pub old: Option<bool>,
    pub new: Option<bool>,
}

impl Difference {
    pub fn of(rungs: impl IntoIterator<Item = RungDifference>) -> Self {
        let differs = |rung: &RungDifference| *rung != RungDifference { rung: rung.rung.clone(), ..Default::default() };
        Self { rungs: rungs.into_iter().filter(differs).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.rungs.is_empty()
    }
}

impl RungDifference {
    /// Whether `run` must not replace the old results unasked.
    pub fn is_alarming(&self) -> bool {
        self.unexplained > 0 || self.damage.is_some()
    }
}

impl Names {
    pub(super) fn note<'a>(&mut self, old: &[&'a str], new: &[&'a str], prefix: &str) {
        let only = |these: &[&str], those: &[&str]| -> Vec<_> {
            these.iter().filter(|name| !those.contains(name)).map(|name| format!("{prefix}{name}")).collect()
        };
        self.added.extend(only(new, old));
        self.removed.extend(only(old, new));
    }
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self { count: 0, first: Vec::new() }
    }
}

impl<T> Listed<T> {
    pub(super) fn add(&mut self, describe: impl FnOnce() -> T) {
        self.count += 1;
        self.first.extend((self.first.len() < MOST_LISTED).then(describe));
    }
}

impl Shown {
    pub(super) fn of(column: &Column, row: usize) -> Self {
        Self { text: column.brief(row, 200), json: column.json(row) }
    }

    pub(super) fn words(text: impl Into<String> + Clone) -> Self {
        Self { text: text.clone().into(), json: text.into().into() }
    }

    /// A whole row of a statistic's table.
    pub(super) fn record(table: &Table, row: usize) -> Self {
        let fields = &table.columns[table.keys..];
        let json = fields.iter().map(|field| (field.name.clone(), field.json(row))).collect();
        Self { text: table::label(fields, row), json }
    }
}

impl Cell {
    pub(super) fn of(parameters: &[Column], row: usize) -> Self {
        Self {
            row,
            parameters: parameters.iter().map(|column| (column.name.clone(), Shown::of(column, row))).collect(),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&table::joined(self.parameters.iter().map(|(name, value)| (name, &value.text))))
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.parameters.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(out)
    }
}

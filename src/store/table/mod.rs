//! Typed columns in memory, and their Parquet files.

pub(super) mod builder;
mod column;
pub(super) mod data;
mod fractions;
pub(super) mod parquet;

use std::fmt::Display;

pub use column::Column;

/// What one Parquet file holds.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// `cells`, `summary`, `predictions`, or the name of a statistic or summary that is a table.
    pub name: String,
    pub rows: usize,
    /// How many of the leading columns say which cell a row belongs to.
    pub keys: usize,
    pub columns: Vec<Column>,
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn key_columns(&self) -> &[Column] {
        &self.columns[..self.keys]
    }

    /// Names a row's cell, as in `n=7 k=4`.
    pub fn label(&self, row: usize) -> String {
        label(self.key_columns(), row)
    }
}

/// A row of some columns, as in `n=7 k=4`.
pub(super) fn label(columns: &[Column], row: usize) -> String {
    joined(columns.iter().map(|column| (&column.name, column.brief(row, 200))))
}

pub(super) fn joined(named: impl Iterator<Item = (impl Display, impl Display)>) -> String {
    named.map(|(name, text)| format!("{name}={text}")).collect::<Vec<_>>().join(" ")
}

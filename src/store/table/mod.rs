//! Typed columns in memory, and their Parquet files.

pub(super) mod builder;
mod column;
pub(super) mod data;
mod fractions;
pub(super) mod parquet;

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
        let named = self.key_columns().iter().map(|column| format!("{}={}", column.name, column.brief(row, 200)));
        named.collect::<Vec<_>>().join(" ")
    }
}

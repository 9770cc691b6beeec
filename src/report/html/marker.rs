//! Finds what `--diff` marks at a place in one rung's tables.

use hashbrown::{HashMap, HashSet};
use maud::{Markup, html};

use super::changes::mark;
use crate::report::phrases;
use crate::store::{Change, Results, RungDifference, Table};

#[derive(Default)]
pub struct Marker<'a> {
    found: Option<&'a RungDifference>,
    /// By table and row.
    changes: HashMap<(&'a str, usize), Vec<&'a Change>>,
    added_cells: HashSet<usize>,
    /// What each flipped verdict was, by prediction and cell.
    flips: HashMap<(String, String), Option<bool>>,
}

impl<'a> Marker<'a> {
    pub fn new(results: &'a Results, found: Option<&'a RungDifference>) -> Self {
        let mut marker = Self { found, ..Self::default() };
        let mut starts = HashMap::new();
        for change in found.iter().flat_map(|found| &found.changes.first) {
            let (name, cell) = (change.statistic.as_str(), change.cell.row);
            let of_cells = results.stats.iter().any(|stat| stat.name == name);
            let place = match change.row {
                // The row is gone, so there is nothing to mark.
                Some(_) if change.column.is_none() && change.new.is_none() => continue,
                Some(row) => {
                    let starts = starts.entry(name).or_insert_with(|| results.table_starts(name));
                    (name, starts.get(cell).unwrap_or(&0) + row)
                }
                None => (if of_cells { results.cells.name.as_str() } else { &results.summary.name }, cell),
            };
            marker.changes.entry(place).or_default().push(change);
        }
        marker.added_cells.extend(found.iter().flat_map(|found| &found.cells_added.first).map(|cell| cell.row));
        let flips = found.iter().flat_map(|found| &found.flips.first);
        marker.flips.extend(flips.map(|flip| ((flip.prediction.clone(), flip.cell.to_string()), flip.old)));
        marker
    }

    /// The rows of a table that are marked, each with a word for what happened.
    pub fn rows(&self, table: &str, is_cells: bool) -> HashMap<usize, &'static str> {
        let own = self.changes.iter().filter(|((name, _), _)| *name == table);
        let is_new = |change: &&Change| change.column.is_none() && change.old.is_none();
        let changed = own.map(|((_, row), changes)| (*row, if changes.iter().any(is_new) { "new" } else { "changed" }));
        changed.chain(self.added_cells.iter().filter(|_| is_cells).map(|row| (*row, "new"))).collect()
    }

    /// What an entry was before, if it changed.
    pub fn before(&self, table: &str, row: usize, column: &str) -> Option<String> {
        let whole = |change: &Change| change.row.is_none() && column.split('.').next() == Some(&change.statistic);
        let changes = self.changes.get(&(table, row))?;
        let change =
            changes.iter().find(|change| change.column.as_ref().map_or(whole(change), |name| name == column))?;
        let old = change.old.as_ref().map_or("nothing", |old| &old.text);
        Some(change.item.map_or_else(|| old.to_owned(), |item| format!("{old} at [{item}]")))
    }

    /// What a verdict was before, if it flipped.
    pub fn flipped(&self, prediction: &str, cells: &Table, row: usize) -> Option<&'static str> {
        self.found?;
        self.flips.get(&(prediction.to_owned(), cells.label(row))).copied().map(phrases::verdict)
    }

    pub fn is_new_column(&self, column: &str) -> bool {
        let mut added =
            self.found.iter().flat_map(|found| found.statistics.added.iter().chain(&found.parameters.added));
        added
            .any(|name| column.strip_prefix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    pub fn prediction(&self, name: &String) -> Markup {
        html! {
            @if let Some(found) = self.found {
                @if found.predictions.added.contains(name) { (mark("new")) " " }
                @if found.revised.contains(name) { (mark("revised")) " " }
                @if found.flips.first.iter().any(|flip| flip.prediction == *name) { (mark("flipped")) }
            }
        }
    }
}

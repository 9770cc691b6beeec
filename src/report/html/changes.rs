//! What `--diff` adds to a report.

use hashbrown::{HashMap, HashSet};
use maud::{Markup, html};

use super::page::{command, fitted, left_out};
use crate::report::phrases::{self, clipped, counted};
use crate::store::{Cell, Change, Difference, Listed, Presence, Results, RungDifference, Table};

/// How the results differ from those of another version.
pub struct Comparison {
    /// As the user named it.
    pub version: String,
    pub difference: Difference,
}

pub fn mark(text: &str) -> Markup {
    html! { span.badge.changed { "Δ " (text) } }
}

impl Comparison {
    pub(super) fn of(&self, rung: &str) -> Option<&RungDifference> {
        self.difference.rungs.iter().find(|difference| difference.rung == rung)
    }

    pub(super) fn badge(&self, rung: &str) -> Markup {
        let word = |rung: &RungDifference| ["changed", "new", "results removed"][rung.presence as usize];
        html! { @if let Some(rung) = self.of(rung) { (mark(word(rung))) } }
    }

    pub(super) fn overview(&self) -> Markup {
        let rungs = |presence| self.difference.rungs.iter().filter(move |rung| rung.presence == presence);
        let removed: Vec<_> = rungs(Presence::Removed).map(|rung| rung.rung.as_str()).collect();
        html! {
            p.notice {
                "Since " code { (self.version) } ": "
                @if self.difference.is_empty() { "no results have changed." } @else {
                    (counted(rungs(Presence::Changed).count(), "rung")) " changed, " (rungs(Presence::Added).count()) " new, "
                    (removed.len()) " removed" @if !removed.is_empty() { " (" (clipped(&removed.join(", "), 2000)) ")" } "."
                }
            }
        }
    }

    /// `None` if the rung has not changed.
    pub(super) fn details(&self, rung: &str) -> Option<Markup> {
        let found = self.of(rung)?;
        let diff = command(&["diff", &self.version, "--format", "json"]);
        let notes = phrases::reshaping(found);
        let (items, shown) = fitted(notes.iter().map(|note| html! { li { (clipped(note, 500)) } }), 30_000);
        let changes = html! {
            p { "Since " code { (self.version) } ":" }
            @if found.presence == Presence::Added { p { "This rung is new." } }
            @if found.presence == Presence::Removed { p { "Its results have been removed." } }
            @if shown > 0 { ul { (items) } }
            (left_out(notes.len() - shown, "change", &diff))
            (list(&found.flips, "verdict", "flipped", phrases::flip, &diff))
            (list(&found.changes, "value", "changed", phrases::change, &diff))
            (list(&found.cells_added, "cell", "added", Cell::to_string, &diff))
            (list(&found.cells_removed, "cell", "removed", Cell::to_string, &diff))
        };
        Some(html! { div.notice { (changes) } })
    }
}

fn list<T>(items: &Listed<T>, noun: &str, verb: &str, describe: fn(&T) -> String, diff: &str) -> Markup {
    let (lines, shown) =
        fitted(items.first.iter().map(|item| html! { li { (clipped(&describe(item), 600)) } }), 30_000);
    html! {
        @if items.count > 0 {
            details open[items.count <= 10] {
                summary { (counted(items.count, noun)) " " (verb) }
                ul.evidence { (lines) }
                (left_out(items.count - shown, noun, diff))
            }
        }
    }
}

/// Finds what changed at a place in one rung's tables.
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

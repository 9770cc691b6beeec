//! Tables that sort and filter. A long one shows its first rows and those that most deserve a look.

use std::collections::BTreeSet;

use indicatif::HumanCount;
use maud::{Markup, html};

use super::changes::mark;
use super::marker::Marker;
use super::page::{command, fitted, left_out};
use crate::report::export::printed_columns;
use crate::report::phrases::{clipped, counted, verdict};
use crate::store::{Column, Results, Table};

const ROWS: usize = 2000;
const COLUMNS: usize = 100;
/// A browser lays out this many entries at once.
const ENTRIES: usize = 15_000;
const LETTERS: usize = 400;

pub struct Heading {
    name: String,
    numeric: bool,
    new: bool,
}

impl Heading {
    pub fn text(name: &str) -> Self {
        Self { name: clipped(name, 80), numeric: false, new: false }
    }
}

/// As many of `rows` as fit in `bytes`, out of `all`. `tables.js` brings it to life.
pub fn sortable(
    headings: &[Heading],
    rows: impl Iterator<Item = Markup>,
    all: usize,
    bytes: usize,
    show: &str,
) -> Markup {
    let (rows, shown) = fitted(rows, bytes);
    html! {
        @if shown < all {
            p.left-out {
                "This page shows " (HumanCount(shown as u64)) " of " (counted(all, "row")) ", and sorts and filters only those. "
                code { (clipped(show, 400)) } " prints them all, with the " (HumanCount((all - shown) as u64)) " left out here."
            }
        }
        div.sortable {
            div.scroll tabindex="0" {
                table {
                    thead { tr {
                        @for heading in headings {
                            th.number[heading.numeric] scope="col" {
                                button { (heading.name) } @if heading.new { " " (mark("new")) }
                            }
                        }
                    } }
                    tbody { (rows) }
                }
            }
        }
    }
}

/// A value, after what it was before if it changed.
fn entry(table: &Table, column: &Column, row: usize, marker: &Marker<'_>) -> Markup {
    let (text, before) = (column.brief(row, LETTERS), marker.before(&table.name, row, &column.name));
    let failed = column.is_none(row) && table.failed(row, column.name.split('.').next().unwrap_or_default());
    let is_error = table.has_errors_column() && column.name == "error";
    html! {
        td.number[column.is_numeric()].wide[text.len() > 40] data-was=[before] {
            @if failed { i { "failed" } } @else if !column.is_none(row) { (text) } @else if !is_error { i { "None" } }
        }
    }
}

/// The columns of a table of one row, one under another.
pub fn listed(table: &Table, columns: &[&Column], marker: &Marker<'_>, show: &str) -> Markup {
    let line = |column: &&Column| {
        html! {
            tr {
                th scope="row" { (column.name) @if marker.is_new_column(&column.name) { " " (mark("new")) } }
                (entry(table, column, 0, marker))
            }
        }
    };
    let (lines, shown) = fitted(columns.iter().map(line), 100_000);
    html! { div.scroll { table.listed { tbody { (lines) } } } (left_out(columns.len() - shown, "value", show)) }
}

/// Its columns, less the parameters that every cell shares.
pub fn varied_columns<'a>(results: &Results, table: &'a Table) -> Vec<&'a Column> {
    let is_fixed = |place: usize| place < table.keys && results.cells.columns[place].is_constant();
    printed_columns(table).into_iter().enumerate().filter(|(place, _)| !is_fixed(*place)).map(|one| one.1).collect()
}

/// `cells`, with a column for each prediction, or the table of a statistic or summary.
pub fn table(results: &Results, table: &Table, marker: &Marker<'_>, bytes: usize) -> Markup {
    let is_cells = std::ptr::eq(table, &results.cells);
    let all_columns = varied_columns(results, table);
    let columns = &all_columns[..all_columns.len().min(COLUMNS)];
    let verdicts: Vec<_> = results.verdicts_by_cell().take(if is_cells { 20 } else { 0 }).collect();
    let marked = marker.rows(&table.name, is_cells);

    let heading = |column: &&Column| {
        let name = if is_cells { column.name.clone() } else { format!("{}.{}", table.name, column.name) };
        Heading { numeric: column.is_numeric(), new: marker.is_new_column(&name), ..Heading::text(&column.name) }
    };
    let headings = (!marked.is_empty()).then(|| Heading::text("change")).into_iter().chain(columns.iter().map(heading));
    let headings: Vec<_> =
        headings.chain(verdicts.iter().map(|(score, _)| Heading::text(&score.wording.name))).collect();
    let line = |row: usize| {
        html! {
            tr {
                @if !marked.is_empty() { td { @if let Some(word) = marked.get(&row) { (mark(word)) } } }
                @for column in columns { (entry(table, column, row, marker)) }
                @for (score, verdicts) in &verdicts {
                    @let word = verdicts[row].map(verdict);
                    td class=[word] data-was=[marker.flipped(&score.wording.name, table, row)] { (word.unwrap_or("")) }
                }
            }
        }
    };

    let most = ROWS.min(ENTRIES / headings.len().max(1));
    let is_broken = |row: usize| verdicts.iter().any(|(_, verdicts)| verdicts[row] == Some(Some(false)));
    let is_notable =
        |row: &usize| marked.contains_key(row) || is_broken(*row) || is_cells && table.error(*row).is_some();
    let mut rows: BTreeSet<_> = (0..table.rows).filter(is_notable).take(most / 2).collect();
    let others: Vec<_> = (0..table.rows).filter(|row| !rows.contains(row)).take(most - rows.len()).collect();
    rows.extend(others);
    let show = command(&["show", &results.rung, &table.name]);
    html! {
        (sortable(&headings, rows.iter().copied().map(line), table.rows, bytes, &show))
        @if rows.last().is_some_and(|last| *last >= rows.len()) {
            p.aside { "Rows that broke a prediction, failed or changed were chosen first." }
        }
        (left_out(all_columns.len() - columns.len(), "column", &show))
    }
}

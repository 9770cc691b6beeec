//! Results as text for a terminal. Colours are ANSI codes, which the printer strips where they are not wanted.

mod changes;
mod layout;
mod scoreboard;

use std::io::{self, Write};

pub use changes::difference;
pub use layout::table;

use self::layout::{BAD, BOLD, DIM, Page, panels};
use super::{export::printed_columns, phrases::counted};
use crate::store::{Column, Failure, Results, Table};

/// How much the overview of a rung shows: rows of a table, characters of a value, and items of any other list.
const ROWS: usize = 60;
const LETTERS: usize = 44;
const ITEMS: usize = 5;

/// The overview of a rung: its cells, summaries, scoreboard and failures.
pub fn rung(results: &Results) -> String {
    let mut page = Page::default();
    let title = results.heading.title.as_ref().map(|title| format!("{}: {title}", results.rung));
    page.styled(0, BOLD, title.as_ref().unwrap_or(&results.rung));
    if results.spec.is_some() {
        cells(results, &mut page);
        summaries(results, &mut page);
    } else {
        page.line(0, &format!("{}, sealed and not yet run", results.heading.game));
    }
    for score in &results.scoreboard {
        page.gap();
        scoreboard::score(score, &mut page);
    }
    failures(results, &mut page);
    page.0
}

/// Every row of one table. A long one repeats its header now and then, so that it starts to print at once.
pub fn whole_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    const AT_ONCE: usize = 10_000;
    let columns = printed_columns(table);
    for start in (0..table.rows.max(1)).step_by(AT_ONCE) {
        let rows = start..table.rows.min(start + AT_ONCE);
        write!(out, "{}{}", if start == 0 { "" } else { "\n" }, panels(&columns, table.keys, rows, 10_000))?;
    }
    Ok(())
}

fn cells(results: &Results, page: &mut Page) {
    let cells = &results.cells;
    let (fixed, axes): (Vec<_>, Vec<_>) = cells.key_columns().iter().partition(|column| column.is_constant());
    let fixed = fixed.iter().map(|column| format!(", {}={}", column.name, column.brief(0, LETTERS)));
    page.line(0, &format!("{} of {}{}", counted(cells.rows, "cell"), results.heading.game, fixed.collect::<String>()));
    page.gap();
    let stats = &cells.columns[cells.keys..cells.columns.len() - 1];
    if cells.rows == 1 {
        listed(stats, page);
    } else {
        excerpt(&results.rung, cells, &axes.iter().copied().chain(stats).collect::<Vec<_>>(), axes.len(), page);
    }
    let tables = results.stats.iter().filter_map(|stat| results.table(&stat.name)).filter(|table| table.rows > 0);
    for table in tables {
        let is_shown = |(place, column): &(usize, &Column)| {
            *place >= table.keys || axes.iter().any(|axis| axis.name == column.name)
        };
        let columns: Vec<_> = table.columns.iter().enumerate().filter(is_shown).map(|(_, column)| column).collect();
        page.gap();
        page.styled(0, BOLD, &table.name);
        excerpt(&results.rung, table, &columns, axes.len(), page);
    }
}

/// The columns of a table of one row, one under another.
fn listed(columns: &[Column], page: &mut Page) {
    let width = columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0);
    columns
        .iter()
        .for_each(|column| page.line(0, &format!("{:width$} = {}", column.name, column.brief(0, 4 * LETTERS))));
}

fn excerpt(rung: &str, table: &Table, columns: &[&Column], keys: usize, page: &mut Page) {
    let most = if table.has_errors_column() { ROWS } else { ROWS / 3 };
    let shown = if table.rows <= most { table.rows } else { most / 2 };
    page.0 += &panels(columns, keys, 0..shown, LETTERS);
    if shown < table.rows {
        let left_out = counted(table.rows - shown, "more row");
        page.styled(
            0,
            DIM,
            &format!("… and {left_out}; `rungs show {rung} {}` prints all that are stored", table.name),
        );
    }
}

fn summaries(results: &Results, page: &mut Page) {
    let scalars = results.summaries.iter().filter(|summary| summary.fields().is_none());
    let columns: Vec<_> = scalars.flat_map(|summary| results.summary.columns_of(summary)).cloned().collect();
    if !columns.is_empty() {
        page.gap();
        listed(&columns, page);
    }
    for table in results.summaries.iter().filter_map(|summary| results.table(&summary.name)) {
        page.gap();
        page.styled(0, BOLD, &table.name);
        excerpt(&results.rung, table, &table.columns.iter().collect::<Vec<_>>(), 0, page);
    }
}

fn failures(results: &Results, page: &mut Page) {
    let failed = |table: &Table| -> Vec<_> {
        let failure = |row| Failure { cell: table.label(row), error: table.error(row).unwrap_or_default().to_owned() };
        table.failed_rows().take(ITEMS).map(failure).collect()
    };
    let (in_cells, in_summary) = (results.cells.failed_rows().count(), failed(&results.summary));
    let kept = results.kept.len();
    for (heading, count, first) in [
        (format!("{} failed", counted(in_cells, "cell")), in_cells, &failed(&results.cells)),
        ("the summary failed".to_owned(), in_summary.len(), &in_summary),
        (format!("{} in this run; the stored values are kept", counted(kept, "failure")), kept, &results.kept),
    ] {
        if count > 0 {
            page.gap();
            page.styled(0, BAD, &heading);
            first.iter().take(ITEMS).for_each(|one| failure(one, page));
            more(count, ITEMS, page);
        }
    }
}

fn failure(Failure { cell, error }: &Failure, page: &mut Page) {
    error
        .lines()
        .for_each(|line| page.line(2, &if cell.is_empty() { line.to_owned() } else { format!("{cell}: {line}") }));
}

/// Says how many items of a list were left out.
fn more(count: usize, shown: usize, page: &mut Page) {
    if count > shown {
        page.styled(2, DIM, &format!("… and {} more", indicatif::HumanCount((count - shown) as u64)));
    }
}

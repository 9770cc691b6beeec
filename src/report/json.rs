//! Results and differences as JSON.

use serde_json::{Map, Value, json};

use crate::store::{Difference, Results, Score, Table};

pub fn row(table: &Table, row: usize) -> Value {
    table.columns.iter().map(|column| (column.name.clone(), column.json(row))).collect()
}

/// A rung without its long tables, which are only counted: `rungs show RUNG TABLE` prints those.
pub fn rung(results: &Results) -> Map<String, Value> {
    let rows = |table: &Table| (0..table.rows).map(|place| row(table, place)).collect::<Value>();
    let tables = results.tables.iter().map(|table| (table.name.clone(), table.rows));
    let fields = [
        ("title", json!(results.heading.title)),
        ("game", json!(results.heading.game)),
        ("rows", rows(&results.cells)),
        ("failed", results.cells.failed_rows().count().into()),
        ("kept", json!(results.kept)),
        ("summary", if results.summary.rows == 0 { Value::Null } else { row(&results.summary, 0) }),
        ("tables", tables.collect()),
        ("predictions", results.scoreboard.iter().map(score).collect()),
    ];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn score(score: &Score) -> Value {
    let (wording, total) = (&score.wording, score.marks.total());
    json!({
        "prediction": wording.name,
        "claim": wording.claim,
        "where": wording.filter,
        "expect": wording.expect,
        "revision": wording.revision,
        "current": score.current,
        "verdict": score.outcome().name(),
        "held": total.held,
        "broken": total.broken,
        "untested": total.untested,
        "few_cells": score.is_thin(),
        "standings": score.marks.counts,
        "sealed": score.sealed,
        "seconds_ahead": score.foresight.map(|time| time.as_secs()),
        "evidence": score.marks.breaches,
        "errors": score.marks.errors,
        "worse_before": score.worse,
    })
}

pub fn difference(difference: &Difference) -> Value {
    json!(difference.rungs)
}

//! Results and differences as JSON.

use serde_json::{Map, Value, json};

use crate::store::{Difference, Outline, Results, Score, Table};

pub fn row(table: &Table, row: usize) -> Value {
    table.columns.iter().map(|column| (column.name.clone(), column.json(row))).collect()
}

/// The parameters that the spec sets in one cell.
pub fn params(outline: &Outline, cell: usize) -> Value {
    outline.parameters.iter().map(|param| (param.name.clone(), value(&param.values[cell].value(), &param.ty))).collect()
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

/// A small datum, as Parquet would hold it: a fraction is a float, and words and values are text.
pub fn value(datum: &crate::data::Value, ty: &crate::data::Type) -> Value {
    use crate::data::{Type, Value as Datum};
    match (datum, ty.content()) {
        (Datum::None, _) => Value::Null,
        (Datum::Bool(truth), _) => (*truth).into(),
        (Datum::Int(number), _) => (*number).into(),
        (Datum::Fraction(number), _) => number.to_f64().into(),
        (Datum::Word(word), _) => word.to_string().into(),
        (Datum::Text(text) | Datum::Game(text), _) => (**text).into(),
        (Datum::List(items), Type::Record(fields)) => {
            fields.iter().zip(items.iter()).map(|((name, ty), item)| (name.clone(), value(item, ty))).collect()
        }
        (Datum::List(items), Type::List(ty)) => items.iter().map(|item| value(item, ty)).collect(),
        (Datum::List(items), ty) => items.iter().zip(ty.parts()).map(|(item, ty)| value(item, ty)).collect(),
    }
}

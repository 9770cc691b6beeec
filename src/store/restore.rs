//! A cell that fails never replaces a stored value: the stored one is put back in its place.

use std::ops::Range;

use super::diff::{match_cells, match_verdicts};
use super::manifest::Encoded;
use super::results::{describe_failures, record_fields};
use super::{Claim, Column, Failure, Findings, Measure, Result, Results, Scoring, Statistic, Table};
use crate::data::{Packed, Type, Value};

pub struct Restored {
    pub findings: Findings,
    kept: Vec<Failure>,
    old: Results,
}

/// The findings with stored values in the place of failures, or `None` if nothing failed.
pub fn restore(findings: &Findings, stored: &Encoded) -> Result<Option<Restored>> {
    let mut values = findings.stats.iter().chain(&findings.summaries).flat_map(|measure| &measure.values);
    let mut verdicts = findings.scorings.iter().flat_map(|scoring| &scoring.verdicts);
    if values.all(Result::is_ok) && verdicts.all(|verdict| verdict.error.is_none()) {
        return Ok(None);
    }
    // Damage is for the guard to report.
    let Ok(old) = stored.decode(&findings.outline.rung) else { return Ok(None) };
    let (new, mut findings) = (Results::unstored(findings)?, findings.clone());
    let cells = match_cells(&old, &new);
    let in_cells = put_back(&mut findings.stats, &cells.pairs, &old, &old.stats, &old.cells);
    let in_summary = put_back(&mut findings.summaries, &[(0, 0)], &old, &old.summaries, &old.summary);

    let mut touched = vec![false; new.cells.rows];
    in_cells.iter().for_each(|(cell, _)| touched[*cell] = true);
    let (same_grid, any) = (cells.added.is_empty() && cells.removed.is_empty(), in_cells.len() + in_summary.len() > 0);
    let claims = findings.outline.claims.iter().zip(&mut findings.scorings).zip(new.verdict_rows());
    for ((claim, scoring), (_, rows)) in claims {
        // A verdict that depends on other cells is known to be as it was only if the grid is.
        if same_grid || !claim.spans_cells {
            let restored = |cell: Option<usize>| cell.filter(|_| !claim.spans_cells).map_or(any, |cell| touched[cell]);
            put_back_verdicts(claim, scoring, restored, &old, &new, rows);
        }
    }
    let in_cells = in_cells.into_iter().map(|(cell, error)| Failure { cell: new.cells.label(cell), error });
    let kept = in_cells.chain(in_summary.into_iter().map(|(_, error)| Failure { cell: String::new(), error }));
    Ok(Some(Restored { findings, kept: kept.collect(), old }))
}

impl Restored {
    /// Tells the results what was kept. A fraction that was stored rounded stays so.
    pub fn annotate(&self, results: &mut Results) {
        results.kept = self.kept.clone();
        let tables = [&mut results.cells, &mut results.summary].into_iter().chain(&mut results.tables);
        for table in tables.filter(|_| !self.kept.is_empty()) {
            let old = self.old.all_tables().find(|old| old.name == table.name);
            for column in &mut table.columns {
                column.rounded |= old.and_then(|old| old.column(&column.name)).is_some_and(|old| old.rounded);
            }
        }
    }
}

/// Restores the measures whose definitions are unchanged. It gives each row that it touched, and what had failed there.
fn put_back(
    measures: &mut [Measure],
    pairs: &[(u32, u32)],
    old: &Results,
    stored: &[Statistic],
    table: &Table,
) -> Vec<(usize, String)> {
    let source = |measure: &Measure| {
        let statistic = stored.iter().find(|stored| stored.definition == measure.definition.to_string())?;
        let columns = table.columns_of(statistic);
        Some((statistic, columns, old.table(&statistic.name).map(|rows| (rows, old.table_starts(&statistic.name)))))
    };
    let sources: Vec<_> = measures.iter().map(source).collect();
    let mut touched = Vec::new();
    for (was, now) in pairs.iter().map(|(was, now)| (*was as usize, *now as usize)) {
        let mut failures = Vec::new();
        for (measure, source) in measures.iter_mut().zip(&sources) {
            let (Err(message), Some((statistic, columns, rows))) = (&measure.values[now], source) else { continue };
            if table.failed(was, &statistic.name) {
                continue;
            }
            failures.push((measure.name.as_str(), message.clone()));
            let value = match rows {
                Some((rows, starts)) if !columns[0].is_none(was) => {
                    let record =
                        |row| rows.columns[rows.keys..].iter().map(|field| field.value(row)).collect::<Value>();
                    (starts[was]..starts[was + 1]).map(record).collect()
                }
                _ => gather(&statistic.ty, was, &mut columns.iter().copied()),
            };
            measure.values[now] = Ok(Packed::from(&value));
        }
        let error = describe_failures(failures.iter().map(|(name, message)| (*name, message.as_str())));
        touched.extend(error.map(|error| (now, error)));
    }
    touched
}

/// Puts a record together again from its columns.
fn gather(ty: &Type, row: usize, columns: &mut dyn Iterator<Item = &Column>) -> Value {
    match record_fields(ty) {
        Some(fields) => fields.iter().map(|(_, ty)| gather(ty, row, columns)).collect(),
        None => columns.next().map_or(Value::None, |column| column.value(row)),
    }
}

/// Gives the stored verdict to each cell that is untested only because something failed.
fn put_back_verdicts(
    claim: &Claim,
    scoring: &mut Scoring,
    restored: impl Fn(Option<usize>) -> bool,
    old: &Results,
    new: &Results,
    rows: Range<usize>,
) {
    let same = old.verdict_rows().find(|(stored, _)| stored.wording.revision == claim.revision.to_string());
    let (Some((stored, stored_rows)), Some(held)) = (same, old.verdicts.column("held")) else { return };
    let mut partners = vec![None; rows.len()];
    for (was, now) in match_verdicts(old, stored_rows, new, rows.clone(), claim.of_rung).pairs {
        partners[now as usize - rows.start] = Some(was as usize);
    }
    let mut partners = partners.into_iter();
    scoring.verdicts.retain_mut(|verdict| {
        let (partner, restored) = (partners.next().flatten(), restored(verdict.cell));
        if verdict.held.is_some() || !(restored || verdict.error.is_some()) {
            return true;
        }
        // A restored cell with no stored verdict had not passed `where`.
        let Some(was) = partner else { return !restored };
        verdict.held = held.truth(was);
        if verdict.held.is_some() {
            let cell = verdict.cell.map(|cell| new.cells.label(cell)).unwrap_or_default();
            let breach = stored.marks.breaches.iter().find(|breach| breach.cell == cell);
            (verdict.evidence, verdict.error) = (breach.map(|breach| Box::new(breach.evidence.clone())), None);
        }
        true
    });
}

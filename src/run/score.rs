//! Summaries and verdicts, from the cells' statistics.

use crate::data::{Packed, Value};
use crate::expr::Read;
use crate::limits::{Cause, Result};
use crate::plan::{Plan, Sheet, Test};
use crate::stats::{CellRows, Evaluation};
use crate::store::{Evidence, Findings, Measure, Scoring, Verdict};

/// The broken cells of one prediction that get an explanation.
const EXPLAINED: usize = 100;

pub fn findings(plan: &Plan, sheet: Sheet) -> Result<Findings> {
    let rows =
        CellRows::new(&plan.scoring, plan.cells(), |column, cell| match column.checked_sub(plan.params.len()) {
            Some(stat) => sheet.value(stat, cell),
            None => Some(plan.param(cell, column)),
        })?;
    let (evaluation, context) = (rows.evaluation(), rows.context());
    evaluation.anticipate(&plan.summaries.iter().map(|summary| (0, summary.checked.slot)).collect::<Vec<_>>());
    let summaries: Vec<Measure> = (plan.summaries.iter())
        .map(|summary| {
            let value = context.get(summary.checked.slot, &evaluation).and_then(|item| item.packed(&context.values));
            let values = vec![value.map_err(|fault| fault.to_string())];
            Measure { name: summary.name.clone(), ty: summary.checked.ty.clone(), definition: summary.meaning, values }
        })
        .collect();
    let mut scorings = Vec::new();
    for (test, claim) in plan.tests.iter().zip(&plan.outline.claims) {
        let mut verdicts = verdicts(&evaluation, test, if claim.of_rung { 1 } else { plan.cells() })?;
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.held == Some(false)).take(EXPLAINED) {
            verdict.evidence =
                verdict.cell.map(|cell| Box::new(evidence(plan, &sheet, &summaries, test, cell, claim.of_rung)));
        }
        verdicts.iter_mut().filter(|_| claim.of_rung).for_each(|verdict| verdict.cell = None);
        scorings.push(Scoring { verdicts });
    }
    drop(evaluation);
    drop(rows);
    let stats = plan.stats.iter().zip(&plan.entries).zip(sheet.0).map(|((stat, entry), values)| Measure {
        name: stat.name.clone(),
        ty: stat.checked.ty.clone(),
        definition: entry.meaning,
        values: values.into_iter().map(|value| value.unwrap_or_else(|| Err("not computed".into()))).collect(),
    });
    Ok(Findings { outline: plan.outline.clone(), stats: stats.collect(), summaries, scorings })
}

fn verdicts(evaluation: &Evaluation<'_>, test: &Test, cells: usize) -> Result<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    let mut record = |cell: u64, held: Result<bool>| {
        let error = held
            .as_ref()
            .err()
            .filter(|fault| !matches!(fault.cause(), Cause::MetNone | Cause::Missing))
            .map(ToString::to_string);
        verdicts.push(Verdict { cell: Some(cell as usize), held: held.ok(), error, evidence: None });
        Ok(())
    };
    let mut passing: Vec<u64> = (0..cells as u64).collect();
    if let Some(filter) = test.filter {
        evaluation.each_row(0, filter, &[], &std::mem::take(&mut passing), |cell, passes| match passes {
            Ok(passes) => {
                passing.extend((passes.int() == 1).then_some(cell));
                Ok(())
            }
            Err(fault) => record(cell, Err(fault)),
        })?;
    }
    evaluation.each_row(0, test.expect, &[], &passing, |cell, held| record(cell, held.map(|held| held.int() == 1)))?;
    verdicts.sort_by_key(|verdict| verdict.cell);
    Ok(verdicts)
}

fn evidence(plan: &Plan, sheet: &Sheet, summaries: &[Measure], test: &Test, cell: usize, of_rung: bool) -> Evidence {
    let read = |&(read, place): &(Read, usize)| {
        let (name, ty, value) = match read {
            Read::Stat => (&plan.stats[place].name, &plan.stats[place].checked.ty, sheet.value(place, cell)?),
            Read::Summary => (&summaries[place].name, &summaries[place].ty, summaries[place].values[0].as_ref().ok()?),
            _ => (&plan.params[place].0, &plan.params[place].1, plan.param(cell, place)),
        };
        Some((name.clone(), value.value().abridged(ty)))
    };
    let failing_row = |(place, entry): (usize, &crate::plan::Entry)| {
        let row =
            sheet.value(place, cell).map(Packed::value).filter(|_| !of_rung && test.stats.contains(&entry.stat))?;
        let Value::Text(row) = row else { return None };
        Some((plan.stats[entry.stat].name.clone(), row[1..row.len() - 1].to_owned()))
    };
    Evidence {
        read: test.reads.iter().filter_map(read).collect(),
        failing_rows: plan.entries.iter().enumerate().skip(plan.stats.len()).filter_map(failing_row).collect(),
    }
}

//! Compares two versions of a rung. Cells are joined on their parameters, so their order does not matter.

mod difference;
mod join;
mod values;
mod versions;

pub use difference::{Cell, Change, Difference, Flip, Listed, Presence, RungDifference};
pub(super) use join::{match_cells, match_verdicts};

use self::difference::Retyped;
use self::values::{Comparison, Side};
use super::{Column, Results, Statistic};

pub(super) fn compare(old: &Results, new: &Results) -> RungDifference {
    let mut found = RungDifference { rung: new.rung.clone(), ..RungDifference::default() };
    let [old_keys, new_keys] = [old, new].map(|side| side.cells.key_columns());
    let [was, now] = [old_keys, new_keys].map(|keys| keys.iter().map(|key| key.name.as_str()).collect::<Vec<_>>());
    found.parameters.note(&was, &now, "");
    for key in new_keys {
        old_keys.iter().filter(|old| old.name == key.name).for_each(|old| note_type(&mut found, "", old, key));
    }

    let cells = match_cells(old, new);
    cells.added.iter().for_each(|row| found.cells_added.add(|| Cell::of(new_keys, *row as usize)));
    cells.removed.iter().for_each(|row| found.cells_removed.add(|| Cell::of(old_keys, *row as usize)));
    let stats = [old, new].map(|results| sides(results, &results.cells, &results.stats));
    compare_measures(stats, &cells.pairs, &mut found);
    let summaries = [old, new].map(|results| sides(results, &results.summary, &results.summaries));
    compare_measures(summaries, &[(0, 0)], &mut found);
    compare_verdicts(old, new, &mut found);
    found
}

fn sides<'a>(results: &'a Results, table: &'a super::Table, statistics: &'a [Statistic]) -> Vec<Side<'a>> {
    statistics.iter().map(|statistic| Side { results, table, statistic }).collect()
}

fn note_type(found: &mut RungDifference, prefix: &str, old: &Column, new: &Column) {
    let [was, now] = [old, new].map(|column| column.ty.to_string());
    if was != now {
        found.retyped.push(Retyped { column: format!("{prefix}{}", new.name), old: was, new: now });
    }
}

fn compare_measures([old, new]: [Vec<Side<'_>>; 2], pairs: &[(u32, u32)], found: &mut RungDifference) {
    let [was, now] = [&old, &new].map(|all| all.iter().map(|side| side.statistic.name.as_str()).collect::<Vec<_>>());
    found.statistics.note(&was, &now, "");
    for new in &new {
        if let Some(old) = old.iter().find(|old| old.statistic.name == new.statistic.name) {
            Comparison { old: *old, new: *new, found }.run(pairs);
        }
    }
}

fn compare_verdicts(old: &Results, new: &Results, found: &mut RungDifference) {
    let [was, now] =
        [old, new].map(|side| side.verdict_rows().map(|(score, _)| &*score.wording.name).collect::<Vec<_>>());
    found.predictions.note(&was, &now, "");
    let (Some(held_before), Some(held)) = (old.verdicts.column("held"), new.verdicts.column("held")) else { return };
    for (score, rows) in new.verdict_rows() {
        let wording = &score.wording;
        let Some((before, old_rows)) = old.verdict_rows().find(|(old, _)| old.wording.name == wording.name) else {
            continue;
        };
        if before.wording.revision != wording.revision {
            found.revised.push(wording.name.clone());
        }
        let pairs = match_verdicts(old, old_rows, new, rows, wording.of_rung && before.wording.of_rung).pairs;
        let parameters = if wording.of_rung { &[] } else { &new.verdicts.key_columns()[1..] };
        for at in held_before.data.differing(&held.data, &pairs) {
            let (was, now) = (pairs[at].0 as usize, pairs[at].1 as usize);
            found.flips.add(|| {
                let (prediction, cell) = (wording.name.clone(), Cell::of(parameters, now));
                Flip { prediction, cell, old: held_before.truth(was), new: held.truth(now) }
            });
        }
    }
}

//! Wording that every kind of report shares.

use std::time::Duration;

use indicatif::HumanCount;

use crate::store::{Breach, Change, Count, Score, Sealer};

/// As in `1 cell` or `2,000 cells`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// As in `5 held, 1 broken`.
pub fn tally(count: Count) -> String {
    let parts = [(count.held, "held"), (count.broken, "broken"), (count.untested, "untested")];
    let parts =
        parts.iter().filter(|part| part.0 > 0).map(|(count, word)| format!("{} {word}", HumanCount(*count as u64)));
    parts.collect::<Vec<_>>().join(", ")
}

pub fn verdict(held: Option<bool>) -> &'static str {
    held.map_or("untested", |held| if held { "held" } else { "broken" })
}

/// A time in its largest unit.
pub fn roughly(time: Duration) -> String {
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|unit| time.as_secs() >= unit.0).unwrap_or((1, "second"));
    counted((time.as_secs() / size) as usize, unit)
}

/// When a prediction was sealed, and how long before its first forecast was scored.
pub fn seal(score: &Score) -> Option<String> {
    let sealed = score.sealed.as_ref()?;
    let day = sealed.date.split('T').next().unwrap_or_default();
    let by = if sealed.by == Sealer::Run { " by a run" } else { "" };
    let commit = sealed.commit.as_ref().map(|commit| format!(" at commit {commit:.7}")).unwrap_or_default();
    let ahead = score.foresight.map(|time| format!(", {} before it was tested", roughly(time))).unwrap_or_default();
    Some(format!("sealed {day}{by}{commit}{ahead}"))
}

/// Where a prediction broke, and the values that `expect` read there.
pub fn breach(breach: &Breach) -> String {
    let place = if breach.cell.is_empty() { String::new() } else { format!(" at {}", breach.cell) };
    let read: Vec<_> = breach.evidence.read.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    format!("broken{place}{}{}", if read.is_empty() { "" } else { ": " }, read.join(", "))
}

/// What changed within its cell, as in `pairs[2].key` or `weights[14]`.
pub fn subject(change: &Change) -> String {
    let index = |place: Option<usize>| place.map(|place| format!("[{place}]")).unwrap_or_default();
    let name = match (&change.column, change.row) {
        (Some(column), Some(row)) => format!("{}[{row}].{column}", change.statistic),
        (Some(column), None) => column.clone(),
        (None, row) => format!("{}{}", change.statistic, index(row)),
    };
    name + &index(change.item)
}

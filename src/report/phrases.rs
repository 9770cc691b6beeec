//! Wording that every kind of report shares.

use std::time::Duration;

use indicatif::HumanCount;

use crate::store::{Breach, Cell, Change, Count, Flip, Outcome, RungDifference, Score, Sealer};

/// As in `1 cell` or `2,000 cells`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// The text, cut to `most` characters.
pub fn clipped(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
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

/// As in `broken, held in 5 of 6 cells`.
pub fn outcome(score: &Score) -> String {
    let total = score.marks.total();
    let held = format!("held in {} of {}", HumanCount(total.held as u64), counted(total.held + total.broken, "cell"));
    let thin = if score.is_thin() { " (fewer than three cells)" } else { "" };
    match score.outcome() {
        Outcome::Open if !score.current => "never scored".into(),
        Outcome::Untested if total.cells() == 0 => "untested, as it matches no cell".into(),
        Outcome::Held if !score.wording.of_rung => format!("{held}{thin}"),
        Outcome::Broken if !score.wording.of_rung => format!("broken, {held}{thin}"),
        other => other.name().into(),
    }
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
fn subject(change: &Change) -> String {
    let index = |place: Option<usize>| place.map(|place| format!("[{place}]")).unwrap_or_default();
    let name = match (&change.column, change.row) {
        (Some(column), Some(row)) => format!("{}[{row}].{column}", change.statistic),
        (Some(column), None) => column.clone(),
        (None, row) => format!("{}{}", change.statistic, index(row)),
    };
    name + &index(change.item)
}

fn place(cell: &Cell) -> String {
    if cell.parameters.is_empty() { String::new() } else { format!(" at {cell}") }
}

pub fn change(change: &Change) -> String {
    let what = match (&change.old, &change.new) {
        (Some(old), Some(new)) => format!("{} → {}", old.text, new.text),
        (Some(old), None) => format!("removed {}", old.text),
        (None, new) => format!("added {}", new.as_ref().map_or("", |new| &new.text)),
    };
    let why = if change.definition_changed { "definition changed" } else { "same definition" };
    format!("{}{}: {what} ({why})", subject(change), place(&change.cell))
}

pub fn flip(flip: &Flip) -> String {
    format!("{}{}: {} → {}", flip.prediction, place(&flip.cell), verdict(flip.old), verdict(flip.new))
}

/// A line for each name that came or went, each revised prediction and each column with a new type.
pub fn reshaping(rung: &RungDifference) -> Vec<String> {
    let mut lines = Vec::new();
    for (noun, names) in
        [("parameter", &rung.parameters), ("statistic", &rung.statistics), ("prediction", &rung.predictions)]
    {
        lines.extend(names.added.iter().map(|name| format!("{noun} added: {name}")));
        lines.extend(names.removed.iter().map(|name| format!("{noun} removed: {name}")));
    }
    lines.extend(rung.revised.iter().map(|name| format!("prediction revised: {name}")));
    lines.extend(rung.retyped.iter().map(|one| format!("type changed: {}: {} → {}", one.column, one.old, one.new)));
    lines
}

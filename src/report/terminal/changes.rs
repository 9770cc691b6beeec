//! A difference between two versions of results.

use super::layout::{BAD, BOLD, Page};
use super::more;
use crate::report::phrases::{counted, subject, verdict};
use crate::store::{Cell, Change, Difference, Listed, Presence, RungDifference};

const ITEMS: usize = 20;

/// It is empty if nothing differs.
pub fn difference(difference: &Difference) -> String {
    let mut page = Page::default();
    for rung in &difference.rungs {
        page.gap();
        match rung.presence {
            Presence::Added => page.styled(0, BOLD, &format!("{}: added, with no results before", rung.rung)),
            Presence::Removed => page.styled(0, BOLD, &format!("{}: removed", rung.rung)),
            Presence::Changed => changed(rung, &mut page),
        }
    }
    page.0
}

fn changed(rung: &RungDifference, page: &mut Page) {
    page.styled(0, BOLD, &rung.rung);
    rung.damage.iter().for_each(|damage| page.styled(0, BAD, damage));
    for (noun, names) in
        [("parameter", &rung.parameters), ("statistic", &rung.statistics), ("prediction", &rung.predictions)]
    {
        names.added.iter().for_each(|name| page.line(0, &format!("{noun} added: {name}")));
        names.removed.iter().for_each(|name| page.line(0, &format!("{noun} removed: {name}")));
    }
    rung.revised.iter().for_each(|name| page.line(0, &format!("prediction revised: {name}")));
    for retyped in &rung.retyped {
        page.line(0, &format!("type changed: {}: {} → {}", retyped.column, retyped.old, retyped.new));
    }
    list(&rung.cells_added, "cell", "added", Cell::to_string, page);
    list(&rung.cells_removed, "cell", "removed", Cell::to_string, page);
    list(&rung.changes, "value", "changed", change, page);
    let flip = |flip: &crate::store::Flip| {
        format!("{}{}: {} → {}", flip.prediction, place(&flip.cell), verdict(flip.old), verdict(flip.new))
    };
    list(&rung.flips, "verdict", "flipped", flip, page);
}

fn list<T>(items: &Listed<T>, noun: &str, verb: &str, describe: impl Fn(&T) -> String, page: &mut Page) {
    if items.count > 0 {
        page.line(0, &format!("{} {verb}", counted(items.count, noun)));
        items.first.iter().take(ITEMS).for_each(|item| page.line(2, &describe(item)));
        more(items.count, ITEMS, page);
    }
}

fn place(cell: &Cell) -> String {
    if cell.parameters.is_empty() { String::new() } else { format!(" at {cell}") }
}

fn change(change: &Change) -> String {
    let what = match (&change.old, &change.new) {
        (Some(old), Some(new)) => format!("{} → {}", old.text, new.text),
        (Some(old), None) => format!("removed {}", old.text),
        (None, new) => format!("added {}", new.as_ref().map_or("", |new| &new.text)),
    };
    let why = if change.definition_changed { "definition changed" } else { "same definition" };
    format!("{}{}: {what} ({why})", subject(change), place(&change.cell))
}

//! What `--diff` adds to a report.

use maud::{Markup, html};

use super::page::{command, fitted, left_out};
use crate::report::phrases::{self, clipped, counted};
use crate::store::{Cell, Difference, Listed, Presence, RungDifference};

/// How the results differ from those of another version.
pub struct Comparison {
    /// As the user named it.
    pub version: String,
    pub difference: Difference,
}

pub fn mark(text: &str) -> Markup {
    html! { span.badge.changed { "Δ " (text) } }
}

impl Comparison {
    pub(super) fn of(&self, rung: &str) -> Option<&RungDifference> {
        self.difference.rungs.iter().find(|difference| difference.rung == rung)
    }

    pub(super) fn badge(&self, rung: &str) -> Markup {
        let word = |rung: &RungDifference| ["changed", "new", "results removed"][rung.presence as usize];
        html! { @if let Some(rung) = self.of(rung) { (mark(word(rung))) } }
    }

    pub(super) fn overview(&self) -> Markup {
        let rungs = |presence| self.difference.rungs.iter().filter(move |rung| rung.presence == presence);
        let removed: Vec<_> = rungs(Presence::Removed).map(|rung| rung.rung.as_str()).collect();
        html! {
            p.notice {
                "Since " code { (self.version) } ": "
                @if self.difference.is_empty() { "no results have changed." } @else {
                    (counted(rungs(Presence::Changed).count(), "rung")) " changed, " (rungs(Presence::Added).count()) " new, "
                    (removed.len()) " removed" @if !removed.is_empty() { " (" (clipped(&removed.join(", "), 2000)) ")" } "."
                }
            }
        }
    }

    /// `None` if the rung has not changed.
    pub(super) fn details(&self, rung: &str) -> Option<Markup> {
        let found = self.of(rung)?;
        let diff = command(&["diff", &self.version, "--format", "json"]);
        let notes = phrases::reshaping(found);
        let (items, shown) = fitted(notes.iter().map(|note| html! { li { (clipped(note, 500)) } }), 30_000);
        let changes = html! {
            p { "Since " code { (self.version) } ":" }
            @if found.presence == Presence::Added { p { "This rung is new." } }
            @if found.presence == Presence::Removed { p { "Its results have been removed." } }
            @if shown > 0 { ul { (items) } }
            (left_out(notes.len() - shown, "change", &diff))
            (list(&found.flips, "verdict", "flipped", phrases::flip, &diff))
            (list(&found.changes, "value", "changed", phrases::change, &diff))
            (list(&found.cells_added, "cell", "added", Cell::to_string, &diff))
            (list(&found.cells_removed, "cell", "removed", Cell::to_string, &diff))
        };
        Some(html! { div.notice { (changes) } })
    }
}

fn list<T>(items: &Listed<T>, noun: &str, verb: &str, describe: fn(&T) -> String, diff: &str) -> Markup {
    let (lines, shown) =
        fitted(items.first.iter().map(|item| html! { li { (clipped(&describe(item), 600)) } }), 30_000);
    html! {
        @if items.count > 0 {
            details open[items.count <= 10] {
                summary { (counted(items.count, noun)) " " (verb) }
                ul.evidence { (lines) }
                (left_out(items.count - shown, noun, diff))
            }
        }
    }
}

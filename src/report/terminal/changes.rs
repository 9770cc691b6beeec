//! A difference between two versions of results.

use super::layout::{BAD, BOLD, Page};
use super::more;
use crate::report::phrases::{change, counted, flip, reshaping};
use crate::store::{Cell, Difference, Listed, Presence, RungDifference};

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
    reshaping(rung).iter().for_each(|note| page.line(0, note));
    list(&rung.cells_added, "cell", "added", Cell::to_string, page);
    list(&rung.cells_removed, "cell", "removed", Cell::to_string, page);
    list(&rung.changes, "value", "changed", change, page);
    list(&rung.flips, "verdict", "flipped", flip, page);
}

fn list<T>(items: &Listed<T>, noun: &str, verb: &str, describe: impl Fn(&T) -> String, page: &mut Page) {
    if items.count > 0 {
        page.line(0, &format!("{} {verb}", counted(items.count, noun)));
        items.first.iter().take(ITEMS).for_each(|item| page.line(2, &describe(item)));
        more(items.count, ITEMS, page);
    }
}

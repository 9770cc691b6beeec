//! One prediction on the scoreboard.

use super::layout::{BAD, DIM, GOOD, Page, UNSURE};
use super::{ITEMS, failure, more};
use crate::report::phrases;
use crate::store::{Marks, Outcome, Score};

pub fn score(score: &Score, page: &mut Page) {
    let wording = &score.wording;
    let style = match score.outcome() {
        Outcome::Open if !score.current => DIM,
        Outcome::Open | Outcome::Untested => UNSURE,
        Outcome::Held => GOOD,
        Outcome::Broken => BAD,
    };
    let revision = if score.current { String::new() } else { format!(" (earlier revision {:.8})", wording.revision) };
    page.styled(0, style, &format!("{}{revision}: {}", wording.name, phrases::outcome(score)));
    wording.claim.iter().for_each(|claim| page.line(2, claim));
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let filter = wording.filter.as_ref().map(|filter| format!(" where {}", one_line(filter))).unwrap_or_default();
    page.styled(2, DIM, &format!("expect {}{filter}", one_line(&wording.expect)));
    phrases::seal(score).iter().for_each(|seal| page.styled(2, DIM, seal));
    marks(&score.marks, page);
    if let Some(worse) = &score.worse {
        page.styled(2, UNSURE, "an earlier run, on other cells:");
        marks(worse, page);
    }
}

fn marks(marks: &Marks, page: &mut Page) {
    for count in marks.counts.iter().rev() {
        page.line(
            2,
            &format!("{}: {}", count.standing.map_or("not stored", |standing| standing.name()), phrases::tally(*count)),
        );
    }
    for breach in marks.breaches.iter().take(ITEMS) {
        page.line(2, &phrases::breach(breach));
        for (statistic, row) in &breach.evidence.failing_rows {
            page.line(4, &format!("the first row that fails {statistic}: {row}"));
        }
    }
    more(marks.total().broken, ITEMS, page);
    marks.errors.iter().take(ITEMS).for_each(|error| failure(error, page));
}

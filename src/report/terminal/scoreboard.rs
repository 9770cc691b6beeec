//! One prediction on the scoreboard.

use super::layout::{BAD, DIM, GOOD, Page, UNSURE};
use super::{ITEMS, failure, more};
use crate::report::phrases::{self, counted};
use crate::store::{Marks, Outcome, Score};

pub fn score(score: &Score, page: &mut Page) {
    let (wording, total) = (&score.wording, score.marks.total());
    let of = counted(total.held + total.broken, "cell");
    let (style, verdict) = match score.outcome() {
        Outcome::Open if score.current => (UNSURE, "open".to_owned()),
        Outcome::Open => (DIM, "never scored".to_owned()),
        Outcome::Untested if total.cells() == 0 => (UNSURE, "untested, as it matches no cell".to_owned()),
        Outcome::Untested => (UNSURE, "untested".to_owned()),
        Outcome::Held if wording.of_rung => (GOOD, "held".to_owned()),
        Outcome::Broken if wording.of_rung => (BAD, "broken".to_owned()),
        Outcome::Held => (GOOD, format!("held in {} of {of}", indicatif::HumanCount(total.held as u64))),
        Outcome::Broken => (BAD, format!("broken, held in {} of {of}", indicatif::HumanCount(total.held as u64))),
    };
    let revision = if score.current { String::new() } else { format!(" (earlier revision {:.8})", wording.revision) };
    let thin = if score.is_thin() { " (fewer than three cells)" } else { "" };
    page.styled(0, style, &format!("{}{revision}: {verdict}{thin}", wording.name));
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

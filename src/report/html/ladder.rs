//! The rungs, linked by `follows`.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::changes::Comparison;
use super::page::{file_of, fitted, left_out, title_of};
use super::predictions::badge;
use crate::report::phrases::{clipped, counted};
use crate::store::Results;

pub struct Ladder<'a> {
    by_name: BTreeMap<&'a str, &'a Results>,
    followers: BTreeMap<&'a str, Vec<&'a Results>>,
    /// Each family of rungs, with every rung after the one that it follows.
    families: Vec<Vec<&'a Results>>,
}

pub fn link(results: &Results) -> Markup {
    html! { a href=(file_of(&results.rung)) { (title_of(results)) } }
}

/// The game, and how many cells have run.
pub fn extent(results: &Results) -> String {
    let cells = if results.spec.is_some() { counted(results.cells.rows, "cell") } else { "sealed, not yet run".into() };
    let failed = results.cells.failed_rows().count();
    format!(
        "{} · {cells}{}",
        results.heading.game,
        if failed > 0 { format!(", {failed} failed") } else { String::new() }
    )
}

impl<'a> Ladder<'a> {
    pub fn new(rungs: &'a [Results]) -> Self {
        let by_name: BTreeMap<_, _> = rungs.iter().map(|results| (results.rung.as_str(), results)).collect();
        let mut ladder = Self { by_name: by_name.clone(), followers: BTreeMap::new(), families: Vec::new() };
        for results in rungs {
            results.heading.follows.iter().for_each(|below| ladder.followers.entry(below).or_default().push(results));
        }
        // Rungs that follow each other in a circle have no foot, and start anywhere.
        let mut waiting = by_name;
        let feet: Vec<_> = rungs.iter().filter(|results| ladder.below(results).is_none()).collect();
        for foot in feet.into_iter().chain(rungs) {
            let (mut family, mut stack) = (Vec::new(), vec![foot]);
            while let Some(results) = stack.pop() {
                if waiting.remove(results.rung.as_str()).is_some() {
                    family.push(results);
                    stack.extend(ladder.above(results).iter().rev());
                }
            }
            ladder.families.extend((!family.is_empty()).then_some(family));
        }
        ladder.families.sort_by_key(|family| std::cmp::Reverse(family.len()));
        ladder
    }

    pub fn rungs(&self) -> impl Iterator<Item = &'a Results> + Clone {
        self.families.iter().flatten().copied()
    }

    pub fn below(&self, results: &Results) -> Option<&'a Results> {
        self.by_name.get(results.heading.follows.as_deref()?).copied()
    }

    pub fn above(&self, results: &Results) -> &[&'a Results] {
        self.followers.get(results.rung.as_str()).map_or(&[], Vec::as_slice)
    }

    /// A link to the rung below, or its name alone if it has no results.
    pub fn follows(&self, results: &Results) -> Option<Markup> {
        let name = clipped(results.heading.follows.as_ref()?, 200);
        Some(self.below(results).map_or_else(|| html! { (name) ", which has no results" }, link))
    }

    pub fn draw(&self, comparison: Option<&Comparison>) -> Markup {
        let (mut room, mut shown) = (2_000_000, 0);
        let families = self.families.iter().map(|family| {
            let before = std::iter::once(None).chain(family.iter().map(|results| Some(&results.rung)));
            let steps = family.iter().zip(before).map(|(results, before)| self.step(results, before, comparison));
            let (steps, count) = fitted(steps, room);
            (room, shown) = (room - steps.0.len(), shown + count);
            html! { @if count > 0 { ol.family { (steps) } } }
        });
        let families = html! { div.ladder { @for family in families { (family) } } };
        html! { (families) (left_out(self.by_name.len() - shown, "rung", "rungs show")) }
    }

    fn step(&self, results: &Results, before: Option<&String>, comparison: Option<&Comparison>) -> Markup {
        let scores = results.scoreboard.iter().filter(|score| score.current);
        let (badges, shown) = fitted(scores.clone().map(|score| badge(score, &score.wording.name)), 3000);
        let aside = self.follows(results).filter(|_| results.heading.follows.as_ref() != before);
        html! {
            li.branch[aside.is_some()] {
                h3 { (link(results)) " " @if let Some(comparison) = comparison { (comparison.badge(&results.rung)) } }
                p.aside { code { (results.rung) } " · " (extent(results)) }
                @if let Some(below) = aside { p.aside { "Follows " (below) } }
                p.badges { (badges) @if let more @ 1.. = scores.count() - shown { "and " (more) " more" } }
            }
        }
    }
}

//! A rung's predictions, with the evidence against the broken ones.

use maud::{Markup, html};

use super::marker::Marker;
use super::page::{command, fitted, left_out, prose, slug};
use crate::report::phrases::{clipped, outcome, seal, tally};
use crate::store::{Breach, Marks, Outcome, Results, Score};

/// Broken cells past this many are folded away.
const IN_VIEW: usize = 5;

/// A verdict is told by its sign and its border as well as by its colour.
pub fn badge(score: &Score, text: &str) -> Markup {
    let outcome = score.outcome();
    let sign = match outcome {
        Outcome::Open => "○",
        Outcome::Untested => "?",
        Outcome::Held => "✓",
        Outcome::Broken => "✗",
    };
    html! { span class={ "badge " (outcome.name()) } title=(outcome.name()) { (sign) " " (clipped(text, 80)) } }
}

pub fn name(score: &Score) -> String {
    let (name, revision) = (clipped(&score.wording.name, 200), &score.wording.revision);
    if score.current { name } else { format!("{name} (earlier revision {revision:.8})") }
}

pub fn anchor(score: &Score) -> String {
    let (name, revision) = (slug(&score.wording.name), &score.wording.revision);
    if score.current { format!("predict.{name}") } else { format!("earlier.{name}.{revision:.8}") }
}

pub fn predictions(results: &Results, marker: &Marker<'_>, bytes: usize) -> Markup {
    let (scores, show) = (&results.scoreboard, command(&["show", &results.rung, "predictions"]));
    let evidence = (bytes / 3 / scores.len().max(1)).max(2000);
    let (cards, shown) = fitted(scores.iter().map(|score| card(score, marker, evidence, &show)), bytes);
    html! { div.cards { (cards) } (left_out(scores.len() - shown, "prediction", &show)) }
}

fn card(score: &Score, marker: &Marker<'_>, bytes: usize, show: &str) -> Markup {
    let wording = &score.wording;
    html! {
        article.card.full[score.marks.total().broken > 0] id=(anchor(score)) {
            h3 { (name(score)) " " (badge(score, &outcome(score))) " " @if score.current { (marker.prediction(&wording.name)) } }
            @if let Some(claim) = &wording.claim { (prose(claim)) }
            p.aside {
                "expect " code { (clipped(&wording.expect, 2000)) }
                @if let Some(filter) = &wording.filter { " where " code { (clipped(filter, 2000)) } }
            }
            p.aside { (standings(&score.marks).into_iter().chain(seal(score)).collect::<Vec<_>>().join(" · ")) }
            (evidence(&score.marks, bytes, show))
            @if let Some(worse) = &score.worse {
                p { "An earlier run, on other cells: " (standings(worse).join(" · ")) }
                (evidence(worse, bytes, show))
            }
        }
    }
}

fn standings(marks: &Marks) -> Vec<String> {
    marks
        .counts
        .iter()
        .rev()
        .filter_map(|count| Some(format!("{}: {}", count.standing?.name(), tally(*count))))
        .collect()
}

fn breach(breach: &Breach) -> Markup {
    html! {
        li {
            "Broken"
            @if !breach.cell.is_empty() { " at " b { (clipped(&breach.cell, 300)) } }
            @if let Some(standing) = breach.standing { " " span.aside { "(" (standing.name()) ")" } }
            @for (place, (name, value)) in breach.evidence.read.iter().enumerate() {
                (if place == 0 { ": " } else { ", " }) code { (name) " = " (clipped(value, 300)) }
            }
            @for (statistic, row) in &breach.evidence.failing_rows {
                div { "The first row that fails " code { (statistic) } ": " code { (clipped(row, 600)) } }
            }
        }
    }
}

fn evidence(marks: &Marks, bytes: usize, show: &str) -> Markup {
    let (first, in_view) = fitted(marks.breaches.iter().take(IN_VIEW).map(breach), bytes);
    let (rest, folded) = fitted(marks.breaches.iter().skip(in_view).map(breach), bytes - first.0.len());
    html! {
        @if in_view > 0 { ul.evidence { (first) } }
        @if folded > 0 { details { summary { (folded) " more" } ul.evidence { (rest) } } }
        (left_out(marks.total().broken.saturating_sub(in_view + folded), "broken cell", show))
        @for failure in marks.errors.iter().take(IN_VIEW) {
            p.problem {
                "It could not be scored"
                @if !failure.cell.is_empty() { " at " (clipped(&failure.cell, 300)) }
                ": " (clipped(&failure.error, 300))
            }
        }
    }
}

//! How the whole project's predictions have fared.

use indicatif::HumanCount;
use maud::{Markup, html};

use super::ladder::{Ladder, link};
use super::page::{file_of, fitted, left_out, prose};
use super::predictions::{anchor, badge, name};
use super::tables::{Heading, sortable};
use crate::report::phrases::{clipped, seal, tally};
use crate::store::{Count, Outcome, Results, Score, Standing};

fn meaning(standing: Standing) -> &'static str {
    match standing {
        Standing::Forecast => "sealed before the cell was computed",
        Standing::SameRun => "sealed by the run that computed the cell",
        Standing::Fit => "sealed after the cell had been seen",
    }
}

fn named(results: &Results, score: &Score) -> Markup {
    html! { a href={ (file_of(&results.rung)) "#" (anchor(score)) } { (name(score)) } }
}

pub fn scoreboard(ladder: &Ladder<'_>) -> Markup {
    let scores = ladder.rungs().flat_map(|results| results.scoreboard.iter().map(move |score| (results, score)));
    let scores: Vec<_> = scores.collect();
    if scores.is_empty() {
        return html! { p { "No rung has a " code { "[predict.NAME]" } " yet." } };
    }
    let standings = || Standing::ALL.into_iter().rev();
    let total = |standing, part: fn(Count) -> usize| {
        HumanCount(scores.iter().map(|(_, score)| part(score.marks.of(standing)) as u64).sum())
    };
    let open = scores.iter().filter(|(_, score)| score.current && score.outcome() == Outcome::Open);
    let forecast = |(results, score): &(&Results, &Score)| {
        html! {
            article.card {
                h4 { (badge(score, "open")) " " (named(results, score)) " in " (link(results)) }
                (prose(score.wording.claim.as_ref().unwrap_or(&score.wording.expect)))
                p.aside { (seal(score).unwrap_or_default()) }
            }
        }
    };
    let (forecasts, shown) = fitted(open.clone().map(forecast), 500_000);
    let row = |(results, score): &(&Results, &Score)| {
        html! {
            tr {
                td { (named(results, score)) }
                td { (badge(score, score.outcome().name())) @if score.is_thin() { " " span.aside { "few cells" } } }
                @for standing in standings() { td { (tally(score.marks.of(standing))) } }
                td { (results.rung) }
                td.claim { (clipped(score.wording.claim.as_deref().unwrap_or_default(), 300)) }
            }
        }
    };
    let headings =
        ["prediction", "verdict"].into_iter().chain(standings().map(Standing::name)).chain(["rung", "claim"]);
    let headings: Vec<_> = headings.map(Heading::text).collect();
    html! {
        div.scroll {
            table.standings {
                caption { "Verdicts, one for each prediction and cell. Earlier revisions count too." }
                thead { tr { th { "standing" } th.number { "✓ held" } th.number { "✗ broken" } th.number { "? untested" } } }
                tbody {
                    @for standing in standings() {
                        tr {
                            th scope="row" { (standing.name()) div.aside { (meaning(standing)) } }
                            td.number { (total(standing, |count| count.held)) }
                            td.number { (total(standing, |count| count.broken)) }
                            td.number { (total(standing, |count| count.untested)) }
                        }
                    }
                }
            }
        }
        @if open.clone().next().is_some() {
            h3 { "Open forecasts" }
            (forecasts) (left_out(open.count() - shown, "open forecast", "rungs show"))
        }
        h3 { "Every prediction" }
        (sortable(&headings, scores.iter().map(row), scores.len(), 1_500_000, "rungs show"))
    }
}

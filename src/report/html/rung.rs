//! A rung's page.

use maud::{Markup, PreEscaped, html};

use super::changes::Comparison;
use super::ladder::{Ladder, extent, link};
use super::marker::Marker;
use super::page::{INDEX, PLOTS, command, fitted, left_out, page, prose, slug, title_of};
use super::predictions::predictions;
use super::{plot_file, tables};
use crate::report::phrases::{clipped, counted};
use crate::report::plot::{AUTOMATIC, Figure, Plots};
use crate::store::Results;

// The bytes that each part may take. With the small parts, they keep a page under 5 MB.
const PREDICTIONS: usize = 500_000;
const FIGURES: usize = 1_500_000;
const CELLS: usize = 800_000;
const TABLES: usize = 1_000_000;
const SPEC: usize = 200_000;

pub fn rung(results: &Results, plots: &Plots, ladder: &Ladder<'_>, comparison: Option<&Comparison>) -> String {
    let marker = Marker::new(results, comparison.and_then(|comparison| comparison.of(&results.rung)));
    let has_plots = !plots.figures.is_empty() || !plots.problems.is_empty();
    let sections = [
        ("Changes", comparison.and_then(|comparison| comparison.details(&results.rung))),
        ("Predictions", (!results.scoreboard.is_empty()).then(|| predictions(results, &marker, PREDICTIONS))),
        ("Plots", has_plots.then(|| figures(&results.rung, plots))),
        ("Summary", summary(results, &marker)),
        ("Cells", results.spec.is_some().then(|| cells(results, &marker))),
        ("Tables", (!results.tables.is_empty()).then(|| own_tables(results, &marker))),
        ("Spec", results.spec.as_deref().map(|text| spec(text, results))),
    ];
    let sections: Vec<_> = sections.into_iter().filter_map(|(name, body)| Some((name, body?))).collect();
    let followers = ladder.above(results).iter().enumerate();
    let (above, _) = fitted(followers.map(|(place, next)| html! { @if place > 0 { ", " } (link(next)) }), 20_000);
    let body = html! {
        header {
            p.aside { a href=(INDEX) { "Ladder" } " / " code { (results.rung) } " · " (extent(results)) }
            h1 { (title_of(results)) }
            @if let Some(about) = &results.heading.about { div.about { (prose(about)) } }
            p.aside {
                @if let Some(below) = ladder.follows(results) { "Follows " (below) ". " }
                @if !above.0.is_empty() { "Leads to " (above) ". " }
                @if let Some(comparison) = comparison.filter(|comparison| comparison.of(&results.rung).is_none()) {
                    "No results have changed since " code { (comparison.version) } "."
                }
            }
            nav { @for (name, _) in &sections { a href={ "#" (name.to_lowercase()) } { (name) } } }
        }
        @for (name, body) in &sections { section id=(name.to_lowercase()) { h2 { (name) } (body) } }
    };
    page(&title_of(results), &body)
}

fn figures(rung: &str, plots: &Plots) -> Markup {
    let mut room = FIGURES;
    let figure = |figure: &Figure| {
        let fits = room.checked_sub(figure.svg.len()).inspect(|left| room = *left).is_some();
        html! {
            figure {
                @if fits {
                    // On a phone it shrinks, and scrolls once its text would be too small to read.
                    div.scroll { div style={ "min-width:" ((figure.width * 0.75).round()) "px" } { (PreEscaped(&figure.svg)) } }
                }
                figcaption {
                    (clipped(&figure.caption, 200)) " " a href=(plot_file(rung, &figure.name)) { "SVG" }
                    @if !fits { p.left-out { "Left out of this page for its size. The link opens it." } }
                    @for note in &figure.notes { p.aside { (note) } }
                }
            }
        }
    };
    let (figures, shown) = fitted(plots.figures.iter().map(figure), FIGURES + 200_000);
    html! {
        @for problem in plots.problems.iter().take(20) { p.problem { (clipped(problem, 500)) } }
        div.figures { (figures) }
        (left_out(plots.figures.len() - shown, "plot", &format!("{PLOTS}/{}/", slug(rung))))
        @if plots.more {
            p.left-out { "Automatic plots past the first " (AUTOMATIC) " are left out. " code { "[plot.NAME]" } " adds one." }
        }
    }
}

fn summary(results: &Results, marker: &Marker<'_>) -> Option<Markup> {
    let mut columns = tables::varied_columns(results, &results.summary);
    columns.retain(|column| column.name.strip_suffix(".rows").is_none_or(|name| results.table(name).is_none()));
    let show = command(&["show", &results.rung, "summary"]);
    (!columns.is_empty()).then(|| tables::listed(&results.summary, &columns, marker, &show))
}

fn cells(results: &Results, marker: &Marker<'_>) -> Markup {
    let cells = &results.cells;
    let fixed = cells.key_columns().iter().filter(|column| column.is_constant());
    let (fixed, _) =
        fitted(fixed.map(|column| html! { " " code { (column.name) " = " (column.brief(0, 400)) } }), 20_000);
    html! {
        @if !fixed.0.is_empty() { p.aside { (if cells.rows == 1 { "One cell, with" } else { "In every cell:" }) (fixed) } }
        @if cells.rows == 1 {
            (tables::listed(cells, &tables::varied_columns(results, cells), marker, &command(&["show", &results.rung])))
        } @else {
            (tables::table(results, cells, marker, CELLS))
        }
    }
}

fn own_tables(results: &Results, marker: &Marker<'_>) -> Markup {
    let share = (TABLES * 3 / 4 / results.tables.len()).max(10_000);
    let tables = results.tables.iter().map(|table| {
        html! {
            h3 { (clipped(&table.name, 200)) " " span.aside { (counted(table.rows, "row")) } }
            @if table.rows > 0 { (tables::table(results, table, marker, share)) }
        }
    });
    let (tables, shown) = fitted(tables, TABLES);
    html! { (tables) (left_out(results.tables.len() - shown, "table", &command(&["show", &results.rung]))) }
}

fn spec(text: &str, results: &Results) -> Markup {
    let (lines, shown) = fitted(text.split_inclusive('\n').map(|line| html! { (clipped(line, 10_000)) }), SPEC);
    html! {
        pre tabindex="0" { code { (lines) } }
        (left_out(text.lines().count() - shown, "line", &format!("{}.toml", results.rung)))
    }
}

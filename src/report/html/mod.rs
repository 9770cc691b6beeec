//! The report: a front page, a page for each rung and a file for each plot, made from stored results alone.

mod changes;
mod folder;
mod ladder;
mod marker;
mod page;
mod predictions;
mod rung;
mod scoreboard;
mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use maud::html;

pub use self::changes::Comparison;
use self::ladder::Ladder;
use self::page::{INDEX, PLOTS, file_of, page, slug};
use super::phrases::counted;
use super::plot::plots;
use crate::store::Results;

pub struct Report {
    /// By their paths in the report's folder.
    files: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

fn plot_file(rung: &str, plot: &str) -> String {
    format!("{PLOTS}/{}/{}.svg", slug(rung), slug(plot))
}

impl Report {
    pub fn new(project: &str, rungs: &[Results], comparison: Option<&Comparison>) -> Self {
        let ladder = Ladder::new(rungs);
        let (mut files, mut warnings) = (BTreeMap::new(), Vec::new());
        for results in rungs {
            let plots = plots(results);
            files.insert(file_of(&results.rung), rung::rung(results, &plots, &ladder, comparison));
            warnings.extend(plots.problems.iter().map(|problem| format!("{}: {problem}", results.rung)));
            files.extend(plots.figures.into_iter().map(|figure| (plot_file(&results.rung, &figure.name), figure.svg)));
        }
        let cells = rungs.iter().map(|results| results.cells.rows).sum();
        let predictions = rungs.iter().flat_map(|results| &results.scoreboard).filter(|score| score.current).count();
        let front = html! {
            header {
                h1 { (project) }
                p.aside { (counted(rungs.len(), "rung")) " · " (counted(cells, "cell")) " · " (counted(predictions, "prediction")) }
                nav { a href="#ladder" { "Ladder" } a href="#scoreboard" { "Scoreboard" } }
            }
            @if let Some(comparison) = comparison { (comparison.overview()) }
            section #ladder { h2 { "Ladder" } (ladder.draw(comparison)) }
            section #scoreboard { h2 { "Scoreboard" } (scoreboard::scoreboard(&ladder)) }
        };
        files.insert(INDEX.into(), page(project, &front));
        Self { files, warnings }
    }

    /// Gives the path of the front page.
    pub fn write(&self, folder: &Path) -> Result<PathBuf, folder::Error> {
        folder::write(folder, &self.files).map(|()| folder.join(INDEX))
    }
}

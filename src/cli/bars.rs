//! The progress bar. indicatif draws it only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Outcome;
use crate::plan::Plan;
use crate::run::{self, Computed, Progress, Settings};
use crate::store::Cache;

const STEPS: u64 = 100_000;

/// Computes a rung, showing how far it has come.
pub fn compute(plan: &Plan, cache: Option<&mut Cache>, settings: &Settings) -> Outcome<Computed> {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {msg}, about {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS)
        .with_style(style)
        .with_prefix(plan.outline.rung.clone())
        .with_finish(ProgressFinish::AndClear);
    let mut show = |Progress { cells_done, cells, share }| {
        if cells_done < cells {
            bar.update(|state| state.set_pos((share * STEPS as f64) as u64));
            bar.set_message(format!("{cells_done}/{cells} cells"));
        }
    };
    Ok(run::compute(plan, cache, settings, &mut show)?)
}

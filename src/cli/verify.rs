//! `rungs verify`.

use clap::Args;
use serde_json::json;

use super::locked::Locked;
use super::options::{Format, Options};
use super::{Outcome, Status, bars, print, print_json};
use crate::plan::Plan;
use crate::report;
use crate::store::{Difference, Project, Results};

#[derive(Args)]
pub struct Verify {
    /// Spec files or their names [default: every sweeps/*.toml]
    #[arg(value_name = "RUNG")]
    rungs: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Verify {
    pub fn execute(&self, options: &Options) -> Outcome {
        let (mut status, mut reports) = (Status::Fine, Vec::new());
        for (project, plan) in options.plans(&self.rungs, &[])? {
            let (rung, difference) = (&plan.outline.rung, compare(&project, &plan, options)?);
            let agrees = difference.as_ref().map(Difference::is_empty);
            // With no results, only a rung that is sealed and still open is in order.
            status = status.max(Status::finding_if(!agrees.unwrap_or(project.rungs()?.contains(rung))));
            match (self.format, &difference) {
                (Format::Json, _) => {
                    let difference = difference.as_ref().map(report::json::difference);
                    reports.push(json!({ "rung": rung, "agrees": agrees, "difference": difference }));
                }
                (_, None) => print(format_args!("{rung}: has no stored results to verify"))?,
                (_, Some(difference)) if difference.is_empty() => print(format_args!("{rung}: agrees"))?,
                (_, Some(difference)) => print(report::terminal::difference(difference))?,
            }
        }
        if self.format == Format::Json {
            print_json(&reports.into())?;
        }
        Ok(status)
    }
}

/// Gives `None` for a rung that has never run: it may be a forecast, which computing would spoil.
fn compare(project: &Project, plan: &Plan, options: &Options) -> Outcome<Option<Difference>> {
    let outline = &plan.outline;
    let stored = project.rungs()?.contains(&outline.rung).then(|| project.read(&outline.rung));
    let Some(stored) = stored.filter(|stored| !matches!(stored, Ok(Results { spec: None, .. }))) else {
        return Ok(None);
    };
    let has_unseen_cells = stored
        .is_ok_and(|stored| stored.spec.as_ref() != Some(&outline.spec) || stored.cells.failed_rows().next().is_some());
    let difference = project.verify(&bars::compute(plan, None, &options.settings())?.findings)?;
    // What this shows of a new cell, or of one that had failed, can no longer be forecast.
    if has_unseen_cells && !difference.is_empty() {
        let mut locked = Locked::open(project)?;
        locked.cache.look(outline.game, &outline.identities);
        locked.cache.flush()?;
    }
    Ok(Some(difference))
}

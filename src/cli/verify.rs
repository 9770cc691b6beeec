//! `rungs verify`.

use clap::Args;
use serde_json::json;

use super::options::{Format, Options};
use super::{Outcome, Status, bars, print, print_json};
use crate::report;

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
            let rung = &plan.outline.rung;
            // A rung that is only sealed is a forecast, and to compute it unrecorded would spoil it.
            let has_results =
                project.rungs()?.contains(rung) && !project.read(rung).is_ok_and(|results| results.spec.is_none());
            let difference = has_results
                .then(|| Outcome::Ok(project.verify(&bars::compute(&plan, None, &options.settings())?.findings)?))
                .transpose()?;
            let agrees = difference.as_ref().map(|difference| difference.is_empty());
            status =
                status.max(Status::finding_if(agrees == Some(false) || (agrees.is_none() && !self.rungs.is_empty())));
            match (self.format, &difference) {
                (Format::Json, _) => reports.push(json!({ "rung": rung, "agrees": agrees, "difference": difference.as_ref().map(report::json::difference) })),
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

//! `rungs seal`.

use clap::Args;
use serde_json::json;

use super::locked::Locked;
use super::options::{Format, Options};
use super::{Outcome, Status, print, print_json};
use crate::store::Sealer;

#[derive(Args)]
pub struct Seal {
    /// Spec files or their names [default: every sweeps/*.toml]
    #[arg(value_name = "RUNG")]
    rungs: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Seal {
    pub fn execute(&self, options: &Options) -> Outcome {
        let (mut reports, mut lines) = (Vec::new(), Vec::new());
        for (project, plan) in options.plans(&self.rungs, &[])? {
            let sealed = project.seal(&plan.outline, Sealer::User, &mut Locked::open(&project)?.cache)?;
            let rung = &plan.outline.rung;
            lines.push(match (&sealed[..], &plan.outline.claims[..]) {
                ([], []) => format!("{rung}: has no predictions"),
                ([], _) => format!("{rung}: every prediction is sealed already"),
                _ => format!("{rung}: sealed {}; commit the ledger to keep the seal", sealed.join(", ")),
            });
            reports.push(json!({ "rung": rung, "sealed": sealed }));
        }
        match self.format {
            Format::Json => print_json(&reports.into())?,
            Format::Table => print(lines.join("\n"))?,
        }
        Ok(Status::Fine)
    }
}

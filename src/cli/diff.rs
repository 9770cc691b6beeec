//! `rungs diff`.

use clap::Args;

use super::options::{Format, Options};
use super::{Outcome, Status, print, print_json};
use crate::report;

#[derive(Args)]
#[command(after_help = "Examples:
  rungs diff HEAD~3
  rungs diff v1 v2 --rung moore-families
  rungs diff ../other/results")]
pub struct Diff {
    /// The old version: a results folder, one rung's folder or a git revision
    #[arg(value_name = "A")]
    old: String,
    /// The new version [default: the working results]
    #[arg(value_name = "B")]
    new: Option<String>,
    /// Compare only this rung; may be repeated
    #[arg(long = "rung", value_name = "NAME")]
    rungs: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Diff {
    pub fn execute(&self, options: &Options) -> Outcome {
        let project = options.project()?;
        let old = project.version(&self.old)?;
        let new = self.new.as_ref().map_or_else(|| Ok(project.working_version()), |name| project.version(name))?;
        let difference = old.difference(&new, &self.rungs)?;
        match self.format {
            Format::Json => print_json(&report::json::difference(&difference))?,
            Format::Table if difference.is_empty() => {}
            Format::Table => print(report::terminal::difference(&difference))?,
        }
        Ok(Status::finding_if(!difference.is_empty()))
    }
}

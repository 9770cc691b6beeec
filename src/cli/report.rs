//! `rungs report`.

use std::path::PathBuf;

use clap::Args;

use super::options::Options;
use super::{Outcome, Status, Stop, note, print};
use crate::expr::Mistake;
use crate::report::html::{self, Comparison};

#[derive(Args)]
pub struct Report {
    /// Where the report goes [default: report/ in the project]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Mark what has changed since this git revision or results folder
    #[arg(long, value_name = "REV")]
    diff: Option<String>,
}

impl Report {
    pub fn execute(&self, options: &Options) -> Outcome {
        let project = options.project()?;
        let rungs = project.rungs()?.iter().map(|rung| project.read(rung)).collect::<Result<Vec<_>, _>>()?;
        if rungs.is_empty() {
            let message = format!("there are no results in {}", project.results.display());
            return Err(Mistake::new(message).help("`rungs run` makes them").into());
        }
        let compare = |version: &String| -> Outcome<_> {
            let difference = project.version(version)?.difference(&project.working_version(), &[])?;
            Ok(Comparison { version: version.clone(), difference })
        };
        let comparison = self.diff.as_ref().map(compare).transpose()?;
        let name = project.root.file_name().map_or("rungs".into(), |name| name.to_string_lossy());
        let report = html::Report::new(&name, &rungs, comparison.as_ref());
        let folder = self.out.clone().unwrap_or_else(|| project.root.join("report"));
        let front = report.write(&folder).map_err(|error| Stop::refusal(error.to_string()))?;
        report.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
        print(front.display())?;
        Ok(Status::Fine)
    }
}

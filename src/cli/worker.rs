//! `rungs worker`, which the tasks of `run --on slurm` run.

use std::path::PathBuf;

use clap::Args;

use super::{Outcome, Status};
use crate::run::slurm;

#[derive(Args)]
pub struct Worker {
    /// The fingerprint of the source that the submitting binary was built from
    #[arg(long)]
    engine: String,
    task: PathBuf,
}

impl Worker {
    pub fn execute(&self) -> Outcome {
        slurm::work(&self.engine, &self.task)?;
        Ok(Status::Fine)
    }
}

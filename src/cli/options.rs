//! Arguments that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{Outcome, Stop, stopping};
use crate::limits::{machine, memory};
use crate::run::Settings;
use crate::store::Project;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// Threads [default: all cores]
    #[arg(short = 'j', long = "jobs", alias = "threads", global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The memory budget, such as 8G [default: 80% of what there is]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// The time allowed to one cell, such as 10m
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Where results go [default: results/ in the project]
    #[arg(long, global = true, value_name = "DIR")]
    results: Option<PathBuf>,
    /// Where the cache goes [default: .rungs/ in the project]
    #[arg(long, global = true, value_name = "DIR")]
    cache: Option<PathBuf>,
}

fn size(text: &str) -> Result<u64, String> {
    match parse_size::Config::new().with_binary().parse_size(text) {
        Ok(bytes) if bytes >= 1 << 20 => Ok(bytes),
        _ => Err("write a size of at least 1M, such as 500M or 8G".into()),
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|_| "write a time with its unit, such as 500ms, 30s, 10m or 2h".into())
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
}

impl Options {
    /// Sets up the threads and the memory budget.
    pub fn apply(&self) -> Outcome<()> {
        let threads = self.threads.map_or_else(machine::threads, usize::from);
        let room = machine::room(threads);
        memory::set_ceiling(room, stopping::out_of_memory);
        memory::set_budget(self.cell_budget().min(room / 10 * 9));
        stopping::survive_file_size_limit();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(machine::STACK).build_global();
        pool.map_err(|error| Stop::refusal(format!("cannot start {threads} threads: {error}")))
    }

    /// The memory that the user allows, whether or not this machine has it.
    pub fn cell_budget(&self) -> u64 {
        self.memory.unwrap_or_else(|| memory::share_of(memory::ceiling()))
    }

    pub fn settings(&self) -> Settings {
        Settings { timeout: self.timeout, cluster: None }
    }

    /// The project of a spec file or a folder.
    pub fn project_of(&self, start: &Path) -> Outcome<Project> {
        Ok(Project::find(start, self.results.as_deref(), self.cache.as_deref())?)
    }

    /// The project of the working folder.
    pub fn project(&self) -> Outcome<Project> {
        self.project_of(Path::new("."))
    }
}

//! Arguments that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{Outcome, Stop, note, stopping};
use crate::expr::Mistake;
use crate::limits::{machine, memory};
use crate::plan::Plan;
use crate::run::Settings;
use crate::spec::Spec;
use crate::store::{Cache, Lock, Project};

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

    /// The spec file that each argument names; for none, every `sweeps/*.toml`.
    pub fn spec_paths(&self, rungs: &[String]) -> Outcome<Vec<PathBuf>> {
        let project = self.project()?;
        let here = std::env::current_dir().and_then(std::fs::canonicalize).unwrap_or_default();
        let (listed, deeper) = project.specs()?;
        let short = |path: &PathBuf| path.strip_prefix(&here).unwrap_or(path).to_owned();
        if rungs.is_empty() && listed.is_empty() {
            return Err(Mistake::new("there is no sweeps/*.toml here or above")
                .help("name a spec file, or start one with `rungs new NAME --game G`")
                .into());
        }
        let find = |rung: &String| {
            let file = if rung.ends_with(".toml") { rung.clone() } else { format!("{rung}.toml") };
            let known = || listed.iter().chain(&deeper);
            let named = known().find(|path| path.ends_with(&file)).map(short);
            let path = Some(PathBuf::from(rung))
                .filter(|path| path.is_file())
                .or(named)
                .or(Some(PathBuf::from(&file)).filter(|path| path.is_file()));
            path.ok_or_else(|| {
                Mistake::unknown("rung", rung, known().filter_map(|path| path.file_stem()?.to_str())).into()
            })
        };
        if rungs.is_empty() { Ok(listed.iter().map(short).collect()) } else { rungs.iter().map(find).collect() }
    }

    /// Plans every rung, so that a mistake in any is found before a cell of any runs.
    pub fn plans(&self, rungs: &[String], sets: &[String]) -> Outcome<Vec<(Project, Plan)>> {
        let mut plans: Vec<(Project, Plan)> = Vec::new();
        for path in self.spec_paths(rungs)? {
            let (mut spec, project) = (Spec::open(&path)?, self.project_of(&path)?);
            sets.iter().try_for_each(|assignment| spec.set(assignment))?;
            match plans
                .iter()
                .find(|(other, plan)| other.results == project.results && plan.outline.rung == spec.name)
                .map(|entry| &entry.1.outline.path)
            {
                Some(other) if other.canonicalize().ok() == path.canonicalize().ok() => {}
                Some(other) => {
                    return Err(Stop::refusal(format!(
                        "{} and {} would share a results folder; rename one",
                        other.display(),
                        path.display()
                    )));
                }
                None => plans.push((project, Plan::new(&spec)?)),
            }
        }
        Ok(plans)
    }
}

/// A project's cache, while other runs wait.
pub struct Locked {
    pub cache: Cache,
    _lock: Lock,
}

impl Locked {
    /// From here on there is work to lose, so Ctrl-C asks it to stop instead of ending the process.
    pub fn open(project: &Project) -> Outcome<Self> {
        stopping::catch_interrupts();
        let lock = project.lock(|| note("waiting for another run in this project to finish"))?;
        Ok(Self { cache: Cache::open(project)?, _lock: lock })
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        self.cache.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    }
}

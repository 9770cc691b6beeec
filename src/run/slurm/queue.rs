//! Slurm's own programs.
//!
//! A job is known by the name of its script, which `squeue` shows. So nothing has to be recorded after `sbatch`
//! returns, and a coordinator that is killed at any moment leaves no job that the next cannot find.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use foldhash::HashMap;

use super::files::cannot;
use crate::data::Digest;
use crate::limits::{Fault, Result, fail};

/// The states that a job does not leave.
const ENDED: [&str; 9] =
    ["BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"];

/// A task's array, counted from 0 in its folder, and its index there.
pub type Place = (u32, u32);

/// The index of the tasks that were cancelled before they started, which Slurm lists as one.
pub const UNSTARTED: u32 = u32::MAX;

/// A task as `squeue` shows it.
pub struct Listed {
    pub job: u64,
    pub state: String,
}

impl Listed {
    pub fn is_live(&self) -> bool {
        !ENDED.contains(&&*self.state)
    }
}

/// The jobs of one folder.
pub struct Queue<'a> {
    pub folder: PathBuf,
    /// What its scripts' names start with.
    tag: String,
    name: &'a str,
    options: &'a [String],
}

/// What a program prints, or what it complains of.
fn ask(command: &mut Command) -> Result<String> {
    // These would silently narrow what is listed or cancelled.
    let is_filter =
        |name: &OsString| ["SQUEUE_", "SCANCEL_"].iter().any(|start| name.to_string_lossy().starts_with(start));
    for name in std::env::vars_os().map(|variable| variable.0).filter(is_filter) {
        command.env_remove(name);
    }
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|cause| {
        Fault::invalid(format!("cannot run Slurm's `{program}`: {cause}; `--on slurm` needs it on the PATH"))
    })?;
    if !output.status.success() {
        fail!("`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The most tasks in one array.
pub fn array_size() -> usize {
    array_size_in(&ask(Command::new("scontrol").args(["show", "config"])).unwrap_or_default())
}

fn array_size_in(config: &str) -> usize {
    let setting = |name| config.split_once(name)?.1.split(['=', ',', '\n']).nth(1)?.trim().parse().ok();
    setting("\nMaxArraySize").unwrap_or(1001).min(setting("max_array_tasks").unwrap_or(usize::MAX)).max(1)
}

/// The bytes of memory in the largest node.
pub fn largest_node() -> Option<u64> {
    let sizes = ask(Command::new("sinfo").args(["--noheader", "--exact", "--format=%m"])).ok()?;
    sizes.split_whitespace().filter_map(|mebibytes| mebibytes.parse::<u64>().ok()).max()?.checked_mul(1 << 20)
}

impl<'a> Queue<'a> {
    pub fn new(folder: PathBuf, name: &'a str, options: &'a [String]) -> Self {
        Self { tag: format!("rungs-{}-", Digest::of(folder.as_os_str().as_encoded_bytes())), folder, name, options }
    }

    pub fn file(&self, (array, index): Place, extension: &str) -> PathBuf {
        self.folder.join(format!("{array}-{index}.{extension}"))
    }

    /// The tasks that have a file, in order.
    pub fn places(&self) -> Result<Vec<Place>> {
        let place = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let (array, index) = name.to_str()?.strip_suffix(".task")?.split_once('-')?;
            array.parse().ok().zip(index.parse().ok())
        };
        let entries = fs::read_dir(&self.folder).map_err(cannot("list", &self.folder))?;
        let mut places: Vec<Place> = entries.flatten().filter_map(place).collect();
        places.sort_unstable();
        Ok(places)
    }

    /// Whether the user says how much memory a task gets. `sbatch` refuses two ways of saying it.
    pub fn memory_is_given(&self) -> bool {
        let names = ["--mem", "--mem-per-cpu", "--mem-per-gpu"];
        self.options.iter().any(|option| names.contains(&option.split('=').next().unwrap_or_default()))
            || ["NODE", "CPU", "GPU"].iter().any(|unit| std::env::var_os(format!("SBATCH_MEM_PER_{unit}")).is_some())
    }

    /// Submits an array whose task files are written.
    pub fn submit(&self, program: &Path, array: u32, tasks: usize, memory: u64) -> Result<()> {
        let path = self.folder.join(format!("{}{array}.sh", self.tag));
        fs::write(&path, script(array)).map_err(cannot("write", &path))?;
        // Of two options the later counts. Paths go as arguments, so no shell ever reads them.
        let mut sbatch = Command::new("sbatch");
        sbatch.env_remove("SBATCH_WAIT").arg(format!("--job-name=rungs-{}", self.name)).arg("--cpus-per-task=1");
        sbatch.args((!self.memory_is_given()).then(|| format!("--mem={}M", memory >> 20)));
        sbatch.arg("--output=/dev/null").args(self.options).arg(format!("--array=0-{}", tasks - 1));
        ask(sbatch.args([&path, program, &self.folder])).map(drop)
    }

    /// The tasks that Slurm remembers. Where an earlier run had the same place, the later job counts.
    pub fn list(&self) -> Result<HashMap<Place, Listed>> {
        // A path may hold a line break, so each job starts with a mark of its own.
        const MARK: &str = "<job>";
        let options =
            ["--me", "--all", "--array", "--states=all", "--noheader", &format!("--format={MARK}%K %F %T %o")];
        let listing = ask(Command::new("squeue").args(options))?;
        let task = |entry: &str| {
            let array = entry.split_once(&self.tag)?.1.split_once(".sh")?.0.parse().ok()?;
            let mut fields = entry.split_whitespace();
            let (index, job, state) = (fields.next()?, fields.next()?, fields.next()?.to_owned());
            Some(((array, index.parse().unwrap_or(UNSTARTED)), Listed { job: job.parse().ok()?, state }))
        };
        let mut tasks: Vec<(Place, Listed)> = listing.split(MARK).filter_map(task).collect();
        tasks.sort_by_key(|(_, listed)| (listed.is_live(), listed.job));
        Ok(tasks.into_iter().collect())
    }

    pub fn cancel(&self) -> Result<()> {
        let mut jobs: Vec<u64> = self.list()?.values().filter(|task| task.is_live()).map(|task| task.job).collect();
        jobs.sort_unstable();
        jobs.dedup();
        if jobs.is_empty() {
            return Ok(());
        }
        ask(Command::new("scancel").arg("--quiet").args(jobs.iter().map(u64::to_string))).map(drop)
    }
}

/// It takes the program and the folder. It opens its own log, since `--output` reads a `%` or `\` in a path as a pattern.
fn script(array: u32) -> String {
    let engine = crate::ENGINE;
    format!(
        r#"#!/bin/sh
task="$2/{array}-$SLURM_ARRAY_TASK_ID"
exec >>"$task.log" 2>&1
echo "started on $SLURMD_NODENAME"
exec "$1" worker --jobs "${{SLURM_CPUS_PER_TASK:-1}}" --engine {engine} "$task.task"
"#
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_array_stops_at_the_lower_of_two_settings() {
        let config = |scheduler| format!("Configuration\nMaxArraySize    = 4001\nSchedulerParameters = {scheduler}\n");
        assert_eq!(super::array_size_in(&config("(null)")), 4001);
        assert_eq!(super::array_size_in(&config("defer,max_array_tasks=500,sched_interval=1")), 500);
        assert_eq!(super::array_size_in(""), 1001);
    }
}

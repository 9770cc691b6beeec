//! Runs groups on a Slurm cluster, through a folder that the nodes share.
//!
//! A cell is done when its answer is in a task's file and checks. Slurm is asked only whether a task is still to be
//! waited for.

mod coordinator;
mod files;
mod pack;
mod queue;
mod worker;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

pub use worker::work;

use self::coordinator::Coordinator;
use self::files::{Answer, Job, Order, Records, cannot};
use self::queue::Queue;
use super::local::{self, Sink};
use super::{Done, remember};
use crate::data::Digester;
use crate::limits::{self, Result};
use crate::plan::{Group, Plan, Sheet};
use crate::store::{self, Cache};

#[derive(Clone, Debug)]
pub struct Cluster {
    /// Holds a folder for each rung that has jobs.
    pub home: PathBuf,
    /// The binary that the tasks run.
    pub program: PathBuf,
    /// Passed on to `sbatch`.
    pub options: Vec<String>,
    pub tasks: Option<usize>,
    /// The `--set` arguments, with which a worker makes the same plan.
    pub overrides: Vec<String>,
    /// The memory allowed to one cell, which may be more than this machine has.
    pub budget: u64,
    /// If not, the budget is the default of the machine that submits.
    pub budget_is_given: bool,
    /// Tells the user of jobs that are submitted, picked up or lost.
    pub notify: fn(&str),
}

impl Cluster {
    fn queue<'a>(&'a self, plan: &'a Plan) -> Queue<'a> {
        let rung = &plan.outline.rung;
        let name = self.overrides.iter().fold(&mut Digester::new(rung), Digester::add).finish();
        Queue::new(self.home.join(name.to_string()), rung, &self.options)
    }

    fn job(&self, plan: &Plan, timeout: Option<Duration>) -> Job {
        let (spec, overrides) = (plan.outline.spec.clone(), self.overrides.clone());
        let Self { budget, budget_is_given, .. } = *self;
        Job { plan: files::fingerprint(plan), spec, overrides, timeout, budget, budget_is_given }
    }

    /// Caches the values that an earlier run's tasks have found, if this run is not going to pick those tasks up.
    pub(super) fn salvage(&self, plan: &Plan, timeout: Option<Duration>, cache: &mut Cache) -> store::Result<()> {
        let queue = self.queue(plan);
        let stale = Job::read(&queue.folder).filter(|old| !old.serves(&self.job(plan, timeout)));
        // Another build's plan does not check, and its values would be of no use.
        let Some(old_plan) = stale.and_then(|old| worker::plan(&old).ok()) else { return Ok(()) };
        queue.cancel()?;
        for place in queue.places()? {
            let mut records = Records::at(queue.file(place, "task"));
            records.read::<Vec<Order>>();
            while let Some(answers) = records.read::<Vec<Answer>>() {
                remember(&old_plan, &answers.into_iter().map(Done::from).collect::<Vec<_>>(), cache);
            }
        }
        cache.flush()
    }

    pub(super) fn execute(
        &self,
        plan: &Plan,
        sheet: &Sheet,
        groups: Vec<Group>,
        timeout: Option<Duration>,
        sink: Sink<'_>,
    ) -> store::Result<()> {
        let (queue, job) = (self.queue(plan), self.job(plan, timeout));
        let earlier = Job::read(&queue.folder).filter(|old| old.serves(&job));
        // Work that a larger machine submitted is not given up because a smaller one picks it up.
        let cluster = Self { budget: earlier.as_ref().map_or(0, |old| old.budget).max(self.budget), ..self.clone() };
        let (groups, hopeless) = cluster.sort_out(plan, groups);
        // These fail at once, and need no node for that.
        local::execute(plan, sheet, hopeless, timeout, &mut |done, _| sink(done, 0.0))?;
        if groups.is_empty() {
            return Ok(if queue.folder.exists() { queue.cancel() } else { Ok(()) }?);
        }
        if earlier.is_none() {
            start_afresh(&queue, &job)?;
        }
        let _cancels_its_jobs_first = limits::delay_exit();
        Coordinator::new(&cluster, queue, plan, sheet, groups).run(sink)
    }

    /// Parts the groups that fit the budget from the cells that would not fit it even alone.
    fn sort_out(&self, plan: &Plan, groups: Vec<Group>) -> (Vec<Group>, Vec<Group>) {
        let fits = |group: &Group| group.estimate.bytes <= self.budget as f64;
        let (mut fitting, large): (Vec<_>, Vec<_>) = groups.into_iter().partition(fits);
        let columns = plan.columns_read(0..plan.stats.len());
        let cells = large.into_iter().flat_map(|group| group.cells);
        let (alone, hopeless): (Vec<_>, _) =
            cells.map(|cell| plan.group([cell].into_iter().collect(), columns)).partition(fits);
        fitting.extend(alone);
        (fitting, hopeless)
    }

    /// Removes a rung's tasks, once the cache has their answers. What cannot be removed is only clutter.
    pub(super) fn tidy(&self, plan: &Plan) {
        drop(fs::remove_dir_all(self.queue(plan).folder).and_then(|()| fs::remove_dir(&self.home)));
    }
}

fn start_afresh(queue: &Queue<'_>, job: &Job) -> Result<()> {
    let folder = &queue.folder;
    if folder.exists() {
        queue.cancel()?;
        fs::remove_dir_all(folder).map_err(cannot("remove", folder))?;
    }
    fs::create_dir_all(folder).map_err(cannot("create", folder))?;
    Records::at(folder.join(files::JOB)).write(job)
}

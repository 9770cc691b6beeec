//! One task of a job array. It reads and writes only its own file, and never the cache.

use std::path::Path;
use std::time::Instant;

use foldhash::HashSet;

use super::files::{self, Answer, Job, Order, Records};
use crate::data::Packed;
use crate::limits::{Fault, Result, fail, memory};
use crate::plan::{Plan, Sheet};
use crate::run::{FLUSH, local};
use crate::spec::Spec;
use crate::store;

/// Computes the task in the file `task`, which was written by the engine `engine`.
pub fn work(engine: &str, task: &Path) -> store::Result<()> {
    check_engine(engine)?;
    let unsound = |path: &Path| Fault::invalid(format!("{} is missing or damaged", path.display()));
    let (job_path, mut records) = (task.with_file_name(files::JOB), Records::at(task.to_owned()));
    let job: Job = task.parent().and_then(Job::read).ok_or_else(|| unsound(&job_path))?;
    let mut orders: Vec<Order> = records.read().ok_or_else(|| unsound(task))?;
    // Slurm starts a pre-empted task again from the top.
    let answered: HashSet<usize> =
        std::iter::from_fn(|| records.read::<Vec<Answer>>()).flatten().map(|answer| answer.cell).collect();
    orders.retain(|order| !answered.contains(&order.cell));

    let plan = plan(&job)?;
    let sheet = sheet(&plan, orders);
    memory::set_budget(job.budget.min(memory::share_of(allocation().unwrap_or(u64::MAX).min(memory::ceiling()))));
    let (mut answers, mut last_write) = (Vec::new(), Instant::now());
    local::execute(&plan, &sheet, plan.groups(&sheet), job.timeout, &mut |done, _| {
        answers.extend(done.into_iter().map(Answer::from));
        if !answers.is_empty() && last_write.elapsed() > FLUSH {
            records.write(&std::mem::take(&mut answers))?;
            last_write = Instant::now();
        }
        Ok(())
    })?;
    Ok(records.write(&answers)?)
}

fn check_engine(engine: &str) -> Result<()> {
    if engine != crate::ENGINE {
        fail!("this rungs was built from other source than the one that submitted the job; use one build everywhere");
    }
    Ok(())
}

pub fn plan(job: &Job) -> Result<Plan> {
    let plan = Spec::parse(Path::new("job.toml"), &job.spec).and_then(|mut spec| {
        job.overrides.iter().try_for_each(|assignment| spec.set(assignment))?;
        Plan::new(&spec)
    });
    match plan {
        Ok(plan) if files::fingerprint(&plan) == job.plan => Ok(plan),
        Ok(_) => fail!("the spec gives other cells here than where the job was submitted"),
        Err(mistake) => fail!("{mistake}"),
    }
}

/// A sheet that lacks just what was ordered.
fn sheet(plan: &Plan, orders: Vec<Order>) -> Sheet {
    let mut sheet = Sheet(vec![vec![Some(Err(String::new())); plan.cells()]; plan.entries.len()]);
    for Order { cell, missing, known } in orders {
        missing.into_iter().for_each(|entry| sheet.0[entry][cell] = None);
        known.into_iter().for_each(|(entry, bytes)| sheet.0[entry][cell] = Some(Ok(Packed::from_bytes(&bytes))));
    }
    sheet
}

/// The memory that Slurm granted. Not every cluster enforces it with a cgroup.
fn allocation() -> Option<u64> {
    let number = |name| std::env::var(name).ok()?.parse::<u64>().ok();
    let by_cpu = || number("SLURM_MEM_PER_CPU")?.checked_mul(number("SLURM_CPUS_ON_NODE")?);
    number("SLURM_MEM_PER_NODE").or_else(by_cpu).filter(|&mebibytes| mebibytes > 0)?.checked_mul(1 << 20)
}

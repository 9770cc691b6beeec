//! Runs a plan: computes what the cache lacks, then the summaries and the verdicts.

mod group;
mod local;
mod score;
pub mod slurm;

use std::time::{Duration, Instant};

pub use group::Done;

use crate::limits::{delay_exit, interrupted, stop_if_interrupted};
use crate::plan::{Plan, Sheet};
use crate::store::{self, Cache, Findings};

/// How often finished cells reach the disk.
const FLUSH: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The time allowed to one cell.
    pub timeout: Option<Duration>,
    /// Where cells run, if not on this machine.
    pub cluster: Option<slurm::Cluster>,
}

/// How far a rung's uncached cells have come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub cells_done: usize,
    pub cells: usize,
    /// Of the estimated work, from 0 to 1. It moves inside a long cell.
    pub share: f64,
}

pub struct Computed {
    pub findings: Findings,
    /// The cells that needed no work.
    pub cached: usize,
}

pub fn compute(
    plan: &Plan,
    mut cache: Option<&mut Cache>,
    settings: &Settings,
    report: &mut dyn FnMut(Progress),
) -> store::Result<Computed> {
    if let (Some(cluster), Some(cache)) = (&settings.cluster, &mut cache) {
        cluster.salvage(plan, settings.timeout, cache)?;
    }
    let mut sheet = Sheet::load(plan, cache.as_deref_mut())?;
    let groups = plan.groups(&sheet);
    let cells = groups.iter().map(|group| group.cells.len()).sum();
    let (mut finished, mut last_flush) = (Vec::<Done>::with_capacity(cells), Instant::now());
    let mut sink = |done: Vec<Done>, share| {
        let _saves_first = delay_exit();
        if let Some(cache) = &mut cache {
            remember(plan, &done, cache);
            if last_flush.elapsed() > FLUSH || interrupted() {
                cache.flush()?;
                last_flush = Instant::now();
            }
        }
        finished.extend(done);
        report(Progress { cells_done: finished.len(), cells, share });
        Ok(())
    };
    let outcome = match &settings.cluster {
        Some(cluster) => cluster.execute(plan, &sheet, groups, settings.timeout, &mut sink),
        None => local::execute(plan, &sheet, groups, settings.timeout, &mut sink),
    };
    let saves_first = delay_exit();
    cache.map_or(Ok(()), Cache::flush).and(outcome)?;
    drop(saves_first);
    stop_if_interrupted()?;
    settings.cluster.iter().for_each(|cluster| cluster.tidy(plan));
    for Done { cell, values } in finished {
        values
            .into_iter()
            .for_each(|(entry, value)| sheet.0[entry][cell] = Some(value.map_err(|fault| fault.to_string())));
    }
    let findings = score::findings(plan, sheet)?;
    stop_if_interrupted()?;
    Ok(Computed { findings, cached: plan.cells() - cells })
}

/// Caches values. A failure is never cached: the next run may have more time or memory.
fn remember(plan: &Plan, done: &[Done], cache: &mut Cache) {
    let has_value = |done: &&Done| done.values.iter().any(|value| value.1.is_ok());
    let looked: Vec<_> = done.iter().filter(has_value).map(|done| plan.outline.identities[done.cell]).collect();
    cache.look(plan.game.name, &looked);
    for Done { cell, values } in done {
        for (entry, value) in
            values.iter().filter_map(|(entry, value)| Some((&plan.entries[*entry], value.as_ref().ok()?)))
        {
            cache.put(entry.topic, entry.keys[*cell], value);
        }
    }
}

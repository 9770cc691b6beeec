//! How much memory a run will take.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::{Group, Plan};
use crate::data::Digest;
use crate::expr::{Op, Slot};
use crate::games::{Columns, Estimate};
use crate::limits::{Cause, Result, Watch, memory};
use crate::theory::partizan::Store;

impl Plan {
    /// Roughly the memory that a run takes beside its solves: the program, and each cell's keys and small values.
    pub fn bytes(&self) -> f64 {
        ((24 << 20) + self.cells() * (128 + 64 * (self.params.len() + self.entries.len()))) as f64
    }

    /// The most that a run of `groups` holds: a group on each thread, or a big one alone.
    pub fn peak(&self, groups: &[Group]) -> f64 {
        let mut together: Vec<f64> =
            groups.iter().filter(|group| !group.is_big()).map(|group| group.estimate.bytes).collect();
        together.sort_unstable_by(|a, b| b.total_cmp(a));
        let together = together.iter().take(rayon::current_num_threads()).sum();
        self.bytes() + groups.iter().map(|group| group.estimate.bytes).fold(together, f64::max)
    }
}

/// Improves estimates that are only lower bounds, by starting on their solves. It computes no statistic and keeps no
/// count of rows, so a forecast stays one.
pub struct Surveyor<'a> {
    plan: &'a Plan,
    wanted: Columns,
    /// Whether `wanted` has costly columns, which a solve is not told of, and whether `at` may reach past the rows.
    has_costly: bool,
    roams: bool,
    deadline: Instant,
    /// By the cell's identity: the bytes, and whether they are still a lower bound.
    found: HashMap<Digest, (f64, bool)>,
}

impl<'a> Surveyor<'a> {
    pub fn new(plan: &'a Plan, wanted: Columns, time: Duration) -> Self {
        // No one waits a year for a plan, and a date much later cannot be written.
        let deadline = Instant::now() + time.min(Duration::from_secs(1 << 25));
        let (mut costly, mut roams) = (Vec::new(), false);
        for kernel in &plan.program.kernels {
            kernel.ir.each_at(&mut |column, position| match position.op {
                Op::Column(_) if plan.game.columns[column].costly => costly.push(column),
                _ => roams = true,
            });
        }
        let (wanted, has_costly) = (Columns(wanted.0 | Columns::of(&costly).0), !costly.is_empty());
        Self { plan, wanted, has_costly, roams, deadline, found: HashMap::default() }
    }

    pub fn improve(&mut self, group: &mut Group) {
        if self.has_costly {
            group.estimate = self.plan.group(group.cells.clone(), Some(self.wanted)).estimate;
        }
        self.improve_bound(group);
        group.estimate.is_least |= self.roams;
    }

    fn improve_bound(&mut self, group: &mut Group) {
        let (cell, certain) = (group.cells[0], group.estimate);
        if !certain.is_least {
            return;
        }
        let identity = self.plan.outline.identities[cell];
        if !self.found.contains_key(&identity) {
            let Some(time) = self.deadline.checked_duration_since(Instant::now()) else { return };
            let found = self.survey(cell, time).unwrap_or((0.0, true));
            self.found.insert(identity, found);
        }
        let (bytes, is_least) = self.found[&identity];
        group.estimate =
            Estimate { bytes: if is_least { bytes.max(certain.bytes) } else { bytes }, is_least, ..certain };
    }

    fn survey(&self, cell: usize, time: Duration) -> Result<(f64, bool)> {
        let (plan, before, watch) = (self.plan, memory::live(), Arc::new(Watch::new(Some(time))));
        memory::take_peak();
        let values = Arc::new(Store::new(watch.clone()));
        let setup = plan.setup(&plan.row(cell), plan.lanes(&[cell]).0, self.wanted, &values, &watch)?;
        let mut solve = (plan.game.start)(setup.clone())?;
        let rest = solve.survey(plan.program.slots.iter().any(|slot| matches!(slot.0, Slot::Fact(_))));
        let [held, peak] = [memory::live(), memory::take_peak()].map(|bytes| bytes.saturating_sub(before) as f64);
        Ok(match rest {
            Ok(Some(rest)) => (held + rest, false),
            Err(fault) if fault.cause() == Cause::Memory => (memory::budget() as f64, true),
            _ => (peak.max(held), true),
        })
    }
}

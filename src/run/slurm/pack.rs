//! Which cells share a task, and how much memory it asks for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::plan::{Group, Plan};

/// The work, in nanoseconds, that is worth a task: Slurm takes a second or so to start one.
const TASK_COST: f64 = 1e10;
/// Slurm holds 10,000 jobs by default, of all users together.
const MOST_TASKS: usize = 2000;
/// The tasks for work whose cost only running it can tell.
const BLIND_TASKS: usize = 32;

/// Whether the game could say nothing of it in advance.
fn is_blind(group: &Group) -> bool {
    group.estimate.rows.is_none_or(|rows| rows == 0.0)
}

pub fn task_count(groups: &[Group]) -> usize {
    let by_cost: f64 = groups.iter().map(|group| (group.cost() / TASK_COST).min(1.0)).sum();
    let blind = groups.iter().filter(|group| is_blind(group)).count();
    (by_cost.ceil() as usize).max(blind.min(BLIND_TASKS)).min(MOST_TASKS)
}

/// Deals the groups out, dearest first, each to the task that has least so far.
pub fn pack(mut groups: Vec<Group>, tasks: usize) -> Vec<Vec<Group>> {
    let mut packed = vec![Vec::new(); tasks.max(1).min(groups.len())];
    let mut loads: BinaryHeap<_> = (0..packed.len()).map(|task| Reverse((0_u64, task))).collect();
    groups.sort_by_key(|group| Reverse(group.cost() as u64));
    for group in groups {
        let Some(mut lightest) = loads.peek_mut() else { break };
        let Reverse((load, task)) = &mut *lightest;
        *load = load.saturating_add(group.cost() as u64);
        packed[*task].push(group);
    }
    packed
}

/// The bytes to ask for: room for the program, its plan and the largest solve, whose estimate may be half the truth.
pub fn memory(plan: &Plan, task: &[Group]) -> u64 {
    let solve = |group: &Group| (2.0 * group.estimate.bytes).max(if is_blind(group) { 1e9 } else { 0.0 });
    rounded_up((2e8 + 1.5 * plan.bytes() + task.iter().map(solve).fold(0.0, f64::max)).min(1e18) as u64)
}

/// An array's tasks all get the same memory, so there are only two sizes to a doubling.
fn rounded_up(bytes: u64) -> u64 {
    bytes.next_multiple_of(1 << (bytes.ilog2() - 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Estimate;

    fn groups(seconds: impl IntoIterator<Item = f64>, rows: Option<f64>) -> Vec<Group> {
        let group = |(cell, seconds): (usize, f64)| Group {
            cells: [cell].into_iter().collect(),
            estimate: Estimate { rows, nanos: seconds * 1e9, ..Estimate::default() },
        };
        seconds.into_iter().enumerate().map(group).collect()
    }

    fn sizes(groups: Vec<Group>) -> Vec<usize> {
        let tasks = task_count(&groups);
        pack(groups, tasks).iter().map(Vec::len).collect()
    }

    #[test]
    fn small_cells_share_a_task_and_large_ones_have_their_own() {
        assert_eq!(sizes(groups([0.001; 500].into_iter().chain([3600.0, 60.0]), Some(1.0))), [1, 1, 500]);
        assert_eq!(sizes(groups([60.0; 4000], Some(1.0))), [2; MOST_TASKS]);
    }

    #[test]
    fn cells_of_unknown_cost_are_spread() {
        assert_eq!(sizes(groups([0.0; 5], None)), [1; 5]);
        assert_eq!(sizes(groups([0.0; 320], None)), [10; BLIND_TASKS]);
    }
}

//! What is left to compute, and which cells one solve can serve.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{CELLS_A_TASK, Plan};
use crate::data::{Digest, Packed};
use crate::games::{Columns, Estimate, Params, Setup};
use crate::limits::{Fault, Watch, memory};
use crate::stats::columns_read;
use crate::store::{self, Cache};
use crate::theory::partizan::Store;

/// The most lanes that a game takes.
const MOST_CELLS: usize = 64;

/// For each entry and each cell: its value, why it has none, or `None` if it is still to be computed.
pub struct Sheet(pub Vec<Vec<Option<Result<Packed, String>>>>);

impl Sheet {
    pub fn load(plan: &Plan, mut cache: Option<&mut Cache>) -> store::Result<Self> {
        let load = |entry: &super::Entry| match &mut cache {
            Some(cache) => Ok(cache.get(entry.topic, &entry.keys)?.into_iter().map(|value| value.map(Ok)).collect()),
            None => Ok(vec![None; plan.cells()]),
        };
        plan.entries.iter().map(load).collect::<store::Result<_>>().map(Self)
    }

    pub fn value(&self, entry: usize, cell: usize) -> Option<&Packed> {
        self.0[entry][cell].as_ref()?.as_ref().ok()
    }

    /// The entries that a cell lacks.
    pub fn missing(&self, cell: usize) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&entry| self.0[entry][cell].is_none())
    }
}

/// Cells that share one solve.
#[derive(Clone, Debug)]
pub struct Group {
    pub cells: SmallVec<[usize; 2]>,
    pub estimate: Estimate,
}

impl Group {
    /// Roughly how long it takes on one thread, in nanoseconds.
    pub fn cost(&self) -> f64 {
        (self.estimate.nanos + self.cells.len() as f64 * (2000.0 + 3.0 * self.estimate.rows.unwrap_or(1e5))).min(1e18)
    }

    /// Whether it needs so much of the memory that it waits until it can run alone.
    pub fn is_big(&self) -> bool {
        self.estimate.bytes > (memory::budget() / 2 / rayon::current_num_threads() as u64) as f64
    }
}

impl Plan {
    /// The columns that the statistics could read, or `None` if they read no rows.
    pub fn columns_read(&self, stats: impl Iterator<Item = usize>) -> Option<Columns> {
        columns_read(&self.program, |_| false, &stats.map(|stat| self.stats[stat].checked.slot).collect::<Vec<_>>())
    }

    /// The distinct parameters among `cells`, and which of them each cell has.
    pub fn lanes(&self, cells: &[usize]) -> (Vec<Params>, Vec<usize>) {
        let mut firsts: Vec<usize> = Vec::new();
        let identities = &self.outline.identities;
        let lane = |&cell: &usize| {
            firsts.iter().position(|&first| identities[first] == identities[cell]).unwrap_or_else(|| {
                firsts.push(cell);
                firsts.len() - 1
            })
        };
        let lanes = cells.iter().map(lane).collect();
        (firsts.iter().filter_map(|&cell| self.game_params(|param| self.param(cell, param)).ok()).collect(), lanes)
    }

    /// What a solve of `lanes` starts from, under the rules of the cell `row`.
    pub fn setup(
        &self,
        row: &[&Packed],
        lanes: Vec<Params>,
        wanted: Columns,
        values: &Arc<Store>,
        watch: &Arc<Watch>,
    ) -> Result<Setup, Fault> {
        let (rules, open) = (self.rules.bind(row, values, watch)?, self.rules.open.clone());
        Ok(Setup { lanes, wanted, rules, open, values: values.clone(), watch: watch.clone() })
    }

    pub fn group(&self, cells: SmallVec<[usize; 2]>, columns: Option<Columns>) -> Group {
        let estimate = |columns| (self.game.estimate)(&self.lanes(&cells).0, columns);
        let estimate = columns.map_or_else(
            || {
                let facts = if self.game.facts.is_empty() { Estimate::default() } else { estimate(Columns::default()) };
                Estimate { rows: Some(0.0), nanos: 0.0, ..facts }
            },
            estimate,
        );
        Group { cells, estimate }
    }

    /// The cells that lack something, in groups.
    pub fn groups(&self, sheet: &Sheet) -> Vec<Group> {
        let pending: Vec<usize> = (0..self.cells()).filter(|&cell| sheet.missing(cell).next().is_some()).collect();
        let stats = || {
            self.entries
                .iter()
                .zip(&sheet.0)
                .filter(|(_, values)| values.iter().any(Option::is_none))
                .map(|(entry, _)| entry.stat)
        };
        let (columns, plays) = (self.columns_read(stats()), stats().any(|stat| self.stats[stat].plays));
        let lane = self.game.lane.filter(|lane| self.rules.reads.iter().all(|&param| self.params[param].0 != *lane));
        let solve = |&cell: &usize| match (lane, columns) {
            (Some(_), Some(columns))
                if let Ok(params) = self.game_params(|param| self.param(cell, param))
                    && (self.game.shares)(&params, columns) =>
            {
                self.identity(cell, &params, lane)
            }
            _ => self.outline.identities[cell],
        };
        let solves: Vec<Digest> = pending.par_iter().with_min_len(CELLS_A_TASK).map(solve).collect();
        let (mut groups, mut open) = (Vec::<SmallVec<[usize; 2]>>::new(), HashMap::default());
        for (cell, solve) in pending.into_iter().zip(solves) {
            let place = if plays { open.entry(solve).or_insert(groups.len()) } else { &mut groups.len() };
            if groups.get(*place).is_none_or(|group| group.len() == MOST_CELLS) {
                *place = groups.len();
                groups.push(SmallVec::new());
            }
            groups[*place].push(cell);
        }
        groups.into_par_iter().with_min_len(CELLS_A_TASK).map(|cells| self.group(cells, columns)).collect()
    }
}

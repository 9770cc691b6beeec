//! Answers about single positions, however large their heaps.

use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::moves::{self, Moves};
use super::{Ruleset, Table};
use crate::limits::{Result, Watch, memory};
use crate::theory::impartial::Measure;
use crate::theory::ranking::{Ranking, count};

/// A game at some widths, with whatever has been solved of it.
pub struct Oracle {
    rules: Ruleset,
    widths: Vec<usize>,
    cap: usize,
    watch: Arc<Watch>,
    /// For each measure, the table up to `cap`.
    tables: [OnceLock<Table>; 4],
    /// For each measure, what was solved for positions that `tables` did not hold.
    others: [RwLock<Others>; 4],
}

#[derive(Default)]
struct Others {
    table: Option<Arc<Table>>,
    /// The time that has gone into positions solved one by one since that table was made.
    nanos: f64,
}

enum Solved<'a> {
    Table(&'a Table),
    /// By rank, the positions under one position, in one lane.
    Under(&'a Ranking, &'a [u32]),
}

impl Oracle {
    pub fn new(rules: Ruleset, widths: Vec<usize>, cap: usize, watch: Arc<Watch>) -> Self {
        Self { rules, widths, cap, watch, tables: Default::default(), others: Default::default() }
    }

    /// The table up to `cap`. The first call solves it, on every thread.
    pub fn table(&self, measure: Measure) -> Result<&Table> {
        let slot = &self.tables[measure as usize];
        if let Some(table) = slot.get() {
            return Ok(table);
        }
        let threads = rayon::current_num_threads();
        let table = Table::solve(self.rules, &self.widths, self.cap, measure, threads, &self.watch)?;
        Ok(slot.get_or_init(|| table))
    }

    /// A measure of any position.
    pub fn number(&self, lane: usize, heaps: &[usize], measure: Measure) -> Result<u64> {
        self.consult(lane, heaps, measure, |solved| match solved {
            Solved::Table(table) => Ok(table.number(lane, table.ranking.rank(heaps))),
            Solved::Under(ranking, numbers) => Ok(numbers[ranking.rank(heaps)].into()),
        })
    }

    /// The distinct lost positions one move away, end to end, in listing order.
    pub fn winning_moves(&self, lane: usize, heaps: &[usize]) -> Result<Vec<usize>> {
        self.consult(lane, heaps, Measure::Lost, |solved| match solved {
            Solved::Table(table) => {
                let lost = table.lost(lane)?;
                let (k, is_free) = (self.widths[lane], !self.rules.exact && self.rules.takes_any(heaps[0]));
                // Where moves are many, lost positions are few.
                if is_free && (lost.count as f64) < moves::count_unlimited(heaps, k) {
                    let earlier = lost
                        .positions(&table.ranking)?
                        .chunks_exact(heaps.len())
                        .take_while(|other| other[0] <= heaps[0]);
                    return Ok(earlier
                        .filter(|other| moves::is_unlimited_move(heaps, other, k))
                        .flatten()
                        .copied()
                        .collect());
                }
                self.lost_options(lane, heaps, &table.ranking, |rank| lost.has(rank))
            }
            Solved::Under(ranking, numbers) => self.lost_options(lane, heaps, ranking, |rank| numbers[rank] == 1),
        })
    }

    fn lost_options(
        &self,
        lane: usize,
        heaps: &[usize],
        ranking: &Ranking,
        is_lost: impl Fn(usize) -> bool,
    ) -> Result<Vec<usize>> {
        let (mut ranks, mut seen) = (Vec::new(), 0u64);
        if !is_lost(ranking.rank(heaps)) {
            Moves::new(ranking, self.rules, self.widths[lane]).list(heaps, &mut |option| {
                if is_lost(option.rank) {
                    memory::reserve(&mut ranks, 1)?;
                    ranks.push(option.rank);
                }
                seen += 1;
                if seen % (1 << 16) == 0 { self.watch.check().map(|()| true) } else { Ok(true) }
            })?;
        }
        ranks.sort_unstable();
        ranks.dedup();
        let mut options = memory::filled(0, (ranks.len() * heaps.len()) as u64)?;
        for (option, rank) in options.chunks_exact_mut(heaps.len()).zip(ranks) {
            ranking.unrank(rank, option);
        }
        Ok(options)
    }

    /// Gives `read` the numbers of at least the positions that play can reach from `heaps`.
    fn consult<T>(
        &self,
        lane: usize,
        heaps: &[usize],
        measure: Measure,
        read: impl FnOnce(Solved<'_>) -> Result<T>,
    ) -> Result<T> {
        let holds = |table: &Table| heaps[0] <= table.ranking.cap();
        if let Some(table) = self.tables[measure as usize].get().filter(|table| holds(table)) {
            return read(Solved::Table(table));
        }
        let other = self.others[measure as usize].read().table.clone().filter(|table| holds(table));
        if let Some(table) = other {
            return read(Solved::Table(&table));
        }
        let ranking = Ranking::under(heaps.to_vec())?;
        if let Some(table) = self.table_if_cheaper(heaps, ranking.count(), measure)? {
            return read(Solved::Table(&table));
        }
        let solver = moves::solve(&ranking, self.rules, self.widths[lane], measure, &self.watch)?;
        read(Solved::Under(&ranking, solver.numbers()))
    }

    /// Solves a table that holds `heaps`, once that costs no more than solving positions one by one has.
    fn table_if_cheaper(&self, heaps: &[usize], reachable: usize, measure: Measure) -> Result<Option<Arc<Table>>> {
        let (rules, mut others) = (self.rules, self.others[measure as usize].write());
        let mut cap = heaps[0];
        if let Some(table) = &others.table {
            if cap <= table.ranking.cap() {
                return Ok(others.table.clone());
            }
            // Tables double, so that heaps that creep up cost no more than the last of them.
            while count(rules.n, cap) < 2.0 * table.ranking.count() as f64 {
                cap += 1 + cap / (4 * rules.n);
            }
            if heaps[0] <= self.cap {
                cap = cap.min(self.cap);
            }
        }
        let moves: f64 = heaps.iter().map(|&heap| heap.min(rules.take) as f64 + 1.0).product();
        others.nanos += 500.0 + reachable as f64 * moves.min(reachable as f64);
        let cost = Table::cost(rules, &self.widths, cap, measure, 1);
        if cost.nanos > others.nanos || memory::afford((cost.kept + cost.scratch) as u64).is_err() {
            return Ok(None);
        }
        let table = Arc::new(Table::solve(rules, &self.widths, cap, measure, 1, &self.watch)?);
        *others = Others { table: Some(table), nanos: 0.0 };
        Ok(others.table.clone())
    }
}

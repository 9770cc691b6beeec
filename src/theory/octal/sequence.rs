//! The Grundy sequence of a game in normal play: solved heap by heap until its period is proved.

use super::{Rules, solver::Solver};
use crate::limits::{Result, Watch};
use crate::theory::periods::first_shift;

/// The least period of a sequence, and the first heap from which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub period: usize,
    pub preperiod: usize,
}

impl Period {
    /// How many values, from heap 0, prove this period.
    ///
    /// The Guy-Smith theorem: if no move takes more than t counters, e is at least 1, and G(n + p) = G(n) for
    /// e <= n < 2e + p + t, then that holds for every n from e. Past that range the larger part of a split is periodic
    /// and, as e is not 0, still a heap when p smaller.
    fn values_needed(self, rules: &Rules) -> usize {
        2 * self.preperiod.max(1) + 2 * self.period + rules.reach()
    }
}

#[derive(Debug)]
pub struct Sequence {
    solver: Solver,
    proved: Option<Period>,
    /// The number of heaps at which to look for a period again. It grows geometrically, so looking costs little.
    planned: usize,
}

impl Sequence {
    /// With the room that is kept for growth.
    pub const BYTES_PER_HEAP: f64 = 10.0;

    pub fn new(rules: Rules) -> Self {
        Self { solver: Solver::new(rules), proved: None, planned: 0 }
    }

    /// Makes the values known up to `last`.
    pub fn extend(&mut self, last: u64, watch: &Watch) -> Result<()> {
        while !self.knows(last) {
            let solved = self.solver.values().len();
            if solved == self.planned {
                let planned = solved + (solved / 2).max(64);
                self.solver.plan_for(planned)?;
                self.planned = planned;
            }
            // A little past `last`, since heaps that are asked for one by one are solved faster in blocks.
            let heaps = self.planned.min(solved + 4096).min((last as usize).saturating_add(16));
            self.solver.solve(heaps, watch)?;
            watch.progress(heaps as u64, last)?;
            if heaps == self.planned {
                self.prove(watch)?;
            }
        }
        Ok(())
    }

    /// The period, if the values up to `last` prove it. Later values that happen to be known play no part.
    pub fn period(&mut self, last: u64, watch: &Watch) -> Result<Option<Period>> {
        if self.solver.rules.is_unequal() {
            return Ok(None);
        }
        self.extend(last, watch)?;
        self.prove(watch)?;
        Ok(self.proved.filter(|period| period.values_needed(&self.solver.rules) as u64 - 1 <= last))
    }

    fn prove(&mut self, watch: &Watch) -> Result<()> {
        let (rules, values) = (&self.solver.rules, self.solver.values());
        if self.proved.is_none() && !rules.is_unequal() {
            let len = values.len();
            let seen = |period, matched| Period { period, preperiod: len - period - matched };
            let proves = |period, matched| seen(period, matched).values_needed(rules) <= len;
            let found = first_shift(len, len / 2, |back| values[len - 1 - back], proves, watch)?;
            self.proved = found.map(|(period, matched)| seen(period, matched));
        }
        Ok(())
    }

    #[inline]
    pub fn knows(&self, heap: u64) -> bool {
        self.proved.is_some() || heap < self.solver.values().len() as u64
    }

    /// Copies the values of the heaps from `first` on, which must be known.
    pub fn copy(&self, first: u64, mut words: &mut [u64]) {
        let (values, mut heap) = (self.solver.values(), first);
        while !words.is_empty() {
            if let Some(Period { period, preperiod }) = self.proved
                && heap >= values.len() as u64
            {
                heap = preperiod as u64 + (heap - preperiod as u64) % period as u64;
            }
            let run = &values[heap as usize..];
            let (now, later) = words.split_at_mut(run.len().min(words.len()));
            now.iter_mut().zip(run).for_each(|(word, &value)| *word = value.into());
            (heap, words) = (values.len() as u64, later);
        }
    }
}

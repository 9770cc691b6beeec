//! One measure of every position up to a cap.

use std::sync::OnceLock;

use multiversion::multiversion;

use super::Ruleset;
use super::job::{Answers, Job};
use super::layout::{Cost, Split};
use super::subset::Subset;
use crate::limits::{Result, Watch, kept, memory};
use crate::theory::impartial::Measure;
use crate::theory::ranking::{Ranking, count};

/// One measure at some widths, each a *lane*.
pub struct Table {
    pub(super) ranking: Ranking,
    /// For each lane, its job and its place among that job's widths.
    lanes: Vec<(usize, u32)>,
    answers: Vec<Answers>,
    lost: Vec<OnceLock<Result<Subset>>>,
}

/// The widths in the range where they differ: no move lowers more than `n` heaps.
fn narrowed(rules: Ruleset, widths: &[usize]) -> Vec<usize> {
    widths.iter().map(|&k| k.min(rules.n + usize::from(rules.exact))).collect()
}

impl Table {
    /// Solves every position of at most `cap`. With one thread it starts no rayon work.
    pub fn solve(
        rules: Ruleset,
        widths: &[usize],
        cap: usize,
        measure: Measure,
        threads: usize,
        watch: &Watch,
    ) -> Result<Self> {
        let cost = Self::cost(rules, widths, cap, measure, threads);
        memory::afford((cost.kept + cost.scratch) as u64)?;
        Self::solve_with(rules, widths, cap, measure, watch, &|job| job.split(threads))
    }

    pub(super) fn solve_with(
        rules: Ruleset,
        widths: &[usize],
        cap: usize,
        measure: Measure,
        watch: &Watch,
        split: &dyn Fn(Job<'_>) -> Split,
    ) -> Result<Self> {
        let (ranking, lost) = (Ranking::capped(rules.n, cap)?, widths.iter().map(|_| OnceLock::new()).collect());
        let mut table = Self { ranking, lanes: Vec::new(), answers: Vec::new(), lost };
        for job in Job::all(rules, &narrowed(rules, widths), cap, measure) {
            table.lanes.extend((0..job.widths.len()).map(|place| (table.answers.len(), place as u32)));
            table.answers.push(job.solve(&table.ranking, split(job), watch)?);
        }
        Ok(table)
    }

    pub fn cost(rules: Ruleset, widths: &[usize], cap: usize, measure: Measure, threads: usize) -> Cost {
        let positions = count(rules.n, cap).min(1e300);
        if positions > (1u64 << 60) as f64 {
            return Cost { kept: positions, scratch: 0.0, nanos: positions };
        }
        let ranking = Cost { kept: 8.0 * (rules.n - 1) as f64 * cap as f64, ..Cost::default() };
        Job::all(rules, &narrowed(rules, widths), cap, measure).map(|job| job.cost(threads)).fold(ranking, Cost::then)
    }

    /// The number of the position of this rank.
    #[inline]
    pub fn number(&self, lane: usize, rank: usize) -> u64 {
        let mut number = [0];
        self.fill(lane, rank, &mut number);
        number[0]
    }

    /// The lost positions of a table of `lost`.
    pub fn lost(&self, lane: usize) -> Result<&Subset> {
        kept(&self.lost[lane], || Subset::new(self.ranking.count(), |start, numbers| self.fill(lane, start, numbers)))
    }

    /// Writes the numbers of the ranks from `start` on.
    #[inline]
    pub fn fill(&self, lane: usize, mut start: usize, mut out: &mut [u64]) {
        let (job, place) = self.lanes[lane];
        match &self.answers[job] {
            Answers::Lost(marks, layout, widths) => {
                let mut homes = layout.homes_from(start);
                while let [home, later @ ..] = homes
                    && !out.is_empty()
                {
                    let len = later.first().map_or(out.len(), |next| out.len().min(next.start - start));
                    let (piece, rest) = out.split_at_mut(len);
                    widen(&marks[home.offset + start - home.start..], home.seat * widths + place, 1, piece);
                    (start, out, homes) = (start + len, rest, later);
                }
            }
            Answers::Numbers(numbers) => widen(&numbers[start..], 0, u64::MAX, out),
            Answers::Plain(solver) => widen(&solver.numbers()[start..], 0, u64::MAX, out),
        }
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn widen<T: Copy + Into<u64>>(numbers: &[T], shift: u32, mask: u64, out: &mut [u64]) {
    for (word, &number) in out.iter_mut().zip(numbers) {
        *word = number.into() >> shift & mask;
    }
}

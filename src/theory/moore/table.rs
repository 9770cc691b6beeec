//! One measure of every position up to a cap: which solver serves, what it costs, and its answers.

use super::reach::{AtMost, Favour, Gauge, Join, LaneBits, Length, Lost, Mex, Slots, Spare, Verdict};
use super::sweep::Split;
use super::{Ruleset, moves, sweep, unlimited};
use crate::limits::{Result, Watch, memory};
use crate::theory::impartial::{Measure, Play, Ranked};
use crate::theory::ranking::{Ranking, count};

/// The widths at which `lost` is solved at once.
const LANES: usize = 16;

/// One measure at some widths, each a *lane*.
pub struct Table {
    pub(super) ranking: Ranking,
    /// For each lane, its part and its bit there.
    lanes: Vec<(usize, u32)>,
    parts: Vec<Part>,
}

/// The answers of one solve, by rank.
enum Part {
    Lost(Vec<u8>),
    LostLanes(Vec<u16>),
    Numbers(Vec<u32>),
    Plain(Ranked),
}

/// The peak memory of a solve, and roughly its time on one thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The part of the peak that the answers keep.
    pub kept: f64,
    pub scratch: f64,
    pub nanos: f64,
}

/// The solver of one part.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Lost,
    LostLanes,
    Exact,
    ExactLanes,
    WideExact,
    Slots(usize),
    Plain,
}

impl Method {
    fn choose(rules: Ruleset, widths: &[usize], cap: usize, measure: Measure) -> Self {
        let widest = widths.iter().copied().max().unwrap_or(1);
        match (measure, rules.exact, widths.len()) {
            (Measure::Lost, false, 1) if widest <= AtMost::WIDEST => Self::Lost,
            (Measure::Lost, false, _) if widest <= AtMost::WIDEST => Self::LostLanes,
            (Measure::Lost, true, 1) if widest <= u16::WIDEST => Self::Exact,
            (Measure::Lost, true, _) if widest <= u16::WIDEST => Self::ExactLanes,
            (Measure::Lost, true, 1) if widest <= u64::WIDEST => Self::WideExact,
            (Measure::Lost, ..) => Self::Plain,
            _ if rules.n.saturating_mul(cap) >= Favour::NUMBERS => Self::Plain,
            _ => [4, 8, 16, 64].into_iter().find(|&slots| widest <= slots).map_or(Self::Plain, Self::Slots),
        }
    }

    /// The bytes of a mark and of a reach.
    fn sizes(self) -> (usize, usize) {
        match self {
            Self::Lost => (1, 1),
            Self::LostLanes => (2, LANES),
            Self::Exact => (1, 2),
            Self::ExactLanes => (2, 2 * LANES),
            Self::WideExact => (1, 8),
            Self::Slots(slots) => (4, 4 * slots),
            Self::Plain => (4, 0),
        }
    }
}

/// One part's question.
#[derive(Clone, Copy)]
struct Job<'a> {
    rules: Ruleset,
    widths: &'a [usize],
    method: Method,
}

/// The widths in the range where they differ: no move lowers more than `n` heaps.
fn narrowed(rules: Ruleset, widths: &[usize]) -> Vec<usize> {
    widths.iter().map(|&k| k.min(rules.n + usize::from(rules.exact))).collect()
}

fn jobs(rules: Ruleset, widths: &[usize], cap: usize, measure: Measure) -> impl Iterator<Item = Job<'_>> {
    widths.chunks(LANES).flat_map(move |widths| {
        let together = matches!(Method::choose(rules, widths, cap, measure), Method::LostLanes | Method::ExactLanes);
        widths.chunks(if together { LANES } else { 1 }).map(move |widths| {
            let rules = Ruleset { exact: rules.exact && widths != [1], ..rules };
            Job { rules, widths, method: Method::choose(rules, widths, cap, measure) }
        })
    })
}

impl Job<'_> {
    fn is_unlimited(self, cap: usize) -> bool {
        !self.rules.exact && self.rules.take >= cap.max(2)
    }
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
        Self::solve_with(rules, widths, cap, measure, watch, &|rules, bytes| Split::choose(rules, cap, bytes, threads))
    }

    pub(super) fn solve_with(
        rules: Ruleset,
        widths: &[usize],
        cap: usize,
        measure: Measure,
        watch: &Watch,
        split: &dyn Fn(Ruleset, usize) -> Split,
    ) -> Result<Self> {
        let mut table = Self { ranking: Ranking::capped(rules.n, cap)?, lanes: Vec::new(), parts: Vec::new() };
        for job in jobs(rules, &narrowed(rules, widths), cap, measure) {
            let solver = Solver { job, ranking: &table.ranking, split: split(job.rules, job.method.sizes().1), watch };
            table.lanes.extend((0..job.widths.len()).map(|bit| (table.parts.len(), bit as u32)));
            table.parts.push(solver.part(measure)?);
        }
        Ok(table)
    }

    pub fn cost(rules: Ruleset, widths: &[usize], cap: usize, measure: Measure, threads: usize) -> Cost {
        let (n, positions) = (rules.n, count(rules.n, cap));
        let mut cost = Cost { kept: 8.0 * (n - 1) as f64 * cap as f64, ..Cost::default() };
        if positions > u64::MAX as f64 {
            return Cost { kept: positions.min(1e300), scratch: 0.0, nanos: positions.min(1e300) };
        }
        for job in jobs(rules, &narrowed(rules, widths), cap, measure) {
            let (mark, reach) = job.method.sizes();
            let (scratch, steps) = match job.method {
                Method::Plain => (0.0, 8.0 * positions.sqrt()),
                _ if job.is_unlimited(cap) => (count(n - 1, cap) * reach as f64, n as f64),
                _ => {
                    let scratch = Split::choose(rules, cap, reach, threads).bytes(n, cap, reach, mark);
                    (scratch, (n * rules.take.min(cap / 2 + 1)) as f64 / 4.0)
                }
            };
            let is_mex = measure == Measure::Grundy && job.method != Method::Plain;
            let passes = if is_mex { 1.0 + n as f64 * rules.take.min(cap) as f64 / 64.0 } else { 1.0 };
            cost.kept += positions * mark as f64;
            cost.scratch = cost.scratch.max(scratch + if is_mex { 4.0 * positions } else { 0.0 });
            cost.nanos += positions * passes * (1.0 + steps) * (1.0 + reach as f64 / 16.0);
        }
        cost
    }

    /// The number of the position of this rank.
    #[inline]
    pub fn number(&self, lane: usize, rank: usize) -> u64 {
        let (part, bit) = self.lanes[lane];
        match &self.parts[part] {
            Part::Lost(lost) => lost[rank].into(),
            Part::LostLanes(lost) => u64::from(lost[rank] >> bit & 1),
            Part::Numbers(numbers) => numbers[rank].into(),
            Part::Plain(solver) => solver.numbers()[rank].into(),
        }
    }

    /// Writes the numbers of the ranks from `start` on.
    pub fn fill(&self, lane: usize, start: usize, out: &mut [u64]) {
        let (part, bit) = self.lanes[lane];
        match &self.parts[part] {
            Part::Lost(lost) => widen(&lost[start..], 0, 1, out),
            Part::LostLanes(lost) => widen(&lost[start..], bit, 1, out),
            Part::Numbers(numbers) => widen(&numbers[start..], 0, u64::MAX, out),
            Part::Plain(solver) => widen(&solver.numbers()[start..], 0, u64::MAX, out),
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
fn widen<T: Copy + Into<u64>>(numbers: &[T], shift: u32, mask: u64, out: &mut [u64]) {
    for (word, &number) in out.iter_mut().zip(numbers) {
        *word = number.into() >> shift & mask;
    }
}

struct Solver<'a> {
    job: Job<'a>,
    ranking: &'a Ranking,
    split: Split,
    watch: &'a Watch,
}

impl Solver<'_> {
    fn part(&self, measure: Measure) -> Result<Part> {
        let Job { rules, widths, method } = self.job;
        Ok(match method {
            Method::Lost => Part::Lost(self.lost::<AtMost, _, 1>()?),
            Method::LostLanes => Part::LostLanes(self.lost::<AtMost, _, LANES>()?),
            Method::Exact => Part::Lost(self.lost::<u16, _, 1>()?),
            Method::ExactLanes => Part::LostLanes(self.lost::<u16, _, LANES>()?),
            Method::WideExact => Part::Lost(self.lost::<u64, _, 1>()?),
            Method::Slots(_) if measure == Measure::Grundy => Part::Numbers(self.grundy()?),
            Method::Slots(_) => {
                let mut marks = self.blank()?;
                self.in_slots(Length(measure, rules.play), &mut marks)?;
                Part::Numbers(marks.into_iter().map(|mark| mark.number(measure)).collect())
            }
            Method::Plain => Part::Plain(moves::solve(self.ranking, rules, widths[0], measure, self.watch)?),
        })
    }

    fn lost<S: Spare, M: LaneBits, const LANES: usize>(&self) -> Result<Vec<M>> {
        let mut marks = self.misere_ends()?;
        self.run(Lost::<S, M, LANES>::new(self.job.widths), &mut marks)?;
        Ok(marks)
    }

    /// Each pass finds 32 more values. A position already solved is told that its options have them all.
    fn grundy(&self) -> Result<Vec<u32>> {
        const UNSOLVED: u32 = u32::MAX;
        let mut marks: Vec<u32> = self.misere_ends()?;
        let mut numbers = memory::filled(UNSOLVED, marks.len() as u64)?;
        for least in (0..).step_by(32) {
            self.in_slots(Mex, &mut marks)?;
            let mut done = true;
            for (number, mark) in numbers.iter_mut().zip(&mut marks) {
                *number = if *mark == 0 { *number } else { least + mark.trailing_zeros() };
                *mark = if *number == UNSOLVED { 0 } else { Mex::FULL };
                done &= *number != UNSOLVED;
            }
            if done {
                break;
            }
            self.watch.check()?;
        }
        Ok(numbers)
    }

    fn in_slots<V: Verdict>(&self, verdict: V, marks: &mut [V::Mark]) -> Result<()> {
        let (k, exact) = (self.job.widths[0], self.job.rules.exact);
        match self.job.method {
            Method::Slots(4) => self.run(Slots::<V, 4> { verdict, k, exact }, marks),
            Method::Slots(8) => self.run(Slots::<V, 8> { verdict, k, exact }, marks),
            Method::Slots(16) => self.run(Slots::<V, 16> { verdict, k, exact }, marks),
            _ => self.run(Slots::<V, 64> { verdict, k, exact }, marks),
        }
    }

    fn run<G: Gauge>(&self, gauge: G, marks: &mut [G::Mark]) -> Result<()> {
        if self.job.is_unlimited(self.ranking.cap()) {
            unlimited::solve(self.ranking, gauge, marks, self.watch)
        } else {
            sweep::solve(self.ranking, self.job.rules, gauge, self.split, marks, self.watch)
        }
    }

    fn blank<M: Join>(&self) -> Result<Vec<M>> {
        memory::filled(M::EMPTY, self.ranking.count() as u64)
    }

    /// Marks to start from. In misère play a position with no move is given a lost option, of Grundy value 0.
    fn misere_ends<M: LaneBits>(&self) -> Result<Vec<M>> {
        let (Job { rules, widths, .. }, mut marks) = (self.job, self.blank()?);
        let needed = |k: usize| if rules.exact { k } else { 1 };
        let most_needed = widths.iter().fold(1, |most, &k| most.max(needed(k)));
        if rules.play == Play::Misere {
            let stuck_with = |heaps| widths.iter().rev().fold(0, |lanes, &k| lanes << 1 | u16::from(heaps < needed(k)));
            let stuck: Vec<_> = (0..most_needed).map(|heaps| M::of(stuck_with(heaps))).collect();
            let mut top = vec![0; most_needed - 1];
            for turn in 1u64.. {
                marks[self.ranking.rank(&top)] = stuck[top.partition_point(|&heap| heap > 0)];
                if self.ranking.advance(&mut top).is_none() {
                    break;
                }
                if turn % (1 << 14) == 0 {
                    self.watch.check()?;
                }
            }
        }
        Ok(marks)
    }
}

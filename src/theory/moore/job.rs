//! One solve: which solver serves, what it costs, and the answers that it gives.

use super::layout::{Cost, Layout, Shape, Split};
use super::lost::{AtMost, LANES, Lost, Spare};
use super::reach::{Gauge, Join};
use super::slots::{Favour, Length, Mex, Slots, Verdict};
use super::{Ruleset, moves, sweep, unlimited};
use crate::limits::{Result, Watch, memory};
use crate::theory::impartial::{Measure, Play, Ranked};
use crate::theory::ranking::{Ranking, count};

pub enum Answers {
    /// Marks with a bit for each seat and, within it, for each of so many widths.
    Lost(Vec<u16>, Layout, u32),
    /// By rank.
    Numbers(Vec<u32>),
    Plain(Ranked),
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// `lost` in this many lanes.
    Lost(usize),
    /// `lost` at one exact width that is too great for a lane.
    WideLost,
    Slots(usize),
    Plain,
}

/// One measure, at widths that are solved together.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    rules: Ruleset,
    pub widths: &'a [usize],
    cap: usize,
    measure: Measure,
}

impl<'a> Job<'a> {
    /// The jobs that cover `widths`, in order.
    pub fn all(rules: Ruleset, widths: &'a [usize], cap: usize, measure: Measure) -> impl Iterator<Item = Self> {
        widths.chunks(LANES).flat_map(move |widths| {
            let together = Self { rules, widths, cap, measure }.method() == Method::Lost(LANES);
            widths.chunks(if together { LANES } else { 1 }).map(move |widths| {
                let rules = Ruleset { exact: rules.exact && widths != [1], ..rules };
                Self { rules, widths, cap, measure }
            })
        })
    }

    fn is_unlimited(self) -> bool {
        !self.rules.exact && self.rules.takes_any(self.cap)
    }

    fn method(self) -> Method {
        let (tuned, spread) = (self.tuned_method(), self.rules.n / self.cap.max(1));
        // Many low heaps have few distinct moves, while a sweep keeps about `spread` reaches for each position.
        let has_few_moves = || 8.0 * self.most_moves() < spread as f64 * self.shape_of(tuned).reach_bytes as f64;
        if spread > 8 && self.widths.len() == 1 && has_few_moves() { Method::Plain } else { tuned }
    }

    /// A bound on the moves from a position: each heap that is lowered has a size and an amount taken.
    fn most_moves(self) -> f64 {
        count(self.widths[0], self.cap.saturating_mul(self.rules.take.min(self.cap)))
    }

    fn tuned_method(self) -> Method {
        let widest = self.widths.iter().copied().max().unwrap_or(1);
        let in_lanes = if self.rules.exact { u16::WIDEST } else { AtMost::WIDEST };
        // One width fills the lanes only if there are blocks to seat side by side.
        let fills_lanes = self.widths.len() > 1
            || (3..=self.cap.saturating_mul(8)).contains(&self.rules.n) && self.rules.take <= 4 && !self.is_unlimited();
        match self.measure {
            Measure::Lost if widest <= in_lanes && fills_lanes => Method::Lost(LANES),
            Measure::Lost if widest <= in_lanes => Method::Lost(1),
            Measure::Lost if self.rules.exact && widest <= u64::WIDEST => Method::WideLost,
            Measure::Lost => Method::Plain,
            _ if self.rules.n.saturating_mul(self.cap) >= Favour::LENGTHS => Method::Plain,
            _ => [4, 8, 16, 64].into_iter().find(|&slots| widest <= slots).map_or(Method::Plain, Method::Slots),
        }
    }

    fn shape(self) -> Shape {
        self.shape_of(self.method())
    }

    fn shape_of(self, method: Method) -> Shape {
        let (mark_bytes, reach_bytes, seats) = match method {
            Method::WideLost => (2, 8, 1),
            Method::Lost(lanes) => (2, if self.rules.exact { 2 * lanes } else { lanes }, lanes / self.widths.len()),
            Method::Slots(slots) => (4, 4 * slots, 1),
            Method::Plain => (4, 0, 1),
        };
        Shape { mark_bytes, reach_bytes, seats }
    }

    pub fn split(self, threads: usize) -> Split {
        Split::choose(self.rules, self.cap, self.shape(), threads)
    }

    pub fn cost(self, threads: usize) -> Cost {
        let (n, shape, positions) = (self.rules.n, self.shape(), count(self.rules.n, self.cap));
        let (kept, reach) = (positions * shape.mark_bytes as f64, shape.reach_bytes as f64);
        let mut cost = match self.method() {
            Method::Plain => {
                let steps = n as f64 + 8.0 * self.most_moves().min(positions);
                return Cost { kept, scratch: 0.0, nanos: positions * steps };
            }
            _ if self.is_unlimited() => {
                let nanos = positions * (2.0 + n as f64) * (1.0 + reach / 32.0);
                Cost { kept, scratch: count(n - 1, self.cap) * reach, nanos }
            }
            _ => self.split(threads).cost(self.rules, self.cap, shape),
        };
        if self.measure == Measure::Grundy {
            cost.scratch += kept;
            cost.nanos *= 1.0 + n as f64 * self.rules.take.min(self.cap) as f64 / 48.0;
        }
        cost
    }

    pub fn solve(self, ranking: &Ranking, split: Split, watch: &Watch) -> Result<Answers> {
        let (method, measure) = (self.method(), self.measure);
        if method == Method::Plain {
            return moves::solve(ranking, self.rules, self.widths[0], measure, watch).map(Answers::Plain);
        }
        let layout = Layout::new(ranking, if self.is_unlimited() { Split::WHOLE } else { split }, self.shape().seats)?;
        let solver = Solver { job: self, ranking, layout, watch };
        match (method, self.rules.exact) {
            (Method::Lost(1), false) => solver.lost::<AtMost, 1>(),
            (Method::Lost(1), true) => solver.lost::<u16, 1>(),
            (Method::WideLost, _) => solver.lost::<u64, 1>(),
            (Method::Lost(_), false) => solver.lost::<AtMost, LANES>(),
            (Method::Lost(_), true) => solver.lost::<u16, LANES>(),
            _ if measure == Measure::Grundy => solver.grundy().map(Answers::Numbers),
            _ => {
                let (length, mut marks) = (Length::new(measure, self.rules.play), solver.blank()?);
                solver.in_slots(length, &mut marks, false)?;
                Ok(Answers::Numbers(marks.into_iter().map(|mark| length.of(mark)).collect()))
            }
        }
    }
}

struct Solver<'a> {
    job: Job<'a>,
    ranking: &'a Ranking,
    layout: Layout,
    watch: &'a Watch,
}

impl Solver<'_> {
    fn lost<S: Spare, const LEN: usize>(self) -> Result<Answers> {
        let (Job { rules, widths, .. }, mut marks) = (self.job, self.misere_ends()?);
        self.run(Lost::<S, LEN>::new(widths), &mut marks, rules.play == Play::Misere)?;
        Ok(Answers::Lost(marks, self.layout, widths.len() as u32))
    }

    /// Each pass finds 32 more values. A position already solved is told that its options have them all.
    fn grundy(&self) -> Result<Vec<u32>> {
        const UNSOLVED: u32 = u32::MAX;
        let mut marks: Vec<u32> = self.misere_ends()?;
        let mut numbers = memory::filled(UNSOLVED, marks.len() as u64)?;
        for least in (0..).step_by(32) {
            self.in_slots(Mex, &mut marks, least > 0 || self.job.rules.play == Play::Misere)?;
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

    fn in_slots<V: Verdict>(&self, verdict: V, marks: &mut [V::Mark], seeded: bool) -> Result<()> {
        let (k, exact) = (self.job.widths[0], self.job.rules.exact);
        match self.job.method() {
            Method::Slots(4) => self.run(Slots::<V, 4> { verdict, k, exact }, marks, seeded),
            Method::Slots(8) => self.run(Slots::<V, 8> { verdict, k, exact }, marks, seeded),
            Method::Slots(16) => self.run(Slots::<V, 16> { verdict, k, exact }, marks, seeded),
            _ => self.run(Slots::<V, 64> { verdict, k, exact }, marks, seeded),
        }
    }

    fn run<G: Gauge>(&self, gauge: G, marks: &mut [G::Mark], seeded: bool) -> Result<()> {
        if self.job.is_unlimited() {
            unlimited::solve(self.ranking, gauge, marks, self.watch)
        } else {
            sweep::solve(self.ranking, self.job.rules, gauge, &self.layout, (marks, seeded), self.watch)
        }
    }

    fn blank<M: Join>(&self) -> Result<Vec<M>> {
        memory::filled(M::EMPTY, self.layout.len as u64)
    }

    /// Marks to start from. In misère play a position with no move is given a lost option, of Grundy value 0.
    fn misere_ends<M: Join + From<u16>>(&self) -> Result<Vec<M>> {
        let (Job { rules, widths, .. }, mut marks) = (self.job, self.blank::<M>()?);
        if rules.play == Play::Normal {
            return Ok(marks);
        }
        let needed = |k: usize| if rules.exact { k } else { 1 };
        let stuck_with = |heaps| widths.iter().rev().fold(0, |lanes, &k| lanes << 1 | u16::from(heaps < needed(k)));
        let stuck: Vec<_> = (0..=rules.n).map(stuck_with).take_while(|&lanes| lanes != 0).collect();
        let (mut top, mut homes) = (vec![0; stuck.len() - 1], &self.layout.homes[..]);
        for turn in 1u64.. {
            let rank = self.ranking.rank(&top);
            while homes.get(1).is_some_and(|next| next.start <= rank) {
                homes = &homes[1..];
            }
            let lanes = stuck[top.partition_point(|&heap| heap > 0)] << (homes[0].seat * widths.len() as u32);
            let mark = &mut marks[homes[0].offset + rank - homes[0].start];
            *mark = mark.join(lanes.into());
            if self.ranking.advance(&mut top).is_none() {
                break;
            }
            if turn % (1 << 14) == 0 {
                self.watch.check()?;
            }
        }
        Ok(marks)
    }
}

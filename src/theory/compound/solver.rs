//! Solving a compound without listing the product of its components' options.
//!
//! A position is its components in ascending order, and a move is made in steps, from the smallest component to the
//! largest. A step lowers a component, so after sorting again the components still to move are where they were. A
//! half-made move is therefore an ordinary position and a *level*, the place of the next component to move, and a
//! summary of where it can end is the merger of a few summaries at the next level. Those agree with it in every
//! component after its level, so in rank order each level's table is small, and is reused.

use super::summary::{Best, Seen, Summary};
use super::{Components, Compound, Ends, Join, Multisets};
use crate::limits::{Result, Watch, fail, memory};
use crate::theory::impartial::Measure;

impl Compound {
    /// A measure of every multiset of components, by rank.
    pub fn solve(self, measure: Measure, parts: &Components, ranks: &Multisets, watch: &Watch) -> Result<Vec<u32>> {
        let mut numbers = memory::filled(0, ranks.count() as u64)?;
        let job = Job { rules: self, parts, ranks, at_end: measure.at_end(self.play) as u32, watch };
        let fits = match measure {
            Measure::Lost => job.run(Best::<{ Measure::Lost as usize }>(self.play), &mut numbers)?,
            Measure::Remoteness => job.run(Best::<{ Measure::Remoteness as usize }>(self.play), &mut numbers)?,
            Measure::Suspense => job.run(Best::<{ Measure::Suspense as usize }>(self.play), &mut numbers)?,
            Measure::Grundy => {
                let (mut fits, mut width) = (job.run(Seen::<true>(1), &mut numbers)?, 1);
                while !fits {
                    width *= 2;
                    fits = job.run(Seen::<false>(width), &mut numbers)?;
                }
                fits
            }
        };
        if !fits {
            fail!("play lasts more than {} moves", u32::MAX);
        }
        Ok(numbers)
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    rules: Compound,
    parts: &'a Components,
    ranks: &'a Multisets,
    at_end: u32,
    watch: &'a Watch,
}

/// Positions that differ only in their smallest component. They are solved together.
struct Line {
    /// The components; the first is not used.
    members: Vec<usize>,
    /// For each place, what the components from place 1 up to but not including it add to the rank.
    before: Vec<usize>,
    /// The same, if each of them stood one place later.
    shifted: Vec<usize>,
}

impl Job<'_> {
    /// Fills `numbers`, unless one does not fit the summary.
    fn run<S: Summary>(self, summary: S, numbers: &mut [u32]) -> Result<bool> {
        let (size, kinds, width) = (self.ranks.size(), self.parts.count(), summary.width());
        let table = |count: usize| memory::filled(S::EMPTY, (count as u64).saturating_mul(width as u64));
        // From level 1. In a disjunctive compound one step is a whole move.
        let halfway = if self.rules.join == Join::Disjunctive { 0 } else { size - 1 };
        let levels = (0..halfway).map(|place| table(self.ranks.weight(place, kinds))).collect::<Result<_>>()?;
        let mut solver = Solver { job: self, summary, numbers, levels, options: table(kinds)?, work: 0 };
        let mut line = Line { members: vec![0; size], before: vec![0; size + 1], shifted: vec![0; size] };
        loop {
            let last = line.members.get(1).copied().unwrap_or(kinds - 1);
            // Only the last position of a line can reach the others by a step above level 0.
            if !solver.solve(&line, 0, last)? || !solver.solve(&line, last, last + 1)? {
                return Ok(false);
            }
            let bound = |place: usize| line.members.get(place + 1).copied().unwrap_or(kinds - 1);
            let Some(raised) = (1..size).find(|&place| line.members[place] < bound(place)) else { return Ok(true) };
            line.members[raised] += 1;
            line.members[..raised].fill(0);
            for place in 1..size {
                line.before[place + 1] = line.before[place] + self.ranks.weight(place, line.members[place]);
            }
            for place in 2..size {
                line.shifted[place] = line.shifted[place - 1] + self.ranks.weight(place, line.members[place - 1]);
            }
        }
    }
}

struct Solver<'a, S> {
    job: Job<'a>,
    summary: S,
    numbers: &'a mut [u32],
    /// At `levels[level - 1]`, by the rank of the components before the level: where a move can end from there.
    levels: Vec<Vec<u64>>,
    /// For each position of the line: where a move can end if it starts at the level in hand or, unless the compound
    /// is conjunctive, at a later one.
    options: Vec<u64>,
    work: usize,
}

impl<S: Summary> Solver<'_, S> {
    /// Solves the positions of `line` whose smallest component is in `from..to`.
    fn solve(&mut self, line: &Line, from: usize, to: usize) -> Result<bool> {
        let Job { rules, parts, ranks, .. } = self.job;
        let (size, width) = (ranks.size(), self.summary.width());
        let words = from * width..to * width;
        self.options[words.clone()].fill(S::EMPTY);
        for level in (1..size).rev() {
            // Equal components have the same whole moves.
            if rules.join == Join::Disjunctive && level > 1 && line.members[level - 1] == line.members[level] {
                continue;
            }
            let options = parts.options(line.members[level]);
            if rules.join == Join::Conjunctive && !options.is_empty() {
                self.options[words.clone()].fill(S::EMPTY);
            }
            for &option in options {
                self.step(line, level, option as usize, from, to);
            }
            if let Some(table) = self.levels.get_mut(level - 1) {
                table[line.before[level] * width..][words.clone()].copy_from_slice(&self.options[words.clone()]);
            }
            self.spend((1 + options.len()) * (1 + words.len()), line)?;
        }
        for first in from..to {
            let Some(number) = self.finish(line, first) else { return Ok(false) };
            self.numbers[line.before[size] + first] = number;
            // A move may also end here: the later components are left alone, or have all ended.
            if rules.join == Join::Selective || line.before[size] == 0 {
                for (table, before) in self.levels.iter_mut().zip(&line.before[1..]) {
                    self.summary.add(&mut table[(before + first) * width..][..width], number);
                }
            }
            self.spend((size + parts.options(first).len()) * width, line)?;
        }
        Ok(true)
    }

    /// Merges in the moves that lower the component at `level` to `option`.
    #[inline]
    fn step(&mut self, line: &Line, level: usize, option: usize, from: usize, to: usize) {
        let (ranks, summary, width) = (self.job.ranks, self.summary, self.summary.width());
        let place = 1 + line.members[1..level].partition_point(|&member| member <= option);
        let base = line.before[place] + line.shifted[level] - line.shifted[place];
        // Up to `split` the first component stays the smallest; from there on the lowered one is.
        let split = (option + 1).clamp(from, to);
        let start = base + ranks.weight(place, option);
        let run = start + from..start + split;
        let passed = (split..to).map(|first| base + option + ranks.weight(1, first));
        let (low, high) = self.options[from * width..to * width].split_at_mut((split - from) * width);
        if let Some(table) = self.levels.get(level) {
            merge::<S>(low, table.get(run.start * width..run.end * width).unwrap_or_default());
            high.chunks_exact_mut(width).zip(passed).for_each(|(into, at)| merge::<S>(into, &table[at * width..]));
        } else {
            let numbers = &self.numbers[line.before[ranks.size()] - line.before[level + 1]..];
            let run = numbers.get(run).unwrap_or_default();
            low.chunks_exact_mut(width).zip(run).for_each(|(into, &number)| summary.add(into, number));
            high.chunks_exact_mut(width).zip(passed).for_each(|(into, at)| summary.add(into, numbers[at]));
        }
    }

    /// Merges in the moves of the smallest component, and gives the position's number.
    #[inline]
    fn finish(&mut self, line: &Line, first: usize) -> Option<u32> {
        let Job { rules, parts, ranks, at_end, .. } = self.job;
        let (options, width, start) = (parts.options(first), self.summary.width(), line.before[ranks.size()]);
        if options.is_empty() && (rules.ends == Ends::First || start == 0) {
            return Some(at_end);
        }
        let into = &mut self.options[first * width..][..width];
        if rules.join == Join::Conjunctive && !options.is_empty() {
            into.fill(S::EMPTY);
        }
        match self.levels.first() {
            Some(table) => options.iter().for_each(|&option| merge::<S>(into, &table[option as usize * width..])),
            None => options.iter().for_each(|&option| self.summary.add(into, self.numbers[start + option as usize])),
        }
        self.summary.verdict(into)
    }

    #[inline]
    fn spend(&mut self, work: usize, line: &Line) -> Result<()> {
        self.work += work;
        if self.work >= 1 << 18 {
            self.work = 0;
            self.job.watch.progress(line.before[line.members.len()] as u64, self.numbers.len() as u64)?;
        }
        Ok(())
    }
}

#[inline]
fn merge<S: Summary>(into: &mut [u64], from: &[u64]) {
    into.iter_mut().zip(from).for_each(|(into, &from)| *into = S::merged(*into, from));
}

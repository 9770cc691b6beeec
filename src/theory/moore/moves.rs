//! The moves, listed one by one, and the plain solver that reads them.

use smallvec::{SmallVec, smallvec};

use super::Ruleset;
use crate::limits::{Result, Watch, deeper};
use crate::theory::impartial::{Measure, Ranked};
use crate::theory::ranking::{Ranking, count};

/// Lists the moves from a position. Under a ranking that has one cap, it may have fewer heaps than the ranking.
pub struct Moves<'a> {
    ranking: &'a Ranking,
    take: usize,
    /// How many heaps a move lowers, at least and at most.
    widths: (usize, usize),
    /// What the move leaves, largest first, and its rank.
    pub heaps: Vec<usize>,
    pub rank: usize,
    /// The places that the move lowered, from the small end.
    pub places: Vec<usize>,
}

impl<'a> Moves<'a> {
    pub fn new(ranking: &'a Ranking, rules: Ruleset, k: usize) -> Self {
        let widths = (if rules.exact { k } else { 1 }, k);
        Self { ranking, take: rules.take, widths, heaps: Vec::new(), rank: 0, places: Vec::new() }
    }

    /// Shows `visit` each move from `heaps` for as long as it answers true. Different moves may leave the same heaps.
    pub fn list(&mut self, heaps: &[usize], visit: &mut impl FnMut(&Self) -> Result<bool>) -> Result<()> {
        heaps.clone_into(&mut self.heaps);
        self.rank = heaps.iter().rev().zip(1..).map(|(&heap, places)| self.ranking.below(places, heap)).sum();
        self.places.clear();
        self.lower_one_of(heaps, heaps.len(), self.take, visit).map(drop)
    }

    /// Extends the move by one of the first `len` heaps, which it has not yet disturbed. Equal heaps are alike, so
    /// they are lowered from the small end and by ever less: `taken` is what the heap at `len` lost.
    fn lower_one_of(
        &mut self,
        from: &[usize],
        len: usize,
        taken: usize,
        visit: &mut impl FnMut(&Self) -> Result<bool>,
    ) -> Result<bool> {
        let still_needed = self.widths.0.saturating_sub(self.places.len() + 1);
        for place in (still_needed..len).rev() {
            let most = match from.get(place + 1) {
                Some(&next) if next == from[place] && place + 1 < len => continue,
                Some(&next) if next == from[place] => taken,
                _ => self.take,
            };
            let (rank, mut at) = (self.rank, place);
            self.places.push(place);
            for taken in 1..=most.min(from[place]) {
                while self.heaps.get(at + 1) == Some(&self.heaps[at]) {
                    at += 1;
                }
                self.heaps[at] -= 1;
                self.rank -= self.ranking.block(from.len() - at - 1, self.heaps[at]);
                let width = self.places.len();
                let go_on = (width < self.widths.0 || visit(self)?)
                    && match width {
                        _ if width == self.widths.1 => true,
                        ..32 => self.lower_one_of(from, place, taken, visit)?,
                        _ => deeper(|| self.lower_one_of(from, place, taken, visit))?,
                    };
                if !go_on {
                    return Ok(false);
                }
            }
            self.places.pop();
            self.heaps.copy_within(place..at, place + 1);
            (self.heaps[place], self.rank) = (from[place], rank);
        }
        Ok(true)
    }
}

/// How many moves `Moves` lists, if they take any amounts from 1 to `k` of `heaps`.
pub fn count_unlimited(heaps: &[usize], k: usize) -> f64 {
    let mut by_width: SmallVec<[f64; 16]> = smallvec![0.0; 1 + k.min(heaps.len())];
    by_width[0] = 1.0;
    for equal in heaps.chunk_by(|a, b| a == b).filter(|equal| equal[0] > 0) {
        for width in (1..by_width.len()).rev() {
            let ways = |lowered: usize| by_width[width - lowered] * count(lowered, equal[0] - 1);
            by_width[width] += (1..=equal.len().min(width)).map(ways).sum::<f64>();
        }
    }
    by_width[1..].iter().sum()
}

/// Whether taking any amounts from 1 to `k` heaps leads `from` one position `to` another. The heaps that they have in
/// common can be left alone, and the others lowered in order.
#[inline]
pub fn is_unlimited_move(from: &[usize], to: &[usize], k: usize) -> bool {
    if from.iter().zip(to).any(|(before, after)| after > before) {
        return false;
    }
    let mut unmatched = to.iter().peekable();
    let is_lowered = |heap: &&usize| {
        while unmatched.next_if(|other| other > heap).is_some() {}
        unmatched.next_if(|other| other == heap).is_none()
    };
    (1..=k).contains(&from.iter().filter(is_lowered).count())
}

/// Solves every position of `ranking` by reading each of its options.
pub fn solve(ranking: &Ranking, rules: Ruleset, k: usize, measure: Measure, watch: &Watch) -> Result<Ranked> {
    let (mut solver, mut moves) = (Ranked::new(measure, rules.play), Moves::new(ranking, rules, k));
    let mut heaps = vec![0; rules.n];
    solver.solve(ranking.count() as u64, watch, |_, options| {
        moves.list(&heaps, &mut |option| {
            options.push(option.rank);
            options.check().map(|()| !options.are_enough())
        })?;
        ranking.advance(&mut heaps);
        Ok(())
    })?;
    Ok(solver)
}

//! Sets of values: the undominated ones, antichains, and all that are born by a day.

use rayon::prelude::*;

use super::node::Node;
use super::{Game, Player, Store, work::Work};
use crate::limits::{Result, fail, memory};

impl Store {
    /// The undominated values, in listing order.
    pub fn maximal(&self, games: &[Game]) -> Result<Vec<Game>> {
        let mut nodes = self.nodes(games);
        self.work().drop_dominated(&mut nodes, Player::Left)?;
        nodes.sort_by(|a, b| self.tables().listing_order(a, b));
        Ok(nodes.iter().map(|node| node.game()).collect())
    }

    /// All values born by `day`, in listing order.
    pub fn born_by(&self, day: i64) -> Result<Vec<Game>> {
        match day {
            ..0 => fail!("`born_by` takes a day from 0 to 3, not {day}"),
            0 => return Ok(vec![Game::ZERO]),
            4.. => fail!("`born_by` takes a day from 0 to 3, not {day}: more than 10^28 values are born by day 4"),
            _ => {}
        }
        // Dominated options do not matter, so each side is an antichain of earlier values.
        let mut sides = vec![Vec::new()];
        self.antichains(&self.born_by(day - 1)?, usize::MAX, |side| {
            sides.push(side.to_vec());
            Ok(())
        })?;
        let games = sides.iter().flat_map(|lefts| sides.iter().map(|rights| self.game(lefts, rights)));
        let mut games = games.collect::<Result<Vec<_>>>()?;
        games.sort_unstable_by_key(|game| game.0);
        games.dedup();
        games.sort_by(|&a, &b| self.listing_order(a, b));
        Ok(games)
    }

    /// Visits the antichains of 1 to `most` members: smaller ones first, and then in the order of their places.
    pub fn antichains(&self, games: &[Game], most: usize, mut visit: impl FnMut(&[Game]) -> Result<()>) -> Result<()> {
        if most == 0 {
            return Ok(());
        }
        games.chunks(1).try_for_each(&mut visit)?;
        if most == 1 {
            return Ok(());
        }
        let mut work = self.work();
        let confused = self.confused_with_later(&self.nodes(games))?;
        let mut search = Search { games, confused, chosen: Vec::new(), visit, found: true };
        let all = vec![u64::MAX; games.len().div_ceil(64)];
        for size in 2..=most {
            if !std::mem::take(&mut search.found) {
                break;
            }
            search.extend(&mut work, &all, size)?;
        }
        Ok(())
    }

    /// For each game, a row with a bit for each later one that it is incomparable with.
    fn confused_with_later(&self, nodes: &[Node<'_>]) -> Result<Vec<u64>> {
        let width = nodes.len().div_ceil(64).max(1);
        let mut rows = memory::filled(0, (nodes.len() as u64).saturating_mul(width as u64))?;
        // A short list is one task, which stays on this thread.
        rows.par_chunks_mut(width).with_min_len(32).enumerate().try_for_each(|(first, row)| {
            let (mut work, a) = (self.work(), nodes[first]);
            for (second, b) in nodes.iter().enumerate().skip(first + 1) {
                let confused = !work.at_most(a, b)? && !work.at_most(b, a)?;
                row[second / 64] |= u64::from(confused) << (second % 64);
            }
            self.watch.check()
        })?;
        Ok(rows)
    }
}

struct Search<'a, F> {
    games: &'a [Game],
    confused: Vec<u64>,
    chosen: Vec<Game>,
    visit: F,
    found: bool,
}

impl<F: FnMut(&[Game]) -> Result<()>> Search<'_, F> {
    /// Visits each way to add `more` of the `candidates` to those chosen.
    fn extend(&mut self, work: &mut Work<'_>, candidates: &[u64], more: usize) -> Result<()> {
        let mut next = Vec::new();
        for (word, mut bits) in candidates.iter().copied().enumerate() {
            while bits != 0 {
                let place = word * 64 + bits.trailing_zeros() as usize;
                let Some(&game) = self.games.get(place) else { break };
                bits &= bits - 1;
                self.chosen.push(game);
                if more == 1 {
                    self.found = true;
                    work.step()?;
                    (self.visit)(&self.chosen)?;
                } else {
                    next.clear();
                    next.extend(candidates.iter().zip(&self.confused[place * candidates.len()..]).map(|(a, b)| a & b));
                    work.descend(|work| self.extend(work, &next, more - 1))?;
                }
                self.chosen.pop();
            }
        }
        Ok(())
    }
}

//! Playing a board out when Left picks the part to move in by a rule.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::node::{Node, Nodes};
use super::{Game, Player, Store, dyadic::Dyadic, work::Work};
use crate::limits::Result;
use crate::theory::Fraction;

impl Store {
    /// The final score when Left starts and always moves in the first part of highest `rank` that is not a number,
    /// both sides otherwise playing best.
    pub fn played(&self, board: &[Game], rank: impl Fn(Game) -> usize) -> Result<Fraction> {
        let mut play = Play { rank, scores: HashMap::default() };
        Ok(play.score(&mut self.work(), &self.nodes(board), Player::Left)?.fraction())
    }
}

struct Play<F> {
    rank: F,
    /// By the mover and the parts that are not numbers.
    scores: HashMap<(Player, SmallVec<[u32; 6]>), Dyadic>,
}

impl<F: Fn(Game) -> usize> Play<F> {
    fn score<'s>(&mut self, work: &mut Work<'s>, board: &[Node<'s>], mover: Player) -> Result<Dyadic> {
        let mut numbers = board.iter().filter_map(|part| part.number());
        let settled = numbers.try_fold(Dyadic::ZERO, |total, number| (total + number).checked())?;
        let mut live: Nodes<'s> = board.iter().copied().filter(|part| part.number().is_none()).collect();
        if live.is_empty() {
            return Ok(settled);
        }
        let key = (mover, live.iter().map(|part| part.id).collect());
        let score = match self.scores.get(&key) {
            Some(&known) => known,
            None => {
                let score = work.descend(|work| self.best_move(work, &mut live, mover))?;
                self.scores.insert(key, score);
                score
            }
        };
        (settled + score).checked()
    }

    fn best_move<'s>(&mut self, work: &mut Work<'s>, live: &mut [Node<'s>], mover: Player) -> Result<Dyadic> {
        let places = match mover {
            Player::Left => {
                let highest = (0..live.len()).rev().max_by_key(|&place| (self.rank)(live[place].game())).unwrap_or(0);
                highest..highest + 1
            }
            Player::Right => 0..live.len(),
        };
        let mut best = None;
        for place in places {
            let (part, mut options) = (live[place], Nodes::new());
            work.map_options(part, mover, &mut options, |_, option| Ok(option))?;
            for option in options {
                live[place] = option;
                best = best.max(Some(self.score(work, live, mover.opponent())?.to(mover)));
            }
            live[place] = part;
        }
        Ok(best.expect("both players can move in what is not a number").to(mover))
    }
}

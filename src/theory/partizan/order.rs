//! The partial order of games.

use super::Player::{self, Left, Right};
use super::closed::Closed;
use super::node::{DRAFT, Node, pair};
use super::work::Work;
use crate::limits::Result;

/// A comparison is remembered if it took this many steps. Shorter ones are quicker to repeat than to store.
const WORTH_KEEPING: u64 = 24;
/// Most comparisons end within this many steps, which are taken without looking in the memo.
const UNAIDED: u64 = 16;

/// Whether a glance proves `a <= b`, and whether it refutes it. It has no branch to mispredict.
#[inline]
fn at_a_glance(a: Node<'_>, b: Node<'_>) -> (bool, bool) {
    let (proved, refuted) = a.sketch.verdict(b.sketch);
    let ([a_left, a_right], [b_left, b_right]) = (a.rough_stops, b.rough_stops);
    (proved | (a_left < b_right) | (a == b), refuted | (a_left > b_left) | (a_right > b_right))
}

impl<'s> Work<'s> {
    #[inline]
    pub fn at_most(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        self.unaided_until = self.steps + UNAIDED;
        self.compare(a, b)
    }

    /// Whether `player` likes `a` at least as much as `b`.
    #[inline]
    pub fn prefers(&mut self, player: Player, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        if player == Left { self.at_most(b, a) } else { self.at_most(a, b) }
    }

    #[inline]
    fn compare(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        match at_a_glance(a, b) {
            (false, false) => self.search(a, b),
            (proved, _) => Ok(proved),
        }
    }

    /// `a <= b`, where a glance does not tell.
    fn search(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        if let Some((a, b)) = a.closed.zip(b.closed) {
            return Ok(a.at_most(*b));
        }
        if self.steps >= self.unaided_until || !(a.lists_options() && b.lists_options()) {
            return self.remembered(a, b);
        }
        self.step()?;
        self.by_definition(a, b)
    }

    #[inline(never)]
    fn remembered(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        if a.stop(Left) < b.stop(Right) {
            return Ok(true);
        }
        if a.stop(Left) > b.stop(Left) || a.stop(Right) > b.stop(Right) {
            return Ok(false);
        }
        let (a, b) = (self.nearer_star(a, b)?, self.nearer_star(b, a)?);
        let (key, drafted) = (pair(a, b), a.id == DRAFT || b.id == DRAFT);
        let known = match &self.with_draft {
            _ if !drafted => self.tables.comparisons.get(key).map(|answer| answer == 1),
            answers => answers.as_ref().and_then(|answers| answers.get(&key).copied()),
        };
        if let Some(answer) = known {
            return Ok(answer);
        }
        let start = self.steps;
        let answer = self.descend(|work| work.by_definition(a, b))?;
        if self.steps - start >= WORTH_KEEPING {
            if drafted {
                self.with_draft.get_or_insert_default().insert(key, answer);
            } else {
                self.tables.comparisons.insert(key, answer.into())?;
            }
        }
        Ok(answer)
    }

    /// `a <= b` unless Left has a move in `a` to at least `b`, or Right has one in `b` to at most `a`.
    #[inline]
    fn by_definition(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        // A glance at every move first saves searching the earlier ones when a later one plainly wins.
        let plain_wins = a.listed(Left).iter().filter(|option| at_a_glance(b, option).0).count()
            + b.listed(Right).iter().filter(|option| at_a_glance(option, a).0).count();
        Ok(plain_wins == 0
            && self.find_option(a, Left, |work, option| work.compare(b, option))?.is_none()
            && self.find_option(b, Right, |work, option| work.compare(option, a))?.is_none())
    }

    /// All stars that are remote for a game compare with it alike, so a small one stands in for a huge one.
    #[inline]
    fn nearer_star<'a>(&self, node: Node<'a>, other: Node<'_>) -> Result<Node<'a>>
    where
        's: 'a,
    {
        match node.closed {
            Some(&closed) if closed.ups == 0 && closed.nimber.saturating_sub(2) > other.birthday => {
                self.tables.forms.closed(Closed { nimber: other.birthday + 2, ..closed })
            }
            _ => Ok(node),
        }
    }
}

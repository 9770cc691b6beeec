//! The partial order of games.

use super::Player::{self, Left, Right};
use super::closed::Closed;
use super::node::{DRAFT, Node, pair};
use super::work::Work;
use crate::limits::Result;

/// A comparison is remembered if it took this many steps. Shorter ones are quicker to repeat than to store.
const WORTH_KEEPING: u64 = 24;

/// Whether `a <= b`, if that shows without looking at options.
#[inline]
fn at_a_glance(a: Node<'_>, b: Node<'_>) -> Option<bool> {
    if a.stop(Left) > b.stop(Left) || a.stop(Right) > b.stop(Right) {
        return Some(false);
    }
    if a.stop(Left) < b.stop(Right) || a == b {
        return Some(true);
    }
    a.closed.zip(b.closed).map(|(a, b)| a.at_most(*b))
}

impl<'s> Work<'s> {
    #[inline]
    pub fn at_most(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        match at_a_glance(a, b) {
            Some(answer) => Ok(answer),
            None => self.remembered(a, b),
        }
    }

    /// Whether `player` likes `a` at least as much as `b`.
    #[inline]
    pub fn prefers(&mut self, player: Player, a: Node<'_>, b: Node<'_>) -> Result<bool> {
        if player == Left { self.at_most(b, a) } else { self.at_most(a, b) }
    }

    fn remembered(&mut self, a: Node<'_>, b: Node<'_>) -> Result<bool> {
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
        Ok(self.find_option(a, Left, |work, option| work.at_most(b, option))?.is_none()
            && self.find_option(b, Right, |work, option| work.at_most(option, a))?.is_none())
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

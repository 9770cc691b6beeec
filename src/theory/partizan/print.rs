//! Writing values in CGSuite's notation.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::Player::{self, Left, Right};
use super::{closed::Closed, dyadic::Dyadic, node::Node, work::Work};
use crate::limits::{Result, fail, memory};

/// The longest text of one value. Shared options can make the text exponentially longer than the value.
const MOST_BYTES: usize = 64 << 20;
/// The longest run of bars. Deeper games take braces, so that their text grows only as they do.
const MOST_BARS: usize = 4;
/// Finding what a tiny is the tiny of takes a sum, which at every level of a deep game would be quadratic.
const LATEST_TINY: u64 = 56;

enum Notation<'s> {
    Closed(Closed),
    /// `+-` and Left's options.
    Switch,
    /// A number plus the tiny, if Left's, or the miny of a game.
    Tiny(Dyadic, Player, Node<'s>),
    Options,
}

#[derive(Default)]
struct Page {
    text: String,
    /// Where long values stand, to be copied if they come again.
    written: HashMap<u32, Range<usize>>,
}

impl Page {
    fn make_room(&mut self, more: usize) -> Result<()> {
        if self.text.len() + more > MOST_BYTES {
            fail!("a value is too long to write: its text passes the limit of {} MiB", MOST_BYTES >> 20);
        }
        memory::afford((self.text.len() + more) as u64)
    }

    fn closed(&mut self, closed: Closed) {
        write!(self.text, "{closed}").expect("a string takes any text");
    }
}

impl<'s> Work<'s> {
    pub fn print(&mut self, node: Node<'s>) -> Result<String> {
        let mut page = Page::default();
        self.write(node, &mut page)?;
        Ok(page.text)
    }

    fn notation(&mut self, node: Node<'s>) -> Result<Notation<'s>> {
        if let Some(&closed) = node.closed {
            return Ok(Notation::Closed(closed));
        }
        if node.stop(Left) == -node.stop(Right) && self.negative(node)? == node {
            return Ok(Notation::Switch);
        }
        for player in Player::BOTH {
            if let ([base], [threat]) = (node.listed(player), node.listed(player.opponent()))
                && let Some(number) = base.number()
                && let ([answer], [carried_out]) = (threat.listed(player), threat.listed(player.opponent()))
                && answer == base
                && carried_out.stop(player).to(player) < number.to(player)
                && let Some(size) = self.distance(number, carried_out, player)?
            {
                return Ok(Notation::Tiny(number, player, size));
            }
        }
        Ok(Notation::Options)
    }

    /// How much worse than `number` a game is for `player`, if that is quick to find and cannot overflow.
    fn distance(&mut self, number: Dyadic, node: Node<'s>, player: Player) -> Result<Option<Node<'s>>> {
        let difference = match node.closed {
            Some(closed) => closed.plus((-number).into()).ok().map(|closed| self.tables.forms.closed(closed)),
            None if node.birthday.saturating_add(number.birthday()) <= LATEST_TINY => {
                Some(self.sum(node, self.tables.forms.closed((-number).into())?))
            }
            None => None,
        };
        difference.map(|gain| if player == Left { self.negative(gain?) } else { gain }).transpose()
    }

    fn write(&mut self, node: Node<'s>, page: &mut Page) -> Result<()> {
        let earlier = page.written.get(&node.id).cloned();
        page.make_room(earlier.as_ref().map_or(0, Range::len))?;
        let start = page.text.len();
        match earlier {
            Some(earlier) => page.text.extend_from_within(earlier),
            None => self.descend(|work| work.write_anew(node, page))?,
        }
        if page.text.len() - start > 256 {
            page.written.insert(node.id, start..page.text.len());
        }
        Ok(())
    }

    fn write_anew(&mut self, node: Node<'s>, page: &mut Page) -> Result<()> {
        let closer = match self.notation(node)? {
            Notation::Closed(closed) => {
                page.closed(closed);
                ""
            }
            Notation::Switch => {
                let bare = match node.listed(Left) {
                    [only] => only.number().is_some() || matches!(self.notation(only)?, Notation::Options),
                    _ => false,
                };
                page.text += if bare { "+-" } else { "+-(" };
                self.write_list(node, Left, page)?;
                if bare { "" } else { ")" }
            }
            Notation::Tiny(number, player, size) => {
                if number != Dyadic::ZERO {
                    page.closed(number.into());
                }
                page.text += if player == Left { "Tiny(" } else { "Miny(" };
                self.write(size, page)?;
                ")"
            }
            Notation::Options => {
                page.text += "{";
                self.write_sides(node, page)?;
                "}"
            }
        };
        page.text += closer;
        Ok(())
    }

    fn write_list(&mut self, node: Node<'s>, player: Player, page: &mut Page) -> Result<()> {
        for (place, option) in self.tables.options(node, player)?.into_iter().enumerate() {
            page.text += if place == 0 { "" } else { "," };
            self.write(self.tables.forms.get(option), page)?;
        }
        Ok(())
    }

    /// Writes `lefts|rights`. An only option goes without braces, under a longer run of bars.
    fn write_sides(&mut self, node: Node<'s>, page: &mut Page) -> Result<()> {
        let mut inner = [0; 2];
        for player in Player::BOTH {
            inner[player as usize] = self.bars(node.listed(player), MOST_BARS - 1)?.unwrap_or(0);
        }
        for player in Player::BOTH {
            if player == Right {
                page.text.extend(std::iter::repeat_n('|', 1 + inner[0].max(inner[1])));
            }
            match inner[player as usize] {
                0 => self.write_list(node, player, page)?,
                _ => self.write_sides(node.listed(player)[0], page)?,
            }
        }
        Ok(())
    }

    /// The longest run of bars that a side takes without braces, if that is at most `most`.
    fn bars(&mut self, side: &[Node<'s>], most: usize) -> Result<Option<usize>> {
        match side {
            [only] if matches!(self.notation(only)?, Notation::Options) => {
                let Some(most) = most.checked_sub(1) else { return Ok(None) };
                let inner = self.bars(only.listed(Left), most)?.zip(self.bars(only.listed(Right), most)?);
                Ok(inner.map(|(left, right)| 1 + left.max(right)))
            }
            _ => Ok(Some(0)),
        }
    }
}

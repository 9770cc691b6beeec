//! Listing order: by birthday, then by the sorted Left options, then by the sorted Right options.

use std::cmp::Ordering;

use super::closed::Closed;
use super::node::Node;
use super::work::afford_forms;
use super::{Game, Player, Tables};
use crate::limits::{Result, deeper};

/// A value that need not be interned, so that comparing cannot fail.
#[derive(Clone, Copy, PartialEq)]
enum Entry<'s> {
    Closed(Closed),
    General(Node<'s>),
}

impl<'s> Entry<'s> {
    fn of(node: Node<'s>) -> Self {
        node.closed.map_or(Self::General(node), |closed| Self::Closed(*closed))
    }

    fn birthday(self) -> u64 {
        match self {
            Self::Closed(closed) => closed.birthday(),
            Self::General(node) => node.birthday,
        }
    }
}

impl Tables {
    pub fn listing_order(&self, a: Node<'_>, b: Node<'_>) -> Ordering {
        let (mut a, mut b) = (Entry::of(a), Entry::of(b));
        // Two different values are ordered as the first two options in which they differ.
        'differing: while a != b {
            if a.birthday() != b.birthday() {
                return a.birthday().cmp(&b.birthday());
            }
            if let (Entry::Closed(a), Entry::Closed(b)) = (&mut a, &mut b)
                && a.ups.signum() == b.ups.signum()
            {
                // Long runs of ups would only shorten together, and two steps leave the nimbers as they were.
                let shared = a.ups.signum() * ((a.ups.abs().min(b.ups.abs()) - 2).max(0) & !1);
                (a.ups, b.ups) = (a.ups - shared, b.ups - shared);
            }
            for player in Player::BOTH {
                let (mut of_a, mut of_b) = (self.entries(a, player), self.entries(b, player));
                loop {
                    match (of_a.next(), of_b.next()) {
                        (None, None) => break,
                        (Some(x), Some(y)) if x == y => {}
                        (Some(x), Some(y)) => {
                            (a, b) = (x, y);
                            continue 'differing;
                        }
                        (x, y) => return x.is_some().cmp(&y.is_some()),
                    }
                }
            }
        }
        Ordering::Equal
    }

    fn entries<'s>(&'s self, entry: Entry<'s>, player: Player) -> impl Iterator<Item = Entry<'s>> {
        let (closed, general) = match entry {
            Entry::Closed(closed) => (Some(closed.options(player)), &[][..]),
            Entry::General(node) => (None, self.sorted_options(node, player)),
        };
        let general = general.iter().map(|&game| Entry::of(self.forms.get(game)));
        closed.into_iter().flatten().map(Entry::Closed).chain(general)
    }

    /// The options of a game with no closed form.
    fn sorted_options(&self, node: Node<'_>, player: Player) -> &[Game] {
        let sorted = self.sorted_options.get(node.id).unwrap_or_else(|| {
            let mut options = node.options.to_vec();
            let (lefts, rights) = options.split_at_mut(node.lefts as usize);
            deeper(|| [lefts, rights].map(|side| side.sort_by(|a, b| self.listing_order(a, b))));
            self.sorted_options.set(node.id, options.iter().map(|option| option.game()).collect())
        });
        let (lefts, rights) = sorted.split_at(node.lefts as usize);
        if player == Player::Left { lefts } else { rights }
    }

    /// The options of the canonical form, a number's too, in listing order.
    pub fn options(&self, node: Node<'_>, player: Player) -> Result<Vec<Game>> {
        let Some(closed) = node.closed else { return Ok(self.sorted_options(node, player).to_vec()) };
        afford_forms(closed.count_options(player))?;
        closed.options(player).map(|option| Ok(self.forms.closed(option)?.game())).collect()
    }
}

//! Thermographs: each player's stop when every move is taxed.

use smallvec::{SmallVec, smallvec};

use super::{Player, dyadic::Dyadic, node::Node, work::Work};
use crate::limits::Result;
use crate::theory::Fraction;

/// A thermograph, from the tax 0 upward.
#[derive(Clone, Debug, PartialEq)]
pub struct Thermograph {
    /// What each player's stop is worth to that player. Both end at the foot of the mast.
    walls: [Line; 2],
}

/// A point of a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub temperature: Fraction,
    pub value: Fraction,
}

impl Thermograph {
    fn mast(number: Dyadic) -> Self {
        Self { walls: Player::BOTH.map(|player| Line(smallvec![(Dyadic::ZERO, number.to(player))])) }
    }

    /// The corners of a wall, from the player's stop up to the foot of the mast.
    pub fn wall(&self, player: Player) -> impl DoubleEndedIterator<Item = Corner> {
        let corners = self.walls[player as usize].0.iter();
        corners.map(move |&(tax, worth)| Corner { temperature: tax.fraction(), value: worth.to(player).fraction() })
    }

    /// Where the walls meet: at the temperature, or 0 for a number, and the mean.
    #[inline]
    pub fn foot(&self) -> Corner {
        self.wall(Player::Left).next_back().expect("a wall has a corner")
    }
}

/// A function of the tax, as its corners from 0 on. Its slopes are -1, 0 or 1, and it is level after the last.
#[derive(Clone, Debug, Default, PartialEq)]
struct Line(SmallVec<[(Dyadic, Dyadic); 2]>);

impl Line {
    fn at(&self, tax: Dyadic) -> Dyadic {
        let place = self.0.partition_point(|corner| corner.0 <= tax);
        let (from, height) = self.0[place - 1];
        match self.0.get(place) {
            Some(next) if next.1 > height => height + (tax - from),
            Some(next) if next.1 < height => height - (tax - from),
            _ => height,
        }
    }

    /// Extends it to a later point, and keeps only true corners.
    fn push(&mut self, tax: Dyadic, height: Dyadic) {
        if let [.., before, last] = self.0[..]
            && last.1.cmp(&before.1) == height.cmp(&last.1)
        {
            self.0.pop();
        }
        self.0.push((tax, height));
    }

    /// Where either has a corner.
    fn taxes(&self, other: &Self) -> SmallVec<[Dyadic; 8]> {
        let mut taxes: SmallVec<[Dyadic; 8]> = self.0.iter().chain(&other.0).map(|corner| corner.0).collect();
        taxes.sort_unstable();
        taxes.dedup();
        taxes
    }

    /// The lower of two that never rise.
    fn min(&self, other: &Self) -> Self {
        let mut lower = Self::default();
        let (mut from, mut gap) = (Dyadic::ZERO, Dyadic::ZERO);
        for tax in self.taxes(other) {
            let (own, others) = (self.at(tax), other.at(tax));
            // Where they cross their slopes differ by one, so the gap closes in its own length.
            if (gap < Dyadic::ZERO && own > others) || (gap > Dyadic::ZERO && own < others) {
                let crossing = from + gap.max(-gap);
                lower.push(crossing, self.at(crossing));
            }
            lower.push(tax, own.min(others));
            (from, gap) = (tax, own - others);
        }
        lower
    }
}

impl<'s> Work<'s> {
    pub fn thermograph(&mut self, node: Node<'s>) -> Result<&'s Thermograph> {
        let known = &self.tables.thermographs;
        if let Some(thermograph) = known.get(node.id) {
            return Ok(thermograph);
        }
        let thermograph = match node.stops {
            [left, right] if left == right => Thermograph::mast(left),
            _ => self.descend(|work| work.hot_thermograph(node))?,
        };
        known.afford(node.id)?;
        Ok(known.set(node.id, Box::new(thermograph)))
    }

    fn hot_thermograph(&mut self, node: Node<'s>) -> Result<Thermograph> {
        // For each player, the least that a move must leave to the opponent.
        let mut conceded = [Line::default(), Line::default()];
        for (player, least) in Player::BOTH.into_iter().zip(&mut conceded) {
            for option in node.listed(player) {
                let wall = &self.thermograph(option)?.walls[player.opponent() as usize];
                *least = if least.0.is_empty() { wall.clone() } else { least.min(wall) };
            }
        }
        let worth = |player: Player, tax| -conceded[player as usize].at(tax) - tax;
        let width = |tax| worth(Player::Left, tax) + worth(Player::Right, tax);

        // The walls close in at a rate of one or two, and of two after the last corner.
        let taxes = conceded[0].taxes(&conceded[1]);
        let open = taxes.partition_point(|&tax| width(tax) > Dyadic::ZERO);
        let from = taxes[open - 1];
        let slowly = taxes.get(open).is_some_and(|&to| width(from) - width(to) == to - from);
        let temperature = from + if slowly { width(from) } else { width(from).half()? };

        let mut walls = [Line::default(), Line::default()];
        for (player, wall) in Player::BOTH.into_iter().zip(&mut walls) {
            for &tax in taxes[..open].iter().chain([&temperature]) {
                wall.push(tax, worth(player, tax));
            }
            wall.0.iter().try_for_each(|(tax, worth)| tax.checked().and(worth.checked()).map(drop))?;
        }
        Ok(Thermograph { walls })
    }
}

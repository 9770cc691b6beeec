//! Short partizan games in canonical form.

mod bump;
mod canonical;
mod closed;
mod dyadic;
mod families;
mod forms;
mod listing;
mod node;
mod order;
mod played;
mod print;
mod read;
mod sketch;
mod thermograph;
mod work;

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use closed::Closed;
use dyadic::Dyadic;
use forms::Forms;
use node::{Node, Nodes};
pub use thermograph::Thermograph;
use work::Work;

use super::Fraction;
use super::tables::{Memo, Shelf};
use crate::limits::{Fault, NESTING, Result, Watch, fail};

/// A canonical form in a `Store`. Two games of one store are equal exactly when their handles are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Game(pub u64);

impl Game {
    /// Zero, in every store.
    pub const ZERO: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    Left,
    Right,
}

impl Player {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    #[inline]
    pub fn opponent(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

/// Interns the canonical forms of one solve, and remembers what it has found out about them. Threads share it.
#[derive(Default)]
pub struct Store {
    watch: Arc<Watch>,
    tables: OnceLock<Box<Tables>>,
}

/// Everything is keyed by the ids of forms.
#[derive(Default)]
struct Tables {
    forms: Forms,
    comparisons: Memo,
    sums: Memo,
    negatives: Shelf<Game>,
    sorted_options: Shelf<Box<[Game]>>,
    thermographs: Shelf<Box<Thermograph>>,
}

impl Store {
    pub fn new(watch: Arc<Watch>) -> Self {
        Self { watch, tables: OnceLock::new() }
    }

    /// The watch of the solve that it serves.
    pub fn watch(&self) -> &Watch {
        &self.watch
    }

    #[inline]
    fn tables(&self) -> &Tables {
        self.tables.get_or_init(Box::default)
    }

    #[inline]
    fn work(&self) -> Work<'_> {
        Work::new(self.tables(), &self.watch)
    }

    #[inline]
    fn node(&self, game: Game) -> Node<'_> {
        self.tables().forms.get(game)
    }

    fn nodes(&self, games: &[Game]) -> Nodes<'_> {
        games.iter().map(|&game| self.node(game)).collect()
    }

    fn closed(&self, closed: Closed) -> Result<Game> {
        Ok(self.tables().forms.closed(closed)?.game())
    }

    pub fn number(&self, number: Fraction) -> Result<Game> {
        self.closed(Dyadic::new(number)?.into())
    }

    pub fn star(&self, size: i64) -> Result<Game> {
        let Ok(nimber) = size.try_into() else { fail!("`star` takes an integer from 0, not {size}") };
        self.closed(Closed { nimber, ..Closed::default() })
    }

    /// The value of the game with these options.
    pub fn game(&self, lefts: &[Game], rights: &[Game]) -> Result<Game> {
        let (mut work, mut sides) = (self.work(), [Nodes::new(), Nodes::new()]);
        for (side, games) in sides.iter_mut().zip([lefts, rights]) {
            games.iter().for_each(|&game| side.push(work.tables.forms.get(game)));
        }
        Ok(work.simplest_form(&mut sides)?.game())
    }

    pub fn sum(&self, a: Game, b: Game) -> Result<Game> {
        Ok(self.work().sum(self.node(a), self.node(b))?.game())
    }

    pub fn negative(&self, game: Game) -> Result<Game> {
        Ok(self.work().negative(self.node(game))?.game())
    }

    pub fn times(&self, game: Game, count: i64) -> Result<Game> {
        Ok(self.work().times(self.node(game), count)?.game())
    }

    pub fn at_most(&self, a: Game, b: Game) -> Result<bool> {
        self.work().at_most(self.node(a), self.node(b))
    }

    /// The options of the canonical form, in listing order.
    pub fn options(&self, game: Game, player: Player) -> Result<Vec<Game>> {
        self.tables().options(self.node(game), player)
    }

    pub fn listing_order(&self, a: Game, b: Game) -> Ordering {
        self.tables().listing_order(self.node(a), self.node(b))
    }

    pub fn birthday(&self, game: Game) -> Result<i64> {
        self.node(game).birthday.try_into().map_err(|_| Fault::overflow())
    }

    pub fn as_number(&self, game: Game) -> Option<Fraction> {
        self.node(game).number().map(Dyadic::fraction)
    }

    /// Who wins: `L`eft, `R`ight, the `N`ext player or the `P`revious one.
    pub fn outcome(&self, game: Game) -> Result<char> {
        Ok(match (self.at_most(Game::ZERO, game)?, self.at_most(game, Game::ZERO)?) {
            (true, true) => 'P',
            (true, false) => 'L',
            (false, true) => 'R',
            (false, false) => 'N',
        })
    }

    /// The number that best play reaches when `player` starts.
    pub fn stop(&self, game: Game, player: Player) -> Result<Fraction> {
        Ok(self.node(game).stop(player).fraction())
    }

    pub fn mean(&self, game: Game) -> Result<Fraction> {
        Ok(self.work().thermograph(self.node(game))?.foot().value)
    }

    /// A number m/2^k has the temperature -1/2^k.
    pub fn temperature(&self, game: Game) -> Result<Fraction> {
        match self.node(game).number() {
            Some(number) => Ok((-number.grain()).fraction()),
            None => Ok(self.work().thermograph(self.node(game))?.foot().temperature),
        }
    }

    pub fn thermograph(&self, game: Game) -> Result<Thermograph> {
        self.work().thermograph(self.node(game)).cloned()
    }

    /// The value's text, which is the same in every store.
    pub fn print(&self, game: Game) -> Result<String> {
        self.work().print(self.node(game))
    }

    /// Reads back what `print` gave, however deep.
    pub fn read(&self, text: &str) -> Result<Game> {
        Ok(read::read(&mut self.work(), text, usize::MAX)?.game())
    }

    /// Reads what a user wrote, within the limit on nesting.
    pub fn read_typed(&self, text: &str) -> Result<Game> {
        Ok(read::read(&mut self.work(), text, NESTING)?.game())
    }
}

#[cfg(test)]
mod plain;
#[cfg(test)]
mod tests;

//! The parameter and the columns that impartial games share.
//!
//! A `Measure`'s number is its column's flat word, so a game fills these columns by copying numbers.

use super::{Column, Fallback, Kind, Param, Params, Shape};
use crate::data::{Item, Type};
use crate::limits::{Result, fail};
use crate::theory::impartial::{Measure, Play};

pub const PLAY: Param = Param {
    name: "play",
    about: "In normal play a player with no move loses; in misère play that player wins.",
    kind: Kind::Choice(&["normal", "misere"]),
    fallback: Fallback::Text("normal"),
};

/// The value of `PLAY` in a cell.
pub fn play_of(params: &Params) -> Play {
    if params.text(PLAY.name) == "misere" { Play::Misere } else { Play::Normal }
}

pub const LOST: Column = Column::new("lost", "Whether the mover loses.", |_| Type::Bool);

pub const GRUNDY: Column =
    Column::new("grundy", "The least value that no option has. In misère play a position with no move has 1.", |_| {
        Type::Int
    });

pub const REMOTENESS: Column =
    Column::new("remoteness", "The moves left when the winner hurries and the loser stalls.", |_| Type::Int);

pub const SUSPENSE: Column =
    Column::new("suspense", "The moves left when the winner stalls and the loser hurries.", |_| Type::Int);

/// `positions` is the type of a list of the game's positions.
pub const fn winning_moves(positions: Shape) -> Column {
    Column::new("winning_moves", "The distinct lost positions one move away, in listing order.", positions)
}

/// The measure behind a column, where the position comes first, then the four measures, then `winning_moves`.
pub fn measure_in(column: usize) -> Measure {
    Measure::ALL.get(column - 1).copied().unwrap_or(Measure::Lost)
}

/// A position that is one heap.
pub fn heap_of(position: Item<'_>) -> Result<u64> {
    let Ok(heap) = u64::try_from(position.int()) else { fail!("a heap cannot be negative: {}", position.int()) };
    Ok(heap)
}

//! Games whose moves are rules of the spec: `impartial` and `partizan`.
//!
//! A `Search` gives positions a 32-bit number each: an impartial measure, or the handle of a value. Its `Walker`s go
//! depth first on stacks of their own, and share a `Table`, which knows a position by its *symbols*.

mod alphabet;
mod cell;
mod grid;
mod hashed;
mod impartial;
mod keys;
mod layout;
mod misere;
mod partizan;
mod search;
mod spelling;
mod stack;
mod table;
mod team;
#[cfg(test)]
mod tests;
mod trail;
mod walker;

pub use impartial::IMPARTIAL;
pub use partizan::PARTIZAN;

use super::{Params, Refusal, Rule, Shape};
use crate::data::Type;

const POSITION: &[(&str, Shape)] = &[("p", Clone::clone)];

/// A rule that gives a position for each move.
const fn moves(name: &'static str, about: &'static str) -> Rule {
    Rule { name, about, variables: POSITION, gives: |position| Type::list(position.clone()) }
}

/// A rule that gives a list of independent positions for each move.
const fn splits(name: &'static str, about: &'static str) -> Rule {
    Rule { name, about, variables: POSITION, gives: |position| Type::list(Type::list(position.clone())) }
}

/// A rule of either kind.
#[derive(Clone, Copy)]
struct MoveRule {
    name: &'static str,
    splits: bool,
}

impl MoveRule {
    /// The one of a pair of rules that the spec gives.
    fn given(params: &Params, [moves, splits]: [&'static str; 2]) -> Result<Self, Refusal> {
        match (params.has_rule(moves), params.has_rule(splits)) {
            (true, false) => Ok(Self { name: moves, splits: false }),
            (false, true) => Ok(Self { name: splits, splits: true }),
            (true, true) => Refusal::of(splits, format!("give `{moves}` or `{splits}`, not both")),
            (false, false) => Refusal::of(
                moves,
                format!(
                    "this game needs `{moves}` under [rules], the positions one move from `p`; or `{splits}`, for \
                     each move the list of positions that it leaves"
                ),
            ),
        }
    }
}

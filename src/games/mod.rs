//! The games. Each is one `Declaration`, which feeds validation, help and the schema, and one `Solve`.

mod coins;
mod compound;
mod coupons;
mod declaration;
mod defined;
mod domineering;
mod impartial_columns;
mod listed;
mod moore;
mod octal;
mod params;
mod solve;
mod subtraction;
#[cfg(test)]
mod testing;
mod values;

pub use declaration::{Column, Declaration, Estimate, Fact, Open, Rule, Shape};
pub use params::{Fallback, Kind, Param, Params, Refusal};
pub use solve::{Caller, Columns, Reader, Rules, Setup, Solve};

/// Every game, in the order of the manual.
pub static GAMES: &[&Declaration] = &[
    &moore::MOORE,
    &coins::COINS,
    &subtraction::SUBTRACTION,
    &octal::OCTAL,
    &compound::COMPOUND,
    &coupons::COUPONS,
    &values::VALUES,
    &domineering::DOMINEERING,
    &defined::IMPARTIAL,
    &defined::PARTIZAN,
];

pub fn named(name: &str) -> Option<&'static Declaration> {
    GAMES.iter().copied().find(|game| game.name == name)
}

/// Every game's name, for a message.
pub fn names() -> String {
    GAMES.iter().map(|game| game.name).collect::<Vec<_>>().join(", ")
}

/// The game of an expression that has none.
pub static NONE: Declaration = Declaration {
    name: "none",
    about: "",
    params: &[],
    rules: &[],
    columns: &[],
    facts: &[],
    open: Open::Nothing,
    position: Clone::clone,
    example: "",
    check: |_| Ok(()),
    lane: None,
    shares: |_, _| false,
    estimate: |_, _| Estimate::default(),
    start: |_| Err(crate::limits::Fault::invalid("there is no game here")),
};

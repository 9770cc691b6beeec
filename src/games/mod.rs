//! The games. Each is one `Declaration`, which feeds validation, help and the schema, and one `Solve`.

mod coins;
mod coupons;
mod declaration;
mod domineering;
mod impartial_columns;
mod moore;
mod octal;
mod params;
mod solve;

pub use declaration::{Column, Declaration, Estimate, Fact, Open, Rule, Shape};
pub use params::{Fallback, Kind, Param, Params, Refusal};
pub use solve::{Caller, Columns, Reader, Rules, Setup, Solve};

/// Every game, in the order of the manual.
pub static GAMES: &[&Declaration] =
    &[&moore::MOORE, &coins::COINS, &octal::OCTAL, &coupons::COUPONS, &domineering::DOMINEERING];

pub fn named(name: &str) -> Option<&'static Declaration> {
    GAMES.iter().copied().find(|game| game.name == name)
}

//! The mathematics. Nothing here knows of specs, caches or files.

mod fraction;
pub mod impartial;
pub mod interner;
pub mod partizan;
mod word;

pub use fraction::Fraction;
pub use word::Word;

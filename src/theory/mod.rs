//! The mathematics. Nothing here knows of specs, caches or files.

pub mod code;
pub mod coins;
pub mod compound;
pub mod coupons;
pub mod domineering;
mod fraction;
pub mod impartial;
pub mod interner;
pub mod moore;
pub mod nim;
pub mod numbers;
pub mod octal;
pub mod order;
pub mod partizan;
pub mod periods;
pub mod ragged;
pub mod ranking;
pub mod subtraction;
pub mod tables;
mod word;

pub use fraction::Fraction;
pub use word::{Word, ones};

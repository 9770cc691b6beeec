//! Results for people and for other programs.

pub mod export;
pub mod json;
pub mod manual;
pub mod phrases;
pub mod terminal;

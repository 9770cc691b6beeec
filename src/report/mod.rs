//! Results for people and for other programs.

pub mod export;
pub mod html;
pub mod json;
pub mod manual;
pub mod phrases;
mod plot;
pub mod schema;
pub mod terminal;

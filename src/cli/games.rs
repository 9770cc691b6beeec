//! `rungs games`.

use clap::Args;

use super::options::Format;
use super::{Outcome, Status, print, print_json};
use crate::games::GAMES;
use crate::report::manual;
use crate::spec::game_named;

#[derive(Args)]
pub struct Games {
    /// The game to describe in full, with all that its expressions can use
    #[arg(value_name = "G")]
    game: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Games {
    pub fn execute(&self) -> Outcome {
        match (self.game.as_deref().map(game_named).transpose()?, self.format) {
            (Some(game), Format::Json) => print_json(&manual::json(game))?,
            (Some(game), Format::Table) => print(manual::help(game))?,
            (None, Format::Json) => print_json(&GAMES.iter().map(|game| manual::json(game)).collect())?,
            (None, Format::Table) => print(manual::overview())?,
        }
        Ok(Status::Fine)
    }
}

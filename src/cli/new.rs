//! `rungs new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::options::Options;
use super::{Outcome, Status, Stop, print};
use crate::expr::Mistake;
use crate::games::{self, GAMES};
use crate::spec::{Spec, game_named, starter};

#[derive(Args)]
pub struct New {
    /// The rung's name: its spec is sweeps/NAME.toml
    name: String,
    /// Start from an example of this game
    #[arg(long, value_name = "G", value_parser = PossibleValuesParser::new(GAMES.iter().map(|game| game.name)))]
    game: Option<String>,
    /// Follow this rung, and start from a copy of it unless --game names another game
    #[arg(long, value_name = "RUNG")]
    from: Option<String>,
}

fn taken(path: &Path) -> Stop {
    Mistake::new(format!("{} already exists", path.display())).help("choose another name").into()
}

impl New {
    pub fn execute(&self, options: &Options) -> Outcome {
        let name = self.name.strip_suffix(".toml").unwrap_or(&self.name);
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            let help = "start with a letter or a digit, and use only those, `-`, `_` and `.`, as in `seven-heaps`";
            return Err(Mistake::new(format!("{name:?} cannot name a rung")).help(help).into());
        }
        let text = self.text(name, options)?;

        let (project, file) = (options.project()?, format!("{name}.toml"));
        // A spec in a folder under sweeps/ would share this one's results.
        if let Some(other) = project.specs()?.1.iter().find(|other| other.ends_with(&file)) {
            return Err(taken(other));
        }
        let folder = project.root.join("sweeps");
        let path = folder.join(file);
        let failed = |cause| Stop::refusal(format!("cannot write {}: {cause}", path.display()));
        fs::create_dir_all(&folder).map_err(failed)?;
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => return Err(taken(&path)),
            written => written.map_err(failed)?,
        }
        print(format_args!("Wrote {}. Next: rungs run {name}", path.display()))?;
        Ok(Status::Fine)
    }

    fn text(&self, name: &str, options: &Options) -> Outcome<String> {
        let open = |rung| -> Outcome<_> { Ok(Spec::open(&options.spec_paths(std::slice::from_ref(rung))?[0])?) };
        let below = self.from.as_ref().map(open).transpose()?;
        match (&self.game, &below) {
            (game, Some(below)) if game.as_ref().is_none_or(|game| game == below.game.name) => {
                Ok(starter::following(name, below))
            }
            (Some(game), below) => Ok(starter::example(name, game_named(game)?, below.as_ref())),
            (None, _) => {
                let help = format!("add `--game G` with one of {}; or `--from RUNG`", games::names());
                Err(Mistake::new("a new rung needs a game, or a rung to start from").help(help).into())
            }
        }
    }
}

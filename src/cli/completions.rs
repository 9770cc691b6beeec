//! `rungs completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Outcome, Status, print};

#[derive(Args)]
#[command(after_help = "To load them:
  bash  source <(rungs completions bash)
  zsh   source <(rungs completions zsh)
  fish  rungs completions fish | source")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(&self) -> Outcome {
        // The generator panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "rungs", &mut script);
        print(String::from_utf8_lossy(&script)).map(|()| Status::Fine)
    }
}

//! The command line: a file for each command. Only this module prints, or chooses an exit status.

mod bars;
mod cache;
mod completions;
mod diff;
mod eval;
mod games;
mod locked;
mod new;
mod options;
mod plan;
mod report;
mod run;
mod schema;
mod seal;
mod show;
mod specs;
mod stopping;
mod verify;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::{Parser, Subcommand};

use crate::expr::Mistake;
use crate::store;

/// Exact, cached parameter sweeps and sealed predictions for combinatorial games.
///
/// A rung is one TOML file under sweeps/ that names a game, a grid of parameters and the statistics to collect.
/// Start with `rungs new NAME --game G`; `rungs games` lists the games, and `rungs games G` tells all that a spec needs.
#[derive(Parser)]
#[command(name = "rungs", version, after_help = STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: options::Options,
}

const STATUSES: &str =
    "Exit status: 0 fine; 1 a cell failed, or diff or verify found a difference; 2 bad input or refusal.";

#[derive(Subcommand)]
enum Command {
    /// Compute what the cache lacks, write the results, and print the table and the verdicts
    Run(run::Run),
    /// List the cells, their sizes, and which are cached
    Plan(plan::Plan),
    /// Record a rung's predictions without computing any cell
    Seal(seal::Seal),
    /// Print a rung's stored results, or one of its tables
    Show(show::Show),
    /// Compare two versions of results
    Diff(diff::Diff),
    /// Recompute with no cache and compare with the stored results
    Verify(verify::Verify),
    /// Evaluate one expression, alone or in a game
    Eval(eval::Eval),
    /// List the games, or describe one: its parameters, rules and columns
    Games(games::Games),
    /// Start a rung: a short commented spec that runs
    New(new::New),
    /// Write the stored results as static HTML, with plots
    Report(report::Report),
    /// Print the JSON Schema of a spec, for editors
    Schema,
    /// Print completions for a shell
    Completions(completions::Completions),
    /// Measure, check or prune the cache
    Cache(cache::Cache),
    #[command(hide = true)]
    Worker(worker::Worker),
}

/// How a command that did its work ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    /// A cell failed, or there is a difference.
    Finding,
}

impl Status {
    fn finding_if(condition: bool) -> Self {
        if condition { Self::Finding } else { Self::Fine }
    }
}

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Mistake(#[from] Mistake),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

type Outcome<T = Status> = Result<T, Stop>;

impl Stop {
    fn refusal(message: impl Into<String>) -> Self {
        Mistake::new(message).into()
    }

    /// Says what went wrong, and gives the exit status.
    fn report(self) -> u8 {
        let mistake = match self {
            _ if crate::limits::interrupted() => {
                stopping::say_interrupted();
                return stopping::INTERRUPTED;
            }
            Self::Mistake(mistake) => mistake,
            other => Mistake::new(other.to_string()),
        };
        note(mistake.styled());
        2
    }
}

/// Whether the reader of stdout has gone away. That is no reason to leave work undone, or to hide how it ended.
static UNREAD: AtomicBool = AtomicBool::new(false);

/// Writes data to stdout, with its colours if that is a terminal.
fn print(text: impl std::fmt::Display) -> Outcome<()> {
    written(writeln!(anstream::stdout().lock(), "{}", text.to_string().trim_end()))
}

fn print_json(data: &serde_json::Value) -> Outcome<()> {
    written(writeln!(io::stdout().lock(), "{data:#}"))
}

fn written(outcome: io::Result<()>) -> Outcome<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => UNREAD.store(true, Relaxed),
        other => other?,
    }
    Ok(())
}

/// Writes a remark to stderr. If that is closed there is no one to tell.
fn note(text: impl std::fmt::Display) {
    drop(writeln!(anstream::stderr(), "{text}"));
}

/// Runs the `rungs` command with this process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::parse_from(std::env::args_os().flat_map(detach_threads));
    let outcome = options.apply().and_then(|()| match command {
        Command::Run(command) => command.execute(&options),
        Command::Plan(command) => command.execute(&options),
        Command::Seal(command) => command.execute(&options),
        Command::Show(command) => command.execute(&options),
        Command::Diff(command) => command.execute(&options),
        Command::Cache(command) => command.execute(&options),
        Command::Verify(command) => command.execute(&options),
        Command::Eval(command) => command.execute(&options),
        Command::Games(command) => command.execute(),
        Command::New(command) => command.execute(&options),
        Command::Report(command) => command.execute(&options),
        Command::Schema => schema::execute(),
        Command::Completions(command) => command.execute(),
        Command::Worker(command) => command.execute(),
    });
    ExitCode::from(outcome.map_or_else(Stop::report, |status| status as u8))
}

/// `eval` takes an expression that starts with a minus sign, and would take `-j2` for one.
fn detach_threads(argument: OsString) -> Vec<OsString> {
    match argument.to_str().and_then(|text| text.strip_prefix("-j")).filter(|count| count.parse::<u64>().is_ok()) {
        Some(count) => vec!["-j".into(), count.into()],
        None => vec![argument],
    }
}

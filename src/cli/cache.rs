//! `rungs cache`.

use clap::{Args, Subcommand};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use super::locked::Locked;
use super::options::{Format, Options};
use super::{Outcome, Status, print, print_json};
use crate::store::{self, Usage};

#[derive(Args)]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Subcommand)]
enum Action {
    /// Print the size and the number of entries (the default)
    #[default]
    Size,
    /// Read every entry, drop what is damaged, and exit 1 if anything was
    Check,
    /// Drop the entries that other versions of rungs made. The record of cells looked at is kept
    Prune {
        /// Drop every entry
        #[arg(long)]
        all: bool,
    },
}

impl Cache {
    pub fn execute(&self, options: &Options) -> Outcome {
        let (project, action) = (options.project()?, self.action.unwrap_or_default());
        let (before, after, damage) = match store::Cache::open_if_present(&project) {
            None => Default::default(),
            // Measuring need not wait for a run.
            Some(mut cache) if action == Action::Size => act(action, &mut cache)?,
            Some(_) => act(action, &mut Locked::open(&project)?.cache)?,
        };
        let dropped = (before.entries + before.stale).saturating_sub(after.entries + after.stale);
        let status = Status::finding_if(!damage.is_empty());
        if self.format == Format::Json {
            let Usage { bytes, entries, stale } = after;
            let path = project.cache.display().to_string();
            print_json(
                &json!({ "path": path, "bytes": bytes, "entries": entries, "stale": stale, "dropped": dropped, "damage": damage }),
            )?;
            return Ok(status);
        }
        let mut lines = damage;
        match action {
            Action::Check if lines.is_empty() => lines.push("every entry is sound".into()),
            Action::Prune { .. } => lines.push(format!("entries dropped: {}", HumanCount(dropped))),
            _ => {}
        }
        lines.push(format!("{}: {}", project.cache.display(), HumanBytes(after.bytes)));
        lines.push(format!("entries: {}", HumanCount(after.entries)));
        if after.stale > 0 {
            lines.push(format!(
                "entries of other versions: {}; `rungs cache prune` drops them",
                HumanCount(after.stale)
            ));
        }
        print(lines.join("\n"))?;
        Ok(status)
    }
}

/// What the cache held before and after, and what was found damaged.
fn act(action: Action, cache: &mut store::Cache) -> Outcome<(Usage, Usage, Vec<String>)> {
    let before = cache.usage()?;
    match action {
        Action::Size => return Ok((before, before, cache.warnings())),
        Action::Check => cache.check()?,
        Action::Prune { all } => cache.prune(all)?,
    }
    Ok((before, cache.usage()?, cache.warnings()))
}

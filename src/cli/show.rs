//! `rungs show`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::options::Options;
use super::{Outcome, Status, Stop, print, print_json, written};
use crate::expr::Mistake;
use crate::report::{self, export, terminal};
use crate::store::{Results, Table};

#[derive(Args)]
pub struct Show {
    /// A rung's name, or its spec file
    rung: String,
    /// cells, summary, predictions, or a statistic or summary that is a table [default: an overview, or cells]
    table: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
    Json,
    #[value(alias = "md")]
    Markdown,
    Latex,
}

impl Show {
    pub fn execute(&self, options: &Options) -> Outcome {
        let path = Path::new(&self.rung);
        let project = if path.is_file() { options.project_of(path)? } else { options.project()? };
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or(&self.rung);
        let results = project.read(name.strip_suffix(".toml").unwrap_or(name))?;
        match (&self.table, self.format) {
            (None, Format::Table) => print(terminal::rung(&results))?,
            (None, Format::Json) => {
                let mut overview = json!({ "rung": results.rung, "cells": results.cells.rows });
                report::json::rung(&results).into_iter().for_each(|(key, value)| overview[key] = value);
                print_json(&overview)?;
            }
            (name, _) => written(self.write(find(&results, name.as_deref())?))?,
        }
        Ok(Status::Fine)
    }

    fn write(&self, table: &Table) -> io::Result<()> {
        let write = match self.format {
            Format::Table => return terminal::whole_table(table, &mut anstream::stdout().lock()),
            Format::Csv => export::csv,
            Format::Json => export::json,
            Format::Markdown => export::markdown,
            Format::Latex => export::latex,
        };
        let mut out = BufWriter::new(io::stdout().lock());
        write(table, &mut out).and_then(|()| out.flush())
    }
}

/// With no name, the cells. A statistic's table comes first if it has the name of one of the rung's own.
fn find<'a>(results: &'a Results, name: Option<&str>) -> Outcome<&'a Table> {
    if results.spec.is_none() {
        let rung = &results.rung;
        return Err(Stop::refusal(format!(
            "`{rung}` is sealed and has no tables yet; `rungs show {rung}` lists its seals"
        )));
    }
    let Some(name) = name else { return Ok(&results.cells) };
    let found = results.table(name).or_else(|| results.all_tables().find(|table| table.name == name));
    found.ok_or_else(|| {
        let names: Vec<_> = results.all_tables().map(|table| table.name.as_str()).collect();
        Mistake::new(format!("`{}` has no table `{name}`", results.rung))
            .help(format!("its tables are {}", names.join(", ")))
            .into()
    })
}

//! `rungs plan`.

use std::collections::HashMap;
use std::time::Duration;

use clap::Args;
use indicatif::HumanCount;
use serde_json::json;

use super::options::{Format, Options};
use super::{Outcome, Status, print, print_json};
use crate::games::Estimate;
use crate::limits::memory;
use crate::plan::{self, Sheet, Surveyor};
use crate::report::{self, phrases::counted};
use crate::store::{Cache, Missing, Project};

/// The most cells that are listed one by one, in a table and in JSON.
const LISTED: [usize; 2] = [60, 10_000];
/// The time for a rung's surveys, unless `--timeout` gives another.
const SURVEYS: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Plan {
    /// Spec files or their names [default: every sweeps/*.toml]
    #[arg(value_name = "RUNG")]
    rungs: Vec<String>,
    /// Try another value, as in n=9 or "k=range(1,n)"
    #[arg(long = "set", value_name = "NAME=VALUE")]
    sets: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

struct Overview<'a> {
    plan: &'a plan::Plan,
    cached: usize,
    /// The peak memory of a run of what is left, and whether that is only a lower bound.
    bytes: f64,
    is_least: bool,
    /// The first cells: each one's own estimate, and why it is not cached.
    cells: Vec<(Estimate, Option<String>)>,
}

impl Plan {
    pub fn execute(&self, options: &Options) -> Outcome {
        let plans = options.plans(&self.rungs, &self.sets)?;
        let listed = LISTED[usize::from(self.format == Format::Json)];
        let time = options.settings().timeout.unwrap_or(SURVEYS);
        let overviews = plans
            .iter()
            .map(|(project, plan)| Overview::of(project, plan, listed, time))
            .collect::<Outcome<Vec<_>>>()?;
        match self.format {
            Format::Json => print_json(&overviews.iter().map(Overview::json).collect())?,
            Format::Table => print(overviews.iter().map(Overview::text).collect::<Vec<_>>().join("\n\n"))?,
        }
        Ok(Status::Fine)
    }
}

impl<'a> Overview<'a> {
    fn of(project: &Project, plan: &'a plan::Plan, listed: usize, time: Duration) -> Outcome<Self> {
        let mut cache = Cache::open_if_present(project);
        let sheet = Sheet::load(plan, cache.as_mut())?;
        let mut groups = plan.groups(&sheet);
        let (columns, mut reasons, mut cells) = (plan.columns_read(0..plan.stats.len()), HashMap::new(), Vec::new());
        for (place, entry) in
            plan.entries.iter().enumerate().filter(|(place, _)| sheet.0[*place].iter().any(Option::is_none))
        {
            let name = &plan.stats[entry.stat].name;
            let reason = match cache.as_mut().map(|cache| cache.why_missing(entry.topic)).transpose()? {
                None => "never computed".into(),
                Some(Missing::Cell) => "new cell".into(),
                Some(Missing::Engine) => "the engine changed".into(),
                Some(Missing::Definition) => format!("`{name}` is new or changed"),
            };
            reasons.insert(place, reason);
        }
        let mut surveyor = Surveyor::new(plan, columns.unwrap_or_default(), time);
        // A ladder's largest cells come last.
        groups.iter_mut().rev().for_each(|group| surveyor.improve(group));
        for cell in 0..plan.cells().min(listed) {
            let why = sheet.missing(cell).next().map(|entry| reasons[&entry].clone());
            let mut alone = plan.group([cell].into_iter().collect(), columns.or(Some(Default::default())));
            if why.is_some() {
                surveyor.improve(&mut alone);
            }
            cells.push((alone.estimate, why));
        }
        let cached = plan.cells() - groups.iter().map(|group| group.cells.len()).sum::<usize>();
        let is_least = groups.iter().any(|group| group.estimate.is_least);
        Ok(Self { plan, cached, bytes: plan.peak(&groups), is_least, cells })
    }

    fn json(&self) -> serde_json::Value {
        let number = |size: f64| if size < 1e18 { json!(size as u64) } else { json!(size.min(f64::MAX)) };
        let outline = &self.plan.outline;
        let cells = self.cells.iter().enumerate().map(|(cell, (estimate, why))| {
            json!({
                "params": report::json::params(outline, cell),
                "rows": estimate.rows.map(number),
                "memory": number(estimate.bytes),
                "at_least": estimate.is_least,
                "cached": why.is_none(),
                "why": why,
            })
        });
        json!({
            "rung": outline.rung,
            "cells": self.plan.cells(),
            "cached": self.cached,
            "memory": number(self.bytes),
            "at_least": self.is_least,
            "listed": cells.collect::<Vec<_>>(),
        })
    }

    fn text(&self) -> String {
        let count = |rows: f64| if rows < 1e15 { HumanCount(rows as u64).to_string() } else { format!("{rows:.1e}") };
        let outline = &self.plan.outline;
        let header: Vec<&str> =
            outline.parameters.iter().map(|param| &*param.name).chain(["rows", "memory", "cache"]).collect();
        let rows = self.cells.iter().enumerate().map(|(cell, (estimate, why))| {
            let params = outline.parameters.iter().map(|param| param.values[cell].value().abridged(&param.ty));
            params
                .chain([
                    estimate.rows.map_or("?".into(), count),
                    memory::shown(estimate.bytes) + if estimate.is_least { " or more" } else { "" },
                    why.clone().unwrap_or("cached".into()),
                ])
                .collect()
        });
        let (cells, table) = (self.plan.cells(), report::terminal::table(&header, rows.collect()));
        let cut = if cells > self.cells.len() {
            format!("\n... and {} more", cells - self.cells.len())
        } else {
            String::new()
        };
        let mut line =
            format!("{}: {} to compute, {} cached", counted(cells, "cell"), cells - self.cached, self.cached);
        if self.cached < cells {
            let over = if self.bytes > memory::budget() as f64 { ", past the memory budget" } else { "" };
            let how = if self.is_least { "at least" } else { "about" };
            line += &format!("; the run needs {how} {}{over}", memory::shown(self.bytes));
        }
        format!("{}\n{}{cut}\n{line}", outline.rung, table.trim_end())
    }
}

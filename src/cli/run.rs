//! `rungs run`.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::locked::Locked;
use super::options::{Format, Options};
use super::{Outcome, Status, Stop, UNREAD, bars, note, print, print_json};
use crate::limits::interrupted;
use crate::plan::Plan;
use crate::report::{self, phrases::counted};
use crate::run::{Computed, Settings, slurm::Cluster};
use crate::store::{Findings, Project, Publication, Results, Sealer};

#[derive(Args)]
pub struct Run {
    /// Spec files or their names [default: every sweeps/*.toml]
    #[arg(value_name = "RUNG")]
    rungs: Vec<String>,
    /// Try another value, as in n=9 or "k=range(1,n)"; it prints and caches, and leaves the results alone
    #[arg(long = "set", value_name = "NAME=VALUE")]
    sets: Vec<String>,
    /// Exit 1 if a prediction is broken
    #[arg(long)]
    strict: bool,
    /// Replace stored numbers that come out differently although their definitions have not changed
    #[arg(long, conflicts_with = "sets")]
    accept: bool,
    /// Run again whenever a spec is saved
    #[arg(long)]
    watch: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Where the cells are computed
    #[arg(long, value_enum, default_value_t, value_name = "WHERE")]
    on: Executor,
    /// An option to pass on to sbatch, as in --sbatch=--partition=long
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// How many Slurm tasks share a rung [default: by its estimated cost]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    tasks: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Executor {
    #[default]
    Local,
    Slurm,
}

impl Run {
    pub fn execute(&self, options: &Options) -> Outcome {
        if self.on == Executor::Local && (!self.sbatch.is_empty() || self.tasks.is_some()) {
            return Err(Stop::refusal("`--sbatch` and `--tasks` are for a cluster; add `--on slurm`"));
        }
        if !self.watch {
            return self.once(options);
        }
        let mut last = None;
        while !interrupted() && !UNREAD.load(Relaxed) {
            // By content, since editors replace files and clocks are coarse.
            let specs = options
                .spec_paths(&self.rungs)
                .map(|paths| paths.iter().map(|path| std::fs::read(path).ok()).collect::<Vec<_>>());
            let specs = if last.is_none() { specs? } else { specs.unwrap_or_default() };
            if last.as_ref() != Some(&specs) {
                match self.once(options) {
                    Err(stop @ Stop::Output(_)) => return Err(stop),
                    outcome => drop(outcome.map_err(Stop::report)),
                }
                note("watching for changes; Ctrl-C stops");
                last = Some(specs);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(Status::Fine)
    }

    fn once(&self, options: &Options) -> Outcome {
        let plans = options.plans(&self.rungs, &self.sets)?;
        let (mut status, mut reports) = (Status::Fine, Vec::new());
        for plans in plans.chunk_by(|a, b| a.0.cache == b.0.cache) {
            let mut locked = Locked::open(&plans[0].0)?;
            let settings = self.settings(options, &plans[0].0)?;
            // All are sealed first, so that no rung's cells are seen ahead of another's seal.
            for (project, plan) in plans.iter().filter(|_| self.sets.is_empty()) {
                project.seal(&plan.outline, Sealer::Run, &mut locked.cache)?;
            }
            for (project, plan) in plans {
                let began = Instant::now();
                let Computed { findings, cached } = bars::compute(plan, Some(&mut locked.cache), &settings)?;
                let publication = match self.sets.is_empty() {
                    true => project.publish(&findings, self.accept)?,
                    false => Publication { results: Results::unstored(&findings)?, refused: None },
                };
                status = status.max(self.judge(&findings, &publication));
                match self.format {
                    Format::Json => reports.push(json_report(plan, &publication, cached)),
                    Format::Table => print(self.text_report(project, plan, &publication, cached, began.elapsed())?)?,
                }
            }
        }
        if self.format == Format::Json {
            print_json(&reports.into())?;
        }
        Ok(status)
    }

    fn settings(&self, options: &Options, project: &Project) -> Outcome<Settings> {
        if self.on == Executor::Local {
            return Ok(options.settings());
        }
        let program = std::env::current_exe();
        let cluster = Cluster {
            home: project.cache.join("slurm"),
            program: program.map_err(|cause| Stop::refusal(format!("cannot find this program's own file: {cause}")))?,
            options: self.sbatch.clone(),
            tasks: self.tasks.map(|tasks| tasks as usize),
            overrides: self.sets.clone(),
            budget: options.cell_budget(),
            budget_is_given: options.memory.is_some(),
            notify: |news| note(news),
        };
        Ok(Settings { cluster: Some(cluster), ..options.settings() })
    }

    /// Says on stderr what makes the run end badly, if anything does.
    fn judge(&self, findings: &Findings, publication: &Publication) -> Status {
        let rung = &findings.outline.rung;
        let verdicts = || {
            findings
                .outline
                .claims
                .iter()
                .zip(&findings.scorings)
                .flat_map(|(claim, scoring)| scoring.verdicts.iter().map(move |verdict| (&claim.name, verdict)))
        };
        let measures = findings.stats.iter().chain(&findings.summaries);
        let mut failures = measures
            .filter_map(|measure| Some((&measure.name, measure.values.iter().find_map(|value| value.as_ref().err())?)));
        let failure =
            failures.next().or_else(|| verdicts().find_map(|(name, verdict)| Some((name, verdict.error.as_ref()?))));
        let broken = verdicts().find(|(_, verdict)| self.strict && verdict.held == Some(false));
        let complaints = [
            failure.map(|(name, why)| format!("`{name}` failed: {why}")),
            publication
                .refused
                .as_ref()
                .map(|_| "the stored results differ and were kept; `--accept` replaces them".into()),
            broken.map(|(name, _)| format!("the prediction `{name}` is broken (--strict)")),
        ];
        complaints.iter().flatten().for_each(|complaint| note(format_args!("{rung}: {complaint}")));
        Status::finding_if(complaints.iter().any(Option::is_some))
    }

    fn text_report(
        &self,
        project: &Project,
        plan: &Plan,
        publication: &Publication,
        cached: usize,
        took: Duration,
    ) -> Outcome<String> {
        let folder = project.folder_of(&plan.outline.rung)?;
        let fate = match &publication.refused {
            Some(difference) => format!("the stored results are kept\n\n{}", report::terminal::difference(difference)),
            None if self.sets.is_empty() => {
                format!("results in {}", folder.strip_prefix(&project.root).unwrap_or(&folder).display())
            }
            None => "results left alone (--set)".into(),
        };
        let (table, cells, computed) =
            (report::terminal::rung(&publication.results), counted(plan.cells(), "cell"), plan.cells() - cached);
        Ok(format!(
            "{}\n\n{cells}: {computed} computed, {cached} cached, in {:.2} s; {fate}\n",
            table.trim_end(),
            took.as_secs_f64()
        ))
    }
}

fn json_report(plan: &Plan, publication: &Publication, cached: usize) -> serde_json::Value {
    let mut report = json!({ "rung": plan.outline.rung, "cells": plan.cells(), "cached": cached });
    report::json::rung(&publication.results).into_iter().for_each(|(key, value)| report[key] = value);
    if let Some(difference) = &publication.refused {
        report["refused"] = report::json::difference(difference);
    }
    report
}

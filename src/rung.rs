//! The library's interface: one spec, run as `rungs run` would run it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::expr::Mistake;
use crate::limits::{machine, memory};
use crate::plan::Plan;
use crate::report;
use crate::run::{self, Computed, Settings};
use crate::spec::Spec;
use crate::store::{self, Cache, Findings, Project, Publication, Results, Sealer};

/// Why a rung could not be planned or run. It prints as the command would print it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Kind);

#[derive(Debug, thiserror::Error)]
enum Kind {
    #[error(transparent)]
    Mistake(Mistake),
    #[error(transparent)]
    Store(store::Error),
    #[error("the stored results differ and were kept; `rungs run --accept` replaces them\n{0}")]
    Refused(String),
}

/// A checked spec, and the project that it belongs to.
pub struct Rung {
    plan: Plan,
    project: Project,
}

impl Rung {
    /// Reads a spec and plans its cells. Every mistake in the spec is reported here.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        if memory::budget() == u64::MAX {
            memory::set_budget(memory::share_of(machine::room(rayon::current_num_threads())));
        }
        let plan = Spec::open(path.as_ref())
            .and_then(|spec| Plan::new(&spec))
            .map_err(|mistake| Error(Kind::Mistake(mistake)))?;
        let project = Project::find(path.as_ref(), None, None).map_err(|error| Error(Kind::Store(error)))?;
        Ok(Self { plan, project })
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.plan.cells()
    }

    /// Seals the predictions, computes what the cache lacks and writes the results.
    ///
    /// The work runs on rayon's global pool, so call this from outside that pool. It waits for any other run in the
    /// project. A cell that fails is no error here: see [`Outcome::failures`].
    pub fn run(&self) -> Result<Outcome, Error> {
        let attempt = || {
            let mut cache = Cache::open(&self.project, || ())?;
            self.project.seal(&self.plan.outline, Sealer::Run, &mut cache)?;
            let computed = run::compute(&self.plan, Some(&mut cache), &Settings::default(), &mut |_| ())?;
            let Computed { findings, cached } = computed;
            let Publication { results, refused } = self.project.publish(&findings, false)?;
            let folder = self.project.folder_of(&findings.outline.rung)?;
            Ok((Outcome { folder, cached, warnings: cache.warnings(), findings, results }, refused))
        };
        match attempt().map_err(|error| Error(Kind::Store(error)))? {
            (_, Some(difference)) => Err(Error(Kind::Refused(unstyled(&report::terminal::difference(&difference))))),
            (outcome, None) => Ok(outcome),
        }
    }
}

/// What a run found. It prints as the table and the verdicts.
pub struct Outcome {
    /// The folder that holds the Parquet files.
    pub folder: PathBuf,
    /// How many cells needed no work.
    pub cached: usize,
    /// Damage to the cache that the run worked around.
    pub warnings: Vec<String>,
    findings: Findings,
    results: Results,
}

impl Outcome {
    /// Each prediction's name, and whether it held in every cell that tested it; `None` if none did.
    pub fn verdicts(&self) -> impl Iterator<Item = (&str, Option<bool>)> {
        let claims = self.findings.outline.claims.iter().zip(&self.findings.scorings);
        claims.map(|(claim, scoring)| (&*claim.name, scoring.verdicts.iter().filter_map(|verdict| verdict.held).min()))
    }

    /// The name of each statistic or summary that failed, and why, once for each cell.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        let measures = self.findings.stats.iter().chain(&self.findings.summaries);
        measures.flat_map(|measure| {
            measure.values.iter().filter_map(|value| Some((&*measure.name, &**value.as_ref().err()?)))
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unstyled(&report::terminal::rung(&self.results)))
    }
}

fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

//! From RUNG arguments to plans.

use std::path::PathBuf;

use super::options::Options;
use super::{Outcome, Stop};
use crate::expr::Mistake;
use crate::plan::Plan;
use crate::spec::Spec;
use crate::store::Project;

impl Options {
    /// The spec file that each argument names; for none, every `sweeps/*.toml`.
    pub fn spec_paths(&self, rungs: &[String]) -> Outcome<Vec<PathBuf>> {
        let project = self.project()?;
        let here = std::env::current_dir().and_then(std::fs::canonicalize).unwrap_or_default();
        let (listed, deeper) = project.specs()?;
        let short = |path: &PathBuf| path.strip_prefix(&here).unwrap_or(path).to_owned();
        if rungs.is_empty() && listed.is_empty() {
            return Err(Mistake::new("there is no sweeps/*.toml here or above")
                .help("name a spec file, or start one with `rungs new NAME --game G`")
                .into());
        }
        let find = |rung: &String| {
            let file = if rung.ends_with(".toml") { rung.clone() } else { format!("{rung}.toml") };
            let known = || listed.iter().chain(&deeper);
            let named = known().find(|path| path.ends_with(&file)).map(short);
            let path = Some(PathBuf::from(rung))
                .filter(|path| path.is_file())
                .or(named)
                .or(Some(PathBuf::from(&file)).filter(|path| path.is_file()));
            path.ok_or_else(|| {
                Mistake::unknown("rung", rung, known().filter_map(|path| path.file_stem()?.to_str())).into()
            })
        };
        if rungs.is_empty() { Ok(listed.iter().map(short).collect()) } else { rungs.iter().map(find).collect() }
    }

    /// Plans every rung, so that a mistake in any is found before a cell of any runs.
    pub fn plans(&self, rungs: &[String], sets: &[String]) -> Outcome<Vec<(Project, Plan)>> {
        let mut plans: Vec<(Project, Plan)> = Vec::new();
        for path in self.spec_paths(rungs)? {
            let (mut spec, project) = (Spec::open(&path)?, self.project_of(&path)?);
            sets.iter().try_for_each(|assignment| spec.set(assignment))?;
            match plans
                .iter()
                .find(|(other, plan)| other.results == project.results && plan.outline.rung == spec.name)
                .map(|entry| &entry.1.outline.path)
            {
                Some(other) if other.canonicalize().ok() == path.canonicalize().ok() => {}
                Some(other) => {
                    return Err(Stop::refusal(format!(
                        "{} and {} would share a results folder; rename one",
                        other.display(),
                        path.display()
                    )));
                }
                None => plans.push((project, Plan::new(&spec)?)),
            }
        }
        Ok(plans)
    }
}

//! The versions of results that `diff` can name: folders and git revisions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Difference, Presence, RungDifference, compare};
use crate::store::error::{Attempt, Error, Result};
use crate::store::folder::{Files, Folder};
use crate::store::manifest::{self, Encoded};
use crate::store::project::folders_holding;
use crate::store::{Project, git::Tree, ledger};

#[derive(Clone, Debug)]
pub struct Version(Source);

#[derive(Clone, Debug)]
enum Source {
    Results(PathBuf),
    Rung(PathBuf),
    Git(Tree),
}

impl Project {
    pub fn working_version(&self) -> Version {
        Version(Source::Results(self.results.clone()))
    }

    /// A results folder, a project's folder, one rung's folder, or else a git revision of this project's results.
    pub fn version(&self, name: &str) -> Result<Version> {
        let path = Path::new(name);
        if [manifest::FILE, "cells.parquet"].iter().any(|file| path.join(file).exists()) {
            return Ok(Version(Source::Rung(path.canonicalize().to("open", path)?)));
        }
        let folders = [path.to_owned(), path.join("results")];
        for folder in &folders {
            if !folders_holding(folder, &[manifest::FILE, ledger::FILE])?.is_empty() {
                return Ok(Version(Source::Results(folder.clone())));
            }
        }
        // An empty folder is a version with no rungs, but must not hide a revision of the same name.
        let is_empty = |folder: &PathBuf| folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        let revision = Tree::open(name, &self.results).map(Source::Git);
        revision.or_else(|unknown| folders.into_iter().find(is_empty).map(Source::Results).ok_or(unknown)).map(Version)
    }
}

impl Version {
    fn only_rung(&self) -> Option<String> {
        if let Source::Rung(path) = &self.0 { Some(path.file_name()?.to_string_lossy().into_owned()) } else { None }
    }

    fn rungs(&self) -> Result<Vec<String>> {
        match &self.0 {
            Source::Results(path) => folders_holding(path, &[manifest::FILE]),
            Source::Rung(_) => Ok(self.only_rung().into_iter().collect()),
            Source::Git(tree) => Ok(tree.folders_holding(manifest::FILE)),
        }
    }

    fn read(&self, rung: &str) -> Result<Option<Encoded>> {
        let files = match &self.0 {
            Source::Results(path) => Encoded::read(&Folder::open(&path.join(rung))?)?,
            Source::Git(tree) => Encoded::read(&tree.folder(rung))?,
            Source::Rung(path) => {
                let folder = Folder::open(path)?;
                Some(
                    Encoded::read(&folder)?
                        .ok_or_else(|| Error::damaged(folder.name(manifest::FILE), "it is missing"))?,
                )
            }
        };
        files.iter().try_for_each(Encoded::check)?;
        Ok(files)
    }

    /// What changed from this version to `new`, in the rungs named or else in all.
    pub fn difference(&self, new: &Self, only: &[String]) -> Result<Difference> {
        let known: BTreeSet<_> = self.rungs()?.into_iter().chain(new.rungs()?).collect();
        let known: Vec<_> = known.into_iter().collect();
        if let Some(unknown) = only.iter().find(|rung| !known.contains(rung)) {
            return Err(Error::no_results(unknown, "either version", &known));
        }
        let rungs = match new.only_rung().or_else(|| self.only_rung()) {
            Some(rung) => vec![rung],
            None => {
                if only.is_empty() {
                    known
                } else {
                    only.to_vec()
                }
            }
        };
        let differences = rungs.into_iter().map(|rung| {
            let presence = match (self.read(&rung)?, new.read(&rung)?) {
                (Some(old), Some(new)) if old.manifest != new.manifest => {
                    let (old, new) = rayon::join(|| old.decode(&rung), || new.decode(&rung));
                    return Ok(compare(&old?, &new?));
                }
                (None, Some(_)) => Presence::Added,
                (Some(_), None) => Presence::Removed,
                _ => Presence::Changed,
            };
            Ok(RungDifference { rung, presence, ..RungDifference::default() })
        });
        Ok(Difference::of(differences.collect::<Result<Vec<_>>>()?))
    }
}

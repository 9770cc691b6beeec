//! Which spec a results folder belongs to, so that two with one stem never share it.

use std::path::{Component, Path, PathBuf};
use std::{fs, iter::repeat_n};

use super::error::{Attempt, Error, Result};
use super::folder::Folder;
use super::ledger::{Event, Ledger};

impl Ledger {
    /// The path of the folder's spec, from the folder.
    pub fn owner(&self) -> Option<&String> {
        self.events.iter().rev().find_map(|event| if let Event::Spec { path } = event { Some(path) } else { None })
    }

    /// Makes `spec` the folder's owner, unless another spec that still exists is.
    pub fn claim_for(&mut self, folder: &Folder, spec: &Path) -> Result<()> {
        let Some(home) = fs::canonicalize(&folder.path).if_present("open", &folder.path)? else { return Ok(()) };
        // A spec that was read from a pipe has no place of its own.
        let Ok(spec) = fs::canonicalize(spec) else { return Ok(()) };
        let recorded = self.owner();
        match recorded.and_then(|path| fs::canonicalize(home.join(path)).ok()) {
            Some(owner) if owner == spec => {}
            Some(owner) if owner.file_stem() == spec.file_stem() => {
                return Err(Error::Taken { folder: folder.path.clone(), owner, spec });
            }
            _ => {
                let path = way(&home, &spec).to_string_lossy().into_owned();
                if recorded != Some(&path) {
                    self.add(Event::Spec { path });
                }
            }
        }
        Ok(())
    }
}

/// The relative path from one absolute path to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    repeat_n(Component::ParentDir, from.components().count() - shared).chain(to.components().skip(shared)).collect()
}

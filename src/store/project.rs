//! Where a project keeps its files, and the lock between runs.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::{thread, time::Duration};

use super::error::{Attempt, Error, Result};
use super::{ledger, manifest};
use crate::limits::stop_if_interrupted;

pub(super) const DEFAULT_CACHE: &str = ".rungs";

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub results: PathBuf,
    pub cache: PathBuf,
}

impl Project {
    /// The project of `start`, a spec file or a folder: the nearest folder upward that holds `sweeps/`.
    pub fn find(start: &Path, results: Option<&Path>, cache: Option<&Path>) -> Result<Self> {
        let folder = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
        let folder = fs::canonicalize(Path::new(".").join(folder)).to("open", folder)?;
        let root = folder.ancestors().find(|above| above.join("sweeps").is_dir()).unwrap_or(&folder).to_owned();
        let place = |given: Option<&Path>, default| match given {
            Some(path) => std::path::absolute(path).to("open", path),
            None => Ok(root.join(default)),
        };
        Ok(Self { results: place(results, "results")?, cache: place(cache, DEFAULT_CACHE)?, root })
    }

    /// Waits for any other run to finish. It calls `waiting` first if there is one.
    pub(super) fn lock(&self, waiting: impl FnOnce()) -> Result<File> {
        self.create_cache_folder()?;
        let path = self.cache.join("lock");
        let file = File::options().append(true).create(true).open(&path).to("write", &path)?;
        let mut waiting = Some(waiting);
        // Polled, since a blocking lock would sleep through Ctrl-C.
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(cause)) => return Err(cause).to("lock", &path),
                Err(TryLockError::WouldBlock) => waiting.take().map_or((), |notify| notify()),
            }
            stop_if_interrupted()?;
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Whether this is a project, and not just the folder that a command was typed in.
    pub fn exists(&self) -> bool {
        let is_spec = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|text| text.contains("[stats]"));
        self.root.join("sweeps").is_dir()
            || self.cache != self.root.join(DEFAULT_CACHE)
            || self.cache.is_dir()
            || toml_files(&self.root).is_ok_and(|found| found.0.iter().any(is_spec))
    }

    /// The specs in `sweeps/`, and those in folders directly inside it, which run only when named.
    pub fn specs(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let (listed, folders) = toml_files(&self.root.join("sweeps"))?;
        Ok((listed, folders.iter().filter_map(|folder| toml_files(folder).ok()).flat_map(|found| found.0).collect()))
    }

    /// The rungs that have results or a seal, by name.
    pub fn rungs(&self) -> Result<Vec<String>> {
        folders_holding(&self.results, &[manifest::FILE, ledger::FILE])
    }

    pub fn folder_of(&self, rung: &str) -> Result<PathBuf> {
        if Path::new(rung).file_name().is_none_or(|name| name != rung) {
            return Err(Error::BadName(rung.to_owned()));
        }
        Ok(self.results.join(rung))
    }

    fn create_cache_folder(&self) -> Result<()> {
        // A folder that the user made may hold files that git should see.
        let ours = !self.cache.exists() || self.cache.ends_with(DEFAULT_CACHE);
        fs::create_dir_all(&self.cache).to("create", &self.cache)?;
        let ignore = self.cache.join(".gitignore");
        if ours && !fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
            fs::write(&ignore, "*\n").to("write", &ignore)?;
        }
        Ok(())
    }
}

/// The names of the folders in `parent` that hold any of `files`, sorted.
pub(super) fn folders_holding(parent: &Path, files: &[&str]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(parent).if_present("list", parent)?.into_iter().flatten() {
        let entry = entry.to("list", parent)?;
        if files.iter().any(|file| entry.path().join(file).is_file()) {
            names.extend(entry.file_name().into_string());
        }
    }
    names.sort();
    Ok(names)
}

/// The TOML files and the folders in `parent`, sorted. Hidden ones are editors' and archivers' leavings.
fn toml_files(parent: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let entries = fs::read_dir(parent).if_present("list", parent)?.into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .collect();
    paths.retain(|path| {
        path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    });
    paths.sort();
    Ok(paths.into_iter().partition(|path| !path.is_dir()))
}

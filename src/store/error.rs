//! What can go wrong on disk.

use std::{io, path::Path, path::PathBuf};

use crate::expr::nearest;
use crate::limits::Fault;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot use {}: {cause}; `--cache DIR` names another place for the cache", path.display())]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error("{} is a database that rungs did not write; move it, or pass `--cache DIR`", .0.display())]
    ForeignCache(PathBuf),
    #[error("{file} is damaged: {cause}")]
    Damaged { file: String, cause: String },
    #[error("{file} is in a newer format ({found}) than this version of rungs reads; upgrade rungs")]
    Newer { file: String, found: String },
    #[error("{} is in the way, and rungs did not write it; move it, or pass `--results DIR`", path.display())]
    Foreign { path: PathBuf },
    #[error(
        "{} holds the results of {}, not of {}; rename one of the two specs, or pass `--results DIR`",
        folder.display(), owner.display(), spec.display()
    )]
    Taken { folder: PathBuf, owner: PathBuf, spec: PathBuf },
    #[error("`{0}` cannot name a rung; rename the spec")]
    BadName(String),
    #[error("there are no results for `{rung}` in {place}; {hint}")]
    NoResults { rung: String, place: String, hint: String },
    #[error("`{name}` is neither a folder of results nor a git revision{detail}")]
    UnknownVersion { name: String, detail: String },
    #[error("cannot write the table `{table}`: {cause}")]
    Encoding { table: String, cause: String },
    #[error(transparent)]
    Limit(#[from] Fault),
}

impl Error {
    pub(super) fn damaged(file: impl ToString, cause: impl ToString) -> Self {
        Self::Damaged { file: file.to_string(), cause: cause.to_string() }
    }

    pub(super) fn no_results(rung: &str, place: impl ToString, known: &[String]) -> Self {
        let hint = match nearest(rung, &known.iter().map(String::as_str).collect::<Vec<_>>()) {
            Some((name, true)) if name != rung => format!("did you mean `{name}`?"),
            _ => format!("`rungs run {rung}` makes them"),
        };
        Self::NoResults { rung: rung.to_owned(), place: place.to_string(), hint }
    }
}

/// Names the file in an I/O error.
pub(super) trait Attempt<T> {
    fn to(self, action: &'static str, path: &Path) -> Result<T>;

    /// The same, but a missing file is `None`.
    fn if_present(self, action: &'static str, path: &Path) -> Result<Option<T>>;
}

impl<T> Attempt<T> for io::Result<T> {
    fn to(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.to_owned(), cause })
    }

    fn if_present(self, action: &'static str, path: &Path) -> Result<Option<T>> {
        match self {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            other => other.map(Some).to(action, path),
        }
    }
}

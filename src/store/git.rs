//! Reading from git.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::error::{Error, Result};
use super::folder::Files;

/// What git prints, or why it failed.
fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    command.arg("--literal-pathspecs").args(arguments).current_dir(folder).stdin(Stdio::null());
    let output = command.output().map_err(|cause| format!("cannot run git: {cause}"))?;
    if output.status.success() { Ok(output.stdout) } else { Err(line(&output.stderr)) }
}

fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).lines().next().unwrap_or_default().trim_start_matches("fatal: ").to_owned()
}

/// The commit that is checked out, if there is one.
pub fn head(folder: &Path) -> Option<String> {
    git(folder, &["rev-parse", "--verify", "--quiet", "HEAD"]).ok().map(|output| line(&output))
}

/// A folder as a revision holds it.
#[derive(Clone, Debug)]
pub struct Tree {
    /// Where git runs.
    anchor: PathBuf,
    revision: String,
    /// The folder's path from the anchor: empty, or ending in a slash.
    prefix: String,
    /// The path from the anchor and the object of each file.
    files: Vec<(String, String)>,
}

impl Tree {
    pub fn open(revision: &str, folder: &Path) -> Result<Self> {
        let unknown = |cause: String| {
            let detail = if cause.is_empty() { cause } else { format!(": {cause}") };
            Error::UnknownVersion { name: revision.to_owned(), detail }
        };
        // The folder may be in the revision and no longer on disk.
        let anchor = folder.ancestors().find(|above| above.is_dir()).unwrap_or(folder);
        let below = folder.strip_prefix(anchor).unwrap_or(folder);
        let prefix: String = below.iter().map(|part| format!("{}/", part.to_string_lossy())).collect();
        let verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")];
        let tree = line(&git(anchor, &verify).map_err(unknown)?);
        let listing = git(anchor, &["ls-tree", "-r", "-z", &tree, "--", &format!("./{prefix}")]).map_err(unknown)?;
        let listing = String::from_utf8_lossy(&listing);
        let entries = listing.split('\0').filter_map(|entry| entry.split_once('\t'));
        let files = entries.filter_map(|(about, path)| Some((path.to_owned(), about.rsplit(' ').next()?.to_owned())));
        Ok(Self { anchor: anchor.to_owned(), revision: revision.to_owned(), prefix, files: files.collect() })
    }

    /// The names of the folders in it that hold `file`.
    pub fn folders_holding(&self, file: &str) -> Vec<String> {
        let paths = self.files.iter().filter_map(|(path, _)| path.strip_prefix(&self.prefix)?.split_once('/'));
        paths.filter(|(_, rest)| *rest == file).map(|(folder, _)| folder.to_owned()).collect()
    }

    pub fn folder(&self, name: &str) -> Self {
        Self { prefix: format!("{}{name}/", self.prefix), ..self.clone() }
    }
}

impl Files for Tree {
    fn read(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let found = self.files.iter().find(|(path, _)| path.strip_prefix(&self.prefix) == Some(file));
        let bytes = found.map(|(_, object)| git(&self.anchor, &["cat-file", "blob", object]));
        bytes.transpose().map_err(|cause| Error::damaged(self.name(file), cause))
    }

    fn name(&self, file: &str) -> String {
        format!("{}:{}{file}", self.revision, self.prefix)
    }
}

//! Writes a report into a folder, and touches no file that it did not write.
//!
//! Each file ends with a hash of its path and its text. So a file that a user has made, edited, or copied under
//! another name, is never taken for ours, and no list of files can fall out of date.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::page::PLOTS;

const STAMP: &str = "\n<!-- Written by rungs report: ";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is in the way, and is not as `rungs report` wrote it; move it, or pass `--out DIR`", .0.display())]
    Foreign(PathBuf),
    #[error("cannot write the report at {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

fn stamped(name: &str, text: &str) -> String {
    // Git may change the line ends.
    let hash = blake3::Hasher::new().update(name.as_bytes()).update(text.replace('\r', "").as_bytes()).finalize();
    format!("{text}{STAMP}{:.32} -->\n", hash.to_hex())
}

fn is_ours(folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    let is_file = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() < 1 << 28);
    let text = if is_file { fs::read_to_string(path).unwrap_or_default().replace('\r', "") } else { String::new() };
    text.rsplit_once(STAMP).is_some_and(|(body, _)| stamped(name, body) == text)
}

/// The names in one of the report's folders, as paths from its top.
fn listed(folder: &Path, within: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.join(within)).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some(format!("{within}{}", entry.file_name().to_str()?))).collect()
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(parent)?;
    file.write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}

/// Writes the files, by their paths in `folder`, and removes the rest of any earlier report.
/// If a file is in the way, nothing is written.
pub fn write(folder: &Path, files: &BTreeMap<String, String>) -> Result<(), Error> {
    let foreign = |name: &&String| folder.join(name).symlink_metadata().is_ok() && !is_ours(folder, name);
    if let Some(name) = files.keys().find(foreign) {
        return Err(Error::Foreign(folder.join(name)));
    }
    for (name, text) in files {
        let path = folder.join(name);
        replace(&path, &stamped(name, text)).map_err(|cause| Error::Io { path, cause })?;
    }
    let pages = listed(folder, "").into_iter().filter(|name| name.ends_with(".html"));
    let plots = listed(folder, &format!("{PLOTS}/")).into_iter().flat_map(|rung| listed(folder, &format!("{rung}/")));
    for name in pages.chain(plots).filter(|name| !files.contains_key(name) && is_ours(folder, name)) {
        let path = folder.join(&name);
        fs::remove_file(&path).map_err(|cause| Error::Io { path, cause })?;
        if let Some((parent, _)) = name.rsplit_once('/') {
            // This fails, as it should, while the folder holds anything.
            fs::remove_dir(folder.join(parent)).ok();
        }
    }
    Ok(())
}

//! A rung's folder, changed wholly or not at all.
//!
//! New files are written under a staging folder, and then a list of them is renamed into it. From that moment the
//! change has happened: readers prefer the staged files, and the next command moves the rest into place. Staged files
//! with no list are thrown away.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{Attempt, Error, Result};
use crate::data::Digest;

const STAGE: &str = ".rungs-staged";
const LIST: &str = "list";

/// One rung's files, in a folder or in a git revision.
pub trait Files {
    fn read(&self, file: &str) -> Result<Option<Vec<u8>>>;

    /// The file as a message names it.
    fn name(&self, file: &str) -> String;
}

/// New contents for each file, or `None` to remove it.
#[derive(Default)]
pub struct Changes(BTreeMap<String, Option<Vec<u8>>>);

impl Changes {
    pub fn write(&mut self, file: impl Into<String>, bytes: Vec<u8>) {
        self.0.insert(file.into(), Some(bytes));
    }

    /// Removes the file, unless it is also written.
    pub fn remove(&mut self, file: impl Into<String>) {
        self.0.entry(file.into()).or_insert(None);
    }
}

#[derive(Default, Serialize, Deserialize)]
struct List {
    written: Vec<String>,
    removed: Vec<String>,
}

/// An open folder. It is locked, but only for as long as it takes to read or write one rung.
pub struct Folder {
    pub path: PathBuf,
    /// A change that was cut short and that this reader may not finish.
    pending: List,
    _lock: Option<File>,
}

/// Whether a name read from a file stays inside the folder.
pub fn is_inside(file: &str) -> bool {
    Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
}

impl Folder {
    /// Opens it to read, and changes nothing. A folder that does not exist is empty.
    pub fn peek(path: &Path) -> Result<Self> {
        Self::locked(path, File::lock_shared)
    }

    /// Opens it to read, after finishing any change that was cut short.
    pub fn open(path: &Path) -> Result<Self> {
        if path.join(STAGE).exists() {
            // Where the folder is read-only this fails, and the reader sees the staged files instead.
            Self::edit(path).ok();
        }
        Self::peek(path)
    }

    /// Opens it to change, and creates it if need be.
    pub fn edit(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).to("create", path)?;
        let mut folder = Self::locked(path, File::lock)?;
        folder.finish()?;
        Ok(folder)
    }

    /// The lock is on the folder itself, so it needs no file and no right to write.
    fn locked(path: &Path, lock: fn(&File) -> std::io::Result<()>) -> Result<Self> {
        let handle = File::open(path).if_present("open", path)?;
        handle.as_ref().map(lock).transpose().to("lock", path)?;
        let list = path.join(STAGE).join(LIST);
        let pending = fs::read(&list).if_present("read", &list)?.and_then(|list| serde_json::from_slice(&list).ok());
        let pending: List = pending.unwrap_or_default();
        if !pending.written.iter().chain(&pending.removed).all(|file| is_inside(file)) {
            return Err(Error::damaged(list.display(), "it names a file outside its folder"));
        }
        Ok(Self { path: path.to_owned(), pending, _lock: handle })
    }

    fn staged(&self, file: &str) -> PathBuf {
        self.path.join(STAGE).join(Digest::of(file.as_bytes()).to_string())
    }

    pub fn holds(&self, file: &str) -> bool {
        self.path.join(file).symlink_metadata().is_ok()
    }

    /// Whether two names are one file, as they are where the file system ignores letter case.
    fn is_respelling(&self, a: &str, b: &str) -> bool {
        let node = |file| self.path.join(file).metadata().map(|found| found.ino()).ok();
        a.to_lowercase() == b.to_lowercase() && node(a).is_some_and(|a| Some(a) == node(b))
    }

    /// Makes the changes. Files that are already as they should be are not touched.
    pub fn commit(&mut self, changes: Changes) -> Result<()> {
        let (mut list, mut contents) = (List::default(), Vec::new());
        let kept: Vec<String> =
            changes.0.iter().filter(|change| change.1.is_some()).map(|change| change.0.clone()).collect();
        for (file, bytes) in changes.0 {
            match bytes {
                None if kept.iter().any(|kept| self.is_respelling(kept, &file)) => {}
                None => list.removed.extend(self.holds(&file).then_some(file)),
                Some(bytes) if self.read(&file)?.as_ref() == Some(&bytes) => {}
                Some(bytes) => {
                    list.written.push(file);
                    contents.push(bytes);
                }
            }
        }
        if list.written.is_empty() && list.removed.is_empty() {
            return Ok(());
        }
        let staged = self.stage(&list, &contents);
        if staged.is_ok() {
            self.pending = list;
        }
        let finished = self.finish();
        staged.and(finished)
    }

    fn stage(&self, list: &List, contents: &[Vec<u8>]) -> Result<()> {
        let stage = self.path.join(STAGE);
        fs::create_dir(&stage).to("write in", &self.path)?;
        // Waiting for the disk is worth it only where a power cut could lose what was there before. Then it is for
        // every file, since the one that replaces another may name those that are new.
        let replaces = list.written.iter().chain(&list.removed).any(|file| self.holds(file));
        let write = |path: &Path, bytes: &[u8]| {
            let mut file = File::create(path)?;
            file.write_all(bytes)?;
            if replaces { file.sync_data() } else { Ok(()) }
        };
        for (file, bytes) in list.written.iter().zip(contents) {
            let target = self.path.join(file);
            write(&self.staged(file), bytes).to("write", &target)?;
            let parent = target.parent().unwrap_or(&self.path);
            fs::create_dir_all(parent).to("create", parent)?;
        }
        let draft = stage.join("draft");
        write(&draft, serde_json::json!(list).to_string().as_bytes()).to("write in", &self.path)?;
        fs::rename(&draft, stage.join(LIST)).to("write in", &self.path)
    }

    fn finish(&mut self) -> Result<()> {
        for file in &self.pending.written {
            let target = self.path.join(file);
            fs::rename(self.staged(file), &target).if_present("write", &target)?;
        }
        for target in self.pending.removed.iter().map(|file| self.path.join(file)) {
            fs::remove_file(&target).if_present("remove", &target)?;
            // This removes a subfolder only if it is now empty.
            fs::remove_dir(target.parent().unwrap_or(&self.path)).ok();
        }
        self.pending = List::default();
        let stage = self.path.join(STAGE);
        fs::remove_dir_all(&stage).if_present("remove", &stage).map(drop)
    }
}

impl Files for Folder {
    fn read(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let listed = |files: &[String]| files.iter().any(|listed| listed == file);
        if listed(&self.pending.removed) {
            return Ok(None);
        }
        let staged = listed(&self.pending.written).then(|| self.staged(file)).filter(|staged| staged.exists());
        let path = staged.unwrap_or_else(|| self.path.join(file));
        fs::read(&path).if_present("read", &path)
    }

    fn name(&self, file: &str) -> String {
        self.path.join(file).display().to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(folder: &Folder) -> [Option<Vec<u8>>; 3] {
        ["a", "tables/b", "c"].map(|file| folder.read(file).unwrap())
    }

    #[test]
    fn a_file_is_not_removed_under_another_spelling_of_its_name() {
        let place = tempfile::tempdir().unwrap();
        fs::write(place.path().join("A"), [1]).unwrap();
        // Where letter case counts, a link makes the two names one file.
        fs::hard_link(place.path().join("A"), place.path().join("a")).ok();
        let (mut folder, mut changes) = (Folder::edit(place.path()).unwrap(), Changes::default());
        changes.write("a", vec![1]);
        changes.remove("A");
        folder.commit(changes).unwrap();
        assert!(folder.holds("A") && folder.holds("a"));
    }

    #[test]
    fn a_change_cut_short_is_wholly_made_or_wholly_undone() {
        for (listed, moved) in [(false, false), (true, false), (true, true)] {
            let place = tempfile::tempdir().unwrap();
            let (mut folder, mut changes) = (Folder::edit(place.path()).unwrap(), Changes::default());
            changes.write("a", vec![1]);
            changes.write("c", vec![1]);
            folder.commit(changes).unwrap();
            let old = contents(&folder);

            let list = List { written: vec!["a".into(), "tables/b".into()], removed: vec!["c".into()] };
            folder.stage(&list, &[vec![2], vec![3]]).unwrap();
            if !listed {
                fs::remove_file(place.path().join(STAGE).join(LIST)).unwrap();
            }
            if moved {
                fs::rename(folder.staged("a"), place.path().join("a")).unwrap();
            }
            drop(folder);

            let expected = if listed { [Some(vec![2]), Some(vec![3]), None] } else { old };
            assert_eq!(contents(&Folder::peek(place.path()).unwrap()), expected);
            assert_eq!(contents(&Folder::open(place.path()).unwrap()), expected);
            assert!(!place.path().join(STAGE).exists());
        }
    }
}

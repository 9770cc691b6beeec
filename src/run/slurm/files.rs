//! What the coordinator and its workers write for each other.
//!
//! A task's file starts with its orders, and its worker appends answers. The coordinator creates it, so a network file
//! system never hides it behind a stale listing. Every record is checksummed: one that is torn or damaged is not there.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::data::{Digest, Digester, Packed};
use crate::limits::{Cause, Fault, Result};
use crate::plan::{Plan, Sheet};
use crate::run::Done;

pub const JOB: &str = "job";

/// What all of a rung's tasks share.
#[derive(Serialize, Deserialize)]
pub struct Job {
    /// Cells and entries travel as numbers, which mean the same in two plans only if this does.
    pub plan: [u8; 16],
    pub spec: String,
    pub overrides: Vec<String>,
    pub timeout: Option<Duration>,
    pub budget: u64,
    pub budget_is_given: bool,
}

impl Job {
    pub fn read(folder: &Path) -> Option<Self> {
        Records::at(folder.join(JOB)).read()
    }

    /// Whether its tasks answer the questions of `other`, within the limits that the user set there.
    pub fn serves(&self, other: &Self) -> bool {
        let terms = |job: &Self| (job.plan, job.timeout, job.budget_is_given.then_some(job.budget));
        terms(self) == terms(other)
    }
}

pub fn fingerprint(plan: &Plan) -> [u8; 16] {
    let mut digester = Digester::new(crate::ENGINE);
    for entry in &plan.entries {
        digester.add(entry.topic).add(Digest::of_all(&entry.keys));
    }
    digester.finish().0
}

/// A cell to compute.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub cell: usize,
    pub missing: Vec<usize>,
    /// The cached statistics that the missing ones read.
    pub known: Vec<(usize, Vec<u8>)>,
}

impl Order {
    pub fn new(plan: &Plan, sheet: &Sheet, cell: usize) -> Self {
        let missing: Vec<usize> = sheet.missing(cell).collect();
        let is_read =
            |stat: &usize| missing.iter().any(|&entry| plan.stats[plan.entries[entry].stat].reads.contains(stat));
        let known = |stat| Some((stat, sheet.value(stat, cell)?.bytes().to_vec()));
        Self { cell, known: (0..plan.stats.len()).filter(is_read).filter_map(known).collect(), missing }
    }
}

/// A value's bytes, or a fault.
type Plain = Result<Vec<u8>, (Cause, String)>;

/// A finished cell.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub cell: usize,
    values: Vec<(usize, Plain)>,
}

impl From<Done> for Answer {
    fn from(Done { cell, values }: Done) -> Self {
        let plain = |value: Result<Packed>| {
            value.map(|value| value.bytes().to_vec()).map_err(|fault| (fault.cause(), fault.to_string()))
        };
        Self { cell, values: values.into_iter().map(|(entry, value)| (entry, plain(value))).collect() }
    }
}

impl From<Answer> for Done {
    fn from(Answer { cell, values }: Answer) -> Self {
        let packed = |value: Plain| {
            value.map(|bytes| Packed::from_bytes(&bytes)).map_err(|(cause, message)| Fault::new(cause, message))
        };
        Self { cell, values: values.into_iter().map(|(entry, value)| (entry, packed(value))).collect() }
    }
}

pub fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> Fault {
    move |cause| Fault::invalid(format!("cannot {action} {}: {cause}", path.display()))
}

/// A file of records, and how far it has been read or written.
pub struct Records {
    pub path: PathBuf,
    end: u64,
}

impl Records {
    pub fn at(path: PathBuf) -> Self {
        Self { path, end: 0 }
    }

    /// Writes a record after the last that was read or written, in the place of whatever follows.
    pub fn write(&mut self, record: &impl Serialize) -> Result<()> {
        let mut write = || {
            let body = postcard::to_stdvec(record).map_err(io::Error::other)?;
            let mut file = File::options().append(true).create(true).open(&self.path)?;
            file.set_len(self.end)?;
            file.write_all(&[&(body.len() as u64).to_le_bytes(), &Digest::of(&body).0[..]].concat())?;
            file.write_all(&body)?;
            self.end = file.stream_position()?;
            Ok(())
        };
        write().map_err(cannot("write", &self.path))
    }

    /// The next record, if it is there and sound.
    pub fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let (mut file, mut len, mut sum, mut body) = (File::open(&self.path).ok()?, [0; 8], [0; 16], Vec::new());
        file.seek(SeekFrom::Start(self.end)).ok()?;
        file.read_exact(&mut len).and_then(|()| file.read_exact(&mut sum)).ok()?;
        (&file).take(u64::from_le_bytes(len)).read_to_end(&mut body).ok()?;
        let record = (Digest::of(&body).0 == sum).then(|| postcard::from_bytes(&body).ok())??;
        self.end = file.stream_position().ok()?;
        Some(record)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_or_damaged_record_is_absent_and_is_written_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("task");
        let mut writer = Records::at(path.clone());
        writer.write(&"one").unwrap();
        let first = writer.end as usize;
        writer.write(&"two").unwrap();
        let whole = std::fs::read(&path).unwrap();
        for place in first..whole.len() {
            let mut flipped = whole.clone();
            flipped[place] ^= 1;
            for bytes in [&whole[..place], &flipped[..]] {
                std::fs::write(&path, bytes).unwrap();
                let (mut reader, mut writer) = (Records::at(path.clone()), Records::at(path.clone()));
                for records in [&mut reader, &mut writer] {
                    assert_eq!(records.read(), Some(String::from("one")));
                    assert!(records.read::<String>().is_none_or(|second| second == "two"));
                }
                writer.write(&"three").unwrap();
                assert_eq!(reader.read(), Some(String::from("three")));
            }
        }
    }
}

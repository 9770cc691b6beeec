//! Sets of cells, as the ledger and the manifest name them.

use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::folder::{Changes, Files};
use crate::data::Digest;

/// The first 64 bits of a cell's identity. A collision could only turn a forecast into a fit.
pub type Identity = u64;

/// Larger sets go in a file of their own, which keeps the ledger's lines short.
const MOST_INLINE: usize = 128;

pub fn identity(cell: Digest) -> Identity {
    (u128::from_be_bytes(cell.0) >> 64) as Identity
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Set {
    /// A hash of the members. It names their file, so branches never write different sets under one name.
    pub id: String,
    pub count: usize,
    /// Sixteen hexadecimal digits for each member.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    inline: Option<String>,
}

fn id_of(bytes: &[u8]) -> String {
    format!("{:016x}", identity(Digest::of(bytes)))
}

impl Set {
    /// Makes a set, and adds its file to `changes` if it needs one.
    pub fn new(mut members: Vec<Identity>, changes: &mut Changes) -> Self {
        members.sort_unstable();
        members.dedup();
        let bytes: Vec<u8> = members.iter().flat_map(|member| member.to_be_bytes()).collect();
        let inline =
            (members.len() <= MOST_INLINE).then(|| members.iter().map(|cell| format!("{cell:016x}")).collect());
        let set = Self { id: id_of(&bytes), count: members.len(), inline };
        if let Some(file) = set.file() {
            changes.write(file, bytes);
        }
        set
    }

    pub fn file(&self) -> Option<String> {
        self.inline.is_none().then(|| format!("sets/{}", self.id.replace(['/', '.'], "")))
    }

    /// `named_in` is the file that gave the set, for a message.
    pub fn members(&self, files: &impl Files, named_in: &str) -> Result<Vec<Identity>> {
        let bytes = match self.file() {
            Some(file) => files.read(&file)?.unwrap_or_default(),
            None => {
                let pairs = self.inline.iter().flat_map(|digits| digits.as_bytes().chunks(2));
                pairs.filter_map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect()
            }
        };
        if id_of(&bytes) != self.id {
            let file = files.name(&self.file().unwrap_or_else(|| named_in.into()));
            let cause = format!("the set of cells {} is missing or altered; restore it from version control", self.id);
            return Err(Error::damaged(file, cause));
        }
        Ok(bytes.as_chunks().0.iter().map(|member| Identity::from_be_bytes(*member)).collect())
    }
}

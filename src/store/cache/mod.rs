//! The cache: a value for each statistic of each cell, and the record of which cells have been looked at.
//!
//! They are separate files, so that pruning or losing the first leaves the second alone.

mod blocks;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::Path;

use hashbrown::HashMap;

use self::blocks::{Block, Blocks};
use super::identities::{Identity, identity};
use super::{Project, Result};
use crate::data::{Digest, Packed};
use crate::limits::memory;

/// A block is read whole, so this bounds what one wanted entry drags in with it.
const BLOCK_BYTES: usize = 256 << 10;
/// SQLite holds no more in a row.
const LARGEST_VALUE: usize = 999_000_000;
const KEY_BYTES: usize = size_of::<Digest>();

pub struct Cache {
    /// A block's keys are cells. Its data is their values, each after its length.
    entries: Blocks,
    /// A block's keys are identities, and its topic is their game.
    looked: Blocks,
    filling: HashMap<Digest, Block>,
    filled: Vec<Block>,
    newly_looked: HashMap<Digest, Vec<u8>>,
    /// The bytes of values that are not yet written.
    waiting: usize,
    too_large: usize,
    /// It is released last, once the files are closed.
    _lock: Option<File>,
}

/// Why the cache lacks an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Cell,
    Definition,
    Engine,
}

/// How much the cache holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub bytes: u64,
    pub entries: u64,
    /// Entries that other versions of the engine made.
    pub stale: u64,
}

impl Cache {
    /// Opens it to write, and keeps other runs in the project waiting until it is dropped. If it must wait for one
    /// itself, it calls `waiting` first.
    pub fn open(project: &Project, waiting: impl FnOnce()) -> Result<Self> {
        let lock = project.lock(waiting)?;
        Ok(Self { _lock: Some(lock), ..Self::at(&project.cache, crate::ENGINE, true) })
    }

    /// Opens it for reading. This needs no lock, and creates and repairs nothing.
    pub fn open_if_present(project: &Project) -> Option<Self> {
        project.cache.is_dir().then(|| Self::at(&project.cache, crate::ENGINE, false))
    }

    pub(super) fn at(folder: &Path, engine: &str, repairs: bool) -> Self {
        Self {
            entries: Blocks::new(folder.join("entries.sqlite"), Digest::of(engine.as_bytes()), repairs),
            looked: Blocks::new(folder.join("looked.sqlite"), Digest::default(), repairs),
            filling: HashMap::new(),
            filled: Vec::new(),
            newly_looked: HashMap::new(),
            waiting: 0,
            too_large: 0,
            _lock: None,
        }
    }

    /// One statistic's value in each of `cells`. It reads all that statistic's keys, so ask for many cells at once.
    pub fn get(&mut self, topic: Digest, cells: &[Digest]) -> Result<Vec<Option<Packed>>> {
        self.flush()?;
        let mut values = vec![None; cells.len()];
        if self.entries.knows(topic)? != Some(true) {
            return Ok(values);
        }
        let mut places = HashMap::with_capacity(cells.len());
        let mut repeats = Vec::new();
        for (place, cell) in (0_u32..).zip(cells) {
            let first = *places.entry(cell.0).or_insert(place);
            repeats.extend((first != place).then_some((place, first)));
        }
        let wants = |keys: &[u8]| {
            let wanted: Vec<_> = keys.as_chunks::<KEY_BYTES>().0.iter().map(|key| places.get(key).copied()).collect();
            wanted.iter().any(Option::is_some).then_some(wanted)
        };
        self.entries.scan(Some(topic), wants, |wanted, mut data| {
            for place in wanted {
                let Some((len, rest)) = data.split_first_chunk() else { return };
                let Some((value, rest)) = rest.split_at_checked(u32::from_le_bytes(*len) as usize) else { return };
                if let Some(place) = place {
                    values[place as usize] = Some(Packed::from_bytes(value));
                }
                data = rest;
            }
        })?;
        for (place, first) in repeats {
            values[place as usize] = values[first as usize].clone();
        }
        Ok(values)
    }

    /// Adds an entry at the next `flush`.
    pub fn put(&mut self, topic: Digest, cell: Digest, value: &Packed) {
        let value = value.bytes();
        // It is copied into its block, and twice more by SQLite.
        let is_too_large =
            value.len() > LARGEST_VALUE || memory::afford(3 * (self.waiting + value.len()) as u64).is_err();
        if value.len() > BLOCK_BYTES && is_too_large {
            self.too_large += 1;
            return;
        }
        self.waiting += value.len();
        let empty = || Block { topic, ..Block::default() };
        let block = self.filling.entry(topic).or_insert_with(empty);
        if !block.keys.is_empty() && block.keys.len() + block.data.len() + value.len() > BLOCK_BYTES {
            self.filled.push(std::mem::replace(block, empty()));
        }
        block.keys.extend_from_slice(&cell.0);
        block.data.extend_from_slice(&(value.len() as u32).to_le_bytes());
        block.data.extend_from_slice(value);
    }

    /// Records, at the next `flush`, that something about these cells has been computed.
    pub fn look(&mut self, game: &str, identities: &[Digest]) {
        let keys = self.newly_looked.entry(Digest::of(game.as_bytes())).or_default();
        keys.extend(identities.iter().flat_map(|cell| identity(*cell).to_be_bytes()));
    }

    pub fn flush(&mut self) -> Result<()> {
        // The record goes first: a value must never be there to read without it.
        let block = |topic, keys: &[u8]| Block { topic, keys: keys.to_vec(), data: Vec::new() };
        let games = self.newly_looked.iter();
        let looked = games.flat_map(|(game, keys)| keys.chunks(BLOCK_BYTES).map(move |keys| block(*game, keys)));
        self.looked.write(&looked.collect::<Vec<_>>())?;
        self.newly_looked.clear();
        self.filled.extend(self.filling.drain().map(|(_, block)| block));
        self.entries.write(&self.filled)?;
        self.filled.clear();
        self.waiting = 0;
        Ok(())
    }

    /// The cells of `game` that have been looked at, with repeats.
    pub(super) fn looked_at(&mut self, game: &str) -> Result<Vec<Identity>> {
        self.flush()?;
        let mut cells = Vec::new();
        let note = |keys: &[u8]| {
            cells.extend(keys.as_chunks().0.iter().map(|key| Identity::from_be_bytes(*key)));
            None
        };
        self.looked.scan(Some(Digest::of(game.as_bytes())), note, |(), _| ())?;
        Ok(cells)
    }

    /// What has gone wrong, and been worked around, since the last call.
    pub fn warnings(&mut self) -> Vec<String> {
        let entries = self.entries.damage.drain(..).map(|damage| format!("{damage}; what it lost is computed again"));
        let looked = self.looked.damage.drain(..);
        let looked = looked.map(|damage| format!("{damage}; a new seal may not know every cell that has been tried"));
        let too_large = (std::mem::take(&mut self.too_large) > 0)
            .then(|| "a value over 999 MB, or too large to copy within `--memory`, is not cached".into());
        let mut warnings: Vec<_> = entries.chain(looked).chain(too_large).collect();
        warnings.dedup();
        warnings
    }

    pub fn why_missing(&mut self, topic: Digest) -> Result<Missing> {
        Ok(match self.entries.knows(topic)? {
            Some(true) => Missing::Cell,
            Some(false) => Missing::Engine,
            None => Missing::Definition,
        })
    }

    pub fn usage(&mut self) -> Result<Usage> {
        let [entries, stale] = self.entries.key_bytes()?.map(|bytes| bytes / KEY_BYTES as u64);
        Ok(Usage { bytes: self.entries.file_size() + self.looked.file_size(), entries, stale })
    }

    /// Reads everything. What is damaged is dropped, and named in `warnings`.
    pub fn check(&mut self) -> Result<()> {
        self.entries.check()?;
        self.looked.check()
    }

    /// Drops the entries of other engines, or all entries. The record of cells looked at stays.
    pub fn prune(&mut self, all: bool) -> Result<()> {
        if all { self.entries.clear() } else { self.entries.remove_other_engines() }
    }
}

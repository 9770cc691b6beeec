//! An SQLite file of checksummed blocks. Damage costs the damaged block, or at worst the file, and never a wrong byte.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

use rusqlite::{Connection, ErrorCode, OpenFlags, Row, params};

use crate::data::{Digest, Digester};
use crate::store::error::{Attempt, Error, Result};

/// A block's keys come before its data, so that they can be read without it.
const SCHEMA: &str = "
    PRAGMA application_id = 0x72756e67;
    CREATE TABLE IF NOT EXISTS blocks (
        topic BLOB NOT NULL, engine BLOB NOT NULL, keys_sum BLOB NOT NULL, data_sum BLOB NOT NULL,
        keys BLOB NOT NULL, data BLOB NOT NULL);
    CREATE UNIQUE INDEX IF NOT EXISTS by_topic ON blocks (topic, engine, keys_sum);";

/// Many entries of one topic. A row for each entry would cost more than a small cell does.
#[derive(Default)]
pub struct Block {
    pub topic: Digest,
    pub keys: Vec<u8>,
    pub data: Vec<u8>,
}

pub struct Blocks {
    path: PathBuf,
    engine: Digest,
    /// Whether it may remove what is damaged. Only the holder of the project's lock may.
    repairs: bool,
    connection: Option<Connection>,
    /// What has been found damaged since this was last emptied.
    pub damage: Vec<String>,
}

fn keys_sum(topic: &[u8], engine: &[u8], keys: &[u8], data_sum: &[u8]) -> Digest {
    Digester::new("block").add(topic).add(engine).add(Digest::of(keys)).add(data_sum).finish()
}

/// A field that is not bytes is damaged, and reads as bytes that fail their checksum.
fn bytes<'a>(row: &'a Row<'_>, field: usize) -> &'a [u8] {
    row.get_ref(field).ok().and_then(|value| value.as_blob().ok()).unwrap_or_default()
}

/// Whether the fault is the machine's, and not the file's.
fn is_outside(error: &rusqlite::Error, file: &Path) -> bool {
    use ErrorCode::*;
    let outside = [DiskFull, SystemIoFailure, CannotOpen, DatabaseBusy, PermissionDenied, ReadOnly, OutOfMemory];
    let is_damage = |error: &rusqlite::ffi::Error| match error.extended_code.get() {
        // A page that a damaged file points to and does not have.
        rusqlite::ffi::SQLITE_IOERR_SHORT_READ => true,
        // If the file can be written, it is its header that forbids it.
        rusqlite::ffi::SQLITE_READONLY => fs::File::options().write(true).open(file).is_ok(),
        _ => false,
    };
    error.sqlite_error().is_some_and(|error| outside.contains(&error.code) && !is_damage(error))
}

/// Whether it is a sound database of someone else's: it has tables, and neither our mark nor our index.
fn is_foreign(connection: &Connection) -> bool {
    let query = "SELECT count(*) > 0 AND total(name = 'by_topic') = 0
        AND (SELECT application_id FROM pragma_application_id) != 0x72756e67 FROM sqlite_schema";
    connection.query_row(query, [], |row| row.get(0)).unwrap_or(false)
}

impl Blocks {
    /// The file is created by the first write.
    pub fn new(path: PathBuf, engine: Digest, repairs: bool) -> Self {
        Self { path, engine, repairs, connection: None, damage: Vec::new() }
    }

    pub fn file_size(&self) -> u64 {
        fs::metadata(&self.path).map_or(0, |file| file.len())
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let create = if self.repairs { OpenFlags::SQLITE_OPEN_CREATE } else { OpenFlags::empty() };
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | create;
        let connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_timeout(Duration::from_secs(60))?;
        // The journal alone survives a killed process. After a power cut the checksums catch what was torn.
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA cell_size_check = ON")?;
        Ok(connection)
    }

    /// Runs `work`, or gives `None` if the file turns out to be damaged.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<Option<T>> {
        let connection = match self.connection.take() {
            Some(connection) => Ok(connection),
            None => match self.connect() {
                Ok(connection) if is_foreign(&connection) => return Err(Error::ForeignCache(self.path.clone())),
                other => other,
            },
        };
        match connection.and_then(|connection| work(self.connection.insert(connection))) {
            Ok(done) => Ok(Some(done)),
            Err(cause) if is_outside(&cause, &self.path) => Err(Error::Database { path: self.path.clone(), cause }),
            Err(cause) => {
                self.damage.push(Error::damaged(self.path.display(), cause).to_string());
                if self.repairs {
                    self.discard()?;
                }
                Ok(None)
            }
        }
    }

    /// The same, for work that has nothing to do until something is written.
    fn query<T: Default>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        if self.connection.is_none() && self.file_size() == 0 {
            return Ok(T::default());
        }
        // A first write that was cut short is rolled back to a file of no pages.
        let done = self.attempt(|connection| {
            let pages: i64 = connection.query_row("PRAGMA page_count", [], |row| row.get(0))?;
            if pages == 0 { Ok(T::default()) } else { work(connection) }
        });
        Ok(done?.unwrap_or_default())
    }

    /// Removes every block.
    pub fn clear(&mut self) -> Result<()> {
        self.query(|_| Ok(()))?;
        self.discard()
    }

    /// Removes the file. One that is no SQLite file at all may never have been ours, and is only moved aside.
    fn discard(&mut self) -> Result<()> {
        const HEADER: &[u8] = b"SQLite format 3\0";
        self.connection = None;
        let Some(file) = fs::File::open(&self.path).if_present("open", &self.path)? else { return Ok(()) };
        let mut start = Vec::new();
        file.take(HEADER.len() as u64).read_to_end(&mut start).to("read", &self.path)?;
        if !HEADER.starts_with(&start) {
            let mut names = (1..).map(|count| self.path.with_extension(format!("damaged-{count}")));
            let aside = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
            fs::rename(&self.path, &aside).to("move", &self.path)?;
            if let Some(damage) = self.damage.last_mut() {
                *damage += &format!(" (moved to {})", aside.display());
            }
        }
        for path in [self.path.with_extension("sqlite-journal"), self.path.clone()] {
            fs::remove_file(&path).if_present("remove", &path)?;
        }
        Ok(())
    }

    pub fn write(&mut self, blocks: &[Block]) -> Result<()> {
        let engine = self.engine.0;
        let insert = |connection: &mut Connection| {
            let transaction = connection.transaction()?;
            transaction.execute_batch(SCHEMA)?;
            let mut statement = transaction.prepare("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)")?;
            for Block { topic, keys, data } in blocks {
                let data_sum = Digest::of(data).0;
                let keys_sum = keys_sum(&topic.0, &engine, keys, &data_sum).0;
                statement.execute(params![topic.0, engine, keys_sum, data_sum, keys, data])?;
            }
            drop(statement);
            transaction.commit()
        };
        // A damaged file is removed by the first attempt, so the second starts a new one.
        if !blocks.is_empty() && self.attempt(insert)?.is_none() {
            self.attempt(insert)?;
        }
        Ok(())
    }

    /// Shows `wants` the keys of each sound block of `topic`, or of every topic. If it gives `Some`, `take` gets that
    /// and the block's data.
    pub fn scan<T>(
        &mut self,
        topic: Option<Digest>,
        mut wants: impl FnMut(&[u8]) -> Option<T>,
        mut take: impl FnMut(T, &[u8]),
    ) -> Result<()> {
        let (engine, repairs) = (self.engine.0, self.repairs);
        let damaged = self.query(|connection| {
            let filter = if topic.is_some() { "WHERE topic = ? AND engine = ?" } else { "" };
            let list = format!("SELECT topic, engine, keys, data_sum, keys_sum, rowid FROM blocks {filter}");
            let (mut list, mut damaged) = (connection.prepare(&list)?, Vec::new());
            let mut fetch = connection.prepare("SELECT data FROM blocks WHERE rowid = ?")?;
            let mut rows = topic
                .map_or(Ok(()), |topic| {
                    list.raw_bind_parameter(1, topic.0).and_then(|()| list.raw_bind_parameter(2, engine))
                })
                .map(|()| list.raw_query())?;
            while let Some(row) = rows.next()? {
                let [filed_under, made_by, keys, data_sum, sum] = std::array::from_fn(|field| bytes(row, field));
                // A damaged index could lead to a sound block of another topic.
                let asked = topic.as_ref().map_or((filed_under, made_by), |topic| (&topic.0, &engine));
                let id: i64 = row.get(5)?;
                let mut sound = keys_sum(asked.0, asked.1, keys, data_sum).0 == sum;
                if sound && let Some(wanted) = wants(keys) {
                    fetch.query_row([id], |row| {
                        sound = Digest::of(bytes(row, 0)).0 == data_sum;
                        Ok(sound.then(|| take(wanted, bytes(row, 0))))
                    })?;
                }
                damaged.extend((!sound).then_some(id));
            }
            for id in damaged.iter().filter(|_| repairs) {
                connection.execute("DELETE FROM blocks WHERE rowid = ?", [id])?;
            }
            Ok(damaged.len())
        })?;
        if damaged > 0 {
            let cause = format!("{damaged} of its blocks failed a checksum");
            self.damage.push(Error::damaged(self.path.display(), cause).to_string());
        }
        Ok(())
    }

    /// Checks the file's structure and every checksum.
    pub fn check(&mut self) -> Result<()> {
        self.query(|connection| {
            match connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? {
                fault if fault != "ok" => {
                    let corrupt = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
                    Err(rusqlite::Error::SqliteFailure(corrupt, Some(fault)))
                }
                _ => Ok(()),
            }
        })?;
        self.scan(None, |_| Some(()), |(), _| ())
    }

    /// Whether this engine has blocks of `topic`, or `None` if no engine has.
    pub fn knows(&mut self, topic: Digest) -> Result<Option<bool>> {
        let (query, engine) = ("SELECT max(engine = ?) FROM blocks WHERE topic = ?", self.engine.0);
        self.query(|connection| connection.query_row(query, [engine, topic.0], |row| row.get(0)))
    }

    /// The bytes of keys that this engine has written, and that others have.
    pub fn key_bytes(&mut self) -> Result<[u64; 2]> {
        let query = "SELECT total(length(keys) * (engine = ?1)), total(length(keys) * (engine != ?1)) FROM blocks";
        let engine = self.engine.0;
        let sums: (f64, f64) = self.query(|connection| connection.query_row(query, [engine], |row| row.try_into()))?;
        Ok([sums.0 as u64, sums.1 as u64])
    }

    pub fn remove_other_engines(&mut self) -> Result<()> {
        let engine = self.engine.0;
        self.query(|connection| {
            connection.execute("DELETE FROM blocks WHERE engine != ?", [engine])?;
            connection.execute_batch("VACUUM")
        })
    }
}

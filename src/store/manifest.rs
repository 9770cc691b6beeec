//! Results as files: the Parquet tables, and the manifest that describes them and holds their hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::folder::{Files, is_inside};
use super::identities::Set;
use super::results::ERROR;
use super::table::{Table, parquet};
use super::{Heading, Marks, Plot, Results, Score, Statistic, Wording};
use crate::data::Type;

pub const FILE: &str = "manifest.json";
const FORMAT: u64 = 1;
/// It comes first, so that even the stump of a manifest can be told from a user's file of that name.
const PROGRAM: &str = "rungs";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    program: String,
    format: u64,
    #[serde(flatten)]
    pub heading: Heading,
    spec: String,
    parameters: Vec<Parameter>,
    defaults: BTreeMap<String, String>,
    stats: Vec<Statistic>,
    summaries: Vec<Statistic>,
    predictions: Vec<Prediction>,
    plots: Vec<Plot>,
    /// The columns whose fractions cannot be recovered from their floats, as `table/column`.
    rounded: BTreeSet<String>,
    /// The cells that have a value, so that a seal knows them even if the ledger is lost.
    pub computed: Set,
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parameter {
    name: String,
    #[serde(rename = "type", with = "super::type_text")]
    ty: Type,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Prediction {
    #[serde(flatten)]
    wording: Wording,
    #[serde(flatten)]
    marks: Marks,
}

/// Whether a file called `manifest.json` was written by this program.
pub fn is_ours(bytes: &[u8]) -> bool {
    bytes.is_empty() || String::from_utf8_lossy(bytes).contains(&format!("\"{PROGRAM}\""))
}

impl Manifest {
    pub fn read(files: &impl Files) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let Some(bytes) = files.read(FILE)? else { return Ok(None) };
        let damaged = |cause: serde_json::Error| Error::damaged(files.name(FILE), cause);
        let Version { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if format > FORMAT {
            return Err(Error::Newer { file: files.name(FILE), found: format!("version {format}") });
        }
        let manifest: Self = serde_json::from_slice(&bytes).map_err(damaged)?;
        match manifest.files.keys().find(|file| !is_inside(file) || !file.ends_with(".parquet")) {
            Some(file) => Err(Error::damaged(files.name(FILE), format!("`{file}` is not a table of this rung"))),
            None => Ok(Some(manifest)),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        format!("{:#}\n", serde_json::json!(self)).into_bytes()
    }
}

/// A rung's files, in memory.
pub struct Encoded {
    pub manifest: Manifest,
    /// The tables that are there and match their hashes.
    pub tables: BTreeMap<String, Vec<u8>>,
    /// How messages name a file of this rung, up to the file's own name.
    place: String,
}

/// As `b3sum` prints it.
fn hash_of(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

fn file_of(table: &str, own: bool) -> String {
    format!("{}{table}.parquet", if own { "tables/" } else { "" })
}

impl Encoded {
    pub fn new(results: &Results, computed: Set) -> Result<Self> {
        let (mut tables, mut rounded) = (BTreeMap::new(), BTreeSet::new());
        for (place, table) in results.all_tables().enumerate() {
            let failed = |cause: polars_error::PolarsError| Error::Encoding {
                table: table.name.clone(),
                cause: cause.to_string(),
            };
            let file = file_of(&table.name, place >= 3);
            let inexact = table.columns.iter().filter(|column| column.rounded);
            rounded.extend(inexact.map(|column| format!("{file}/{}", column.name)));
            tables.insert(file, parquet::encode(table).map_err(failed)?);
        }
        let keys = results.cells.key_columns().iter();
        let scores = results.verdict_rows().map(|(score, _)| score.clone());
        let manifest = Manifest {
            program: PROGRAM.into(),
            format: FORMAT,
            heading: results.heading.clone(),
            spec: results.spec.clone().unwrap_or_default(),
            parameters: keys.map(|column| Parameter { name: column.name.clone(), ty: column.ty.clone() }).collect(),
            defaults: results.defaults.clone(),
            stats: results.stats.clone(),
            summaries: results.summaries.clone(),
            predictions: scores.map(|Score { wording, marks, .. }| Prediction { wording, marks }).collect(),
            plots: results.plots.clone(),
            rounded,
            computed,
            files: tables.iter().map(|(file, bytes)| (file.clone(), hash_of(bytes))).collect(),
        };
        Ok(Self { manifest, tables, place: String::new() })
    }

    pub fn read(files: &impl Files) -> Result<Option<Self>> {
        let Some(manifest) = Manifest::read(files)? else { return Ok(None) };
        let mut tables = BTreeMap::new();
        for (file, hash) in &manifest.files {
            let sound = files.read(file)?.filter(|bytes| hash_of(bytes) == *hash);
            tables.extend(sound.map(|bytes| (file.clone(), bytes)));
        }
        Ok(Some(Self { manifest, tables, place: files.name("") }))
    }

    fn damaged(&self, file: &str, cause: impl ToString) -> Error {
        Error::damaged(format!("{}{file}", self.place), cause)
    }

    fn bytes(&self, file: &str) -> Result<&[u8]> {
        let cause = "it is missing, or does not match its hash in manifest.json; `rungs run --accept` writes it again";
        self.tables.get(file).map(Vec::as_slice).ok_or_else(|| self.damaged(file, cause))
    }

    /// Fails if any table is missing or altered.
    pub fn check(&self) -> Result<()> {
        self.manifest.files.keys().try_for_each(|file| self.bytes(file).map(drop))
    }

    fn table(
        &self,
        name: &str,
        own: bool,
        keys: usize,
        layout: &[(String, Type)],
        rows: Option<usize>,
    ) -> Result<Table> {
        let file = file_of(name, own);
        let (found, mut columns) = parquet::decode(self.bytes(&file)?, layout).map_err(|e| self.damaged(&file, e))?;
        if let Some(rows) = rows.filter(|rows| *rows != found) {
            return Err(self.damaged(&file, format!("it has {found} rows, and should have {rows}")));
        }
        for column in &mut columns {
            column.rounded = self.manifest.rounded.contains(&format!("{file}/{}", column.name));
        }
        Ok(Table { name: name.to_owned(), rows: found, keys, columns })
    }

    /// The results, with only the spec's own predictions on the scoreboard.
    pub fn decode(&self, rung: &str) -> Result<Results> {
        let Manifest { heading, spec, parameters, defaults, stats, summaries, predictions, plots, .. } =
            self.manifest.clone();
        let keys: Vec<_> = parameters.into_iter().map(|Parameter { name, ty }| (name, ty)).collect();
        let text = |name: &str| vec![(name.to_owned(), Type::Text)];
        let measured = |name, keys: &[_], measures: &[Statistic], rows| {
            let layout = [keys.to_vec(), measures.iter().flat_map(Statistic::columns).collect(), text(ERROR)];
            self.table(name, false, keys.len(), &layout.concat(), rows)
        };
        let verdicts = [text("prediction"), keys.clone(), vec![("held".into(), Type::Bool)], text("standing")];
        let verdict_rows = predictions.iter().map(|prediction| prediction.marks.total().cells()).sum();
        let mut results = Results {
            rung: rung.to_owned(),
            cells: measured("cells", &keys, &stats, None)?,
            summary: measured("summary", &[], &summaries, Some(1))?,
            verdicts: self.table("predictions", false, 1 + keys.len(), &verdicts.concat(), Some(verdict_rows))?,
            scoreboard: predictions.into_iter().map(|one| Score::new(one.wording, one.marks)).collect(),
            spec: Some(spec),
            heading,
            plots,
            defaults,
            ..Results::default()
        };
        for (measure, keys) in stats.iter().map(|stat| (stat, keys.len())).chain(summaries.iter().map(|one| (one, 0))) {
            let key_columns = &results.cells.columns[..keys];
            let Some(fields) = measure.table_columns(key_columns) else { continue };
            // Its parameters are those of the cells, and need not be read again for each row.
            let starts: Arc<[usize]> = results.table_starts(&measure.name).into();
            let mut table = self.table(&measure.name, true, keys, &fields, starts.last().copied())?;
            table.columns.splice(..0, key_columns.iter().map(|key| key.repeated(&starts)));
            results.tables.push(table);
        }
        Ok(Results { stats, summaries, ..results })
    }
}

//! What the engine hands to the store.

use std::path::PathBuf;

use crate::data::{Digest, Packed, Type};

/// A planned rung: all that is known before any cell runs.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The spec file's stem.
    pub rung: String,
    pub path: PathBuf,
    /// The spec's text, with no byte-order mark and with LF line ends.
    pub spec: String,
    pub game: &'static str,
    pub title: Option<String>,
    pub about: Option<String>,
    pub follows: Option<String>,
    pub plots: Vec<Plot>,
    /// The parameters that the spec sets, in the order written.
    pub parameters: Vec<Parameter>,
    /// The game's other parameters, with their defaults.
    pub defaults: Vec<(String, Packed)>,
    /// For each cell, a hash of the game, its rules and the parameters that those read. It outlives engine
    /// versions. Cells that differ only in a parameter that only statistics read share it.
    pub identities: Vec<Digest>,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Whether its numbers are read digit by digit, as an octal code is, and so print as decimals.
    pub is_digits: bool,
    /// One for each cell.
    pub values: Vec<Packed>,
}

/// A `[plot.NAME]` of the spec. Each field names a column, or for `table` a table.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Plot {
    pub name: String,
    pub table: Option<String>,
    pub x: Option<String>,
    pub y: Option<String>,
    pub colour: Option<String>,
}

/// A prediction, as it is sealed.
#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    pub claim: Option<String>,
    /// The text of `where` and `expect`.
    pub filter: Option<String>,
    pub expect: String,
    /// The hash of what it means: the game and its rules, `where`, `expect` and everything under them.
    pub revision: Digest,
    /// Whether it reads only summaries, and so is scored once for the rung.
    pub of_rung: bool,
    /// Whether a cell's verdict may depend on other cells, as it does through a summary.
    pub spans_cells: bool,
}

/// A rung that has run.
#[derive(Clone, Debug)]
pub struct Findings {
    pub outline: Outline,
    pub stats: Vec<Measure>,
    /// Each has one value.
    pub summaries: Vec<Measure>,
    /// One for each of the outline's claims.
    pub scorings: Vec<Scoring>,
}

/// A statistic or a summary.
#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    /// A settled type. A `Fraction` may be packed as an integer.
    pub ty: Type,
    /// The hash of what it means, rules included. It outlives engine versions. A summary's covers its cells too.
    pub definition: Digest,
    /// A value for each cell, or why there is none.
    pub values: Vec<Result<Packed, String>>,
}

#[derive(Clone, Debug, Default)]
pub struct Scoring {
    /// The cells that pass `where`, in order.
    pub verdicts: Vec<Verdict>,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    /// `None` for a prediction that is scored once.
    pub cell: Option<usize>,
    /// `None` if untested: it met `None`, or a statistic that failed.
    pub held: Option<bool>,
    /// Why `where` or `expect` itself failed, as by an overflow. The cell is then untested.
    pub error: Option<String>,
    /// Given for the first hundred broken cells.
    pub evidence: Option<Box<Evidence>>,
}

/// Why a prediction broke in a cell, ready to print.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Evidence {
    /// What `expect` read, by name.
    pub read: Vec<(String, String)>,
    /// For each statistic under it with a false `rows.all`, its name and the first row that fails.
    pub failing_rows: Vec<(String, String)>,
}

//! A spec file, read and checked for shape, with the place of everything in it.

mod names;
mod overrides;
mod read;
pub mod starter;
mod toml_values;

use std::path::PathBuf;
use std::sync::Arc;

pub use overrides::list_depth;
pub use read::{PLOT_KEYS, PREDICTION_KEYS, SPEC_KEYS, game_named};

use crate::data::Value;
use crate::expr::{Source, Span, Term};
use crate::games::Declaration;
use crate::theory::Fraction;

/// Something that the spec gives a name.
#[derive(Clone)]
pub struct Entry<T> {
    pub name: String,
    pub name_span: Span,
    pub span: Span,
    pub value: T,
}

#[derive(Clone)]
pub enum Axis {
    Values(Vec<Value>),
    /// Inclusive.
    Steps {
        from: Fraction,
        step: Fraction,
        count: u64,
    },
    Expression(Arc<Term>),
    /// From `--set`: a list nested only this deep is one value, not an axis.
    Override(Arc<Term>, usize),
}

#[derive(Clone)]
pub struct Prediction {
    pub claim: Option<String>,
    pub filter: Option<Arc<Term>>,
    pub expect: Arc<Term>,
    /// The two as they are written.
    pub filter_text: Option<String>,
    pub expect_text: String,
}

/// The names that a `[plot.NAME]` gives, in the order of `PLOT_KEYS`.
pub type Plot = [Option<Entry<String>>; 4];

#[derive(Clone)]
pub struct Spec {
    /// The file's stem.
    pub name: String,
    pub path: PathBuf,
    pub source: Arc<Source>,
    pub title: Option<String>,
    pub about: Option<String>,
    pub follows: Option<String>,
    pub game: &'static Declaration,
    pub game_span: Option<Span>,
    pub filter: Option<Arc<Term>>,
    pub params: Vec<Entry<Value>>,
    pub cases: Vec<Vec<Entry<Value>>>,
    pub grid: Vec<Entry<Axis>>,
    pub rules: Vec<Entry<Arc<Term>>>,
    pub definitions: Vec<Entry<Arc<Term>>>,
    pub stats: Vec<Entry<Arc<Term>>>,
    pub summaries: Vec<Entry<Arc<Term>>>,
    pub predictions: Vec<Entry<Prediction>>,
    pub plots: Vec<Entry<Plot>>,
}

impl Spec {
    fn blank(source: Arc<Source>, game: &'static Declaration) -> Self {
        Self {
            name: source.name.clone(),
            path: PathBuf::new(),
            source,
            title: None,
            about: None,
            follows: None,
            game,
            game_span: None,
            filter: None,
            params: Vec::new(),
            cases: Vec::new(),
            grid: Vec::new(),
            rules: Vec::new(),
            definitions: Vec::new(),
            stats: Vec::new(),
            summaries: Vec::new(),
            predictions: Vec::new(),
            plots: Vec::new(),
        }
    }

    /// What stands under `[params]` and in each case.
    fn literals(&self) -> impl Iterator<Item = &Entry<Value>> {
        self.params.iter().chain(self.cases.iter().flatten())
    }

    /// The name of each parameter that the spec sets, and where it first stands: fixed ones, cases, then axes.
    pub fn parameters(&self) -> Vec<(&str, &Span)> {
        let literal = self.literals().map(|entry| (&*entry.name, &entry.name_span));
        let mut seen = std::collections::HashSet::new();
        literal
            .chain(self.grid.iter().map(|axis| (&*axis.name, &axis.name_span)))
            .filter(|entry| seen.insert(entry.0))
            .collect()
    }
}

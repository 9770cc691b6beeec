//! What a plot reads from a column: its distinct values, and which of them each row has.

use std::hash::Hash;
use std::rc::Rc;

use hashbrown::HashMap;

use crate::data::Type;
use crate::store::Column;

/// The most characters of a label that are read.
const LETTERS: usize = 80;
/// Stands for `None`, and for a statistic that failed.
pub const NO_VALUE: &str = "–";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Truth,
    Category,
    /// Its levels are held, broken and untested, for each of one or more predictions.
    Verdict,
}

/// The distinct values are called *levels*. Numbers ascend, and other levels stand at 0, 1, 2 and so on.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    /// Each row's level.
    pub codes: Rc<[Option<u32>]>,
    /// Where each level stands on an axis.
    pub places: Rc<[f64]>,
    label: Rc<dyn Fn(usize) -> String>,
}

/// Numbers the keys as they first appear, and gives the first row of each.
fn encode<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> (Rc<[Option<u32>]>, Vec<usize>) {
    let (mut seen, mut firsts) = (HashMap::new(), Vec::new());
    let codes = keys.enumerate().map(|(row, key)| {
        Some(*seen.entry(key?).or_insert_with(|| {
            firsts.push(row);
            firsts.len() as u32 - 1
        }))
    });
    (codes.collect(), firsts)
}

impl Variable {
    pub fn labelled(
        name: &str,
        kind: Kind,
        codes: Rc<[Option<u32>]>,
        levels: usize,
        label: impl Fn(usize) -> String + 'static,
    ) -> Self {
        let places = (0..levels).map(|level| level as f64).collect();
        Self { name: name.to_owned(), kind, codes, places, label: Rc::new(label) }
    }

    /// The given rows of a column. A row that holds `None` has no level.
    pub fn of(column: &Column, rows: &[usize]) -> Self {
        match column.ty.content() {
            Type::Bool => {
                let codes = rows.iter().map(|row| column.truth(*row).map(u32::from)).collect();
                Self::labelled(&column.name, Kind::Truth, codes, 2, |level| (level == 1).to_string())
            }
            Type::Int | Type::Fraction => Self::numbers(column, rows),
            _ => Self::categories(column, rows, |row| !column.is_none(row)),
        }
    }

    /// A parameter, for which `None` is a value like any other.
    pub fn axis(column: &Column, rows: &[usize]) -> Self {
        let unset = rows.iter().any(|row| column.is_none(*row));
        if unset { Self::categories(column, rows, |_| true) } else { Self::of(column, rows) }
    }

    fn categories(column: &Column, rows: &[usize], counts: impl Fn(usize) -> bool) -> Self {
        let (codes, firsts) = encode(rows.iter().map(|row| counts(*row).then(|| column.text(*row))));
        Self::from_samples(column, Kind::Category, codes, firsts.iter().map(|first| rows[*first]).collect())
    }

    fn numbers(column: &Column, rows: &[usize]) -> Self {
        // Integers past 2^53 can share a float.
        let exact = |number: f64, row| if number.abs() < 9e15 { None } else { column.value(row).int() };
        let keyed = |(at, row): (usize, &usize)| column.number(*row).map(|number| (number, exact(number, *row), at));
        let mut sorted: Vec<_> = rows.iter().enumerate().filter_map(keyed).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut codes, mut places, mut samples) = (vec![None; rows.len()], Vec::new(), Vec::new());
        for level in sorted.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            level.iter().for_each(|(.., at)| codes[*at] = Some(places.len() as u32));
            places.push(level[0].0);
            samples.push(rows[level[0].2]);
        }
        Self { places: places.into(), ..Self::from_samples(column, Kind::Number, codes.into(), samples) }
    }

    /// `samples` has a row of the column for each level.
    fn from_samples(column: &Column, kind: Kind, codes: Rc<[Option<u32>]>, samples: Vec<usize>) -> Self {
        let source = column.clone();
        Self::labelled(&column.name, kind, codes, samples.len(), move |level| source.brief(samples[level], LETTERS))
    }

    /// Places in a list, counted from 0.
    pub fn index(places: impl Iterator<Item = usize>) -> Self {
        let codes: Rc<[_]> = places.map(|place| Some(place as u32)).collect();
        let levels = codes.iter().flatten().max().map_or(0, |last| *last as usize + 1);
        Self::labelled("index", Kind::Number, codes, levels, |level| level.to_string())
    }

    /// The combinations of several variables, labelled as in `n=7, k=4`. A parameter that is unset goes unsaid.
    pub fn joined(parts: &[Self], rows: usize) -> Self {
        let (mut codes, mut firsts) = (std::iter::repeat_n(Some(0), rows).collect::<Rc<[_]>>(), vec![0]);
        for part in parts {
            (codes, firsts) = encode(codes.iter().zip(&*part.codes).map(Some));
        }
        let parts = parts.to_vec();
        Self::labelled("", Kind::Category, codes, firsts.len(), move |level| {
            let texts = parts.iter().map(|part| (&part.name, part.text(firsts[level])));
            let named = texts.filter(|(_, text)| text != "None" || parts.len() == 1);
            named.map(|(name, text)| format!("{name}={text}")).collect::<Vec<_>>().join(", ")
        })
    }

    /// The same levels, for other rows: each is a copy of the row that `rows` gives.
    pub fn at(&self, rows: &[usize]) -> Self {
        Self { codes: rows.iter().map(|row| self.codes[*row]).collect(), ..self.clone() }
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn rows(&self) -> usize {
        self.codes.len()
    }

    pub fn levels(&self) -> usize {
        self.places.len()
    }

    pub fn level(&self, row: usize) -> Option<usize> {
        self.codes[row].map(|code| code as usize)
    }

    pub fn place(&self, row: usize) -> Option<f64> {
        self.level(row).map(|level| self.places[level])
    }

    pub fn label(&self, level: usize) -> String {
        (self.label)(level)
    }

    pub fn text(&self, row: usize) -> String {
        self.level(row).map_or_else(|| NO_VALUE.into(), |level| self.label(level))
    }

    pub fn is_number(&self) -> bool {
        self.kind == Kind::Number
    }

    pub fn varies(&self) -> bool {
        self.codes.iter().any(|code| *code != self.codes[0])
    }

    /// The rows of each level that has any, for the first `most` such levels, and how many there are in all.
    pub fn groups(&self, most: usize) -> (Vec<(String, Vec<usize>)>, usize) {
        let mut used = vec![false; self.levels()];
        self.codes.iter().flatten().for_each(|code| used[*code as usize] = true);
        let levels: Vec<_> = (0..self.levels()).filter(|level| used[*level]).collect();
        let mut groups: Vec<_> = levels.iter().take(most).map(|level| (self.label(*level), Vec::new())).collect();
        for row in 0..self.rows() {
            let group = self.level(row).and_then(|level| levels[..groups.len()].binary_search(&level).ok());
            group.into_iter().for_each(|group| groups[group].1.push(row));
        }
        (groups, levels.len())
    }
}

/// Whether no two rows agree in all of the variables.
pub fn tell_apart(variables: &[Variable], rows: usize) -> bool {
    let combinations = variables.iter().fold(1_usize, |all, one| all.saturating_mul(one.levels() + 1));
    combinations >= rows && Variable::joined(variables, rows).levels() >= rows
}

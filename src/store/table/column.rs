//! One column of results, and its values as numbers, text and JSON.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use polars_arrow::array::builder::{ShareStrategy, make_builder};
use polars_arrow::array::{Array, MutablePlString};
use serde_json::Value as Json;

use super::builder::Builder;
use super::data::{Data, arrow_type, fields, span};
use super::fractions::recover;
use crate::data::{Packed, Type, Value};
use crate::theory::Word;

/// Any row may hold `None`, whatever the type says: a statistic that failed has no value.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    /// Whether it has a fraction that its float does not determine. Its fractions then print as decimals.
    pub rounded: bool,
    /// A value for each row, unless there are `runs`.
    pub(in crate::store) data: Data,
    /// In a statistic's own table, a parameter is held once for each cell. These are the rows at which the cells start,
    /// and then where the last ends.
    runs: Option<Arc<[usize]>>,
}

fn item_type(list: &Type) -> &Type {
    if let Type::List(item) = list.content() { item } else { &Type::Nothing }
}

impl Column {
    pub(super) fn new(name: &str, ty: Type, data: Data) -> Self {
        Self { name: name.to_owned(), ty, rounded: false, data, runs: None }
    }

    pub(in crate::store) fn build<'a>(
        name: &str,
        ty: &Type,
        rows: usize,
        values: impl Iterator<Item = Option<&'a Packed>>,
    ) -> Self {
        let mut builder = Builder::new(ty, rows);
        values.for_each(|value| match value {
            Some(value) => builder.push(&mut value.tokens()),
            None => builder.push_none(),
        });
        builder.finish(name)
    }

    pub(in crate::store) fn of_text(name: &str, texts: impl Iterator<Item = Option<impl AsRef<str>>>) -> Self {
        let texts = MutablePlString::from_iterator(texts).freeze();
        Self::new(name, Type::Text, Data::Text(texts))
    }

    pub(in crate::store) fn of_no_text(name: &str, rows: usize) -> Self {
        // Not `new_null`, whose first use fills 8 MB with zeros.
        let mut texts = MutablePlString::with_capacity(rows);
        texts.extend_null(rows);
        Self::new(name, Type::Text, Data::Text(texts.freeze()))
    }

    /// Each value, from one of `starts` to the next.
    pub(in crate::store) fn repeated(&self, starts: &Arc<[usize]>) -> Self {
        Self { runs: Some(starts.clone()), ..self.clone() }
    }

    /// Where in `data` a row's value is.
    #[inline]
    pub(super) fn place(&self, row: usize) -> usize {
        self.runs.as_ref().map_or(row, |starts| starts.partition_point(|&start| start <= row) - 1)
    }

    /// Some rows as an array.
    pub(super) fn array(&self, rows: Range<usize>) -> Box<dyn Array> {
        let array = self.data.array();
        let Some(starts) = &self.runs else { return array.sliced(rows.start, rows.len()) };
        let mut builder = make_builder(array.dtype());
        for (place, run) in
            starts.windows(2).enumerate().skip(self.place(rows.start)).take_while(|run| run.1[0] < rows.end)
        {
            let len = run[1].min(rows.end) - run[0].max(rows.start);
            builder.subslice_extend_each_repeated(array, place, 1, len, ShareStrategy::Always);
        }
        builder.freeze_reset()
    }

    pub fn len(&self) -> usize {
        self.runs.as_ref().map_or(self.data.array().len(), |starts| starts[starts.len() - 1])
    }

    pub fn is_none(&self, row: usize) -> bool {
        self.data.is_null(self.place(row))
    }

    /// Whether every row holds the same value.
    pub fn is_constant(&self) -> bool {
        let is_shown = |place: &usize| self.runs.as_ref().is_none_or(|starts| starts[*place] < starts[place + 1]);
        let mut places = (0..self.data.array().len()).filter(is_shown);
        places.next().is_none_or(|first| places.all(|place| self.data.same(first, &self.data, place)))
    }

    /// Whether it holds integers or fractions.
    pub fn is_numeric(&self) -> bool {
        matches!(self.ty.content(), Type::Int | Type::Fraction)
    }

    /// An integer or a fraction, or a bool as 0 or 1.
    pub fn number(&self, row: usize) -> Option<f64> {
        let row = self.place(row);
        match &self.data {
            data if data.is_null(row) => None,
            Data::Bool(array) => Some(u8::from(array.value(row)).into()),
            Data::Int(array) => Some(array.value(row) as f64),
            Data::Float(array) => Some(array.value(row)),
            _ => None,
        }
    }

    pub fn truth(&self, row: usize) -> Option<bool> {
        self.number(row).map(|number| number != 0.0)
    }

    /// A text, a word or a partizan value.
    pub fn str(&self, row: usize) -> Option<&str> {
        if let Data::Text(array) = &self.data { array.get(self.place(row)) } else { None }
    }

    /// In a rounded column a fraction is only close.
    pub fn value(&self, row: usize) -> Value {
        value(&self.data, &self.ty, self.place(row))
    }

    /// As an expression would spell it, except that a text has no quotes.
    pub fn text(&self, row: usize) -> String {
        self.brief(row, usize::MAX)
    }

    /// The same, cut to `most` characters. It reads no more of a long list than it shows.
    pub fn brief(&self, row: usize, most: usize) -> String {
        let mut out = Bounded { text: String::new(), room: most };
        let written = match self.str(row) {
            Some(text) => out.write_str(text),
            None => self.write(&self.data, &self.ty, self.place(row), &mut out),
        };
        if written.is_err() {
            out.text.pop();
            out.text.push('…');
        }
        out.text
    }

    /// As Parquet holds it: a fraction is a float.
    pub fn json(&self, row: usize) -> Json {
        json(&self.data, &self.ty, self.place(row))
    }

    /// The items of all its lists as a column, and the rows of it that `row` takes.
    pub fn items(&self, row: usize) -> Option<(Self, Range<usize>)> {
        let Data::List(lists, items) = &self.data else { return None };
        let column =
            Self { rounded: self.rounded, ..Self::new(&self.name, item_type(&self.ty).clone(), (**items).clone()) };
        (!self.is_none(row)).then(|| (column, span(lists, self.place(row))))
    }

    /// This column and `other` in forms that can be compared: as they are, or as text if their types differ.
    pub(in crate::store) fn comparable(&self, other: &Self) -> (Data, Data) {
        if arrow_type(&self.ty) == arrow_type(&other.ty) {
            return (self.data.clone(), other.data.clone());
        }
        let spelled = |column: &Self| {
            let exact = Self { rounded: false, ..column.clone() };
            Self::of_text("", (0..exact.len()).map(|row| Some(exact.text(row)))).data
        };
        (spelled(self), spelled(other))
    }

    fn write(&self, data: &Data, ty: &Type, row: usize, out: &mut Bounded) -> fmt::Result {
        match data {
            _ if data.is_null(row) => out.write_str("None"),
            Data::Float(array) if self.rounded => write!(out, "{:?}", array.value(row)),
            Data::List(lists, items) => {
                out.write_str("[")?;
                for (place, item) in span(lists, row).enumerate() {
                    out.write_str(if place == 0 { "" } else { ", " })?;
                    self.write(items, item_type(ty), item, out)?;
                }
                out.write_str("]")
            }
            Data::Struct(_, parts) => {
                let named = matches!(ty.content(), Type::Record(_));
                out.write_str(if named { "(" } else { "[" })?;
                for (place, (part, (name, ty))) in parts.iter().zip(fields(ty)).enumerate() {
                    out.write_str(if place == 0 { "" } else { ", " })?;
                    if named {
                        write!(out, "{name}=")?;
                    }
                    self.write(part, ty, row, out)?;
                }
                out.write_str(if named { ")" } else { "]" })
            }
            _ => write!(out, "{}", value(data, ty, row)),
        }
    }
}

/// Text that fails once it is full.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        for letter in more.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(letter);
        }
        Ok(())
    }
}

fn value(data: &Data, ty: &Type, row: usize) -> Value {
    match data {
        _ if data.is_null(row) => Value::None,
        Data::Bool(array) => array.value(row).into(),
        Data::Int(array) => array.value(row).into(),
        Data::Float(array) => recover(array.value(row)).into(),
        Data::Text(array) => match (ty.content(), array.value(row)) {
            (Type::Word, text) => {
                let bits = text.bytes().rev().fold(0, |bits, digit| bits << 1 | u64::from(digit == b'1'));
                Word { bits, len: text.len().min(Word::MAX_LEN as usize) as u32 }.into()
            }
            (Type::Game, text) => Value::Game(text.into()),
            (_, text) => text.into(),
        },
        Data::List(lists, items) => span(lists, row).map(|item| value(items, item_type(ty), item)).collect(),
        Data::Struct(_, parts) => {
            parts.iter().zip(ty.content().parts()).map(|(part, ty)| value(part, ty, row)).collect()
        }
    }
}

fn json(data: &Data, ty: &Type, row: usize) -> Json {
    match data {
        _ if data.is_null(row) => Json::Null,
        Data::Bool(array) => array.value(row).into(),
        Data::Int(array) => array.value(row).into(),
        Data::Float(array) => array.value(row).into(),
        Data::Text(array) => array.value(row).into(),
        Data::List(lists, items) => span(lists, row).map(|item| json(items, item_type(ty), item)).collect(),
        Data::Struct(_, parts) => {
            parts.iter().zip(fields(ty)).map(|(part, (name, ty))| (name, json(part, ty, row))).collect()
        }
    }
}

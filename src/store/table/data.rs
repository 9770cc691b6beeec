//! An Arrow array of one of the six kinds that results use, with its rows open to comparison.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use polars_arrow::array::{Array, BooleanArray, Float64Array, Int64Array, ListArray, StructArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, Field};

use crate::data::Type;

#[derive(Clone, Debug)]
pub enum Data {
    Bool(BooleanArray),
    Int(Int64Array),
    Float(Float64Array),
    Text(Utf8ViewArray),
    List(ListArray<i64>, Box<Data>),
    Struct(StructArray, Vec<Data>),
}

/// A record's fields, or a tuple's items under the names `0`, `1` and so on.
pub fn fields(ty: &Type) -> Vec<(String, &Type)> {
    match ty.content() {
        Type::Record(fields) => fields.iter().map(|(name, ty)| (name.clone(), ty)).collect(),
        other => other.parts().enumerate().map(|(place, ty)| (place.to_string(), ty)).collect(),
    }
}

pub fn arrow_type(ty: &Type) -> ArrowDataType {
    match ty.content() {
        Type::Bool => ArrowDataType::Boolean,
        Type::Fraction => ArrowDataType::Float64,
        Type::Game | Type::Word | Type::Text => ArrowDataType::Utf8View,
        Type::List(item) => ListArray::<i64>::default_datatype(arrow_type(item)),
        compound if compound.parts().next().is_some() => {
            let field = |(name, ty): (String, &Type)| Field::new(name.into(), arrow_type(ty), true);
            ArrowDataType::Struct(fields(compound).into_iter().map(field).collect())
        }
        // What can hold no value is stored as integers too: not every reader knows Parquet's null type.
        _ => ArrowDataType::Int64,
    }
}

/// The rows of its items that a list takes.
pub fn span(lists: &ListArray<i64>, row: usize) -> Range<usize> {
    let (start, end) = lists.offsets().start_end(row);
    start..end
}

impl Data {
    pub fn new(array: &dyn Array) -> Option<Self> {
        fn cast<T: Clone + 'static>(array: &dyn Array) -> Option<T> {
            array.as_any().downcast_ref().cloned()
        }
        match array.dtype() {
            ArrowDataType::Boolean => cast(array).map(Self::Bool),
            ArrowDataType::Int64 => cast(array).map(Self::Int),
            ArrowDataType::Float64 => cast(array).map(Self::Float),
            ArrowDataType::Utf8View => cast(array).map(Self::Text),
            ArrowDataType::LargeList(_) => {
                let lists: ListArray<i64> = cast(array)?;
                let items = Self::new(lists.values().as_ref())?;
                Some(Self::List(lists, Box::new(items)))
            }
            _ => {
                let structs: StructArray = cast(array)?;
                let parts = structs.values().iter().map(|part| Self::new(part.as_ref())).collect::<Option<_>>()?;
                Some(Self::Struct(structs, parts))
            }
        }
    }

    #[inline]
    pub fn array(&self) -> &dyn Array {
        match self {
            Self::Bool(array) => array,
            Self::Int(array) => array,
            Self::Float(array) => array,
            Self::Text(array) => array,
            Self::List(array, _) => array,
            Self::Struct(array, _) => array,
        }
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.array().validity().is_some_and(|valid| !valid.get_bit(row))
    }

    /// The values, if they are integers and none is missing. Most columns are, and loops over them need no dispatch.
    fn plain_integers(&self) -> Option<&[i64]> {
        if let Self::Int(array) = self { (array.null_count() == 0).then(|| array.values().as_slice()) } else { None }
    }

    /// Whether a row equals one of `other`, which has the same Arrow type.
    pub fn same(&self, row: usize, other: &Self, other_row: usize) -> bool {
        let (null, other_null) = (self.is_null(row), other.is_null(other_row));
        if null || other_null {
            return null == other_null;
        }
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.value(row) == b.value(other_row),
            (Self::Int(a), Self::Int(b)) => a.value(row) == b.value(other_row),
            (Self::Float(a), Self::Float(b)) => a.value(row).to_bits() == b.value(other_row).to_bits(),
            (Self::Text(a), Self::Text(b)) => a.value(row) == b.value(other_row),
            (Self::List(a, items), Self::List(b, other_items)) => {
                let (a, b) = (span(a, row), span(b, other_row));
                a.len() == b.len() && a.zip(b).all(|(a, b)| items.same(a, other_items, b))
            }
            (Self::Struct(_, a), Self::Struct(_, b)) => a.iter().zip(b).all(|(a, b)| a.same(row, b, other_row)),
            _ => false,
        }
    }

    /// The positions in `pairs` at which its row differs from that of `other`.
    pub fn differing(&self, other: &Self, pairs: &[(u32, u32)]) -> Vec<usize> {
        let pairs = pairs.iter().map(|(a, b)| (*a as usize, *b as usize)).enumerate();
        match (self.plain_integers(), other.plain_integers()) {
            (Some(these), Some(those)) => pairs.filter(|(_, (a, b))| these[*a] != those[*b]).map(|at| at.0).collect(),
            _ => pairs.filter(|(_, (a, b))| !self.same(*a, other, *b)).map(|at| at.0).collect(),
        }
    }

    /// Mixes each of `rows` into its hash.
    pub fn mix_into(&self, rows: Range<usize>, hashes: &mut [u64], hasher: &FixedState) {
        match self.plain_integers() {
            Some(all) => hashes.iter_mut().zip(&all[rows]).for_each(|(hash, x)| *hash = hasher.hash_one((*hash, *x))),
            None => hashes.iter_mut().zip(rows).for_each(|(hash, row)| *hash = self.mixed(row, *hash, hasher)),
        }
    }

    fn mixed(&self, row: usize, hash: u64, hasher: &FixedState) -> u64 {
        match self {
            _ if self.is_null(row) => hasher.hash_one((hash, 0_u8, u64::MAX)),
            Self::Bool(array) => hasher.hash_one((hash, array.value(row))),
            Self::Int(array) => hasher.hash_one((hash, array.value(row))),
            Self::Float(array) => hasher.hash_one((hash, array.value(row).to_bits())),
            Self::Text(array) => hasher.hash_one((hash, array.value(row))),
            Self::List(lists, items) => {
                let start = hasher.hash_one((hash, span(lists, row).len()));
                span(lists, row).fold(start, |hash, item| items.mixed(item, hash, hasher))
            }
            Self::Struct(_, parts) => {
                parts.iter().fold(hasher.hash_one(hash), |hash, part| part.mixed(row, hash, hasher))
            }
        }
    }
}

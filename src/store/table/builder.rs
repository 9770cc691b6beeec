//! From packed data straight to Arrow arrays.

use std::fmt::{Display, Write};

use polars_arrow::array::{BooleanArray, ListArray, MutablePlString, PrimitiveArray, StructArray};
use polars_arrow::bitmap::BitmapBuilder;
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::offset::Offsets;

use super::data::{Data, arrow_type};
use super::{Column, fractions};
use crate::data::{Packed, Token, Tokens, Type};
use crate::theory::Fraction;

/// Collects one column.
pub struct Builder {
    ty: Type,
    valid: BitmapBuilder,
    values: Values,
    rounded: bool,
}

enum Values {
    Bool(BitmapBuilder),
    Int(Vec<i64>),
    Float(Vec<f64>),
    /// With room to print a word or a number in.
    Text(MutablePlString, String),
    List(Offsets<i64>, Box<Builder>),
    Struct(Vec<Builder>),
}

impl Builder {
    pub fn new(ty: &Type, rows: usize) -> Self {
        let values = match (ty.content(), arrow_type(ty)) {
            (Type::List(item), _) => Values::List(Offsets::with_capacity(rows), Box::new(Self::new(item, 0))),
            (ty, ArrowDataType::Struct(_)) => Values::Struct(ty.parts().map(|part| Self::new(part, rows)).collect()),
            (_, ArrowDataType::Boolean) => Values::Bool(BitmapBuilder::with_capacity(rows)),
            (_, ArrowDataType::Float64) => Values::Float(Vec::with_capacity(rows)),
            (_, ArrowDataType::Utf8View) => Values::Text(MutablePlString::with_capacity(rows), String::new()),
            _ => Values::Int(Vec::with_capacity(rows)),
        };
        Self { ty: ty.clone(), valid: BitmapBuilder::with_capacity(rows), values, rounded: false }
    }

    /// Adds the next datum, widened to the column's type.
    #[inline(always)]
    pub fn push(&mut self, tokens: &mut Tokens<'_>) {
        let token = tokens.token();
        self.valid.push(!matches!(token, Token::None));
        match (token, &mut self.values) {
            (Token::Int(number), Values::Int(numbers)) => numbers.push(number),
            (Token::Bool(truth), Values::Bool(truths)) => truths.push(truth),
            _ => self.push_other(token, tokens),
        }
    }

    fn push_other(&mut self, token: Token<'_>, tokens: &mut Tokens<'_>) {
        let number = match token {
            Token::Int(number) => Fraction::from(number),
            Token::Fraction(number) => number,
            Token::Bool(truth) => Fraction::from(i64::from(truth)),
            _ => Fraction::ZERO,
        };
        match &mut self.values {
            Values::Bool(truths) => truths.push(number != Fraction::ZERO),
            Values::Int(numbers) => numbers.push(number.numerator()),
            Values::Float(numbers) => {
                self.rounded = self.rounded || !fractions::survives(number);
                numbers.push(number.to_f64());
            }
            Values::Text(texts, room) => texts.push_value(match token {
                Token::None => "",
                Token::Text(text) | Token::Game(text) => text,
                Token::Word(word) => printed(word, room),
                _ => printed(number, room),
            }),
            Values::List(..) | Values::Struct(_) => self.push_parts(token, tokens),
        }
    }

    fn push_parts(&mut self, token: Token<'_>, tokens: &mut Tokens<'_>) {
        let len = if let Token::List(len) = token { len } else { 0 };
        match &mut self.values {
            Values::List(offsets, items) => {
                offsets.try_push(len).expect("items that fit in memory fit 64-bit offsets");
                (0..len).for_each(|_| items.push(tokens));
            }
            Values::Struct(parts) if len > 0 => parts.iter_mut().for_each(|part| part.push(tokens)),
            Values::Struct(parts) => parts.iter_mut().for_each(Self::push_none),
            _ => {}
        }
    }

    pub fn push_none(&mut self) {
        self.push(&mut Packed::default().tokens());
    }

    pub fn finish(self, name: &str) -> Column {
        let (dtype, rows, valid) = (arrow_type(&self.ty), self.valid.len(), self.valid.into_opt_validity());
        let mut rounded = self.rounded;
        let mut inner = |builder: Self| {
            let column = builder.finish("");
            rounded |= column.rounded;
            column.data
        };
        let data = match self.values {
            Values::Bool(truths) => Data::Bool(BooleanArray::new(dtype, truths.freeze(), valid)),
            Values::Int(numbers) => Data::Int(PrimitiveArray::new(dtype, numbers.into(), valid)),
            Values::Float(numbers) => Data::Float(PrimitiveArray::new(dtype, numbers.into(), valid)),
            Values::Text(texts, _) => Data::Text(texts.freeze().with_validity(valid)),
            Values::List(offsets, items) => {
                let items = inner(*items);
                Data::List(ListArray::new(dtype, offsets.into(), items.array().to_boxed(), valid), Box::new(items))
            }
            Values::Struct(parts) => {
                let parts: Vec<_> = parts.into_iter().map(inner).collect();
                let arrays = parts.iter().map(|part| part.array().to_boxed()).collect();
                Data::Struct(StructArray::new(dtype, rows, arrays, valid), parts)
            }
        };
        let mut column = Column::new(name, self.ty, data);
        column.rounded = rounded;
        column
    }
}

fn printed(datum: impl Display, room: &mut String) -> &str {
    room.clear();
    write!(room, "{datum}").expect("a string takes any text");
    room
}

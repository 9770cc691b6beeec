//! Small data as an ordinary tree.

use std::{fmt, sync::Arc};

use super::Type;
use crate::theory::{Fraction, Word};

/// A datum that owns its parts. Its derived order is listing order only among integers, text, words and their lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    /// Never whole: build it with `Value::from`.
    Fraction(Fraction),
    Word(Word),
    Text(Arc<str>),
    /// A partizan value, as it prints.
    Game(Arc<str>),
    /// A list, or a record's fields in the order of its type.
    List(Arc<[Value]>),
}

impl Value {
    pub fn int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn fraction(&self) -> Option<Fraction> {
        if let Self::Fraction(number) = self { Some(*number) } else { self.int().map(Fraction::from) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn items(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The narrowest settled type that holds it.
    pub fn ty(&self) -> Type {
        match self {
            Self::None => Type::optional(Type::Nothing),
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Fraction(_) => Type::Fraction,
            Self::Word(_) => Type::Word,
            Self::Text(_) => Type::Text,
            Self::Game(_) => Type::Game,
            Self::List(items) => Type::Tuple(items.iter().map(Value::ty).collect()).settled(),
        }
    }

    /// Prints it as an expression would spell it, with the field names of `ty`.
    pub fn shown<'a>(&'a self, ty: &'a Type) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| self.write(ty, f))
    }

    /// The same, with any long list cut short.
    pub fn abridged(&self, ty: &Type) -> String {
        const MOST: usize = 12;
        match (self, ty.content()) {
            (Self::List(fields), Type::Record(types)) => {
                let field = |(value, (name, ty)): (&Value, &(String, Type))| format!("{name}={}", value.abridged(ty));
                format!("({})", fields.iter().zip(types.iter()).map(field).collect::<Vec<_>>().join(", "))
            }
            (Self::List(items), Type::List(item)) => {
                let more = (items.len() > MOST).then(|| format!("... {} in all", items.len()));
                format!(
                    "[{}]",
                    items
                        .iter()
                        .take(MOST)
                        .map(|value| value.abridged(item))
                        .chain(more)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            _ => self.shown(ty).to_string(),
        }
    }

    fn write(&self, ty: &Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = match self {
            Self::None => return f.write_str("None"),
            Self::Bool(truth) => return write!(f, "{truth}"),
            Self::Int(number) => return write!(f, "{number}"),
            Self::Fraction(number) => return write!(f, "{number}"),
            Self::Word(word) => return write!(f, "{word}"),
            Self::Text(text) => return write!(f, "{text:?}"),
            Self::Game(text) => return f.write_str(text),
            Self::List(items) => items,
        };
        let ty = ty.content();
        let brackets = if matches!(ty, Type::Record(_)) { ["(", ")"] } else { ["[", "]"] };
        f.write_str(brackets[0])?;
        for (place, item) in items.iter().enumerate() {
            f.write_str(if place == 0 { "" } else { ", " })?;
            if let Type::Record(fields) = ty {
                write!(f, "{}=", fields[place].0)?;
            }
            let inner = if let Type::List(item) = ty { Some(&**item) } else { ty.parts().nth(place) };
            item.write(inner.unwrap_or(&Type::Nothing), f)?;
        }
        f.write_str(brackets[1])
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(&Type::Nothing, f)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<Fraction> for Value {
    fn from(number: Fraction) -> Self {
        number.whole().map_or(Self::Fraction(number), Self::Int)
    }
}

impl From<Word> for Value {
    fn from(word: Word) -> Self {
        Self::Word(word)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(content: Option<T>) -> Self {
        content.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

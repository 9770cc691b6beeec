//! The types of the expression language.

use std::{fmt, sync::Arc};

/// A type. The comments give each one's flat layout, in 64-bit words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No words: the item type of `[]`, and what `None` would hold.
    Nothing,
    /// 0 or 1.
    Bool,
    Int,
    /// Numerator, denominator.
    Fraction,
    /// A partizan value: its handle.
    Game,
    /// Bits, length.
    Word,
    /// The address of its characters, a word each, and their number.
    Text,
    /// The address of its items, and their number.
    List(Arc<Type>),
    /// A list of known length: its items side by side. In results, only one whose items share no type.
    Tuple(Arc<[Type]>),
    /// Its fields side by side.
    Record(Arc<[(String, Type)]>),
    /// 1 and the content, or all zeros for `None`.
    Optional(Arc<Type>),
}

impl Type {
    pub fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn optional(content: Type) -> Self {
        if content.is_optional() { content } else { Self::Optional(Arc::new(content)) }
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Type)>) -> Self {
        Self::Record(fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect())
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Optional(_))
    }

    /// The type without its `None`.
    pub fn content(&self) -> &Type {
        if let Self::Optional(content) = self { content } else { self }
    }

    /// The types that a tuple or a record holds side by side.
    pub fn parts(&self) -> impl Iterator<Item = &Type> + Clone {
        let (items, fields): (&[Type], &[(String, Type)]) = match self {
            Self::Tuple(items) => (items, &[]),
            Self::Record(fields) => (&[], fields),
            _ => (&[], &[]),
        };
        items.iter().chain(fields.iter().map(|(_, ty)| ty))
    }

    /// The same tuple or record with other parts.
    pub fn with_parts(&self, parts: impl Iterator<Item = Type>) -> Type {
        match self {
            Self::Record(fields) => Self::record(fields.iter().map(|(name, _)| name.as_str()).zip(parts)),
            _ => Self::Tuple(parts.collect()),
        }
    }

    /// The words that it takes in the flat layout.
    #[inline]
    pub fn width(&self) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Bool | Self::Int | Self::Game => 1,
            Self::Fraction | Self::Word | Self::Text | Self::List(_) => 2,
            _ => self.compound_width(),
        }
    }

    fn compound_width(&self) -> usize {
        match self {
            Self::Optional(content) => 1 + content.width(),
            _ => self.parts().map(Type::width).sum(),
        }
    }

    /// Whether the type, or any type inside it, passes `test`.
    pub fn mentions(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(inner) | Self::Optional(inner) => inner.mentions(test),
                _ => self.parts().any(|part| part.mentions(test)),
            }
    }

    /// Whether it is made of more than `most` types.
    pub fn is_larger_than(&self, most: usize) -> bool {
        let count = std::cell::Cell::new(0);
        self.mentions(&|_| count.replace(count.get() + 1) > most)
    }

    /// Its name with an article, for a message.
    pub fn a(&self) -> String {
        match self.content() {
            Self::Int => format!("an {self}"),
            Self::Text | Self::Nothing => self.to_string(),
            _ => format!("a {self}"),
        }
    }

    /// Whether its words hold no address. Such data are equal exactly when their words are.
    #[inline]
    pub fn is_inline(&self) -> bool {
        match self {
            Self::Text | Self::List(_) => false,
            Self::Tuple(_) | Self::Record(_) | Self::Optional(_) => {
                !self.mentions(&|ty| matches!(ty, Self::Text | Self::List(_)))
            }
            _ => true,
        }
    }

    /// The type that a list's items share.
    pub fn item(&self) -> Option<Type> {
        match self {
            Self::List(item) => Some((**item).clone()),
            Self::Tuple(items) => items.iter().try_fold(Self::Nothing, |all, item| all.join(item)),
            _ => None,
        }
    }

    /// The place of a number type in the order in which they widen.
    pub fn number_rank(&self) -> Option<usize> {
        [Self::Bool, Self::Int, Self::Fraction, Self::Game].iter().position(|ty| ty == self)
    }

    /// The narrowest type that holds both.
    pub fn join(&self, other: &Type) -> Option<Type> {
        let by_parts = || {
            let parts = self.parts().zip(other.parts()).map(|(a, b)| a.join(b)).collect::<Option<Vec<_>>>()?;
            Some(self.with_parts(parts.into_iter()))
        };
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Self::Nothing, ty) | (ty, Self::Nothing) => Some(ty.clone()),
            (Self::Optional(_), _) | (_, Self::Optional(_)) => self.content().join(other.content()).map(Self::optional),
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => by_parts(),
            (Self::Record(a), Self::Record(b)) if a.iter().map(|f| &f.0).eq(b.iter().map(|f| &f.0)) => by_parts(),
            (Self::List(_) | Self::Tuple(_), _) => self.item()?.join(&other.item()?).map(Self::list),
            _ => Some(if self.number_rank()? > other.number_rank()? { self } else { other }.clone()),
        }
    }

    /// The type as results show it: a tuple whose items share a type is a list.
    pub fn settled(&self) -> Type {
        match (self, self.item()) {
            (_, Some(item)) => Self::list(item.settled()),
            (Self::Tuple(_) | Self::Record(_), _) => self.with_parts(self.parts().map(Type::settled)),
            (Self::Optional(content), _) => Self::optional(content.settled()),
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(", ");
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Bool => f.write_str("bool"),
            Self::Int => f.write_str("integer"),
            Self::Fraction => f.write_str("fraction"),
            Self::Game => f.write_str("value"),
            Self::Word => f.write_str("word"),
            Self::Text => f.write_str("text"),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Tuple(items) => match self.item() {
                Some(item) => write!(f, "list of {item}"),
                None => write!(f, "list ({})", listed(&mut items.iter().map(Type::to_string))),
            },
            Self::Record(fields) => write!(f, "record ({})", listed(&mut fields.iter().map(|field| field.0.clone()))),
            Self::Optional(content) if **content == Self::Nothing => f.write_str("None"),
            Self::Optional(content) => content.fmt(f),
        }
    }
}

//! Reading flat data.

use std::cmp::Ordering;

use super::Type;
use crate::limits::{Result, memory};
use crate::theory::partizan::{Game, Store};
use crate::theory::{Fraction, Word};

/// A typed view of flat words. The words must have been written for this type, and their arena must be alive:
/// the type checker sees to the first, and whoever hands out the words to the second.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub ty: &'a Type,
    pub words: &'a [u64],
}

impl<'a> Item<'a> {
    #[inline]
    pub fn new(ty: &'a Type, words: &'a [u64]) -> Self {
        Self { ty, words }
    }

    #[inline]
    pub fn int(self) -> i64 {
        self.words[0] as i64
    }

    pub fn fraction(self) -> Fraction {
        Fraction::reduced(self.words[0] as i64, self.words[1] as i64)
    }

    pub fn word(self) -> Word {
        Word { bits: self.words[0], len: self.words[1] as u32 }
    }

    pub fn game(self) -> Game {
        Game(self.words[0])
    }

    pub fn text(self) -> String {
        self.body().iter().filter_map(|&code| char::from_u32(code as u32)).collect()
    }

    /// The number of items in a list, or of characters in text.
    #[inline]
    pub fn len(self) -> usize {
        self.words[1] as usize
    }

    /// The words that a list or text points to.
    #[inline]
    pub fn body(self) -> &'a [u64] {
        let width = match self.ty {
            Type::List(item) => item.width(),
            Type::Text => 1,
            _ => return &[],
        };
        match self.len() * width {
            0 => &[],
            // SAFETY: by the contract of `Item`, the first word is the address of that many live words.
            len => unsafe { std::slice::from_raw_parts(self.words[0] as *const u64, len) },
        }
    }

    /// The items of a list.
    #[inline]
    pub fn items(self) -> impl ExactSizeIterator<Item = Item<'a>> + DoubleEndedIterator + Clone {
        let ty = if let Type::List(item) = self.ty { &**item } else { &Type::Nothing };
        let (body, width) = (self.body(), ty.width());
        (0..self.len()).map(move |place| Item::new(ty, &body[place * width..][..width]))
    }

    /// One item of a list.
    #[inline]
    pub fn get(self, place: usize) -> Item<'a> {
        let ty = if let Type::List(item) = self.ty { &**item } else { &Type::Nothing };
        Item::new(ty, &self.body()[place * ty.width()..][..ty.width()])
    }

    /// The parts of a tuple or record.
    pub fn parts(self) -> impl Iterator<Item = Item<'a>> {
        let mut rest = self.words;
        self.ty.parts().map(move |ty| Item::new(ty, rest.split_off(..ty.width()).unwrap_or_default()))
    }

    /// What an optional holds; anything else holds itself.
    pub fn content(self) -> Option<Item<'a>> {
        match self.ty {
            Type::Optional(content) => (self.words[0] != 0).then(|| Item::new(content, &self.words[1..])),
            _ => Some(self),
        }
    }

    /// Whether two lists share their items, as those of `[xs] * n` do.
    #[inline]
    fn is_same_list(self, other: Item<'_>) -> bool {
        self.words[0] == other.words[0] && self.len() == other.len()
    }

    /// Whether it equals another of the same type.
    pub fn equals(self, other: Item<'_>) -> bool {
        match self.ty {
            Type::List(_) | Type::Text if self.is_same_list(other) => true,
            Type::List(item) if !item.is_inline() => {
                self.len() == other.len() && self.items().zip(other.items()).all(|(a, b)| a.equals(b))
            }
            Type::List(_) | Type::Text => self.len() == other.len() && self.body() == other.body(),
            Type::Tuple(_) | Type::Record(_) => self.parts().zip(other.parts()).all(|(a, b)| a.equals(b)),
            Type::Optional(_) => match (self.content(), other.content()) {
                (Some(a), Some(b)) => a.equals(b),
                (a, b) => a.is_none() && b.is_none(),
            },
            _ => self.words == other.words,
        }
    }

    /// Compares it with another of the same type, in listing order.
    pub fn order(self, other: Item<'_>, values: &Store) -> Ordering {
        let differing = |(a, b): (Item<'_>, Item<'_>)| Some(a.order(b, values)).filter(|order| order.is_ne());
        match self.ty {
            Type::Nothing => Ordering::Equal,
            Type::Bool | Type::Int => self.int().cmp(&other.int()),
            Type::Fraction => self.fraction().cmp(&other.fraction()),
            Type::Game => values.listing_order(self.game(), other.game()),
            Type::Word => self.word().cmp(&other.word()),
            Type::List(_) | Type::Text if self.is_same_list(other) => Ordering::Equal,
            Type::Text => self.body().cmp(other.body()),
            Type::List(_) => {
                self.items().zip(other.items()).find_map(differing).unwrap_or(self.len().cmp(&other.len()))
            }
            Type::Tuple(_) | Type::Record(_) => {
                self.parts().zip(other.parts()).find_map(differing).unwrap_or(Ordering::Equal)
            }
            Type::Optional(_) => match (self.content(), other.content()) {
                (Some(a), Some(b)) => a.order(b, values),
                (a, b) => a.is_some().cmp(&b.is_some()),
            },
        }
    }

    /// Appends words that are the same exactly for equal items of this type. `Out::unfold` reads them back.
    pub fn fold_into(self, key: &mut Vec<u64>) -> Result<()> {
        memory::reserve(key, self.words.len() + self.body().len())?;
        match self.ty {
            Type::List(item) if !item.is_inline() => {
                key.push(self.words[1]);
                return self.items().try_for_each(|item| item.fold_into(key));
            }
            Type::List(_) | Type::Text => {
                key.push(self.words[1]);
                key.extend_from_slice(self.body());
            }
            ty if ty.is_inline() => key.extend_from_slice(self.words),
            Type::Optional(_) => {
                key.push(self.words[0]);
                return self.content().map_or(Ok(()), |content| content.fold_into(key));
            }
            _ => return self.parts().try_for_each(|part| part.fold_into(key)),
        }
        Ok(())
    }
}

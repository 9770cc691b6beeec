//! Positions of any type as runs of words, their *symbols*. Equal positions have equal symbols, and no others do.

use crate::data::{Arena, Item, Out, Type};
use crate::games::Caller;
use crate::limits::Result;
use crate::theory::ragged::Ragged;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The symbols are the flat words.
    Inline,
    /// Text or a list of single words: the symbols are the items.
    Sequence,
    /// The symbols are a folded copy.
    Nested,
}

/// How the positions of one type are spelled.
pub struct Spelling {
    pub ty: Type,
    pub width: usize,
    form: Form,
}

/// The symbols of several positions.
#[derive(Clone, Copy)]
pub enum Batch<'a> {
    /// This many each.
    Inline(&'a [u64], usize),
    /// The flat words of each.
    Sequences(&'a [[u64; 2]]),
    Folded(&'a Ragged<u64>),
}

/// Room for what cannot be read in place.
#[derive(Default)]
pub struct Folds {
    folded: Ragged<u64>,
    /// A position that has been unfolded, and what it points to.
    words: Vec<u64>,
    arena: Arena,
}

impl Spelling {
    pub fn of(ty: &Type) -> Self {
        let form = match ty {
            Type::Text => Form::Sequence,
            Type::List(item) if item.width() == 1 => Form::Sequence,
            _ if ty.is_inline() && ty.width() > 0 => Form::Inline,
            _ => Form::Nested,
        };
        Self { ty: ty.clone(), width: ty.width(), form }
    }

    /// The flat words of the positions in a flat list. It is `Item::body`, without working out their width again.
    #[inline]
    pub fn listed<'a>(&self, list: &'a [u64]) -> &'a [u64] {
        match list[1] as usize * self.width {
            0 => &[],
            // SAFETY: as for `Item`, the first word of a list is the address of its items' words.
            len => unsafe { std::slice::from_raw_parts(list[0] as *const u64, len) },
        }
    }

    /// Spells the `count` flat positions in `words`.
    #[inline(always)]
    pub fn batch<'a>(&self, words: &'a [u64], count: usize, folds: &'a mut Folds) -> Result<Batch<'a>> {
        match self.form {
            Form::Inline => Ok(Batch::Inline(words, self.width)),
            Form::Sequence => Ok(Batch::Sequences(words.as_chunks().0)),
            Form::Nested => self.folded(words, count, folds),
        }
    }

    fn folded<'a>(&self, words: &[u64], count: usize, folds: &'a mut Folds) -> Result<Batch<'a>> {
        folds.folded.clear();
        for place in 0..count {
            folds
                .folded
                .push_with(|key| Item::new(&self.ty, &words[place * self.width..][..self.width]).fold_into(key))?;
        }
        Ok(Batch::Folded(&folds.folded))
    }

    /// Spells one flat position.
    #[inline]
    pub fn symbols<'a>(&self, words: &'a [u64], folds: &'a mut Folds) -> Result<&'a [u64]> {
        match self.form {
            Form::Inline => Ok(words),
            Form::Sequence => Ok(Item::new(&Type::Text, words).body()),
            Form::Nested => Ok(self.folded(words, 1, folds)?.get(0)),
        }
    }

    /// Hands `read` the flat words of the position with these symbols.
    #[inline]
    pub fn with_flat<T>(
        &self,
        symbols: &[u64],
        folds: &mut Folds,
        read: impl FnOnce(&[u64]) -> Result<T>,
    ) -> Result<T> {
        match self.form {
            Form::Inline => read(symbols),
            Form::Sequence => read(&[symbols.as_ptr() as u64, symbols.len() as u64]),
            Form::Nested => {
                folds.arena.clear();
                folds.words.resize(self.width, 0);
                Out::new(&mut folds.words, &mut folds.arena).unfold(&self.ty, &mut &*symbols)?;
                read(&folds.words)
            }
        }
    }

    /// Evaluates a rule at a position. The answer may point into `symbols` or `folds`.
    #[inline]
    pub fn call<'a>(&self, rule: &'a mut dyn Caller, symbols: &'a [u64], folds: &'a mut Folds) -> Result<Item<'a>> {
        self.with_flat(symbols, folds, |position| rule.call(position))
    }
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn get(&self, place: usize) -> &'a [u64] {
        match *self {
            Self::Inline(words, width) => &words[place * width..][..width],
            Self::Sequences(all) => sequence(&all[place]),
            Self::Folded(all) => all.get(place),
        }
    }
}

#[inline]
pub fn sequence(flat: &[u64; 2]) -> &[u64] {
    // Text has the layout of any list of single words.
    Item::new(&Type::Text, flat).body()
}

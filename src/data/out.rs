//! Writing flat data.

use multiversion::multiversion;

use super::{Arena, Item, Packed, Token, Tokens, Type, Value};
use crate::limits::{Result, fail};
use crate::theory::partizan::{Game, Store};
use crate::theory::{Fraction, Word};

/// Writes data one after another in the flat layout that `Type` gives. A record is its fields in turn.
pub struct Out<'a> {
    words: &'a mut [u64],
    pub arena: &'a mut Arena,
}

impl<'a> Out<'a> {
    #[inline]
    pub fn new(words: &'a mut [u64], arena: &'a mut Arena) -> Self {
        Self { words, arena }
    }

    /// The next `len` words, to fill in bulk.
    #[inline]
    pub fn take(&mut self, len: usize) -> &'a mut [u64] {
        let (taken, rest) = std::mem::take(&mut self.words).split_at_mut(len);
        self.words = rest;
        taken
    }

    #[inline]
    pub fn words(&mut self, words: &[u64]) {
        self.take(words.len()).copy_from_slice(words);
    }

    #[inline]
    pub fn bool(&mut self, truth: bool) {
        self.words(&[truth.into()]);
    }

    #[inline]
    pub fn int(&mut self, number: i64) {
        self.words(&[number as u64]);
    }

    #[inline]
    pub fn fraction(&mut self, number: Fraction) {
        self.words(&[number.numerator() as u64, number.denominator() as u64]);
    }

    #[inline]
    pub fn word(&mut self, word: Word) {
        self.words(&[word.bits, word.len.into()]);
    }

    #[inline]
    pub fn game(&mut self, game: Game) {
        self.words(&[game.0]);
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        let mut body = self.list(text.chars().count(), 1)?;
        text.chars().for_each(|letter| body.words(&[letter.into()]));
        Ok(())
    }

    /// Writes an optional whose content is `width` words wide.
    #[inline]
    pub fn optional<T>(&mut self, content: Option<T>, width: usize, write: impl FnOnce(&mut Self, T)) {
        self.bool(content.is_some());
        match content {
            Some(content) => write(self, content),
            None => self.take(width).fill(0),
        }
    }

    /// Writes a list of `len` items of `width` words, and gives the writer of its items.
    #[inline]
    pub fn list(&mut self, len: usize, width: usize) -> Result<Out<'_>> {
        let body = self.arena.alloc(len.saturating_mul(width))?;
        self.words(&[body.as_ptr() as u64, len as u64]);
        Ok(Out::new(body, self.arena))
    }

    /// Writes `count` lists of `len` items each, and gives all their items' words to fill in bulk.
    #[inline]
    pub fn lists(&mut self, count: usize, len: usize, width: usize) -> Result<&'a mut [u64]> {
        let body = self.arena.alloc(count.saturating_mul(len).saturating_mul(width))?;
        write_lists(self.take(2 * count), body.as_ptr() as u64, len as u64, (8 * len * width) as u64);
        Ok(body)
    }

    /// Writes a copy that points only into this writer's arena.
    pub fn copy(&mut self, item: Item<'_>) -> Result<()> {
        match item.ty {
            Type::Text => self.list(item.len(), 1)?.words(item.body()),
            Type::List(inner) if inner.is_inline() => self.list(item.len(), inner.width())?.words(item.body()),
            Type::List(inner) => {
                let mut body = self.list(item.len(), inner.width())?;
                return item.items().try_for_each(|item| body.copy(item));
            }
            Type::Tuple(_) | Type::Record(_) => return item.parts().try_for_each(|part| self.copy(part)),
            Type::Optional(_) if let Some(content) = item.content() => {
                self.bool(true);
                return self.copy(content);
            }
            _ => self.words(item.words),
        }
        Ok(())
    }

    /// Writes the item that `Item::fold_into` put at the front of `key`.
    pub fn unfold(&mut self, ty: &Type, key: &mut &[u64]) -> Result<()> {
        let mut next = |len: usize| key.split_off(..len).unwrap_or_default();
        match ty {
            _ if ty.is_inline() => self.words(next(ty.width())),
            Type::Text => {
                let len = next(1)[0] as usize;
                self.list(len, 1)?.words(next(len));
            }
            Type::List(item) => {
                let len = next(1)[0] as usize;
                let mut body = self.list(len, item.width())?;
                return (0..len).try_for_each(|_| body.unfold(item, key));
            }
            Type::Optional(_) if next(1)[0] == 0 => self.take(ty.width()).fill(0),
            Type::Optional(content) => {
                self.bool(true);
                return self.unfold(content, key);
            }
            _ => return ty.parts().try_for_each(|part| self.unfold(part, key)),
        }
        Ok(())
    }

    /// Writes `value`, widened to `ty`.
    pub fn value(&mut self, value: &Value, ty: &Type, values: &Store) -> Result<()> {
        self.unpack(&mut Packed::from(value).tokens(), ty, values)
    }

    /// Writes the next datum of `tokens`, widened to `ty`.
    pub fn unpack(&mut self, tokens: &mut Tokens<'_>, ty: &Type, values: &Store) -> Result<()> {
        let mut token = tokens.token();
        if ty.is_optional() {
            if token == Token::None {
                self.take(ty.width()).fill(0);
                return Ok(());
            }
            self.bool(true);
        }
        if let Token::Bool(truth) = token {
            token = Token::Int(truth.into());
        }
        match (token, ty.content()) {
            (_, Type::Nothing) => {}
            (Token::Int(number), Type::Bool | Type::Int) => self.int(number),
            (Token::Int(number), Type::Fraction) => self.fraction(number.into()),
            (Token::Int(number), Type::Game) => self.game(values.number(number.into())?),
            (Token::Fraction(number), Type::Fraction) => self.fraction(number),
            (Token::Fraction(number), Type::Game) => self.game(values.number(number)?),
            (Token::Game(text), Type::Game) => self.game(values.read(text)?),
            (Token::Word(word), Type::Word) => self.word(word),
            (Token::Text(text), Type::Text) => return self.text(text),
            (Token::List(len), Type::List(item)) => {
                let mut body = self.list(len, item.width())?;
                return (0..len).try_for_each(|_| body.unpack(tokens, item, values));
            }
            (Token::List(len), ty @ (Type::Tuple(_) | Type::Record(_))) if ty.parts().count() == len => {
                return ty.parts().try_for_each(|part| self.unpack(tokens, part, values));
            }
            _ => fail!("expected {ty}, found {token:?}"),
        }
        Ok(())
    }
}

/// Writes lists of `len` items whose bodies lie `stride` bytes apart.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn write_lists(words: &mut [u64], mut start: u64, len: u64, stride: u64) {
    for list in words.as_chunks_mut().0 {
        *list = [start, len];
        start += stride;
    }
}

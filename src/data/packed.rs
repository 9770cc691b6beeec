//! Data as compact bytes, for the cache, for keys and on the way to Parquet.

use smallvec::SmallVec;

use super::Value;
use crate::limits::{Result, memory};
use crate::theory::{Fraction, Word};

/// One step through packed data. A list, tuple or record is its length and then its items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    None,
    Bool(bool),
    /// An integer or a whole fraction: equal numbers pack alike, whatever their types.
    Int(i64),
    Fraction(Fraction),
    Word(Word),
    Text(&'a str),
    Game(&'a str),
    List(usize),
}

/// One datum as a stream of tokens. Cell identities in stored ledgers hash these bytes, so the encoding is fixed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packed(SmallVec<[u8; 16]>);

impl Packed {
    /// Takes bytes that `bytes` gave and that a checksum has vouched for.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Grows large data within the budget, ahead of a token and `text` bytes of text. Small data grow as they like.
    #[inline]
    pub fn make_room(&mut self, text: usize) -> Result<()> {
        const LONGEST_TOKEN: usize = 21;
        let (len, more) = (self.0.len(), text + LONGEST_TOKEN);
        if len + more > self.0.capacity().max(1 << 16) {
            memory::afford(more.max(len / 2) as u64)?;
            self.0.reserve_exact(more.max(len / 2));
        }
        Ok(())
    }

    pub fn tokens(&self) -> Tokens<'_> {
        Tokens(&self.0)
    }

    pub fn value(&self) -> Value {
        self.tokens().value()
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token<'_>) {
        let zigzag = |number: i64| (number << 1 ^ number >> 63) as u64;
        match token {
            Token::None => self.put(0, []),
            Token::Bool(truth) => self.put(1 + u8::from(truth), []),
            Token::Int(number) => self.put(3, [zigzag(number)]),
            Token::Fraction(number) if number.denominator() == 1 => self.put(3, [zigzag(number.numerator())]),
            Token::Fraction(number) => self.put(4, [zigzag(number.numerator()), number.denominator() as u64]),
            Token::Word(word) => self.put(5, [word.bits, word.len.into()]),
            Token::Text(text) | Token::Game(text) => {
                self.put(if matches!(token, Token::Text(_)) { 6 } else { 7 }, [text.len() as u64]);
                self.0.extend_from_slice(text.as_bytes());
            }
            Token::List(len) => self.put(8, [len as u64]),
        }
    }

    pub fn push_value(&mut self, value: &Value) {
        self.push(match value {
            Value::None => Token::None,
            Value::Bool(truth) => Token::Bool(*truth),
            Value::Int(number) => Token::Int(*number),
            Value::Fraction(number) => Token::Fraction(*number),
            Value::Word(word) => Token::Word(*word),
            Value::Text(text) => Token::Text(text),
            Value::Game(text) => Token::Game(text),
            Value::List(items) => Token::List(items.len()),
        });
        value.items().into_iter().flatten().for_each(|item| self.push_value(item));
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, tag: u8, numbers: [u64; N]) {
        self.0.push(tag);
        for mut number in numbers {
            while number >= 0x80 {
                self.0.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.0.push(number as u8);
        }
    }
}

impl From<&Value> for Packed {
    fn from(value: &Value) -> Self {
        let mut packed = Self::default();
        packed.push_value(value);
        packed
    }
}

/// Reads packed data. Past the end it gives `None`.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(&'a [u8]);

impl<'a> Tokens<'a> {
    #[inline(always)]
    pub fn token(&mut self) -> Token<'a> {
        let signed = |number: u64| (number >> 1) as i64 ^ -((number & 1) as i64);
        match self.byte() {
            1 => Token::Bool(false),
            2 => Token::Bool(true),
            3 => Token::Int(signed(self.number())),
            4 => Token::Fraction(Fraction::reduced(signed(self.number()), self.number() as i64)),
            5 => Token::Word(Word { bits: self.number(), len: self.number() as u32 }),
            6 => Token::Text(self.text()),
            7 => Token::Game(self.text()),
            8 => Token::List(self.number() as usize),
            _ => Token::None,
        }
    }

    pub fn value(&mut self) -> Value {
        match self.token() {
            Token::None => Value::None,
            Token::Bool(truth) => Value::Bool(truth),
            Token::Int(number) => Value::Int(number),
            Token::Fraction(number) => Value::Fraction(number),
            Token::Word(word) => Value::Word(word),
            Token::Text(text) => Value::Text(text.into()),
            Token::Game(text) => Value::Game(text.into()),
            Token::List(len) => (0..len).map(|_| self.value()).collect(),
        }
    }

    #[inline]
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline]
    fn number(&mut self) -> u64 {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        number
    }

    fn text(&mut self) -> &'a str {
        let len = self.number() as usize;
        self.0.split_off(..len).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

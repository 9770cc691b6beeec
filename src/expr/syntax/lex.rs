//! Splits an expression into tokens.

use std::ops::Range;

use super::{Mistake, Script};
use crate::data::Value;
use crate::limits::NESTING;
use crate::theory::Fraction;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Literal(Value),
    Name(String),
    /// An operator, a bracket or a keyword.
    Symbol(&'static str),
    End,
}

const KEYWORDS: [&str; 9] = ["and", "or", "not", "if", "else", "for", "in", "is", "lambda"];

/// Longest first.
const SYMBOLS: [&str; 27] = [
    "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "&", "|", "^", "~", "<", ">", "(", ")",
    "[", "]", ",", ":", ".", "=",
];

/// What people write from other languages, and what to write instead.
const FOREIGN: [(&[&str], &str); 9] = [
    (&["&&"], "write `and`"),
    (&["||"], "write `or`"),
    (&["==="], "write `==`"),
    (&["=>", "->"], "write a function as `lambda x: ...`, and a comparison as `>=`"),
    (&[".."], "write `range(1, 8)` for 1 to 7, or an axis as `{ from = 1, to = 7 }`"),
    (&["{", "}"], "write a list as `[a, b]`, and a partizan value as `game('{1|0}')`"),
    (&["?"], "write `a if condition else b`"),
    (&["“", "”", "‘", "’"], "this is a curly quote; write a straight one"),
    (&["−", "–", "×", "≤", "≥", "≠"], "write operators in ASCII: `-`, `*`, `<=`, `>=`, `!=`"),
];

fn constant(word: &str) -> Option<Value> {
    match word {
        "True" | "true" => Some(Value::Bool(true)),
        "False" | "false" => Some(Value::Bool(false)),
        "None" => Some(Value::None),
        _ => None,
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Whether an expression can spell `word` as a name.
pub fn is_name(word: &str) -> bool {
    word.chars().all(is_name_letter)
        && word.starts_with(|first: char| !first.is_ascii_digit())
        && !KEYWORDS.contains(&word)
        && constant(word).is_none()
}

pub fn tokens(script: &Script) -> Result<Vec<(Token, Range<usize>)>, Mistake> {
    let (mut tokens, mut start, mut nesting) = (Vec::new(), 0, 0_usize);
    while let Some(first) = script.text[start..].chars().next() {
        let rest = &script.text[start..];
        if first.is_whitespace() || first == '#' {
            start += if first == '#' { rest.find('\n').unwrap_or(rest.len()) } else { first.len_utf8() };
            continue;
        }
        let (token, len) = token(rest, first).map_err(|(mistake, len)| mistake.at(&script.span(start..start + len)))?;
        nesting = (nesting + usize::from(matches!(first, '(' | '['))).saturating_sub(matches!(first, ')' | ']').into());
        if nesting > NESTING {
            let message = format!("brackets pass the nesting limit of {NESTING}");
            return Err(Mistake::new(message).at(&script.span(start..start + 1)));
        }
        tokens.push((token, start..start + len));
        start += len;
    }
    let end = tokens.last().map_or(0, |last| last.1.end);
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// A token or a mistake, with its length.
type Lexed = Result<(Token, usize), (Mistake, usize)>;

fn token(rest: &str, first: char) -> Lexed {
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) {
        return number(rest);
    }
    if is_name_letter(first) {
        let word = rest.split(|letter| !is_name_letter(letter)).next().unwrap_or(rest);
        let keyword = KEYWORDS.iter().find(|keyword| **keyword == word).map(|keyword| Token::Symbol(keyword));
        let token = keyword.or(constant(word).map(Token::Literal)).unwrap_or_else(|| Token::Name(word.into()));
        return Ok((token, word.len()));
    }
    if first == '"' || first == '\'' {
        return text(rest, first);
    }
    let unexpected = |found: &str| Mistake::new(format!("unexpected `{}`", found.escape_debug()));
    for (spellings, help) in FOREIGN {
        if let Some(found) = spellings.iter().find(|spelling| rest.starts_with(**spelling)) {
            return Err((unexpected(found).help(help), found.len()));
        }
    }
    match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        Some(symbol) => Ok((Token::Symbol(symbol), symbol.len())),
        None if first == '!' => Err((unexpected("!").help("write `not`"), 1)),
        None => Err((unexpected(&rest[..first.len_utf8()]), first.len_utf8())),
    }
}

fn number(rest: &str) -> Lexed {
    let radix = [("0x", 16), ("0b", 2), ("0o", 8)].into_iter().find(|(prefix, _)| rest.starts_with(prefix));
    let bytes = rest.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'.' => !rest[..at].contains('.') && bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => radix.is_none() && matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    let len = (0..rest.len()).find(|&at| !belongs(at)).unwrap_or(rest.len());
    let digits = rest[..len].replace('_', "");
    let mistake = Mistake::new(format!("`{}` is not a number that fits in 64 bits", &rest[..len]));
    if digits.len() > 1 && digits.starts_with('0') && digits.contains('1') && digits.bytes().all(|b| b.is_ascii_digit())
    {
        let help = format!("write a word as `bits('{digits}')`");
        return Err((Mistake::new("a number does not start with 0").help(help), len));
    }
    let value = match radix {
        Some((_, radix)) => i64::from_str_radix(&digits[2..], radix).ok().map(Value::Int),
        None => Fraction::from_decimal(&digits).map(Value::from),
    };
    match value {
        Some(value) => Ok((Token::Literal(value), len)),
        None if digits.ends_with(char::is_alphabetic) => Err((mistake.help("write a product with `*`: `2 * n`"), len)),
        None => Err((mistake, len)),
    }
}

fn text(rest: &str, quote: char) -> Lexed {
    let mut text = String::new();
    let mut letters = rest.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            _ if letter == quote => return Ok((Token::Literal(text.as_str().into()), at + 1)),
            '\n' => break,
            '\\' => match letters.next().map(|next| next.1) {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some('r') => text.push('\r'),
                Some(plain @ ('\\' | '\'' | '"')) => text.push(plain),
                _ => return Err((Mistake::new("unknown escape in text").help("write a backslash as `\\\\`"), at + 1)),
            },
            _ => text.push(letter),
        }
    }
    Err((Mistake::new("this text has no closing quote"), 1))
}

//! Reading values in the notations of CGSuite and of the `cgt` crate.
//!
//! ```text
//! value  = term { "+" term | "-" term | switch }
//! term   = switch | closed [ tiny ] | tiny | "-" term | "(" value ")" | "{" list bars list { bars list } "}"
//! switch = "+-" term | "+-(" list ")"
//! closed = [ number ] [ "^"... [ count ] | "v"... [ count ] ] [ "*" [ count ] ]
//! tiny   = "Tiny(" value ")" | "Miny(" value ")"
//! ```

use super::node::Node;
use super::{Game, closed::Closed, dyadic::Dyadic, work::Work};
use crate::limits::{Fault, Result};
use crate::theory::Fraction;

/// How many characters an error shows on each side of its place.
const CONTEXT: usize = 40;

pub fn read<'s>(work: &mut Work<'s>, text: &str, most_nesting: usize) -> Result<Node<'s>> {
    let mut reader = Reader { text, rest: text, nesting: 0, most_nesting };
    let value = reader.value(work)?;
    match reader.peek() {
        None => Ok(value),
        Some('}') => Err(reader.error("this `}` closes nothing")),
        Some('|' | ',') => Err(reader.error("options go in braces, as in {2|1}")),
        Some(_) => Err(reader.error("expected the end of the value")),
    }
}

struct Reader<'t> {
    text: &'t str,
    rest: &'t str,
    nesting: usize,
    most_nesting: usize,
}

/// A list of options in braces, and the run of bars before it.
struct Group<'s, 't> {
    bars: usize,
    from: &'t str,
    options: Vec<Node<'s>>,
}

impl<'t> Reader<'t> {
    fn error(&self, message: impl std::fmt::Display) -> Fault {
        self.error_at(self.rest, message)
    }

    fn error_at(&self, rest: &str, message: impl std::fmt::Display) -> Fault {
        let before = &self.text[..self.text.len() - rest.len()];
        let hidden = before.chars().count().saturating_sub(CONTEXT);
        let (opening, closing) = (if hidden > 0 { "..." } else { "" }, rest.chars().nth(CONTEXT).map_or("", |_| "..."));
        let before: String = opening.chars().chain(before.chars().skip(hidden)).collect();
        let after: String = rest.chars().take(CONTEXT).collect();
        let line = format!("{before}{after}{closing}").replace(char::is_control, " ");
        Fault::invalid(format!(
            "cannot read this value: {message}\n  {line}\n  {}^",
            " ".repeat(before.chars().count())
        ))
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|letter| !wanted(letter)).unwrap_or(self.rest.len()));
        taken
    }

    fn close(&mut self, opening: &str, closer: &str) -> Result<()> {
        match self.peek() {
            _ if self.eat(closer) => Ok(()),
            None => Err(self.error_at(opening, format!("this bracket is never closed: add `{closer}`"))),
            Some(_) => Err(self.error(format!("expected `{closer}`"))),
        }
    }

    fn nested<'s, T>(
        &mut self,
        work: &mut Work<'s>,
        inside: impl FnOnce(&mut Self, &mut Work<'s>) -> Result<T>,
    ) -> Result<T> {
        if self.nesting == self.most_nesting {
            return Err(self.error(format!("it is nested past the limit of {}", self.most_nesting)));
        }
        self.nesting += 1;
        let result = work.descend(|work| inside(self, work));
        self.nesting -= 1;
        result
    }

    fn value<'s>(&mut self, work: &mut Work<'s>) -> Result<Node<'s>> {
        let mut total = self.term(work)?;
        while let Some(sign @ ('+' | '-' | '±')) = self.peek() {
            let added = if sign == '±' || self.rest.starts_with("+-") {
                self.term(work)?
            } else {
                self.rest = &self.rest[1..];
                let term = self.term(work)?;
                if sign == '-' { work.negative(term)? } else { term }
            };
            total = work.sum(total, added)?;
        }
        Ok(total)
    }

    fn term<'s>(&mut self, work: &mut Work<'s>) -> Result<Node<'s>> {
        work.step()?;
        self.peek();
        let start = self.rest;
        if self.eat("{") {
            return self.nested(work, |reader, work| reader.braces(work, start));
        }
        if self.eat("+-") || self.eat("±") {
            return self.switch(work);
        }
        if self.peek() == Some('(') {
            return self.bracketed(work, Self::value);
        }
        if !start.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) && self.eat("-")
        {
            let term = self.nested(work, Self::term)?;
            return work.negative(term);
        }
        let closed = self.closed().map_err(|fault| self.error_at(start, fault))?;
        let closed = work.tables.forms.closed(closed)?;
        let is_empty = self.rest.len() == start.len();
        match self.tiny(work)? {
            Some(tiny) => work.sum(closed, tiny),
            None if is_empty => Err(self.error("expected a value, such as 3/4, *2, ^, +-1 or {2|1}")),
            None => Ok(closed),
        }
    }

    fn bracketed<'s, T>(
        &mut self,
        work: &mut Work<'s>,
        inside: fn(&mut Self, &mut Work<'s>) -> Result<T>,
    ) -> Result<T> {
        let opening = self.rest;
        if !self.eat("(") {
            return Err(self.error("expected `(`"));
        }
        let content = self.nested(work, inside)?;
        self.close(opening, ")")?;
        Ok(content)
    }

    fn list<'s>(&mut self, work: &mut Work<'s>) -> Result<Vec<Node<'s>>> {
        let mut values = vec![self.value(work)?];
        while self.eat(",") {
            values.push(self.value(work)?);
        }
        Ok(values)
    }

    fn switch<'s>(&mut self, work: &mut Work<'s>) -> Result<Node<'s>> {
        let lefts = match self.peek() {
            Some('(') => self.bracketed(work, Self::list)?,
            Some('{') => vec![self.term(work)?],
            _ => vec![self.nested(work, Self::term)?],
        };
        let rights = lefts.iter().map(|option| work.negative(option)).collect::<Result<Vec<_>>>()?;
        join(work, &lefts, &rights)
    }

    fn tiny<'s>(&mut self, work: &mut Work<'s>) -> Result<Option<Node<'s>>> {
        let Some(name) = ["Tiny", "Miny"].into_iter().find(|name| self.eat(name)) else { return Ok(None) };
        let (size, zero) = (self.bracketed(work, Self::value)?, work.tables.forms.get(Game::ZERO));
        let loss = work.negative(size)?;
        let threat = join(work, &[zero], &[loss])?;
        let tiny = join(work, &[zero], &[threat])?;
        if name == "Tiny" { Ok(Some(tiny)) } else { work.negative(tiny).map(Some) }
    }

    fn braces<'s>(&mut self, work: &mut Work<'s>, opening: &str) -> Result<Node<'s>> {
        let mut groups = Vec::new();
        let (mut bars, mut from) = (0, self.rest);
        while bars > 0 || groups.is_empty() {
            let options = if matches!(self.peek(), None | Some('|' | '}')) { Vec::new() } else { self.list(work)? };
            groups.push(Group { bars, from, options });
            self.peek();
            from = self.rest;
            bars = self.take_while(|letter| letter == '|').len();
        }
        self.close(opening, "}")?;
        self.split(work, &groups, opening)
    }

    /// The game whose sides lie before and after the longest run of bars.
    fn split<'s>(&mut self, work: &mut Work<'s>, groups: &[Group<'s, 't>], opening: &str) -> Result<Node<'s>> {
        let Some(middle) = (1..groups.len()).max_by_key(|&place| groups[place].bars) else {
            return Err(self.error_at(opening, "these braces need a `|` between Left's options and Right's"));
        };
        if groups[1..middle].iter().any(|group| group.bars == groups[middle].bars) {
            let message = "the bars are ambiguous: make the outer run longer, as in {3||2|1} or {3|2||1}";
            return Err(self.error_at(groups[middle].from, message));
        }
        let mut side = |groups: &[Group<'s, 't>]| match groups {
            [only] => Ok(only.options.clone()),
            _ => self.nested(work, |reader, work| reader.split(work, groups, opening)).map(|game| vec![game]),
        };
        let (lefts, rights) = (side(&groups[..middle])?, side(&groups[middle..])?);
        join(work, &lefts, &rights)
    }

    /// Reads a closed form, which is 0 if there is none.
    fn closed(&mut self) -> Result<Closed> {
        let mut closed = Closed::default();
        let sign = if self.eat("-") { -1 } else { 1 };
        let digits = self.take_while(|letter| letter.is_ascii_digit() || letter == '.');
        if !digits.is_empty() {
            let unreadable = || Fault::invalid("this is not a number that fits in 64 bits");
            let numerator = Fraction::from_decimal(digits).filter(|_| digits != ".").ok_or_else(unreadable)?;
            let no_denominator = || Fault::invalid("a fraction needs a denominator, as in 3/4");
            let denominator =
                if self.eat("/") { self.peek().and(self.count()?).ok_or_else(no_denominator)? } else { 1 };
            closed.number = Dyadic::new(numerator.over((sign * denominator).into())?)?;
        }
        for (arrows, sign) in [(['^', '↑'], 1), (['v', '↓'], -1)] {
            if closed.ups == 0 && self.peek().is_some_and(|letter| arrows.contains(&letter)) {
                let run = self.take_while(|letter| arrows.contains(&letter)).chars().count() as i64;
                closed.ups = sign * if run == 1 { self.count()?.unwrap_or(1) } else { run };
            }
        }
        if self.eat("*") {
            closed.nimber = self.count()?.unwrap_or(1) as u64;
        }
        Ok(closed)
    }

    fn count(&mut self) -> Result<Option<i64>> {
        let digits = self.take_while(|letter| letter.is_ascii_digit());
        (!digits.is_empty()).then(|| digits.parse().map_err(|_| Fault::overflow())).transpose()
    }
}

fn join<'s>(work: &mut Work<'s>, lefts: &[Node<'s>], rights: &[Node<'s>]) -> Result<Node<'s>> {
    work.simplest_form(&mut [lefts.into(), rights.into()])
}

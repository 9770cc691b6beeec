//! Python's expression grammar, by precedence climbing.

use std::{ops::Range, sync::Arc};

use super::lex::{Token, tokens};
use super::term::MOST_DEPTH;
use super::{Head, Mistake, Pattern, Script, Span, Term};
use crate::data::Value;
use crate::limits::deeper;

type Parsed<T = Arc<Term>> = Result<T, Mistake>;

/// The operators that stand between two operands, loosest first. `not` and comparisons come in at `COMPARISON`.
const BINARY: [&[&str]; 9] =
    [&["or"], &["and"], &[], &["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "//", "%"]];
const COMPARISON: usize = 2;

pub fn parse(script: &Script) -> Parsed {
    let mut parser = Parser { script, tokens: tokens(script)?, at: 0, depth: 0 };
    let first = parser.expression()?;
    let term = if parser.sees(",") { parser.list(0, first, None)? } else { first };
    if parser.peek(0) == &Token::End { Ok(term) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'a> {
    script: &'a Script,
    tokens: Vec<(Token, Range<usize>)>,
    at: usize,
    depth: u32,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.at + ahead).map_or(&Token::End, |token| &token.0)
    }

    fn sees(&self, symbol: &'static str) -> bool {
        *self.peek(0) == Token::Symbol(symbol)
    }

    fn eat(&mut self, symbol: &'static str) -> bool {
        self.eat_any(&[symbol]).is_some()
    }

    fn eat_any(&mut self, symbols: &[&'static str]) -> Option<&'static str> {
        let found = symbols.iter().copied().find(|symbol| self.sees(symbol));
        self.at += usize::from(found.is_some());
        found
    }

    fn expect(&mut self, symbol: &'static str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn here(&self) -> Span {
        self.script.span(self.tokens[self.at].1.clone())
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let here = self.here();
        let mistake = match self.peek(0) {
            Token::End => Mistake::new(format!("expected {wanted}, but the expression ends here")),
            _ => Mistake::new(format!("expected {wanted}, found `{}`", here.excerpt())),
        };
        match self.peek(0) {
            Token::Symbol("=") => mistake.help("write `==` to compare"),
            Token::Symbol("for") => mistake.help("put a comprehension in brackets: `[x for x in xs]`"),
            Token::Symbol("*") => mistake.help("there is no unpacking with `*`; join lists with `+`"),
            Token::Symbol("if") => mistake.help("write `a if condition else b`"),
            Token::Name(name) if name == "where" => mistake.help("write it as an argument: `rows.count(where=lost)`"),
            _ => mistake,
        }
        .at(&here)
    }

    /// A term that runs from the token at `start` to the last one read.
    fn term(&self, start: usize, head: Head, children: Vec<Arc<Term>>) -> Parsed {
        let range = self.tokens[start].1.start..self.tokens[self.at - 1].1.end;
        Term::new(head, children, self.script.span(range))
    }

    fn name(&mut self) -> Parsed<String> {
        let Token::Name(name) = self.peek(0).clone() else { return Err(self.unexpected("a name")) };
        self.at += 1;
        Ok(name)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        let term = if self.depth > MOST_DEPTH { Err(Term::too_deep(&self.here())) } else { deeper(|| parse(self)) };
        self.depth -= 1;
        term
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            let start = parser.at;
            if parser.eat("lambda") {
                let mut names = Vec::new();
                while !parser.eat(":") {
                    names.push(parser.name()?);
                    if !parser.sees(":") && !parser.eat(",") {
                        return Err(parser.unexpected("`,` or `:`"));
                    }
                }
                let body = parser.expression()?;
                return parser.term(start, Head::Lambda(names), vec![body]);
            }
            let then = parser.binary(0)?;
            if !parser.eat("if") {
                return Ok(then);
            }
            let condition = parser.binary(0)?;
            parser.expect("else")?;
            let otherwise = parser.expression()?;
            parser.term(start, Head::If, vec![condition, then, otherwise])
        })
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = BINARY.get(level) else { return self.unary() };
        if level == COMPARISON {
            return self.comparison();
        }
        let start = self.at;
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.eat_any(operators) {
            let right = self.binary(level + 1)?;
            left = self.term(start, Head::Binary(operator), vec![left, right])?;
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Parsed {
        let start = self.at;
        if self.eat("not") {
            let operand = self.nested(Self::comparison)?;
            return self.term(start, Head::Unary("not"), vec![operand]);
        }
        let (mut operands, mut operators) = (vec![self.binary(COMPARISON + 1)?], Vec::new());
        while let Some(operator) = self.eat_any(&["==", "!=", "<", "<=", ">", ">=", "in", "is", "not"]) {
            operators.push(match operator {
                "is" if self.eat("not") => "is not",
                "not" => self.expect("in").map(|()| "not in")?,
                _ => operator,
            });
            operands.push(self.binary(COMPARISON + 1)?);
            if operators.len() > MOST_DEPTH as usize {
                return Err(Term::too_deep(&self.here()));
            }
        }
        if operators.is_empty() { Ok(operands.remove(0)) } else { self.term(start, Head::Compare(operators), operands) }
    }

    fn unary(&mut self) -> Parsed {
        let start = self.at;
        if let Some(operator) = self.eat_any(&["-", "+", "~"]) {
            let operand = self.nested(Self::unary)?;
            return match (operator, &operand.head) {
                ("-", Head::Literal(Value::Int(number))) => {
                    self.term(start, Head::Literal(Value::Int(-number)), vec![])
                }
                _ => self.term(start, Head::Unary(operator), vec![operand]),
            };
        }
        let base = self.postfix()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::unary)?;
        self.term(start, Head::Binary("**"), vec![base, exponent])
    }

    fn postfix(&mut self) -> Parsed {
        let start = self.at;
        let mut term = self.atom()?;
        while let Some(opener) = self.eat_any(&[".", "(", "["]) {
            let mut children = vec![term];
            let head = match opener {
                "." => Head::Attribute(self.name()?),
                "(" => Head::Call(self.arguments(&mut children)?),
                _ => self.subscript(&mut children)?,
            };
            term = self.term(start, head, children)?;
        }
        Ok(term)
    }

    fn arguments(&mut self, children: &mut Vec<Arc<Term>>) -> Parsed<Vec<Option<String>>> {
        let mut keywords = Vec::new();
        while !self.eat(")") {
            let keyword = if *self.peek(1) == Token::Symbol("=") { Some(self.name()?) } else { None };
            self.at += usize::from(keyword.is_some());
            let start = self.at;
            let argument = self.expression()?;
            children.push(if self.sees("for") { self.clauses(start, argument)? } else { argument });
            keywords.push(keyword);
            if !self.sees(")") && !self.eat(",") {
                return Err(self.unexpected("`,` or `)`"));
            }
        }
        Ok(keywords)
    }

    fn subscript(&mut self, children: &mut Vec<Arc<Term>>) -> Parsed<Head> {
        let bound = |parser: &mut Self, given: bool| match given && !parser.sees(":") && !parser.sees("]") {
            true => parser.expression(),
            false => Term::new(Head::Literal(Value::None), vec![], parser.here()),
        };
        children.push(if self.sees("]") { self.expression() } else { bound(self, true) }?);
        let sliced = self.eat(":");
        if sliced {
            children.push(bound(self, true)?);
            let stepped = self.eat(":");
            children.push(bound(self, stepped)?);
        }
        self.expect("]")?;
        Ok(if sliced { Head::Slice } else { Head::Index })
    }

    fn atom(&mut self) -> Parsed {
        let start = self.at;
        let head = match self.peek(0).clone() {
            Token::Literal(value) => Head::Literal(value),
            Token::Name(name) => Head::Name(name),
            Token::Symbol("(") => return self.bracketed(")"),
            Token::Symbol("[") => return self.bracketed("]"),
            _ => return Err(self.unexpected("an expression")),
        };
        self.at += 1;
        self.term(start, head, vec![])
    }

    fn bracketed(&mut self, closer: &'static str) -> Parsed {
        let start = self.at;
        self.at += 1;
        if self.eat(closer) {
            return self.term(start, Head::List, vec![]);
        }
        let first = self.expression()?;
        if self.sees("for") {
            let clauses = self.clauses(start, first)?;
            self.expect(closer)?;
            return self.term(start, clauses.head.clone(), clauses.children.clone());
        }
        if closer == ")" && self.eat(")") { Ok(first) } else { self.list(start, first, Some(closer)) }
    }

    fn list(&mut self, start: usize, first: Arc<Term>, closer: Option<&'static str>) -> Parsed {
        let mut items = vec![first];
        while self.eat(",") && *self.peek(0) != closer.map_or(Token::End, Token::Symbol) {
            items.push(self.expression()?);
        }
        closer.map_or(Ok(()), |closer| self.expect(closer))?;
        // A long table of constants is data, not code.
        let constant =
            |item: &Arc<Term>| if let Head::Literal(value) = &item.head { Some(value.clone()) } else { None };
        match items.iter().map(constant).collect::<Option<Value>>() {
            Some(table) if items.len() > 64 => self.term(start, Head::Literal(table), vec![]),
            _ => self.term(start, Head::List, items),
        }
    }

    /// The `for` and `if` clauses after `item`, the first outermost.
    fn clauses(&mut self, start: usize, item: Arc<Term>) -> Parsed {
        let head = match self.eat_any(&["for", "if"]) {
            Some("for") => Head::For(self.pattern("in")?),
            Some(_) => Head::Only,
            None => return Term::new(Head::List, vec![item.clone()], item.span.clone()),
        };
        let operand = self.binary(0)?;
        let rest = self.nested(|parser| parser.clauses(start, item))?;
        self.term(start, head, vec![operand, rest])
    }

    fn pattern(&mut self, closer: &'static str) -> Parsed<Pattern> {
        let (mut parts, mut listed) = (Vec::new(), closer == "]");
        loop {
            parts.push(match self.eat_any(&["(", "["]) {
                Some(opener) => self.pattern(if opener == "(" { ")" } else { "]" })?,
                None => Pattern::Name(self.name()?),
            });
            let more = self.eat(",");
            listed |= more;
            if !more || self.sees(closer) {
                self.expect(closer)?;
                return Ok(if listed { Pattern::Unpack(parts) } else { parts.remove(0) });
            }
        }
    }
}

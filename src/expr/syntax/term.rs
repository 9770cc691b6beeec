//! The tree of an expression, before and after its names are resolved.

use std::{collections::HashSet, sync::Arc};

use super::{Mistake, Span};
use crate::data::{Digest, Digester, Packed, Value};

/// The most parts that an expression may have once its definitions are expanded.
const MOST_PARTS: u32 = 20_000;
/// The longest chain of operators, calls and definitions.
pub const MOST_DEPTH: u32 = 1_000;

/// What a resolved name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Read {
    Param,
    /// A column of the game, or a variable of a rule.
    Column,
    Fact,
    /// These three have what they stand for as their one child.
    Definition,
    Stat,
    Summary,
}

/// The names that a `for` binds.
#[derive(Clone, Debug)]
pub enum Pattern {
    Name(String),
    Unpack(Vec<Pattern>),
}

impl Pattern {
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name(name) => vec![name],
            Self::Unpack(parts) => parts.iter().flat_map(Pattern::names).collect(),
        }
    }

    fn shape(&self) -> String {
        match self {
            Self::Name(_) => "_".into(),
            Self::Unpack(parts) => format!("({})", parts.iter().map(Pattern::shape).collect::<String>()),
        }
    }
}

/// The kind of a term. The comments list its children.
#[derive(Clone, Debug)]
pub enum Head {
    Literal(Value),
    /// Gone once resolved.
    Name(String),
    /// A variable of a `for` or a `lambda`, counting back from the latest.
    Local(usize),
    Read(Read, usize, String),
    Builtin(&'static str),
    List,
    Unary(&'static str),
    /// Also `and` and `or`.
    Binary(&'static str),
    /// One more child than operators.
    Compare(Vec<&'static str>),
    /// Condition, then, else.
    If,
    Index,
    /// The list, start, stop, step. A missing bound is `None`.
    Slice,
    Attribute(String),
    /// The function, then an argument for each entry, which is its keyword if it has one.
    Call(Vec<Option<String>>),
    /// Whether it folds over cells, and its name. An argument for each entry.
    Aggregate(bool, &'static str, Vec<Option<String>>),
    Lambda(Vec<String>),
    /// The items, and the list that each gives.
    For(Pattern),
    /// The condition, and the list that is given if it holds.
    Only,
}

#[derive(Debug)]
pub struct Term {
    pub head: Head,
    pub children: Vec<Arc<Term>>,
    pub span: Span,
    /// A hash of what a resolved term means. It sees through layout, definitions and the names of variables.
    /// Ledgers and manifests store it, so it may never change for an expression that keeps its meaning.
    pub meaning: Digest,
    parts: u32,
    depth: u32,
}

impl Term {
    pub fn new(head: Head, children: Vec<Arc<Term>>, span: Span) -> Result<Arc<Self>, Mistake> {
        // A statistic is evaluated once, so reading it expands nothing.
        let expands = !matches!(head, Head::Read(Read::Stat | Read::Summary, ..));
        let parts = children.iter().filter(|_| expands).fold(1_u32, |sum, child| sum.saturating_add(child.parts));
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        if parts > MOST_PARTS {
            let message = format!("with its definitions expanded, this passes the size limit of {MOST_PARTS} parts");
            return Err(Mistake::new(message)
                .at(&span)
                .help("make a shared part a statistic, which is evaluated once"));
        }
        if depth > MOST_DEPTH {
            return Err(Self::too_deep(&span));
        }
        Ok(Arc::new(Self { meaning: meaning(&head, &children), head, children, span, parts, depth }))
    }

    pub fn too_deep(span: &Span) -> Mistake {
        Mistake::new(format!("this passes the limit of {MOST_DEPTH} on a chain of operators and definitions")).at(span)
    }

    /// The name that an unresolved term is, if that is all it is.
    pub fn name(&self) -> Option<&str> {
        if let Head::Name(name) = &self.head { Some(name) } else { None }
    }

    pub fn is_none(&self) -> bool {
        matches!(self.head, Head::Literal(Value::None))
    }

    /// Calls `visit` once on each term, in the order written, going inside those for which it returns true.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(&'a Term) -> bool) {
        let (mut seen, mut stack) = (HashSet::new(), vec![self]);
        while let Some(term) = stack.pop() {
            if seen.insert(std::ptr::from_ref(term)) && visit(term) {
                stack.extend(term.children.iter().rev().map(|child| &**child));
            }
        }
    }

    /// The places of all the things of one kind that it reads, however indirectly, ascending.
    pub fn reads(&self, kind: Read) -> Vec<usize> {
        self.places(kind, |_| true)
    }

    /// The same, but not through statistics, summaries or aggregates.
    pub fn reads_directly(&self, kind: Read) -> Vec<usize> {
        self.places(kind, |head| !matches!(head, Head::Read(Read::Stat | Read::Summary, ..) | Head::Aggregate(..)))
    }

    fn places(&self, kind: Read, enters: impl Fn(&Head) -> bool) -> Vec<usize> {
        let mut places = Vec::new();
        self.walk(|term| {
            places.extend(if let Head::Read(read, place, _) = term.head {
                (read == kind).then_some(place)
            } else {
                None
            });
            enters(&term.head)
        });
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Whether it folds over the rung's cells, however indirectly.
    pub fn spans_cells(&self) -> bool {
        self.any(|head| matches!(head, Head::Aggregate(true, ..)))
    }

    /// Whether a statistic asks the game anything.
    pub fn plays(&self) -> bool {
        self.any(|head| matches!(head, Head::Aggregate(..) | Head::Read(Read::Fact, ..) | Head::Builtin("at")))
    }

    fn any(&self, test: impl Fn(&Head) -> bool) -> bool {
        let mut found = false;
        self.walk(|term| {
            found |= test(&term.head);
            !found
        });
        found
    }
}

fn meaning(head: &Head, children: &[Arc<Term>]) -> Digest {
    let keywords = |keywords: &[Option<String>]| {
        keywords.iter().map(|keyword| keyword.as_deref().unwrap_or("")).collect::<Vec<_>>().join(",")
    };
    let mut digester = Digester::default();
    match head {
        Head::Read(Read::Definition, ..) => return children[0].meaning,
        // Not quite its body: it is read as results hold it, with the items of a list widened to one type.
        Head::Read(Read::Stat | Read::Summary, ..) => digester.add("statistic"),
        Head::Read(Read::Param, _, name) => digester.add("parameter").add(name),
        Head::Read(Read::Column, _, name) => digester.add("column").add(name),
        Head::Read(Read::Fact, _, name) => digester.add("fact").add(name),
        Head::Literal(value) => digester.add("literal").add(Packed::from(value).bytes()),
        Head::Name(name) => digester.add("name").add(name),
        Head::Local(back) => digester.add("local").add(back.to_string()),
        Head::Builtin(name) => digester.add("builtin").add(name),
        Head::List => digester.add("list"),
        Head::Unary(operator) => digester.add("unary").add(operator),
        Head::Binary(operator) => digester.add("binary").add(operator),
        Head::Compare(operators) => digester.add("compare").add(operators.join(",")),
        Head::If => digester.add("if"),
        Head::Index => digester.add("index"),
        Head::Slice => digester.add("slice"),
        Head::Attribute(name) => digester.add("attribute").add(name),
        Head::Call(names) => digester.add("call").add(keywords(names)),
        Head::Aggregate(of_cells, name, names) => {
            digester.add(if *of_cells { "cells" } else { "rows" }).add(name).add(keywords(names))
        }
        Head::Lambda(names) => digester.add("lambda").add(names.len().to_string()),
        Head::For(pattern) => digester.add("for").add(pattern.shape()),
        Head::Only => digester.add("only"),
    };
    children.iter().fold(&mut digester, |digester, child| digester.add(child.meaning)).finish()
}

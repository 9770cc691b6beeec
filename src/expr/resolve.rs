//! Finds what each name stands for.

use std::{collections::HashMap, sync::Arc};

use super::builtins::{self, BUILTINS};
use super::check::AGGREGATES;
use super::syntax::{Head, Mistake, Read, Span, Term};
use crate::games::Declaration;
use crate::limits::deeper;

type Resolved = Result<Arc<Term>, Mistake>;

/// Where an expression stands, which decides the names that it sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// An axis, or the `where` of the grid.
    Grid,
    /// The game's rule at this place.
    Rule(usize),
    Stat,
    /// Inside `rows.NAME(...)`.
    Row,
    Summary,
    /// Inside `cells.NAME(...)`, or a prediction.
    Cell,
    /// A definition that nothing uses: it may read whatever some use could.
    Anywhere,
}

/// The names of one spec.
#[derive(Default)]
pub struct Names<'a> {
    pub game: Option<&'static Declaration>,
    /// The parameters that the spec sets, then the game's others.
    pub params: Vec<&'a str>,
    pub params_set: usize,
    pub definitions: Vec<(&'a str, Arc<Term>)>,
    pub stats: Vec<(&'a str, Arc<Term>)>,
    pub summaries: Vec<(&'a str, Arc<Term>)>,
}

pub struct Resolver<'a> {
    names: Names<'a>,
    /// Each name's meanings, in the order in which they are tried.
    index: HashMap<&'a str, Vec<(Read, usize)>>,
    done: HashMap<(Read, usize, Scope), Arc<Term>>,
    /// What is being resolved, outermost first.
    open: Vec<(Read, usize, Scope)>,
}

impl<'a> Resolver<'a> {
    pub fn new(names: Names<'a>) -> Self {
        let mut index: HashMap<&str, Vec<_>> = HashMap::new();
        let mut add = |read, skip, take, list: &mut dyn Iterator<Item = &'a str>| {
            list.enumerate()
                .skip(skip)
                .take(take)
                .for_each(|(at, name)| index.entry(name).or_default().push((read, at)));
        };
        let (all, game) = (usize::MAX, names.game);
        add(Read::Param, 0, names.params_set, &mut names.params.iter().copied());
        add(Read::Definition, 0, all, &mut names.definitions.iter().map(|entry| entry.0));
        add(Read::Column, 0, all, &mut game.iter().flat_map(|game| game.columns).map(|column| column.name));
        add(Read::Fact, 0, all, &mut game.iter().flat_map(|game| game.facts).map(|fact| fact.name));
        add(Read::Stat, 0, all, &mut names.stats.iter().map(|entry| entry.0));
        add(Read::Summary, 0, all, &mut names.summaries.iter().map(|entry| entry.0));
        add(Read::Param, names.params_set, all, &mut names.params.iter().copied());
        Self { names, index, done: HashMap::new(), open: Vec::new() }
    }

    pub fn resolve(&mut self, term: &Term, scope: Scope) -> Resolved {
        self.term(term, scope, &mut Vec::new())
    }

    /// The resolved body of a definition, statistic or summary.
    pub fn body(&mut self, read: Read, place: usize, scope: Scope) -> Resolved {
        let key = (read, place, scope);
        if let Some(term) = self.done.get(&key) {
            return Ok(term.clone());
        }
        let (name, term) = self.entry(read, place).clone();
        if let Some(start) = self.open.iter().position(|open| *open == key) {
            let cycle: Vec<_> = self.open[start..].iter().map(|open| self.entry(open.0, open.1).0).collect();
            let mistake = Mistake::new(format!("`{name}` depends on itself: {} -> {name}", cycle.join(" -> ")));
            return Err(mistake.help("expressions cannot recurse"));
        }
        if self.open.len() >= 1000 {
            return Err(Term::too_deep(&term.span));
        }
        self.open.push(key);
        let resolved = self.resolve(&term, scope);
        self.open.pop();
        self.done.insert(key, resolved.clone()?);
        resolved
    }

    /// Resolves the definitions that nothing has used, so that a typo in one is still found.
    pub fn unused_definitions(&mut self) -> Result<Vec<Arc<Term>>, Mistake> {
        let mut used = vec![false; self.names.definitions.len()];
        self.done.keys().filter(|key| key.0 == Read::Definition).for_each(|key| used[key.1] = true);
        (0..used.len()).filter(|&at| !used[at]).map(|at| self.body(Read::Definition, at, Scope::Anywhere)).collect()
    }

    fn entry(&self, read: Read, place: usize) -> &(&'a str, Arc<Term>) {
        match read {
            Read::Stat => &self.names.stats[place],
            Read::Summary => &self.names.summaries[place],
            _ => &self.names.definitions[place],
        }
    }

    fn term(&mut self, term: &Term, scope: Scope, locals: &mut Vec<String>) -> Resolved {
        let bound = match &term.head {
            Head::Name(name) => return self.name(name, &term.span, scope, locals).map_err(|e| e.at(&term.span)),
            Head::Call(keywords) if let Some((over, name)) = self.aggregate_called(&term.children[0], locals) => {
                return self.aggregate(term, over, name, keywords, scope, locals);
            }
            Head::Lambda(names) => names.clone(),
            Head::For(pattern) => pattern.names().into_iter().map(String::from).collect(),
            _ => Vec::new(),
        };
        let (outer, mut children) = (locals.len(), Vec::new());
        for (place, child) in term.children.iter().enumerate() {
            if place + 1 == term.children.len() {
                locals.extend_from_slice(&bound);
            }
            children.push(match &child.head {
                Head::Name(name)
                    if place == 0 && matches!(term.head, Head::Call(_)) && self.calls_builtin(name, locals) =>
                {
                    builtin(name, &child.span)?
                }
                _ => deeper(|| self.term(child, scope, locals))?,
            });
        }
        locals.truncate(outer);
        Term::new(term.head.clone(), children, term.span.clone())
    }

    /// Only variables and definitions can be functions, so a statistic called `max` does not hide `max(...)`.
    fn calls_builtin(&self, name: &str, locals: &[String]) -> bool {
        let defined = self.index.get(name).is_some_and(|reads| reads.iter().any(|read| read.0 == Read::Definition));
        builtins::named(name).is_some() && !defined && !locals.iter().any(|local| local == name)
    }

    fn name(&mut self, name: &str, span: &Span, scope: Scope, locals: &[String]) -> Resolved {
        let leaf = |head| Term::new(head, vec![], span.clone());
        if let Some(back) = locals.iter().rev().position(|local| local == name) {
            return leaf(Head::Local(back));
        }
        if let Some(place) = self.variables(scope).iter().position(|variable| *variable == name) {
            return leaf(Head::Read(Read::Column, place, name.into()));
        }
        let meanings = self.index.get(name).cloned().unwrap_or_default();
        let Some(&(read, place)) = meanings.iter().find(|meaning| sees(scope, meaning.0)) else {
            return match meanings.first() {
                _ if builtins::named(name).is_some() && meanings.is_empty() => builtin(name, span),
                Some(&(read, _)) => Err(out_of_scope(name, read, scope)),
                None => Err(self.unknown(name, scope, locals)),
            };
        };
        let body = match read {
            Read::Definition => vec![self.body(read, place, scope)?],
            Read::Stat => vec![self.body(read, place, Scope::Stat)?],
            Read::Summary => vec![self.body(read, place, Scope::Summary)?],
            _ => vec![],
        };
        Term::new(Head::Read(read, place, name.into()), body, span.clone())
    }

    fn variables(&self, scope: Scope) -> Vec<&'static str> {
        let rules = self.names.game.iter().flat_map(|game| game.rules).enumerate();
        let in_force = rules.filter(|(place, _)| scope == Scope::Rule(*place) || scope == Scope::Anywhere);
        in_force.flat_map(|(_, rule)| rule.variables).map(|variable| variable.0).collect()
    }

    fn unknown(&self, name: &str, scope: Scope, locals: &[String]) -> Mistake {
        let mut own: Vec<&str> = self.index.keys().copied().collect();
        own.sort_by_key(|known| (!self.index[known].iter().any(|meaning| sees(scope, meaning.0)), *known));
        let known = locals.iter().map(String::as_str).chain(self.variables(scope)).chain(own);
        let mistake =
            Mistake::unknown("name", name, known.chain(BUILTINS.iter().map(|b| b.name)).chain(["rows", "cells"]));
        match name {
            "set" | "frozenset" => mistake.help("there are no sets: `unique(xs)` gives the distinct items"),
            "list" | "tuple" => mistake.help("ranges and generators are lists already, so leave it out"),
            "null" | "none" | "nil" => mistake.help("write `None`"),
            "rows" | "cells" => Mistake::new(format!("`{name}` is not a list"))
                .help(format!("fold over it with an aggregate, as in `{name}.count()` or `{name}.list(x)`")),
            _ if AGGREGATES.iter().any(|aggregate| aggregate.name == name) => {
                mistake.help(format!("`{name}` is an aggregate: write `rows.{name}(...)`"))
            }
            _ => mistake,
        }
    }

    fn aggregate_called<'t>(&self, callee: &'t Term, locals: &[String]) -> Option<(&'t str, &'t str)> {
        let Head::Attribute(name) = &callee.head else { return None };
        let Head::Name(over) = &callee.children[0].head else { return None };
        let is_aggregate = AGGREGATES.iter().any(|aggregate| aggregate.name == name);
        // A parameter may be called `rows`, as for a board, and still leave `rows.count()` its meaning.
        let is_free = !locals.contains(over) && (is_aggregate || !self.index.contains_key(over.as_str()));
        (matches!(over.as_str(), "rows" | "cells") && is_free).then_some((over, name))
    }

    fn aggregate(
        &mut self,
        call: &Term,
        over: &str,
        name: &str,
        keywords: &[Option<String>],
        scope: Scope,
        locals: &mut Vec<String>,
    ) -> Resolved {
        let callee = &call.children[0].span;
        let Some(aggregate) = AGGREGATES.iter().find(|aggregate| aggregate.name == name) else {
            return Err(Mistake::unknown("aggregate", name, AGGREGATES.iter().map(|known| known.name)).at(callee));
        };
        let inner = match (over, scope) {
            (_, Scope::Anywhere) => scope,
            ("rows", Scope::Stat | Scope::Row) if self.names.game.is_some() => Scope::Row,
            ("rows", Scope::Stat) => {
                return Err(Mistake::new("there are no rows without a game").at(callee).help("give `--game`"));
            }
            ("cells", Scope::Summary | Scope::Cell) => Scope::Cell,
            ("rows", _) => {
                let mistake = Mistake::new("only a statistic can fold over `rows`").at(callee);
                return Err(
                    mistake.help("put this under [stats] and read it by its name; a summary folds over `cells`")
                );
            }
            _ => {
                return Err(Mistake::new("only a summary can fold over `cells`")
                    .at(callee)
                    .help("put this under [summary]"));
            }
        };
        let mut arguments = Vec::new();
        for (keyword, argument) in keywords.iter().zip(&call.children[1..]) {
            let mut keyword = keyword.clone();
            if aggregate.has_fields() && keyword.is_none() {
                keyword = Some(field_name(argument)?);
            }
            if let Some(field) = &keyword
                && aggregate.has_fields()
                && inner == Scope::Row
                && self.names.params[..self.names.params_set].contains(&field.as_str())
            {
                let mistake = Mistake::new(format!("the field `{field}` has the name of a parameter"));
                return Err(mistake
                    .at(&argument.span)
                    .help("a table gets its cell's parameters anyway; name the field otherwise"));
            }
            arguments.push((keyword, deeper(|| self.term(argument, inner, locals))?));
        }
        arguments.sort_by_key(|argument| argument.0.as_deref() == Some("where"));
        let (keywords, children) = arguments.into_iter().unzip();
        Term::new(Head::Aggregate(over == "cells", aggregate.name, keywords), children, call.span.clone())
    }
}

fn builtin(name: &str, span: &Span) -> Resolved {
    Term::new(Head::Builtin(builtins::named(name).map_or("", |builtin| builtin.name)), vec![], span.clone())
}

fn field_name(argument: &Term) -> Result<String, Mistake> {
    match &argument.head {
        Head::Name(name) | Head::Attribute(name) => Ok(name.clone()),
        _ => Err(Mistake::new("this field needs a name")
            .at(&argument.span)
            .help(format!("write `name={}`", argument.span.excerpt()))),
    }
}

fn sees(scope: Scope, read: Read) -> bool {
    scope == Scope::Anywhere
        || match read {
            Read::Param | Read::Definition => true,
            Read::Column => scope == Scope::Row,
            Read::Fact => matches!(scope, Scope::Stat | Scope::Row),
            Read::Stat => matches!(scope, Scope::Stat | Scope::Row | Scope::Cell),
            Read::Summary => matches!(scope, Scope::Summary | Scope::Cell),
        }
}

fn out_of_scope(name: &str, read: Read, scope: Scope) -> Mistake {
    let (what, help) = match (read, scope) {
        (_, Scope::Grid | Scope::Rule(_)) => {
            ("not known until the cell is solved", "an axis or a rule reads parameters and definitions".into())
        }
        (Read::Column, _) => (
            "a column, with a value for each row",
            format!("read it inside an aggregate under [stats], as in `rows.list({name})` or `rows.count(where=...)`"),
        ),
        (Read::Fact, _) => {
            ("a fact, which only a statistic can read", format!("add `{name} = \"{name}\"` under [stats]"))
        }
        (Read::Stat, _) => (
            "a statistic, with a value for each cell",
            format!("read it inside an aggregate, as in `cells.max({name})`"),
        ),
        _ => ("a summary, which a statistic may not read", "move this expression under [summary]".into()),
    };
    Mistake::new(format!("`{name}` is {what}")).help(help)
}

//! Specs from the command line: `--set`, and the one expression of `eval`.

use super::read::game_named;
use super::{Axis, Entry, Spec};
use crate::data::{Type, Value};
use crate::expr::{Mistake, Script, Source, is_name, parse};
use crate::games::{self, Param};

impl Spec {
    /// A spec whose one statistic is `expression`.
    pub fn of_expression(expression: &str, game: Option<&str>) -> Result<Self, Mistake> {
        let source = Source::new("expression", expression);
        let span = source.span(0..expression.len());
        let mut spec = Self::blank(source, game.map_or(Ok(&games::NONE), game_named)?);
        // No expression can spell this name, so it hides nothing.
        spec.stats.push(Entry {
            name: String::new(),
            name_span: span.clone(),
            value: parse(&Script::verbatim(&span))?,
            span,
        });
        Ok(spec)
    }

    pub(super) fn is_expression(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    /// Applies `name=value`, which replaces a rule, or replaces a parameter by an axis.
    pub fn set(&mut self, assignment: &str) -> Result<(), Mistake> {
        let source = Source::new("--set", assignment);
        let Some((left, right)) = assignment.split_once('=') else {
            return Err(Mistake::new("expected `name=value`").at(&source.span(0..assignment.len())));
        };
        let (name, text) = (left.trim().to_owned(), right.trim());
        let (name_span, span) = (source.span(0..left.len()), source.span(left.len() + 1..assignment.len()));
        if self.game.rules.iter().any(|rule| rule.name == name) {
            self.rules.retain(|rule| rule.name != name);
            self.rules.push(Entry { name, name_span, value: parse(&Script::verbatim(&span))?, span });
            return Ok(());
        }

        let (param, old) = (self.game.param(&name), self.example_value(&name));
        let is_known = self.parameters().iter().any(|param| param.0 == text)
            || self.definitions.iter().any(|entry| entry.name == text);
        let takes_text = param.is_some_and(Param::is_choice) || old.as_ref().is_some_and(|old| old.text().is_some());
        // The shell has eaten the quotes of `--set play="misere"`.
        let value = if takes_text && !is_known && is_name(&text.replace('-', "_")) {
            Axis::Values(vec![text.into()])
        } else {
            let depth = param.map_or(0, Param::depth);
            Axis::Override(parse(&Script::verbatim(&span))?, old.map_or(depth, |old| list_depth(&old.ty())))
        };
        self.params.retain(|entry| entry.name != name);
        self.cases.iter_mut().for_each(|case| case.retain(|entry| entry.name != name));
        let axis = Entry { name, name_span, span, value };
        match self.grid.iter_mut().find(|old| old.name == axis.name) {
            Some(old) => *old = axis,
            None => self.grid.push(axis),
        }
        Ok(())
    }

    fn example_value(&self, name: &str) -> Option<Value> {
        let literal = self.literals().find(|entry| entry.name == name);
        let listed = self.grid.iter().find_map(|axis| match &axis.value {
            Axis::Values(values) if axis.name == name => values.first(),
            _ => None,
        });
        literal.map(|entry| &entry.value).or(listed).cloned()
    }
}

/// How many levels of list a type has.
pub fn list_depth(ty: &Type) -> usize {
    ty.item().map_or(0, |item| 1 + list_depth(&item))
}

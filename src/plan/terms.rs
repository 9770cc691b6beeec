//! Every expression of a spec, with its names resolved.

use std::sync::Arc;

use crate::expr::{Mistake, Names, Read, Resolver, Scope, Term};
use crate::games;
use crate::spec::{Axis, Entry, Spec};

pub struct Terms {
    /// The parameters that the spec sets, then the game's others.
    pub params: Vec<String>,
    /// For each axis that is an expression.
    pub axes: Vec<Option<Arc<Term>>>,
    pub filter: Option<Arc<Term>>,
    /// For each of the game's rules that the spec gives.
    pub rules: Vec<Option<Arc<Term>>>,
    pub stats: Vec<Arc<Term>>,
    pub summaries: Vec<Arc<Term>>,
    /// `where` and `expect`.
    pub predictions: Vec<(Option<Arc<Term>>, Arc<Term>)>,
}

impl Terms {
    pub fn resolve(spec: &Spec) -> Result<Self, Mistake> {
        fn named(entries: &[Entry<Arc<Term>>]) -> Vec<(&str, Arc<Term>)> {
            entries.iter().map(|entry| (&*entry.name, entry.value.clone())).collect()
        }
        let set = spec.parameters();
        let unset =
            spec.game.params.iter().map(|param| param.name).filter(|name| set.iter().all(|param| param.0 != *name));
        let params: Vec<&str> = set.iter().map(|param| param.0).chain(unset).collect();
        let mut resolver = Resolver::new(Names {
            game: Some(spec.game).filter(|game| !std::ptr::eq(*game, &games::NONE)),
            params: params.clone(),
            params_set: set.len(),
            definitions: named(&spec.definitions),
            stats: named(&spec.stats),
            summaries: named(&spec.summaries),
        });
        let mut optional = |term: Option<&Arc<Term>>, scope| term.map(|term| resolver.resolve(term, scope)).transpose();
        let axes = spec.grid.iter().map(|axis| match &axis.value {
            Axis::Expression(term) | Axis::Override(term, _) => {
                optional(Some(term), Scope::Grid).map_err(|mistake| literal_hint(spec, axis, mistake))
            }
            _ => Ok(None),
        });
        let axes = axes.collect::<Result<_, _>>()?;
        let filter = optional(spec.filter.as_ref(), Scope::Grid)?;
        let given = |name| spec.rules.iter().find(|rule| rule.name == name).map(|rule| &rule.value);
        let rules = spec
            .game
            .rules
            .iter()
            .enumerate()
            .map(|(place, rule)| optional(given(rule.name), Scope::Rule(place)))
            .collect::<Result<_, _>>()?;
        let stats = (0..spec.stats.len())
            .map(|place| resolver.body(Read::Stat, place, Scope::Stat))
            .collect::<Result<_, _>>()?;
        let summaries = (0..spec.summaries.len())
            .map(|place| resolver.body(Read::Summary, place, Scope::Summary))
            .collect::<Result<_, _>>()?;
        let predictions = spec.predictions.iter().map(|entry| {
            let filter = entry.value.filter.as_ref().map(|filter| resolver.resolve(filter, Scope::Cell)).transpose()?;
            Ok((filter, resolver.resolve(&entry.value.expect, Scope::Cell)?))
        });
        let predictions = predictions.collect::<Result<_, Mistake>>()?;
        let terms = Self {
            params: params.iter().map(|&name| name.into()).collect(),
            axes,
            filter,
            rules,
            stats,
            summaries,
            predictions,
        };
        terms.check_free_parameters(spec, &resolver.unused_definitions()?)?;
        Ok(terms)
    }

    fn check_free_parameters(&self, spec: &Spec, unused_definitions: &[Arc<Term>]) -> Result<(), Mistake> {
        let optional = self
            .axes
            .iter()
            .chain([&self.filter])
            .chain(&self.rules)
            .chain(self.predictions.iter().map(|terms| &terms.0));
        let all = optional
            .flatten()
            .chain(&self.stats)
            .chain(&self.summaries)
            .chain(self.predictions.iter().map(|terms| &terms.1));
        let mut is_read: Vec<bool> = self.params.iter().map(|name| spec.game.param(name).is_some()).collect();
        all.chain(unused_definitions).flat_map(|term| term.reads(Read::Param)).for_each(|param| is_read[param] = true);
        let Some(((name, span), _)) = spec.parameters().into_iter().zip(&is_read).find(|entry| !entry.1) else {
            return Ok(());
        };
        let known = self.params.iter().zip(&is_read).filter(|entry| *entry.1).map(|entry| &**entry.0);
        let mistake = Mistake::unknown("parameter", name, known)
            .adding(": the game does not take it, and no expression reads it")
            .at(span);
        Err(if spec.game.rules.iter().any(|rule| rule.name == name) {
            mistake.help("this is a rule: move it under [rules]")
        } else {
            mistake
        })
    }
}

/// `play = "misere"` under [grid] is an expression, which is seldom what is meant.
fn literal_hint(spec: &Spec, axis: &Entry<Axis>, mistake: Mistake) -> Mistake {
    let takes_text = spec.game.param(&axis.name).is_some_and(games::Param::is_choice);
    match axis.value {
        Axis::Expression(_) if takes_text => mistake.help(format!(
            "a string under [grid] is an expression; for text write `{} = [{}]`",
            axis.name,
            axis.span.excerpt()
        )),
        _ => mistake,
    }
}

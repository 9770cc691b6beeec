//! The rules on a spec's own names.

use std::collections::HashMap;

use super::{Entry, Spec};
use crate::expr::{Mistake, Span, is_name};

/// Columns that results add.
const RESERVED: [&str; 4] = ["error", "prediction", "held", "standing"];

fn named<'a, T>(
    entries: &'a [Entry<T>],
    what: &'static str,
) -> impl Iterator<Item = (&'a str, &'a Span, &'static str)> {
    entries.iter().map(move |entry| (&*entry.name, &entry.name_span, what))
}

impl Spec {
    pub fn check_names(&self) -> Result<(), Mistake> {
        let game = self.game;
        if let Some(axis) = self.grid.iter().find(|axis| self.literals().any(|entry| entry.name == axis.name)) {
            let message = format!("`{}` is an axis, so it may not also stand under [params] or [[cases]]", axis.name);
            return Err(Mistake::new(message).at(&axis.name_span).help("keep one of the two"));
        }
        if let Some(rule) = self.rules.iter().find(|rule| game.rules.iter().all(|known| known.name != rule.name)) {
            let mistake =
                Mistake::unknown("rule", &rule.name, game.rules.iter().map(|rule| rule.name)).at(&rule.name_span);
            return Err(if game.rules.is_empty() {
                mistake.help(format!("the game `{}` takes no rules", game.name))
            } else {
                mistake
            });
        }

        let parameters = self.parameters().into_iter().map(|(name, span)| (name, span, "a parameter"));
        let inputs: Vec<_> = parameters.chain(named(&self.definitions, "a definition")).collect();
        for &(name, span, what) in &inputs {
            let variables = game
                .rules
                .iter()
                .flat_map(|rule| rule.variables)
                .map(|variable| (variable.0, "a variable of its rules"));
            let columns = game.columns.iter().map(|column| (column.name, "a column"));
            let mut taken = columns.chain(game.facts.iter().map(|fact| (fact.name, "a fact"))).chain(variables);
            if let Some((_, theirs)) = taken.find(|taken| taken.0 == name) {
                return Err(Mistake::new(format!(
                    "{what} may not be called `{name}`: in `{}` that is {theirs}",
                    game.name
                ))
                .at(span)
                .help("choose another name"));
            }
        }
        let is_fact = |stat: &&Entry<_>| game.facts.iter().any(|fact| fact.name == stat.name);
        if let Some(stat) = self.stats.iter().filter(is_fact).find(|stat| stat.value.name() != Some(&stat.name)) {
            let mistake =
                Mistake::new(format!("`{}` is a fact, so a statistic of that name can only be that fact", stat.name));
            return Err(mistake.at(&stat.name_span).help("choose another name"));
        }

        let mut seen = HashMap::new();
        for (name, span, what) in inputs
            .into_iter()
            .chain(named(&self.stats, "a statistic").filter(|_| !self.is_expression()))
            .chain(named(&self.summaries, "a summary"))
        {
            let mistake = |message: String, help: &str| Err(Mistake::new(message).at(span).help(help));
            if !is_name(name) {
                return mistake(
                    format!("`{name}` cannot be a name in an expression"),
                    "use letters, digits and `_`, and no keyword",
                );
            }
            if RESERVED.contains(&name) {
                return mistake(format!("`{name}` is reserved for a column of the results"), "choose another name");
            }
            if name == "where" {
                return mistake(
                    format!("`where` stands inside a table, so it would be {what}"),
                    "to filter the cells, move it ahead of any [table]",
                );
            }
            if let Some(earlier) = seen.insert(name, what) {
                return mistake(format!("`{name}` is both {earlier} and {what}"), "rename one of them");
            }
        }
        Ok(())
    }
}

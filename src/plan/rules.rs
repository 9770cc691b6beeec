//! A spec's `[rules]`, typed once for the rung.

use std::sync::Arc;

use super::terms::Terms;
use crate::data::{Digest, Digester, Type};
use crate::expr::{Checker, Inputs, Mistake, Program, Read, Rows, Term};
use crate::games::{Declaration, Open, Rule};
use crate::spec::{Spec, list_depth};

pub struct RuleSet {
    /// A bit for each of the game's rules that the spec gives.
    pub given: u32,
    pub meaning: Digest,
    /// The parameters that the rules read.
    pub reads: Vec<usize>,
    /// The game's open type.
    pub open: Type,
    pub(super) checked: Vec<(&'static str, Arc<Program>, u32)>,
}

fn given<'a>(game: &'static Declaration, terms: &'a Terms) -> impl Iterator<Item = (&'static Rule, &'a Arc<Term>)> {
    game.rules.iter().zip(&terms.rules).filter_map(|(rule, term)| Some((rule, term.as_ref()?)))
}

impl RuleSet {
    /// The rules as far as they are known without types.
    pub(super) fn given(game: &'static Declaration, terms: &Terms) -> Self {
        let mut meaning = Digester::new("rules");
        given(game, terms).fold(&mut meaning, |meaning, (rule, term)| meaning.add(rule.name).add(term.meaning));
        Self {
            given: terms.rules.iter().rev().fold(0, |bits, term| bits << 1 | u32::from(term.is_some())),
            meaning: meaning.finish(),
            reads: given(game, terms).flat_map(|(_, term)| term.reads(Read::Param)).collect(),
            open: Type::Nothing,
            checked: Vec::new(),
        }
    }

    pub(super) fn check(&mut self, spec: &Spec, terms: &Terms, params: &[(String, Type)]) -> Result<(), Mistake> {
        let checker = |rule: &Rule, open: &Type| {
            Checker::new(Inputs {
                params: params.to_vec(),
                rows: Rows::Rule(rule.variables.iter().map(|variable| variable.1(open)).collect()),
            })
        };
        match spec.game.open {
            Open::Nothing => {}
            Open::ItemOf(name) => {
                let item = params.iter().find(|param| param.0 == name).and_then(|param| param.1.item());
                self.open = item.ok_or_else(|| Mistake::new(format!("the items of `{name}` share no type")))?;
            }
            // A move may give a wider position than it starts from, such as a longer list, so the type grows until it holds all.
            Open::Position => {
                for round in 0.. {
                    let before = self.open.clone();
                    for (rule, term) in given(spec.game, terms) {
                        checker(rule, &self.open).kernel(term, |ty| {
                            self.open = widened(&self.open, rule, ty)?;
                            Ok(ty.clone())
                        })?;
                        if round > 16 && self.open != before {
                            return Err(Mistake::new(
                                "each move nests the position deeper, so positions have no one type",
                            )
                            .at(&term.span));
                        }
                    }
                    if self.open == before {
                        break;
                    }
                }
            }
        }
        for (rule, term) in given(spec.game, terms) {
            let mut checker = checker(rule, &self.open);
            let kernel = checker.kernel(term, |_| Ok((rule.gives)(&self.open)))?;
            self.checked.push((rule.name, checker.finish(), kernel));
        }
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.checked.iter().map(|rule| rule.0)
    }
}

/// The type that holds both `open` and the positions inside what a rule gives.
fn widened(open: &Type, rule: &Rule, ty: &Type) -> Result<Type, Mistake> {
    let depth = list_depth(&(rule.gives)(&Type::Nothing));
    let item = |ty: Type, _| if ty == Type::Nothing { Some(ty) } else { ty.content().item() };
    let Some(position) = (0..depth).try_fold(ty.clone(), item) else {
        let wanted = if depth == 1 { "a list of positions of one type" } else { "for each move a list of positions" };
        return Err(Mistake::new(format!("`{}` must give {wanted}, but gives {}", rule.name, ty.a())).help(rule.about));
    };
    open.join(&position).ok_or_else(|| {
        Mistake::new(format!("a position is {}, but `{}` gives one that is {}", open.a(), rule.name, position.a()))
    })
}

//! Which cell is which: the hashes that the cache and the ledger know cells by.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{CELLS_A_TASK, Plan};
use crate::data::{Digest, Digester, Packed, Type};
use crate::expr::{Mistake, Read, Term};
use crate::games::{Params, Refusal};
use crate::spec::{Entry, Spec};

impl Plan {
    /// Checks each cell's parameters with the game, and hashes what the game sees of it.
    pub(super) fn identities(&self, spec: &Spec) -> Result<Vec<Digest>, Mistake> {
        let identity = |cell| {
            let params = self.game_params(|param| self.param(cell, param)).map_err(Box::new)?;
            Ok(self.identity(cell, &params, None))
        };
        let identities: Vec<Result<Digest, Box<Refusal>>> =
            (0..self.cells()).into_par_iter().with_min_len(CELLS_A_TASK).map(identity).collect();
        identities
            .into_iter()
            .enumerate()
            .map(|(cell, identity)| identity.map_err(|refusal| self.refused(spec, cell, *refusal)))
            .collect()
    }

    /// A parameter at its default is left out, so a later version can add one without making every cell new.
    pub(super) fn identity(&self, cell: usize, params: &Params, leave_out: Option<&str>) -> Digest {
        let mut digester = self.meaning(&[]);
        for (param, value) in self.game.params.iter().zip(&params.values) {
            if !param.is_default(value) && Some(param.name) != leave_out {
                digester.add(param.name).add(Packed::from(value).bytes());
            }
        }
        self.add_params(&mut digester, cell, &self.by_name(self.rules.reads.clone())).finish()
    }

    /// What a prediction means. A fixed free parameter is a constant of the claim, just as a definition is.
    pub(super) fn revision(&self, spec: &Spec, terms: &[&Term]) -> Digest {
        let is_constant = |param: &usize| {
            let named = |entry: &Entry<_>| entry.name == self.params[*param].0;
            let is_free = !self.game_params.contains(param) && !self.rules.reads.contains(param);
            is_free && spec.params.iter().any(named) && !spec.cases.iter().flatten().any(named)
        };
        let constants = terms.iter().flat_map(|term| term.reads(Read::Param)).filter(is_constant).collect();
        self.add_params(&mut self.meaning(terms), 0, &self.by_name(constants)).finish()
    }

    fn by_name(&self, mut params: Vec<usize>) -> Vec<usize> {
        params.sort_by_key(|&param| &self.params[param].0);
        params.dedup();
        params
    }

    fn add_params<'d>(&self, digester: &'d mut Digester, cell: usize, params: &[usize]) -> &'d mut Digester {
        params
            .iter()
            .fold(digester, |digester, &param| digester.add(&self.params[param].0).add(self.param(cell, param).bytes()))
    }

    /// A hash of the cells in their order, with their values of `params`.
    pub(super) fn grid_digest(&self, params: &[usize]) -> Digest {
        Digest::of_all(&Keys::default().of(self, true, params.to_vec()))
    }

    /// A parameter's type depends on its values in the other cells, and can change a statistic's: beside values,
    /// `5 if y is None else y` is a value.
    pub(super) fn topic(&self, meaning: Digest, term: &Term) -> Digest {
        let (mut digester, mut params) = (Digester::default(), term.reads(Read::Param));
        if term.plays() {
            params.extend(&self.rules.reads);
            add_kind(&mut digester, &self.rules.open);
        }
        self.by_name(params).into_iter().for_each(|param| add_kind(&mut digester, &self.params[param].1));
        digester.add(meaning).finish()
    }
}

/// Adds a type, less what changes no value: whether a number may be a fraction, and whether it may be `None`.
fn add_kind(digester: &mut Digester, ty: &Type) {
    match ty.content() {
        Type::Int | Type::Fraction => _ = digester.add("number"),
        Type::List(item) => add_kind(digester.add("list"), item),
        ty @ (Type::Tuple(_) | Type::Record(_)) => ty.parts().for_each(|part| add_kind(digester.add("part"), part)),
        other => _ = digester.add(other.to_string()),
    }
}

/// The cache keys of all cells, for each distinct set of things that a statistic reads.
#[derive(Default)]
pub struct Keys(HashMap<(bool, Vec<usize>), Arc<[Digest]>>);

impl Keys {
    pub fn of(&mut self, plan: &Plan, plays: bool, params: Vec<usize>) -> Arc<[Digest]> {
        let keys = self.0.entry((plays, plan.by_name(params))).or_insert_with_key(|(_, params)| {
            let identities = &plan.outline.identities;
            if plays && params.is_empty() {
                return identities[..].into();
            }
            let key = |cell: usize| {
                plan.add_params(
                    Digester::default().add(if plays { identities[cell] } else { Digest::default() }),
                    cell,
                    params,
                )
                .finish()
            };
            (0..plan.cells()).into_par_iter().with_min_len(CELLS_A_TASK).map(key).collect::<Vec<_>>().into()
        });
        keys.clone()
    }
}

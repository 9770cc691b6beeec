//! Which cell is which: the hashes that the cache and the ledger know cells by.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Plan;
use crate::data::{Digest, Digester, Packed};
use crate::expr::{Mistake, Read, Term};
use crate::games::{Kind, Params, Refusal};
use crate::spec::{Axis, Entry, Spec, list_depth};

/// Small rungs are hashed faster than a thread wakes.
const CELLS_A_TASK: usize = 2048;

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
        let mut hasher = blake3::Hasher::new();
        hasher.update(
            Keys::default().of(self, true, params.to_vec()).iter().map(|key| key.0).collect::<Vec<_>>().as_flattened(),
        );
        hasher.finalize().into()
    }

    fn refused(&self, spec: &Spec, cell: usize, Refusal { key, message }: Refusal) -> Mistake {
        let mut mistake = Mistake::new(message);
        let place = self.params.iter().position(|param| param.0 == key);
        let value = place.map(|param| self.param(cell, param).value());
        let axis = spec.grid.iter().find(|axis| axis.name == key);
        let kind = self.game.params.iter().find(|param| param.name == key).map(|param| &param.kind);
        let depth = if let Some(Kind::Other { depth, .. }) = kind { *depth } else { 0 };
        let literal = spec
            .cases
            .iter()
            .flatten()
            .chain(&spec.params)
            .find(|entry| entry.name == key && Some(&entry.value) == value.as_ref());
        match (&value, axis, literal) {
            (Some(value), Some(axis), _)
                if list_depth(&value.ty()) < depth && !matches!(axis.value, Axis::Override(..)) =>
            {
                let text = axis.span.excerpt();
                let fixed = if let Some(inner) = text.strip_prefix('"') {
                    format!("\"[{}]\"", inner.trim_end_matches('"'))
                } else {
                    format!("[{text}]")
                };
                mistake = mistake.help(format!(
                    "an axis lists values, so an axis of lists takes double brackets: `{key} = {fixed}`"
                ));
            }
            (Some(value), ..)
                if value.text().is_some_and(|text| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok())
                    && !matches!(kind, Some(Kind::Other { .. })) =>
            {
                mistake = mistake.help("write it without quotes");
            }
            (Some(value), _, Some(_))
                if list_depth(&value.ty()) > depth
                    || (value.text().is_some() && matches!(kind, Some(Kind::Int(..)))) =>
            {
                mistake = mistake.help("[params] and [[cases]] hold single literal values; a list of values or an expression goes under [grid]");
            }
            (Some(crate::data::Value::None), ..) => {
                mistake = mistake.help(format!("write `{key} = ...` under [params], or list its values under [grid]"))
            }
            _ => {}
        }
        let rule = spec.rules.iter().find(|rule| rule.name == key);
        let span = axis
            .map(|axis| &axis.span)
            .or(literal.map(|entry| &entry.span))
            .or(rule.map(|rule| &rule.name_span))
            .or(spec.game_span.as_ref());
        span.into_iter().fold(mistake, Mistake::at)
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

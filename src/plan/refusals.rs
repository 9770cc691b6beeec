//! Says where a game's refusal of a parameter stands in the spec, and what was likely meant.

use super::Plan;
use crate::data::Value;
use crate::expr::Mistake;
use crate::games::{Kind, Param, Refusal};
use crate::spec::{Axis, Spec, list_depth};

impl Plan {
    pub(super) fn refused(&self, spec: &Spec, cell: usize, Refusal { key, message }: Refusal) -> Mistake {
        let mut mistake = Mistake::new(message);
        let place = self.params.iter().position(|param| param.0 == key);
        let value = place.map(|param| self.param(cell, param).value());
        let axis = spec.grid.iter().find(|axis| axis.name == key);
        let param = self.game.param(key);
        let (kind, depth) = (param.map(|param| &param.kind), param.map_or(0, Param::depth));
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
            (Some(Value::None), ..) => {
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

//! `rungs eval`.

use clap::Args;
use serde_json::json;

use super::locked::Locked;
use super::options::{Format, Options};
use super::{Outcome, Status, bars, note, print, print_json};
use crate::data::{Packed, Type, Value};
use crate::expr::Mistake;
use crate::plan::Plan;
use crate::report;
use crate::spec::Spec;

#[derive(Args)]
#[command(after_help = r#"Examples:
  rungs eval "game('{2|{1|0}}').temperature"
  rungs eval --game moore --set n=3 --set k=2 --set cap=4 "rows.table(heaps, grundy)""#)]
pub struct Eval {
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,
    /// The game whose rows, facts and `at` the expression reads
    #[arg(long, value_name = "G")]
    game: Option<String>,
    /// A parameter or a rule, as in n=9 or "moves=range(p)"
    #[arg(long = "set", value_name = "NAME=VALUE")]
    sets: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Eval {
    pub fn execute(&self, options: &Options) -> Outcome {
        let mut spec = Spec::of_expression(&self.expression, self.game.as_deref())?;
        self.sets.iter().try_for_each(|assignment| spec.set(assignment))?;
        let (plan, project) = (Plan::new(&spec)?, options.project()?);
        // A cell seen here can no longer be forecast, so a project must know of it.
        let mut locked = (plan.stats[0].plays && project.exists()).then(|| Locked::open(&project)).transpose()?;
        let stat = bars::compute(&plan, locked.as_mut().map(|locked| &mut locked.cache), &options.settings())?
            .findings
            .stats
            .remove(0);
        drop(locked);

        let values: Vec<Result<Value, String>> =
            stat.values.into_iter().map(|value| value.map(|packed| packed.value())).collect();
        let params =
            |cell: usize| plan.outline.parameters.iter().map(move |param| (param, Packed::value(&param.values[cell])));
        match (&values[..], self.format) {
            ([Err(why)], _) => note(Mistake::new(why).styled()),
            ([Ok(value)], Format::Json) => print_json(&report::json::value(value, &stat.ty))?,
            ([Ok(value)], Format::Table) => print(shown(value, &stat.ty))?,
            (_, Format::Json) => {
                let cell = |(cell, value): (usize, &Result<Value, String>)| {
                    json!({
                        "params": report::json::params(&plan.outline, cell),
                        "value": value.as_ref().ok().map(|value| report::json::value(value, &stat.ty)),
                        "error": value.as_ref().err(),
                    })
                };
                print_json(&values.iter().enumerate().map(cell).collect())?;
            }
            (_, Format::Table) => {
                let header: Vec<&str> =
                    plan.outline.parameters.iter().map(|param| &*param.name).chain(["value"]).collect();
                let row = |(cell, value): (usize, &Result<Value, String>)| {
                    let value =
                        value.as_ref().map_or_else(|why| format!("failed: {why}"), |value| plain(value, &stat.ty));
                    params(cell).map(|(param, value)| plain(&value, &param.ty)).chain([value]).collect()
                };
                print(report::terminal::table(&header, values.iter().enumerate().map(row).collect()))?;
            }
        }
        Ok(Status::finding_if(values.iter().any(Result::is_err)))
    }
}

fn plain(value: &Value, ty: &Type) -> String {
    value.text().map_or_else(|| value.shown(ty).to_string(), String::from)
}

/// A list of records as a table, and anything else on a line.
fn shown(value: &Value, ty: &Type) -> String {
    let (Some(Type::Record(fields)), Some(records)) = (ty.content().item(), value.items()) else {
        return plain(value, ty);
    };
    let row = |record: &Value| {
        record.items().into_iter().flatten().zip(fields.iter()).map(|(value, field)| plain(value, &field.1)).collect()
    };
    report::terminal::table(
        &fields.iter().map(|field| &*field.0).collect::<Vec<_>>(),
        records.iter().map(row).collect(),
    )
}

//! The JSON Schema of a spec, from the games' declarations.
//!
//! It checks a spec's shape and its literal parameters. What expressions mean is for `rungs plan` to check.

use serde_json::{Value, json};

use crate::games::{Declaration, GAMES, Kind, Param};
use crate::spec::{PLOT_KEYS, PREDICTION_KEYS, SPEC_KEYS};

fn described(about: &str, mut schema: Value) -> Value {
    schema["description"] = about.into();
    schema
}

fn text(about: &str) -> Value {
    described(about, json!({ "type": "string" }))
}

/// A number or a bool is an expression as it stands.
fn expression(about: &str) -> Value {
    described(about, json!({ "type": ["string", "number", "boolean"] }))
}

/// A table in which the spec chooses the keys.
fn table_of(about: &str, entry: &Value) -> Value {
    described(about, json!({ "type": "object", "additionalProperties": entry }))
}

/// A table with these keys and no others.
fn fields<const N: usize>(keys: [&str; N], schemas: [Value; N], required: &[&str]) -> Value {
    let properties: Value = keys.into_iter().zip(schemas).collect();
    let mut table = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !required.is_empty() {
        table["required"] = required.into();
    }
    table
}

fn literal(param: &Param) -> Value {
    match param.kind {
        Kind::Int(least, i64::MAX) => json!({ "type": "integer", "minimum": least }),
        Kind::Int(least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
        Kind::Fraction => json!({ "type": "number" }),
        Kind::Bool => json!({ "type": "boolean" }),
        Kind::Choice(choices) => json!({ "enum": choices }),
        Kind::Other { depth: 0, .. } => json!({ "type": ["string", "number", "boolean", "array"] }),
        Kind::Other { .. } => json!({ "type": "array" }),
    }
}

/// What holds in a spec of this game. It may also have parameters that the game does not know.
fn of_game(game: &Declaration) -> Value {
    let params = |schema: fn(&Param) -> Value| {
        let entry =
            |param: &Param| (param.name, described(&format!("{} ({})", param.about, param.takes()), schema(param)));
        json!({ "properties": game.params.iter().map(entry).collect::<Value>() })
    };
    let axis = |param: &Param| {
        let listed = json!({ "type": "array", "items": literal(param) });
        let bare = json!({ "allOf": [{ "type": ["number", "boolean"] }, literal(param)] });
        json!({ "anyOf": [{ "type": ["string", "object"] }, listed, bare] })
    };
    let rules: Value = game.rules.iter().map(|rule| (rule.name, expression(rule.about))).collect();
    json!({
        "if": { "properties": { "game": { "const": game.name } }, "required": ["game"] },
        "then": { "properties": {
            "params": params(literal),
            "cases": { "items": params(literal) },
            "grid": params(axis),
            "rules": { "properties": rules, "additionalProperties": false },
        } },
    })
}

pub fn schema() -> Value {
    let any_literal = json!({ "type": ["string", "number", "boolean", "array"] });
    let number = || json!({ "type": "number" });
    let steps = fields(["from", "to", "step"], [number(), number(), number()], &["from", "to"]);
    let any_expression = expression("An expression.");
    let prediction = [
        text("The prediction in words."),
        expression("The cells that it speaks of."),
        expression("What should hold in each."),
    ];
    let plot = [
        text("A statistic or summary that is a table. By default, the cells."),
        text("The column along the horizontal axis."),
        text("The column along the vertical axis."),
        text("The column or prediction that colours the plot."),
    ];
    let mut stats = table_of("Statistics: one value for each cell.", &any_expression);
    stats["minProperties"] = 1.into();
    let top = [
        text("The rung's title."),
        text("The question that it asks."),
        text("The name of the rung below."),
        described("The game to solve.", json!({ "enum": GAMES.iter().map(|game| game.name).collect::<Value>() })),
        expression("Keeps some cells of the grid."),
        table_of("Parameters that every cell shares. They are always literal.", &any_literal),
        described(
            "Sets of parameters, each crossed with the grid.",
            json!({ "type": "array", "minItems": 1, "items": table_of("One case.", &any_literal) }),
        ),
        table_of(
            "Axes: each a list, an inclusive range `{ from, to, step }`, or an expression.",
            &json!({ "anyOf": [any_literal, steps] }),
        ),
        table_of("The expressions that the game asks for.", &any_expression),
        table_of("Names for expressions.", &any_expression),
        stats,
        table_of("Summaries: one value for the rung.", &any_expression),
        table_of("Predictions, by name.", &fields(PREDICTION_KEYS, prediction, &["expect"])),
        table_of("Plots for the report, by name.", &fields(PLOT_KEYS, plot, &[])),
    ];
    let mut schema = fields(SPEC_KEYS, top, &["game", "stats"]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A rung".into();
    schema["allOf"] = GAMES.iter().map(|game| of_game(game)).collect();
    schema
}

//! Help on the games and the language, from their declarations.

use serde_json::json;

use super::terminal::table;
use crate::data::Type;
use crate::expr::{AGGREGATES, BUILTINS, Builtin, Declared};
use crate::games::{Declaration, GAMES, Open, Param, Shape};

/// A table of the manual: its header and its rows.
struct Section(&'static [&'static str], Vec<Vec<String>>);

fn type_name(game: &Declaration, shape: Shape) -> String {
    let stand_in = if matches!(game.open, Open::Position) { "position" } else { "ruleset" };
    shape(&Type::Nothing).to_string().replace(&Type::Nothing.to_string(), stand_in)
}

fn default(param: &Param) -> String {
    param.default().map_or("required".into(), |value| value.to_string())
}

fn sections(game: &Declaration) -> impl Iterator<Item = Section> {
    let code = |name: &str| format!("`{name}`");
    let params =
        game.params.iter().map(|param| vec![code(param.name), param.takes(), default(param), param.about.into()]);
    let rules = game.rules.iter().map(|rule| {
        let reads: Vec<String> = rule.variables.iter().map(|variable| code(variable.0)).collect();
        vec![code(rule.name), reads.join(", "), rule.about.into()]
    });
    let columns = game.columns.iter().map(|column| {
        let needs = column.needs_rule.map_or(String::new(), |rule| format!(" (only with `{rule}`)"));
        vec![code(column.name), type_name(game, column.ty), format!("{}{needs}", column.about)]
    });
    let facts = game.facts.iter().map(|fact| vec![code(fact.name), type_name(game, fact.ty), fact.about.into()]);
    let all = [
        Section(&["parameter", "takes", "default", "meaning"], params.collect()),
        Section(&["rule", "reads", "gives"], rules.collect()),
        Section(&["column", "type", "meaning"], columns.collect()),
        Section(&["fact", "type", "meaning"], facts.collect()),
    ];
    all.into_iter().filter(|section| !section.1.is_empty())
}

fn aggregates() -> Section {
    let row = |aggregate: &Declared| {
        vec![format!("`{}({})`", aggregate.name, aggregate.takes.join(", ")), aggregate.about.into()]
    };
    Section(&["aggregate", "gives"], AGGREGATES.iter().map(row).collect())
}

fn builtins() -> Section {
    let alike = BUILTINS.chunk_by(|a, b| a.about == b.about);
    let row = |alike: &[Builtin]| match alike {
        [one] => vec![format!("`{}`", one.usage()), one.about.into()],
        _ => vec![
            alike.iter().map(|builtin| format!("`{}`", builtin.name)).collect::<Vec<_>>().join(" "),
            alike[0].about.into(),
        ],
    };
    Section(&["builtin", "gives"], alike.map(row).collect())
}

pub fn overview() -> String {
    let row = |game: &&Declaration| {
        let params: Vec<&str> = game.params.iter().map(|param| param.name).collect();
        let columns: Vec<&str> = game.columns.iter().map(|column| column.name).collect();
        vec![game.name.into(), params.join(", "), columns.join(", ")]
    };
    format!(
        "{}\n\n`rungs games G` describes one in full.",
        table(&["game", "parameters", "columns"], GAMES.iter().map(row).collect()).trim_end()
    )
}

/// All that it takes to write a spec for `game`.
pub fn help(game: &Declaration) -> String {
    let shown = |Section(header, rows)| {
        table(header, rows.into_iter().map(|row| row.iter().map(|cell| cell.replace('`', "")).collect()).collect())
    };
    let mut parts = vec![format!("{}\n\n{}", game.name, game.about)];
    parts.extend(sections(game).map(shown));
    parts.push(format!(
        "A spec:\n\n{}",
        format!("game = \"{}\"\n{}", game.name, game.example)
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    ));
    parts.push(
        "[params] holds literal values, and [grid] axes: a list, { from = 1, to = 7 } or an expression.\n\
         [define] names expressions, [stats] has a value for each cell, and [summary] one for the rung.\n\
         [predict.NAME] takes claim, where and expect. Expressions are a subset of Python's.\n\
         rows.NAME(...) folds over a cell's rows, and cells.NAME(...) over cells; each takes where=."
            .into(),
    );
    parts.extend([aggregates(), builtins()].map(shown));
    parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
}

pub fn json(game: &Declaration) -> serde_json::Value {
    let typed =
        |name: &str, shape, about: &str| json!({ "name": name, "type": type_name(game, shape), "about": about });
    let param = |param: &Param| {
        let default = param.default().map(|value| super::json::value(&value, &value.ty()));
        json!({ "name": param.name, "takes": param.takes(), "required": default.is_none(), "default": default, "about": param.about })
    };
    json!({
        "name": game.name,
        "about": game.about,
        "params": game.params.iter().map(param).collect::<Vec<_>>(),
        "rules": game.rules.iter().map(|rule| typed(rule.name, rule.gives, rule.about)).collect::<Vec<_>>(),
        "columns": game.columns.iter().map(|column| typed(column.name, column.ty, column.about)).collect::<Vec<_>>(),
        "facts": game.facts.iter().map(|fact| typed(fact.name, fact.ty, fact.about)).collect::<Vec<_>>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown(Section(header, rows): Section) -> String {
        let line = |cells: Vec<String>| {
            format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
        };
        let header = line(header.iter().map(|name| name.to_string()).collect()) + &"|---".repeat(header.len()) + "|\n";
        header + &rows.into_iter().map(line).collect::<String>()
    }

    /// Holds the text between two markers in a page against `expected`, or rewrites it if `UPDATE_DOCS` is set.
    fn check(page: &str, marker: &str, expected: &str) {
        let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
        let (text, start) = (std::fs::read_to_string(&path).unwrap(), format!("<!-- generated: {marker} -->\n"));
        let (before, rest) = text.split_once(&start).unwrap();
        let (found, after) = rest.split_once("<!-- end -->").unwrap();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, format!("{before}{start}{expected}<!-- end -->{after}")).unwrap();
        } else {
            assert_eq!(found, expected, "run the tests with UPDATE_DOCS=1");
        }
    }

    #[test]
    fn the_reference_tables_match_the_declarations() {
        let game = |game: &&Declaration| {
            format!(
                "## {}\n\n{}\n\n{}",
                game.name,
                game.about,
                sections(game).map(|section| markdown(section) + "\n").collect::<String>()
            )
        };
        check("games.md", "games", &GAMES.iter().map(game).collect::<String>());
        check("specs.md", "builtins", &markdown(builtins()));
        check("specs.md", "aggregates", &markdown(aggregates()));
    }
}

//! From a TOML file to a `Spec`.

use std::io::Read as _;
use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

use super::toml_values::Node;
use super::{Plot, Prediction, Spec};
use crate::expr::{Mistake, Source};
use crate::games::{self, Declaration, GAMES};
use crate::limits::SPEC_BYTES;

pub const SPEC_KEYS: [&str; 14] = [
    "title", "about", "follows", "game", "where", "params", "cases", "grid", "rules", "define", "stats", "summary",
    "predict", "plot",
];
pub const PREDICTION_KEYS: [&str; 3] = ["claim", "where", "expect"];
pub const PLOT_KEYS: [&str; 4] = ["table", "x", "y", "colour"];

impl Spec {
    pub fn open(path: &Path) -> Result<Self, Mistake> {
        let unreadable = |why: &dyn std::fmt::Display| Mistake::new(format!("cannot read {}: {why}", path.display()));
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(SPEC_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(&error))?;
        if bytes.len() as u64 > SPEC_BYTES {
            return Err(unreadable(&format_args!("it passes the size limit of {} MiB for a spec", SPEC_BYTES >> 20)));
        }
        let text = String::from_utf8(bytes)
            .map_err(|error| unreadable(&error).help("save it as UTF-8, not as UTF-16 or a Windows code page"))?;
        Self::parse(path, &text)
    }

    /// Reads `text` as the spec at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Mistake> {
        let source = Source::new(path.display().to_string(), text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let document = DeTable::parse(&source.text).map_err(|error| syntax_mistake(&error, &source))?;
        let top = Node::document(&source, document.get_ref());
        let [title, about, follows, game, filter, params, cases, grid, rules, define, stats, summary, predict, plot] =
            top.fields(SPEC_KEYS)?;

        let missing = |what: &str| Mistake::new(format!("{} has no {what}", source.name));
        let game = game.ok_or_else(|| {
            missing("`game`")
                .help(format!("ahead of any [table], write `game = \"...\"` with one of {}", games::names()))
        })?;
        let stats = Node::entries(stats, Node::expression)?;
        if stats.is_empty() {
            return Err(
                missing("statistics").help("write `[stats]` and under it, for example, `positions = \"rows.count()\"`")
            );
        }
        let text = |node: Option<Node<'_>>| node.map(Node::text).transpose();
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            path: path.into(),
            title: text(title)?,
            about: text(about)?,
            follows: text(follows)?,
            game_span: Some(game.span()),
            filter: filter.map(Node::expression).transpose()?,
            params: Node::entries(params, Node::literal)?,
            cases: cases.map_or(Ok(Vec::new()), |cases| cases.cases())?,
            grid: Node::entries(grid, Node::axis)?,
            rules: Node::entries(rules, Node::expression)?,
            definitions: Node::entries(define, Node::expression)?,
            stats,
            summaries: Node::entries(summary, Node::expression)?,
            predictions: Node::entries(predict, prediction)?,
            plots: Node::entries(plot, self::plot)?,
            ..Self::blank(source.clone(), game_named(&game.text()?).map_err(|mistake| mistake.at(&game.span()))?)
        })
    }
}

pub fn game_named(name: &str) -> Result<&'static Declaration, Mistake> {
    games::named(name).ok_or_else(|| Mistake::unknown("game", name, GAMES.iter().map(|game| game.name)))
}

fn syntax_mistake(error: &toml::de::Error, source: &Arc<Source>) -> Mistake {
    let range = error.span().unwrap_or(0..0);
    let start = source.text.floor_char_boundary(range.start);
    let line =
        source.text[source.text[..start].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
    let mistake = Mistake::new(format!("this is not TOML: {}", error.message())).at(&source.span(range));
    match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
        _ if source.text.contains('\0') => mistake.help("save the file as UTF-8, not as UTF-16"),
        _ if line.contains(['“', '”', '‘', '’']) => {
            mistake.help("this line has curly quotes; write straight ones")
        }
        _ if line.contains('\u{a0}') => mistake.help("this line has a no-break space; write a plain one"),
        _ if error.message().contains("recurs") => {
            mistake.help("the nesting limit is reached; write the value with fewer brackets")
        }
        _ if error.message().contains("duplicate") => mistake,
        Some((key, _)) if error.message().contains("unquoted key") => {
            mistake.help(format!("put the name in quotes: `\"{key}\" = ...`"))
        }
        Some((key, value)) if value.contains("..") && !value.contains('"') => {
            mistake.help(format!("write a range as `{key} = {{ from = 1, to = 7 }}`"))
        }
        Some((key, value @ ("True" | "False"))) => mistake.help(format!("write `{key} = {}`", value.to_lowercase())),
        Some((key, value))
            if !key.contains(' ') && !value.is_empty() && value.len() < 200 && !value.starts_with(['"', '\'', '{']) =>
        {
            mistake.help(format!("text and expressions go in quotes: `{key} = \"{value}\"`"))
        }
        _ => mistake,
    }
}

fn prediction(node: Node<'_>) -> Result<Prediction, Mistake> {
    let [claim, filter, expect] = node.fields(PREDICTION_KEYS).map_err(|mistake| match node.is_table() {
        true => mistake,
        false => mistake.help("write `[predict.NAME]` and under it `expect = \"...\"`"),
    })?;
    let expect = expect.ok_or_else(|| {
        Mistake::new("this prediction has no `expect`")
            .at(&node.span())
            .help("write `expect = \"...\"` with what should hold")
    })?;
    let text = |node: Node<'_>| node.text().unwrap_or_else(|_| node.span().text().into()).trim().to_owned();
    Ok(Prediction {
        filter_text: filter.map(text),
        expect_text: text(expect),
        claim: claim.map(Node::text).transpose()?,
        filter: filter.map(Node::expression).transpose()?,
        expect: expect.expression()?,
    })
}

fn plot(node: Node<'_>) -> Result<Plot, Mistake> {
    node.fields(PLOT_KEYS)?;
    let entries = Node::entries(Some(node), Node::text)?;
    Ok(PLOT_KEYS.map(|key| entries.iter().find(|entry| entry.name == key).cloned()))
}

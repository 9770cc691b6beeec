//! The text that a new rung starts with.

use toml::de::DeTable;

use super::Spec;
use crate::games::Declaration;

const HEADING_KEYS: [&str; 3] = ["title", "about", "follows"];

fn heading(name: &str, game: &Declaration, below: Option<&Spec>) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let follows = below.map(|below| format!("follows = {}\n", quoted(&below.name))).unwrap_or_default();
    format!(
        "# `rungs run {name}` runs this. `rungs games {}` lists what its expressions can read.\n\
         title = {}\n# about = \"The question that this rung asks.\"\n{follows}",
        game.name,
        quoted(name)
    )
}

/// The game's own example.
pub fn example(name: &str, game: &Declaration, below: Option<&Spec>) -> String {
    let hint = "\n# A prediction is sealed, then scored in each cell:\n\
                # [predict.my-guess]\n# claim = \"In words.\"\n# expect = \"a condition on the statistics\"\n";
    let hint = if game.example.contains("[predict.") { "" } else { hint };
    format!("{}game = \"{}\"\n\n{}{hint}", heading(name, game, below), game.name, game.example.trim_start())
}

/// The rung below, comments and all, under a heading of its own.
pub fn following(name: &str, below: &Spec) -> String {
    let mut text = below.source.text.to_string();
    let document = DeTable::parse(&below.source.text).expect("a spec is TOML");
    let own = document.get_ref().iter().filter(|(key, _)| HEADING_KEYS.contains(&&**key.get_ref()));
    let mut spans: Vec<_> = own.map(|(key, value)| (key.span().start, value.span().end)).collect();
    spans.sort_unstable();
    for (start, end) in spans.into_iter().rev() {
        let line_end = text[end..].find('\n').map_or(text.len(), |rest| end + rest + 1);
        text.replace_range(start..line_end, "");
    }
    // An editor looks for `#:schema` on the first line.
    let directive = text.split_inclusive('\n').next().filter(|line| line.starts_with("#:")).unwrap_or_default();
    let old = heading(&below.name, below.game, None);
    let is_stale = |line: &&str| line.starts_with('#') && old.contains(line);
    let rest: String = text[directive.len()..].split_inclusive('\n').skip_while(is_stale).collect();
    format!("{directive}{}{rest}", heading(name, below.game, Some(below)))
}

//! What every page shares: its frame, its size limit and the names of files.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::report::phrases::{clipped, counted};
use crate::store::Results;

pub const INDEX: &str = "index.html";
pub const PLOTS: &str = "plots";

/// A page carries all that it needs, and may ask for nothing else.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub fn page(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (clipped(title, 200)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main { (body) }
                script type="module" { (PreEscaped(include_str!("tables.js"))) }
            }
        }
    };
    page.0
}

/// A name that is safe in a path and in a link, on any file system. Different names give different ones.
pub fn slug(name: &str) -> String {
    let is_plain = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_' | '.');
    let plain: String = name.to_lowercase().chars().take(80).map(|c| if is_plain(c) { c } else { '_' }).collect();
    match plain.trim_start_matches(['.', '-']) {
        plain if plain == name && !matches!(name, "" | "index") => name.to_owned(),
        plain => format!("{plain}_{:.10}", blake3::hash(name.as_bytes()).to_hex()),
    }
}

pub fn file_of(rung: &str) -> String {
    format!("{}.html", slug(rung))
}

pub fn title_of(results: &Results) -> String {
    clipped(results.heading.title.as_ref().filter(|title| !title.trim().is_empty()).unwrap_or(&results.rung), 300)
}

/// Prose from a spec: paragraphs, with `code` between backticks.
pub fn prose(text: &str) -> Markup {
    html! {
        @for paragraph in clipped(text, 10_000).split("\n\n") {
            @let paired = paragraph.matches('`').count() % 2 == 0;
            p {
                @for (place, part) in paragraph.split(|letter| paired && letter == '`').enumerate() {
                    @if place % 2 == 1 { code { (part) } } @else { (part) }
                }
            }
        }
    }
}

/// The first items that fit in `bytes`, and how many they are. Every list on a page goes through it.
pub fn fitted(items: impl Iterator<Item = Markup>, bytes: usize) -> (Markup, usize) {
    let (mut all, mut count) = (String::new(), 0);
    for item in items {
        if all.len() + item.0.len() > bytes {
            break;
        }
        all += &item.0;
        count += 1;
    }
    (PreEscaped(all), count)
}

/// Says how many things a page leaves out, if any, and which command prints them.
pub fn left_out(count: usize, noun: &str, command: &str) -> Markup {
    html! {
        @if count > 0 {
            p.left-out { "Left out of this page: " (counted(count, noun)) ". See " code { (clipped(command, 400)) } "." }
        }
    }
}

/// A `rungs` command, quoted for a shell.
pub fn command(words: &[&str]) -> String {
    format!("rungs {}", shlex::try_join(words.iter().copied()).unwrap_or_default())
}

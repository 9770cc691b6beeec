//! Lays out panels and a legend as one SVG image.
//!
//! The image uses attributes alone, with no style sheet, so that any converter for a paper reads it. Its ink is
//! `currentColor`, which a dark page overrides.

use maud::{Markup, html};

use crate::report::phrases::{clipped, counted};

/// Panels wrap at this width, and no more than this many are drawn.
const WIDTH: f64 = 920.0;
pub const PANELS: usize = 16;
/// The height of a line of text.
pub const LINE: f64 = 16.0;

pub struct Figure {
    /// Unique within its rung.
    pub name: String,
    pub caption: String,
    /// What it leaves out.
    pub notes: Vec<String>,
    pub width: f64,
    pub svg: String,
}

impl Figure {
    /// The image without its title.
    pub fn picture(&self) -> &str {
        self.svg.split_once("</title>").map_or(&self.svg, |(_, picture)| picture)
    }
}

pub struct Panel {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub body: Markup,
}

/// An entry of a legend. Its sample is drawn around the origin.
pub struct Key {
    pub sample: Markup,
    pub text: String,
}

#[derive(Default)]
pub struct Drawing {
    pub panels: Vec<Panel>,
    /// What the colours stand for.
    pub legend: String,
    pub keys: Vec<Key>,
    pub notes: Vec<String>,
}

/// A coordinate, rounded so that it prints briefly.
pub fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

/// Roughly the room that a text takes.
pub fn width_of(text: &str) -> f64 {
    let letter = |letter| match letter {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | '.' | ',' | ' ' | '|' | '[' | ']' | '{' | '}' | '/' | '-' => 4.2,
        'm' | 'w' | 'A'..='Z' => 9.5,
        ' '..='~' => 6.9,
        _ => 12.0,
    };
    text.chars().map(letter).sum()
}

pub fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| width_of(text)).fold(0.0, f64::max)
}

/// Text that is centred vertically on `y`. `anchor` is `start`, `middle` or `end`.
pub fn text(x: f64, y: f64, anchor: &str, text: &str) -> Markup {
    html! { text x=(px(x)) y=(px(y + 4.0)) text-anchor=(anchor) { (text) } }
}

/// The names of both axes, for an area with this corner and size whose labels take one line below it.
pub fn axis_names([x, y]: [&str; 2], left: f64, top: f64, width: f64, height: f64) -> Markup {
    let fitted = |name, room: f64| clipped(name, (room / 6.5) as usize);
    let (y, middle) = (fitted(y, height + 56.0), px(top + height / 2.0));
    html! {
        g font-style="italic" {
            (text(left + width / 2.0, top + height + 1.8 * LINE, "middle", &fitted(x, width + 56.0)))
            @if y.chars().count() == 1 {
                (text(6.0, middle, "middle", &y))
            } @else {
                g transform={ "translate(6 " (middle) ") rotate(-90)" } { (text(0.0, 0.0, "middle", &y)) }
            }
        }
    }
}

/// Places things of these widths in rows no wider than `room`. It gives each one's left edge and row.
fn flow(widths: impl Iterator<Item = f64>, room: f64) -> Vec<(f64, usize)> {
    let (mut left, mut row) = (0.0, 0);
    let place = |width| {
        if left > 0.0 && left + width > room {
            (left, row) = (0.0, row + 1);
        }
        left += width;
        (left - width, row)
    };
    widths.map(place).collect()
}

/// A panel's title in lines, broken after its commas.
fn title_lines(title: &str, room: f64) -> Vec<String> {
    let parts: Vec<_> = title.split_inclusive(", ").map(|part| clipped(part, (room / 6.5) as usize)).collect();
    let mut lines = Vec::new();
    for (part, (_, row)) in parts.iter().zip(flow(parts.iter().map(|part| width_of(part)), room)) {
        lines.resize(row + 1, String::new());
        lines[row] += part;
    }
    lines.truncate(3);
    lines
}

impl Drawing {
    /// Notes that only the first `shown` of `all` are drawn, if those are fewer.
    pub fn note_first(&mut self, shown: usize, all: usize, noun: &str, of: &str) {
        if shown < all {
            self.notes.push(format!("It shows the first {shown} of {}{of}.", counted(all, noun)));
        }
    }

    pub fn finish(self, name: &str, caption: &str) -> Figure {
        const MARGIN: f64 = 8.0;
        const GAP: f64 = 12.0;
        let Self { panels, legend, keys, notes } = self;
        let titled = panels.iter().map(|panel| panel.width.max(width_of(&panel.title).min(160.0)));
        let across = titled.fold(0.0, f64::max) + GAP;
        let rows = panels.len().div_ceil(((WIDTH / across) as usize).max(1)).max(1);
        let columns = panels.len().div_ceil(rows).max(1);
        let titles: Vec<_> = panels.iter().map(|panel| title_lines(&panel.title, across - GAP)).collect();
        let head = titles.iter().map(Vec::len).max().unwrap_or(0) as f64 * LINE;
        let down = head + panels.iter().map(|panel| panel.height).fold(0.0, f64::max) + GAP;

        let legend = clipped(&legend, 40);
        let heading = if legend.is_empty() { 0.0 } else { width_of(&legend) * 1.1 + GAP };
        let widths = || std::iter::once(heading).chain(keys.iter().map(|key| 32.0 + width_of(&key.text)));
        let least = widths().fold(widths().sum::<f64>().min(240.0), f64::max);
        let room = (columns as f64 * across - GAP).max(least);
        let places = flow(widths(), room + 1.0);
        let top = if least == 0.0 { 0.0 } else { (places[keys.len()].1 + 1) as f64 * 20.0 + 4.0 };

        let (width, height) = ((room + 2.0 * MARGIN).ceil(), (top + rows as f64 * down - GAP + 2.0 * MARGIN).ceil());
        let moved = |x: f64, y: f64| format!("translate({} {})", (MARGIN + x).round(), (MARGIN + y).round());
        let caption = clipped(caption, 200);
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" color="#111" fill="currentColor" {
                title { (caption) }
                @if !notes.is_empty() { desc { (notes.join(" ")) } }
                @if !legend.is_empty() {
                    g transform=(moved(0.0, 8.0)) font-weight="bold" { (text(0.0, 0.0, "start", &legend)) }
                }
                @for (key, (left, row)) in keys.iter().zip(&places[1..]) {
                    g transform=(moved(left + 9.0, *row as f64 * 20.0 + 8.0)) {
                        (key.sample) (text(13.0, 0.0, "start", &key.text))
                    }
                }
                @for (place, (panel, title)) in panels.iter().zip(&titles).enumerate() {
                    g transform=(moved((place % columns) as f64 * across, top + (place / columns) as f64 * down + head)) {
                        @for (line, words) in title.iter().rev().enumerate() {
                            (text((across - GAP) / 2.0, -(line as f64 + 0.5) * LINE, "middle", words))
                        }
                        (panel.body)
                    }
                }
            }
        };
        // XML has no way to spell these.
        let svg = svg.0.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
        Figure { name: name.to_owned(), caption, notes, width, svg }
    }
}

//! Heat maps. Rows run downward, as in a table, and tiles are square where they can be, so diagonals look diagonal.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::figure::{Drawing, Key, LINE, PANELS, Panel, axis_names, px, text, widest};
use super::palette::{BROKEN, Colour, TINTS, TRUTHS, UNTESTED};
use super::variable::{Kind, NO_VALUE, Variable};
use crate::report::phrases::clipped;

/// The most tiles along a side.
pub const SIDE: usize = 400;
/// The most tiles, in all panels, that have their values written in them.
const WRITTEN: usize = 2000;
const SHADES: usize = 32;

/// No two rows have the same `x`, `y` and `panel`.
pub struct Heat<'a> {
    pub x: &'a Variable,
    pub y: &'a Variable,
    pub colour: &'a Variable,
    pub panel: &'a Variable,
}

struct Layout {
    /// The labels of the columns and of the rows.
    labels: [Vec<String>; 2],
    width: f64,
    height: f64,
    /// Whether each tile has room for its value.
    written: bool,
}

fn swatch(fill: impl std::fmt::Display) -> Markup {
    html! { rect x="-6" y="-6" width="12" height="12" fill=(fill) stroke="#888" stroke-width=".7" {} }
}

impl Heat<'_> {
    pub fn draw(&self) -> Drawing {
        let (groups, all) = self.panel.groups(PANELS);
        let layout = self.layout(groups.iter().flat_map(|group| group.1.iter().copied()));
        let mut drawing = Drawing { legend: self.colour.name.clone(), keys: self.keys(&layout), ..Drawing::default() };
        drawing.note_first(groups.len(), all, "panel", "");
        for axis in [self.x, self.y] {
            drawing.note_first(SIDE, axis.levels(), "value", &format!(" of {}", clipped(&axis.name, 40)));
        }
        drawing.panels = groups.into_iter().map(|(title, rows)| self.panel(title, &rows, &layout)).collect();
        drawing
    }

    /// Numbers are shaded by rank, so that one outlier does not wash out the rest.
    fn fill(&self, level: usize) -> Colour {
        let levels = self.colour.levels();
        match self.colour.kind {
            Kind::Truth => TRUTHS[level],
            Kind::Verdict => [TINTS[level / 3 % TINTS.len()], BROKEN, UNTESTED][level % 3],
            Kind::Category if levels <= TINTS.len() => TINTS[level],
            _ => {
                let shades = levels.min(SHADES);
                Colour::shade((level * shades / levels) as f64 / (shades.max(2) - 1) as f64)
            }
        }
    }

    /// What a tile says. Where several predictions share a map, each has a letter.
    fn sign(&self, level: Option<usize>) -> String {
        match level {
            None if self.colour.kind == Kind::Verdict => String::new(),
            None => NO_VALUE.into(),
            Some(level) if self.colour.kind == Kind::Verdict => {
                let letter = (self.colour.levels() > 3).then(|| char::from(b'A' + (level / 3) as u8));
                letter.into_iter().chain([['✓', '✗', '?'][level % 3]]).collect()
            }
            Some(level) => clipped(&self.colour.label(level), 20),
        }
    }

    fn layout(&self, rows: impl Iterator<Item = usize> + Clone) -> Layout {
        let labels = [(self.x, 22), (self.y, 50)].map(|(axis, letters)| {
            (0..axis.levels().min(SIDE)).map(|level| clipped(&axis.label(level), letters)).collect::<Vec<_>>()
        });
        let [across, down] = labels.each_ref().map(|labels| labels.len().max(1) as f64);
        let signs: Vec<_> = rows.take(WRITTEN + 1).map(|row| self.sign(self.colour.level(row))).collect();
        let least = if across > 12.0 || down > 12.0 || (across == 1.0 && down > 4.0) { 22.0 } else { 36.0 };
        let width = (widest(signs.iter().chain(&labels[0])) + 8.0).max(least).ceil();
        if signs.len() <= WRITTEN && across * width <= 1000.0 && down <= 64.0 {
            let height = if down > 30.0 && across < 12.0 {
                16.0
            } else if width > 52.0 || across == 1.0 {
                least
            } else {
                width
            };
            return Layout { labels, width, height, written: true };
        }
        let side = (640.0 / across.max(down)).floor().clamp(1.0, 16.0);
        let stretched = |count: f64| if count <= 12.0 { 16.0 } else { side };
        Layout { labels, width: stretched(across), height: stretched(down), written: false }
    }

    fn keys(&self, layout: &Layout) -> Vec<Key> {
        let is_verdict = self.colour.kind == Kind::Verdict;
        let used: BTreeSet<_> = self.colour.codes.iter().flatten().map(|code| *code as usize).collect();
        let used: Vec<_> = used.into_iter().filter(|_| is_verdict || !layout.written).collect();
        let shown = if is_verdict { used.len() } else { used.len().min(TINTS.len()) };
        let key = |place: usize| {
            let level = used[place * (used.len() - 1) / (shown.max(2) - 1)];
            let sign = if is_verdict && layout.written { self.sign(Some(level)) + " " } else { String::new() };
            Key { sample: swatch(self.fill(level)), text: sign + &clipped(&self.colour.label(level), 40) }
        };
        let blank = self.colour.codes.contains(&None).then(|| Key {
            sample: swatch("none"),
            text: if is_verdict { "not predicted" } else { "no value" }.into(),
        });
        (0..shown).map(key).chain(blank).collect()
    }

    fn panel(&self, title: String, rows: &[usize], layout: &Layout) -> Panel {
        let Layout { labels: [columns, lines], width, height, written } = layout;
        let tile = |row: &usize| Some((self.y.level(*row)?, self.x.level(*row)?, self.colour.level(*row)));
        let mut tiles: Vec<_> = rows.iter().filter_map(tile).filter(|(y, x, _)| *x < SIDE && *y < SIDE).collect();
        tiles.sort_unstable();
        let left = (widest(lines) + 6.0 + if self.y.name.is_empty() { 0.0 } else { LINE + 2.0 }).ceil();
        let (across, down) = (columns.len() as f64 * width, lines.len() as f64 * height);
        let stride = |room: f64, tile: f64| [1, 2, 5, 10, 20, 50, 100].into_iter().find(|n| *n as f64 * tile >= room);
        let body = html! {
            (axis_names([&self.x.name, &self.y.name], left, 2.0, across, down))
            g transform={ "translate(" (left) " 2)" } {
                @for (x, label) in columns.iter().enumerate().step_by(stride(widest(columns) + 8.0, *width).unwrap_or(200)) {
                    (text((x as f64 + 0.5) * width, down + 10.0, "middle", label))
                }
                @for (y, label) in lines.iter().enumerate().step_by(stride(LINE, *height).unwrap_or(200)) {
                    (text(-6.0, (y as f64 + 0.5) * height, "end", label))
                }
                // Scattered tiles need a ground to be placed on.
                @if tiles.len() * 2 < columns.len() * lines.len() {
                    rect width=(across) height=(down) fill-opacity=".06" {}
                }
                @if *written { (self.written(&tiles, *width, *height)) } @else { (self.packed(&tiles, *width, *height)) }
            }
        };
        let overhang = if *written { 2.0 } else { widest(columns) / 2.0 };
        let foot = if self.x.name.is_empty() { 1.4 } else { 2.5 };
        Panel { title, width: left + across + overhang, height: down + foot * LINE, body }
    }

    fn written(&self, tiles: &[(usize, usize, Option<usize>)], width: f64, height: f64) -> Markup {
        html! {
            @for &(y, x, level) in tiles {
                @let (left, top, fill) = (x as f64 * width, y as f64 * height, level.map(|level| self.fill(level)));
                rect x=(left + 1.0) y=(top + 1.0) width=(width - 2.0) height=(height - 2.0) rx="2"
                    fill=(fill.map_or("none".into(), |fill| fill.to_string())) stroke="#888" stroke-opacity=".45" {}
                text x=(px(left + width / 2.0)) y=(px(top + height / 2.0 + 4.0)) text-anchor="middle"
                    fill=[fill.map(Colour::ink)] { (self.sign(level)) }
            }
        }
    }

    /// One path for each colour, with one stroke for each run of tiles.
    fn packed(&self, tiles: &[(usize, usize, Option<usize>)], width: f64, height: f64) -> Markup {
        let filled: Vec<_> = tiles.iter().filter_map(|&(y, x, level)| Some((y, x, self.fill(level?)))).collect();
        let mut paths: BTreeMap<Colour, (String, [i32; 2])> = BTreeMap::new();
        for run in filled.chunk_by(|a, b| (a.0, a.1 + 1, a.2) == *b) {
            let (y, x, length) = (run[0].0 as i32, run[0].1 as i32, run.len() as i32);
            let (path, pen) = paths.entry(run[0].2).or_default();
            *path += &format!("m{} {}h{length}", x - pen[0], y - pen[1]);
            *pen = [x + length, y];
        }
        html! {
            g transform={ "scale(" (width) " " (height) ") translate(0 .5)" } shape-rendering="crispEdges" fill="none" {
                @for (colour, (path, _)) in paths { path d=(path) stroke=(colour) {} }
            }
        }
    }
}

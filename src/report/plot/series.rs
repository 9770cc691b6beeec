//! One variable against another: lines, points or bars.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::axes::{Axes, Scale};
use super::figure::{Drawing, Key, LINE, PANELS, Panel, axis_names, px, text, widest};
use super::palette::{BLUE, STYLES, Style};
use super::variable::Variable;
use crate::report::phrases::clipped;

/// Past this many points in a panel, they are drawn small and are not joined.
const CROWD: usize = 400;
pub const BARS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Line,
    /// Points where there is no room for bars.
    Bars,
    Points,
}

pub struct Series<'a> {
    pub x: &'a Variable,
    pub y: &'a Variable,
    pub colour: Option<&'a Variable>,
    pub panel: &'a Variable,
    pub mark: Mark,
}

fn markers(style: &Style, points: impl Iterator<Item = (f64, f64)>, small: bool) -> Markup {
    let path: String = points.map(|(x, y)| format!("M{x} {y}{}", style.marker)).collect();
    let stroke = if small { px(style.stroke * 0.4) } else { style.stroke };
    html! { path d=(path) fill="none" stroke=(style.colour) stroke-width=(stroke) stroke-linecap="round" {} }
}

fn line(style: &Style, path: &str) -> Markup {
    html! { path d=(path) fill="none" stroke=(style.colour) stroke-width="1.5" stroke-dasharray=(style.dashes) {} }
}

impl Series<'_> {
    pub fn draw(&self) -> Drawing {
        let (groups, all) = self.panel.groups(PANELS);
        let mut drawing = Drawing::default();
        drawing.note_first(groups.len(), all, "panel", "");
        let size = if groups.len() == 1 { (290.0, 180.0) } else { (160.0, 100.0) };
        drawing.panels = groups.into_iter().map(|(title, rows)| self.panel(title, rows, size)).collect();
        if let Some(colour) = self.colour {
            (drawing.legend, drawing.keys) = (colour.name.clone(), self.keys(colour));
        }
        let missing = |row: &usize| self.point(*row).is_none() || self.style(*row).is_none();
        if (0..self.x.rows()).any(|row| missing(&row)) {
            drawing.notes.push("Nothing is drawn where there is no value.".into());
        }
        drawing
    }

    fn point(&self, row: usize) -> Option<(f64, f64)> {
        self.x.place(row).zip(self.y.place(row))
    }

    /// Neighbouring levels share a style where there are more levels than styles.
    fn style_of(colour: &Variable, level: usize) -> usize {
        level * colour.levels().min(STYLES.len()) / colour.levels()
    }

    fn style(&self, row: usize) -> Option<usize> {
        self.colour.map_or(Some(0), |colour| colour.level(row).map(|level| Self::style_of(colour, level)))
    }

    fn keys(&self, colour: &Variable) -> Vec<Key> {
        let levels: Vec<_> = (0..colour.levels()).collect();
        let shared = levels.chunk_by(|a, b| Self::style_of(colour, *a) == Self::style_of(colour, *b));
        let key = |(levels, style): (&[usize], &Style)| {
            let [first, last] = [0, levels.len() - 1].map(|end| clipped(&colour.label(levels[end]), 24));
            let sample = html! {
                @if self.mark == Mark::Line { (line(style, "M-9 0h18")) }
                (markers(style, [(0.0, 0.0)].into_iter(), false))
            };
            Key { sample, text: if levels.len() == 1 { first } else { format!("{first} to {last}") } }
        };
        shared.zip(&STYLES).map(key).collect()
    }

    fn panel(&self, title: String, mut rows: Vec<usize>, (width, height): (f64, f64)) -> Panel {
        rows.sort_by_key(|row| self.x.level(*row));
        let single = rows.windows(2).all(|pair| self.x.level(pair[0]) != self.x.level(pair[1]));
        let barred = self.mark != Mark::Points && single && self.colour.is_none() && self.y.is_number();
        if barred && !self.x.is_number() && rows.len() <= BARS {
            return self.labelled_bars(title, &rows, width * 0.7);
        }
        let points: Vec<_> = rows.iter().filter_map(|row| self.point(*row)).collect();
        let gap = points.windows(2).map(|pair| pair[1].0 - pair[0].0).reduce(f64::min).unwrap_or(1.0);
        let span = points.first().zip(points.last()).map_or(0.0, |(first, last)| last.0 - first.0);
        let barred = barred && self.mark == Mark::Bars && span < gap * BARS as f64;

        let (width, height) = if points.len() > CROWD { (width * 2.0, height * 1.5) } else { (width, height) };
        let heights = points.iter().map(|point| point.1).chain(barred.then_some(0.0));
        let y = Scale::of(self.y, heights.clone(), 0.0, height, 26.0);
        let axes = Axes {
            x: Scale::of(self.x, points.iter().map(|point| point.0), if barred { gap * 0.7 } else { 0.0 }, width, 32.0)
                .ticked_at(self.x),
            y: if barred { y.grounded(heights.fold(0.0, f64::min)) } else { y },
        };
        let marks = if barred { bars(&axes, &points, gap) } else { self.points(&axes, &rows) };
        axes.panel(title, &marks)
    }

    fn points(&self, axes: &Axes, rows: &[usize]) -> Markup {
        let crowded = rows.len() > CROWD;
        let series = STYLES.iter().enumerate().map(|(place, style)| {
            let mut own: Vec<_> = rows.iter().filter(|row| self.style(**row) == Some(place)).collect();
            let level = |row: &usize| self.colour.map(|colour| colour.level(*row));
            own.sort_by_key(|row| level(row));
            // A gap breaks the line: at a missing value, and between levels that share the style.
            let of_level = own
                .chunk_by(|a, b| level(a) == level(b))
                .flat_map(|rows| rows.iter().map(|row| self.point(**row).map(|(x, y)| axes.point(x, y))).chain([None]));
            let points: Vec<_> = of_level.collect();
            if points.is_empty() {
                return html! {};
            }
            if crowded {
                // Points that would cover each other are drawn once.
                let spots: BTreeSet<_> =
                    points.iter().flatten().map(|(x, y)| [x, y].map(|at| (at / 2.0).round() as i32)).collect();
                return markers(style, spots.iter().map(|[x, y]| (f64::from(2 * x), f64::from(2 * y))), true);
            }
            let stretch = |points: &[Option<(f64, f64)>]| -> String {
                let steps = points.iter().flatten().enumerate();
                steps.map(|(step, (x, y))| format!("{}{x} {y}", if step == 0 { 'M' } else { 'L' })).collect()
            };
            html! {
                @if self.mark == Mark::Line && self.x.is_number() {
                    (line(style, &points.split(Option::is_none).map(stretch).collect::<String>()))
                }
                (markers(style, points.iter().flatten().copied(), points.len() > 60))
            }
        });
        html! { @for marks in series { (marks) } }
    }

    /// Bars that lie on their sides, so that each has room for its name and its value.
    fn labelled_bars(&self, title: String, rows: &[usize], length: f64) -> Panel {
        let pitch = if rows.len() > 20 { 14.0 } else { 20.0 };
        let names: Vec<_> = rows.iter().map(|row| clipped(&self.x.text(*row), 50)).collect();
        let values: Vec<_> = rows.iter().map(|row| self.y.text(*row)).collect();
        let numbers = || rows.iter().filter_map(|row| self.y.place(*row));
        let (low, high) = (numbers().fold(0.0, f64::min), numbers().fold(0.0, f64::max));
        let left = widest(&names) + 6.0 + if self.x.name.is_empty() { 0.0 } else { LINE + 4.0 };
        let at = |number: f64| px(left + if high > low { (number - low) / (high - low) * length } else { 0.0 });
        let height = rows.len() as f64 * pitch;
        let body = html! {
            (axis_names([&self.y.name, &self.x.name], left, LINE / 2.0, length, height - 1.5 * LINE))
            @for (place, row) in rows.iter().enumerate() {
                @let (middle, number) = ((place as f64 + 0.5) * pitch, self.y.place(*row).unwrap_or(0.0));
                (text(left - 6.0, middle, "end", &names[place]))
                path d={ "M" (at(0.0)) " " (middle) "H" (at(number)) } stroke=(BLUE) stroke-width=(pitch - 4.0) {}
                (text(at(number.max(0.0)) + 4.0, middle, "start", &values[place]))
            }
            path d={ "M" (at(0.0)) " 0v" (height) } stroke="currentColor" stroke-opacity=".6" {}
        };
        Panel { title, width: left + length + 4.0 + widest(&values), height: height + 1.4 * LINE, body }
    }
}

fn bars(axes: &Axes, points: &[(f64, f64)], gap: f64) -> Markup {
    let bar = |&(x, y): &(f64, f64)| {
        let ((left, base), (_, top)) = (axes.point(x, 0.0), axes.point(x, y));
        format!("M{left} {base}V{top}")
    };
    let width = px(((axes.x.offset(gap) - axes.x.offset(0.0)) * 0.8).clamp(1.0, 28.0));
    html! { path d=(points.iter().map(bar).collect::<String>()) stroke=(BLUE) stroke-width=(width) {} }
}

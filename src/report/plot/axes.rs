//! The frame of a plot: scales, ticks and their labels.

use maud::{Markup, html};

use super::figure::{LINE, Panel, axis_names, px, text, widest, width_of};
use super::variable::Variable;
use crate::report::phrases::clipped;

/// Maps numbers to a length of the page.
pub struct Scale {
    name: String,
    from: f64,
    to: f64,
    length: f64,
    ticks: Vec<(f64, String)>,
}

/// The least of 1, 2 and 5 times a power of ten that reaches `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= least).unwrap_or(10.0 * power)
}

fn tick_label(number: f64, step: f64) -> String {
    let digits = |size: f64| size.log10().floor() as i32;
    match digits(step) {
        _ if number == 0.0 => "0".into(),
        last @ -5..=4 => format!("{number:.*}", (-last).max(0) as usize),
        last => format!("{number:.*e}", (digits(number.abs()) - last).clamp(0, 16) as usize).replace(".0e", "e"),
    }
}

impl Scale {
    /// Covers `numbers`, and `margin` more on each side, with ticks about `spacing` apart.
    pub fn covering(name: &str, numbers: impl Iterator<Item = f64>, margin: f64, length: f64, spacing: f64) -> Self {
        let widen = |(low, high, whole): (f64, f64, bool), x: f64| (low.min(x), high.max(x), whole && x.fract() == 0.0);
        let (low, high, whole) = numbers.fold((f64::MAX, f64::MIN, true), widen);
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let margin = if low == high { 1.0 } else { margin.max((high - low) * 0.04) }.max(high.abs() * 1e-12);
        let (from, to) = (low - margin, high + margin);
        let step = round_step((to - from) * spacing / length);
        let step = if whole { step.max(1.0) } else { step };
        let ticks = (0..40).map(|tick| ((from / step).ceil() + f64::from(tick)) * step).take_while(|tick| *tick <= to);
        Self { name: name.to_owned(), from, to, length, ticks: ticks.map(|at| (at, tick_label(at, step))).collect() }
    }

    /// The same, but with the variable's own labels at the ticks unless it holds numbers.
    pub fn of(variable: &Variable, places: impl Iterator<Item = f64>, margin: f64, length: f64, spacing: f64) -> Self {
        if variable.is_number() {
            return Self::covering(&variable.name, places, margin, length, spacing);
        }
        let mut scale = Self::covering(&variable.name, places, 0.5, length, spacing / 3.0);
        scale.ticks.retain(|(at, _)| (0.0..variable.levels() as f64).contains(at));
        scale.ticks.iter_mut().for_each(|(at, label)| *label = clipped(&variable.label(*at as usize), 20));
        scale
    }

    /// Puts a tick at each level of the variable, if there is room for their labels.
    pub fn ticked_at(mut self, variable: &Variable) -> Self {
        if variable.is_number() && variable.levels() <= 8 {
            let ticks = variable.places.iter().enumerate().map(|(level, at)| (*at, variable.label(level)));
            let ticks: Vec<_> = ticks.filter(|(at, _)| (self.from..=self.to).contains(at)).collect();
            let room = widest(ticks.iter().map(|tick| &tick.1)) + 8.0;
            if ticks.windows(2).all(|pair| self.offset(pair[1].0) - self.offset(pair[0].0) >= room) {
                self.ticks = ticks;
            }
        }
        self
    }

    /// Makes it start at 0 if nothing lies below.
    pub fn grounded(mut self, lowest: f64) -> Self {
        if lowest >= 0.0 {
            self.from = 0.0;
            self.ticks.retain(|tick| tick.0 >= 0.0);
        }
        self
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    pub fn offset(&self, number: f64) -> f64 {
        (number - self.from) / (self.to - self.from) * self.length
    }
}

pub struct Axes {
    pub x: Scale,
    pub y: Scale,
}

impl Axes {
    /// A point, from the top left corner of the frame.
    pub fn point(&self, x: f64, y: f64) -> (f64, f64) {
        (px(self.x.offset(x)), px(self.y.length - self.y.offset(y)))
    }

    pub fn panel(&self, title: String, marks: &Markup) -> Panel {
        let Self { x, y } = self;
        let left = (LINE + 8.0 + widest(y.ticks.iter().map(|tick| &tick.1)).max(14.0)).ceil();
        let room = widest(x.ticks.iter().map(|tick| &tick.1)) + 8.0;
        let stride = (x.ticks.len() as f64 * room / x.length).ceil().max(1.0) as usize;
        let across: Vec<_> = x.ticks.iter().step_by(stride).map(|(at, label)| (px(x.offset(*at)), label)).collect();
        let up: Vec<_> = y.ticks.iter().map(|(at, label)| (self.point(0.0, *at).1, label)).collect();
        let rules: String = up.iter().map(|(at, _)| format!("M0 {at}h{}", x.length)).collect();
        let ticks: String = across.iter().map(|(at, _)| format!("M{at} {}v4", y.length)).collect();
        let body = html! {
            (axis_names([&x.name, &y.name], left, 6.0, x.length, y.length + 2.0))
            g transform={ "translate(" (left) " 6)" } {
                path d=(rules) stroke="currentColor" stroke-opacity=".15" {}
                path d={ "M0 0V" (y.length) "H" (x.length) (ticks) } fill="none" stroke="currentColor" stroke-opacity=".6" {}
                @for (at, label) in &across { (text(*at, y.length + 13.0, "middle", label)) }
                @for (at, label) in &up { (text(-5.0, *at, "end", label)) }
                (marks)
            }
        };
        let right = across.iter().map(|(at, label)| at + width_of(label) / 2.0).fold(x.length + 4.0, f64::max);
        Panel { title, width: left + right, height: y.length + 8.0 + 2.4 * LINE, body }
    }
}

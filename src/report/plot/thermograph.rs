//! Thermographs, drawn as in *Winning Ways*: temperature runs upward, and values grow to the left.

use hashbrown::HashSet;
use maud::html;

use super::axes::{Axes, Scale};
use super::figure::{Drawing, Key, Panel, text};
use super::palette::{BLUE, RED};
use crate::report::phrases::{clipped, counted};
use crate::theory::partizan::{Player, Store, Thermograph};

const MOST: usize = 8;
/// How many values are looked at, and the longest text of one.
const READ: usize = 1000;
const BYTES: usize = 20_000;

/// The hottest of the values. Each comes with the name of its cell, if it has one to itself.
/// With `hot_only`, those whose thermograph is a bare mast are left out.
pub fn thermographs<'a>(values: impl Iterator<Item = (String, &'a str)>, hot_only: bool) -> Drawing {
    let (store, mut seen) = (Store::default(), HashSet::new());
    let mut values = values.filter(|(_, value)| seen.insert(*value));
    let graph = |(cell, value): (String, &str)| {
        let graph = store.thermograph(store.read(Some(value).filter(|value| value.len() <= BYTES)?).ok()?).ok()?;
        Some((if cell.is_empty() { value.to_owned() } else { format!("{}, at {cell}", clipped(value, 60)) }, graph))
    };
    let heat = |graph: &Thermograph| graph.foot().temperature.to_f64();
    let graphs = values.by_ref().take(READ).filter_map(graph);
    let mut graphs: Vec<_> = graphs.filter(|(_, graph)| !hot_only || heat(graph) > 0.0).collect();
    let more = values.next().is_some();
    if graphs.len() > MOST {
        graphs.sort_by(|a, b| heat(&b.1).total_cmp(&heat(&a.1)).then((a.0.len(), &a.0).cmp(&(b.0.len(), &b.0))));
        let mut shapes = Vec::new();
        graphs.retain(|(_, graph)| {
            let is_new = shapes.len() < MOST && !shapes.contains(graph);
            shapes.extend(is_new.then(|| graph.clone()));
            is_new
        });
    }
    let note = (graphs.len() < seen.len()).then(|| {
        let all = counted(seen.len().min(READ), "different value");
        format!(
            "It shows {} of {}{all}: the hottest that differ in shape.",
            graphs.len(),
            if more { "the first " } else { "" }
        )
    });
    let key = |player, text: &str| Key { sample: wall(player, "M-9 0h18"), text: text.to_owned() };
    Drawing {
        panels: graphs.into_iter().map(|(title, graph)| panel(title, &graph)).collect(),
        keys: vec![key(Player::Left, "Left's wall"), key(Player::Right, "Right's wall")],
        notes: note.into_iter().collect(),
        ..Drawing::default()
    }
}

fn wall(player: Player, path: &str) -> maud::Markup {
    let (colour, dashes) = if player == Player::Left { (BLUE, "none") } else { (RED, "5 3") };
    html! { path d=(path) fill="none" stroke=(colour) stroke-width="2" stroke-dasharray=(dashes) {} }
}

fn panel(title: String, graph: &Thermograph) -> Panel {
    let corners = |player| graph.wall(player).map(|corner| (corner.value.to_f64(), corner.temperature.to_f64()));
    let foot = graph.foot();
    let (mean, heat) = (foot.value.to_f64(), foot.temperature.to_f64());
    let top = if heat > 0.0 { heat * 1.5 } else { 1.0 };
    let values = Player::BOTH.into_iter().flat_map(corners).map(|corner| corner.0);
    let axes = Axes {
        x: Scale::covering("value", values, heat / 3.0, 160.0, 36.0).reversed(),
        y: Scale::covering("temperature", [0.0, top].into_iter(), 0.0, 120.0, 24.0).grounded(0.0),
    };
    let path = |player| {
        let points = corners(player).map(|(x, y)| axes.point(x, y)).map(|(x, y)| format!("{x} {y}"));
        format!("M{}", points.collect::<Vec<_>>().join("L"))
    };
    let (x, y) = axes.point(mean, heat);
    let (beside, anchor) = if x > 80.5 { (x - 7.0, "end") } else { (x + 7.0, "start") };
    let marks = html! {
        @for player in Player::BOTH { (wall(player, &path(player))) }
        path d={ "M" (x) " " (y) "V0m-4 7l4-7l4 7" } fill="none" stroke="currentColor" stroke-width="2" {}
        (text(beside, 10.0, anchor, &format!("mean {}", foot.value)))
        @if heat > 0.0 { (text(beside, 26.0, anchor, &format!("t = {}", foot.temperature))) }
    };
    axes.panel(title, &marks)
}

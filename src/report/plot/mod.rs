//! Plots of a rung's results, as SVG.

mod automatic;
mod axes;
mod chosen;
mod figure;
mod frame;
mod heat;
mod palette;
mod series;
mod thermograph;
mod variable;

use hashbrown::HashSet;

pub use self::figure::Figure;
use self::frame::Frame;
use crate::store::{Results, Table};

/// The most plots that a rung gets without asking.
pub const AUTOMATIC: usize = 40;

#[derive(Default)]
pub struct Plots {
    /// Those that the spec asks for, then the automatic ones.
    pub figures: Vec<Figure>,
    /// Why a `[plot.NAME]` was not drawn.
    pub problems: Vec<String>,
    /// Whether the data suggests more than `AUTOMATIC`.
    pub more: bool,
}

fn frame_of(results: &Results, cells: &Frame, table: &Table) -> Frame {
    let of_stat = results.stats.iter().any(|stat| stat.name == table.name);
    if of_stat { cells.of_table(results, table) } else { Frame::of_cells(&results.summary).of_table(results, table) }
}

pub fn plots(results: &Results) -> Plots {
    let mut plots = Plots::default();
    let [cells, summary] = [&results.cells, &results.summary].map(Frame::of_cells);
    for plot in &results.plots {
        match chosen::draw(plot, results, &cells) {
            Ok(figure) => plots.figures.push(figure),
            Err(why) => plots.problems.push(format!("[plot.{}] is not drawn: {why}", plot.name)),
        }
    }

    let measures = [(&results.stats, &results.cells, &cells), (&results.summaries, &results.summary, &summary)];
    let columns = measures.into_iter().flat_map(|(measures, table, frame)| {
        let scalars = measures.iter().filter(|measure| measure.fields().is_none());
        scalars.flat_map(|measure| table.columns_of(measure)).filter_map(|column| automatic::of_column(frame, column))
    });
    let tables = results.tables.iter().flat_map(|table| automatic::of_table(frame_of(results, &cells, table), table));
    let mut pictures = HashSet::new();
    let suggested = automatic::of_predictions(results, &cells, AUTOMATIC + 1).into_iter().chain(columns).chain(tables);
    let mut suggested = suggested.filter(|figure| pictures.insert(blake3::hash(figure.picture().as_bytes())));
    let mut taken: Vec<_> = suggested.by_ref().take(AUTOMATIC).collect();
    // Narrow figures sit side by side, so they go first.
    taken.sort_by_key(|figure| figure.width > 620.0);
    plots.figures.extend(taken);
    plots.more = suggested.next().is_some();

    let mut names = HashSet::new();
    for figure in &mut plots.figures {
        while !names.insert(figure.name.clone()) {
            figure.name += ".auto";
        }
    }
    plots
}

//! The rows that a plot is drawn from, and the kind of plot that suits a choice of their variables.

use super::figure::Figure;
use super::heat::{Heat, SIDE};
use super::palette::STYLES;
use super::series::{Mark, Series};
use super::variable::{Variable, tell_apart};
use crate::report::phrases::counted;
use crate::store::{Column, Results, Table};

/// A plot reads no more rows than this.
pub const ROWS: usize = 2_000_000;

#[derive(Clone)]
pub struct Frame {
    /// Its rows of the table or of the list's items.
    pub rows: Vec<usize>,
    /// The parameters that are needed to tell the rows' cells apart.
    pub axes: Vec<Variable>,
    /// How many rows there are, read or not.
    all: usize,
}

impl Frame {
    /// The rows of `cells` or `summary`.
    pub fn of_cells(table: &Table) -> Self {
        let rows: Vec<_> = (0..table.rows.min(ROWS)).collect();
        let varied = table.key_columns().iter().filter(|column| !column.is_constant());
        let mut axes: Vec<_> = varied.map(|column| Variable::axis(column, &rows)).collect();
        // Where k = n - 3, only n is an axis.
        for place in (0..axes.len()).rev() {
            let axis = axes.remove(place);
            if !tell_apart(&axes, rows.len()) {
                axes.insert(place, axis);
            }
        }
        Self { rows, axes, all: table.rows }
    }

    /// The rows that each of its cells has in some other table.
    fn within(&self, spans: impl Iterator<Item = std::ops::Range<usize>> + Clone) -> (Self, Vec<usize>) {
        let owned = spans.clone().enumerate().flat_map(|(cell, span)| span.map(move |row| (cell, row)));
        let (cells, rows): (Vec<_>, Vec<_>) = owned.take(ROWS).unzip();
        let axes = self.axes.iter().map(|axis| axis.at(&cells)).collect();
        (Self { rows, axes, all: spans.map(|span| span.len()).sum() }, cells)
    }

    /// The rows of a statistic or summary that is a table.
    pub fn of_table(&self, results: &Results, table: &Table) -> Self {
        let starts = results.table_starts(&table.name);
        self.within(starts.windows(2).take(self.rows.len()).map(|ends| ends[0]..ends[1])).0
    }

    /// The items of a column of lists, and the place of each in its list.
    pub fn of_items(&self, lists: &Column) -> Option<(Self, Column, Variable)> {
        let items = self.rows.iter().find_map(|row| lists.items(*row))?.0;
        let spans: Vec<_> = self.rows.iter().map(|row| lists.items(*row).map_or(0..0, |list| list.1)).collect();
        let (frame, cells) = self.within(spans.iter().cloned());
        let index = Variable::index(frame.rows.iter().zip(cells).map(|(row, cell)| row - spans[cell].start));
        Some((frame, items, index))
    }

    /// The same rows, with no regard to their cells.
    pub fn pooled(&self) -> Self {
        Self { axes: Vec::new(), ..self.clone() }
    }

    pub fn variable(&self, column: &Column) -> Variable {
        let axis = self.axes.iter().find(|axis| axis.name == column.name);
        axis.cloned().unwrap_or_else(|| Variable::of(column, &self.rows))
    }

    pub fn joined(&self, parts: &[Variable]) -> Variable {
        Variable::joined(parts, self.rows.len())
    }

    /// What tells the cells apart, beside the variables that a plot already shows.
    pub fn others(&self, shown: &[&Variable]) -> Vec<Variable> {
        self.axes.iter().filter(|axis| shown.iter().all(|one| one.name != axis.name)).cloned().collect()
    }

    /// Whether each row has a tile to itself.
    pub fn tiles(&self, x: &Variable, y: &Variable) -> bool {
        tell_apart(&[self.others(&[x, y]), vec![x.clone(), y.clone()]].concat(), self.rows.len())
    }

    /// The share of a heat map's tiles that would have a row.
    pub fn filling(&self, x: &Variable, y: &Variable) -> f64 {
        self.joined(&[x.clone(), y.clone()]).levels() as f64 / (x.levels() as f64 * y.levels() as f64)
    }

    /// A variable with one level and no name: the short side of a strip of tiles.
    pub fn blank(&self) -> Variable {
        self.joined(&[])
    }

    /// A heat map, with a panel for each combination of the other axes.
    pub fn heat(&self, name: &str, x: &Variable, y: &Variable, colour: &Variable) -> Figure {
        let panel = self.joined(&self.others(&[x, y]));
        self.heat_in(&panel, name, [x, y, colour])
    }

    pub fn heat_in(&self, panel: &Variable, name: &str, [x, y, colour]: [&Variable; 3]) -> Figure {
        self.noted(Heat { x, y, colour, panel }.draw().finish(name, &caption(colour, &[y, x])))
    }

    /// `y` against `x`, with a panel for each combination of the other axes.
    pub fn series(&self, name: &str, x: &Variable, y: &Variable, colour: Option<&Variable>, mark: Mark) -> Figure {
        let shown: Vec<_> = [x, y].into_iter().chain(colour).collect();
        let panel = self.joined(&self.others(&shown));
        let mark = if colour.is_some_and(|colour| colour.levels() > STYLES.len()) { Mark::Points } else { mark };
        self.series_in(name, &Series { x, y, colour, panel: &panel, mark })
    }

    pub fn series_in(&self, name: &str, series: &Series<'_>) -> Figure {
        let by: Vec<_> = [series.x].into_iter().chain(series.colour).collect();
        self.noted(series.draw().finish(name, &caption(series.y, &by)))
    }

    /// A statistic or a verdict over the cells, in whichever way suits their axes.
    pub fn over_cells(&self, name: &str, value: &Variable) -> Option<Figure> {
        let mut ranked: Vec<_> = self.axes.iter().enumerate().collect();
        ranked.sort_by_key(|(_, axis)| (std::cmp::Reverse(axis.levels()), !axis.is_number()));
        let cell = match ranked[..] {
            [] => return None,
            [(_, only)] => only.clone(),
            [(a, long), (b, short), ..] => {
                let (y, x) = if a < b { (long, short) } else { (short, long) };
                if value.is_number() && long.is_number() && long.levels() > 64 && short.levels() <= STYLES.len() {
                    return Some(self.series(name, long, value, Some(short), Mark::Line));
                }
                // A few hand-picked cases are a list, not a grid.
                if self.rows.len() > 40 || self.filling(x, y) > 0.35 {
                    return Some(self.heat(name, x, y, value));
                }
                self.joined(&self.axes)
            }
        };
        let blank = self.blank();
        Some(match (value.is_number() || cell.levels() > SIDE, cell.is_number()) {
            (true, _) => {
                let mark = if value.is_number() { Mark::Line } else { Mark::Points };
                self.series_in(name, &Series { x: &cell, y: value, colour: None, panel: &blank, mark })
            }
            (false, true) => self.heat_in(&blank, name, [&cell, &blank, value]),
            (false, false) => self.heat_in(&blank, name, [&blank, &cell, value]),
        })
    }

    fn noted(&self, mut figure: Figure) -> Figure {
        let [read, all] = [self.rows.len(), self.all].map(|rows| counted(rows, "row"));
        figure.notes.extend((self.rows.len() < self.all).then(|| format!("It reads the first {read} of {all}.")));
        figure
    }
}

fn caption(value: &Variable, by: &[&Variable]) -> String {
    let by = by.iter().filter(|axis| !axis.name.is_empty() || axis.levels() > 1);
    let names: Vec<_> = by.map(|axis| if axis.name.is_empty() { "cell" } else { &axis.name }).collect();
    if names.is_empty() { value.name.clone() } else { format!("{} by {}", value.name, names.join(" and ")) }
}

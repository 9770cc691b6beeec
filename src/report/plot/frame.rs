//! The rows that a plot is drawn from, and the kind of plot that suits a choice of their variables.

use std::ops::Range;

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
    /// Each row's cell, named by every parameter that varies.
    pub cell: Variable,
    /// Each row's place among those of its cell.
    pub index: Variable,
    /// Whether some parameter varies that is not an axis.
    implied: bool,
    /// How many rows there are, read or not.
    all: usize,
}

impl Frame {
    /// The rows of `cells` or `summary`.
    pub fn of_cells(table: &Table) -> Self {
        let rows: Vec<_> = (0..table.rows.min(ROWS)).collect();
        let varied = table.key_columns().iter().filter(|column| !column.is_constant());
        let mut axes: Vec<_> = varied.map(|column| Variable::axis(column, &rows)).collect();
        let (cell, varied) = (Variable::joined(&axes, rows.len()), axes.len());
        // Where k = n - 3, only n is an axis.
        for place in (0..axes.len()).rev() {
            let axis = axes.remove(place);
            if !tell_apart(&axes, rows.len()) {
                axes.insert(place, axis);
            }
        }
        Self {
            cell,
            index: Variable::index(rows.iter().map(|_| 0)),
            implied: axes.len() < varied,
            rows,
            axes,
            all: table.rows,
        }
    }

    /// The rows that each of its cells has in some other table.
    fn within(&self, spans: &[Range<usize>]) -> Self {
        let owned = spans.iter().cloned().enumerate().flat_map(|(cell, span)| span.map(move |row| (cell, row)));
        let (cells, rows): (Vec<_>, Vec<_>) = owned.take(ROWS).unzip();
        Self {
            axes: self.axes.iter().map(|axis| axis.at(&cells)).collect(),
            cell: self.cell.at(&cells),
            index: Variable::index(rows.iter().zip(&cells).map(|(row, cell)| row - spans[*cell].start)),
            implied: self.implied,
            all: spans.iter().map(Range::len).sum(),
            rows,
        }
    }

    /// The rows of a statistic or summary that is a table.
    pub fn of_table(&self, results: &Results, table: &Table) -> Self {
        let starts = results.table_starts(&table.name);
        self.within(&starts.windows(2).take(self.rows.len()).map(|ends| ends[0]..ends[1]).collect::<Vec<_>>())
    }

    /// The items of a column of lists.
    pub fn of_items(&self, lists: &Column) -> Option<(Self, Column)> {
        let items = self.rows.iter().find_map(|row| lists.items(*row))?.0;
        let spans: Vec<_> = self.rows.iter().map(|row| lists.items(*row).map_or(0..0, |list| list.1)).collect();
        Some((self.within(&spans), items))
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

    /// A panel for each combination of the axes that a plot does not show.
    fn panels(&self, shown: &[&Variable]) -> Variable {
        let others = self.others(shown);
        if !others.is_empty() && others.len() == self.axes.len() { self.cell.clone() } else { self.joined(&others) }
    }

    /// Whether each row has a tile to itself.
    pub fn tiles(&self, x: &Variable, y: &Variable) -> bool {
        tell_apart(&[self.others(&[x, y]), vec![x.clone(), y.clone()]].concat(), self.rows.len())
    }

    /// Whether enough pairs of their levels occur for a heat map. In a triangle, half do.
    pub fn is_grid(&self, x: &Variable, y: &Variable) -> bool {
        self.joined(&[x.clone(), y.clone()]).levels() as f64 > 0.45 * x.levels() as f64 * y.levels() as f64
    }

    /// A variable with one level and no name: the short side of a strip of tiles.
    pub fn blank(&self) -> Variable {
        self.joined(&[])
    }

    pub fn heat(&self, name: &str, x: &Variable, y: &Variable, colour: &Variable) -> Figure {
        self.heat_in(&self.panels(&[x, y]), name, [x, y, colour])
    }

    pub fn heat_in(&self, panel: &Variable, name: &str, [x, y, colour]: [&Variable; 3]) -> Figure {
        self.noted(Heat { x, y, colour, panel }.draw().finish(name, &caption(colour, &[y, x])))
    }

    pub fn series(&self, name: &str, x: &Variable, y: &Variable, colour: Option<&Variable>, mark: Mark) -> Figure {
        let shown: Vec<_> = [x, y].into_iter().chain(colour).collect();
        self.series_in(name, &Series { x, y, colour, panel: &self.panels(&shown), mark })
    }

    fn series_in(&self, name: &str, series: &Series<'_>) -> Figure {
        let by: Vec<_> = [series.x].into_iter().chain(series.colour).collect();
        self.noted(series.draw().finish(name, &caption(series.y, &by)))
    }

    /// A statistic or a verdict over the cells, in whichever way suits their axes.
    pub fn over_cells(&self, name: &str, value: &Variable) -> Option<Figure> {
        let mut ranked: Vec<_> = self.axes.iter().enumerate().collect();
        ranked.sort_by_key(|(_, axis)| (std::cmp::Reverse(axis.levels()), !axis.is_number()));
        let cell = match ranked[..] {
            [] => return None,
            [(_, only)] if self.implied && !only.is_number() => self.cell.clone(),
            [(_, only)] => only.clone(),
            [(a, long), (b, short), ..] => {
                let (y, x) = if a < b { (long, short) } else { (short, long) };
                if value.is_number() && long.is_number() && long.levels() > 64 && short.levels() <= STYLES.len() {
                    return Some(self.series(name, long, value, Some(short), Mark::Line));
                }
                // A few hand-picked cases are a list, not a grid.
                if self.rows.len() > 40 || self.is_grid(x, y) {
                    return Some(self.heat(name, x, y, value));
                }
                self.cell.clone()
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

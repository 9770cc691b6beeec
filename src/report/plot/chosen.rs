//! The plot that a `[plot.NAME]` asks for. What it leaves unsaid is chosen as for an automatic plot.

use super::automatic::{of_column, of_many_values, of_table, verdicts};
use super::figure::Figure;
use super::frame::Frame;
use super::series::Mark;
use super::variable::{Variable, tell_apart};
use crate::data::Type;
use crate::store::{Column, Plot, Results, Table};

struct Source<'a> {
    results: &'a Results,
    table: &'a Table,
    frame: Frame,
    is_cells: bool,
}

/// The figure, or why there is none.
pub fn draw(plot: &Plot, results: &Results, cells: &Frame) -> Result<Figure, String> {
    let source = match plot.table.as_deref().map(|name| (name, results.table(name))) {
        None | Some(("cells", None)) => Source { results, table: &results.cells, frame: cells.clone(), is_cells: true },
        Some((_, Some(table))) => {
            Source { results, table, frame: super::frame_of(results, cells, table), is_cells: false }
        }
        // A list is a table of one column.
        Some((name, None)) if results.cells.column(name).is_some() && plot.y.is_none() => {
            return draw(&Plot { table: None, y: plot.table.clone(), ..plot.clone() }, results, cells);
        }
        Some((name, None)) => {
            let tables = ["cells"].into_iter().chain(results.tables.iter().map(|table| table.name.as_str()));
            return Err(format!("there is no table `{name}`; write one of {}", tables.collect::<Vec<_>>().join(", ")));
        }
    };
    if source.frame.rows.is_empty() {
        return Err("its table has no rows".into());
    }
    let figure = source.draw(plot)?.ok_or("it has nothing that varies; name both `x` and `y`")?;
    Ok(Figure { name: plot.name.clone(), caption: format!("{}: {}", plot.name, figure.caption), ..figure })
}

impl Source<'_> {
    fn fields(&self) -> &[Column] {
        &self.table.columns[self.table.keys..self.table.columns.len() - usize::from(self.is_cells)]
    }

    /// A column, or for the cells also a prediction's verdicts.
    fn variable(&self, name: &str) -> Result<Variable, String> {
        if let Some(column) = self.table.column(name) {
            return Ok(self.frame.variable(column));
        }
        let mut predictions = self.results.verdicts_by_cell().filter(|_| self.is_cells);
        match predictions.find(|(score, _)| score.wording.name == name) {
            Some((_, held)) => Ok(verdicts(name, &[(name, held)], self.frame.rows.len())),
            None => {
                let names: Vec<_> = self.table.columns.iter().take(40).map(|column| column.name.as_str()).collect();
                Err(format!("`{}` has no column `{name}`; write one of {}", self.table.name, names.join(", ")))
            }
        }
    }

    fn draw(&self, plot: &Plot) -> Result<Option<Figure>, String> {
        let (frame, name) = (&self.frame, plot.name.as_str());
        let whole =
            plot.y.as_ref().and_then(|y| self.table.column(y)).filter(|_| plot.x.is_none() && plot.colour.is_none());
        match whole.map(|column| (column, column.ty.content())) {
            Some((column, Type::Game | Type::List(_))) if self.is_cells => return Ok(of_column(frame, column)),
            Some((column, Type::Game)) => return Ok(of_many_values(&column.name, frame, column, false)),
            _ => {}
        }
        let [x, y, colour] =
            [&plot.x, &plot.y, &plot.colour].map(|name| name.as_ref().map(|name| self.variable(name)).transpose());
        let (x, y, colour) = (x?, y?, colour?);
        match (&x, &y, &colour) {
            (None, None, None) if !self.is_cells => return Ok(of_table(frame.clone(), self.table).next()),
            (None, None, None) => return Ok(self.fields().iter().find_map(|column| of_column(frame, column))),
            (None, None, Some(colour)) if self.is_cells && !self.is_parameter(colour) => {
                return Ok(frame.over_cells(name, colour));
            }
            _ => {}
        }
        let Some(x) = x.or_else(|| self.spare(&[&y, &colour], false)) else { return Ok(None) };
        let wants_number = colour.as_ref().is_none_or(|colour| self.is_parameter(colour));
        let y = y.or_else(|| self.spare(&[&Some(x.clone()), &colour], wants_number));
        let y = y.unwrap_or_else(|| frame.blank());
        let is_grid = self.is_parameter(&y) || y.levels() == 1 && y.name.is_empty();
        let colour = colour.or_else(|| self.spare(&[&Some(x.clone()), &Some(y.clone())], true).filter(|_| is_grid));

        let shown: Vec<_> = [&x].into_iter().chain(&colour).collect();
        let keys = [frame.others(&shown), shown.iter().copied().cloned().collect()].concat();
        let is_function = tell_apart(&keys, frame.rows.len());
        let is_dense = || !self.is_cells && !frame.tiles(&x, &frame.blank()) && frame.is_grid(&x, &y);
        Ok(Some(match &colour {
            Some(colour) if !self.is_parameter(colour) && (is_grid || is_dense()) && frame.tiles(&x, &y) => {
                frame.heat(name, &x, &y, colour)
            }
            _ if self.is_parameter(&x)
                && is_function
                && colour.as_ref().is_none_or(|colour| self.is_parameter(colour)) =>
            {
                frame.series(name, &x, &y, colour.as_ref(), if y.is_number() { Mark::Line } else { Mark::Points })
            }
            // One statistic against another compares the cells, so they share a panel.
            _ if self.is_cells && !self.is_parameter(&x) => {
                frame.pooled().series(name, &x, &y, colour.as_ref(), Mark::Points)
            }
            _ => frame.series(name, &x, &y, colour.as_ref(), if self.is_cells { Mark::Points } else { Mark::Bars }),
        }))
    }

    fn is_parameter(&self, variable: &Variable) -> bool {
        self.table.key_columns().iter().any(|key| key.name == variable.name)
    }

    /// Something that is not yet `taken`: a numeric field if `measured`, and otherwise an axis or a table's field.
    fn spare(&self, taken: &[&Option<Variable>], measured: bool) -> Option<Variable> {
        let taken: Vec<_> = taken.iter().copied().flatten().collect();
        if self.is_cells && !measured {
            return self.frame.others(&taken).into_iter().rev().max_by_key(Variable::levels);
        }
        let mut free = self.fields().iter().filter(|field| taken.iter().all(|one| one.name != field.name));
        free.find(|field| !measured || field.is_numeric()).map(|field| self.frame.variable(field))
    }
}

//! The plots that the data suggests.

use super::figure::Figure;
use super::frame::Frame;
use super::palette::TINTS;
use super::series::{BARS, Mark};
use super::thermograph::thermographs;
use super::variable::{Kind, Variable, tell_apart};
use crate::data::Type;
use crate::report::phrases::verdict;
use crate::store::{Column, Results, Table};

/// A variable with the verdict in each cell, for predictions of which no two cover the same cell.
pub fn verdicts(name: &str, predictions: &[(&str, Vec<Option<Option<bool>>>)], cells: usize) -> Variable {
    const VERDICTS: [Option<bool>; 3] = [Some(true), Some(false), None];
    let code = |cell: usize| {
        predictions.iter().zip(0..).find_map(|((_, verdicts), place)| {
            Some(3 * place + VERDICTS.iter().position(|held| Some(*held) == verdicts[cell])? as u32)
        })
    };
    let names: Vec<_> = predictions
        .iter()
        .map(|one| if predictions.len() > 1 { format!("{} ", one.0) } else { String::new() })
        .collect();
    let label = move |level: usize| format!("{}{}", names[level / 3], verdict(VERDICTS[level % 3]));
    Variable::labelled(name, Kind::Verdict, (0..cells).map(code).collect(), 3 * predictions.len(), label)
}

/// One map of all the predictions if they share out the cells among them, and otherwise a map of each.
pub fn of_predictions(results: &Results, cells: &Frame, most: usize) -> Vec<Figure> {
    let all = results.verdicts_by_cell().take(most).map(|(score, verdicts)| (score.wording.name.as_str(), verdicts));
    let all: Vec<_> = all.filter(|(_, verdicts)| verdicts.iter().any(Option::is_some)).collect();
    let count = cells.rows.len();
    let apart = || (0..count).all(|cell| all.iter().filter(|(_, verdicts)| verdicts[cell].is_some()).count() < 2);
    if (2..=TINTS.len()).contains(&all.len()) && count <= 400 && apart() {
        return cells.over_cells("predict", &verdicts("predictions", &all, count)).into_iter().collect();
    }
    let own = |one: &[(&str, _)]| cells.over_cells(&format!("predict.{}", one[0].0), &verdicts(one[0].0, one, count));
    all.chunks(1).filter_map(own).collect()
}

/// Whether its values are worth a colour or a place on an axis.
fn is_telling(column: &Column, variable: impl FnOnce() -> Variable) -> Option<Variable> {
    let scalar = matches!(column.ty.content(), Type::Bool | Type::Int | Type::Fraction | Type::Text | Type::Word);
    let variable = (scalar && !column.is_constant()).then(variable)?;
    (variable.varies() && (variable.is_number() || variable.levels() <= TINTS.len())).then_some(variable)
}

/// A column of `cells` or `summary`.
pub fn of_column(cells: &Frame, column: &Column) -> Option<Figure> {
    match column.ty.content() {
        Type::Game => {
            let cell = &cells.cell;
            of_values(
                &column.name,
                cells.rows.iter().filter_map(|row| Some((cell.text(*row), column.str(*row)?))),
                false,
            )
        }
        Type::List(_) => of_lists(cells, column),
        _ => cells.over_cells(&column.name, &is_telling(column, || cells.variable(column))?),
    }
}

fn of_values<'a>(name: &str, values: impl Iterator<Item = (String, &'a str)>, hot_only: bool) -> Option<Figure> {
    let drawing = thermographs(values, hot_only);
    (!drawing.panels.is_empty()).then(|| drawing.finish(name, &format!("{name}: thermographs")))
}

pub fn of_many_values(name: &str, frame: &Frame, column: &Column, hot_only: bool) -> Option<Figure> {
    of_values(name, frame.rows.iter().filter_map(|row| Some((String::new(), column.str(*row)?))), hot_only)
}

/// Numbers by their place in the list, pairs of numbers as points, or values as thermographs.
fn of_lists(cells: &Frame, lists: &Column) -> Option<Figure> {
    let (frame, items) = cells.of_items(lists)?;
    let (name, index) = (&lists.name, &frame.index);
    match items.ty.content() {
        Type::Game => of_many_values(name, &frame, &items, true),
        _ if index.levels() < 3 => None,
        Type::Int | Type::Fraction => Some(frame.series(name, index, &frame.variable(&items), None, Mark::Bars)),
        Type::List(item) if matches!(item.content(), Type::Int | Type::Fraction) => {
            let numbers = items.items(frame.rows[0])?.0;
            let start = |row: &usize| items.items(*row).filter(|pair| pair.1.len() == 2).map(|pair| pair.1.start);
            let starts: Vec<_> = frame.rows.iter().map(start).collect::<Option<_>>()?;
            let [x, y] = [0, 1].map(|part| {
                let rows: Vec<_> = starts.iter().map(|start| start + part).collect();
                Variable::of(&numbers, &rows).named(format!("{name}[i][{part}]"))
            });
            Some(frame.series(name, &x, &y, None, Mark::Points))
        }
        _ => None,
    }
}

/// A tally's counts, or else each field against the leading ones.
pub fn of_table<'a>(frame: Frame, table: &'a Table) -> Box<dyn Iterator<Item = Figure> + 'a> {
    let within = move |figure: Figure| Figure { caption: format!("{}: {}", table.name, figure.caption), ..figure };
    let fields = &table.columns[table.keys..];
    if table.rows == 0 {
        return Box::new(std::iter::empty());
    }
    if let [keys @ .., count] = fields
        && count.name == "count"
        && count.is_numeric()
        && !keys.is_empty()
        && let Some(figure) = of_tally(&table.name, &frame, keys, count)
    {
        let values = keys.iter().filter(|key| *key.ty.content() == Type::Game);
        let values =
            values.filter_map(move |key| of_many_values(&format!("{}.{}", table.name, key.name), &frame, key, true));
        return Box::new(std::iter::once(within(figure)).chain(values));
    }
    let keys = leading(&frame, fields);
    let x = keys.last().cloned().unwrap_or_else(|| frame.index.clone().named("row"));
    Box::new(fields.iter().enumerate().filter_map(move |(place, field)| {
        let name = format!("{}.{}", table.name, field.name);
        if *field.ty.content() == Type::Game {
            return of_many_values(&name, &frame, field, true);
        }
        let value = is_telling(field, || frame.variable(field)).filter(|_| place >= keys.len() && x.varies())?;
        let blank = frame.blank();
        Some(within(match &keys[..] {
            [y, x] => frame.heat(&name, x, y, &value),
            _ if value.is_number() => frame.series(&name, &x, &value, None, Mark::Bars),
            [x] if x.is_number() && x.levels() <= 100 && frame.tiles(x, &blank) => {
                frame.heat_in(&blank, &name, [x, &frame.cell, &value])
            }
            [x] if x.is_number() => frame.series(&name, x, &value, None, Mark::Points),
            _ => return None,
        }))
    }))
}

/// The fields that the others are plotted against: the first two if they make a grid, or the first, or none.
fn leading(frame: &Frame, fields: &[Column]) -> Vec<Variable> {
    let [first, second, rest @ ..] = fields else { return Vec::new() };
    let first = frame.variable(first);
    let is_key = frame.tiles(&first, &frame.blank());
    if !is_key && !rest.is_empty() && first.is_number() && second.is_numeric() {
        let second = frame.variable(second);
        if frame.tiles(&first, &second) && frame.is_grid(&first, &second) {
            return vec![first, second];
        }
    }
    if first.is_number() || is_key && first.levels() <= BARS { vec![first] } else { Vec::new() }
}

fn of_tally(name: &str, frame: &Frame, keys: &[Column], count: &Column) -> Option<Figure> {
    let keys: Vec<_> = keys.iter().map(|key| Variable::axis(key, &frame.rows)).collect();
    let count = frame.variable(count);
    if !tell_apart(&[&frame.axes[..], &keys].concat(), count.rows()) {
        return None;
    }
    Some(match &keys[..] {
        [x] => frame.series(name, x, &count, None, Mark::Bars),
        [y, x] => frame.heat(name, x, y, &count),
        _ => {
            let x = frame.joined(&keys).named("combination");
            frame.series(name, &x, &count, None, Mark::Bars)
        }
    })
}

//! Lays a run's findings out as tables.

use std::iter::repeat_n;
use std::sync::Arc;

use super::results::{ERROR, describe_failures, record_fields, starts_of};
use super::score::{Breach, Count, Marks, Score, Standing};
use super::table::{Column, Table, builder::Builder};
use super::{Failure, Findings, Measure, Parameter, Result, Results, Scoring, Statistic};
use crate::data::{Packed, Token, Tokens, Type, Value};
use crate::limits::memory;

/// The broken or failed cells that a score describes one by one.
const MOST_DESCRIBED: usize = 100;

/// For each prediction, the standing of each of its verdicts. It is empty for results that are not stored.
pub type Standings = [Vec<Standing>];

impl Results {
    /// The results of a run that is only printed. Its verdicts have no standing.
    pub fn unstored(findings: &Findings) -> Result<Self> {
        Self::tabulate(findings, &[])
    }

    pub(super) fn tabulate(findings: &Findings, standings: &Standings) -> Result<Self> {
        let outline = &findings.outline;
        let mut tables = Vec::new();
        let cells = measured("cells", outline.identities.len(), &outline.parameters, &findings.stats, &mut tables)?;
        let summary = measured("summary", 1, &[], &findings.summaries, &mut tables)?;
        let scores = outline.claims.iter().zip(&findings.scorings).enumerate().map(|(place, (claim, scoring))| {
            Score::new(claim.into(), marks(scoring, standings.get(place).map_or(&[], Vec::as_slice), &cells))
        });
        let printed = |value: &Packed| Column::build("", &value.value().ty(), 1, [Some(value)].into_iter()).text(0);
        Ok(Self {
            rung: outline.rung.clone(),
            heading: outline.into(),
            spec: Some(outline.spec.clone()),
            plots: outline.plots.clone(),
            defaults: outline.defaults.iter().map(|(name, value)| (name.clone(), printed(value))).collect(),
            stats: findings.stats.iter().map(Statistic::from).collect(),
            summaries: findings.summaries.iter().map(Statistic::from).collect(),
            scoreboard: scores.collect(),
            verdicts: verdicts(findings, standings)?,
            cells,
            summary,
            tables,
            kept: Vec::new(),
        })
    }
}

impl From<&Measure> for Statistic {
    fn from(measure: &Measure) -> Self {
        Self { name: measure.name.clone(), ty: measure.ty.clone(), definition: measure.definition.to_string() }
    }
}

/// Asks for the memory of a large table. A small one is always made, so that it can say which cells ran out.
fn afford(rows: usize, columns: usize, packed_bytes: usize) -> Result<()> {
    let bytes = 8 * rows as u64 * columns as u64 + 4 * packed_bytes as u64;
    Ok(if bytes > 16 << 20 { memory::afford(bytes) } else { Ok(()) }?)
}

/// The parameters' columns, for rows that each belong to a cell or to none.
fn keys(parameters: &[Parameter], rows: usize, cells: &(impl Iterator<Item = Option<usize>> + Clone)) -> Vec<Column> {
    let column = |parameter: &Parameter| {
        let mut column =
            Column::build(&parameter.name, &parameter.ty, rows, cells.clone().map(|cell| parameter.values.get(cell?)));
        column.rounded |= parameter.is_digits;
        column
    };
    parameters.iter().map(column).collect()
}

/// The table `cells` or `summary`. Measures that are tables themselves go in `tables`.
fn measured(
    name: &str,
    rows: usize,
    parameters: &[Parameter],
    measures: &[Measure],
    tables: &mut Vec<Table>,
) -> Result<Table> {
    afford(rows, parameters.len(), 0)?;
    let mut columns = keys(parameters, rows, &(0..rows).map(Some));
    let none = Packed::default();
    for measure in measures {
        let statistic = Statistic::from(measure);
        let values = measure.values.iter().map(|value| value.as_ref().unwrap_or(&none));
        let (layout, bytes) = (statistic.columns(), values.clone().map(|value| value.bytes().len()).sum::<usize>());
        // The items of lists are counted only as they are added, and Parquet encodes a whole list at a time.
        let has_lists = layout.iter().any(|(_, ty)| ty.mentions(&|ty| matches!(ty, Type::List(_))));
        afford(rows, layout.len(), if has_lists { 3 * bytes } else { bytes })?;
        let mut builders: Vec<_> = layout.iter().map(|(_, ty)| Builder::new(ty, rows)).collect();
        if let Some(fields) = statistic.table_columns(&columns[..parameters.len()]) {
            tables.push(own_table(&measure.name, &columns[..parameters.len()], &fields, values, &mut builders[0])?);
        } else {
            values.for_each(|value| spread(&measure.ty, &mut value.tokens(), &mut builders.iter_mut()));
        }
        columns.extend(builders.into_iter().zip(&layout).map(|(builder, (name, _))| builder.finish(name)));
    }
    let failures = |row: usize| {
        measures.iter().filter_map(move |measure| Some((measure.name.as_str(), &**measure.values[row].as_ref().err()?)))
    };
    columns.push(if measures.iter().flat_map(|measure| &measure.values).any(Result::is_err) {
        Column::of_text(ERROR, (0..rows).map(|row| describe_failures(failures(row))))
    } else {
        Column::of_no_text(ERROR, rows)
    });
    Ok(Table { name: name.to_owned(), rows, keys: parameters.len(), columns })
}

/// Deals a datum out to its columns, of which a record has one for each field.
fn spread(ty: &Type, tokens: &mut Tokens<'_>, builders: &mut std::slice::IterMut<'_, Builder>) {
    let Some(fields) = record_fields(ty) else { return builders.take(1).for_each(|builder| builder.push(tokens)) };
    if tokens.token() == Token::None {
        fields.iter().for_each(|(_, ty)| spread(ty, &mut Packed::default().tokens(), builders));
    } else {
        fields.iter().for_each(|(_, ty)| spread(ty, tokens, builders));
    }
}

/// The table of one measure. Each cell's number of rows goes to `counts`.
fn own_table<'a>(
    name: &str,
    keys: &[Column],
    fields: &[(String, Type)],
    values: impl Iterator<Item = &'a Packed> + Clone,
    counts: &mut Builder,
) -> Result<Table> {
    let len = |value: &Packed| if let Token::List(len) = value.tokens().token() { Some(len) } else { None };
    let starts: Arc<[usize]> = starts_of(values.clone().map(|value| len(value).unwrap_or(0))).into();
    let mut columns: Vec<_> = keys.iter().map(|key| key.repeated(&starts)).collect();
    let rows = starts[starts.len() - 1];
    afford(rows, fields.len(), 0)?;
    let mut builders: Vec<_> = fields.iter().map(|(_, ty)| Builder::new(ty, rows)).collect();
    for value in values {
        counts.push(&mut Packed::from(&Value::from(len(value).map(|len| len as i64))).tokens());
        let mut tokens = value.tokens();
        tokens.token();
        for _ in 0..len(value).unwrap_or(0) {
            match tokens.token() {
                Token::None => builders.iter_mut().for_each(Builder::push_none),
                _ => builders.iter_mut().for_each(|builder| builder.push(&mut tokens)),
            }
        }
    }
    columns.extend(builders.into_iter().zip(fields).map(|(builder, (name, _))| builder.finish(name)));
    Ok(Table { name: name.to_owned(), rows, keys: keys.len(), columns })
}

fn verdicts(findings: &Findings, standings: &Standings) -> Result<Table> {
    let (outline, all) = (&findings.outline, findings.scorings.iter().flat_map(|scoring| &scoring.verdicts));
    let rows = findings.scorings.iter().map(|scoring| scoring.verdicts.len()).sum();
    afford(rows, outline.parameters.len() + 4, 0)?;
    let names = outline.claims.iter().zip(&findings.scorings);
    let names = names.flat_map(|(claim, scoring)| repeat_n(Some(&claim.name), scoring.verdicts.len()));
    let mut columns = vec![Column::of_text("prediction", names)];
    columns.extend(keys(&outline.parameters, rows, &all.clone().map(|verdict| verdict.cell)));
    let truths = [false, true].map(|truth| Packed::from(&Value::Bool(truth)));
    let held = all.map(|verdict| verdict.held.map(|held| &truths[usize::from(held)]));
    columns.push(Column::build("held", &Type::Bool, rows, held));
    let standings = standings.iter().flatten().map(|standing| Some(standing.name()));
    columns.push(Column::of_text("standing", standings.chain(std::iter::repeat(None)).take(rows)));
    Ok(Table { name: "predictions".into(), rows, keys: 1 + outline.parameters.len(), columns })
}

fn marks(scoring: &Scoring, standings: &[Standing], cells: &Table) -> Marks {
    let mut marks = Marks::default();
    let mut counts = Standing::ALL.map(Some).map(|standing| Count { standing, ..Count::default() }).to_vec();
    counts.push(Count::default());
    for (place, verdict) in scoring.verdicts.iter().enumerate() {
        let standing = standings.get(place).copied();
        let count = &mut counts[standing.map_or(Standing::ALL.len(), |standing| standing as usize)];
        match verdict.held {
            Some(true) => count.held += 1,
            Some(false) => count.broken += 1,
            None => count.untested += 1,
        }
        let cell = || verdict.cell.map(|cell| cells.label(cell)).unwrap_or_default();
        if verdict.held == Some(false) && marks.breaches.len() < MOST_DESCRIBED {
            let evidence = verdict.evidence.as_deref().cloned().unwrap_or_default();
            marks.breaches.push(Breach { cell: cell(), standing, evidence });
        }
        if let Some(error) = verdict.error.as_ref().filter(|_| marks.errors.len() < MOST_DESCRIBED) {
            marks.errors.push(Failure { cell: cell(), error: error.clone() });
        }
    }
    counts.retain(|count| count.cells() > 0);
    Marks { counts, ..marks }
}

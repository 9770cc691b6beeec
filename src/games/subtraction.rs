//! The game `subtraction`.

use std::ops::Range;
use std::sync::Arc;

use super::impartial_columns::{GRUNDY, LOST, PLAY, REMOTENESS, SUSPENSE, heap_of, measure_in, play_of, winning_moves};
use super::{Column, Columns, Declaration, Estimate, Fact, Fallback, Kind, Open, Param, Params, Reader, Setup, Solve};
use crate::data::{Item, Out, Type, Value};
use crate::limits::{Result, Watch};
use crate::theory::impartial::Measure;
use crate::theory::subtraction::{Heaps, Stretch, Subtraction};

pub static SUBTRACTION: Declaration = Declaration {
    name: "subtraction",
    about: "One heap; a move takes any amount in `subtract`. The rows are the heaps from 0 to `upto`, and `at` takes \
            any heap, though `remoteness` and `suspense` are solved for each heap below it. A period is proved once a run of Grundy values as long as the largest amount has come twice.",
    params: &[
        Param {
            name: "subtract",
            about: "The amounts that a move may take.",
            kind: Kind::Other { label: "a list of positive integers", depth: 1, normal: subtraction_set },
            fallback: Fallback::Required,
        },
        Param { name: "upto", about: "The largest heap.", kind: Kind::Int(0, i64::MAX), fallback: Fallback::Required },
        PLAY,
    ],
    rules: &[],
    columns: &[
        Column::new("heap", "The size of the heap.", |_| Type::Int),
        LOST,
        GRUNDY,
        REMOTENESS,
        SUSPENSE,
        winning_moves(|_| Type::list(Type::Int)),
    ],
    facts: &[
        Fact {
            name: "period",
            about: "The least period of the Grundy values, or `None` unless the heaps up to `upto` prove it.",
            ty: |_| Type::optional(Type::Int),
        },
        Fact {
            name: "preperiod",
            about: "The first heap of the periodic part, or `None` unless the period is proved.",
            ty: |_| Type::optional(Type::Int),
        },
    ],
    open: Open::Nothing,
    position: |_| Type::Int,
    example: r#"[params]
upto = 200                        # the rows are the heaps from 0 to this

[grid]
subtract = [[1, 2], [1, 3, 4], [2, 5, 7]]

[stats]
period = "period"                 # None unless these heaps prove it
losing = "rows.list(heap, where=lost and heap < 20)"
"#,
    check: |_| Ok(()),
    lane: None,
    shares: |_, _| false,
    estimate,
    start: |setup| Ok(Box::new(Game::new(setup))),
};

const HEAP: usize = 0;
const WINNING_MOVES: usize = 5;
const PERIOD: usize = 0;

/// The amounts of a subtraction set, distinct and ascending.
pub(super) fn amounts(set: &Value) -> Result<Vec<u64>, String> {
    let Some(items) = set.items() else {
        return Err(format!("a subtraction set is a list of amounts such as [1, 3, 4], not {set}"));
    };
    if items.is_empty() {
        return Err("a subtraction set may not be empty: give at least one amount, as in [1, 3, 4]".into());
    }
    let amount = |item: &Value| match item.int() {
        Some(amount) if amount > 0 => Ok(amount as u64),
        _ => Err(format!("the amounts of a subtraction set must be positive integers, and {item} is not")),
    };
    let mut amounts = items.iter().map(amount).collect::<Result<Vec<_>, _>>()?;
    amounts.sort_unstable();
    amounts.dedup();
    Ok(amounts)
}

fn subtraction_set(set: &Value) -> Result<Value, String> {
    Ok(amounts(set)?.into_iter().map(|amount| amount as i64).collect())
}

fn estimate(lanes: &[Params], wanted: Columns) -> Estimate {
    let (rows, set) = (lanes[0].int("upto") as f64 + 1.0, lanes[0].get("subtract").items().unwrap_or_default());
    let reach = set.last().and_then(Value::int).unwrap_or(0) as f64;
    let measures = f64::from((wanted.0 >> 1).count_ones());
    // Each measure holds six stretches or so. With no column read, only the search for a period runs, and may end early.
    let search = if wanted == Columns::default() && reach < rows { 48.0 * reach } else { 0.0 };
    let bytes = search + measures * (6.0 * 16.0 * (reach + 4096.0)).min(24.0 * rows);
    let nanos = (measures * rows + rows.min(1e4)) * (3.0 + set.len() as f64);
    Estimate { rows: Some(rows), bytes, nanos, is_least: false }
}

struct Game {
    upto: u64,
    /// By measure.
    heaps: [Heaps; 4],
    watch: Arc<Watch>,
}

impl Game {
    fn new(setup: Setup) -> Self {
        let params = &setup.lanes[0];
        let set = params.get("subtract").items().unwrap_or_default();
        let amounts: Arc<[u64]> = set.iter().filter_map(Value::int).map(|amount| amount as u64).collect();
        let heaps = |measure| Heaps::new(Subtraction { amounts: amounts.clone(), measure, play: play_of(params) });
        Self { upto: params.int("upto") as u64, heaps: Measure::ALL.map(heaps), watch: setup.watch }
    }

    /// The numbers that a column other than `heap` is made from.
    fn heaps_for(&self, column: usize) -> &Heaps {
        &self.heaps[measure_in(column) as usize]
    }

    /// Writes a column for `heaps`, whose stand-ins are in `stretch` from `first` on.
    fn write(&self, column: usize, heaps: Range<u64>, first: u64, stretch: &Stretch, out: &mut Out<'_>) -> Result<()> {
        if column != WINNING_MOVES {
            out.words(&stretch.from(first)[..(heaps.end - heaps.start) as usize]);
            return Ok(());
        }
        for (heap, stand_in) in heaps.zip(first..) {
            let wins = || self.heaps_for(column).game.options(stand_in).filter(|&option| stretch.from(option)[0] == 1);
            let count = wins().count();
            let ascending = out.list(count, 1)?.take(count).iter_mut().rev();
            ascending.zip(wins()).for_each(|(word, option)| *word = option + (heap - stand_in));
        }
        Ok(())
    }
}

impl Solve for Game {
    fn rows(&self) -> Result<u64> {
        Ok(self.upto + 1)
    }

    /// Heaps are solved as they are read.
    fn prepare(&self, _column: usize) -> Result<()> {
        Ok(())
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        let mut last: [Option<Arc<Stretch>>; WINNING_MOVES + 1] = Default::default();
        Box::new(move |_, column: usize, mut rows: Range<u64>, out: &mut Out<'_>| {
            if column == HEAP {
                rows.for_each(|heap| out.int(heap as i64));
                return Ok(());
            }
            let heaps = self.heaps_for(column);
            while !rows.is_empty() {
                let first = heaps.stand_in(rows.start, &self.watch)?;
                let stretch = heaps.in_order(first, last[column].take(), &self.watch)?;
                let end = rows.end.min(rows.start + (stretch.heaps().end - first));
                self.write(column, rows.start..end, first, &stretch, out)?;
                (rows.start, last[column]) = (end, Some(stretch));
            }
            Ok(())
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        let heap = heap_of(position)?;
        if column == HEAP {
            out.int(position.int());
            return Ok(());
        }
        let heaps = self.heaps_for(column);
        let first = heaps.stand_in(heap, &self.watch)?;
        self.write(column, heap..heap + 1, first, heaps.at_random(first, &self.watch)?, out)
    }

    fn fact(&self, _lane: usize, fact: usize, out: &mut Out<'_>) -> Result<()> {
        let cycle = self.heaps[Measure::Grundy as usize].cycle(self.upto, &self.watch)?;
        out.optional(cycle, 1, |out, cycle| out.words(&[if fact == PERIOD { cycle.period } else { cycle.preperiod }]));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::testing::{Cell, list};

    fn cell(set: &[i64], upto: i64) -> Cell {
        let params = Params::of(&SUBTRACTION, &[], &[("subtract", list(set.to_vec())), ("upto", upto.into())]).unwrap();
        Cell::new(&SUBTRACTION, params, Type::Nothing, &[], |_, _| unreachable!())
    }

    #[test]
    fn winning_moves_are_the_lost_options_across_stretches_and_periods() {
        let cell = cell(&[7, 2, 4, 2], 20_000);
        let (lost, wins) = (cell.column("lost").unwrap(), cell.column("winning_moves").unwrap());
        for heap in 0..=20_000_i64 {
            let options = [7, 4, 2].map(|amount| heap - amount).into_iter().filter(|&option| option >= 0);
            assert_eq!(wins[heap as usize], list(options.filter(|&option| lost[option as usize] == true.into())));
        }
        assert_eq!(cell.at(19_999, "winning_moves").unwrap(), wins[19_999]);
    }

    #[test]
    fn at_takes_any_heap() {
        assert_eq!(cell(&[1, 2], 5).at(i64::MAX, "grundy"), Ok((i64::MAX % 3).into()));
        assert_eq!(cell(&[1, 2], 5).at(30_000, "remoteness"), Ok(20_000.into()));
        assert_eq!(cell(&[1, i64::MAX], 5).at(100_001, "grundy"), Ok(1.into()));
        assert!(cell(&[1], 5).at(-1, "lost").is_err());
    }
}

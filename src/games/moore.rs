//! Moore's Nim and its variants.

use std::{ops::Range, sync::OnceLock};

use super::impartial_columns::{GRUNDY, LOST, PLAY, REMOTENESS, SUSPENSE, measure_in, play_of, winning_moves};
use super::{Column, Columns, Declaration, Estimate, Fallback, Kind, Open, Param, Params, Reader, Setup, Solve};
use crate::data::{Item, Out, Type};
use crate::limits::{Result, fail, kept};
use crate::theory::impartial::Measure;
use crate::theory::moore::{Cost, Listing, Oracle, Ruleset, Table};
use crate::theory::ranking::count;

pub static MOORE: Declaration = Declaration {
    name: "moore",
    about: "`n` unordered heaps of at most `cap` counters. A move takes 1 to `take` counters from each of 1 to `k` \
            heaps, or from exactly `k` with `exact = true`. `take = 1` is known as slow Moore's Nim. There is a row \
            for each position, in the listing order of `heaps`. `at` takes any `n` heaps, in any order, also past \
            `cap`.",
    params: &[
        Param { name: "n", about: "The number of heaps.", kind: Kind::Int(1, 4096), fallback: Fallback::Required },
        Param {
            name: "k",
            about: "The width of a move: the most heaps that it takes from.",
            kind: Kind::Int(1, i64::MAX),
            fallback: Fallback::Required,
        },
        Param {
            name: "cap",
            about: "The most counters in a heap.",
            kind: Kind::Int(0, i64::MAX),
            fallback: Fallback::Required,
        },
        Param {
            name: "take",
            about: "The most counters that a move takes from one heap. Left out, any number.",
            kind: Kind::Int(1, i64::MAX),
            fallback: Fallback::Unset,
        },
        Param {
            name: "exact",
            about: "Whether a move must take from exactly `k` heaps.",
            kind: Kind::Bool,
            fallback: Fallback::Bool(false),
        },
        PLAY,
    ],
    rules: &[],
    columns: &[
        Column::new("heaps", "The heaps, largest first.", position),
        LOST.by_lane(),
        GRUNDY.by_lane(),
        REMOTENESS.by_lane(),
        SUSPENSE.by_lane(),
        winning_moves(|open| Type::list(position(open))).by_lane().costly(),
    ],
    facts: &[],
    open: Open::Nothing,
    position,
    example: r#"
[params]
take = 1            # one counter from each heap; leave it out for Moore's own game
cap = 7

[grid]
n = [3, 4, 5]
k = "range(1, n)"   # a move takes from 1 to k heaps

[define]
word = "bits(h % 2 for h in heaps)"

[stats]
losing = "rows.count(where=lost)"
parity = "rows.decides(word, lost)"

[predict.parity-settles]
claim = "The parities of the heaps decide who wins."
expect = "parity.settles"
"#,
    check: |_| Ok(()),
    lane: Some("k"),
    // Only `lost` is solved at several widths at once.
    shares: |_, columns| measures(columns).all(|measure| measure == Measure::Lost),
    estimate,
    start,
};

const HEAPS: usize = 0;
const WINNING_MOVES: usize = 5;

fn position(_: &Type) -> Type {
    Type::list(Type::Int)
}

/// The measure that a column other than `heaps` rests on.
fn measures(columns: Columns) -> impl Iterator<Item = Measure> {
    let is_needed = move |wanted| (1..=WINNING_MOVES).any(|column| columns.has(column) && measure_in(column) == wanted);
    Measure::ALL.into_iter().filter(move |&wanted| is_needed(wanted))
}

/// The rules, the width of each lane, and the cap.
fn read(lanes: &[Params]) -> (Ruleset, Vec<usize>, usize) {
    let params = &lanes[0];
    let take = params.get("take").int().map_or(usize::MAX, |take| take as usize);
    let rules = Ruleset { n: params.int("n") as usize, take, exact: params.bool("exact"), play: play_of(params) };
    (rules, lanes.iter().map(|lane| lane.int("k") as usize).collect(), params.int("cap") as usize)
}

fn estimate(lanes: &[Params], columns: Columns) -> Estimate {
    let (rules, widths, cap) = read(lanes);
    let (rows, threads) = (count(rules.n, cap).round().min(1e300), rayon::current_num_threads());
    let costs = measures(columns).map(|measure| Table::cost(rules, &widths, cap, measure, threads));
    let cost = costs.fold(Cost::default(), Cost::then);
    Estimate { rows: Some(rows), bytes: cost.kept + cost.scratch, nanos: cost.nanos, is_least: false }
}

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let (rules, widths, cap) = read(&setup.lanes);
    let oracle = Oracle::new(rules, widths, cap, setup.watch);
    Ok(Box::new(Moore { n: rules.n, cap, oracle, listing: OnceLock::new() }))
}

struct Moore {
    n: usize,
    cap: usize,
    oracle: Oracle,
    listing: OnceLock<Result<Listing>>,
}

impl Moore {
    fn listing(&self) -> Result<&Listing> {
        kept(&self.listing, || Listing::new(self.n, self.cap))
    }

    fn sorted_heaps(&self, position: Item<'_>) -> Result<Vec<usize>> {
        let heaps: &[i64] = bytemuck::cast_slice(position.body());
        if heaps.len() != self.n {
            fail!("the position {heaps:?} has {} heaps, but `n` is {}; write 0 for an empty heap", heaps.len(), self.n);
        }
        if heaps.iter().any(|&heap| heap < 0) {
            fail!("the position {heaps:?} has a negative heap");
        }
        let mut heaps: Vec<_> = heaps.iter().map(|&heap| heap as usize).collect();
        heaps.sort_unstable_by(|a, b| b.cmp(a));
        Ok(heaps)
    }

    fn write_positions(&self, heaps: &[usize], out: &mut Out<'_>) -> Result<()> {
        let words = out.lists(heaps.len() / self.n, self.n, 1)?;
        words.iter_mut().zip(heaps).for_each(|(word, &heap)| *word = heap as u64);
        Ok(())
    }
}

impl Solve for Moore {
    fn rows(&self) -> Result<u64> {
        // A binomial coefficient, built up so that every division is exact.
        let (few, many) = (self.n.min(self.cap) as u128, self.n.max(self.cap) as u128);
        let grow = |rows: i64, factor| i64::try_from(rows as u128 * (many + factor) / factor).ok();
        match (1..=few).try_fold(1, grow) {
            Some(rows) => Ok(rows as u64),
            None => fail!("{} heaps of up to {} make more than 2**63 rows; lower `n` or `cap`", self.n, self.cap),
        }
    }

    fn prepare(&self, column: usize) -> Result<()> {
        if column == HEAPS { self.listing().map(drop) } else { self.oracle.table(measure_in(column)).map(drop) }
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|lane, column, rows: Range<u64>, out: &mut Out<'_>| {
            let (start, len) = (rows.start as usize, (rows.end - rows.start) as usize);
            match column {
                HEAPS => self.listing()?.fill(start, out.lists(len, self.n, 1)?),
                _ => self.oracle.table(measure_in(column))?.fill(lane, start, out.take(len)),
            }
            Ok(())
        })
    }

    fn at(&self, lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        let heaps = self.sorted_heaps(position)?;
        match column {
            HEAPS => self.write_positions(&heaps, out),
            WINNING_MOVES => {
                let options = self.oracle.winning_moves(lane, &heaps)?;
                self.write_positions(&options, &mut out.list(options.len() / self.n, 2)?)
            }
            _ => self.oracle.number(lane, &heaps, measure_in(column)).map(|number| out.words(&[number])),
        }
    }
}

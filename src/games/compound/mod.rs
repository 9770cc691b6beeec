//! The game `compound`.

mod board;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use self::board::Board;
use super::impartial_columns::{GRUNDY, LOST, PLAY, REMOTENESS, SUSPENSE, measure_in, play_of};
use super::subtraction::amounts;
use super::{
    Column, Columns, Declaration, Estimate, Fallback, Kind, Open, Param, Params, Reader, Refusal, Rule, Setup, Solve,
};
use crate::data::{Item, Out, Type, Value};
use crate::limits::{Result, kept};
use crate::theory::compound::{Compound, Ends, Join};
use crate::theory::impartial::Measure;
use crate::theory::ranking;

pub static COMPOUND: Declaration = Declaration {
    name: "compound",
    about: "`parts` components played together, each a ruleset and a heap. The compound is solved directly, never by \
            a rule for compounds. The rows are the multisets of components that each have a move, as \
            `combinations_with_replacement` gives them from the components ordered by ruleset as listed, then by \
            heap. `at` takes a list of `parts` pairs `(ruleset, heap)`, with or without moves.",
    params: &[
        Param {
            name: "rulesets",
            about: "Subtraction sets; or, with the rule `moves`, any labels.",
            kind: Kind::Other { label: "a list of rulesets", depth: 2, normal: rulesets },
            fallback: Fallback::Required,
        },
        Param { name: "cap", about: "The largest heap.", kind: Kind::Int(0, i64::MAX), fallback: Fallback::Required },
        Param {
            name: "parts",
            about: "The number of components.",
            kind: Kind::Int(1, 1000),
            fallback: Fallback::Required,
        },
        Param {
            name: "join",
            about: "A move is made in one component (disjunctive), in all that have a move (conjunctive), or in any \
                    non-empty set of them (selective).",
            kind: Kind::Choice(&["disjunctive", "conjunctive", "selective"]),
            fallback: Fallback::Required,
        },
        Param {
            name: "ends",
            about: "Play stops once any component has no move (first), or once none has one (last).",
            kind: Kind::Choice(&["first", "last"]),
            fallback: Fallback::Required,
        },
        PLAY,
    ],
    rules: &[Rule {
        name: "moves",
        about: "The smaller heaps that one move reaches from `heap` under `ruleset`.",
        variables: &[("ruleset", Clone::clone), ("heap", |_| Type::Int)],
        gives: |_| Type::list(Type::Int),
    }],
    columns: &[
        Column::new(
            "components",
            "A record for each component: its `ruleset` and `heap`, and, for it alone under the cell's `play`, `lost`, \
             `grundy`, `remoteness`, `suspense` and `foreclosed`. The records `normal` and `misere` hold those five \
             for each convention. `foreclosed` is `None` for a heap with no move and, in normal play, for one that \
             can be ended in one move; otherwise it is the mex of the options' that are not `None`.",
            |ruleset| Type::list(board::record_type(ruleset)),
        ),
        LOST,
        GRUNDY,
        REMOTENESS,
        SUSPENSE,
    ],
    facts: &[],
    open: Open::ItemOf("rulesets"),
    position: |ruleset| Type::list(Type::Tuple([ruleset.clone(), Type::Int].into())),
    example: r#"[params]
rulesets = [[1, 2], [1, 3, 4]]    # subtraction sets
cap = 8
parts = 3
ends = "last"                     # or "first": play stops with the first component

[grid]
join = ["disjunctive", "conjunctive", "selective"]

[stats]
positions = "rows.count()"
against_nim_sum = "rows.count(where=lost != (xor(c.grundy for c in components) == 0))"
"#,
    check,
    lane: None,
    shares: |_, _| false,
    estimate,
    start: |setup| {
        Ok(Box::new(Game { setup, board: OnceLock::new(), records: OnceLock::new(), numbers: <_>::default() }))
    },
};

const COMPONENTS: usize = 0;

fn rulesets(list: &Value) -> Result<Value, String> {
    match list.items() {
        None | Some([]) => {
            Err(format!("`rulesets` must list at least one ruleset, as in [[1, 2], [2, 3]], not {list}"))
        }
        Some(_) if list.ty().item().is_none() => Err(format!("the `rulesets` must be of one type, unlike {list}")),
        Some(_) => Ok(list.clone()),
    }
}

fn check(params: &Params) -> Result<(), Refusal> {
    let mut rulesets = params.get("rulesets").items().into_iter().flatten().filter(|_| !params.has_rule("moves"));
    rulesets.try_for_each(|set| amounts(set).map(drop)).or_else(|why| {
        Refusal::of("rulesets", format!("without `moves` under [rules], each ruleset is a subtraction set; {why}"))
    })
}

fn estimate(lanes: &[Params], wanted: Columns) -> Estimate {
    let params = &lanes[0];
    let (rulesets, cap) = (params.get("rulesets").items().unwrap_or_default(), params.int("cap") as f64);
    if params.has_rule("moves") {
        let heaps = rulesets.len() as f64 * (cap + 1.0);
        return Estimate { rows: None, bytes: 4.0 * heaps, is_least: true, ..cost(params, wanted, heaps, cap / 8.0) };
    }
    let sets: Vec<_> = rulesets.iter().filter_map(|set| amounts(set).ok()).collect();
    let live = sets.iter().map(|set| (cap + 1.0 - set[0] as f64).max(0.0)).sum();
    cost(params, wanted, live, sets.iter().map(Vec::len).sum::<usize>() as f64 / sets.len() as f64)
}

/// The estimate for `live` components that have a move, with so many `options` on average.
fn cost(params: &Params, wanted: Columns, live: f64, options: f64) -> Estimate {
    let (parts, measures) = (params.int("parts"), f64::from((wanted.0 >> 1).count_ones()));
    let multisets =
        |kinds: f64| if kinds < 1.0 { 0.0 } else { ranking::count(parts as usize, kinds as usize - 1).min(1e200) };
    let positions = multisets(live + 1.0);
    let halfway = if params.text("join") == "disjunctive" { live } else { positions * parts as f64 / (live + 2.0) };
    let records = if wanted.has(COMPONENTS) { 200.0 } else { 0.0 };
    Estimate {
        rows: Some(multisets(live).round()),
        bytes: live * (28.0 + 4.0 * options + 8.0 * parts as f64 + records)
            + measures * (4.0 * positions + 8.0 * halfway),
        is_least: false,
        nanos: positions * parts as f64 * (1.0 + measures * options),
    }
}

struct Game {
    setup: Setup,
    board: OnceLock<Result<Board>>,
    /// The flat record of each component.
    records: OnceLock<Result<Vec<u64>>>,
    /// By measure, then by rank.
    numbers: [OnceLock<Result<Vec<u32>>>; 4],
}

impl Game {
    fn board(&self) -> Result<&Board> {
        kept(&self.board, || Board::new(&self.setup))
    }

    fn records(&self) -> Result<&[u64]> {
        Ok(kept(&self.records, || self.board()?.records(&self.setup))?)
    }

    fn numbers(&self, column: usize) -> Result<&[u32]> {
        let solve = || {
            let (params, board) = (&self.setup.lanes[0], self.board()?);
            let join = match params.text("join") {
                "disjunctive" => Join::Disjunctive,
                "conjunctive" => Join::Conjunctive,
                _ => Join::Selective,
            };
            let ends = if params.text("ends") == "first" { Ends::First } else { Ends::Last };
            let rules = Compound { join, ends, play: play_of(params) };
            rules.solve(measure_in(column), &board.components, &board.ranks, &self.setup.watch)
        };
        Ok(kept(&self.numbers[column - 1], solve)?)
    }

    fn fill(&self, column: usize, rows: Range<u64>, out: &mut Out<'_>) -> Result<()> {
        let (ranks, count) = (&self.board()?.ranks, (rows.end - rows.start) as usize);
        if count == 0 {
            return Ok(());
        }
        // The multisets without an ended component come last in dictionary order.
        let mut members = ranks.in_dictionary((self.rows()? - 1 - rows.start) as usize);
        if column == COMPONENTS {
            let (records, width) = (self.records()?, self.board()?.record_width);
            for row in out.lists(count, members.len(), width)?.chunks_exact_mut(members.len() * width) {
                for (record, member) in row.chunks_exact_mut(width).zip(&members) {
                    record.copy_from_slice(&records[member * width..][..width]);
                }
                ranks.step_in_dictionary(&mut members);
            }
        } else {
            let (numbers, words) = (self.numbers(column)?, out.take(count));
            for word in words.iter_mut() {
                *word = ranks.rank(&members) as u64;
                ranks.step_in_dictionary(&mut members);
            }
            // The ranks lie far apart. In a loop of their own, many of these loads are in flight at once.
            words.iter_mut().for_each(|word| *word = numbers[*word as usize].into());
        }
        Ok(())
    }
}

impl Solve for Game {
    fn rows(&self) -> Result<u64> {
        let Board { ranks, components, .. } = self.board()?;
        Ok(ranks.weight(ranks.size() - 1, components.count() - 1) as u64)
    }

    fn prepare(&self, column: usize) -> Result<()> {
        if column == COMPONENTS {
            return self.records().map(drop);
        }
        if self.rows()? > 1 << 16 {
            let wanted = (1..=Measure::ALL.len()).into_par_iter().filter(|&other| self.setup.wanted.has(other));
            // Each measure keeps its own failure, for when it is asked.
            wanted.for_each(|other| _ = self.numbers(other));
        }
        self.numbers(column).map(drop)
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, rows: Range<u64>, out: &mut Out<'_>| self.fill(column, rows, out))
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        let board = self.board()?;
        let mut places = board.places(position, &self.setup)?;
        if column == COMPONENTS {
            let (records, width) = (self.records()?, board.record_width);
            let mut list = out.list(places.len(), width)?;
            for place in places {
                let record = list.take(width);
                record.copy_from_slice(&records[board.component_at(place) * width..][..width]);
                board.name(place, record);
            }
        } else {
            places.iter_mut().for_each(|place| *place = board.component_at(*place));
            places.sort_unstable();
            out.int(self.numbers(column)?[board.ranks.rank(&places)].into());
        }
        Ok(())
    }

    fn survey(&mut self, _facts_are_read: bool) -> Result<Option<f64>> {
        let live = self.board()?.components.count() as f64 - 1.0;
        Ok(Some(cost(&self.setup.lanes[0], self.setup.wanted, live, 0.0).bytes))
    }
}

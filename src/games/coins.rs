//! Coin-turning games.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::impartial_columns::{GRUNDY, LOST, winning_moves};
use super::{
    Column, Columns, Declaration, Estimate, Fact, Fallback, Kind, Open, Param, Params, Reader, Refusal, Rule, Setup,
    Solve,
};
use crate::data::{Item, Out, Type};
use crate::limits::{Result, Watch, fail, kept};
use crate::theory::Word;
use crate::theory::code::Cosets;
use crate::theory::coins::{self, Cheapest, Sets, Sums, Turns, WinningTurns};

pub static COINS: Declaration = Declaration {
    name: "coins",
    about: "A row of `length` coins, with places numbered from 0. A move turns a set of coins whose highest place goes \
            from heads to tails, and a player with no move loses. Give either `rule` or `[rules] turns`. Rows ascend \
            as numbers with place i as bit i. `places` needs no rows, so it serves a `length` past a word's 64 bits.",
    params: &[
        Param {
            name: "length",
            about: "The number of coins.",
            kind: Kind::Int(0, i64::MAX),
            fallback: Fallback::Required,
        },
        Param {
            name: "rule",
            about: "Which coins a move turns: 1 or 2 (`turning-turtles`), 1 to 3 (`mock-turtles`), 1 to 5 (`moebius`), \
                    1 to 7 (`mogul`), exactly 3 (`triplets`), any run (`ruler`), four places 0, a, p - a and p \
                    (`grunt`), or any set (`motley`).",
            kind: Kind::Choice(&[
                "turning-turtles",
                "mock-turtles",
                "moebius",
                "mogul",
                "triplets",
                "ruler",
                "grunt",
                "motley",
            ]),
            fallback: Fallback::Unset,
        },
        Param {
            name: "window",
            about: "Keeps only the moves that fit in this many consecutive places.",
            kind: Kind::Int(1, i64::MAX),
            fallback: Fallback::Unset,
        },
    ],
    rules: &[Rule {
        name: "turns",
        about: "Each set of lower places that may turn with the highest coin, `place`. The set `[]` turns it alone.",
        variables: &[("place", |_| Type::Int)],
        gives: |_| Type::list(Type::list(Type::Int)),
    }],
    columns: &[
        Column::new("row", "The coins, place 0 first, with 1 for heads.", |_| Type::Word),
        LOST,
        Column { about: "The least value that no option has.", ..GRUNDY },
        winning_moves(|_| Type::list(Type::Word)).costly(),
        Column::new("cheapest", "The fewest coins that a winning move turns; 0 if the row is lost.", |_| Type::Int),
        Column::new("distance", "The fewest coins to turn to reach a lost row, by a legal move or not.", |_| Type::Int),
    ],
    facts: &[Fact {
        name: "places",
        about: "The Grundy value of a lone head at each place.",
        ty: |_| Type::list(Type::Int),
    }],
    open: Open::Nothing,
    position: |_| Type::Word,
    example: r#"
[params]
rule = "mock-turtles"                   # a move turns one, two or three coins

[grid]
length = { from = 4, to = 8 }

[stats]
places = "places"                       # the value of a lone head at each place
code = "rows.code(row, where=lost)"     # the lost rows, as a binary code
"#,
    check,
    lane: None,
    shares: |_, _| false,
    estimate,
    start,
};

const ROW: usize = 0;
const IS_LOST: usize = 1;
const WINNING_MOVES: usize = 3;
const CHEAPEST: usize = 4;
const DISTANCE: usize = 5;

/// The longest row whose rows can be counted in an integer.
const LONGEST_LISTED: usize = 62;

fn check(params: &Params) -> Result<(), Refusal> {
    match (params.get("rule").text(), params.has_rule("turns")) {
        (Some(_), true) => Refusal::of("rule", "give either `rule` or `[rules] turns`, not both"),
        (None, false) => Refusal::of("rule", "the game `coins` needs a `rule`, such as \"ruler\", or `[rules] turns`"),
        _ => Ok(()),
    }
}

fn named_sets(params: &Params) -> Option<Sets> {
    let at_most = |coins: usize| Sets::Sized { least: 0, most: coins - 1 };
    Some(match params.get("rule").text()? {
        "turning-turtles" => at_most(2),
        "mock-turtles" => at_most(3),
        "moebius" => at_most(5),
        "mogul" => at_most(7),
        "triplets" => Sets::Sized { least: 2, most: 2 },
        "ruler" => Sets::Runs,
        "grunt" => Sets::Symmetric,
        _ => Sets::Any,
    })
}

fn window_of(params: &Params) -> usize {
    params.get("window").int().map_or(usize::MAX, |window| window as usize)
}

fn estimate(lanes: &[Params], wanted: Columns) -> Estimate {
    let length = lanes[0].int("length") as usize;
    let rows = (length <= LONGEST_LISTED).then(|| 2f64.powi(length as i32));
    let span = length.min(window_of(&lanes[0])) as f64;
    let (mut bytes, mut nanos) = (16.0 * length as f64, length as f64 * span + 10.0 * rows.unwrap_or(0.0));
    match named_sets(&lanes[0]) {
        Some(Sets::Sized { most, .. }) => {
            let sums = Sums::expected_bytes(span as usize, most);
            bytes += sums;
            nanos += sums * span / 20.0;
        }
        Some(Sets::Any) if wanted.has(CHEAPEST) && rows.is_some() => {
            bytes += span.exp2() * (length as f64 - span + 1.0)
        }
        _ => {}
    }
    Estimate { rows, bytes, nanos, is_least: false }
}

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let Setup { lanes, rules, watch, .. } = setup;
    let sets = named_sets(&lanes[0]).unwrap_or_else(|| {
        Sets::Listed(Box::new(move |place, visit| {
            let mut turns = rules.caller("turns")?;
            let sets = turns.call(&[place as u64]).map_err(|fault| fault.at(format!("for `place` = {place}")))?;
            sets.items().try_for_each(|set| visit(bytemuck::cast_slice(set.body())))
        }))
    });
    Ok(Box::new(Coins {
        length: lanes[0].int("length") as usize,
        turns: Turns { sets, window: window_of(&lanes[0]) },
        watch,
        places: OnceLock::new(),
        winning: OnceLock::new(),
        cheapest: OnceLock::new(),
        cosets: OnceLock::new(),
    }))
}

struct Coins {
    length: usize,
    turns: Turns,
    watch: Arc<Watch>,
    places: OnceLock<Result<Vec<u64>>>,
    winning: OnceLock<Result<WinningTurns>>,
    cheapest: OnceLock<Result<Cheapest>>,
    cosets: OnceLock<Result<Cosets>>,
}

impl Coins {
    fn places(&self) -> Result<&[u64]> {
        Ok(kept(&self.places, || coins::place_values(&self.turns, self.length, &self.watch))?)
    }

    fn winning_turns(&self, row: u64) -> Result<Vec<u64>> {
        let (turns, places, watch) = (&self.turns, self.places()?, &self.watch);
        kept(&self.winning, || WinningTurns::new(turns, places, watch))?.of(turns, places, row, watch)
    }

    fn cheapest(&self) -> Result<&Cheapest> {
        kept(&self.cheapest, || Cheapest::new(&self.turns, self.places()?, &self.watch))
    }

    /// The lost rows are a linear code, and a row's Grundy value is its syndrome.
    fn cosets(&self) -> Result<&Cosets> {
        let places = self.places()?;
        kept(&self.cosets, || Cosets::new(coins::value_bits(places), places.iter().copied(), &self.watch))
    }

    fn word(&self, bits: u64) -> Word {
        Word { bits, len: self.length as u32 }
    }

    /// Writes a column other than `winning_moves` for `count` rows from `first` on.
    fn fill(&self, column: usize, first: u64, count: usize, out: &mut Out<'_>) -> Result<()> {
        let rows = (0..count as u64).map(|offset| first + offset);
        if column == ROW {
            let words = out.take(2 * count).as_chunks_mut().0;
            words.iter_mut().zip(rows).for_each(|(word, row)| *word = [row, self.length as u64]);
            return Ok(());
        }
        let words = out.take(count);
        coins::grundy_from(self.places()?, first, words);
        match column {
            IS_LOST => words.iter_mut().for_each(|word| *word = (*word == 0).into()),
            CHEAPEST => {
                let cheapest = self.cheapest()?;
                words.iter_mut().zip(rows).for_each(|(word, row)| *word = cheapest.of(row, *word).into());
            }
            DISTANCE => {
                let cosets = self.cosets()?;
                words.iter_mut().for_each(|word| *word = cosets.weight(*word).into());
            }
            _ => {}
        }
        Ok(())
    }

    fn fits_a_word(&self) -> Result<()> {
        if self.length > Word::MAX_LEN as usize {
            fail!(
                "a word is at most 64 bits, so there are no rows of {} coins; only `places` can be read",
                self.length
            );
        }
        Ok(())
    }
}

impl Solve for Coins {
    fn rows(&self) -> Result<u64> {
        self.fits_a_word()?;
        if self.length > LONGEST_LISTED {
            fail!("2**{} rows are too many to count; read `places`, or single rows with `at`", self.length);
        }
        Ok(1 << self.length)
    }

    fn prepare(&self, column: usize) -> Result<()> {
        self.rows()?;
        match column {
            ROW => Ok(()),
            WINNING_MOVES => self.winning_turns(0).map(drop),
            CHEAPEST => self.cheapest().map(drop),
            DISTANCE => self.cosets().map(drop),
            _ => self.places().map(drop),
        }
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, rows: Range<u64>, out: &mut Out<'_>| {
            self.fill(column, rows.start, (rows.end - rows.start) as usize, out)
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        self.fits_a_word()?;
        let row = position.word();
        if row.len as usize != self.length {
            fail!("the row {row} has {} coins, but `length` is {}", row.len, self.length);
        }
        match column {
            WINNING_MOVES => {
                let mut left = self.winning_turns(row.bits)?;
                left.iter_mut().for_each(|turned| *turned ^= row.bits);
                left.sort_unstable_by_key(|&bits| self.word(bits));
                let mut list = out.list(left.len(), 2)?;
                left.into_iter().for_each(|bits| list.word(self.word(bits)));
            }
            CHEAPEST => {
                out.int(self.winning_turns(row.bits)?.iter().map(|set| set.count_ones()).min().unwrap_or(0).into())
            }
            _ => self.fill(column, row.bits, 1, out)?,
        }
        Ok(())
    }

    fn fact(&self, _lane: usize, _fact: usize, out: &mut Out<'_>) -> Result<()> {
        let places = self.places()?;
        out.list(places.len(), 1)?.words(places);
        Ok(())
    }
}

//! Boards of partizan values beside a stack of coupons.

use std::ops::Range;

use smallvec::SmallVec;

use super::listed::{self, Listed, POSITIONS};
use super::{Column, Columns, Declaration, Estimate, Fallback, Kind, Open, Param, Params, Reader, Refusal};
use super::{Rule, Setup, Solve};
use crate::data::{Item, Out, Type};
use crate::limits::Result;
use crate::theory::Fraction;
use crate::theory::coupons::{Coupons, Entry, Stack, Turn};
use crate::theory::partizan::{Game, Player};

const BOARD: usize = 0;
const SCORE: usize = 1;
const CONTRIBUTION: usize = 2;
const LINE: usize = 3;
const ENTRIES: usize = 4;
const ALONE: usize = 5;

pub static COUPONS: Declaration = Declaration {
    name: "coupons",
    about: "Each board of `positions` is played beside a stack of coupons `top`, `top - step`, ..., 0. A turn takes \
            the top coupon or moves in a part that is not a number. Play ends with the stack empty and every part a \
            number. The score is Left's coupons, less Right's, plus the parts. The rows are the boards as listed, and \
            `at` takes a board.",
    params: &[
        Param { name: "top", about: "The highest coupon.", kind: Kind::Fraction, fallback: Fallback::Required },
        Param {
            name: "step",
            about: "The gap between coupons; it must divide `top`.",
            kind: Kind::Fraction,
            fallback: Fallback::Int(1),
        },
        Param {
            name: "first",
            about: "Who moves first.",
            kind: Kind::Choice(&["left", "right"]),
            fallback: Fallback::Text("left"),
        },
    ],
    rules: &[Rule {
        about: "The boards, each a list of values or of their text.",
        gives: |_| Type::list(board_type()),
        ..POSITIONS
    }],
    columns: &[
        Column::new("board", "The parts.", |_| board_type()),
        Column::new("score", "The score under best play.", |_| Type::Fraction),
        Column::new("contribution", "`score` less the score of the stack alone.", |_| Type::Fraction),
        Column::new(
            "line",
            "One best line, as records `mover` (\"left\" or \"right\"), `part` (an index; `None` for a coupon) and \
             `coupon` (the one on top; 0 if none). Among equally good moves it takes parts in board order, options \
             in listing order, and the coupon last.",
            |_| Type::list(turn_type()),
        )
        .costly(),
        Column::new(
            "entries",
            "For each part, the coupon on top when it is first moved in: `at` on `line`, and `earliest` (highest) and \
             `latest` over all best lines. All three are `None` for a number.",
            |_| Type::list(entry_type()),
        ),
        Column::new("alone", "As `entries`, for each part beside the stack by itself.", |_| Type::list(entry_type())),
        Column::new("leave", "The same record for the first move in any part.", |_| entry_type()),
    ],
    facts: &[],
    open: Open::Nothing,
    position: |_| board_type(),
    example: r#"[params]
top = 4
pool = ["{1|0}", "{4|0}", "{2||1|0}"]

[grid]
step = [1, 0.5]

[rules]
positions = "product(pool, repeat=2)" # every board of two parts

[stats]
off_by = "rows.max(abs(contribution - sum(g.mean for g in board)))"
first_moves = "rows.tally(coupon=leave.at)"
"#,
    check,
    lane: None,
    shares: |_, _| false,
    estimate,
    start,
};

fn board_type() -> Type {
    Type::list(Type::Game)
}

fn turn_type() -> Type {
    Type::record([("mover", Type::Text), ("part", Type::optional(Type::Int)), ("coupon", Type::Fraction)])
}

fn entry_type() -> Type {
    Type::record(["at", "earliest", "latest"].map(|name| (name, Type::optional(Type::Fraction))))
}

/// The flat widths of a turn and of an entry.
const TURN_WIDTH: usize = 6;
const ENTRY_WIDTH: usize = 9;

fn stack(params: &Params) -> Result<Stack, Refusal> {
    let (top, step) = (params.fraction("top"), params.fraction("step"));
    if top < Fraction::ZERO {
        return Refusal::of("top", format!("`top` must be 0 or more, not {top}"));
    }
    if step <= Fraction::ZERO {
        return Refusal::of("step", format!("`step` must be more than 0, not {step}"));
    }
    let first = if params.text("first") == "left" { Player::Left } else { Player::Right };
    match top.over(step).map(Fraction::whole) {
        Ok(Some(steps)) => Ok(Stack { step, height: steps as usize + 1, first }),
        Ok(None) => Refusal::of("step", format!("`step` must divide `top`, and {step} does not divide {top}")),
        Err(_) => Refusal::of("step", format!("the coupons from {top} in steps of {step} are too many to count")),
    }
}

fn check(params: &Params) -> Result<(), Refusal> {
    listed::check(params)?;
    stack(params).map(drop)
}

/// Only the rules can tell how many tables there are, but the stack alone needs one.
fn estimate(lanes: &[Params], columns: Columns) -> Estimate {
    let solves = columns.0 & !(1 << BOARD) != 0;
    let height = stack(&lanes[0]).ok().filter(|_| solves).map_or(0.0, |stack| stack.height as f64);
    let guess = listed::estimate(lanes, columns);
    Estimate { bytes: Coupons::BYTES_PER_COUPON * height, nanos: guess.nanos + 1e4 * height, ..guess }
}

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let listed = Listed::new(&Setup { open: board_type(), ..setup.clone() });
    let coupons = Coupons::new(stack(&setup.lanes[0]).expect("checked parameters"), setup.values, setup.watch);
    Ok(Box::new(Boards { coupons, listed, wanted: setup.wanted }))
}

struct Boards {
    coupons: Coupons,
    listed: Listed,
    wanted: Columns,
}

impl Solve for Boards {
    fn rows(&self) -> Result<u64> {
        self.listed.count()
    }

    /// Tables are solved as rows ask for them, by whichever thread comes first.
    fn prepare(&self, _column: usize) -> Result<()> {
        self.listed.all().map(drop)
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        let ty = board_type();
        Box::new(move |lane, column, rows: Range<u64>, out: &mut Out<'_>| {
            let mut boards = self.listed.words(rows)?.chunks(ty.width());
            boards.try_for_each(|board| self.at(lane, Item::new(&ty, board), column, out))
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        let (board, coupons) = (parts_of(position), &self.coupons);
        match column {
            BOARD => out.copy(position)?,
            SCORE => out.fraction(coupons.score(&board)?),
            CONTRIBUTION => out.fraction(coupons.contribution(&board)?),
            LINE => {
                let line = coupons.line(&board)?;
                let mut turns = out.list(line.len(), TURN_WIDTH)?;
                line.into_iter().try_for_each(|turn| write_turn(turn, &mut turns))?;
            }
            ENTRIES => {
                let mut entries = out.list(board.len(), ENTRY_WIDTH)?;
                coupons.entries(&board)?.into_iter().for_each(|entry| write_entry(entry, &mut entries));
            }
            ALONE => {
                let mut entries = out.list(board.len(), ENTRY_WIDTH)?;
                for part in board {
                    write_entry(coupons.leave(&[part])?, &mut entries);
                }
            }
            _ => write_entry(coupons.leave(&board)?, out),
        }
        Ok(())
    }

    fn survey(&mut self, _facts_are_read: bool) -> Result<Option<f64>> {
        let boards = self.listed.all()?.items().map(parts_of);
        match self.wanted.0 & !(1 << BOARD) {
            0 => Ok(0.0),
            only if only == 1 << ALONE => self.coupons.survey(boards.flatten().map(|part| [part])),
            _ => self.coupons.survey(boards),
        }
        .map(Some)
    }
}

fn parts_of(board: Item<'_>) -> SmallVec<[Game; 8]> {
    board.items().map(Item::game).collect()
}

fn write_turn(turn: Turn, out: &mut Out<'_>) -> Result<()> {
    out.text(if turn.mover == Player::Left { "left" } else { "right" })?;
    out.optional(turn.part, 1, |out, place| out.int(place as i64));
    out.fraction(turn.coupon);
    Ok(())
}

fn write_entry(entry: Option<Entry>, out: &mut Out<'_>) {
    let coupons = entry.map_or([None; 3], |entry| [entry.at, entry.earliest, entry.latest].map(Some));
    coupons.into_iter().for_each(|coupon| out.optional(coupon, 2, Out::fraction));
}

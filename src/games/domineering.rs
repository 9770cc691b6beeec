//! Domineering, on a whole board or on each set of its squares.

use super::{
    Column, Columns, Declaration, Estimate, Fallback, Kind, Open, Param, Params, Reader, Refusal, Setup, Solve,
};
use crate::data::{Item, Out, Type};
use crate::limits::{Result, fail};
use crate::theory::Word;
use crate::theory::domineering::{Board, Domineering, INDEXED_SQUARES};

const FREE: usize = 0;
const VALUE: usize = 1;

pub static DOMINEERING: Declaration = Declaration {
    name: "domineering",
    about: "Left places vertical dominoes and Right horizontal ones on a board of at most 64 squares, and a player who \
            cannot move loses. There is one row, the empty board; or with `subsets`, one for each set of free squares, \
            ascending as numbers with square i, counted row by row, as bit i. `at` takes a word with a bit for each \
            square.",
    params: &[
        Param { name: "height", about: "The board's rows.", kind: Kind::Int(1, 64), fallback: Fallback::Required },
        Param { name: "width", about: "The board's columns.", kind: Kind::Int(1, 64), fallback: Fallback::Required },
        Param {
            name: "subsets",
            about: "Whether every set of free squares is a row.",
            kind: Kind::Bool,
            fallback: Fallback::Bool(false),
        },
    ],
    rules: &[],
    columns: &[
        Column::new("free", "The squares, row by row, with 1 for a free one.", |_| Type::Word),
        Column::new("value", "The position's canonical form.", |_| Type::Game),
    ],
    facts: &[],
    open: Open::Nothing,
    position: |_| Type::Word,
    example: r#"[params]
subsets = true # every set of free squares, and not the empty board alone

[grid]
height = [2, 3]
width = [3, 4]

[stats]
different = "rows.distinct(value)"
hottest = "rows.max(value.temperature)"
"#,
    check,
    lane: None,
    shares: |_, _| false,
    estimate,
    start,
};

fn squares(params: &Params) -> i64 {
    params.int("height") * params.int("width")
}

fn check(params: &Params) -> Result<(), Refusal> {
    match squares(params) {
        squares @ 65.. => Refusal::of("width", format!("a board has at most 64 squares, and this one has {squares}")),
        squares @ 63.. if params.bool("subsets") => {
            Refusal::of("subsets", format!("{squares} squares have too many subsets to count in 64 bits"))
        }
        _ => Ok(()),
    }
}

fn estimate(lanes: &[Params], columns: Columns) -> Estimate {
    let params = &lanes[0];
    let (squares, subsets) = (squares(params) as f64, params.bool("subsets"));
    let rows = if subsets { squares.exp2() } else { 1.0 };
    if !columns.has(VALUE) {
        return Estimate { rows: Some(rows), nanos: rows, ..Estimate::default() };
    }
    // Fitted to measured peaks: the doublings that each square adds, by the board's shorter side.
    let rates = if subsets { [0.3, 0.73, 0.83, 0.89, 0.9] } else { [0.15, 0.48, 0.65, 0.7, 0.71] };
    let (height, width) = (params.int("height"), params.int("width"));
    let doublings = squares * rates[height.min(width).min(5) as usize - 1] - f64::from(height == width);
    let regions = 22.0 * doublings.exp2();
    let index = if subsets { 4.0 * squares.min(INDEXED_SQUARES.into()).exp2() } else { 0.0 };
    Estimate { rows: Some(rows), bytes: index + regions, nanos: 20.0 * (rows + regions), is_least: false }
}

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let params = &setup.lanes[0];
    let board = Board::new(params.int("height") as u32, params.int("width") as u32);
    Ok(Box::new(Positions {
        subsets: params.bool("subsets"),
        game: Domineering::new(board, setup.values, setup.watch),
    }))
}

struct Positions {
    game: Domineering,
    subsets: bool,
}

impl Positions {
    fn write(&self, free: u64, column: usize, out: &mut Out<'_>) -> Result<()> {
        match column {
            FREE => out.word(Word { bits: free, len: self.game.board.len() }),
            _ => out.game(self.game.value(free)?),
        }
        Ok(())
    }
}

impl Solve for Positions {
    fn rows(&self) -> Result<u64> {
        Ok(if self.subsets { self.game.board.whole() + 1 } else { 1 })
    }

    fn prepare(&self, column: usize) -> Result<()> {
        match column {
            FREE => Ok(()),
            _ if self.subsets => self.game.expect_subsets(),
            _ => self.game.solve_in_parallel(self.game.board.whole()),
        }
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, mut rows: std::ops::Range<u64>, out: &mut Out<'_>| {
            rows.try_for_each(|row| self.write(if self.subsets { row } else { self.game.board.whole() }, column, out))
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        let (free, squares) = (position.word(), self.game.board.len());
        if free.len != squares {
            fail!("this board has {squares} squares, and the word {free} has {} bits", free.len);
        }
        self.write(free.bits, column, out)
    }
}

//! The game `partizan`.

use std::ops::Range;
use std::sync::Arc;

use super::search::{Goal, Rows, Search, Valuation};
use super::{MoveRule, moves, splits};
use crate::data::{Item, Out, Type};
use crate::games::listed::{self, P, POSITIONS};
use crate::games::{Column, Declaration, Open, Params, Reader, Refusal, Setup, Solve};
use crate::limits::{Fault, Result};
use crate::theory::partizan::{Game, Store};

pub static PARTIZAN: Declaration = Declaration {
    name: "partizan",
    about: "Any partizan game in normal play, given by each player's moves or splits. The rows are the items of \
            `positions`: integers, lists, words or text. A move may lead outside that list, and is followed however \
            deep the game. A cycle is an error that shows the cycle.",
    params: &[],
    rules: &[
        POSITIONS,
        moves(LEFT[0], "The positions that Left can move to from `p`."),
        moves(RIGHT[0], "The positions that Right can move to from `p`."),
        splits(LEFT[1], "For each of Left's moves from `p`, the list of independent positions that it leaves."),
        splits(RIGHT[1], "For each of Right's moves from `p`, the list of independent positions that it leaves."),
    ],
    columns: &[P, Column::new("value", "The position's value, in canonical form.", |_| Type::Game)],
    facts: &[],
    open: Open::Position,
    position: Clone::clone,
    example: r#"[params]
upto = 12

[rules]
positions = "range(upto + 1)"     # the rows, in column p
left = "[p - s for s in (1, 3) if s <= p]"
right = "[p - s for s in (2, 3) if s <= p]"

[stats]
heaps = "rows.table(p, value, outcome=value.outcome)"
"#,
    check: |params| listed::check(params).and(rules(params).map(drop)),
    lane: None,
    shares: |_, _| false,
    estimate: listed::estimate,
    start,
};

const LEFT: [&str; 2] = ["left", "left_splits"];
const RIGHT: [&str; 2] = ["right", "right_splits"];
const POSITION: usize = 0;

fn rules(params: &Params) -> Result<[MoveRule; 2], Refusal> {
    Ok([MoveRule::given(params, LEFT)?, MoveRule::given(params, RIGHT)?])
}

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let rules = rules(&setup.lanes[0]).map_err(|refusal| Fault::invalid(refusal.message))?;
    let values = setup.values.clone();
    let valuation = Box::new(move || valuation(rules, values.clone()));
    Ok(Box::new(Partizan(Search::new(Rows::new(setup), Goal { rules: rules.into(), decisive: None, valuation }))))
}

/// A position's number is the handle of its value.
fn valuation(rules: [MoveRule; 2], values: Arc<Store>) -> Valuation {
    let mut sides = [Vec::new(), Vec::new()];
    Box::new(move |moves| {
        for ((options, moves), rule) in sides.iter_mut().zip(moves).zip(rules) {
            options.clear();
            if rule.splits {
                for parts in moves.sums() {
                    options.push(parts.iter().try_fold(Game::ZERO, |sum, &part| values.sum(sum, Game(part.into())))?);
                }
            } else {
                options.extend(moves.numbers.iter().map(|&option| Game(option.into())));
            }
        }
        Ok(values.game(&sides[0], &sides[1])?.0)
    })
}

struct Partizan(Search);

impl Solve for Partizan {
    fn rows(&self) -> Result<u64> {
        self.0.rows.listed.count()
    }

    fn prepare(&self, column: usize) -> Result<()> {
        if column == POSITION { self.rows().map(drop) } else { self.0.prepare() }
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, rows: Range<u64>, out: &mut Out<'_>| {
            if column == POSITION {
                return self.0.rows.listed.fill(rows, out);
            }
            let values = out.take((rows.end - rows.start) as usize);
            self.0.numbers(self.0.rows.listed.words(rows)?, values)
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        if column == POSITION {
            return out.copy(position);
        }
        out.game(Game(self.0.number(position.words)?.into()));
        Ok(())
    }
}

//! Reading what lies outside an expression: parameters, columns, facts, statistics and `at`.

use std::sync::Arc;

use super::{Arg, Checker, Rows};
use crate::expr::build::{Built, record};
use crate::expr::ir::{Ir, Op, Set, Uses};
use crate::expr::program::Slot;
use crate::expr::syntax::{Mistake, Read, Term};
use crate::limits::Cause;

impl Checker {
    pub(super) fn read(&mut self, read: Read, place: usize, name: &str, body: Option<&Arc<Term>>) -> Built {
        let column = |place: usize| Ir::new(Op::Column(place as u32), vec![], self.program.columns[place].clone());
        match (read, &self.inputs.rows, body) {
            (Read::Param, Rows::Cells(_), _) if self.mode.in_row => Ok(column(place)),
            (Read::Param, ..) => Ok(Ir::new(Op::Param(place as u32), vec![], self.program.params[place].clone())),
            (Read::Stat, Rows::Cells(_), _) => {
                let entry = column(self.inputs.params.len() + place);
                Ok(entry.part(1).given_as(Cause::Missing, entry.part(0), &format!("`{name}` failed in a cell")))
            }
            (Read::Fact, Rows::Game(game, open, _), _) => {
                Ok(self.program.add_slot(Slot::Fact(place as u32), (game.facts[place].ty)(open), self.lane().params))
            }
            (Read::Column, Rows::Game(..), _) => self.game_column(place),
            (_, _, Some(body)) => self.read_statistic(read, place, body),
            _ => Ok(column(place)),
        }
    }

    pub(super) fn game_column(&self, place: usize) -> Built {
        let Rows::Game(game, _, rules) = &self.inputs.rows else { return Err(Mistake::new("there is no game here")) };
        let (column, ty) = (&game.columns[place], self.program.columns[place].clone());
        if let Some(rule) = column.needs_rule.filter(|rule| !rules.contains(rule)) {
            return Err(Mistake::new(format!(
                "`{}` is a column only of games with `{rule}` under [rules]",
                column.name
            )));
        }
        Ok(match column.costly {
            true => Ir::using(Op::At(place as u32, [].into()), vec![self.game_column(0)?], ty, self.lane()),
            false => Ir::using(
                Op::Column(place as u32),
                vec![],
                ty,
                if column.by_lane { self.lane() } else { Uses::default() },
            ),
        })
    }

    /// What anything that the game answers depends on, among the cells of one solve.
    fn lane(&self) -> Uses {
        let mut params = Set::default();
        if let Rows::Game(game, ..) = &self.inputs.rows {
            params.extend(self.inputs.params.iter().position(|param| Some(&*param.0) == game.lane).map(|at| at as u32));
        }
        Uses { params, ..Uses::default() }
    }

    /// The record that `at` gives. Each field asks for itself, so those that are not read are never computed.
    pub(in crate::expr) fn at(&self, position: &Arg, changes: &[(String, Arg)]) -> Built {
        let Rows::Game(game, open, rules) = &self.inputs.rows else {
            return Err(Mistake::new("`at` needs a game to ask").help("use it in a statistic; `eval` takes `--game`"));
        };
        let (mut args, mut params) = (vec![position.to(&(game.position)(open))?], Vec::new());
        for (name, value) in changes {
            let known = self.inputs.params.iter().map(|param| &*param.0);
            let place = known.clone().position(|param| param == name);
            params.push(place.ok_or_else(|| Mistake::unknown("parameter", name, known).at(&value.span))? as u32);
            args.push(value.with(Ir::settled)?);
        }
        let columns = game
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.needs_rule.is_none_or(|rule| rules.contains(&rule)));
        let field = |place: usize| {
            Ir::using(
                Op::At(place as u32, params[..].into()),
                args.clone(),
                self.program.columns[place].clone(),
                self.lane(),
            )
        };
        Ok(record(columns.map(|(place, column)| (column.name, field(place))).collect()))
    }
}

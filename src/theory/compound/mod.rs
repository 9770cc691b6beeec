//! Compounds of impartial components, solved directly.

mod multisets;
mod solver;
mod summary;
#[cfg(test)]
mod tests;

pub use multisets::Multisets;

use super::impartial::{Judge, Measure, Play, Ranked};
use super::ragged::Ragged;
use crate::limits::{Result, Watch, fail, memory};

/// Which components a move is made in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// One.
    Disjunctive,
    /// All that have a move.
    Conjunctive,
    /// Any but none.
    Selective,
}

/// Which component's end stops play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ends {
    First,
    Last,
}

/// One of the twelve ways to play components together.
#[derive(Clone, Copy, Debug)]
pub struct Compound {
    pub join: Join,
    pub ends: Ends,
    pub play: Play,
}

/// The component that stands for all that have no move.
pub const ENDED: u32 = 0;

/// Components and their moves, numbered so that every move leads to a lower number.
#[derive(Default)]
pub struct Components {
    /// Of each but `ENDED`.
    options: Ragged<u32>,
}

impl Components {
    /// Their number, `ENDED` included.
    pub fn count(&self) -> usize {
        self.options.len() + 1
    }

    /// Numbers a component whose options have been added.
    pub fn add(&mut self, options: &mut Vec<u32>) -> Result<u32> {
        if options.is_empty() {
            return Ok(ENDED);
        }
        let Ok(component) = u32::try_from(self.count()) else { fail!("more than {} components", u32::MAX) };
        options.sort_unstable();
        options.dedup();
        self.options.push(options)?;
        Ok(component)
    }

    /// Distinct and ascending.
    #[inline]
    pub fn options(&self, component: usize) -> &[u32] {
        component.checked_sub(1).map_or(&[], |live| self.options.get(live))
    }

    /// A measure of each component, played alone.
    pub fn alone(&self, measure: Measure, play: Play, watch: &Watch) -> Result<Ranked> {
        let mut table = Ranked::new(measure, play);
        table.solve(self.count() as u64, watch, |component, options| {
            options.extend(self.options(component).iter().map(|&option| option as usize));
            Ok(())
        })?;
        Ok(table)
    }

    /// Each component's foreclosed Grundy value: its value if a player may not move to where the game is decided.
    pub fn foreclosed(&self, play: Play, watch: &Watch) -> Result<Vec<Option<u32>>> {
        let mut values = memory::filled(None, self.count() as u64)?;
        let mut judge = Judge::new(Measure::Grundy, Play::Normal);
        for component in 1..self.count() {
            let options = self.options(component);
            if play == Play::Misere || options[0] != ENDED {
                let allowed = options.iter().filter_map(|&option| values[option as usize]);
                values[component] = Some(judge.number(allowed.map(u64::from)) as u32);
            }
            if component % 256 == 0 {
                watch.check()?;
            }
        }
        Ok(values)
    }
}

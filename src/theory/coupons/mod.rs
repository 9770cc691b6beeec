//! Boards of partizan games beside a stack of coupons, solved by minimax.
//!
//! Parts that are numbers only add to the score, and the order of the others does not matter. So a table belongs to a
//! multiset of parts that are not numbers, and holds its score for every height of the stack and for both movers.

mod lines;
mod table;

use std::sync::Arc;

pub use lines::{Entry, Turn};
use parking_lot::Mutex;
use table::Table;

use super::partizan::{Game, Player, Store};
use super::tables::Shelf;
use super::{Fraction, interner::Interner};
use crate::limits::{Result, Watch};

/// The coupons `(height - 1) * step`, ..., `step`, 0, and who moves first.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    pub step: Fraction,
    pub height: usize,
    pub first: Player,
}

impl Stack {
    /// The coupon on top when `left` remain, or 0 if none does.
    fn top(&self, left: usize) -> Result<Fraction> {
        self.step.times((left.saturating_sub(1) as i64).into())
    }
}

pub struct Coupons {
    stack: Stack,
    values: Arc<Store>,
    watch: Arc<Watch>,
    /// Numbers the multisets, as sorted handles.
    places: Mutex<Interner<u64>>,
    tables: Shelf<Table>,
}

impl Coupons {
    /// In each table.
    pub const BYTES_PER_COUPON: f64 = 16.0;

    pub fn new(stack: Stack, values: Arc<Store>, watch: Arc<Watch>) -> Self {
        Self { stack, values, watch, places: Mutex::default(), tables: Shelf::default() }
    }

    /// Left's coupons, less Right's, plus the parts, under best play.
    pub fn score(&self, board: &[Game]) -> Result<Fraction> {
        let mut numbers = board.iter().filter_map(|&part| self.values.as_number(part));
        let live = self.table(board)?.score(self.stack.first, self.stack.height)?;
        numbers.try_fold(live, Fraction::plus)
    }

    pub fn contribution(&self, board: &[Game]) -> Result<Fraction> {
        self.score(board)?.minus(self.score(&[])?)
    }

    /// Takes the coupons away and builds the tables of `boards`, which are the same in number beside any stack. Gives
    /// the bytes that the coupons would add to them.
    pub fn survey(&mut self, mut boards: impl Iterator<Item = impl AsRef<[Game]>>) -> Result<f64> {
        let height = std::mem::take(&mut self.stack.height);
        boards.try_for_each(|board| self.table(board.as_ref()).map(drop))?;
        Ok(Self::BYTES_PER_COUPON * height as f64 * self.places.get_mut().len() as f64)
    }

    /// Looks at the watch on some rounds of a loop over the stack.
    #[inline]
    fn pace(&self, round: usize) -> Result<()> {
        if round % 256 == 255 { self.watch.check() } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests;

//! The values of Domineering positions.
//!
//! A position is the sum of its connected regions. A region keeps its value when it is moved or mirrored, and turning
//! it a quarter swaps the players, so one image of each is solved.

mod board;

use std::sync::atomic::{AtomicU32, Ordering::*};
use std::sync::{Arc, OnceLock};

pub use board::Board;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::partizan::{Game, Player, Store};
use super::tables::Memo;
use crate::limits::{Result, Watch, memory};

/// At most this many first squares have a slot for each of their subsets.
pub const INDEXED_SQUARES: u32 = 24;
/// Smaller regions are not worth sharing among threads.
const SHARED_FROM: u32 = 20;

pub struct Domineering {
    pub board: Board,
    values: Arc<Store>,
    watch: Arc<Watch>,
    /// The values of least images.
    regions: Memo,
    /// By set of free squares, one more than the value's handle, or 0.
    subsets: OnceLock<Box<[AtomicU32]>>,
}

impl Domineering {
    pub fn new(board: Board, values: Arc<Store>, watch: Arc<Watch>) -> Self {
        Self { board, values, watch, regions: Memo::default(), subsets: OnceLock::new() }
    }

    /// Makes ready to be asked for every subset in ascending order, when each one's options have just been solved.
    pub fn expect_subsets(&self) -> Result<()> {
        if self.subsets.get().is_none() {
            let len = 1 << self.board.len().min(INDEXED_SQUARES);
            memory::afford(len * size_of::<AtomicU32>() as u64)?;
            self.subsets.get_or_init(|| (0..len).map(|_| AtomicU32::new(0)).collect());
        }
        Ok(())
    }

    /// Solves a position on all threads. They take different moves, and meet in the table of regions.
    pub fn solve_in_parallel(&self, free: u64) -> Result<()> {
        if free.count_ones() >= SHARED_FROM && rayon::current_num_threads() > 1 {
            let moves = Player::BOTH.into_iter().flat_map(|player| self.board.moves(free, player));
            let mut images: Vec<u64> = moves.collect();
            images.retain(|&after| self.board.first_region(after) == after);
            images.iter_mut().for_each(|after| *after = self.board.least_image(*after).squares);
            images.sort_unstable();
            images.dedup();
            images.into_par_iter().with_max_len(1).try_for_each(|after| self.value(after).map(drop))?;
        }
        self.value(free).map(drop)
    }

    #[inline]
    pub fn value(&self, free: u64) -> Result<Game> {
        let Some(slot) = self.subsets.get().and_then(|slots| slots.get(free as usize)) else {
            return self.sum_of_regions(free);
        };
        if let Some(known) = slot.load(Acquire).checked_sub(1) {
            return Ok(Game(known.into()));
        }
        let value = self.sum_of_regions(free)?;
        slot.store(u32::try_from(value.0 + 1).unwrap_or(0), Release);
        Ok(value)
    }

    fn sum_of_regions(&self, free: u64) -> Result<Game> {
        let playable = self.board.playable(free);
        if playable == 0 {
            return Ok(Game::ZERO);
        }
        if playable != free {
            return self.value(playable);
        }
        match self.board.first_region(free) {
            region if region == free => self.region(region),
            region => self.values.sum(self.value(region)?, self.value(free ^ region)?),
        }
    }

    fn region(&self, region: u64) -> Result<Game> {
        let image = self.board.least_image(region);
        let value = match self.regions.get(image.squares) {
            Some(known) => Game(known),
            None => self.solve(image.squares)?,
        };
        if image.transposed { self.values.negative(value) } else { Ok(value) }
    }

    fn solve(&self, region: u64) -> Result<Game> {
        // No search goes long without meeting a new region of this size.
        if region.count_ones() >= 14 {
            self.watch.check()?;
        }
        let mut sides = [SmallVec::<[Game; 32]>::new(), SmallVec::new()];
        for (player, options) in Player::BOTH.into_iter().zip(&mut sides) {
            for after in self.board.moves(region, player) {
                options.push(self.value(after)?);
            }
        }
        let value = self.values.game(&sides[0], &sides[1])?;
        self.regions.insert(region, value.0)?;
        Ok(value)
    }
}

#[cfg(test)]
mod tests;

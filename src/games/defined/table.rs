//! The numbers of positions: in a grid where the positions fill a box, and hashed otherwise.

use std::sync::Arc;

use multiversion::multiversion;

use super::cell::{BUSY, Cell, UNSOLVED, all_solved};
use super::grid::Grid;
use super::hashed::{Hashed, Room};
use super::keys::Key;
use super::layout::Layout;
use super::spelling::Batch;
use crate::limits::Result;

/// The most positions that are looked up together.
pub const CHUNK: usize = 256;

/// One thread's working memory for a table.
#[derive(Default)]
pub struct Scratch {
    keys: Vec<Key>,
    long: Vec<u64>,
    room: Room,
    /// The number of times that the table had been cleared when `room` was given.
    clearings: u32,
}

pub struct Table {
    layout: Arc<Layout>,
    grid: Option<Grid>,
    /// It also keeps the positions that came before the grid.
    hashed: Hashed,
    clearings: u32,
}

impl Table {
    pub fn new(layout: Arc<Layout>) -> Result<Self> {
        Ok(Self { grid: layout.grid(0)?, layout, hashed: Hashed::default(), clearings: 0 })
    }

    #[inline]
    pub fn get(&self, symbols: &[u64], scratch: &mut Scratch) -> u32 {
        let number = self.grid.as_ref().and_then(|grid| grid.cell(symbols)).map_or(UNSOLVED, Cell::get);
        if number < BUSY || self.hashed.capacity() == 0 {
            return number;
        }
        scratch.long.clear();
        number.min(self.hashed.get(self.layout.packing.key(symbols, &mut scratch.long), &scratch.long))
    }

    /// Reads up to `CHUNK` positions of `batch` from `first` on, and says whether all are solved.
    #[inline]
    pub fn read(&self, batch: &Batch<'_>, first: usize, numbers: &mut [u32], scratch: &mut Scratch) -> bool {
        match &self.grid {
            Some(grid) if grid.read(batch, first, numbers) => return true,
            Some(_) => {}
            None => numbers.fill(UNSOLVED),
        }
        if self.hashed.capacity() > 0 {
            read_hashed(self, batch, first, numbers, scratch);
        }
        all_solved(numbers)
    }

    /// Records a number or `BUSY`, and says `false` only if `BUSY` comes too late; or `None` if the table must grow first.
    #[inline]
    pub fn lower(&self, symbols: &[u64], number: u32, scratch: &mut Scratch) -> Option<bool> {
        let hashed = || {
            if scratch.clearings != self.clearings {
                (scratch.room, scratch.clearings) = (Room::default(), self.clearings);
            }
            scratch.long.clear();
            self.hashed.cell(self.layout.packing.key(symbols, &mut scratch.long), &scratch.long, &mut scratch.room)
        };
        let cell = self.grid.as_ref().and_then(|grid| grid.cell(symbols)).or_else(hashed)?;
        if number == BUSY {
            return Some(cell.claim());
        }
        cell.set(number);
        Some(true)
    }

    /// Makes room after `lower` has found none.
    pub fn grow(&mut self, scratch: &Scratch) -> Result<()> {
        if self.grid.is_none() {
            self.grid = self.layout.grid(self.hashed.capacity() as u64)?;
            if self.grid.is_some() {
                return Ok(());
            }
        }
        self.hashed.grow(&scratch.room, scratch.long.len())
    }

    /// Forgets everything, to give the memory back.
    pub fn clear(&mut self) {
        (self.grid, self.hashed) = (None, Hashed::default());
        self.clearings += 1;
    }
}

/// Looks up the positions that the grid, if there is one, did not have.
#[multiversion(targets("x86_64+bmi2"))]
fn read_hashed(table: &Table, batch: &Batch<'_>, first: usize, numbers: &mut [u32], scratch: &mut Scratch) {
    let Scratch { keys, long, .. } = scratch;
    let (Table { layout, grid, hashed, .. }, batch) = (table, *batch);
    long.clear();
    keys.resize(keys.len().max(numbers.len()), Key::default());
    for ((place, key), &number) in (first..).zip(&mut *keys).zip(&*numbers) {
        if number >= BUSY {
            *key = layout.packing.key(batch.get(place), long);
        }
    }
    if grid.is_none() {
        hashed.glance(keys, numbers);
    }
    for ((place, &key), number) in (first..).zip(&*keys).zip(numbers).filter(|(_, number)| **number >= BUSY) {
        *number = hashed.get(key, long);
        if let Some(cell) = grid.as_ref().filter(|_| *number < BUSY).and_then(|grid| grid.cell(batch.get(place))) {
            cell.set(*number);
        }
    }
}

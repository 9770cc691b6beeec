//! The numbers of positions: in a grid where the positions fill a box, and hashed otherwise.

use std::sync::atomic::Ordering::Relaxed;

use super::grid::{Axis, Grid, volume};
use super::hashed::{Hashed, Room};
use super::keys::{Key, Packing};
use super::spelling::{Batch, Folds, Spelling};
use crate::data::Item;
use crate::limits::{Result, Watch};

/// What a position reads as before it has a number. A cell only ever falls: from `UNSOLVED`, perhaps to `BUSY`.
pub const UNSOLVED: u32 = u32::MAX;
/// Some thread has started on it. This is a hint and no more: that thread may have given up.
pub const BUSY: u32 = u32::MAX - 1;

/// The most positions that are looked up together.
pub const CHUNK: usize = 128;

/// A box gets a grid once one position in this many is known to be used: then it is about as small as a hash table.
const SPARSEST: u64 = 12;

/// What the rows suggest of all the game's positions. It decides speed and size, never an answer.
pub struct Layout {
    packing: Packing,
    /// The box around the rows, if they have the same number of symbols.
    axes: Option<Vec<Axis>>,
    rows: u64,
}

impl Layout {
    pub fn of(rows: Item<'_>, spelling: &Spelling, watch: &Watch) -> Result<Self> {
        let (mut folds, mut spans, mut alike) = (Folds::default(), Vec::new(), rows.len() > 0);
        for (row, position) in rows.items().enumerate() {
            let symbols = spelling.symbols(position.words, &mut folds)?;
            if row % 4096 == 0 || symbols.len() > 4096 {
                watch.check()?;
            }
            alike &= row == 0 || symbols.len() == spans.len();
            if spans.len() < symbols.len() {
                spans.resize(symbols.len(), (i64::MAX, i64::MIN));
            }
            for (span, &symbol) in spans.iter_mut().zip(symbols) {
                *span = (span.0.min(symbol as i64), span.1.max(symbol as i64));
            }
        }
        let (least, most) = spans.iter().fold((0, 0), |all, span| (all.0.min(span.0), all.1.max(span.1)));
        let tight: Vec<_> = spans.iter().map(|&(least, most)| Axis::spanning(least, most)).collect();
        // Moves mostly lead towards zero, and may well leave the rows behind.
        let roomy: Vec<_> = spans.iter().map(|&(least, most)| Axis::spanning(least.min(0), most.max(0))).collect();
        let rows = rows.len() as u64;
        let fills = |axes: &[Axis]| volume(axes) / SPARSEST <= rows;
        let axes = if rows >= 256 && fills(&tight) && !fills(&roomy) { tight } else { roomy };
        Ok(Self { packing: Packing::spanning(least, most), axes: alike.then_some(axes), rows })
    }

    fn grid(&self, positions: u64) -> Result<Option<Grid>> {
        self.axes.as_deref().filter(|axes| volume(axes) / SPARSEST <= positions).map(Grid::new).transpose()
    }
}

/// One thread's working memory for a table.
#[derive(Default)]
pub struct Scratch {
    keys: Vec<(usize, Key)>,
    long: Vec<u64>,
    room: Room,
    /// The number of times that the table had been cleared when `room` was given.
    clearings: u32,
}

pub struct Table {
    packing: Packing,
    grid: Option<Grid>,
    /// It also keeps the positions that came before the grid.
    hashed: Hashed,
    clearings: u32,
}

impl Table {
    pub fn new(layout: &Layout) -> Result<Self> {
        Ok(Self { packing: layout.packing, grid: layout.grid(layout.rows)?, hashed: Hashed::default(), clearings: 0 })
    }

    #[inline]
    pub fn get(&self, symbols: &[u64], scratch: &mut Scratch) -> u32 {
        let number = self.grid.as_ref().and_then(|grid| grid.cell(symbols)).map_or(UNSOLVED, |cell| cell.load(Relaxed));
        if number < BUSY || self.hashed.capacity() == 0 {
            return number;
        }
        scratch.long.clear();
        number.min(self.hashed.get(self.packing.key(symbols, &mut scratch.long), &scratch.long))
    }

    /// Reads up to `CHUNK` positions of `batch` from `first` on, and says whether all are solved.
    #[inline]
    pub fn read(&self, batch: Batch<'_>, first: usize, numbers: &mut [u32], scratch: &mut Scratch) -> bool {
        let all_solved = |numbers: &[u32]| numbers.iter().fold(true, |all, &number| all & (number < BUSY));
        match &self.grid {
            Some(grid) => {
                grid.read(batch, first, numbers);
                if all_solved(numbers) {
                    return true;
                }
            }
            None => numbers.fill(UNSOLVED),
        }
        if self.hashed.capacity() > 0 {
            self.read_hashed(batch, first, numbers, scratch);
        }
        all_solved(numbers)
    }

    fn read_hashed(&self, batch: Batch<'_>, first: usize, numbers: &mut [u32], scratch: &mut Scratch) {
        let Scratch { keys, long, .. } = scratch;
        keys.clear();
        long.clear();
        let unsolved = (0..numbers.len()).filter(|&place| numbers[place] >= BUSY);
        keys.extend(unsolved.map(|place| (place, self.packing.key(batch.get(first + place), long))));
        std::hint::black_box(keys.iter().fold(0, |all, &(_, key)| all ^ self.hashed.touch(key)));
        for &(place, key) in keys.iter() {
            numbers[place] = self.hashed.get(key, long);
        }
        if let Some(grid) = &self.grid {
            for &(place, _) in keys.iter().filter(|&&(place, _)| numbers[place] < BUSY) {
                grid.cell(batch.get(first + place)).inspect(|cell| cell.store(numbers[place], Relaxed));
            }
        }
    }

    /// Records a number or `BUSY`, and gives what was there; or `None` if the table must grow first.
    #[inline]
    pub fn lower(&self, symbols: &[u64], number: u32, scratch: &mut Scratch) -> Option<u32> {
        let hashed = || {
            if scratch.clearings != self.clearings {
                (scratch.room, scratch.clearings) = (Room::default(), self.clearings);
            }
            scratch.long.clear();
            self.hashed.cell(self.packing.key(symbols, &mut scratch.long), &scratch.long, &mut scratch.room)
        };
        Some(self.grid.as_ref().and_then(|grid| grid.cell(symbols)).or_else(hashed)?.fetch_min(number, Relaxed))
    }

    /// Makes room after `lower` has found none.
    pub fn grow(&mut self, layout: &Layout, scratch: &Scratch) -> Result<()> {
        if self.grid.is_none() {
            self.grid = layout.grid(self.hashed.capacity() as u64)?;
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

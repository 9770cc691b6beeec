//! Direct indexing, for positions that fill a box.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::spelling::{Batch, sequence};
use super::table::UNSOLVED;
use crate::limits::{Result, memory};

/// The values that the symbol at one place takes.
#[derive(Clone, Copy)]
pub struct Axis {
    least: i64,
    len: u64,
}

impl Axis {
    pub fn spanning(least: i64, most: i64) -> Self {
        Self { least, len: most.abs_diff(least).saturating_add(1) }
    }
}

pub fn volume(axes: &[Axis]) -> u64 {
    axes.iter().fold(1, |volume, axis| volume.saturating_mul(axis.len))
}

/// A number for each position of a box.
pub struct Grid {
    axes: Vec<Axis>,
    cells: Vec<AtomicU32>,
}

impl Grid {
    pub fn new(axes: &[Axis]) -> Result<Self> {
        memory::afford(volume(axes).saturating_mul(4))?;
        Ok(Self { axes: axes.to_vec(), cells: (0..volume(axes)).map(|_| AtomicU32::new(UNSOLVED)).collect() })
    }

    #[inline]
    pub fn cell(&self, symbols: &[u64]) -> Option<&AtomicU32> {
        self.cells.get(index(&self.axes, symbols)?)
    }

    /// Reads the positions of `batch` from `first` on. One outside the box reads as unsolved.
    pub fn read(&self, batch: Batch<'_>, first: usize, numbers: &mut [u32]) {
        match self.axes.len() {
            1 => self.read_unrolled::<1>(batch, first, numbers),
            2 => self.read_unrolled::<2>(batch, first, numbers),
            3 => self.read_unrolled::<3>(batch, first, numbers),
            4 => self.read_unrolled::<4>(batch, first, numbers),
            _ => self.read_each(&self.axes, (first..).map(|place| batch.get(place)), numbers),
        }
    }

    fn read_unrolled<const AXES: usize>(&self, batch: Batch<'_>, first: usize, numbers: &mut [u32]) {
        let axes: [Axis; AXES] = std::array::from_fn(|place| self.axes[place]);
        match batch {
            Batch::Inline(words, _) => {
                self.read_each(&axes, words.as_chunks::<AXES>().0[first..].iter().map(|words| &words[..]), numbers);
            }
            Batch::Sequences(all) => self.read_each(&axes, all[first..].iter().map(sequence), numbers),
            Batch::Folded(..) => self.read_each(&axes, (first..).map(|place| batch.get(place)), numbers),
        }
    }

    #[inline(always)]
    fn read_each<'a>(&self, axes: &[Axis], positions: impl Iterator<Item = &'a [u64]>, numbers: &mut [u32]) {
        let cells = &self.cells[..];
        for (number, symbols) in numbers.iter_mut().zip(positions) {
            *number =
                index(axes, symbols).and_then(|index| cells.get(index)).map_or(UNSOLVED, |cell| cell.load(Relaxed));
        }
    }
}

#[inline(always)]
fn index(axes: &[Axis], symbols: &[u64]) -> Option<usize> {
    if symbols.len() != axes.len() {
        return None;
    }
    axes.iter().zip(symbols).try_fold(0, |index, (axis, symbol)| {
        let offset = symbol.wrapping_sub(axis.least as u64);
        (offset < axis.len).then(|| index * axis.len as usize + offset as usize)
    })
}

//! Direct indexing, for positions that fill a box.

use multiversion::multiversion;

use super::alphabet::Alphabet;
use super::cell::{Cell, UNSOLVED, all_solved};
use super::spelling::{Batch, sequence};
use crate::limits::Result;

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

/// A set of positions that is easy to number.
#[derive(Clone)]
pub enum Extent {
    /// One symbol from each axis.
    Axes(Vec<Axis>),
    /// Up to this many symbols.
    Strings(Alphabet, usize),
}

impl Extent {
    pub fn volume(&self) -> u64 {
        match self {
            Self::Axes(axes) => axes.iter().fold(1, |volume, axis| volume.saturating_mul(axis.len)),
            Self::Strings(alphabet, longest) => alphabet.strings(*longest),
        }
    }

    #[inline(always)]
    fn index(&self, symbols: &[u64]) -> u32 {
        match self {
            Self::Axes(axes) => index(axes, symbols),
            Self::Strings(alphabet, longest) => rank(alphabet, *longest, symbols),
        }
    }
}

/// The index of a position that is not in the extent. A grid's volume is less.
pub const OUTSIDE: u32 = u32::MAX;

/// A number for each position of an extent.
pub struct Grid {
    extent: Extent,
    cells: Box<[Cell]>,
}

impl Grid {
    pub fn new(extent: &Extent) -> Result<Self> {
        Ok(Self { extent: extent.clone(), cells: Cell::many(extent.volume())? })
    }

    #[inline]
    pub fn cell(&self, symbols: &[u64]) -> Option<&Cell> {
        self.cells.get(self.extent.index(symbols) as usize)
    }

    /// Reads the positions of `batch` from `first` on, and says whether all are solved. One outside the extent is not.
    #[inline]
    pub fn read(&self, batch: &Batch<'_>, first: usize, numbers: &mut [u32]) -> bool {
        match &self.extent {
            Extent::Axes(axes) if let Some(axes) = axes.as_array::<1>() => self.read_box(axes, batch, first, numbers),
            Extent::Axes(axes) if let Some(axes) = axes.as_array::<2>() => self.read_box(axes, batch, first, numbers),
            Extent::Axes(axes) if let Some(axes) = axes.as_array::<3>() => self.read_box(axes, batch, first, numbers),
            Extent::Axes(axes) if let Some(axes) = axes.as_array::<4>() => self.read_box(axes, batch, first, numbers),
            Extent::Strings(alphabet, longest) if let Batch::Sequences(all) = batch => {
                self.look_up(all[first..].iter().map(|flat| rank(alphabet, *longest, sequence(flat))), numbers)
            }
            _ => self.read_any(batch, first, numbers),
        }
    }

    #[inline(never)]
    fn read_any(&self, batch: &Batch<'_>, first: usize, numbers: &mut [u32]) -> bool {
        self.look_up((first..).map(|place| self.extent.index(batch.get(place))), numbers)
    }

    /// With the number of axes known, the loops over them unroll.
    #[inline(never)]
    fn read_box<const N: usize>(&self, axes: &[Axis; N], batch: &Batch<'_>, first: usize, numbers: &mut [u32]) -> bool {
        let axes = *axes;
        match *batch {
            Batch::Inline(words, _) if numbers.len() >= 32 => {
                read_many(self, &axes, &words.as_chunks().0[first..], numbers)
            }
            Batch::Inline(words, _) => {
                self.look_up(words.as_chunks::<N>().0[first..].iter().map(|at| index(&axes, at)), numbers)
            }
            Batch::Sequences(all) => {
                let index = |flat| sequence(flat).as_array::<N>().map_or(OUTSIDE, |at| index(&axes, at));
                self.look_up(all[first..].iter().map(index), numbers)
            }
            Batch::Folded(..) => self.read_any(batch, first, numbers),
        }
    }

    /// The loads have a loop of their own, so that many are in flight at once.
    #[inline(always)]
    fn look_up(&self, indexes: impl Iterator<Item = u32>, numbers: &mut [u32]) -> bool {
        let (cells, mut largest, mut count) = (&self.cells[..], 0, 0);
        for (number, index) in numbers.iter_mut().zip(indexes) {
            (*number, largest, count) = (index, largest.max(index), count + 1);
        }
        let numbers = &mut numbers[..count];
        if largest as usize >= cells.len() {
            numbers.iter_mut().for_each(|number| *number = cells.get(*number as usize).map_or(UNSOLVED, Cell::get));
            return false;
        }
        // SAFETY: the largest index has just been checked.
        numbers.iter_mut().for_each(|number| *number = unsafe { cells.get_unchecked(*number as usize) }.get());
        all_solved(numbers)
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn read_many<const N: usize>(grid: &Grid, axes: &[Axis; N], positions: &[[u64; N]], numbers: &mut [u32]) -> bool {
    let axes = *axes;
    grid.look_up(positions.iter().map(|symbols| index(&axes, symbols)), numbers)
}

#[inline(always)]
fn index(axes: &[Axis], symbols: &[u64]) -> u32 {
    if symbols.len() != axes.len() {
        return OUTSIDE;
    }
    let (mut index, mut inside) = (0_u32, true);
    for (axis, symbol) in axes.iter().zip(symbols) {
        let offset = symbol.wrapping_sub(axis.least as u64);
        inside &= offset < axis.len;
        index = index.wrapping_mul(axis.len as u32).wrapping_add(offset as u32);
    }
    if inside { index } else { OUTSIDE }
}

#[inline(always)]
fn rank(alphabet: &Alphabet, longest: usize, symbols: &[u64]) -> u32 {
    alphabet.rank(symbols).filter(|_| symbols.len() <= longest).map_or(OUTSIDE, |rank| rank as u32)
}

//! What the rows suggest of all the game's positions. It decides speed and size, never an answer.

use super::alphabet::Alphabet;
use super::grid::{Axis, Extent, Grid, OUTSIDE};
use super::keys::Packing;
use super::spelling::{Folds, Spelling};
use crate::data::Item;
use crate::limits::{Result, Watch};

/// An extent gets a grid once one position in this many is known to be used: a hash table would be no smaller.
const SPARSEST: u64 = 12;

pub struct Layout {
    pub packing: Packing,
    /// The smallest that is likely to hold the game.
    extent: Option<Extent>,
    rows: u64,
}

impl Layout {
    pub fn of(rows: Item<'_>, spelling: &Spelling, watch: &Watch) -> Result<Self> {
        let (mut spans, mut shortest) = (Vec::new(), usize::MAX);
        each_row(rows, spelling, watch, |symbols| {
            shortest = shortest.min(symbols.len());
            if spans.len() < symbols.len() {
                spans.resize(symbols.len(), (i64::MAX, i64::MIN));
            }
            for (span, &symbol) in spans.iter_mut().zip(symbols) {
                *span = (span.0.min(symbol as i64), span.1.max(symbol as i64));
            }
        })?;
        let (count, longest) = (rows.len() as u64, spans.len());
        let (least, most) = spans.iter().fold((0, 0), |all, span| (all.0.min(span.0), all.1.max(span.1)));

        let tight = Extent::Axes(spans.iter().map(|&(least, most)| Axis::spanning(least, most)).collect());
        // Moves mostly lead towards zero, and may well leave the rows behind.
        let roomy =
            Extent::Axes(spans.iter().map(|&(least, most)| Axis::spanning(least.min(0), most.max(0))).collect());
        let axes = if count >= 256 && fills(&tight, count) && !fills(&roomy, count) { tight } else { roomy };
        let axes = Some(axes).filter(|_| shortest == longest);

        let is_plain_box = longest <= 4 && axes.as_ref().is_some_and(|axes| fills(axes, count));
        let mut alphabet = None;
        if !is_plain_box && most.abs_diff(least) < Alphabet::SPAN {
            let mut present = [false; Alphabet::SPAN as usize];
            each_row(rows, spelling, watch, |symbols| {
                symbols.iter().for_each(|symbol| present[usize::from(symbol.wrapping_sub(least as u64) as u8)] = true);
            })?;
            alphabet = Alphabet::new(least, &present);
        }
        // A few rows may not show the symbols that moves bring in.
        let letters = alphabet.clone().filter(|_| count >= 256);
        let strings = letters.map(|letters| Extent::Strings(letters, longest));
        let extent = match (axes, strings) {
            // Strings also hold the parts that a row splits into, which is worth some room.
            (Some(axes), Some(strings)) if axes.volume() < strings.volume() / 2 => Some(axes),
            (axes, strings) => strings.or(axes),
        };
        Ok(Self { packing: Packing::new(least, most, alphabet), extent, rows: count })
    }

    /// A grid, if it is worth having once this many positions have been met.
    pub fn grid(&self, positions: u64) -> Result<Option<Grid>> {
        self.extent.as_ref().filter(|extent| fills(extent, positions.max(self.rows))).map(Grid::new).transpose()
    }
}

fn fills(extent: &Extent, positions: u64) -> bool {
    extent.volume() / SPARSEST <= positions && extent.volume() < OUTSIDE.into()
}

/// Shows `visit` each row's symbols.
fn each_row(rows: Item<'_>, spelling: &Spelling, watch: &Watch, mut visit: impl FnMut(&[u64])) -> Result<()> {
    let (mut folds, at_once) = (Folds::default(), 256);
    for first in (0..rows.len()).step_by(at_once) {
        let count = at_once.min(rows.len() - first);
        let batch =
            spelling.batch(&rows.body()[first * spelling.width..][..count * spelling.width], count, &mut folds)?;
        (0..count).for_each(|place| visit(batch.get(place)));
        watch.check()?;
    }
    Ok(())
}

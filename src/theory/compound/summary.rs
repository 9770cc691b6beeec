//! What a measure needs to know of a set of options, in a form that merges word by word.

use crate::theory::impartial::{Measure, Play};

pub trait Summary: Copy {
    /// Each word of the summary of no options.
    const EMPTY: u64;

    /// Its length in words.
    fn width(self) -> usize;

    fn add(self, summary: &mut [u64], option: u32);

    fn merged(a: u64, b: u64) -> u64;

    /// The number of a position with these options, of which it has some; `None` if it is too large to summarise.
    fn verdict(self, summary: &[u64]) -> Option<u32>;
}

/// The preference for the best option, of the measure at this place in `Measure::ALL`.
#[derive(Clone, Copy)]
pub struct Best<const MEASURE: usize>(pub Play);

impl<const MEASURE: usize> Summary for Best<MEASURE> {
    const EMPTY: u64 = u64::MAX;

    fn width(self) -> usize {
        1
    }

    #[inline]
    fn add(self, summary: &mut [u64], option: u32) {
        summary[0] = summary[0].min(Measure::ALL[MEASURE].preference(self.0, option.into()));
    }

    #[inline]
    fn merged(a: u64, b: u64) -> u64 {
        a.min(b)
    }

    #[inline]
    fn verdict(self, summary: &[u64]) -> Option<u32> {
        Measure::ALL[MEASURE].after_best(summary[0]).try_into().ok()
    }
}

/// The options' Grundy values, a bit each, in this many words. `NARROW` promises one word, for speed.
#[derive(Clone, Copy)]
pub struct Seen<const NARROW: bool>(pub usize);

impl<const NARROW: bool> Summary for Seen<NARROW> {
    const EMPTY: u64 = 0;

    fn width(self) -> usize {
        if NARROW { 1 } else { self.0 }
    }

    #[inline]
    fn add(self, summary: &mut [u64], option: u32) {
        summary[if NARROW { 0 } else { option as usize / 64 }] |= 1 << (option % 64);
    }

    #[inline]
    fn merged(a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline]
    fn verdict(self, summary: &[u64]) -> Option<u32> {
        let word = summary.iter().position(|&word| word != u64::MAX)?;
        Some(64 * word as u32 + summary[word].trailing_ones())
    }
}

//! Proving the period of a subtraction game.
//!
//! Call the numbers of `reach` heaps in a row a window. Each window decides the next, so the numbers repeat for ever
//! from the first window that comes twice. Brent's method finds it while holding one window.

use super::{Stretch, Subtraction};
use crate::limits::{Result, Watch, memory};

/// The least period, and the first heap from which it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    pub preperiod: u64,
    pub period: u64,
}

impl Cycle {
    /// The heap that completes the repeated window.
    pub fn proved_at(self, game: &Subtraction) -> u64 {
        self.preperiod + self.period + game.reach() - 1
    }
}

/// The cycle, if the heaps up to `upto` prove it.
pub fn proved(game: &Subtraction, upto: u64, watch: &Watch) -> Result<Option<Cycle>> {
    if upto < game.reach() {
        return Ok(None);
    }
    let Some(period) = period(game, upto - game.reach() + 1, watch)? else { return Ok(None) };
    let (mut behind, mut ahead) = (Stream::new(game, watch), Stream::new(game, watch));
    let (mut preperiod, mut heap) = (0, 0);
    while heap < preperiod + game.reach() {
        if behind.number(heap)? != ahead.number(heap + period)? {
            preperiod = heap + 1;
        }
        heap += 1;
    }
    Ok(Some(Cycle { preperiod, period }).filter(|cycle| cycle.proved_at(game) <= upto))
}

/// The period. It is found at least if some window repeats by the one that starts at heap `last`.
fn period(game: &Subtraction, last: u64, watch: &Watch) -> Result<Option<u64>> {
    let mut start = game.reach().max(16);
    loop {
        start = start.min(last);
        let mut stream = Stream::new(game, watch);
        let mut window = memory::filled(0, game.reach())?;
        for (heap, number) in (start..).zip(&mut window) {
            *number = stream.number(heap)?;
        }
        let borders = borders(&window)?;
        let mut matched = borders[window.len()];
        for period in 1..=start {
            matched = extended(&window, &borders, matched, stream.number(start + game.reach() - 1 + period)?);
            if matched == window.len() {
                return Ok(Some(period));
            }
        }
        if start == last {
            return Ok(None);
        }
        start = start.saturating_mul(4);
    }
}

/// For each prefix of `window`, the length of its longest proper prefix that also ends it (Knuth, Morris and Pratt).
fn borders(window: &[u64]) -> Result<Vec<usize>> {
    let mut borders = memory::filled(0, window.len() as u64 + 1)?;
    for len in 1..window.len() {
        borders[len + 1] = extended(window, &borders, borders[len], window[len]);
    }
    Ok(borders)
}

/// How much of `window` is matched after `next`, if `matched` of it was before.
fn extended(window: &[u64], borders: &[usize], mut matched: usize, next: u64) -> usize {
    while matched > 0 && window[matched] != next {
        matched = borders[matched];
    }
    matched + usize::from(window[matched] == next)
}

/// Gives the numbers of rising heaps.
struct Stream<'a> {
    game: &'a Subtraction,
    watch: &'a Watch,
    stretch: Stretch,
}

impl<'a> Stream<'a> {
    fn new(game: &'a Subtraction, watch: &'a Watch) -> Self {
        Self { game, watch, stretch: Stretch::default() }
    }

    #[inline]
    fn number(&mut self, heap: u64) -> Result<u64> {
        while self.stretch.heaps().end <= heap {
            self.stretch = self.stretch.next(self.game, self.watch)?;
        }
        Ok(self.stretch.from(heap)[0])
    }
}

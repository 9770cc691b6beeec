//! One measure of positions that are ranked so that every move leads to a lower rank.

use super::{Judge, Measure, Play};
use crate::limits::{Result, Watch, fail, memory};

/// The numbers of the positions from rank 0 up. It can be extended.
#[derive(Debug)]
pub struct Ranked {
    judge: Judge,
    numbers: Vec<u32>,
}

/// Where a game lists the options of one position.
pub struct Options<'a> {
    judge: &'a mut Judge,
    numbers: &'a [u32],
    listed: &'a mut u64,
    watch: &'a Watch,
}

impl Options<'_> {
    /// Adds options by rank. Repeats are harmless.
    #[inline]
    pub fn extend(&mut self, ranks: impl IntoIterator<Item = usize>) {
        let (numbers, mut listed) = (self.numbers, 0);
        self.judge.see_all(ranks.into_iter().inspect(|_| listed += 1).map(|rank| numbers[rank].into()));
        *self.listed += listed;
    }

    #[inline]
    pub fn push(&mut self, rank: usize) {
        self.extend([rank]);
    }

    /// Whether the remaining options need not be listed.
    #[inline]
    pub fn are_enough(&self) -> bool {
        self.judge.is_settled()
    }

    /// Checks the watch now and then. A game calls it if one position may have millions of options.
    #[inline]
    pub fn check(&mut self) -> Result<()> {
        if *self.listed >= 1 << 16 {
            *self.listed = 0;
            self.watch.check()?;
        }
        Ok(())
    }
}

impl Ranked {
    pub fn new(measure: Measure, play: Play) -> Self {
        Self { judge: Judge::new(measure, play), numbers: Vec::new() }
    }

    /// Solves the ranks below `count` that are not yet solved, in order. `moves` lists the options of each.
    pub fn solve(
        &mut self,
        count: u64,
        watch: &Watch,
        mut moves: impl FnMut(usize, &mut Options<'_>) -> Result<()>,
    ) -> Result<&[u32]> {
        let more = count.saturating_sub(self.numbers.len() as u64);
        memory::reserve(&mut self.numbers, more as usize)?;
        let mut listed = 0;
        for rank in self.numbers.len()..count as usize {
            let mut options = Options { judge: &mut self.judge, numbers: &self.numbers, listed: &mut listed, watch };
            let listing = moves(rank, &mut options);
            // The verdict also readies the judge for a later call, so it comes before any failure.
            let number = self.judge.verdict();
            listing?;
            let Ok(number) = u32::try_from(number) else { fail!("play lasts more than {} moves", u32::MAX) };
            self.numbers.push(number);
            listed += 4;
            if listed >= 1 << 15 {
                listed = 0;
                watch.progress(rank as u64, count)?;
            }
        }
        Ok(&self.numbers)
    }

    /// The numbers solved so far, by rank.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }
}

//! One thread's view of the current batch: columns and feeds, each computed when first asked for.

use std::ops::Range;

use multiversion::multiversion;

use super::Evaluation;
use super::layout::Layout;
use crate::data::Out;
use crate::expr::{Batch, Machine};
use crate::games::Reader;
use crate::limits::{Cause, Fault, Result};
use crate::theory::ones;

pub const MOST_ROWS: usize = 2048;

static EVERY_ROW: [u32; MOST_ROWS] = {
    let (mut rows, mut row) = ([0; MOST_ROWS], 0);
    while row < MOST_ROWS {
        rows[row] = row as u32;
        row += 1;
    }
    rows
};

#[derive(Default)]
struct Output {
    words: Vec<u64>,
    /// How many values there are, and the row and fault that ended them early.
    count: usize,
    fault: Option<(u64, Fault)>,
    /// The source that holds the values, if the kernel is a bare column.
    alias: Option<usize>,
    /// Where a feed of bools is true: as bits, and as a list.
    truths: Vec<u64>,
    picks: Vec<u32>,
    /// The batch that the values, the picks and the bits are for.
    batch: [u64; 3],
}

pub struct Worker<'a> {
    evaluation: &'a Evaluation<'a>,
    layout: &'a Layout,
    captured: &'a [u64],
    reader: Box<dyn Reader + 'a>,
    machine: Machine,
    pub rows: Range<u64>,
    pub batch: u64,
    /// Each source's words, and the batch that they are for.
    sources: Vec<(Vec<u64>, u64)>,
    outputs: Vec<Output>,
    columns: Vec<*const u64>,
}

fn room(words: &mut Vec<u64>, len: usize) -> &mut [u64] {
    words.resize(words.len().max(len), 0);
    &mut words[..len]
}

impl<'a> Worker<'a> {
    pub fn new(evaluation: &'a Evaluation<'a>, layout: &'a Layout, captured: &'a [u64]) -> Result<Self> {
        Ok(Self {
            evaluation,
            layout,
            captured,
            reader: evaluation.subject.solve()?.reader(),
            machine: Machine::default(),
            rows: 0..0,
            batch: 0,
            sources: vec![(Vec::new(), 0); layout.sources.len()],
            outputs: layout.feeds.iter().map(|_| Output::default()).collect(),
            columns: vec![std::ptr::null(); evaluation.program().columns.len()],
        })
    }

    pub fn begin(&mut self, rows: Range<u64>) {
        (self.rows, self.batch) = (rows, self.batch + 1);
        self.machine.begin_batch(self.len());
    }

    pub fn len(&self) -> usize {
        (self.rows.end - self.rows.start) as usize
    }

    /// Computes a feed for this batch. A row's own fault is kept with the output; one that stops everything is returned.
    pub fn evaluate(&mut self, feed: usize) -> Result<()> {
        if self.outputs[feed].batch[0] == self.batch { Ok(()) } else { self.evaluate_at(feed, None) }
    }

    /// The same, but a feed with no filter may take `only` some of the rows.
    pub fn evaluate_at(&mut self, place: usize, only: Option<&[u32]>) -> Result<()> {
        let feed = &self.layout.feeds[place];
        let (context, kernel) = (&self.evaluation.family[feed.member], self.evaluation.program().kernel(feed.kernel));
        feed.filter.map_or(Ok(()), |filter| self.pick(filter))?;
        let is_idle = self.picks(feed.filter).is_empty();
        let filled = feed.sources.iter().filter(|_| !is_idle).try_for_each(|&source| self.fill(source));
        let mut output = std::mem::take(&mut self.outputs[place]);
        let picks = feed.filter.map_or(only.unwrap_or(&EVERY_ROW[..self.len()]), |filter| &self.outputs[filter].picks);
        output.alias = kernel.column().filter(|_| feed.filter.is_none() && only.is_none()).map(|_| feed.sources[0]);
        let result = match filled {
            Err(fault) => Err((0, fault)),
            Ok(()) if is_idle || output.alias.is_some() => Ok(()),
            Ok(()) => {
                for &source in &feed.sources {
                    self.columns[self.layout.sources[source].0] = self.sources[source].0.as_ptr();
                }
                let batch = Batch { columns: &self.columns, picks, captured: self.captured };
                self.machine.run(
                    context,
                    self.evaluation,
                    feed.kernel,
                    &batch,
                    room(&mut output.words, picks.len() * kernel.ir.width),
                )
            }
        };
        (output.count, output.fault) = match result {
            Ok(()) => (picks.len(), None),
            Err((_, fault)) if matches!(fault.cause(), Cause::Timeout | Cause::Interrupted) => return Err(fault),
            Err((done, fault)) => (done, Some((self.rows.start + u64::from(picks[done]), fault))),
        };
        output.batch[0] = self.batch;
        self.outputs[place] = output;
        Ok(())
    }

    fn fill(&mut self, source: usize) -> Result<()> {
        let ((column, lane), len) = (self.layout.sources[source], self.len());
        let (words, batch) = &mut self.sources[source];
        if *batch != self.batch {
            let words = room(words, len * self.evaluation.program().columns[column].width());
            self.reader.fill(lane, column, self.rows.clone(), &mut Out::new(words, self.machine.arena()))?;
            *batch = self.batch;
        }
        Ok(())
    }

    /// An evaluated feed's words, how many values they hold, and what ended them early.
    pub fn output(&self, feed: usize) -> (&[u64], usize, Option<&(u64, Fault)>) {
        let output = &self.outputs[feed];
        let words = output.alias.map_or(&output.words, |source| &self.sources[source].0);
        let width = self.evaluation.program().kernel(self.layout.feeds[feed].kernel).ir.width;
        (&words[..output.count * width], output.count, output.fault.as_ref())
    }

    /// Lists the places at which a feed of bools is true.
    pub fn pick(&mut self, feed: usize) -> Result<()> {
        if self.outputs[feed].batch[1] != self.batch {
            self.truths(feed)?;
            let Output { truths, picks, batch, .. } = &mut self.outputs[feed];
            picks.clear();
            each_true(truths, |place| picks.push(place as u32));
            batch[1] = self.batch;
        }
        Ok(())
    }

    /// A feed of bools, a bit for each value.
    pub fn truths(&mut self, feed: usize) -> Result<&[u64]> {
        self.evaluate(feed)?;
        if self.outputs[feed].batch[2] != self.batch {
            let mut truths = std::mem::take(&mut self.outputs[feed].truths);
            let words = self.output(feed).0;
            truths.resize(words.len().div_ceil(64), 0);
            pack(words, &mut truths);
            (self.outputs[feed].truths, self.outputs[feed].batch[2]) = (truths, self.batch);
        }
        Ok(&self.outputs[feed].truths)
    }

    /// The rows of the batch that a picked filter lets through.
    pub fn picks(&self, filter: Option<usize>) -> &[u32] {
        filter.map_or(&EVERY_ROW[..self.len()], |filter| &self.outputs[filter].picks)
    }
}

#[multiversion(targets = "simd")]
fn pack(words: &[u64], truths: &mut [u64]) {
    #[inline(always)]
    fn bits_of(words: &[u64]) -> u64 {
        let mut bits = 0;
        for (place, word) in words.iter().enumerate() {
            bits |= word << place;
        }
        bits
    }
    let (whole, rest) = words.as_chunks::<64>();
    for (bits, words) in truths.iter_mut().zip(whole) {
        *bits = bits_of(words);
    }
    if let Some(bits) = truths.get_mut(whole.len()) {
        *bits = bits_of(rest);
    }
}

#[multiversion(targets = "simd")]
pub fn count_true(truths: &[u64]) -> u64 {
    let mut count = 0;
    for bits in truths {
        count += u64::from(bits.count_ones());
    }
    count
}

/// Visits the place of each bit that is set.
#[inline(always)]
pub fn each_true(truths: &[u64], mut visit: impl FnMut(usize)) {
    for (block, &bits) in truths.iter().enumerate() {
        ones(bits).for_each(|place| visit(64 * block + place));
    }
}

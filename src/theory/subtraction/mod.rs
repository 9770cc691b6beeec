//! Subtraction games. A heap's number depends only on the few heaps before it, so heaps are solved as a stream.

mod cycle;
mod stretch;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

pub use cycle::Cycle;
pub use stretch::{Stretch, Subtraction};

use super::impartial::Measure;
use super::tables::{Memo, Shelf};
use crate::limits::{Result, Watch};

/// One measure of every heap, for many threads, in memory that hardly grows with the heaps that are passed over.
pub struct Heaps {
    pub game: Subtraction,
    kept: RwLock<Kept>,
    /// The stretches that were looked up at random, to be read without a lock, and their places by first heap.
    looked_up: Shelf<Arc<Stretch>>,
    looked_up_count: AtomicU64,
    places: Memo,
    cycle: OnceLock<Cycle>,
    /// The heaps up to this one are known to prove no cycle.
    searched: AtomicU64,
}

#[derive(Default)]
struct Kept {
    /// By first heap: sparse places to resume from, and whatever was looked up at random.
    landmarks: BTreeMap<u64, Arc<Stretch>>,
    /// The stretches last read in order, for the next reader to go on from.
    recent: VecDeque<Arc<Stretch>>,
}

const RECENT: usize = 4;

impl Heaps {
    pub fn new(game: Subtraction) -> Self {
        let (kept, looked_up, looked_up_count, places, cycle, searched) = Default::default();
        Self { game, kept, looked_up, looked_up_count, places, cycle, searched }
    }

    /// The cycle, if the heaps up to `upto` prove it.
    pub fn cycle(&self, upto: u64, watch: &Watch) -> Result<Option<Cycle>> {
        if self.cycle.get().is_none() && upto > self.searched.load(Relaxed) {
            match cycle::proved(&self.game, upto, watch)? {
                Some(cycle) => _ = self.cycle.set(cycle),
                None => _ = self.searched.fetch_max(upto, Relaxed),
            }
        }
        Ok(self.cycle.get().copied().filter(|cycle| cycle.proved_at(&self.game) <= upto))
    }

    /// A heap whose number and options' numbers are those of `heap`, and likewise for the heaps after it.
    /// It is an early one if a cycle can be proved with a small part of the work that `heap` would take.
    pub fn stand_in(&self, heap: u64, watch: &Watch) -> Result<u64> {
        // The lengths of play grow, and so have no cycle.
        if self.cycle.get().is_none()
            && matches!(self.game.measure, Measure::Lost | Measure::Grundy)
            && heap >= stretch::USUAL
        {
            self.cycle(1 << (heap / 64).ilog2(), watch)?;
        }
        let Some(cycle) = self.cycle.get() else { return Ok(heap) };
        let start = cycle.preperiod + self.game.reach();
        // Whole periods, but enough of them that runs of heaps stay long.
        let lap = stretch::USUAL.next_multiple_of(cycle.period);
        Ok(if heap < start { heap } else { start + (heap - start) % lap })
    }

    /// The stretch that has `heap`, for a reader that goes on in order and last had `before`.
    pub fn in_order(&self, heap: u64, before: Option<Arc<Stretch>>, watch: &Watch) -> Result<Arc<Stretch>> {
        if let Some(before) = before.as_ref().filter(|before| before.heaps().contains(&heap)) {
            return Ok(before.clone());
        }
        let stretch = self.reach(heap, before, |_| false, watch)?;
        let recent = &mut self.kept.write().recent;
        if recent.iter().all(|other| other.heaps() != stretch.heaps()) {
            recent.truncate(RECENT - 1);
            recent.push_front(stretch.clone());
        }
        Ok(stretch)
    }

    /// The stretch that has `heap`. It is kept, as the next look-up may be anywhere.
    pub fn at_random(&self, heap: u64, watch: &Watch) -> Result<&Stretch> {
        let start = Stretch::start_for(&self.game, heap);
        if let Some(stretch) = self.places.get(start).and_then(|place| self.looked_up.get(place as u32)) {
            return Ok(stretch);
        }
        // Stretches kept at doubling distances make a walk down the heaps cheap too.
        let stretch = self.reach(heap, None, u64::is_power_of_two, watch)?;
        self.keep(&stretch);
        let place = self.places.get_or_insert(start, || Ok(self.looked_up_count.fetch_add(1, Relaxed)))?;
        Ok(self.looked_up.set(place as u32, stretch))
    }

    /// Solves on from the nearest stretch at hand. `keeps` is asked of each new one, by its distance from the last.
    fn reach(
        &self,
        heap: u64,
        before: Option<Arc<Stretch>>,
        keeps: fn(u64) -> bool,
        watch: &Watch,
    ) -> Result<Arc<Stretch>> {
        let mut stretch = {
            let kept = self.kept.read();
            let landmark = kept.landmarks.range(..=heap).next_back().map(|(_, stretch)| stretch);
            let starts = kept.recent.iter().chain(landmark).chain(&before).filter(|near| near.heaps().start <= heap);
            starts.max_by_key(|near| near.heaps().start).cloned().unwrap_or_default()
        };
        while stretch.heaps().end <= heap {
            stretch = Arc::new(stretch.next(&self.game, watch)?);
            let (start, end) = (stretch.heaps().start, stretch.heaps().end);
            let spacing = (1 << end.ilog2().saturating_sub(3)).max(64 * (end - start));
            if start / spacing != end / spacing || keeps((heap - start) / (end - start)) {
                self.keep(&stretch);
            }
        }
        Ok(stretch)
    }

    fn keep(&self, stretch: &Arc<Stretch>) {
        self.kept.write().landmarks.insert(stretch.heaps().start, stretch.clone());
    }
}

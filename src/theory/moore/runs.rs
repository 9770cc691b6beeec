//! Where the positions of a block go when more heaps are sorted in among theirs.

use crate::theory::ranking::Ranking;

/// Consecutive positions that stay consecutive.
pub struct Run {
    /// The rank of the first in the block that it comes from.
    pub here: usize,
    /// The block that it goes to, and its rank there.
    pub block: usize,
    pub there: usize,
    pub len: usize,
}

/// Positions that share their largest heaps, with some of the new heaps sorted in among those.
#[derive(Clone, Copy)]
struct Part {
    heaps: usize,
    most: usize,
    sorted_in: usize,
    here: usize,
    block: usize,
    there: usize,
}

/// Lists the runs of a block.
#[derive(Default)]
pub struct Runs(Vec<Part>);

impl Runs {
    /// Starts on the block of `heaps` heaps of at most `most`.
    #[inline(always)]
    pub fn start(&mut self, heaps: usize, most: usize) {
        self.0.push(Part { heaps, most, sorted_in: 0, here: 0, block: 0, there: 0 });
    }

    /// Starts on those of its positions whose largest heap is `most`, for one new heap that is smaller.
    #[inline(always)]
    pub fn start_at_top(&mut self, ranking: &Ranking, heaps: usize, most: usize) {
        let (here, there) = (ranking.below(heaps, most), ranking.below(heaps + 1, most));
        self.0.push(Part { heaps: heaps - 1, most, sorted_in: 0, here, block: 0, there });
    }

    /// `new` is the heaps to sort in, largest first. The blocks that they go to have `free` heaps.
    #[inline(always)]
    pub fn next(&mut self, ranking: &Ranking, new: &[usize], free: usize) -> Option<Run> {
        let mut part = self.0.pop()?;
        while let Some(&heap) = new.get(part.sorted_in) {
            let places = part.heaps + new.len() - part.sorted_in;
            let placed = if part.heaps > 0 && part.most > heap {
                // The positions that start with `most` keep it first; the others wait.
                self.0.push(Part { most: part.most - 1, ..part });
                part.here += ranking.below(part.heaps, part.most);
                part.heaps -= 1;
                part.most
            } else {
                part.sorted_in += 1;
                heap
            };
            if places > free {
                part.block += ranking.below(places - free, placed);
            } else {
                part.there += ranking.below(places, placed);
            }
        }
        Some(Run { here: part.here, block: part.block, there: part.there, len: ranking.block(part.heaps, part.most) })
    }
}

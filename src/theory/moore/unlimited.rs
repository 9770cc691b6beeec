//! Moore's own game, where a move takes any number from each of 1 to `k` heaps, in about `n` steps a position.
//!
//! Such a move is 1 to `k` moves in single heaps, and any 1 to `k` of those make such a move. The single-heap moves
//! that leave the other heaps as they are lead to the positions of lower rank that hold those other heaps. So one
//! running join for each list of `n - 1` heaps stands for them all.

use multiversion::multiversion;

use super::reach::{Gauge, Join};
use crate::limits::{Result, Watch, memory};
use crate::theory::ranking::Ranking;

/// Fills `marks`. What it holds at first counts, for each position, as the mark of one more option.
#[multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn solve<G: Gauge>(ranking: &Ranking, gauge: G, marks: &mut [G::Mark], watch: &Watch) -> Result<()> {
    let (n, first, spent) = (ranking.n(), gauge.first(), gauge.spent());
    let mut running = memory::filled(G::Reach::EMPTY, ranking.block(n - 1, ranking.cap()) as u64)?;
    // All heaps but the smallest, and for each distinct one the rank of the others beside an empty smallest heap.
    let (mut top, mut without) = (vec![0; n - 1], vec![0; n]);
    let (mut start, mut work) = (0, 0);
    for top_rank in 0..running.len() {
        let mut distinct = 0;
        if let Some(&largest) = top.first() {
            let mut rank = start - ranking.below(n, largest);
            (without[0], distinct) = (rank, 1);
            for (pair, heaps) in top.windows(2).zip((2..n).rev()) {
                rank += ranking.below(heaps, pair[0]) - ranking.below(heaps, pair[1]);
                without[distinct] = rank;
                distinct += usize::from(pair[0] != pair[1]);
            }
        }
        let (without, mut smallest) = (&without[..distinct], G::Reach::EMPTY);
        for heap in 0..=ranking.most_after(&top) {
            let mut reach = smallest.join(G::spread(marks[start], spent));
            for rank in without {
                reach = reach.join(running[rank + heap]);
            }
            marks[start] = gauge.mark(reach);
            let passed = G::step(reach).join(gauge.offer(reach, first));
            for rank in without {
                running[rank + heap] = running[rank + heap].join(passed);
            }
            smallest = smallest.join(passed);
            start += 1;
            work += n;
            if work >= 1 << 20 {
                work = 0;
                watch.progress(start as u64, marks.len() as u64)?;
            }
        }
        running[top_rank] = running[top_rank].join(smallest);
        ranking.advance(&mut top);
    }
    Ok(())
}

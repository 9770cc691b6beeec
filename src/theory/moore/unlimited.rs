//! Moore's own game, where a move takes any number from each of 1 to `k` heaps, in about `n` steps a position.
//!
//! Such a move is 1 to `k` moves in single heaps, and any 1 to `k` of those make such a move. The single-heap moves
//! that leave the other heaps as they are lead to the positions of lower rank that hold those other heaps. So one
//! running join for each list of `n - 1` heaps stands for them all.

use multiversion::multiversion;

use super::reach::{Gauge, Join, one_at_a_time};
use crate::limits::{Result, Watch, memory};
use crate::theory::ranking::Ranking;

/// Fills `marks`. What it holds at first counts, for each position, as the mark of one more option.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn solve<G: Gauge>(ranking: &Ranking, gauge: G, marks: &mut [G::Mark], watch: &Watch) -> Result<()> {
    let (n, first, spent) = (ranking.n(), gauge.first(), gauge.spent());
    let mut running = memory::filled(G::Reach::EMPTY, ranking.block(n - 1, ranking.cap()) as u64)?;
    // Removing a heap lowers the rank by a gap that the smaller heaps do not affect. There is one for each distinct heap
    // of `top`, which is all heaps but the smallest. Each place notes how many gaps, and how much of its own, the
    // places before it give.
    let (mut top, mut gaps, mut before) = (vec![0; n - 1], vec![0; usize::from(n > 1)], vec![(0, 0); n]);
    // A chunk of positions, each first as the reach that its mark gives it and then as its offer.
    let mut chunk = vec![G::Reach::EMPTY; marks.len().min(256)];
    G::spread(&marks[..chunk.len()], spent, &mut chunk);
    let (mut start, mut at) = (0, 0);
    for top_rank in 0..running.len() {
        let mut smallest = G::Reach::EMPTY;
        for _ in 0..=ranking.most_after(&top) {
            let (rank, mut reach) = (start + at, smallest.join(chunk[at]));
            for gap in &gaps {
                reach = reach.join(running[rank - gap]);
                one_at_a_time();
            }
            chunk[at] = gauge.offer(reach, first);
            let passed = G::step(reach).join(chunk[at]);
            for gap in &gaps {
                running[rank - gap] = running[rank - gap].join(passed);
                one_at_a_time();
            }
            smallest = smallest.join(passed);
            at += 1;
            if at == chunk.len() {
                gauge.read(&chunk, &mut marks[start..start + at]);
                (start, at) = (start + at, 0);
                chunk.truncate(marks.len() - start);
                chunk.fill(G::Reach::EMPTY);
                G::spread(&marks[start..start + chunk.len()], spent, &mut chunk);
                if start % (1 << 12) == 0 {
                    watch.progress(start as u64, marks.len() as u64)?;
                }
            }
        }
        running[top_rank] = running[top_rank].join(smallest);
        let Some(place) = ranking.advance(&mut top) else { break };
        let (heap, (count, shift)) = (top[place], before[place]);
        let gap = shift + ranking.below(n - place, heap);
        gaps.truncate(count);
        if place == 0 || heap < top[place - 1] {
            gaps.push(gap);
        }
        before[place + 1] = (gaps.len(), gap - ranking.below(n - place - 1, heap));
        if place + 1 < top.len() {
            gaps.push(before[place + 1].1);
        }
    }
    Ok(())
}

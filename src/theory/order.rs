//! Whether constraints of the form "this precedes that" fit one order.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::limits::{Result, Watch, memory};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Precedence {
    /// `forced` counts the pairs of the transitive closure, and `order` is the first topological order.
    Acyclic { forced: u64, order: Vec<u32> },
    /// Each item of `cycle` precedes the next, and the last precedes the first, which is the least.
    Cyclic { cycle: Vec<u32> },
}

/// Analyses distinct, sorted `edges`, each from an item to one that it precedes.
pub fn analyse(items: usize, edges: &[(u32, u32)], watch: &Watch) -> Result<Precedence> {
    memory::afford(32 * items as u64)?;
    let mut starts = vec![0; items + 1];
    let mut unplaced_before = vec![0u32; items];
    for &(before, after) in edges {
        starts[before as usize + 1] += 1;
        unplaced_before[after as usize] += 1;
    }
    (0..items).for_each(|item| starts[item + 1] += starts[item]);
    let afters = |item: u32| edges[starts[item as usize]..starts[item as usize + 1]].iter().map(|edge| edge.1);

    let mut ready: BinaryHeap<_> =
        (0..items as u32).filter(|&item| unplaced_before[item as usize] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(items);
    while let Some(Reverse(item)) = ready.pop() {
        order.push(item);
        if order.len() % 4096 == 0 {
            watch.check()?;
        }
        for after in afters(item) {
            unplaced_before[after as usize] -= 1;
            if unplaced_before[after as usize] == 0 {
                ready.push(Reverse(after));
            }
        }
    }
    Ok(match unplaced_before.iter().position(|&count| count > 0) {
        Some(stuck) => Precedence::Cyclic { cycle: cycle_before(stuck as u32, &unplaced_before, edges) },
        None => Precedence::Acyclic { forced: closure_size(&order, afters, watch)?, order },
    })
}

/// Every unplaced item has an unplaced one before it, so a walk backwards from `stuck` ends in a cycle.
fn cycle_before(stuck: u32, unplaced_before: &[u32], edges: &[(u32, u32)]) -> Vec<u32> {
    let mut previous = vec![0; unplaced_before.len()];
    for &(before, after) in edges.iter().rev().filter(|edge| unplaced_before[edge.0 as usize] > 0) {
        previous[after as usize] = before;
    }
    let inside = (0..previous.len()).fold(stuck, |item, _| previous[item as usize]);
    let back = |&item: &u32| Some(previous[item as usize]).filter(|&before| before != inside);
    let mut cycle: Vec<u32> = std::iter::successors(Some(inside), back).collect();
    cycle.reverse();
    let least = (0..cycle.len()).min_by_key(|&place| cycle[place]).unwrap_or(0);
    cycle.rotate_left(least);
    cycle
}

/// Counts the pairs joined by a path, for one block of starting items at a time, so that memory stays linear.
fn closure_size<I: Iterator<Item = u32>>(order: &[u32], afters: impl Fn(u32) -> I, watch: &Watch) -> Result<u64> {
    const WORDS: usize = 16;
    let mut ranks = memory::filled(0u32, order.len() as u64)?;
    order.iter().zip(0..).for_each(|(&item, rank)| ranks[item as usize] = rank);
    // By rank: which items of the block precede it. Only ranks flagged in `reached` are visited.
    let mut sources = memory::filled([0u64; WORDS], order.len() as u64)?;
    let mut reached = vec![0u64; order.len().div_ceil(64)];
    let mut pairs = 0;
    for first in (0..order.len()).step_by(64 * WORDS) {
        let block = first..order.len().min(first + 64 * WORDS);
        block.clone().for_each(|rank| reached[rank / 64] |= 1 << (rank % 64));
        for word in first / 64..reached.len() {
            if word % 256 == first / 64 % 256 {
                watch.check()?;
            }
            while reached[word] != 0 {
                let rank = 64 * word + reached[word].trailing_zeros() as usize;
                reached[word] &= reached[word] - 1;
                let mut set = std::mem::take(&mut sources[rank]);
                pairs += set.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>();
                if block.contains(&rank) {
                    set[(rank - first) / 64] |= 1 << (rank % 64);
                }
                for after in afters(order[rank]).map(|after| ranks[after as usize] as usize) {
                    reached[after / 64] |= 1 << (after % 64);
                    sources[after].iter_mut().zip(set).for_each(|(bits, more)| *bits |= more);
                }
            }
        }
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_the_definitions() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let n = rng.u32(1..12);
            let mut closure: BTreeSet<_> = (0..rng.u32(..10)).map(|_| (rng.u32(..n), rng.u32(..n))).collect();
            let edges: Vec<_> = closure.iter().copied().collect();
            for (via, a, b) in (0..n * n * n).map(|i| (i / n / n, i / n % n, i % n)) {
                if closure.contains(&(a, via)) && closure.contains(&(via, b)) {
                    closure.insert((a, b));
                }
            }
            match analyse(n as usize, &edges, &Watch::default()).unwrap() {
                Precedence::Cyclic { cycle } => {
                    assert_eq!(cycle.first(), cycle.iter().min());
                    assert!((0..cycle.len()).all(|i| edges.contains(&(cycle[i], cycle[(i + 1) % cycle.len()]))));
                }
                Precedence::Acyclic { forced, order } => {
                    assert_eq!((forced, order.len()), (closure.len() as u64, n as usize));
                    for rest in (0..order.len()).map(|placed| &order[placed..]) {
                        let free = rest.iter().filter(|&&b| rest.iter().all(|&a| !edges.contains(&(a, b))));
                        assert_eq!(free.min(), rest.first());
                    }
                }
            }
        }
    }

    #[test]
    fn a_long_chain_forces_every_pair() {
        let edges: Vec<_> = (1..3000).map(|item| (item, item - 1)).collect();
        let expected = Precedence::Acyclic { forced: 3000 * 2999 / 2, order: (0..3000).rev().collect() };
        assert_eq!(analyse(3000, &edges, &Watch::default()), Ok(expected));
    }
}

//! Writes the heaps of consecutive positions, at the speed of copying them.

use multiversion::multiversion;

use super::reach::each;
use crate::limits::Result;
use crate::theory::ranking::{Ranking, count};

/// The most places that are written as one vector.
const WINDOW: usize = 16;

/// Lists the positions up to a cap. A position is the top of its block plus an entry from a table of tails.
pub struct Listing {
    ranking: Ranking,
    /// How many of the smallest heaps are a tail.
    tail: usize,
    /// The last `WINDOW` places of the first positions, or all their places and then zeros.
    tails: Vec<[u16; WINDOW]>,
}

impl Listing {
    pub fn new(n: usize, cap: usize) -> Result<Self> {
        const MOST_TAILS: usize = 1 << 14;
        let worthwhile = (count(n, cap) / 8.0).min(MOST_TAILS as f64);
        let tail = (2..=n.min(WINDOW)).take_while(|&tail| count(tail, cap) <= worthwhile).last().unwrap_or(1);
        let (ranking, mut heaps) = (Ranking::capped(n, cap)?, vec![0; tail]);
        let tails = (0..ranking.block(tail, cap).min(MOST_TAILS)).map(|_| {
            let mut window = [0; WINDOW];
            window[n.min(WINDOW) - tail..].iter_mut().zip(&heaps).for_each(|(place, &heap)| *place = heap as u16);
            ranking.advance(&mut heaps);
            window
        });
        Ok(Self { tails: tails.collect(), ranking, tail })
    }

    /// Fills `out` with the heaps of the positions from rank `start` on.
    pub fn fill(&self, start: usize, out: &mut [u64]) {
        match self.ranking.n() {
            ..=4 => fill::<4>(self, start, out),
            5..=8 => fill::<8>(self, start, out),
            9..=12 => fill::<12>(self, start, out),
            _ => fill::<WINDOW>(self, start, out),
        }
    }
}

#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn fill<const WIDTH: usize>(listing: &Listing, start: usize, out: &mut [u64]) {
    let (ranking, n) = (&listing.ranking, listing.ranking.n());
    let (front, top) = (n.saturating_sub(WIDTH), n - listing.tail);
    let mut heaps = vec![0; n.max(WIDTH)];
    let (mut skipped, mut row, rows) = (ranking.unrank(start, &mut heaps[..top]), 0, out.len() / n);
    // What runs past a short position is overwritten by the next. The last few have no room for that.
    let roomy = rows.saturating_sub((WIDTH - 1) / n);
    while row < rows {
        let len = ranking.block(listing.tail, ranking.most_after(&heaps[..top]));
        let mut shared: [u64; WIDTH] = std::array::from_fn(|place| heaps[front + place] as u64);
        let mut tails = &listing.tails[..];
        if listing.tail == 1 {
            // One heap may run past the table, which then counts on from where the fill starts.
            shared = std::array::from_fn(|place| if front + place == n - 1 { skipped as u64 } else { shared[place] });
        } else {
            tails = &tails[skipped..];
        }
        let count = tails.len().min(len - skipped).min(rows - row);
        let (whole, cut) = tails[..count].split_at(count.min(roomy.saturating_sub(row)));
        let window = |tail: &[u16; WINDOW]| each::<u64, WIDTH>(|place| shared[place] + u64::from(tail[place]));
        for (tail, at) in whole.iter().zip((row * n + front..).step_by(n)) {
            out[at..at + WIDTH].copy_from_slice(&window(tail));
        }
        for (tail, words) in cut.iter().zip(out[(row + whole.len()) * n..].chunks_mut(n)) {
            words.copy_from_slice(&window(tail)[..n]);
        }
        if front > 0 {
            for words in out[row * n..][..count * n].chunks_exact_mut(n) {
                words[..front].iter_mut().zip(&heaps).for_each(|(word, &heap)| *word = heap as u64);
            }
        }
        (row, skipped) = (row + count, skipped + count);
        if skipped == len {
            skipped = 0;
            ranking.advance(&mut heaps[..top]);
        }
    }
}

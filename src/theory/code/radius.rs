//! The covering radius of a linear code: how far a word can be from every codeword.

use std::collections::BTreeMap;

use super::{Cosets, pivot};
use crate::limits::{Result, Watch, memory};
use crate::theory::ones;

/// `basis` is in reduced row echelon form. The radius of a direct sum is the sum of its parts' radii.
pub fn covering_radius(basis: &[u64], len: u32, watch: &Watch) -> Result<u32> {
    let mut radius = len - support(basis).count_ones();
    for part in direct_summands(basis) {
        let redundancy = support(&part).count_ones() - part.len() as u32;
        let small_table = redundancy <= (2 * part.len() as u32).clamp(16, 32);
        radius += if small_table { by_syndromes(&part, watch)? } else { by_search(&part, watch)? };
    }
    Ok(radius)
}

fn support(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |all, row| all | row)
}

fn direct_summands(basis: &[u64]) -> Vec<Vec<u64>> {
    let mut parts: Vec<Vec<u64>> = Vec::new();
    for &row in basis {
        let joined = parts.extract_if(.., |part| support(part) & row != 0).flatten().chain([row]).collect();
        parts.push(joined);
    }
    parts
}

/// Takes time and memory of 2^redundancy.
pub(super) fn by_syndromes(rows: &[u64], watch: &Watch) -> Result<u32> {
    let checks = rows.iter().fold(support(rows), |rest, &row| rest ^ pivot(row));
    let column = |row: &u64| ones(checks).zip(0..).fold(0, |column, (place, bit)| column | (row >> place & 1) << bit);
    Ok(Cosets::new(checks.count_ones(), rows.iter().map(column), watch)?.covering_radius())
}

/// Builds a farthest word by branch and bound, which suits a few long codewords.
///
/// Level j holds the places where row j has a one and no later row has. So the rows up to j decide a codeword on the
/// levels up to j, and each later row, taken or not, brings it within half of that row's level. Equal columns form
/// one step, since only the number of ones among them matters.
pub(super) fn by_search(rows: &[u64], watch: &Watch) -> Result<u32> {
    let rows = lightest_last(rows);
    let mut columns = BTreeMap::new();
    for place in ones(support(&rows)) {
        *columns.entry(rows.iter().rev().fold(0, |column, row| column << 1 | row >> place & 1)).or_insert(0u8) += 1;
    }
    memory::afford((2 * columns.len() as u64) << rows.len())?;
    let level_size = |level, after| -> u8 {
        columns.iter().filter(|&(&column, _)| column > after && column.ilog2() == level).map(|entry| entry.1).sum()
    };
    let steps = columns.iter().map(|(&column, &copies)| {
        let level = column.ilog2();
        let later_levels: u8 = (level + 1..rows.len() as u32).map(|later| level_size(later, 0) / 2).sum();
        let bits = (0..2u64 << level).map(|codeword| (codeword & column).count_ones() % 2 == 1).collect();
        Step { copies, bits, most_after: level_size(level, column) + later_levels }
    });
    let steps: Vec<Step> = steps.collect();
    let mut distances = vec![0; steps.iter().map(|step| step.bits.len()).sum()];
    let mut search = Search { farthest: 0, unchecked: 0, watch };
    search.extend(&steps, &[0], u8::MAX, &mut distances)?;
    Ok(search.farthest.into())
}

/// Another basis, in which each row in turn from the last covers few new places.
fn lightest_last(rows: &[u64]) -> Vec<u64> {
    let (mut rest, mut chosen) = (rows.to_vec(), Vec::new());
    while !rest.is_empty() {
        let uncovered = !support(&chosen);
        let sum = |set: u64| ones(set).fold(0, |sum, row| sum ^ rest[row]);
        let sets = 1..1u64 << rest.len().min(12);
        let lightest = sets.min_by_key(|&set| (sum(set) & uncovered).count_ones()).unwrap_or(1);
        chosen.insert(0, sum(lightest));
        rest.remove(lightest.ilog2() as usize);
    }
    chosen
}

struct Step {
    copies: u8,
    /// The bit that each codeword has here, for the codewords of the rows up to this level.
    bits: Vec<bool>,
    /// The most that later steps add to the distance from the code.
    most_after: u8,
}

struct Search<'a> {
    farthest: u8,
    unchecked: usize,
    watch: &'a Watch,
}

impl Search<'_> {
    /// `before` holds the distances to each codeword so far, and no way to finish the word passes `bound`.
    fn extend(&mut self, steps: &[Step], before: &[u8], bound: u8, scratch: &mut [u8]) -> Result<()> {
        let Some((step, later)) = steps.split_first() else {
            self.farthest = bound;
            return Ok(());
        };
        self.unchecked += step.bits.len() + 64;
        if self.unchecked > 1 << 20 {
            self.unchecked = 0;
            self.watch.check()?;
        }
        let (after, scratch) = scratch.split_at_mut(step.bits.len());
        // Adding a level's row to the word changes no distance, so the level's first step needs only half its choices.
        let most = if after.len() > before.len() { step.copies / 2 } else { step.copies };
        let half = step.copies / 2;
        let evenest_first = (0..=step.copies).map(|i| if i % 2 == 0 { half - i / 2 } else { half + i / 2 + 1 });
        for ones in evenest_first.filter(|&ones| ones <= most) {
            if bound <= self.farthest {
                break;
            }
            let mut nearest = u8::MAX;
            for (after, bits) in after.chunks_mut(before.len()).zip(step.bits.chunks(before.len())) {
                for ((after, before), &bit) in after.iter_mut().zip(before).zip(bits) {
                    *after = before + if bit { step.copies - ones } else { ones };
                    nearest = nearest.min(*after);
                }
            }
            if nearest + step.most_after > self.farthest {
                self.extend(later, after, bound.min(nearest + step.most_after), scratch)?;
            }
        }
        Ok(())
    }
}

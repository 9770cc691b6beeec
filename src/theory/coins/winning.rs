//! Winning moves in rows of at most 64 coins. A move wins when the values of its coins xor to the row's value.

use std::ops::Range;

use super::turns::{each_subset_sum, subset_count};
use super::{Sets, Turns, grundy, ones, value_bits};
use crate::limits::{Result, Watch, memory};

/// Weights under which the sum of a set is the set itself.
const COINS: [u64; 64] = {
    let (mut coins, mut place) = ([0; 64], 0);
    while place < 64 {
        coins[place] = 1 << place;
        place += 1;
    }
    coins
};

/// The fewest coins that a winning move turns. Building it lists every move, so it is for when all rows are read.
pub struct Cheapest {
    /// For each place, its value and, by the xor of the lower coins, the fewest coins of a move that ends there.
    by_place: Vec<(u64, Vec<u8>)>,
}

impl Cheapest {
    pub fn new(turns: &Turns, places: &[u64], watch: &Watch) -> Result<Self> {
        let table = |place: usize| {
            let mut fewest = memory::filled(u8::MAX, 1 << value_bits(&places[..place]))?;
            turns.each_sum(place, &COINS, watch, |set| {
                let fewest = &mut fewest[grundy(places, set) as usize];
                *fewest = (*fewest).min(1 + set.count_ones() as u8);
            })?;
            Ok((places[place], fewest))
        };
        Ok(Self { by_place: (0..places.len()).map(table).collect::<Result<_>>()? })
    }

    /// For a row with this Grundy value. It is 0 if the row is lost.
    #[inline]
    pub fn of(&self, row: u64, value: u64) -> u8 {
        let fewest = ones(row).fold(u8::MAX, |fewest, place| {
            let (own, table) = &self.by_place[place];
            table.get((value ^ own) as usize).map_or(fewest, |&coins| fewest.min(coins))
        });
        if value == 0 { 0 } else { fewest }
    }
}

/// Finds the winning moves of any row.
pub struct WinningTurns {
    /// For each place, sets of lower coins with their xors, sorted. Of sized sets, only those of up to `depth` coins.
    index: Vec<Vec<(u64, u64)>>,
    depth: usize,
}

impl WinningTurns {
    /// The most sized sets to index. Larger sets are found by trying their higher coins in turn.
    const ROOM: f64 = (1 << 20) as f64;

    pub fn new(turns: &Turns, places: &[u64], watch: &Watch) -> Result<Self> {
        let fits = |&depth: &usize| {
            let sets = |place| subset_count(turns.within_reach(place).len(), depth);
            (0..places.len()).map(sets).sum::<f64>() <= Self::ROOM
        };
        let depth = if let Sets::Sized { most, .. } = turns.sets { (0..=most).rfind(fits).unwrap_or(0) } else { 0 };
        Self::with_depth(turns, places, depth, watch)
    }

    pub(super) fn with_depth(turns: &Turns, places: &[u64], depth: usize, watch: &Watch) -> Result<Self> {
        let sets_of = |place: usize| {
            let (mut sets, mut room) = (Vec::new(), Ok(()));
            let mut add = |set| match memory::reserve(&mut sets, 1) {
                Ok(()) => sets.push((grundy(places, set), set)),
                refusal => room = refusal,
            };
            match turns.sets {
                Sets::Any => {}
                Sets::Sized { .. } => each_subset_sum(&COINS[turns.within_reach(place)], 0, depth, 0, watch, &mut add)?,
                _ => turns.each_sum(place, &COINS, watch, add)?,
            }
            sets.sort_unstable();
            sets.dedup();
            room.map(|()| sets)
        };
        Ok(Self { index: (0..places.len()).map(sets_of).collect::<Result<_>>()?, depth })
    }

    /// The sets of coins whose turning wins `row`.
    pub fn of(&self, turns: &Turns, places: &[u64], row: u64, watch: &Watch) -> Result<Vec<u64>> {
        let (value, mut found) = (grundy(places, row), Vec::new());
        for place in ones(row).filter(|_| value != 0) {
            let (reach, wanted, start) = (turns.within_reach(place), value ^ places[place], found.len());
            match turns.sets {
                // The values within reach are distinct powers of two, so at most one set has a given xor.
                Sets::Any => {
                    let set = reach.filter(|&lower| places[lower] & wanted != 0).map(|lower| COINS[lower]).sum();
                    found.extend((grundy(places, set) == wanted).then_some(set));
                }
                Sets::Sized { least, most } => {
                    if most > self.depth {
                        watch.check()?;
                    }
                    let mut keep = |set: u64| found.extend((set.count_ones() as usize >= least).then_some(set));
                    self.each_sized(places, reach, wanted, most, 0, &mut keep);
                }
                _ => {
                    memory::reserve(&mut found, self.indexed(place, wanted).count())?;
                    found.extend(self.indexed(place, wanted));
                }
            }
            found[start..].iter_mut().for_each(|set| *set |= COINS[place]);
        }
        Ok(found)
    }

    fn indexed(&self, place: usize, wanted: u64) -> impl Iterator<Item = u64> {
        let sets = &self.index[place];
        let from = sets.partition_point(|&(sum, _)| sum < wanted);
        sets[from..].iter().take_while(move |&&(sum, _)| sum == wanted).map(|&(_, set)| set)
    }

    /// Visits `chosen` with each set of at most `most` places of `reach` whose xor is `wanted`.
    fn each_sized(
        &self,
        places: &[u64],
        reach: Range<usize>,
        wanted: u64,
        most: usize,
        chosen: u64,
        visit: &mut impl FnMut(u64),
    ) {
        if most == self.depth {
            let within = self.indexed(reach.end, wanted).filter(|set| set.trailing_zeros() as usize >= reach.start);
            return within.for_each(|set| visit(chosen | set));
        }
        if wanted == 0 {
            visit(chosen);
        }
        for next in reach.clone() {
            self.each_sized(places, reach.start..next, wanted ^ places[next], most - 1, chosen | COINS[next], visit);
        }
    }
}

//! Numbers the distinct values of a feed, and counts them.

use multiversion::multiversion;

use super::keys::Keys;
use crate::data::{Held, Item, Type};
use crate::limits::{Result, memory};
use crate::theory::ragged::Ragged;

pub struct Dictionary {
    ty: Type,
    keys: Keys,
    /// Small integers and short words are not hashed. By its *code*: one more than the number of each, or 0.
    direct: Vec<u32>,
    most_direct: u64,
    /// A spare, which keys that are not yet known count into, and then the count of each number.
    tallies: Vec<u64>,
    pub first_rows: Vec<u64>,
    /// The number of each value of the batch `batch`.
    pub numbers: Vec<u32>,
    pub batch: u64,
}

impl Dictionary {
    pub fn new(ty: &Type, rows: u64) -> Self {
        Self {
            ty: ty.clone(),
            keys: Keys::new(ty.is_inline().then(|| ty.width())),
            direct: Vec::new(),
            most_direct: rows.saturating_mul(8).min(1 << 24),
            tallies: vec![0],
            first_rows: Vec::new(),
            numbers: Vec::new(),
            batch: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.first_rows.len()
    }

    pub fn counts(&self) -> &[u64] {
        &self.tallies[1..]
    }

    /// Enters `count` values, of which the one at `place` is in `row(place)`.
    pub fn add(&mut self, words: &[u64], count: usize, row: impl Fn(usize) -> u64) -> Result<()> {
        let (mut numbers, width) = (std::mem::take(&mut self.numbers), self.ty.width());
        let flat = |place: usize| &words[place * width..][..width];
        numbers.resize(count, 0);
        if !self.ty.is_inline() {
            let mut folded = Ragged::default();
            (0..count).try_for_each(|place| folded.push_with(|key| Item::new(&self.ty, flat(place)).fold_into(key)))?;
            self.enter_all(|place| folded.get(place), &mut numbers, row, |_| 1)?;
        } else if self.has_codes() && (write_codes(words, width, &mut numbers) as usize) < self.direct.len() {
            // SAFETY: every code is within `direct`, and each entry of that is within `tallies`.
            if unsafe { count_coded(&self.direct, &mut self.tallies, &mut numbers) } {
                for (place, number) in numbers.iter_mut().enumerate().filter(|(_, number)| **number == u32::MAX) {
                    *number = self.enter(flat(place), None, row(place), 1)?;
                }
            }
        } else {
            self.enter_all(flat, &mut numbers, row, |_| 1)?;
        }
        self.numbers = numbers;
        Ok(())
    }

    fn has_codes(&self) -> bool {
        self.ty == Type::Word || (self.ty.width() == 1 && self.ty.is_inline())
    }

    /// Numbers a key for each of `numbers`.
    fn enter_all<'k>(
        &mut self,
        key: impl Fn(usize) -> &'k [u64],
        numbers: &mut [u32],
        row: impl Fn(usize) -> u64,
        count: impl Fn(usize) -> u64,
    ) -> Result<()> {
        for (first, numbers) in (0..).step_by(Keys::AT_ONCE).zip(numbers.chunks_mut(Keys::AT_ONCE)) {
            let guesses = self.keys.guess(numbers.len(), |place| key(first + place));
            for ((place, number), guess) in (first..).zip(numbers).zip(guesses) {
                *number = self.enter(key(place), guess, row(place), count(place))?;
            }
        }
        Ok(())
    }

    /// Counts a key, and gives its number, which may be known already.
    #[inline]
    fn enter(&mut self, key: &[u64], known: Option<u32>, row: u64, count: u64) -> Result<u32> {
        let number = known.map_or_else(|| self.number(key, row), Ok)?;
        self.tallies[number as usize + 1] += count;
        Ok(number)
    }

    /// The number of a key, which is added if it is new.
    fn number(&mut self, key: &[u64], row: u64) -> Result<u32> {
        let code =
            self.has_codes().then(|| code_of(key)).filter(|&code| code < self.most_direct).map(|code| code as usize);
        let number = match code {
            None => self.keys.number(key)?,
            Some(code) => {
                self.direct.resize(self.direct.len().max((code + 1).next_power_of_two()), 0);
                self.direct[code].checked_sub(1).map_or_else(|| self.keys.push(key), Ok)?
            }
        };
        if number as usize == self.len() {
            for (list, first) in [(&mut self.tallies, 0), (&mut self.first_rows, row)] {
                memory::reserve(list, 1)?;
                list.push(first);
            }
            if let Some(code) = code {
                self.direct[code] = number + 1;
            }
        }
        Ok(number)
    }

    /// Adds another's entries, and gives the number here of each.
    pub fn merge(&mut self, other: &Self) -> Result<Vec<u32>> {
        let mut numbers = memory::filled(0, other.len() as u64)?;
        let (row, count) = (|theirs| other.first_rows[theirs], |theirs: usize| other.counts()[theirs]);
        self.enter_all(|theirs| other.keys.get(theirs), &mut numbers, row, count)?;
        for (&ours, &row) in numbers.iter().zip(&other.first_rows) {
            self.first_rows[ours as usize] = self.first_rows[ours as usize].min(row);
        }
        Ok(numbers)
    }

    /// The values by number, as a list.
    pub fn values(&self) -> Result<Held> {
        Held::new(2, |out| {
            let mut list = out.list(self.len(), self.ty.width())?;
            match self.keys.words() {
                Some(words) => list.words(words),
                None => (0..self.len()).try_for_each(|number| list.unfold(&self.ty, &mut self.keys.get(number)))?,
            }
            Ok(())
        })
    }
}

/// An integer itself, or a word's bits under a leading one that tells its length.
#[inline(always)]
fn code_of(key: &[u64]) -> u64 {
    if let [bits, len] = *key { bits | 1 << len.min(63) } else { key[0] }
}

/// Writes the low half of each key's code, and gives the union of all their bits.
#[multiversion(targets("x86_64+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn write_codes(words: &[u64], width: usize, codes: &mut [u32]) -> u64 {
    #[inline(always)]
    fn write<const WIDTH: usize>(words: &[u64], codes: &mut [u32]) -> u64 {
        let mut union = 0;
        for (code, key) in codes.iter_mut().zip(words.as_chunks::<WIDTH>().0) {
            (*code, union) = (code_of(key) as u32, union | code_of(key));
        }
        union
    }
    if width == 1 { write::<1>(words, codes) } else { write::<2>(words, codes) }
}

/// Turns codes into numbers and counts them, with no branch. Says whether any is new, and so left as `u32::MAX`.
///
/// # Safety
/// Each code must be a place in `direct`, and each entry of `direct` a place in `tallies`.
unsafe fn count_coded(direct: &[u32], tallies: &mut [u64], codes: &mut [u32]) -> bool {
    // SAFETY: as the caller promises.
    let mut count = |code: &mut u32| unsafe {
        let entry = *direct.get_unchecked(*code as usize);
        *tallies.get_unchecked_mut(entry as usize) += 1;
        *code = entry.wrapping_sub(1);
    };
    // Neighbouring rows often share a key, and each would wait for the count of the one before.
    let (front, back) = codes.split_at_mut(codes.len() / 2);
    for (one, other) in front.iter_mut().zip(&mut *back) {
        count(one);
        count(other);
    }
    back[front.len()..].iter_mut().for_each(count);
    std::mem::take(&mut tallies[0]) > 0
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::data::Value;
    use crate::theory::{Word, partizan::Store};

    #[test]
    fn merged_dictionaries_count_as_a_plain_map_does() {
        let (mut rng, store) = (fastrand::Rng::with_seed(5), Store::default());
        for round in 0..120 {
            let (scale, kinds) = (rng.choice([1, 3, 1 << 12, 1 << 33, -1]).unwrap(), rng.i64(1..900));
            let key = |number: i64| match round % 4 {
                0 => Value::from(number * scale),
                1 => Word { bits: (number * scale.abs()) as u64, len: if scale.abs() > 3 { 64 } else { 12 } }.into(),
                2 => [number / 7, number % 7 * scale].into_iter().collect(),
                _ => (0..number % 5).map(|place| number * place).collect(),
            };
            let ty = [Type::Int, Type::Word, Type::Tuple([Type::Int, Type::Int].into()), Type::list(Type::Int)];
            let (ty, mut plain) = (&ty[round % 4], BTreeMap::new());
            let mut halves = [(); 2].map(|()| Dictionary::new(ty, 4000));
            for first in (0..4000).step_by(400) {
                let batch: Vec<Value> = (0..400).map(|_| key(rng.i64(0..kinds))).collect();
                let flat =
                    Held::new(400 * ty.width(), |out| batch.iter().try_for_each(|key| out.value(key, ty, &store)));
                halves[rng.usize(..2)].add(flat.unwrap().words(), 400, |place| first + place as u64).unwrap();
                (first..).zip(batch).for_each(|(row, key)| plain.entry(key).or_insert([0, row])[0] += 1);
            }
            let [mut ours, theirs] = halves;
            ours.merge(&theirs).unwrap();
            let (list, keys) = (Type::list(ty.clone()), ours.values().unwrap());
            let entry = |(number, key): (usize, Item<'_>)| {
                (key.value(&store).unwrap(), [ours.counts()[number], ours.first_rows[number]])
            };
            assert_eq!(ours.len(), plain.len());
            assert_eq!(keys.item(&list).items().enumerate().map(entry).collect::<BTreeMap<_, _>>(), plain);
        }
    }
}

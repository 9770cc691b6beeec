//! The running total of each kind of fold: how it takes a batch, and how two of them merge.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use multiversion::multiversion;

use crate::data::{Held, Item, Out, Type};
use crate::limits::{Fault, Result};
use crate::theory::Fraction;
use crate::theory::partizan::{Game, Store};

/// An exact sum. Only the final total can overflow, so the order of the rows cannot matter.
#[derive(Default)]
pub struct Sum {
    pub count: u64,
    whole: i128,
    /// The numerators, by denominator.
    fractions: BTreeMap<i64, i128>,
    value: Option<Game>,
}

impl Sum {
    pub fn add(&mut self, ty: &Type, words: &[u64], values: &Store) -> Result<()> {
        self.count += (words.len() / ty.width()) as u64;
        match ty {
            Type::Game => return words.iter().try_for_each(|&handle| self.add_value(Game(handle), values)),
            Type::Fraction => {
                for &[above, below] in words.as_chunks().0 {
                    *self.fractions.entry(below as i64).or_default() += i128::from(above as i64);
                }
            }
            _ => self.whole += sum_of(words),
        }
        Ok(())
    }

    fn add_value(&mut self, value: Game, values: &Store) -> Result<()> {
        self.value = Some(self.value.map_or(Ok(value), |total| values.sum(total, value))?);
        Ok(())
    }

    pub fn merge(&mut self, other: Self, values: &Store) -> Result<()> {
        (self.count, self.whole) = (self.count + other.count, self.whole + other.whole);
        other.fractions.into_iter().for_each(|(below, above)| *self.fractions.entry(below).or_default() += above);
        other.value.map_or(Ok(()), |value| self.add_value(value, values))
    }

    /// The total, divided by `by`.
    pub fn over(&self, by: u64) -> Result<Fraction> {
        let part = |above, below: i64| Fraction::new(above, i128::from(below) * i128::from(by));
        self.fractions.iter().try_fold(part(self.whole, 1)?, |total, (&below, &above)| total.plus(part(above, below)?))
    }

    pub fn write(&self, ty: &Type, values: &Store, out: &mut Out<'_>) -> Result<()> {
        match ty {
            Type::Game => out.game(self.value.map_or(values.number(Fraction::ZERO), Ok)?),
            Type::Fraction => out.fraction(self.over(1)?),
            _ => out.int(self.whole.try_into().map_err(|_| Fault::overflow())?),
        }
        Ok(())
    }
}

/// The sum of a batch of integers, by halves that cannot overflow.
#[multiversion(targets = "simd")]
pub fn sum_of(words: &[u64]) -> i128 {
    // A plain loop: an iterator's `fold` may not be inlined, and would then miss the vector instructions.
    let (mut high, mut low) = (0, 0);
    for &word in words {
        high += word as i64 >> 32;
        low += word & 0xffff_ffff;
    }
    (i128::from(high) << 32) + i128::from(low)
}

/// The least or the greatest value so far.
#[derive(Default)]
pub struct Extreme(pub Option<Held>);

impl Extreme {
    /// `better` is how a better value compares with a worse.
    pub fn add(&mut self, ty: &Type, words: &[u64], count: usize, better: Ordering, values: &Store) -> Result<()> {
        let mut offer = |item: Item<'_>| {
            if self.0.as_ref().is_none_or(|best| item.order(best.item(ty), values) == better) {
                self.0 = Some(Held::copy_of(item)?);
            }
            Ok(())
        };
        let item = |place: usize| Item::new(ty, &words[place * ty.width()..][..ty.width()]);
        match ty {
            _ if count == 0 => Ok(()),
            Type::Int => offer(Item::new(ty, &[extreme_of(words, better.is_lt())])),
            _ => offer(
                (1..count)
                    .map(item)
                    .fold(item(0), |best, next| if next.order(best, values) == better { next } else { best }),
            ),
        }
    }
}

#[multiversion(targets = "simd")]
fn extreme_of(words: &[u64], least: bool) -> u64 {
    let flip = -i64::from(least);
    let mut best = i64::MIN;
    for &word in words {
        best = best.max(word as i64 ^ flip);
    }
    (best ^ flip) as u64
}

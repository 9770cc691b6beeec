//! Binary codes.

mod cosets;
mod radius;
#[cfg(test)]
mod tests;

pub use cosets::Cosets;

pub use radius::covering_radius;

use super::Word;
use crate::limits::{Result, Watch, fail};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub size: u64,
    /// How many words have each weight, from 0 to the length. Empty for no words.
    pub weights: Vec<u64>,
    /// `None` unless the code is linear.
    pub structure: Option<Linear>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    pub dimension: u32,
    /// In reduced row echelon form, leftmost pivot first.
    pub basis: Vec<Word>,
    /// A basis of the dual, in the same form.
    pub equations: Vec<Word>,
    /// `None` for the zero code.
    pub min_distance: Option<u32>,
    pub self_dual: bool,
}

/// Describes the code made of `words`, which are distinct.
pub fn describe(words: &[Word], watch: &Watch) -> Result<Code> {
    let size = words.len() as u64;
    let Some(len) = words.iter().map(|word| word.len).min() else {
        return Ok(Code { size, weights: Vec::new(), structure: None });
    };
    if let Some(longest) = words.iter().map(|word| word.len).max().filter(|&longest| longest != len) {
        fail!("the words of a code must have one length, but these have from {len} to {longest} bits");
    }
    let mut weights = vec![0; len as usize + 1];
    let mut span = Span::default();
    // Distinct words are closed under xor exactly when they fill their span.
    let mut linear = size.is_power_of_two();
    for chunk in words.chunks(1 << 16) {
        watch.check()?;
        for word in chunk {
            weights[word.bits.count_ones() as usize] += 1;
            if linear {
                span.insert(word.bits);
                linear = span.rows.len() as u32 <= size.ilog2();
            }
        }
    }
    let structure = linear.then(|| structure(&span, len, &weights));
    Ok(Code { size, weights, structure })
}

fn structure(span: &Span, len: u32, weights: &[u64]) -> Linear {
    let words = |span: &Span| span.rows.iter().map(|&bits| Word { bits, len }).collect::<Vec<_>>();
    let (basis, equations) = (words(span), words(&span.dual(len)));
    Linear {
        dimension: basis.len() as u32,
        min_distance: (1..=len).find(|&weight| weights[weight as usize] > 0),
        self_dual: basis == equations,
        basis,
        equations,
    }
}

/// A subspace, as a basis in reduced row echelon form.
#[derive(Default)]
struct Span {
    rows: Vec<u64>,
}

/// A row's first one, as a mask.
fn pivot(row: u64) -> u64 {
    row & row.wrapping_neg()
}

impl Span {
    fn insert(&mut self, word: u64) {
        let new = self.rows.iter().fold(word, |rest, &row| rest ^ if word & pivot(row) != 0 { row } else { 0 });
        if new != 0 {
            self.rows.iter_mut().filter(|row| **row & pivot(new) != 0).for_each(|row| *row ^= new);
            self.rows.insert(self.rows.partition_point(|&row| pivot(row) < pivot(new)), new);
        }
    }

    /// Each place that is no pivot is the sum of the pivots of the rows that have it.
    fn dual(&self, len: u32) -> Self {
        let mut dual = Self::default();
        for place in (0..len).map(|place| 1 << place) {
            dual.insert(self.rows.iter().filter(|&row| row & place != 0).fold(place, |sum, &row| sum ^ pivot(row)));
        }
        dual
    }
}

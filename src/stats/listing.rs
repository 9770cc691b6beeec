//! Values in row order, from threads that finish their batches in any order.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

use crate::data::{Arena, Held, Item, Out, Type};
use crate::limits::{Result, memory};

#[derive(Default)]
pub struct Listing(Mutex<Joined>);

#[derive(Default)]
struct Joined {
    words: Vec<u64>,
    count: usize,
    /// The row that `words` has reached, and by first row the end and the words of each batch that came early.
    row: u64,
    early: BTreeMap<u64, (u64, Vec<u64>)>,
}

impl Joined {
    fn extend(&mut self, end: u64, words: &[u64]) -> Result<()> {
        memory::reserve(&mut self.words, words.len())?;
        self.words.extend_from_slice(words);
        self.row = end;
        Ok(())
    }
}

impl Listing {
    /// Adds the `count` values of a batch. What they point to is copied to `arena`.
    pub fn add(&self, ty: &Type, words: &[u64], count: usize, rows: Range<u64>, arena: &mut Arena) -> Result<()> {
        let mut copies = vec![0; if ty.is_inline() { 0 } else { words.len() }];
        let words = if copies.is_empty() {
            words
        } else {
            let mut out = Out::new(&mut copies, arena);
            words.chunks_exact(ty.width()).try_for_each(|words| out.copy(Item::new(ty, words)))?;
            &copies
        };
        let joined = &mut *self.0.lock();
        joined.count += count;
        if rows.start != joined.row {
            joined.early.insert(rows.start, (rows.end, words.to_vec()));
            return Ok(());
        }
        joined.extend(rows.end, words)?;
        while let Some((end, words)) = joined.early.remove(&joined.row) {
            joined.extend(end, &words)?;
        }
        Ok(())
    }

    /// The list of all the batches, which point into `arenas`.
    pub fn finish(&self, arenas: Vec<Arena>) -> Held {
        let Joined { mut words, count, .. } = std::mem::take(&mut *self.0.lock());
        words.shrink_to_fit();
        Held::list(words, count, arenas)
    }
}

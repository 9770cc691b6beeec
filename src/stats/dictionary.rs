//! Numbers the distinct values of a feed, and counts them.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rayon::slice::ParallelSliceMut;

use crate::data::{Held, Item, Type};
use crate::limits::{Result, fail, memory};
use crate::theory::partizan::Store;

pub struct Dictionary {
    ty: Type,
    /// The width of a key, if they are all alike.
    width: Option<usize>,
    /// The keys, as `Item::fold_into` gives them, and where each ends if their widths differ.
    keys: Vec<u64>,
    ends: Vec<usize>,
    hashed: HashTable<u32>,
    /// Small integers and short words are here and not in `hashed`: one more than the number of each, or 0.
    direct: Vec<u32>,
    most_direct: u64,
    pub counts: Vec<u64>,
    pub first_rows: Vec<u64>,
    /// The number of each value of the batch `batch`.
    pub numbers: Vec<u32>,
    pub batch: u64,
}

impl Dictionary {
    pub fn new(ty: &Type, rows: u64) -> Self {
        let [keys, counts, first_rows] = Default::default();
        Self {
            width: ty.is_inline().then(|| ty.width()),
            ty: ty.clone(),
            most_direct: rows.saturating_mul(8).min(1 << 24),
            ends: Vec::new(),
            hashed: HashTable::new(),
            direct: Vec::new(),
            numbers: Vec::new(),
            batch: 0,
            keys,
            counts,
            first_rows,
        }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Enters `count` values, of which the one at `place` is in `row(place)`.
    pub fn add(&mut self, words: &[u64], count: usize, row: impl Fn(usize) -> u64) -> Result<()> {
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.resize(count, 0);
        match (&self.ty, self.width) {
            (Type::Word, _) => self.add_coded::<2>(words, &mut numbers, row, |&[bits, len]| word_code(bits, len))?,
            (_, Some(1)) => self.add_coded::<1>(words, &mut numbers, row, |&[word]| word)?,
            _ => {
                let (ty, width, mut key) = (self.ty.clone(), self.ty.width(), Vec::new());
                for (place, number) in numbers.iter_mut().enumerate() {
                    let mut words = &words[place * width..][..width];
                    if self.width.is_none() {
                        key.clear();
                        Item::new(&ty, words).fold_into(&mut key)?;
                        words = &key;
                    }
                    *number = self.number(words, row(place))?;
                    self.counts[*number as usize] += 1;
                }
            }
        }
        self.numbers = numbers;
        Ok(())
    }

    fn add_coded<const WIDTH: usize>(
        &mut self,
        words: &[u64],
        numbers: &mut [u32],
        row: impl Fn(usize) -> u64,
        code: impl Fn(&[u64; WIDTH]) -> u64,
    ) -> Result<()> {
        let (keys, mut place) = (&words.as_chunks().0[..numbers.len()], 0);
        while place < keys.len() {
            // Slices of their own, which stay in registers until a new key turns up.
            let (direct, counts) = (&self.direct[..], &mut self.counts[..]);
            while let Some(key) = keys.get(place)
                && let Some(&known @ 1..) = direct.get(code(key) as usize)
            {
                numbers[place] = known - 1;
                counts[known as usize - 1] += 1;
                place += 1;
            }
            if let Some(key) = keys.get(place) {
                numbers[place] = self.number(key, row(place))?;
                self.counts[numbers[place] as usize] += 1;
                place += 1;
            }
        }
        Ok(())
    }

    fn key<'k>(keys: &'k [u64], ends: &[usize], width: Option<usize>, number: u32) -> &'k [u64] {
        let number = number as usize;
        match width {
            Some(width) => &keys[number * width..][..width],
            None => &keys[number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]],
        }
    }

    /// The number of a key, which is entered if it is new.
    #[inline(never)]
    fn number(&mut self, key: &[u64], row: u64) -> Result<u32> {
        let code = match (&self.ty, self.width, key) {
            (Type::Word, _, &[bits, len]) => word_code(bits, len),
            (_, Some(1), &[word]) => word,
            _ => u64::MAX,
        };
        if code >= self.most_direct {
            return self.number_hashed(key, row);
        }
        let code = code as usize;
        self.direct.resize(self.direct.len().max((code + 1).next_power_of_two()), 0);
        if self.direct[code] == 0 {
            self.direct[code] = self.enter(key, row)? + 1;
        }
        Ok(self.direct[code] - 1)
    }

    fn number_hashed(&mut self, key: &[u64], row: u64) -> Result<u32> {
        let hash = |key: &[u64]| FixedState::default().hash_one(key);
        let (code, width) = (hash(key), self.width);
        if let Some(&number) =
            self.hashed.find(code, |&other| Self::key(&self.keys, &self.ends, width, other).iter().eq(key))
        {
            return Ok(number);
        }
        if self.hashed.len() == self.hashed.capacity() {
            memory::afford(16 * self.len() as u64)?;
        }
        let number = self.enter(key, row)?;
        self.hashed.insert_unique(code, number, |&other| hash(Self::key(&self.keys, &self.ends, width, other)));
        Ok(number)
    }

    fn enter(&mut self, key: &[u64], row: u64) -> Result<u32> {
        let Ok(number) = u32::try_from(self.len() + 1).map(|next| next - 1) else {
            fail!("there are more than 2^32 distinct values")
        };
        memory::reserve(&mut self.keys, key.len())?;
        self.keys.extend_from_slice(key);
        self.ends.extend(self.width.is_none().then_some(self.keys.len()));
        for (list, first) in [(&mut self.counts, 0), (&mut self.first_rows, row)] {
            memory::reserve(list, 1)?;
            list.push(first);
        }
        Ok(number)
    }

    /// Adds another's entries, and gives the number here of each.
    pub fn merge(&mut self, other: &Self) -> Result<Vec<u32>> {
        let merge_one = |theirs: usize| {
            let row = other.first_rows[theirs];
            let ours = self.number(Self::key(&other.keys, &other.ends, other.width, theirs as u32), row)?;
            self.counts[ours as usize] += other.counts[theirs];
            self.first_rows[ours as usize] = self.first_rows[ours as usize].min(row);
            Ok(ours)
        };
        (0..other.len()).map(merge_one).collect()
    }

    /// The values by number, as a list.
    pub fn values(&self) -> Result<Held> {
        Held::new(2, |out| {
            let (mut list, mut keys) = (out.list(self.len(), self.ty.width())?, &self.keys[..]);
            (0..self.len()).try_for_each(|_| list.unfold(&self.ty, &mut keys))
        })
    }
}

/// A word's bits under a leading one, which tells its length.
fn word_code(bits: u64, len: u64) -> u64 {
    bits | 1 << len.min(63)
}

/// The places of a list's items, in listing order.
pub fn listing_order(list: Item<'_>, values: &Store) -> Result<Vec<usize>> {
    memory::afford(8 * list.len() as u64)?;
    let mut places: Vec<usize> = (0..list.len()).collect();
    let Some(first) = list.items().next() else { return Ok(places) };
    let is_integers =
        !first.ty.mentions(&|ty| matches!(ty, Type::Fraction | Type::Game | Type::Word | Type::Text | Type::List(_)));
    if is_integers {
        let (words, width) = (bytemuck::cast_slice::<u64, i64>(list.body()), first.words.len());
        places.par_sort_unstable_by_key(|&place| &words[place * width..][..width]);
    } else {
        places.par_sort_unstable_by(|&a, &b| list.get(a).order(list.get(b), values));
    }
    Ok(places)
}

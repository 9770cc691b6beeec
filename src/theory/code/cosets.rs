//! The least weight in each coset of a linear code.

use crate::limits::{Result, Watch, memory};

/// For each syndrome, the fewest columns of a parity-check matrix that xor to it.
pub struct Cosets {
    bits: u32,
    /// Empty if every column is a unit, when a syndrome's weight is its own.
    weights: Vec<u8>,
}

impl Cosets {
    /// The matrix has the `bits` unit columns and `others`, which are below 2^bits.
    pub fn new(bits: u32, others: impl IntoIterator<Item = u64>, watch: &Watch) -> Result<Self> {
        let others: Vec<u64> = others.into_iter().filter(|column| column.count_ones() > 1).collect();
        if others.is_empty() {
            return Ok(Self { bits, weights: Vec::new() });
        }
        let mut weights = memory::filled(0u8, 1u64.checked_shl(bits).unwrap_or(u64::MAX))?;
        for bit in 0..bits {
            watch.check()?;
            let (without, with) = weights.split_at_mut(1 << bit);
            with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + 1);
        }
        for column in others {
            // In place is right: a column used twice cancels, so it never gives a lesser weight.
            for start in (0..weights.len()).step_by(1 << 20) {
                watch.check()?;
                for syndrome in start..weights.len().min(start + (1 << 20)) {
                    weights[syndrome] = weights[syndrome].min(weights[syndrome ^ column as usize] + 1);
                }
            }
        }
        Ok(Self { bits, weights })
    }

    #[inline]
    pub fn weight(&self, syndrome: u64) -> u8 {
        self.weights.get(syndrome as usize).copied().unwrap_or_else(|| syndrome.count_ones() as u8)
    }

    pub fn covering_radius(&self) -> u32 {
        self.weights.iter().copied().max().map_or(self.bits, u32::from)
    }
}

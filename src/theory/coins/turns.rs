//! Which sets of coins a move may turn.

use std::ops::Range;

use crate::limits::{Result, Watch, fail};

/// Shows a visitor each set of lower places that may turn with a place.
pub type Lister = Box<dyn Fn(usize, &mut dyn FnMut(&[i64]) -> Result<()>) -> Result<()> + Send + Sync>;

/// The sets of lower coins that may turn with the highest coin of a move.
pub enum Sets {
    /// Any set of from `least` to `most` coins. `least` is 0 or `most`.
    Sized {
        least: usize,
        most: usize,
    },
    /// Any set.
    Any,
    /// Any run that ends next to the highest coin.
    Runs,
    /// Places 0, a and p - a, all different, under place p.
    Symmetric,
    Listed(Lister),
}

pub struct Turns {
    pub sets: Sets,
    /// The most consecutive places that a move spans. At least 1.
    pub window: usize,
}

impl Turns {
    /// The lower places that fit in one window with `place`.
    pub(super) fn within_reach(&self, place: usize) -> Range<usize> {
        (place + 1).saturating_sub(self.window)..place
    }

    /// Visits, for each set that may turn with `place`, the xor of the `weights` of its places.
    pub(super) fn each_sum(
        &self,
        place: usize,
        weights: &[u64],
        watch: &Watch,
        mut visit: impl FnMut(u64),
    ) -> Result<()> {
        let reach = self.within_reach(place);
        match &self.sets {
            &Sets::Sized { least, most } => each_subset_sum(&weights[reach], least, most, 0, watch, &mut visit)?,
            Sets::Any => each_subset_sum(&weights[reach], 0, place, 0, watch, &mut visit)?,
            Sets::Runs => {
                let mut sum = 0;
                visit(sum);
                for weight in weights[reach].iter().rev() {
                    sum ^= weight;
                    visit(sum);
                }
            }
            Sets::Symmetric if reach.contains(&0) => {
                (1..place.div_ceil(2)).for_each(|a| visit(weights[0] ^ weights[a] ^ weights[place - a]));
            }
            Sets::Symmetric => {}
            Sets::Listed(list) => list(place, &mut |set| {
                check_set(set, place)?;
                if set.iter().all(|&lower| reach.contains(&(lower as usize))) {
                    visit(set.iter().fold(0, |sum, &lower| sum ^ weights[lower as usize]));
                }
                Ok(())
            })?,
        }
        Ok(())
    }
}

fn check_set(set: &[i64], place: usize) -> Result<()> {
    if let Some(stray) = set.iter().find(|lower| !(0..place as i64).contains(lower)) {
        fail!(
            "`turns` names place {stray} for `place` = {place}: a set holds only places from 0 that are below `place`"
        );
    }
    if !set.is_sorted_by(|a, b| a < b) {
        let mut sorted = set.to_vec();
        sorted.sort_unstable();
        if let Some([twice, _]) = sorted.array_windows().find(|[a, b]| a == b) {
            fail!("`turns` names place {twice} twice in one set for `place` = {place}: name each coin once");
        }
    }
    Ok(())
}

/// Visits `sum` xor each set of from `least` to `most` of the `weights`.
pub(super) fn each_subset_sum(
    weights: &[u64],
    least: usize,
    most: usize,
    sum: u64,
    watch: &Watch,
    visit: &mut impl FnMut(u64),
) -> Result<()> {
    if least == 0 {
        visit(sum);
    }
    match most {
        0 => {}
        1 => weights.iter().for_each(|weight| visit(sum ^ weight)),
        _ => {
            if most > 2 && weights.len() > 16 {
                watch.check()?;
            }
            for (last, weight) in weights.iter().enumerate() {
                each_subset_sum(&weights[..last], least.saturating_sub(1), most - 1, sum ^ weight, watch, visit)?;
            }
        }
    }
    Ok(())
}

/// The number of sets of at most `most` among `items`.
pub(super) fn subset_count(items: usize, most: usize) -> f64 {
    (1..=most.min(items)).rev().fold(1.0, |count, size| 1.0 + count * (items + 1 - size) as f64 / size as f64)
}

//! Periods seen in a finite list.

use crate::limits::{Fault, Result, Watch, memory};

/// From `preperiod` on, the item `period` places later is larger by `saltus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observed {
    pub period: usize,
    pub preperiod: usize,
    pub saltus: i64,
}

/// The least period whose periodic tail covers three periods and half the list.
pub fn observed(xs: &[i64], watch: &Watch) -> Result<Option<Observed>> {
    let n = xs.len();
    // A tail is periodic up to a saltus exactly when its steps are periodic.
    let step = |back: usize| i128::from(xs[n - 1 - back]) - i128::from(xs[n - 2 - back]);
    let tail = |period, matched| period + matched + 1;
    let covers = |period: usize, matched| tail(period, matched) >= (3 * period).max(n.div_ceil(2));
    let found = first_shift(n.saturating_sub(1), n / 3, step, covers, watch)?;
    let Some((period, matched)) = found else { return Ok(None) };
    let saltus = xs[n - 1].checked_sub(xs[n - 1 - period]).ok_or_else(Fault::overflow)?;
    Ok(Some(Observed { period, preperiod: n - tail(period, matched), saltus }))
}

/// The least shift up to `most` that `accept` takes, with how many of the first items equal the item that much later.
///
/// This is the Z algorithm, so the time is linear in `len`.
pub fn first_shift<T: PartialEq>(
    len: usize,
    most: usize,
    item: impl Fn(usize) -> T,
    accept: impl Fn(usize, usize) -> bool,
    watch: &Watch,
) -> Result<Option<(usize, usize)>> {
    let mut matches = memory::filled(0usize, most as u64 + 1)?;
    // The items `start..end` repeat the first items, and no known repeat ends later.
    let (mut start, mut end) = (0, 0);
    for shift in 1..=most {
        if shift % (1 << 16) == 0 {
            watch.check()?;
        }
        let known = if shift < end { matches[shift - start].min(end - shift) } else { 0 };
        let matched = known + (known..len - shift).take_while(|&place| item(place) == item(place + shift)).count();
        if accept(shift, matched) {
            return Ok(Some((shift, matched)));
        }
        if shift + matched > end {
            (start, end) = (shift, shift + matched);
        }
        matches[shift] = matched;
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(xs: &[i64]) -> Option<Observed> {
        let n = xs.len();
        (1..=n / 3).find_map(|period| {
            let saltus = xs[n - 1] - xs[n - 1 - period];
            let preperiod = (0..n - period).rfind(|&i| xs[i + period] - xs[i] != saltus).map_or(0, |i| i + 1);
            (n - preperiod >= 3 * period && 2 * (n - preperiod) >= n).then_some(Observed { period, preperiod, saltus })
        })
    }

    #[test]
    fn agrees_with_the_definition() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let (period, saltus) = (rng.usize(1..6), rng.i64(-1..2));
            let mut xs: Vec<i64> = (0..period + rng.usize(..12)).map(|_| rng.i64(0..2)).collect();
            (0..rng.usize(..20)).for_each(|_| xs.push(xs[xs.len() - period] + saltus));
            assert_eq!(observed(&xs, &Watch::default()), Ok(plain(&xs)), "{xs:?}");
        }
    }

    #[test]
    fn survives_the_extremes() {
        assert_eq!(observed(&[], &Watch::default()), Ok(None));
        let swings = observed(&[i64::MIN, i64::MAX].repeat(3), &Watch::default());
        assert_eq!(swings, Ok(Some(Observed { period: 2, preperiod: 0, saltus: 0 })));
    }
}

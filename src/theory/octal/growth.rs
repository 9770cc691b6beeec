//! How the sums that misère play meets grow with the heap.

/// Given the size of the solved sums after each heap from 0, how much they will grow by the heap `last`.
///
/// They grow as partitions do, with a logarithm that is nearly linear in the root of the heap. A line is fitted to the
/// later half, since a search that stops at the first win grows in fits and starts.
pub fn growth_to(last: u64, sizes: &[f64]) -> f64 {
    /// The true curve bends upward.
    const BEND: f64 = 1.2;
    let Some(reached) = sizes.last().filter(|_| sizes.len() as u64 <= last) else { return 0.0 };
    let later = (0..).zip(sizes).skip(sizes.len() / 2).map(|(heap, size)| (f64::from(heap).sqrt(), size.ln()));
    let mean = |of: &dyn Fn((f64, f64)) -> f64| later.clone().map(of).sum::<f64>() / later.clone().count() as f64;
    let (x, y) = (mean(&|point| point.0), mean(&|point| point.1));
    let slope = mean(&|point| (point.0 - x) * (point.1 - y)) / mean(&|point| (point.0 - x).powi(2));
    (BEND * (y + slope * ((last as f64).sqrt() - x)).exp() - reached).clamp(0.0, 1e100)
}

#[cfg(test)]
mod tests {
    use crate::theory::numbers::partition_count;

    #[test]
    fn partitions_are_foreseen_from_a_thousandth_of_them() {
        let counts: Vec<f64> = (0..=100).map(partition_count).collect();
        assert!(counts[100] > 1000.0 * counts[48]);
        assert!((0.5..2.0).contains(&(super::growth_to(100, &counts[..=48]) / counts[100])));
        assert_eq!(super::growth_to(100, &counts), 0.0);
    }
}

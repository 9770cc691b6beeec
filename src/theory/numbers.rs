//! Primes and partitions.

use crate::limits::{Result, memory};

/// Whether `n` is prime, by Miller-Rabin with bases that are known to make no mistake in its range.
pub fn is_prime(n: i64) -> bool {
    const PRIMES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    let Ok(n @ 2..) = u64::try_from(n) else { return false };
    if let Some(&factor) = PRIMES.iter().find(|&&prime| n.is_multiple_of(prime)) {
        return n == factor;
    }
    match n {
        ..1681 => true,
        1681..0x1_0000_0000 => [2, 7, 61].iter().all(|&base| is_strong_probable_prime(n, base, |a, b| a * b % n)),
        _ => {
            let mul = |a, b| (u128::from(a) * u128::from(b) % u128::from(n)) as u64;
            PRIMES.iter().all(|&base| is_strong_probable_prime(n, base, mul))
        }
    }
}

fn is_strong_probable_prime(n: u64, base: u64, mul: impl Fn(u64, u64) -> u64) -> bool {
    let twos = (n - 1).trailing_zeros();
    let odd = (n - 1) >> twos;
    let step = |power, bit: u32| if odd >> bit & 1 == 1 { mul(mul(power, power), base) } else { mul(power, power) };
    let power = (0..odd.ilog2()).rev().fold(base, step);
    power == 1 || std::iter::successors(Some(power), |&x| Some(mul(x, x))).take(twos as usize).any(|x| x == n - 1)
}

/// Visits each partition of `n`, largest part first, in listing order.
pub fn partitions(n: u32, mut visit: impl FnMut(&[u32]) -> Result<()>) -> Result<()> {
    let mut parts = memory::filled(1, n.into())?;
    loop {
        visit(&parts)?;
        // The next partition raises the last part that can be raised, and breaks what follows it into ones.
        let [.., before_last, _] = parts[..] else { return Ok(()) };
        let raised = parts.partition_point(|&part| part > before_last);
        let rest: u32 = parts[raised + 1..].iter().sum();
        parts[raised] += 1;
        parts.truncate(raised + 1);
        parts.resize(raised + rest as usize, 1);
    }
}

/// The number of partitions of `n`: exact below 2^53, and infinite past n = 400, where it nears 2^63.
pub fn partition_count(n: u32) -> f64 {
    if n > 400 {
        return f64::INFINITY;
    }
    let n = n as usize;
    let mut ways = vec![0u64; n + 1];
    ways[0] = 1;
    for part in 1..=n {
        (part..=n).for_each(|total| ways[total] += ways[total - part]);
    }
    ways[n] as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primes_agree_with_trial_division() {
        for n in (-5..20_000).chain((1 << 32) - 100..(1 << 32) + 100) {
            assert_eq!(is_prime(n), n > 1 && (2..=n.isqrt()).all(|factor| n % factor != 0), "{n}");
        }
        assert!(is_prime((1 << 61) - 1) && is_prime(i64::MAX - 24));
        let pseudoprimes = [3_215_031_751, 4_759_123_141, 3_825_123_056_546_413_051];
        assert!(!pseudoprimes.into_iter().chain([i64::MIN, i64::MAX]).any(is_prime));
    }

    #[test]
    fn partitions_are_complete_and_in_order() {
        for n in 0..20 {
            let mut all = Vec::new();
            partitions(n, |parts| {
                all.push(parts.to_vec());
                Ok(())
            })
            .unwrap();
            assert!(all.is_sorted_by(|a, b| a < b));
            assert!(all.iter().all(|parts| parts.iter().sum::<u32>() == n && parts.iter().rev().is_sorted()));
            assert_eq!(all.len() as f64, partition_count(n));
        }
        assert_eq!(partition_count(100), 190_569_292.0);
        assert!(partition_count(400) < partition_count(u32::MAX));
    }
}

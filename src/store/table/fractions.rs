//! Fractions back from the floats that Parquet holds.

use crate::theory::Fraction;

/// The simplest fraction that rounds to `number`: the first convergent of its continued fraction that does.
pub fn recover(number: f64) -> Fraction {
    if number.fract() == 0.0 || !number.is_finite() {
        return Fraction::from(number as i64);
    }
    // No fraction of 64-bit parts is smaller than 2^-63, so the exact value fits 128 bits.
    let bits = number.abs().max(0.5_f64.powi(63)).to_bits();
    let (mantissa, shift) = (bits & ((1 << 52) - 1) | 1 << 52, 1075 - (bits >> 52) as u32);
    let zeros = mantissa.trailing_zeros();
    let (mut above, mut below) = (u128::from(mantissa >> zeros), 1_u128 << (shift - zeros));
    let signed = |(p, q): (u128, u128)| Fraction::reduced(p as i64 * number.signum() as i64, q as i64);
    // A short mantissa is a dyadic fraction, held exactly.
    if zeros >= 27 && below <= 1 << 62 {
        return signed((above, below));
    }
    let (mut earlier, mut best) = ((1, 0), (above / below, 1));
    (above, below) = (below, above % below);
    while below != 0 && signed(best).to_f64() != number {
        let whole = above / below;
        let next = (whole * best.0 + earlier.0, whole * best.1 + earlier.1);
        if next.1 > i64::MAX as u128 {
            break;
        }
        (earlier, best, above, below) = (best, next, below, above % below);
    }
    signed(best)
}

/// Whether `recover` gives this fraction back from its float.
#[inline]
pub fn survives(fraction: Fraction) -> bool {
    let small = fraction.numerator().unsigned_abs() < 1 << 24 && fraction.denominator() < 1 << 24;
    small || recover(fraction.to_f64()) == fraction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_fractions_always_survive() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let (above, below) = (1 << random.u32(1..=24), 1 << random.u32(1..=24));
            let fraction = Fraction::new(random.i128(1 - above..above), random.i128(1..below)).unwrap();
            assert_eq!(recover(fraction.to_f64()), fraction);
        }
    }

    #[test]
    fn fractions_that_a_float_cannot_hold_are_noticed() {
        assert!(survives(Fraction::reduced(-3, 1 << 62)));
        assert!(!survives(Fraction::from((1 << 53) + 1)));
        assert!(!survives(Fraction::reduced(1, i64::MAX)));
        assert!(!survives(Fraction::reduced(1_000_000_000_000_000_001, 3_000_000_000_000_000_000)));
    }
}

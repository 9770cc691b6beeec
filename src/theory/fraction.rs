//! Exact fractions whose overflow is a fault.

use std::{cmp::Ordering, fmt};

use num_integer::Integer;

use crate::limits::{Fault, Result, fail};

/// A fraction in lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fraction {
    numerator: i64,
    denominator: i64,
}

impl Fraction {
    pub const ZERO: Self = Self::reduced(0, 1);

    pub fn new(numerator: i128, denominator: i128) -> Result<Self> {
        if denominator == 0 {
            fail!("division by zero");
        }
        let (above, below) = (numerator.unsigned_abs(), denominator.unsigned_abs());
        let (above, below) = if below.is_power_of_two() {
            let shift = above.trailing_zeros().min(below.trailing_zeros());
            (above >> shift, below >> shift)
        } else if let (Ok(above), Ok(below)) = (u64::try_from(above), u64::try_from(below)) {
            let common = above.gcd(&below);
            (u128::from(above / common), u128::from(below / common))
        } else {
            let common = above.gcd(&below);
            (above / common, below / common)
        };
        let signed = (above as i128).wrapping_mul(numerator.signum() * denominator.signum());
        match (i64::try_from(signed), i64::try_from(below)) {
            (Ok(numerator), Ok(denominator)) => Ok(Self { numerator, denominator }),
            _ => Err(Fault::overflow()),
        }
    }

    /// From parts that are already in lowest terms.
    pub const fn reduced(numerator: i64, denominator: i64) -> Self {
        Self { numerator, denominator }
    }

    /// The exact value of a decimal such as `-1.25e-3`, if it is one and it fits.
    pub fn from_decimal(text: &str) -> Option<Self> {
        let text = text.replace('_', "");
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
        let decimals = decimals.trim_end_matches('0');
        let numerator: i128 = format!("{whole}{decimals}0").parse().ok()?;
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(i32::try_from(decimals.len() + 1).ok()?)?;
        let scale = 10_i128.checked_pow(exponent.unsigned_abs())?;
        if exponent < 0 { Self::new(numerator, scale) } else { Self::new(numerator.checked_mul(scale)?, 1) }.ok()
    }

    pub fn numerator(self) -> i64 {
        self.numerator
    }

    pub fn denominator(self) -> i64 {
        self.denominator
    }

    /// The integer that it equals, if any.
    pub fn whole(self) -> Option<i64> {
        (self.denominator == 1).then_some(self.numerator)
    }

    pub fn floor(self) -> i64 {
        self.numerator.div_euclid(self.denominator)
    }

    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    fn wide(self) -> (i128, i128) {
        (self.numerator.into(), self.denominator.into())
    }

    pub fn plus(self, other: Self) -> Result<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::new(a * d + c * b, b * d)
    }

    pub fn minus(self, other: Self) -> Result<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::new(a * d - c * b, b * d)
    }

    pub fn times(self, other: Self) -> Result<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::new(a * c, b * d)
    }

    pub fn over(self, other: Self) -> Result<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::new(a * d, b * c)
    }
}

impl From<i64> for Fraction {
    fn from(whole: i64) -> Self {
        Self::reduced(whole, 1)
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole() {
            Some(whole) => write!(f, "{whole}"),
            None => write!(f, "{}/{}", self.numerator, self.denominator),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact() {
        for (text, exact) in [("0.25", "1/4"), ("7.0", "7"), ("-1_0.5e-1", "-21/20"), (".5", "1/2"), ("1e3", "1000")] {
            assert_eq!(Fraction::from_decimal(text).unwrap().to_string(), exact);
        }
        for text in ["1e19", "1e-19", "inf", "nan", "1e99999999999"] {
            assert_eq!(Fraction::from_decimal(text), None, "{text}");
        }
    }

    #[test]
    fn overflow_is_a_fault() {
        let least = Fraction::from(i64::MIN);
        assert_eq!(Fraction::ZERO.minus(least), Err(Fault::overflow()));
        assert_eq!(least.over(least), Ok(Fraction::from(1)));
    }
}

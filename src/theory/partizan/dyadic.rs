//! The numbers that short games have.

use std::ops::{Add, Neg, Sub};

use super::Player;
use crate::limits::{Fault, Result, fail};
use crate::theory::Fraction;

const PLACES: u32 = 62;

/// A multiple of 2^-62. One that is `checked` is a `Fraction`, as its negative is, and three such add safely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dyadic(i128);

impl Dyadic {
    pub const ZERO: Self = Self(0);

    pub fn whole(number: i32) -> Self {
        Self(i128::from(number) << PLACES)
    }

    pub fn new(number: Fraction) -> Result<Self> {
        let denominator = number.denominator() as u64;
        if !denominator.is_power_of_two() {
            fail!("{number} is not the value of a short game: its denominator must be a power of two");
        }
        Self(i128::from(number.numerator()) << (PLACES - denominator.ilog2())).checked()
    }

    /// The number of binary places after the point.
    fn places(self) -> u32 {
        PLACES.saturating_sub(self.0.trailing_zeros())
    }

    pub fn checked(self) -> Result<Self> {
        let numerator = self.0.unsigned_abs() >> (PLACES - self.places());
        if numerator <= i64::MAX as u128 { Ok(self) } else { Err(Fault::overflow()) }
    }

    /// The fraction that a checked number equals.
    pub fn fraction(self) -> Fraction {
        Fraction::reduced((self.0 >> (PLACES - self.places())) as i64, 1 << self.places())
    }

    /// One over the denominator.
    pub fn grain(self) -> Self {
        Self(1 << (PLACES - self.places()))
    }

    /// Itself if it has at most `places` places, and otherwise its odd neighbour with that many.
    pub fn rounded_to_odd(self, places: u32) -> Self {
        if self.places() <= places { self } else { Self((self.0 >> (PLACES - places) | 1) << (PLACES - places)) }
    }

    /// A small stand-in that never reverses the order of two numbers.
    pub fn rough(self) -> i32 {
        (self.0 >> (PLACES - 12)).clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    pub fn half(self) -> Result<Self> {
        if self.0 % 2 == 0 { Ok(Self(self.0 / 2)) } else { Err(Fault::overflow()) }
    }

    pub fn times(self, count: i64) -> Result<Self> {
        Self(self.0.checked_mul(count.into()).ok_or_else(Fault::overflow)?).checked()
    }

    /// What it is worth to `player`.
    #[inline]
    pub fn to(self, player: Player) -> Self {
        if player == Player::Left { self } else { -self }
    }

    /// The option of its canonical form.
    pub fn option(self, player: Player) -> Option<Self> {
        (self.places() > 0 || self.to(player) > Self::ZERO).then(|| self - self.grain().to(player))
    }

    pub fn birthday(self) -> u64 {
        self.0.unsigned_abs().div_ceil(1 << PLACES) as u64 + u64::from(self.places())
    }

    /// The bound on the numbers that are more than this one, for `simplest`.
    pub fn next_up(self) -> Self {
        Self(self.0 + 1)
    }

    /// The earliest born number from `least` to `most`. `None` is no bound.
    pub fn simplest(least: Option<Self>, most: Option<Self>) -> Result<Self> {
        let (least, most) = (least.map_or(-i128::MAX, |bound| bound.0), most.map_or(i128::MAX, |bound| bound.0));
        let (side, least, most) = if most < 0 { (Player::Right, -most, -least) } else { (Player::Left, least, most) };
        let round_up = |shift: u32| ((least.max(0) - 1) | ((1 << shift) - 1)) + 1;
        let simplest = (0..=PLACES).rev().map(round_up).find(|number| (least..=most).contains(number));
        Self(simplest.ok_or_else(Fault::overflow)?).to(side).checked()
    }
}

impl Add for Dyadic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Dyadic {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Dyadic {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

//! Values of the form number + ups + nimber, whose arithmetic needs no options.

use std::fmt;

use super::{Player, dyadic::Dyadic};
use crate::limits::{Fault, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Closed {
    pub number: Dyadic,
    /// Negative for downs, and never `i64::MIN`.
    pub ups: i64,
    pub nimber: u64,
}

impl From<Dyadic> for Closed {
    fn from(number: Dyadic) -> Self {
        Self { number, ups: 0, nimber: 0 }
    }
}

fn checked_ups(ups: Option<i64>) -> Result<i64> {
    ups.filter(|&ups| ups != i64::MIN).ok_or_else(Fault::overflow)
}

impl Closed {
    pub fn is_number(self) -> bool {
        self.ups == 0 && self.nimber == 0
    }

    pub fn negative(self) -> Self {
        Self { number: -self.number, ups: -self.ups, ..self }
    }

    pub fn plus(self, other: Self) -> Result<Self> {
        let ups = checked_ups(self.ups.checked_add(other.ups))?;
        Ok(Self { number: (self.number + other.number).checked()?, ups, nimber: self.nimber ^ other.nimber })
    }

    pub fn times(self, count: i64) -> Result<Self> {
        let nimber = if count % 2 == 0 { 0 } else { self.nimber };
        Ok(Self { number: self.number.times(count)?, ups: checked_ups(self.ups.checked_mul(count))?, nimber })
    }

    pub fn at_most(self, other: Self) -> bool {
        if self.number != other.number {
            return self.number < other.number;
        }
        // Up exceeds every nimber but star, and two ups exceed them all.
        match (other.ups.saturating_sub(self.ups), self.nimber ^ other.nimber) {
            (0, nimber) => nimber == 0,
            (1, nimber) => nimber != 1,
            (ups, _) => ups > 0,
        }
    }

    pub fn birthday(self) -> u64 {
        let ups = self.ups.unsigned_abs();
        let infinitesimal = if ups == 0 { self.nimber } else { ups + (self.nimber ^ (ups & 1)).max(1) };
        self.number.birthday().saturating_add(infinitesimal)
    }

    /// How many ups `player` is ahead by.
    fn lead(self, player: Player) -> i64 {
        if player == Player::Left { self.ups } else { -self.ups }
    }

    pub fn count_options(self, player: Player) -> u64 {
        match (self.lead(player), self.nimber) {
            (0, 0) => self.number.option(player).is_some().into(),
            (0, nimber) => nimber,
            (1, 1) => 2,
            _ => 1,
        }
    }

    pub fn has_option(self, player: Player, option: Self) -> bool {
        match self.ups {
            0 if self.nimber > 0 => option.number == self.number && option.ups == 0 && option.nimber < self.nimber,
            _ => self.options(player).any(|own| own == option),
        }
    }

    /// The options of its canonical form, in listing order.
    pub fn options(self, player: Player) -> impl Iterator<Item = Self> {
        (0..self.count_options(player)).map(move |place| match self.lead(player) {
            0 if self.nimber == 0 => self.number.option(player).unwrap_or_default().into(),
            0.. => Self { ups: 0, nimber: place, ..self },
            _ => Self { ups: self.ups - self.ups.signum(), nimber: self.nimber ^ 1, ..self },
        })
    }
}

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.number != Dyadic::ZERO || self.is_number() {
            self.number.fraction().fmt(f)?;
        }
        let arrow = if self.ups > 0 { "^" } else { "v" };
        match self.ups.unsigned_abs() {
            few @ 0..=2 => f.write_str(&arrow.repeat(few as usize))?,
            many => write!(f, "{arrow}{many}")?,
        }
        match self.nimber {
            0 => Ok(()),
            1 => f.write_str("*"),
            nimber => write!(f, "*{nimber}"),
        }
    }
}

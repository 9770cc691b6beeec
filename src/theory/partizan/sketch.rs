//! A few words about a game that settle most comparisons without a search.
//!
//! The *probes* are the 64 games `{a|b}` in which each side is empty or is one of seven small games. A sketch says
//! exactly which probes lie below the game and which above. By transitivity, `g <= h` holds if a probe lies between
//! them, and fails if one is below `g` but not `h`, or above `h` but not `g`.

use super::{Player, closed::Closed, dyadic::Dyadic};

/// The seven, each as the places of its own Left and Right option here: 0, *, 1, -1, 1*, -1* and +-1.
pub const SMALL: [(usize, usize); 7] = [(EMPTY, EMPTY), (0, 0), (0, EMPTY), (EMPTY, 0), (2, 2), (3, 3), (2, 3)];
const EMPTY: usize = 7;

/// Bit `8 * a + b` is the probe whose options have the places `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sketch {
    pub below: u64,
    pub above: u64,
}

impl Sketch {
    pub const ZERO: Self = Self::new(0, 0);

    /// From the probes below some Left option, and those above some Right option.
    ///
    /// A probe is below a game unless it is above a Right option, or its own Left option is above the game. Each of
    /// the seven is a probe whose options come before it, so its bits are settled by the time that it is reached.
    #[inline]
    const fn new(below_lefts: u64, above_rights: u64) -> Self {
        let (mut below, mut above, mut place) = (!above_rights, !below_lefts, 0);
        while place < SMALL.len() {
            let bit = 8 * SMALL[place].0 + SMALL[place].1;
            below &= !((above >> bit & 1) * (0xff << (8 * place)));
            above &= !((below >> bit & 1) * (0x0101_0101_0101_0101 << place));
            place += 1;
        }
        Self { below, above }
    }

    #[inline]
    pub fn of_options<I: Iterator<Item = Self>>([lefts, rights]: [I; 2]) -> Self {
        Self::new(lefts.fold(0, |all, left| all | left.below), rights.fold(0, |all, right| all | right.above))
    }

    /// The probes cannot tell a closed form from a small one, since they are born by day 3.
    pub fn of_closed(closed: Closed) -> Self {
        let small =
            Closed { number: coarse(closed.number), ups: closed.ups.clamp(-4, 4), nimber: closed.nimber.min(3) };
        Self::of_options(Player::BOTH.map(|player| small.options(player).map(Self::of_closed)))
    }

    /// Whether the probes prove `self <= other`, and whether they refute it.
    #[inline]
    pub fn verdict(self, other: Self) -> (bool, bool) {
        (self.above & other.below != 0, self.below & !other.below | other.above & !self.above != 0)
    }
}

/// A multiple of a quarter that is on the same side of each probe's stops, which are halves from -2 to 2.
fn coarse(number: Dyadic) -> Dyadic {
    number.clamp(Dyadic::whole(-3), Dyadic::whole(3)).rounded_to_odd(2)
}

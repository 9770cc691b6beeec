//! The definitions of `lost`, `grundy`, `remoteness` and `suspense`.
//!
//! Each is a *number* that follows from the same number of the options alone, so a solver keeps only the one wanted.

use multiversion::multiversion;

/// Who wins when the mover has no move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Play {
    /// The other player.
    Normal,
    /// The mover.
    Misere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// 1 if the mover loses, else 0.
    Lost,
    /// The least number that no option has.
    Grundy,
    /// Moves left when the winner hurries and the loser stalls.
    Remoteness,
    /// Moves left when the winner stalls and the loser hurries.
    Suspense,
}

/// The preferences for lost options lie below this, and those for won options from it up.
const WON: u64 = 1 << 63;

impl Measure {
    /// In the order of `measure as usize`.
    pub const ALL: [Self; 4] = [Self::Lost, Self::Grundy, Self::Remoteness, Self::Suspense];

    /// The number of a position with no move.
    #[inline]
    pub fn at_end(self, play: Play) -> u64 {
        match self {
            Self::Lost => (play == Play::Normal).into(),
            Self::Grundy => (play == Play::Misere).into(),
            Self::Remoteness | Self::Suspense => 0,
        }
    }

    /// Whether the mover loses a position with this number.
    #[inline]
    pub fn is_lost(self, play: Play, number: u64) -> bool {
        match self {
            Self::Lost => number == 1,
            Self::Grundy => number == 0,
            // The parity of the moves left says who makes the last one.
            Self::Remoteness | Self::Suspense => number % 2 == u64::from(play == Play::Misere),
        }
    }

    /// How the mover ranks an option with this number: the least is chosen. Not for `Grundy`.
    #[inline]
    pub fn preference(self, play: Play, number: u64) -> u64 {
        let wins = self.is_lost(play, number);
        let hurries = wins == (self != Self::Suspense);
        (if wins { 0 } else { WON }) | if hurries { number } else { WON - 2 - number }
    }

    /// The number of a position whose best option has this preference.
    #[inline]
    pub fn after_best(self, preference: u64) -> u64 {
        let wins = preference < WON;
        let hurries = wins == (self != Self::Suspense);
        match self {
            Self::Lost => (!wins).into(),
            _ if hurries => preference % WON + 1,
            _ => WON - 2 - preference % WON + 1,
        }
    }
}

/// Gives each position in turn its number, from the numbers of its options.
#[derive(Clone, Debug)]
pub struct Judge {
    measure: Measure,
    play: Play,
    /// The least preference among the options seen, or `NO_OPTION`.
    best: u64,
    /// For each Grundy value, the last turn in which an option had it.
    seen_in: Vec<u8>,
    turn: u8,
}

const NO_OPTION: u64 = u64::MAX;

/// Grundy values are searched in groups of this many.
const GROUP: usize = 16;

impl Judge {
    pub fn new(measure: Measure, play: Play) -> Self {
        Self { measure, play, best: NO_OPTION, seen_in: Vec::new(), turn: 1 }
    }

    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The number of a position with these options. For `Lost` it stops at the first lost one.
    #[inline]
    pub fn number(&mut self, options: impl IntoIterator<Item = u64>) -> u64 {
        self.see_all(options);
        self.verdict()
    }

    /// `number`, faster for a long list. It must be all of the position's options.
    #[inline]
    pub fn number_of(&mut self, options: &[u32]) -> u64 {
        if self.measure != Measure::Grundy || options.len() < 2 * GROUP {
            return self.number(options.iter().map(|&option| option.into()));
        }
        mark(&mut self.seen_in, self.turn, options);
        self.mex()
    }

    /// Takes in one option of the current position.
    #[inline]
    pub fn see(&mut self, option: u64) {
        self.see_all([option]);
    }

    /// Takes in some options of the current position. For `Lost` it stops at the first lost one.
    #[inline]
    pub fn see_all(&mut self, options: impl IntoIterator<Item = u64>) {
        let (mut options, play) = (options.into_iter(), self.play);
        let preferred = |measure: Measure, best: u64, option| best.min(measure.preference(play, option));
        match self.measure {
            Measure::Lost => {
                while !self.is_settled()
                    && let Some(option) = options.next()
                {
                    self.best = preferred(Measure::Lost, self.best, option);
                }
            }
            Measure::Grundy => {
                // Locals, so that the stores below are not taken to change them.
                let (turn, mut seen_in, mut best) = (self.turn, &mut self.seen_in[..], self.best);
                for option in options {
                    if option as usize >= seen_in.len() {
                        seen_in = grown(&mut self.seen_in, option as usize);
                    }
                    seen_in[option as usize] = turn;
                    best = 0;
                }
                self.best = best;
            }
            Measure::Remoteness => self.best = options.fold(self.best, |a, b| preferred(Measure::Remoteness, a, b)),
            Measure::Suspense => self.best = options.fold(self.best, |a, b| preferred(Measure::Suspense, a, b)),
        }
    }

    /// Whether further options cannot change the verdict.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.measure == Measure::Lost && self.best < WON
    }

    /// The number of the current position. The next option seen belongs to a new one.
    #[inline]
    pub fn verdict(&mut self) -> u64 {
        match std::mem::replace(&mut self.best, NO_OPTION) {
            NO_OPTION => self.measure.at_end(self.play),
            _ if self.measure == Measure::Grundy => self.mex(),
            best => self.measure.after_best(best),
        }
    }

    #[inline]
    fn mex(&mut self) -> u64 {
        let seen_from = |first: usize| self.seen_in[first..].iter().take(GROUP).take_while(|&&turn| turn == self.turn);
        let mut mex = seen_from(0).count();
        if mex == GROUP {
            let groups = self.seen_in.as_chunks::<GROUP>().0.iter();
            mex = GROUP * groups.take_while(|&&group| group == [self.turn; GROUP]).count();
            mex += seen_from(mex).count();
        }
        if self.turn == u8::MAX {
            self.seen_in.fill(0);
            self.turn = 0;
        }
        self.turn += 1;
        mex as u64
    }
}

#[multiversion(targets = "simd")]
fn mark(seen_in: &mut Vec<u8>, turn: u8, values: &[u32]) {
    let largest = values.iter().fold(0, |largest, &value| largest.max(value)) as usize;
    let seen_in = if largest < seen_in.len() { seen_in } else { grown(seen_in, largest) };
    // The length is a power of two. Masking changes nothing, and spares a bounds check.
    let mask = seen_in.len() - 1;
    let seen_in = &mut seen_in[..=mask];
    values.iter().for_each(|&value| seen_in[value as usize & mask] = turn);
}

/// A Grundy value is at most some position's count of options, so this is small beside the work that found it.
#[cold]
fn grown(seen_in: &mut Vec<u8>, value: usize) -> &mut [u8] {
    seen_in.resize((value + 1).next_power_of_two().max(2 * GROUP), 0);
    seen_in
}

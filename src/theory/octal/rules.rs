//! The moves that an octal code allows.

use std::{fmt, str::FromStr};

/// An octal code. Digit k says what may be left after taking k counters: 1 nothing, 2 one heap, 4 two heaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// From the digit before the point to the last that is not 0.
    digits: Vec<u8>,
}

impl FromStr for Code {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (before, after) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        if let Some(other) = before.chars().chain(after.chars()).find(|letter| !letter.is_digit(8)) {
            return Err(format!("{other:?} is not an octal digit: write digits from 0 to 7, as in \"0.77\""));
        }
        let first = match before {
            "" if after.is_empty() => return Err("it has no digits: write a code such as \"0.77\"".into()),
            "" | "0" => 0,
            "4" => 4,
            _ => return Err("only 0 or 4 may stand before the point, as in \"0.77\" or \"4.3\"".into()),
        };
        let rest = after.trim_end_matches('0').bytes().map(|digit| digit - b'0');
        Ok(Self { digits: [first].into_iter().chain(rest).collect() })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let after: String = self.digits[1..].iter().map(|digit| char::from(b'0' + digit)).collect();
        write!(f, "{}.{after:0<1}", self.digits[0])
    }
}

/// A game of heaps.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The amounts that a move may take so as to leave no heap, one heap and two heaps. Each list ascends.
    takes: [Vec<usize>; 3],
    unequal: bool,
}

/// The ways to leave `total` counters in two heaps: the smaller has from 1 to `most`.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub total: usize,
    pub most: usize,
}

impl Rules {
    /// With `unequal`, no move leaves two equal heaps.
    pub fn new(code: &Code, unequal: bool) -> Self {
        let takes = |bit: u8| (0..code.digits.len()).filter(|&taken| code.digits[taken] & bit != 0).collect();
        Self { takes: [1, 2, 4].map(takes), unequal }
    }

    /// The most counters that one move takes.
    pub fn reach(&self) -> usize {
        self.takes.iter().filter_map(|takes| takes.last().copied()).max().unwrap_or(0)
    }

    pub fn is_unequal(&self) -> bool {
        self.unequal
    }

    /// The amounts that a move takes when it leaves two heaps.
    pub fn split_takes(&self) -> &[usize] {
        &self.takes[2]
    }

    /// Whether a move takes the whole heap.
    #[inline]
    pub fn clears(&self, heap: usize) -> bool {
        self.takes[0].binary_search(&heap).is_ok()
    }

    /// The single heaps that a move leaves.
    #[inline]
    pub fn remainders(&self, heap: usize) -> impl Iterator<Item = usize> + Clone {
        self.takes[1].iter().take_while(move |&&taken| taken < heap).map(move |taken| heap - taken)
    }

    /// The splits that a move makes, largest first.
    #[inline]
    pub fn splits(&self, heap: usize) -> impl Iterator<Item = Split> + Clone {
        let gap = usize::from(self.unequal);
        let totals = self.takes[2].iter().map(move |&taken| heap.saturating_sub(taken));
        totals.map(move |total| Split { total, most: total.saturating_sub(gap) / 2 }).take_while(|split| split.most > 0)
    }

    /// Every move, as the two heaps that it leaves. Either may be 0.
    pub fn moves(&self, heap: usize) -> impl Iterator<Item = [usize; 2]> {
        let whole = self.clears(heap).then_some(0).into_iter().chain(self.remainders(heap));
        let pairs = |split: Split| (1..=split.most).map(move |small| [small, split.total - small]);
        whole.map(|left| [0, left]).chain(self.splits(heap).flat_map(pairs))
    }
}

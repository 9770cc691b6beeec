//! Best lines of play, and when they enter each part.

use foldhash::HashSet;

use super::Coupons;
use crate::limits::{Result, memory};
use crate::theory::Fraction;
use crate::theory::partizan::{Game, Player};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub mover: Player,
    /// The place of the part that is moved in, or `None` if the coupon is taken.
    pub part: Option<usize>,
    /// The coupon on top, or 0 if there is none.
    pub coupon: Fraction,
}

/// The coupon on top at the first move in some parts: on the one best line, and its range over them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub at: Fraction,
    pub earliest: Fraction,
    pub latest: Fraction,
}

impl Coupons {
    /// One best line. Among equally good moves it takes parts in order, options in listing order, and the coupon last.
    pub fn line(&self, board: &[Game]) -> Result<Vec<Turn>> {
        let (mut table, mut board) = (self.table(board)?, board.to_vec());
        let (mut mover, mut left, mut line) = (self.stack.first, self.stack.height, Vec::new());
        while left > 0 || !table.parts.is_empty() {
            self.pace(line.len())?;
            let placed = |part| board.iter().position(|&own| own == part);
            let best = self.best_moves(table, mover, left).map(|one| (placed(one.part), one)).min_by_key(|best| best.0);
            memory::reserve(&mut line, 1)?;
            line.push(Turn { mover, part: best.and_then(|best| best.0), coupon: self.stack.top(left)? });
            match best {
                Some((Some(place), one)) => (board[place], table) = (one.option, self.solved(one.next)),
                _ => left -= 1,
            }
            mover = mover.opponent();
        }
        Ok(line)
    }

    /// When each part is first moved in. A number never is.
    pub fn entries(&self, board: &[Game]) -> Result<Vec<Option<Entry>>> {
        let line = self.line(board)?;
        let entry = |(place, &part)| {
            let first = line.iter().find(|turn| turn.part == Some(place));
            first.map(|turn| self.entry(board, Some(part), turn.coupon)).transpose()
        };
        board.iter().enumerate().map(entry).collect()
    }

    /// When any part is first moved in.
    pub fn leave(&self, board: &[Game]) -> Result<Option<Entry>> {
        let first = self.line(board)?.into_iter().find(|turn| turn.part.is_some());
        first.map(|turn| self.entry(board, None, turn.coupon)).transpose()
    }

    /// Follows all best lines, a coupon at a time, until they move in one copy of `watched`, or in any part.
    fn entry(&self, board: &[Game], watched: Option<Game>, at: Fraction) -> Result<Entry> {
        let (mut earliest, mut latest) = (0, self.stack.height);
        let (mut pending, mut after_coupon) = (vec![(self.table(board)?, self.stack.first)], Vec::new());
        let mut seen = HashSet::default();
        for left in (0..=self.stack.height).rev() {
            self.pace(left)?;
            seen.clear();
            while let Some((table, mover)) = pending.pop() {
                if !seen.insert((std::ptr::from_ref(table), mover)) {
                    continue;
                }
                if self.is_best_to_take(table, mover, left) {
                    after_coupon.push((table, mover.opponent()));
                }
                for one in self.best_moves(table, mover, left) {
                    if watched.is_none_or(|part| part == one.part) {
                        (earliest, latest) = (earliest.max(left), left);
                    }
                    // A move in an equal part is as good, and leaves the watched copy alone.
                    let next = self.solved(one.next);
                    let copies = |part: Game| table.parts.iter().filter(|&&own| own == part.0).count();
                    if watched.is_some_and(|part| part != one.part || copies(part) > 1) {
                        pending.push((next, mover.opponent()));
                    }
                }
            }
            std::mem::swap(&mut pending, &mut after_coupon);
        }
        Ok(Entry { at, earliest: self.stack.top(earliest)?, latest: self.stack.top(latest)? })
    }
}

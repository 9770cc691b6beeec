//! The scores of one multiset of parts.

use num_integer::Integer;
use smallvec::SmallVec;

use super::Coupons;
use crate::limits::{Fault, Result, deeper, memory};
use crate::theory::Fraction;
use crate::theory::partizan::{Game, Player};

pub struct Table {
    /// The handles of the parts, ascending.
    pub parts: SmallVec<[u64; 4]>,
    /// Each player's moves in each different part, with its options in listing order.
    pub moves: [Vec<Move>; 2],
    /// Scores are whole multiples of one over this.
    denominator: i64,
    /// By the coupons left, then by the mover: what the rest of the game is worth to the mover.
    worth: Vec<[i64; 2]>,
}

pub struct Move {
    pub part: Game,
    pub option: Game,
    /// The place of the table that it leads to.
    pub next: u32,
    /// Converts that table's units to this one's.
    scale: i64,
    /// What the option is worth to the mover, if it is a number.
    gain: i64,
}

impl Move {
    /// What it is worth to the mover, given what it leaves to the opponent.
    #[inline]
    fn worth(&self, conceded: i64) -> i128 {
        i128::from(self.gain) - i128::from(conceded) * i128::from(self.scale)
    }
}

fn narrow(number: i128) -> Result<i64> {
    number.try_into().map_err(|_| Fault::overflow())
}

fn signed(number: i64, player: Player) -> i128 {
    if player == Player::Left { number.into() } else { -i128::from(number) }
}

impl Table {
    #[inline]
    fn worth(&self, mover: Player, left: usize) -> i64 {
        self.worth[left][mover as usize]
    }

    pub fn score(&self, mover: Player, left: usize) -> Result<Fraction> {
        Fraction::new(signed(self.worth(mover, left), mover), self.denominator.into())
    }

    /// What taking the top coupon is worth to the mover.
    #[inline]
    fn taking(&self, step: Fraction, mover: Player, left: usize) -> Option<i128> {
        let below = left.checked_sub(1)?;
        let step = i128::from(step.numerator()) * i128::from(self.denominator / step.denominator());
        Some(step.saturating_mul(below as i128).saturating_sub(self.worth(mover.opponent(), below).into()))
    }
}

impl Coupons {
    pub(super) fn table(&self, board: &[Game]) -> Result<&Table> {
        Ok(self.solved(self.solve(board.iter().copied(), 0)?))
    }

    #[inline]
    pub(super) fn solved(&self, place: u32) -> &Table {
        self.tables.get(place).expect("a table is solved before its place is given out")
    }

    pub(super) fn is_best_to_take(&self, table: &Table, mover: Player, left: usize) -> bool {
        table.taking(self.stack.step, mover, left) == Some(table.worth(mover, left).into())
    }

    /// The best of the moves on the board.
    pub(super) fn best_moves<'a>(
        &self,
        table: &'a Table,
        mover: Player,
        left: usize,
    ) -> impl Iterator<Item = &'a Move> {
        let best = i128::from(table.worth(mover, left));
        let moves = table.moves[mover as usize].iter();
        moves.filter(move |one| one.worth(self.solved(one.next).worth(mover.opponent(), left)) == best)
    }

    /// The place of a board's table.
    fn solve(&self, board: impl Iterator<Item = Game>, depth: u64) -> Result<u32> {
        let live = board.filter(|&part| self.values.as_number(part).is_none());
        let mut parts: SmallVec<[u64; 4]> = live.map(|part| part.0).collect();
        parts.sort_unstable();
        let place = self.places.lock().intern(&parts)?;
        if self.tables.get(place).is_none() {
            self.watch.check()?;
            // The stack counts too, at a generous rate.
            memory::afford(depth << 10)?;
            let table = deeper(|| self.build(parts, depth))?;
            self.tables.afford(place)?;
            self.tables.set(place, table);
        }
        Ok(place)
    }

    fn build(&self, parts: SmallVec<[u64; 4]>, depth: u64) -> Result<Table> {
        let mut moves = [Vec::new(), Vec::new()];
        let mut denominator = self.stack.step.denominator();
        let number = |option| self.values.as_number(option).unwrap_or(Fraction::ZERO);
        for (player, moves) in Player::BOTH.into_iter().zip(&mut moves) {
            for place in (0..parts.len()).filter(|&place| place == 0 || parts[place - 1] != parts[place]) {
                let part = Game(parts[place]);
                for option in self.values.options(part, player)? {
                    let others = parts[..place].iter().chain(&parts[place + 1..]).map(|&other| Game(other));
                    let next = self.solve(others.chain([option]), depth + 1)?;
                    for other in [self.solved(next).denominator, number(option).denominator()] {
                        denominator = narrow(i128::from(denominator / denominator.gcd(&other)) * i128::from(other))?;
                    }
                    moves.push(Move { part, option, next, scale: 0, gain: 0 });
                }
            }
        }
        for (player, moves) in Player::BOTH.into_iter().zip(&mut moves) {
            for one in moves {
                let number = number(one.option);
                one.scale = denominator / self.solved(one.next).denominator;
                one.gain = narrow(signed(number.numerator(), player) * i128::from(denominator / number.denominator()))?;
            }
        }
        let worth = memory::filled([0; 2], self.stack.height as u64 + 1)?;
        self.fill(Table { parts, moves, denominator, worth })
    }

    /// Minimax, from the empty stack up. With no move at all, play has ended and nothing more is gained.
    fn fill(&self, mut table: Table) -> Result<Table> {
        let nexts = table.moves.each_ref().map(|moves| moves.iter().map(|one| self.solved(one.next)));
        let nexts = nexts.map(Iterator::collect::<SmallVec<[&Table; 16]>>);
        for left in 0..=self.stack.height {
            self.pace(left)?;
            for mover in Player::BOTH {
                let moves = table.moves[mover as usize].iter().zip(&nexts[mover as usize]);
                let moving = moves.map(|(one, next)| one.worth(next.worth(mover.opponent(), left))).max();
                let best = moving.max(table.taking(self.stack.step, mover, left));
                table.worth[left][mover as usize] = narrow(best.unwrap_or(0))?;
            }
        }
        Ok(table)
    }
}

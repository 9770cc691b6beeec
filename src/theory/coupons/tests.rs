use std::collections::HashMap;

use super::*;

/// A whole position: the board, the coupons left and the mover.
type State = (Vec<Game>, usize, Player);

/// The rules, with no sharing between boards and no scaled scores.
struct Plain<'a> {
    coupons: &'a Coupons,
    scores: HashMap<State, Fraction>,
}

impl Plain<'_> {
    /// Each turn with the state after it, in the order of preference.
    fn turns(&self, (board, left, mover): &State) -> Vec<(Turn, State)> {
        let values = &self.coupons.values;
        let coupon = self.coupons.stack.step.times((*left as i64 - 1).max(0).into()).unwrap();
        let turn = |part| Turn { mover: *mover, part, coupon };
        let mut turns = Vec::new();
        for place in (0..board.len()).filter(|&place| values.as_number(board[place]).is_none()) {
            for option in values.options(board[place], *mover).unwrap() {
                let mut after = board.clone();
                after[place] = option;
                turns.push((turn(Some(place)), (after, *left, mover.opponent())));
            }
        }
        turns.extend(left.checked_sub(1).map(|below| (turn(None), (board.clone(), below, mover.opponent()))));
        turns
    }

    fn score_after(&mut self, turn: Turn, after: &State) -> Fraction {
        let rest = self.score(after);
        match (turn.part, turn.mover) {
            (Some(_), _) => rest,
            (None, Player::Left) => rest.plus(turn.coupon).unwrap(),
            (None, Player::Right) => rest.minus(turn.coupon).unwrap(),
        }
    }

    fn score(&mut self, state: &State) -> Fraction {
        if let Some(&known) = self.scores.get(state) {
            return known;
        }
        let scores = self.turns(state).into_iter().map(|(turn, after)| self.score_after(turn, &after));
        let best = if state.2 == Player::Left { scores.max() } else { scores.min() };
        let numbers = state.0.iter().filter_map(|&part| self.coupons.values.as_number(part));
        let score = best.unwrap_or_else(|| numbers.fold(Fraction::ZERO, |sum, part| sum.plus(part).unwrap()));
        self.scores.insert(state.clone(), score);
        score
    }

    fn best_turns(&mut self, state: &State) -> Vec<(Turn, State)> {
        let (mut turns, best) = (self.turns(state), self.score(state));
        turns.retain(|(turn, after)| self.score_after(*turn, after) == best);
        turns
    }

    /// The coupon at the first move in a watched part, on every best line in the order of preference.
    fn entered(&mut self, state: &State, watched: &dyn Fn(usize) -> bool, coupons: &mut Vec<Fraction>) {
        for (turn, after) in self.best_turns(state) {
            if turn.part.is_some_and(watched) {
                coupons.push(turn.coupon)
            } else {
                self.entered(&after, watched, coupons)
            }
        }
    }

    fn entry(&mut self, state: &State, watched: &dyn Fn(usize) -> bool) -> Option<Entry> {
        let mut coupons = Vec::new();
        self.entered(state, watched, &mut coupons);
        Some(Entry { at: *coupons.first()?, earliest: *coupons.iter().max()?, latest: *coupons.iter().min()? })
    }
}

#[test]
fn shared_tables_agree_with_plain_minimax_over_every_line() {
    let pool = ["{1|0}", "{2|0}", "{2||1|0}", "{4|2||0}", "{3|0||-1/4}", "*", "*2", "^*", "3/8", "{1|0,*}", "+-1"];
    let mut random = fastrand::Rng::with_seed(9);
    for (step, height) in [((1, 1), 1), ((1, 1), 4), ((1, 2), 6), ((1, 3), 5), ((7, 10), 4), ((2, 1), 3)] {
        for first in Player::BOTH {
            let stack = Stack { step: Fraction::reduced(step.0, step.1), height, first };
            let coupons = Coupons::new(stack, Arc::default(), Arc::default());
            let mut plain = Plain { coupons: &coupons, scores: HashMap::new() };
            for _ in 0..25 {
                let parts = (0..random.usize(..4)).map(|_| coupons.values.read(random.choice(pool).unwrap()).unwrap());
                let board: Vec<Game> = parts.collect();
                let start = (board.clone(), height, first);
                assert_eq!(coupons.score(&board), Ok(plain.score(&start)));

                let mut next = |state: &State| plain.best_turns(state).into_iter().next();
                let line = std::iter::successors(next(&start), |(_, state)| next(state)).map(|(turn, _)| turn);
                assert_eq!(coupons.line(&board), Ok(line.collect()));

                let entries = (0..board.len()).map(|place| plain.entry(&start, &|part| part == place));
                assert_eq!(coupons.entries(&board), Ok(entries.collect()));
                assert_eq!(coupons.leave(&board), Ok(plain.entry(&start, &|_| true)));
            }
        }
    }
}

#[test]
fn a_score_past_64_bits_is_a_fault() {
    let stack = Stack { step: (i64::MAX / 2).into(), height: 9, first: Player::Left };
    let coupons = Coupons::new(stack, Arc::default(), Arc::default());
    assert_eq!(coupons.score(&[]), Err(crate::limits::Fault::overflow()));
}

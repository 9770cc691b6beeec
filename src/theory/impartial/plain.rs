//! The definitions by plain recursion, for tests to hold the solvers against.

use std::{collections::HashMap, hash::Hash};

use super::Play;

/// `lost`, `grundy`, `remoteness` and `suspense` of a position, in the order of `Measure::ALL`.
pub fn numbers<P: Clone + Eq + Hash>(
    position: &P,
    play: Play,
    moves: &impl Fn(&P) -> Vec<P>,
    known: &mut HashMap<P, [u64; 4]>,
) -> [u64; 4] {
    if let Some(&numbers) = known.get(position) {
        return numbers;
    }
    let options: Vec<_> = moves(position).iter().map(|option| numbers(option, play, moves, known)).collect();
    let all = |measure: usize| options.iter().map(move |option| option[measure]);
    let winning = |measure: usize| options.iter().filter(|option| option[0] == 1).map(move |option| option[measure]);
    let numbers = match (options.is_empty(), play) {
        (true, Play::Normal) => [1, 0, 0, 0],
        (true, Play::Misere) => [0, 1, 0, 0],
        (false, _) => [
            u64::from(winning(0).count() == 0),
            (0..).find(|&value| all(1).all(|option| option != value)).unwrap(),
            1 + winning(2).min().or(all(2).max()).unwrap(),
            1 + winning(3).max().or(all(3).min()).unwrap(),
        ],
    };
    known.insert(position.clone(), numbers);
    numbers
}

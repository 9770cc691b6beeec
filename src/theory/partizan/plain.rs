//! The definitions, on game trees that are never simplified. The tests hold the store to them.

use std::collections::HashMap;

use super::Player::{self, Left, Right};
use super::{Game, Store};

/// Forms, numbered in the order in which they come.
#[derive(Default)]
pub struct Trees {
    sides: Vec<[Vec<usize>; 2]>,
    ids: HashMap<[Vec<usize>; 2], usize>,
    wins: HashMap<(usize, usize), bool>,
    sums: HashMap<(usize, usize), usize>,
    canonical: HashMap<Game, usize>,
}

impl Trees {
    pub fn add(&mut self, sides: [Vec<usize>; 2]) -> usize {
        *self.ids.entry(sides).or_insert_with_key(|sides| {
            self.sides.push(sides.clone());
            self.sides.len() - 1
        })
    }

    pub fn options(&self, tree: usize, player: Player) -> Vec<usize> {
        self.sides[tree][player as usize].clone()
    }

    /// The form that the store says is canonical.
    pub fn of(&mut self, store: &Store, game: Game) -> usize {
        if let Some(&known) = self.canonical.get(&game) {
            return known;
        }
        let options = Player::BOTH.map(|player| store.options(game, player).unwrap());
        let sides = options.map(|options| options.into_iter().map(|option| self.of(store, option)).collect());
        let tree = self.add(sides);
        self.canonical.insert(game, tree);
        tree
    }

    pub fn sum(&mut self, a: usize, b: usize) -> usize {
        if let Some(&known) = self.sums.get(&(a, b)) {
            return known;
        }
        let sides = Player::BOTH.map(|player| {
            let in_a = self.options(a, player).into_iter().map(|option| (option, b));
            let in_b = self.options(b, player).into_iter().map(|option| (a, option));
            in_a.chain(in_b).map(|(a, b)| self.sum(a, b)).collect()
        });
        let sum = self.add(sides);
        self.sums.insert((a, b), sum);
        sum
    }

    /// Whether Left, moving first, wins `a - b`.
    fn left_wins_difference(&mut self, a: usize, b: usize) -> bool {
        if let Some(&known) = self.wins.get(&(a, b)) {
            return known;
        }
        // Right moving first in a difference is Left moving first in its negative.
        let wins = self.options(a, Left).into_iter().any(|option| !self.left_wins_difference(b, option))
            || self.options(b, Right).into_iter().any(|option| !self.left_wins_difference(option, a));
        self.wins.insert((a, b), wins);
        wins
    }

    pub fn at_most(&mut self, a: usize, b: usize) -> bool {
        !self.left_wins_difference(a, b)
    }

    pub fn equal(&mut self, a: usize, b: usize) -> bool {
        self.at_most(a, b) && self.at_most(b, a)
    }

    fn prefers(&mut self, player: Player, a: usize, b: usize) -> bool {
        if player == Left { self.at_most(b, a) } else { self.at_most(a, b) }
    }

    /// Whether no option of the form itself is dominated or reversible.
    pub fn is_simplified(&mut self, tree: usize) -> bool {
        Player::BOTH.into_iter().all(|player| {
            let (options, opponent) = (self.options(tree, player), player.opponent());
            options.iter().all(|&option| {
                options.iter().filter(|&&other| self.prefers(player, other, option)).count() == 1
                    && !self.options(option, opponent).into_iter().any(|reply| self.prefers(opponent, reply, tree))
            })
        })
    }

    pub fn birthday(&self, tree: usize) -> i64 {
        self.sides[tree].iter().flatten().map(|&option| self.birthday(option) + 1).max().unwrap_or(0)
    }
}

use std::collections::HashMap;

use fastrand::Rng;

use super::layout::Split;
use super::*;
use crate::limits::{Cause, Watch};
use crate::theory::impartial::{Measure, plain};
use crate::theory::ranking::{Ranking, count};

/// The options as the rules state them, with no thought for speed.
fn options(rules: Ruleset, k: usize, heaps: &[usize]) -> Vec<Vec<usize>> {
    let mut partial = vec![(0, Vec::new())];
    for &heap in heaps {
        let extend = |(lowered, left): (usize, Vec<usize>)| {
            (0..=heap.min(rules.take))
                .map(move |taken| (lowered + usize::from(taken > 0), [&left[..], &[heap - taken]].concat()))
        };
        partial = partial.into_iter().flat_map(extend).filter(|option| option.0 <= k).collect();
    }
    let legal = partial.into_iter().filter(|option| if rules.exact { option.0 == k } else { option.0 > 0 });
    let mut options: Vec<_> = legal.map(|option| option.1).collect();
    options.iter_mut().for_each(|option| option.sort_by(|a, b| b.cmp(a)));
    options.sort();
    options.dedup();
    options
}

fn positions(ranking: &Ranking) -> Vec<Vec<usize>> {
    let next = |heaps: &Vec<usize>| {
        let mut heaps = heaps.clone();
        ranking.advance(&mut heaps).map(|_| heaps)
    };
    std::iter::successors(Some(vec![0; ranking.n()]), next).collect()
}

fn random_rules(rng: &mut Rng, n: usize) -> Ruleset {
    let play = if rng.bool() { Play::Normal } else { Play::Misere };
    Ruleset { n, take: [1, 1, 2, 3, usize::MAX][rng.usize(..5)], exact: rng.bool(), play }
}

/// Holds a table against the solver that lists every move.
fn assert_agrees(table: &Table, rules: Ruleset, widths: &[usize], measure: Measure) {
    for (lane, &k) in widths.iter().enumerate() {
        let plain = moves::solve(&table.ranking, rules, k, measure, &Watch::default()).unwrap();
        let mut tuned = vec![0; table.ranking.count()];
        table.fill(lane, 0, &mut tuned);
        let wrong = plain.numbers().iter().zip(&tuned).position(|(&plain, &tuned)| u64::from(plain) != tuned);
        assert_eq!(wrong, None, "{measure:?} of {rules:?}, k = {k}, cap = {}", table.ranking.cap());
    }
}

#[test]
fn ranks_follow_listing_order() {
    for ceiling in [vec![0], vec![9], vec![0; 4], vec![5; 4], vec![7, 3, 3, 1, 0], vec![2; 9]] {
        let ranking = Ranking::under(ceiling.clone()).unwrap();
        let all = positions(&ranking);
        assert_eq!((all.len(), all.last()), (ranking.count(), Some(&ceiling)));
        assert!(all.is_sorted_by(|a, b| a < b));
        for (rank, heaps) in all.iter().enumerate() {
            let mut back = vec![0; heaps.len()];
            ranking.unrank(rank, &mut back);
            assert_eq!((ranking.rank(heaps), &back), (rank, heaps));
        }
    }
    assert_eq!(count(12, 16), 30_421_755.0);
}

#[test]
fn any_range_of_rows_is_listed() {
    let mut rng = Rng::with_seed(1);
    for (n, cap) in [(1, 0), (1, 70_000), (2, 90), (3, 0), (4, 9), (5, 8), (8, 5), (12, 4), (16, 3), (17, 3), (40, 2)] {
        let (listing, all) = (Listing::new(n, cap).unwrap(), positions(&Ranking::capped(n, cap).unwrap()));
        for turn in 0..8 {
            let start = if turn == 0 { 0 } else { rng.usize(..all.len()) };
            let end = if turn == 0 { all.len() } else { rng.usize(start..=all.len().min(start + 2000)) };
            let mut words = vec![u64::MAX; (end - start) * n];
            listing.fill(start, &mut words);
            assert!(words.iter().map(|&word| word as usize).eq(all[start..end].concat()), "{n} {cap} {start}");
        }
    }
}

#[test]
fn every_answer_follows_the_definitions() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..150 {
        let (n, cap) = (rng.usize(1..=4), rng.usize(..=3));
        let (rules, k, mut known) = (random_rules(&mut rng, n), rng.usize(1..=n + 1), HashMap::new());
        let mut numbers =
            |heaps: &Vec<usize>| plain::numbers(heaps, rules.play, &|heaps| options(rules, k, heaps), &mut known);
        let oracle = Oracle::new(rules, vec![k], cap, Default::default());
        oracle.table(Measure::ALL[rng.usize(..4)]).unwrap();
        let mut all = positions(&Ranking::capped(n, cap + 1).unwrap());
        rng.shuffle(&mut all);
        for heaps in all {
            let answers = Measure::ALL.map(|measure| oracle.number(0, &heaps, measure).unwrap());
            assert_eq!(answers, numbers(&heaps), "{heaps:?} under {rules:?}, k = {k}");
            let mut winning = options(rules, k, &heaps);
            winning.retain(|option| numbers(option)[0] == 1);
            assert_eq!(oracle.winning_moves(0, &heaps).unwrap(), winning.concat());
        }
    }
}

#[test]
fn an_unlimited_move_is_recognised_and_counted() {
    let rules = Ruleset { n: 4, take: usize::MAX, exact: false, play: Play::Normal };
    let ranking = Ranking::capped(4, 4).unwrap();
    for (k, from) in (1..=4).flat_map(|k| positions(&ranking).into_iter().map(move |from| (k, from))) {
        let mut reached = positions(&ranking);
        reached.retain(|to| moves::is_unlimited_move(&from, to, k));
        assert_eq!(reached, options(rules, k, &from), "{from:?}, k = {k}");
        let mut listed = 0.0;
        let mut count = |_: &moves::Moves<'_>| {
            listed += 1.0;
            Ok(true)
        };
        moves::Moves::new(&ranking, rules, k).list(&from, &mut count).unwrap();
        assert_eq!(moves::count_unlimited(&from, k).round(), listed);
    }
}

#[test]
fn every_split_agrees_with_the_plain_solver() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..600 {
        let n = rng.usize(1..=7);
        let (cap, rules) = (rng.usize(..=[40, 12, 7, 5, 4, 3, 3][n - 1]), random_rules(&mut rng, n));
        let widths: Vec<_> = (0..rng.usize(1..=3)).map(|_| rng.usize(1..=n + 2)).collect();
        let (leaf, measure) = (rng.usize(1..=n), Measure::ALL[rng.usize(..6).saturating_sub(2)]);
        let split = Split { leaf, crown: rng.usize(..=n - leaf), threads: rng.usize(1..=2) };
        let table = Table::solve_with(rules, &widths, cap, measure, &Watch::default(), &|_| split).unwrap();
        assert_agrees(&table, rules, &widths, measure);
    }
}

#[test]
fn blocks_longer_than_any_buffer_piece_agree_with_the_plain_solver() {
    let mut rng = Rng::with_seed(5);
    for turn in 0..48 {
        let (n, cap) = [(1, 1100), (2, 45), (3, 18), (5, 8), (8, 5), (11, 4)][turn % 6];
        let (rules, measure) = (random_rules(&mut rng, n), Measure::ALL[rng.usize(..6).saturating_sub(2)]);
        let widths: Vec<_> = (0..rng.usize(1..=2)).map(|_| rng.usize(1..=3)).collect();
        let table = Table::solve(rules, &widths, cap, measure, 1, &Watch::default()).unwrap();
        assert_agrees(&table, rules, &widths, measure);
    }
}

#[test]
fn wide_moves_and_many_lanes_agree_with_the_plain_solver() {
    let mut rng = Rng::with_seed(4);
    for (n, cap) in [(9, 2), (12, 2), (18, 2), (66, 1), (260, 1)] {
        for (exact, measure) in [false, true].into_iter().flat_map(|exact| Measure::ALL.map(|measure| (exact, measure)))
        {
            let rules = Ruleset { exact, ..random_rules(&mut rng, n) };
            let all_widths = measure == Measure::Lost && n < 100;
            let widths: Vec<_> = if all_widths { (1..=n.min(64)).collect() } else { vec![n - 3, n] };
            let table = Table::solve(rules, &widths, cap, measure, 1, &Watch::default()).unwrap();
            assert_agrees(&table, rules, &widths, measure);
        }
    }
}

#[test]
fn grundy_values_pass_a_byte() {
    let rules = Ruleset { n: 1, take: usize::MAX, exact: false, play: Play::Normal };
    let table = Table::solve(rules, &[1], 700, Measure::Grundy, 1, &Watch::default()).unwrap();
    assert!((0..=700).all(|heap| table.number(0, heap) == heap as u64));
}

#[test]
fn a_lone_tall_heap_needs_no_table() {
    let rules = Ruleset { n: 30, take: 1, exact: false, play: Play::Normal };
    let oracle = Oracle::new(rules, vec![1], 30, Default::default());
    let mut heaps = vec![0; 30];
    heaps[..2].copy_from_slice(&[1001, 2]);
    assert_eq!(oracle.number(0, &heaps, Measure::Remoteness), Ok(1003));
    assert_eq!(oracle.number(0, &[1 << 62; 30], Measure::Lost).unwrap_err().cause(), Cause::Memory);
    assert_eq!(oracle.number(0, &[900; 30], Measure::Lost).unwrap_err().cause(), Cause::Memory);
}

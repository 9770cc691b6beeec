use std::collections::HashMap;

use fastrand::Rng;

use super::*;
use crate::theory::impartial::plain;

/// Every option of a position, as the product of its components' options.
fn naive_moves(rules: Compound, parts: &Components, position: &[usize]) -> Vec<Vec<usize>> {
    let live = position.iter().filter(|&&part| !parts.options(part).is_empty()).count();
    if live == 0 || rules.ends == Ends::First && live < position.len() {
        return vec![];
    }
    let mut ways = vec![(vec![], 0)];
    for &part in position {
        let choices = parts.options(part).iter().map(|&option| (option as usize, 1)).chain([(part, 0)]);
        let extend = |(next, moved)| ways.iter().map(move |way| ([&way.0[..], &[next]].concat(), way.1 + moved));
        ways = choices.flat_map(extend).collect();
    }
    ways.retain(|&(_, moved)| match rules.join {
        Join::Disjunctive => moved == 1,
        Join::Conjunctive => moved == live,
        Join::Selective => moved > 0,
    });
    ways.iter_mut().for_each(|way| way.0.sort_unstable());
    ways.into_iter().map(|way| way.0).collect()
}

fn check(rules: Compound, parts: &Components, size: usize) {
    let (ranks, mut known) = (Multisets::new(parts.count(), size).unwrap(), HashMap::new());
    let tables = Measure::ALL.map(|measure| rules.solve(measure, parts, &ranks, &Watch::default()).unwrap());
    let mut position = vec![0; size];
    for back in (0..ranks.count()).rev() {
        assert_eq!(position, ranks.in_dictionary(back));
        let plain = plain::numbers(&position, rules.play, &|at| naive_moves(rules, parts, at), &mut known);
        let solved = tables.each_ref().map(|table| u64::from(table[ranks.rank(&position)]));
        assert_eq!(solved, plain, "{rules:?} at {position:?}");
        ranks.step_in_dictionary(&mut position);
    }
}

#[test]
fn all_twelve_agree_with_a_naive_search_on_mixed_rulesets() {
    let mut rng = Rng::with_seed(1);
    for (size, rulesets, cap) in [(1, 2, 9), (2, 3, 5), (3, 2, 4), (3, 3, 3), (4, 2, 3), (5, 1, 4), (2, 1, 0)] {
        let mut parts = Components::default();
        for _ in 0..rulesets {
            let mut heaps = vec![ENDED];
            for heap in 1..=cap {
                let mut options = (0..rng.usize(..4)).map(|_| heaps[rng.usize(..heap)]).collect();
                heaps.push(parts.add(&mut options).unwrap());
            }
        }
        for join in [Join::Disjunctive, Join::Conjunctive, Join::Selective] {
            for (ends, play) in
                [Ends::First, Ends::Last].into_iter().flat_map(|e| [(e, Play::Normal), (e, Play::Misere)])
            {
                check(Compound { join, ends, play }, &parts, size);
            }
        }
    }
}

#[test]
fn grundy_values_outgrow_a_word() {
    let mut nim = Components::default();
    (1..=150).for_each(|heap| _ = nim.add(&mut (0..heap).collect()).unwrap());
    let ranks = Multisets::new(nim.count(), 2).unwrap();
    // Two Nim heaps have their nim sum if one is moved in, and their sum if both may be.
    for (join, value) in [(Join::Disjunctive, 107 ^ 150), (Join::Selective, 107 + 150)] {
        let rules = Compound { join, ends: Ends::Last, play: Play::Normal };
        assert_eq!(
            rules.solve(Measure::Grundy, &nim, &ranks, &Watch::default()).unwrap()[ranks.rank(&[107, 150])],
            value
        );
    }
}

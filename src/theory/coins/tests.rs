use super::*;
use crate::limits::Watch;

type Allows = fn(usize, u64) -> bool;

/// Each family of sets, with a test of whether it lets `set` turn with `place`.
fn families() -> Vec<(Sets, Allows)> {
    fn scattered(place: usize, set: u64) -> bool {
        fastrand::Rng::with_seed(set << 6 | place as u64).usize(..1 << place) < 6
    }
    let listed = Sets::Listed(Box::new(|place, visit| {
        let sets = (0..1 << place).filter(|&set| scattered(place, set));
        let backwards = |set| (0..place as i64).rev().filter(|lower| set >> lower & 1 == 1).collect::<Vec<_>>();
        sets.clone().chain(sets).try_for_each(|set| visit(&backwards(set)))
    }));
    vec![
        (Sets::Sized { least: 0, most: 1 }, |_, set| set.count_ones() <= 1),
        (Sets::Sized { least: 0, most: 2 }, |_, set| set.count_ones() <= 2),
        (Sets::Sized { least: 0, most: 4 }, |_, set| set.count_ones() <= 4),
        (Sets::Sized { least: 2, most: 2 }, |_, set| set.count_ones() == 2),
        (Sets::Any, |_, _| true),
        (Sets::Runs, |place, set| (0..=place).any(|low| set == (1 << place) - (1 << low))),
        (Sets::Symmetric, |place, set| (1..place).any(|a| 2 * a < place && set == 1 | 1 << a | 1 << (place - a))),
        (listed, scattered),
    ]
}

#[test]
fn every_family_agrees_with_a_search_of_whole_rows() {
    const LENGTH: usize = 9;
    let watch = Watch::default();
    for window in [1, 2, 3, 4, 6, usize::MAX] {
        for (sets, allows) in families() {
            let deepest = if let Sets::Sized { most, .. } = sets { most } else { 0 };
            let turns = Turns { sets, window };
            let highest = |coins: u64| coins.ilog2() as usize;
            let legal = (1..1 << LENGTH).filter(|&coins| allows(highest(coins), coins ^ 1 << highest(coins)));
            let legal: Vec<u64> = legal.filter(|&coins| highest(coins >> coins.trailing_zeros()) < window).collect();
            let places = place_values(&turns, LENGTH, &watch).unwrap();
            let cheapest = Cheapest::new(&turns, &places, &watch).unwrap();
            let finders =
                [deepest / 2, deepest].map(|depth| WinningTurns::with_depth(&turns, &places, depth, &watch).unwrap());
            let mut values: Vec<u64> = Vec::new();
            for row in 0..1 << LENGTH {
                let moves = legal.iter().copied().filter(|&coins| row >> highest(coins) & 1 == 1);
                let mut options = [false; 1 << LENGTH];
                moves.clone().for_each(|coins| options[values[(row ^ coins) as usize] as usize] = true);
                let value = options.iter().take_while(|&&seen| seen).count() as u64;
                let wins: Vec<u64> = moves.filter(|coins| values[(row ^ coins) as usize] == 0).collect();
                assert_eq!(grundy(&places, row), value);
                assert_eq!(
                    cheapest.of(row, value),
                    wins.iter().map(|coins| coins.count_ones() as u8).min().unwrap_or(0)
                );
                for finder in &finders {
                    let mut found = finder.of(&turns, &places, row, &watch).unwrap();
                    found.sort_unstable();
                    assert_eq!(found, wins);
                }
                values.push(value);
            }
            let mut in_bulk = vec![0; 400];
            grundy_from(&places, 37, &mut in_bulk);
            assert_eq!(in_bulk, values[37..437]);
        }
    }
}

#[test]
fn sized_sets_agree_with_listing_them() {
    for (least, most, window, length) in
        [(0, 2, 999, 300), (2, 2, 999, 300), (2, 2, 11, 90), (0, 4, 999, 36), (0, 6, 999, 25), (0, 6, 14, 50)]
    {
        let (turns, watch) = (Turns { sets: Sets::Sized { least, most }, window }, Watch::default());
        let places = place_values(&turns, length, &watch).unwrap();
        for (place, &value) in places.iter().enumerate() {
            let mut options = vec![false; 1 << 16];
            turns.each_sum(place, &places, &watch, |option| options[option as usize] = true).unwrap();
            assert_eq!(options.iter().take_while(|&&seen| seen).count() as u64, value);
        }
    }
}

use std::collections::HashMap;

use fastrand::Rng;

use super::ranked::Options;
use super::*;
use crate::limits::Watch;

#[test]
fn ranked_positions_agree_with_the_definitions() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..40 {
        let most = rng.usize(2..60);
        let graph: Vec<Vec<usize>> =
            (0..80).map(|rank| (0..rng.usize(..most).min(rank)).map(|_| rng.usize(..rank)).collect()).collect();
        for (play, measure) in [Play::Normal, Play::Misere].into_iter().flat_map(|p| Measure::ALL.map(|m| (p, m))) {
            let (mut table, mut known) = (Ranked::new(measure, play), HashMap::new());
            for count in [30, 80] {
                let moves = |rank: usize, options: &mut Options<'_>| {
                    options.extend(graph[rank].iter().copied());
                    options.check()
                };
                table.solve(count, &Watch::default(), moves).unwrap();
            }
            for rank in 0..80 {
                let plain = plain::numbers(&rank, play, &|&rank| graph[rank].clone(), &mut known);
                let number = u64::from(table.numbers()[rank]);
                assert_eq!(number, plain[measure as usize], "{measure:?} {play:?}");
                assert_eq!(measure.is_lost(play, number), plain[0] == 1);
            }
        }
    }
}

#[test]
fn misere_sums_agree_with_the_definitions() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..30 {
        let mut leaves = |part: u32| (0..rng.u32(..3).min(part)).map(|_| rng.u32(..part)).collect();
        let splits: Vec<Vec<Vec<u32>>> = (0..6).map(|part| (0..part % 4).map(|_| leaves(part)).collect()).collect();
        let moves = |sum: &Vec<u32>| -> Vec<Vec<u32>> {
            let after = |place: usize, leaves: &Vec<u32>| {
                let mut option = [&sum[..place], leaves, &sum[place + 1..]].concat();
                option.sort_unstable();
                option
            };
            (0..sum.len()).flat_map(|at| splits[sum[at] as usize].iter().map(move |left| after(at, left))).collect()
        };
        let mut known = HashMap::new();
        for measure in Measure::ALL {
            let mut sums = MisereSums::new(measure);
            for sum in [vec![], vec![5], vec![3, 3], vec![5, 1, 2], vec![5]] {
                let list = |part: u32, out: &mut Splits| splits[part as usize].iter().try_for_each(|m| out.push(m));
                let plain = plain::numbers(&sum, Play::Misere, &moves, &mut known);
                assert_eq!(sums.solve(&sum, &Watch::default(), list), Ok(plain[measure as usize]));
            }
        }
    }
}

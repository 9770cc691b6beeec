use std::collections::HashMap;

use fastrand::Rng;

use super::*;
use crate::theory::impartial::{Play, plain};

fn game(rng: &mut Rng, largest: u64, measure: Measure) -> Subtraction {
    let mut amounts: Vec<u64> = (0..rng.usize(1..5)).map(|_| rng.u64(1..=largest)).collect();
    amounts.sort_unstable();
    Subtraction { amounts: amounts.into(), measure, play: if rng.bool() { Play::Normal } else { Play::Misere } }
}

fn plain_numbers(game: &Subtraction, upto: u64) -> Vec<u64> {
    let moves = |&heap: &u64| game.amounts.iter().filter(|&&amount| amount <= heap).map(|a| heap - a).collect();
    let mut known = HashMap::new();
    (0..=upto).map(|heap| plain::numbers(&heap, game.play, &moves, &mut known)[game.measure as usize]).collect()
}

#[test]
fn heaps_agree_with_the_definitions_in_any_order() {
    let (mut rng, watch) = (Rng::with_seed(1), Watch::default());
    for (measure, largest) in Measure::ALL.into_iter().flat_map(|measure| [(measure, 9), (measure, 6000)]) {
        let game = game(&mut rng, largest, measure);
        let (plain, heaps) = (plain_numbers(&game, 20_000), Heaps::new(game));
        let mut last = None;
        for heap in (0..20_000).step_by(7) {
            let stand_in = heaps.stand_in(heap, &watch).unwrap();
            let stretch = heaps.in_order(stand_in, last, &watch).unwrap();
            assert_eq!(stretch.from(stand_in)[0], plain[heap as usize]);
            last = Some(stretch);
            let heap = rng.u64(..20_000);
            let stand_in = heaps.stand_in(heap, &watch).unwrap();
            assert_eq!(heaps.at_random(stand_in, &watch).unwrap().from(stand_in)[0], plain[heap as usize]);
        }
    }
}

#[test]
fn a_period_is_reported_from_the_heap_that_proves_it() {
    let (mut rng, watch) = (Rng::with_seed(2), Watch::default());
    for _ in 0..60 {
        let game = game(&mut rng, 14, Measure::Grundy);
        let (values, reach) = (plain_numbers(&game, 600), game.reach() as usize);
        let windows: Vec<_> = values.windows(reach).collect();
        let repeats = |later: usize| Some((windows[..later].iter().position(|w| *w == windows[later])?, later));
        let (first, second) = (0..windows.len()).find_map(repeats).unwrap();
        let cycle = Cycle { preperiod: first as u64, period: (second - first) as u64 };
        let (proof, heaps) = ((second + reach - 1) as u64, Heaps::new(game));
        for upto in [0, proof - 1, proof, 1 << 60, proof - 1] {
            assert_eq!(heaps.cycle(upto, &watch), Ok((upto >= proof).then_some(cycle)));
        }
    }
}

#[test]
fn reading_in_order_keeps_little() {
    let game = Subtraction { amounts: [1, 3, 4].into(), measure: Measure::Remoteness, play: Play::Normal };
    let heaps = Heaps::new(game);
    heaps.in_order(1 << 20, None, &Watch::default()).unwrap();
    assert!(heaps.kept.read().landmarks.len() <= 4);
}

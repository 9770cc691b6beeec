use std::collections::HashMap;

use super::*;

/// The definition, with no regions and no symmetry.
fn plain(width: usize, free: u64, store: &Store, known: &mut HashMap<u64, Game>) -> Game {
    if let Some(&value) = known.get(&free) {
        return value;
    }
    let vertical = (0..64 - width).map(|square| 1 << square | 1 << (square + width)).collect();
    let horizontal = (0..63).filter(|square| (square + 1) % width != 0).map(|square| 3 << square).collect();
    let [lefts, rights] = [vertical, horizontal].map(|dominoes: Vec<u64>| {
        let fitting = dominoes.into_iter().filter(|domino| free & domino == *domino);
        fitting.map(|domino| plain(width, free ^ domino, store, known)).collect::<Vec<_>>()
    });
    let value = store.game(&lefts, &rights).unwrap();
    known.insert(free, value);
    value
}

fn solver(height: u32, width: u32) -> Domineering {
    Domineering::new(Board::new(height, width), Arc::default(), Arc::default())
}

#[test]
fn every_subset_of_a_small_board_has_the_value_of_the_definition() {
    for (height, width) in [(1, 1), (1, 7), (7, 1), (2, 5), (5, 2), (3, 3), (3, 4), (4, 3)] {
        let (game, mut known) = (solver(height, width), HashMap::new());
        game.expect_subsets().unwrap();
        for free in 0..=game.board.whole() {
            assert_eq!(game.value(free), Ok(plain(width as usize, free, &game.values, &mut known)), "{free:b}");
        }
    }
}

#[test]
fn patches_anywhere_on_a_large_board_have_the_value_of_the_definition() {
    let mut random = fastrand::Rng::with_seed(5);
    for (height, width) in [(8, 8), (1, 64), (64, 1), (2, 32), (32, 2), (3, 21), (9, 7), (5, 6)] {
        let (game, mut known) = (solver(height, width), HashMap::new());
        for _ in 0..40 {
            let (mut row, mut column, mut free) = (random.u32(..height), random.u32(..width), 0_u64);
            while free.count_ones() < 10 {
                free |= 1 << (row * width + column);
                let (place, len) = if random.bool() { (&mut row, height) } else { (&mut column, width) };
                *place = (*place + if random.bool() { 1 } else { len - 1 }) % len;
            }
            assert_eq!(game.value(free), Ok(plain(width as usize, free, &game.values, &mut known)), "{free:b}");
        }
    }
}

#[test]
fn empty_boards_have_their_published_values() {
    let boards = [(2, 1, "1"), (2, 2, "+-1"), (2, 3, "{2|-1/2}"), (2, 4, "Miny(2)"), (3, 4, "-3/2"), (4, 5, "1")];
    for (height, width, value) in boards {
        let game = solver(height, width);
        game.solve_in_parallel(game.board.whole()).unwrap();
        assert_eq!(game.values.print(game.value(game.board.whole()).unwrap()).unwrap(), value);
    }
}

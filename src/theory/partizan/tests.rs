use fastrand::Rng;
use rayon::prelude::*;

use super::Player::{Left, Right};
use super::plain::Trees;
use super::thermograph::Corner;
use super::*;
use crate::limits::Cause;

/// Closed forms, some of them too late to list their options, and a few hot games.
const SEEDS: &str = "0 0 0 * * *2 *3 *14 1 -1 2 -3 1/2 -3/4 5/8 ^ v ^* v* ^^ vv* ^*2 v3*2 ^13 1* 1^ -1v* +-1 Tiny(1)";

fn fraction(numerator: i128, denominator: i128) -> Fraction {
    Fraction::new(numerator, denominator).unwrap()
}

/// Options drawn from `pool`.
fn sides(random: &mut Rng, pool: &[Game]) -> [Vec<Game>; 2] {
    [(); 2]
        .map(|()| (0..[0, 1, 1, 1, 2, 2, 2, 3][random.usize(..8)]).map(|_| pool[random.usize(..pool.len())]).collect())
}

/// The seeds, and then games whose options are earlier ones. It is the same list in every store.
fn sample(store: &Store, seed: u64, count: usize) -> Vec<Game> {
    let mut random = Rng::with_seed(seed);
    let mut games: Vec<Game> = SEEDS.split(' ').map(|text| store.read(text).unwrap()).collect();
    while games.len() < count {
        let [lefts, rights] = sides(&mut random, &games);
        games.push(store.game(&lefts, &rights).unwrap());
    }
    games
}

fn picks<const N: usize>(games: &[Game], count: usize) -> impl Iterator<Item = [Game; N]> {
    let mut random = Rng::with_seed(7);
    (0..count).map(move |_| std::array::from_fn(|_| games[random.usize(..games.len())]))
}

#[test]
fn the_first_days_have_the_known_numbers_of_values() {
    let store = Store::default();
    assert_eq!([0, 1, 2, 3].map(|day| store.born_by(day).unwrap().len()), [1, 4, 22, 1474]);
    assert!(store.born_by(4).is_err() && store.born_by(-1).is_err());
}

#[test]
fn a_canonical_form_equals_its_game_and_cannot_be_simplified() {
    let (store, mut trees, mut random) = (Store::default(), Trees::default(), Rng::with_seed(1));
    for pool in [sample(&store, 1, 32), sample(&store, 2, 150), store.born_by(2).unwrap(), store.born_by(3).unwrap()] {
        for _ in 0..700 {
            let sides = sides(&mut random, &pool);
            let game = store.game(&sides[0], &sides[1]).unwrap();
            let given = sides.map(|side| side.into_iter().map(|option| trees.of(&store, option)).collect());
            let (given, canonical) = (trees.add(given), trees.of(&store, game));
            assert!(trees.equal(given, canonical) && trees.is_simplified(canonical), "{:?}", store.print(game));
        }
    }
}

#[test]
fn closed_forms_are_recognised_and_have_the_birthdays_of_their_trees() {
    let (store, mut trees) = (Store::default(), Trees::default());
    for number in ["0", "2", "-3/4"] {
        for ups in ["", "^", "^^", "^3", "^14", "v", "vv", "v3"] {
            for nimber in 0..5 {
                let game = store.read(&format!("{number}{ups}*{nimber}")).unwrap();
                let [lefts, rights] = Player::BOTH.map(|player| store.options(game, player).unwrap());
                assert_eq!(store.game(&lefts, &rights), Ok(game));
                let tree = trees.of(&store, game);
                assert!(trees.is_simplified(tree));
                assert_eq!(store.birthday(game), Ok(trees.birthday(tree)));
            }
        }
    }
}

#[test]
fn order_agrees_with_playing_the_difference() {
    let (store, mut trees) = (Store::default(), Trees::default());
    for pool in [sample(&store, 3, 200), store.born_by(3).unwrap()] {
        for [a, b] in picks(&pool, 6000) {
            let (tree_a, tree_b) = (trees.of(&store, a), trees.of(&store, b));
            assert_eq!(store.at_most(a, b), Ok(trees.at_most(tree_a, tree_b)), "{:?}", [a, b].map(|g| store.print(g)));
        }
    }
}

#[test]
fn a_sketch_says_exactly_which_probes_are_below_and_above() {
    let (store, mut trees) = (Store::default(), Trees::default());
    let mut small = Vec::new();
    let mut probe =
        |small: &[usize], left, right| trees.add([left, right].map(|place| Vec::from_iter(small.get(place).copied())));
    for (left, right) in sketch::SMALL {
        small.push(probe(&small, left, right));
    }
    let probes: Vec<usize> = (0..64).map(|bit| probe(&small, bit / 8, bit % 8)).collect();
    let mut games = sample(&store, 13, 150);
    for number in ["-9", "-2", "-17/16", "-1", "-1/2", "0", "1/32", "1/2", "9/16", "1", "3/2", "2", "17/8", "5"] {
        for rest in ["", "*", "*13", "^13", "^13*", "v14*2", "^*13", "v*14"] {
            games.push(store.read(&format!("{number}{rest}")).unwrap());
        }
    }
    for game in games {
        let tree = trees.of(&store, game);
        let below = probes.iter().rfold(0, |bits, &probe| bits << 1 | u64::from(trees.at_most(probe, tree)));
        let above = probes.iter().rfold(0, |bits, &probe| bits << 1 | u64::from(trees.at_most(tree, probe)));
        assert_eq!(store.node(game).sketch, sketch::Sketch { below, above }, "{:?}", store.print(game));
    }
}

#[test]
fn a_sum_equals_the_game_of_moving_in_either_part() {
    let (store, mut trees) = (Store::default(), Trees::default());
    let mut pool = sample(&store, 4, 80);
    pool.retain(|&game| store.birthday(game).unwrap() < 7);
    for [a, b] in picks(&pool, 120).chain(picks(&store.born_by(3).unwrap(), 60)) {
        let [a, b, sum] = [a, b, store.sum(a, b).unwrap()].map(|game| trees.of(&store, game));
        let played = trees.sum(a, b);
        assert!(trees.equal(played, sum) && trees.is_simplified(sum));
    }
}

#[test]
fn values_form_a_group() {
    let store = Store::default();
    let sum = |a, b| store.sum(a, b).unwrap();
    let mut pool = sample(&store, 5, 90);
    pool.retain(|&game| store.birthday(game).unwrap() < 9);
    for [a, b, c] in picks(&pool, 150) {
        assert_eq!(sum(a, store.negative(a).unwrap()), Game::ZERO);
        assert_eq!(sum(a, b), sum(b, a));
        assert_eq!(sum(sum(a, b), c), sum(a, sum(b, c)));
        assert_eq!(store.times(a, -3), store.negative(sum(a, sum(a, a))));
    }
}

#[test]
fn means_add_and_sums_are_no_hotter_than_their_parts() {
    let store = Store::default();
    for [a, b] in picks(&sample(&store, 6, 150), 400) {
        let games = [a, b, store.sum(a, b).unwrap()];
        let (means, heats) = (games.map(|g| store.mean(g).unwrap()), games.map(|g| store.temperature(g).unwrap()));
        assert_eq!(means[0].plus(means[1]), Ok(means[2]));
        assert!(heats[2] <= heats[0].max(heats[1]));
    }
}

/// The game with a tax on every move, which freezes to its mean above its temperature.
fn cooled(store: &Store, game: Game, tax: Fraction) -> Game {
    if store.as_number(game).is_some() || tax > store.temperature(game).unwrap() {
        return store.number(store.mean(game).unwrap()).unwrap();
    }
    let paid = store.number(tax).unwrap();
    let [lefts, rights] = [(Left, store.negative(paid).unwrap()), (Right, paid)].map(|(player, paid)| {
        let options = store.options(game, player).unwrap().into_iter();
        options.map(|option| store.sum(cooled(store, option, tax), paid).unwrap()).collect::<Vec<_>>()
    });
    store.game(&lefts, &rights).unwrap()
}

#[test]
fn walls_are_the_stops_of_the_cooled_game() {
    let store = Store::default();
    for game in sample(&store, 7, 250).into_iter().filter(|&game| store.birthday(game).unwrap() < 10) {
        let thermograph = store.thermograph(game).unwrap();
        let foot = thermograph.foot();
        for player in Player::BOTH {
            for Corner { temperature, value } in thermograph.wall(player) {
                let stops = Player::BOTH.map(|player| store.stop(cooled(&store, game, temperature), player).unwrap());
                assert_eq!(stops[player as usize], value);
                assert_eq!(stops == [foot.value; 2], temperature == foot.temperature);
            }
        }
    }
}

#[test]
fn worked_temperatures() {
    let store = Store::default();
    let worked = [
        ("3", "3", "-1"),
        ("3/8", "3/8", "-1/8"),
        ("1^", "1", "0"),
        ("{2||1|0}", "5/4", "3/4"),
        ("{5|1||0}", "1", "1"),
        ("{4||3|-3}", "3", "1"),
    ];
    for (text, mean, temperature) in worked {
        let game = store.read(text).unwrap();
        let found = [store.mean(game), store.temperature(game)].map(|number| number.unwrap().to_string());
        assert_eq!(found, [mean, temperature], "{text}");
    }
}

#[test]
fn a_printed_value_reads_back_as_itself() {
    let store = Store::default();
    let games = [sample(&store, 8, 600), store.born_by(3).unwrap()].concat();
    for game in picks(&games, 100).map(|[a, b]| store.sum(a, b).unwrap()).chain(games.iter().copied()) {
        let text = store.print(game).unwrap();
        assert_eq!(store.read(&text), Ok(game), "{text}");
    }
}

#[test]
fn values_print_as_cgsuite_writes_them() {
    let store = Store::default();
    let printed = |text| store.print(store.read_typed(text).unwrap()).unwrap();
    let usual = "0 3/4 *2 ^ ^^* v3*2 1/2* -1^ +-1 +-(1*) +-(*,^) +-{2|1} {2|1||0} {1|0,*} Tiny(1) Miny(1/2) 1Tiny(2)";
    usual.split(' ').for_each(|text| assert_eq!(printed(text), text));
    let respelled = [
        ("{6/8|7/8}", "13/16"),
        ("^2*", "^^*"),
        ("{ 0, * | 0 }", "^*"),
        ("{{2|1}|0}", "{2|1||0}"),
        ("{|}", "0"),
        ("{0||0|-1}", "Tiny(1)"),
        ("2+-1", "{3|1}"),
        ("-{2|1} + 0.5", "{-1/2|-3/2}"),
        ("{|-5}", "-6"),
    ];
    respelled.into_iter().for_each(|(text, usual)| assert_eq!(printed(text), usual));
}

#[test]
fn bad_text_is_shown_with_its_place() {
    let store = Store::default();
    let bad = [
        ("{2|1/3}", 3, "power of two"),
        ("{2|{1|0}", 0, "never closed"),
        ("{2|1}}", 5, "closes nothing"),
        ("{3|2|1}", 4, "ambiguous"),
        ("{1}", 0, "need a `|`"),
        ("{1,|0}", 3, "expected a value"),
        ("2|1", 1, "go in braces"),
        ("", 0, "expected a value"),
        ("1/0", 0, "division by zero"),
        ("*99999999999999999999", 0, "overflow"),
    ];
    for (text, place, cause) in bad {
        let message = store.read_typed(text).unwrap_err().to_string();
        assert!(message.contains(cause) && message.ends_with(&format!("\n  {text}\n  {:place$}^", "")), "{message}");
    }
    let nested = |depth| format!("{}0{}", "{0|".repeat(depth), "}".repeat(depth));
    assert!(store.read_typed(&nested(NESTING)).is_ok());
    assert!(store.read_typed(&nested(NESTING + 1)).unwrap_err().to_string().contains("limit of 200"));
}

#[test]
fn any_text_gives_a_value_that_reads_back_or_an_error() {
    let (store, mut random, mut values) = (Store::default(), Rng::with_seed(9), 0);
    let tokens: Vec<&str> =
        "{ { } } | | || , ( ) +- - + * ^ v / . 0 1 2 Tiny( Miny( é 9223372036854775807".split(' ').collect();
    for _ in 0..30_000 {
        let text: String = (0..random.usize(..9)).map(|_| *random.choice(&tokens).unwrap()).collect();
        // A long run of ups in a sum is as deep as it is long.
        let is_huge = text.contains("922") && text.contains(['*', '^', 'v']);
        if !is_huge && let Ok(game) = store.read_typed(&text) {
            assert_eq!(store.read(&store.print(game).unwrap()), Ok(game), "{text}");
            values += 1;
        }
    }
    assert!(values > 500);
}

#[test]
fn listing_order_is_by_birthday_and_then_by_sorted_options() {
    let store = Store::default();
    let mut games = [sample(&store, 10, 300), store.born_by(3).unwrap()].concat();
    games.sort_by(|&a, &b| store.listing_order(a, b));
    games.dedup();
    let place = |game| games.iter().position(|&listed| listed == game);
    let places = |game, player| store.options(game, player).unwrap().into_iter().map(place).collect::<Option<Vec<_>>>();
    let key = |&game| Some((store.birthday(game).unwrap(), places(game, Left)?, places(game, Right)?));
    let keys: Vec<_> = games.iter().filter_map(key).collect();
    assert!(keys.len() > 1500 && keys.is_sorted_by(|a, b| a < b));
    assert!(keys.iter().all(|(_, lefts, rights)| lefts.is_sorted() && rights.is_sorted()));
}

#[test]
fn text_and_order_do_not_depend_on_history_or_threads() {
    let listed = |store: &Store, mut games: Vec<Game>| {
        games.sort_by(|&a, &b| store.listing_order(a, b));
        games.into_iter().map(|game| store.print(game).unwrap()).collect::<Vec<_>>()
    };
    let pairs = |store: &Store| picks(&sample(store, 11, 60), 300).collect::<Vec<[Game; 2]>>();
    let (fresh, used) = (Store::default(), Store::default());
    used.read("{v*,{1|-1},*3|-3,^^}").and_then(|_| used.born_by(3)).unwrap();
    let in_turn = pairs(&fresh).into_iter().map(|[a, b]| fresh.sum(a, b).unwrap()).collect();
    let threads = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let at_once =
        threads.install(|| pairs(&used).into_par_iter().rev().map(|[a, b]| used.sum(b, a).unwrap()).collect());
    assert_eq!(listed(&fresh, in_turn), listed(&used, at_once));
}

#[test]
fn big_numbers_and_nimbers_stay_closed() {
    let store = Store::default();
    let read = |text| store.read(text).unwrap();
    let big = store.sum(store.number(1_000_000_000.into()).unwrap(), store.star(1 << 40).unwrap()).unwrap();
    assert_eq!(store.print(big).unwrap(), "1000000000*1099511627776");
    assert_eq!(store.birthday(big), Ok(1_000_000_000 + (1 << 40)));
    assert_eq!(store.listing_order(read("^1000000000"), read("^1000000000*")), Ordering::Greater);
    assert_eq!(store.at_most(read("*1000000000000"), read("{1|*}")), Ok(true));
    assert_eq!(read("{0|*1000000000000}"), read("^*1000000000001"));
    assert_eq!(store.print(read("{1|*1000000000000}")).unwrap(), "{1|*1000000000000}");
    assert_eq!(read("{1000000000000|}"), read("1000000000001"));
    assert_eq!(store.temperature(read("1000000000000+-1/2")), Ok(fraction(1, 2)));
    for text in ["{9223372036854775807|}", "{0|1/4611686018427387904}", "^9223372036854775807+^"] {
        assert_eq!(store.read(text), Err(Fault::overflow()), "{text}");
    }
    assert_eq!(store.options(read("*9223372036854775807"), Left).unwrap_err().cause(), Cause::Memory);
}

#[test]
fn deep_values_need_no_deep_stack() {
    let store = Store::default();
    let chain = |last: &str| {
        let next = |game, level: i64| store.game(&[store.number((2 * level).into()).unwrap()], &[game]).unwrap();
        (1..20_000).fold(store.read(last).unwrap(), next)
    };
    let (deep, lower) = (chain("-1"), chain("-2"));
    assert_eq!(store.birthday(deep).map(|day| day >= 20_000), Ok(true));
    assert_eq!([store.at_most(lower, deep), store.at_most(deep, lower)], [Ok(true), Ok(false)]);
    assert_eq!(store.listing_order(lower, deep), store.listing_order(deep, lower).reverse());
    assert_eq!(store.negative(store.negative(deep).unwrap()), Ok(deep));
    assert_eq!(store.read(&store.print(deep).unwrap()), Ok(deep));
    assert_eq!(store.mean(store.sum(deep, store.star(1).unwrap()).unwrap()), store.mean(deep));
}

#[test]
fn a_value_whose_text_doubles_each_day_is_a_fault_to_print() {
    let store = Store::default();
    let next = |game, day: i64| {
        let shift = |by: i64| store.sum(game, store.number(by.into()).unwrap()).unwrap();
        store.game(&[shift(day)], &[shift(-day - 1)]).unwrap()
    };
    let game = (1..40).fold(Game::ZERO, next);
    assert!(store.print(game).unwrap_err().to_string().contains("too long"));
}

#[test]
fn antichains_come_in_the_order_of_combinations() {
    let store = Store::default();
    let games = sample(&store, 12, 70);
    let confused = |a, b| !store.at_most(a, b).unwrap() && !store.at_most(b, a).unwrap();
    let longer = |chains: &Vec<Vec<usize>>| {
        let extended = chains.iter().flat_map(|chain| {
            let later = chain.last().map_or(0, |last| last + 1)..games.len();
            let fitting = later.filter(|&new| chain.iter().all(|&old| confused(games[old], games[new])));
            fitting.map(|new| [chain, &[new][..]].concat())
        });
        Some(extended.collect())
    };
    let places = std::iter::successors(Some(vec![vec![]]), longer).skip(1).take(3).flatten();
    let expected: Vec<Vec<Game>> = places.map(|chain| chain.into_iter().map(|place| games[place]).collect()).collect();
    let mut found = Vec::new();
    let visit = |chain: &[Game]| {
        found.push(chain.to_vec());
        Ok(())
    };
    store.antichains(&games, 3, visit).unwrap();
    assert_eq!(found, expected);
}

#[test]
fn maximal_values_come_once_and_in_listing_order() {
    let store = Store::default();
    let read = |texts: &str| texts.split(' ').map(|text| store.read(text).unwrap()).collect::<Vec<_>>();
    assert_eq!(store.maximal(&read("*2 v -1 * 0 *")), Ok(read("0 * *2")));
}

#[test]
fn left_moves_where_the_rank_says() {
    let store = Store::default();
    let board = ["{1|0}", "5", "{4|0}", "*"].map(|text| store.read(text).unwrap());
    assert_eq!(store.played(&board, |part| store.temperature(part).unwrap().floor() as usize), Ok(9.into()));
    assert_eq!(store.played(&board, |_| 0), Ok(6.into()));
    assert_eq!(store.played(&[], |_| unreachable!()), Ok(Fraction::ZERO));
}

#[test]
fn the_watch_stops_a_long_sum() {
    let store = Store::new(Arc::new(Watch::new(Some(std::time::Duration::ZERO))));
    let endless =
        store.times(store.read("{1|0,*}").unwrap(), 1 << 40).and_then(|game| store.sum(game, store.star(9999)?));
    assert_eq!(endless.unwrap_err().cause(), Cause::Timeout);
}

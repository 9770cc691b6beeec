use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::data::Value;
use crate::games::testing::{Cell, list};
use crate::limits::{Result, fail};
use crate::theory::Word;
use crate::theory::impartial::{Measure, Play, plain};
use crate::theory::partizan::{Game, Store};

const MEASURES: [&str; 4] = ["lost", "grundy", "remoteness", "suspense"];

type Spell = fn(i64) -> Value;

/// Ways to write the nodes of a graph as positions, which between them take every path through the table.
fn spellings() -> Vec<(Type, Spell)> {
    vec![
        (Type::Int, |node| node.into()),
        (Type::Int, |node| (node - 77).wrapping_mul(0x5851_f42d_4c95_7f2d).into()),
        (Type::Word, |node| Word { bits: node as u64 / 2, len: 20 + node as u32 % 2 }.into()),
        (Type::Tuple([Type::Int, Type::Int].into()), |node| list([node / 17, node % 17 - 8])),
        (Type::list(Type::Int), |node| list([node % 7, node / 7 % 7, node / 49])),
        (Type::list(Type::Int), |node| list((0..5).map(|digit| node >> (2 * digit) & 3))),
        (Type::list(Type::Int), |node| list(vec![node / 40; node as usize % 40 + usize::from(node >= 40)])),
        (Type::Text, |node| format!("{}é{}", "x".repeat(node as usize % 30), node / 30).as_str().into()),
        (Type::Text, |node| format!("{:b}", node + 1).as_str().into()),
        (Type::Text, |node| {
            format!("{:b}", (node + 9) * 0x1_0001)
                .replace("0000000", if node < 9 { "?" } else { "0000000" })
                .as_str()
                .into()
        }),
        (Type::list(Type::list(Type::Int)), |node| list([list(0..node % 3), list([node / 3])])),
    ]
}

type Graph = Arc<Vec<Vec<i64>>>;

fn random_graph(rng: &mut Rng, nodes: i64, most: usize) -> Graph {
    let mut options = |node: i64| (0..rng.usize(..most).min(node as usize)).map(|_| rng.i64(0..node)).collect();
    Arc::new((0..nodes).map(&mut options).collect())
}

fn impartial(rule: &str, play: Play) -> Params {
    let play = if play == Play::Normal { "normal" } else { "misere" };
    Params::of(&IMPARTIAL, &["positions", rule], &[("play", play.into())]).unwrap()
}

/// A game on integers, whose rule is the closure.
fn game(rows: Vec<i64>, wanted: &[&str], moves: impl Fn(i64) -> Result<Vec<i64>> + Send + Sync + 'static) -> Cell {
    Cell::new(&IMPARTIAL, impartial("moves", Play::Normal), Type::Int, wanted, move |_, variables| match variables {
        [position] => moves(position.int().unwrap()).map(list),
        _ => Ok(list(rows.clone())),
    })
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn every_kind_of_position_agrees_with_the_definitions() {
    let mut rng = Rng::with_seed(1);
    for (round, (ty, spell)) in [(); 4].map(|()| spellings()).concat().into_iter().enumerate() {
        let graph = random_graph(&mut rng, 300, [4, 60][round / 4 % 2]);
        let rows: Vec<i64> = match round % 4 {
            0 => (0..300).collect(),
            1 => vec![299],
            2 => (0..20).map(|_| rng.i64(0..100)).collect(),
            _ => (30..300).rev().collect(),
        };
        let play = if rng.bool() { Play::Normal } else { Play::Misere };
        let nodes: HashMap<_, _> = (0..300).map(|node| (spell(node), node as usize)).collect();
        let (moves, listed) = (graph.clone(), list(rows.iter().map(|&row| spell(row))));
        let cell = Cell::new(&IMPARTIAL, impartial("moves", play), ty, &MEASURES[..round % 3], move |_, variables| {
            Ok(variables.first().map_or(listed.clone(), |p| list(moves[nodes[p]].iter().map(|&node| spell(node)))))
        });
        let mut known = HashMap::new();
        let mut plain = |node: i64| plain::numbers(&node, play, &|&node| graph[node as usize].clone(), &mut known);
        for (measure, name) in Measure::ALL.into_iter().zip(MEASURES) {
            let shown = |number: u64| if name == "lost" { Value::Bool(number == 1) } else { Value::Int(number as i64) };
            let expected: Vec<_> = rows.iter().map(|&row| shown(plain(row)[measure as usize])).collect();
            assert_eq!(on_threads(1 + round % 3, || cell.column(name)), Ok(expected), "{name} in round {round}");
            assert_eq!(cell.at(spell(298), name), Ok(shown(plain(298)[measure as usize])));
        }
        for node in 280..300 {
            let mut wins: Vec<_> = graph[node].iter().filter(|&&to| plain(to)[0] == 1).map(|&to| spell(to)).collect();
            wins.sort();
            wins.dedup();
            assert_eq!(cell.at(spell(node as i64), "winning_moves"), Ok(list(wins)));
        }
    }
}

#[test]
fn the_failure_is_the_same_whatever_the_threads_and_whatever_is_solved() {
    let mut rng = Rng::with_seed(2);
    let mut failures = 0;
    for _ in 0..12 {
        let mut graph = random_graph(&mut rng, 400, 6).to_vec();
        let broken = [rng.i64(200..400), rng.i64(200..400)];
        (0..30).for_each(|_| graph[rng.usize(150..400)].push(rng.i64(150..400)));
        let graph = Arc::new(graph);
        for name in ["lost", "grundy"] {
            let outcomes = [(1, vec![name]), (3, vec![name]), (3, MEASURES.to_vec())].map(|(threads, wanted)| {
                let graph = graph.clone();
                let moves = move |p| if broken.contains(&p) { fail!("broken") } else { Ok(graph[p as usize].clone()) };
                let cell = game((0..400).step_by(3).collect(), &wanted, moves);
                (0..400).step_by(7).filter(|_| wanted.len() > 1).for_each(|node| _ = cell.at(node, name));
                on_threads(threads, || cell.column(name))
            });
            assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}");
            failures += usize::from(outcomes[0].is_err());
        }
    }
    assert!(failures > 12);
}

#[test]
fn a_cycle_is_shown() {
    let error = |period: i64| {
        let cell = game(vec![-2], &[], move |p| Ok(vec![if p < 0 { p + 1 } else { (p + 1) % period }]));
        cell.column("grundy").unwrap_err().to_string()
    };
    assert!(error(1).ends_with("a cycle of 1 move: 0 -> 0"));
    assert!(error(3).ends_with("a cycle of 3 moves: 0 -> 1 -> 2 -> 0"));
    assert!(error(100).ends_with("of 100 moves: 0 -> 1 -> 2 -> 3 -> ... -> 97 -> 98 -> 99 -> 0"));
}

#[test]
fn lost_stops_at_the_first_lost_option_and_no_sooner() {
    let moves = |p| match p {
        0 => Ok(vec![]),
        1 => Ok(vec![0, 9]),
        2 => Ok(vec![9, 0]),
        _ => fail!("no such heap"),
    };
    let cell = game(vec![0, 1], &["lost", "grundy"], moves);
    assert_eq!(cell.column("lost"), Ok(vec![true.into(), false.into()]));
    assert_eq!(cell.column("grundy").unwrap_err().to_string(), "no such heap, at position 9");
    assert_eq!(cell.at(2, "lost").unwrap_err().to_string(), "no such heap, at position 9");
}

#[test]
fn splits_add_in_normal_play_and_are_searched_whole_in_misere_play() {
    let kayles = |heap: i64| -> Vec<[i64; 2]> {
        (1..=2).flat_map(|taken| (0..=heap - taken).map(move |left| [left, heap - taken - left])).collect()
    };
    let moves = |sum: &Vec<i64>| {
        let after = |place: usize, leaves: [i64; 2]| {
            let mut option = [&sum[..place], &leaves, &sum[place + 1..]].concat();
            option.retain(|&heap| heap > 0);
            option.sort_unstable();
            option
        };
        (0..sum.len()).flat_map(|at| kayles(sum[at]).into_iter().map(move |leaves| after(at, leaves))).collect()
    };
    for play in [Play::Normal, Play::Misere] {
        let cell = Cell::new(&IMPARTIAL, impartial("splits", play), Type::Int, &[], move |_, variables| {
            Ok(variables.first().map_or(list(0..12), |p| list(kayles(p.int().unwrap()).into_iter().map(list))))
        });
        let mut known = HashMap::new();
        let plain: Vec<_> = (0..14).map(|heap| plain::numbers(&vec![heap], play, &moves, &mut known)).collect();
        assert_eq!(list(cell.column("lost").unwrap()), list(plain[..12].iter().map(|numbers| numbers[0] == 1)));
        assert_eq!(list(cell.column("grundy").unwrap()), list(plain[..12].iter().map(|numbers| numbers[1] as i64)));
        assert_eq!(cell.at(13, "grundy"), Ok((plain[13][1] as i64).into()));
    }
}

#[test]
fn partizan_values_follow_from_moves_and_from_splits() {
    let mut rng = Rng::with_seed(3);
    let (left, right) = (random_graph(&mut rng, 60, 3), random_graph(&mut rng, 60, 3));
    // Each of Right's moves also leaves position 1.
    let (store, mut values) = (Store::default(), Vec::<Game>::new());
    for node in 0..60 {
        let lefts: Vec<_> = left[node].iter().map(|&to| values[to as usize]).collect();
        let rights =
            right[node].iter().filter(|_| node > 1).map(|&to| store.sum(values[to as usize], values[1]).unwrap());
        values.push(store.game(&lefts, &rights.collect::<Vec<_>>()).unwrap());
    }
    let params = Params::of(&PARTIZAN, &["positions", "left", "right_splits"], &[]).unwrap();
    let cell = Cell::new(&PARTIZAN, params, Type::Int, &[], move |rule, variables| {
        let node = variables.first().map_or(0, |p| p.int().unwrap() as usize);
        Ok(match rule {
            "positions" => list((0..60).rev()),
            "left" => list(left[node].clone()),
            _ => list(right[node].iter().filter(|_| node > 1).map(|&to| list([to, 1]))),
        })
    });
    let printed = values.iter().rev().map(|&value| Value::Game(store.print(value).unwrap().into()));
    assert_eq!(on_threads(2, || cell.column("value")), Ok(printed.collect()));
}

#[test]
fn exactly_one_rule_gives_the_moves() {
    let key = |game, rules: &[&str]| Params::of(game, rules, &[]).err().map(|refusal| refusal.key);
    assert_eq!(key(&IMPARTIAL, &["moves"]), Some("positions"));
    assert_eq!(key(&IMPARTIAL, &["positions"]), Some("moves"));
    assert_eq!(key(&IMPARTIAL, &["positions", "moves", "splits"]), Some("splits"));
    assert_eq!(key(&PARTIZAN, &["positions", "left"]), Some("right"));
}

//! Builtins on partizan values.

use std::collections::{HashMap, HashSet};

use smallvec::SmallVec;

use super::Args;
use super::lists::Lists;
use crate::data::{Item, Out, Type, Value};
use crate::expr::build::{Built, int, native};
use crate::expr::ir::{Ir, Literal, Op};
use crate::expr::machine::Call;
use crate::expr::syntax::Mistake;
use crate::limits::{Result, fail};
use crate::theory::partizan::{Game, Player, Store};

fn games(list: Item<'_>) -> SmallVec<[Game; 8]> {
    list.body().iter().map(|&handle| Game(handle)).collect()
}

fn write_games(out: &mut Out<'_>, games: &[Game]) -> Result<()> {
    out.list(games.len(), 1).map(|mut list| games.iter().for_each(|&game| list.game(game)))
}

fn game_list(args: &Args<'_>, place: usize) -> Built {
    args[place].to(&Type::list(Type::Game))
}

/// The value that text spells. Text that is written out is read at once, so that its mistakes come before any cell.
pub fn read_value(text: Ir) -> Built {
    if let Op::Literal(Literal(Value::Text(text), _)) = &text.op {
        Store::new(Default::default()).read_typed(text)?;
    }
    Ok(native("read", vec![text], Type::Game, |call| {
        call.values.read_typed(&call.arg(0).text()).map(|game| call.out.game(game))
    }))
}

pub fn game(args: &mut Args<'_>) -> Built {
    if args.len() == 1 {
        return args[0].to(&Type::Game);
    }
    Ok(native("game", vec![game_list(args, 0)?, game_list(args, 1)?], Type::Game, |call| {
        call.values.game(&games(call.arg(0)), &games(call.arg(1))).map(|game| call.out.game(game))
    }))
}

pub fn star(args: &mut Args<'_>) -> Built {
    let size = if args.is_empty() { int(1) } else { args.int(0)? };
    Ok(native("star", vec![size], Type::Game, |call| {
        call.values.star(call.arg(0).int()).map(|game| call.out.game(game))
    }))
}

type Attribute = (&'static str, fn() -> Type, fn(&mut Call<'_>) -> Result<()>);

static ATTRIBUTES: &[Attribute] = &[
    ("left", || Type::list(Type::Game), |call| options(call, Player::Left)),
    ("right", || Type::list(Type::Game), |call| options(call, Player::Right)),
    ("birthday", || Type::Int, |call| call.values.birthday(call.arg(0).game()).map(|day| call.out.int(day))),
    (
        "is_number",
        || Type::Bool,
        |call| {
            call.out.bool(call.values.as_number(call.arg(0).game()).is_some());
            Ok(())
        },
    ),
    ("outcome", || Type::Text, |call| call.out.text(call.values.outcome(call.arg(0).game())?.encode_utf8(&mut [0; 4]))),
    (
        "left_stop",
        || Type::Fraction,
        |call| call.values.stop(call.arg(0).game(), Player::Left).map(|stop| call.out.fraction(stop)),
    ),
    (
        "right_stop",
        || Type::Fraction,
        |call| call.values.stop(call.arg(0).game(), Player::Right).map(|stop| call.out.fraction(stop)),
    ),
    ("mean", || Type::Fraction, |call| call.values.mean(call.arg(0).game()).map(|mean| call.out.fraction(mean))),
    (
        "temperature",
        || Type::Fraction,
        |call| call.values.temperature(call.arg(0).game()).map(|heat| call.out.fraction(heat)),
    ),
];

fn options(call: &mut Call<'_>, player: Player) -> Result<()> {
    let options = call.values.options(call.arg(0).game(), player)?;
    write_games(&mut call.out, &options)
}

pub fn of_value(value: Ir, name: &str) -> Built {
    match ATTRIBUTES.iter().find(|attribute| attribute.0 == name) {
        Some(&(name, ty, run)) => Ok(native(name, vec![value], ty(), run)),
        None => Err(Mistake::unknown("field of a value", name, ATTRIBUTES.iter().map(|attribute| attribute.0))),
    }
}

pub fn born_by(args: &mut Args<'_>) -> Built {
    let day = args.int(0)?;
    if let Some(day) = day.constant().filter(|day| !(0..=3).contains(day)) {
        Store::new(Default::default()).born_by(day)?;
    }
    Ok(native("born_by", vec![day], Type::list(Type::Game), |call| {
        let born = call.values.born_by(call.arg(0).int())?;
        write_games(&mut call.out, &born)
    }))
}

pub fn maximal(args: &mut Args<'_>) -> Built {
    Ok(native("maximal", vec![game_list(args, 0)?], Type::list(Type::Game), |call| {
        let undominated = call.values.maximal(&games(call.arg(0)))?;
        write_games(&mut call.out, &undominated)
    }))
}

pub fn antichains(args: &mut Args<'_>) -> Built {
    Ok(native("antichains", vec![game_list(args, 0)?, args.int(1)?], Type::list(Type::list(Type::Game)), |call| {
        let Ok(most) = usize::try_from(call.arg(1).int()) else { fail!("the size is negative") };
        let (mut lists, watch) = (Lists::default(), call.watch);
        call.values.antichains(&games(call.arg(0)), most, |chain| {
            lists.push(call.out.arena, watch, chain.iter().map(|game| game.0))
        })?;
        lists.write(&mut call.out)
    }))
}

/// Ranks every part that play can bring about, then plays.
pub fn played(args: &mut Args<'_>) -> Built {
    let rank = args[1].clone();
    game_list(args, 0)?.bind(|board| {
        native("followers", vec![board.clone()], Type::list(Type::Game), followers).bind(|parts| {
            let ranks = parts.clone().map(|part| super::totally_ordered(args.checker.apply_to(&rank, part)?))?;
            Ok(native("played", vec![board, parts, ranks], Type::Fraction, |call| {
                let ranks = call.arg(2);
                let mut order: Vec<Item<'_>> = ranks.items().collect();
                order.sort_by(|a, b| a.order(*b, call.values));
                let place = |rank: Item<'_>| order.partition_point(|other| other.order(rank, call.values).is_lt());
                let places: HashMap<Game, usize> =
                    games(call.arg(1)).into_iter().zip(ranks.items().map(place)).collect();
                let score = call.values.played(&games(call.arg(0)), |part| places[&part])?;
                call.out.fraction(score);
                Ok(())
            }))
        })
    })
}

/// The parts of a board and all that they can become, short of numbers.
fn followers(call: &mut Call<'_>) -> Result<()> {
    let (mut found, mut seen, mut waiting) = (Vec::new(), HashSet::new(), games(call.arg(0)).to_vec());
    while let Some(part) = waiting.pop() {
        if call.values.as_number(part).is_none() && seen.insert(part) {
            call.watch.check()?;
            found.push(part);
            waiting.extend(call.values.options(part, Player::Left)?);
            waiting.extend(call.values.options(part, Player::Right)?);
        }
    }
    write_games(&mut call.out, &found)
}

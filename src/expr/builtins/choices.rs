//! Products and combinations, one at a time. Those of a constant size are tuples, which need no memory.

use super::Args;
use crate::data::Type;
use crate::expr::build::{Built, Lets, int, range, single, tuple};
use crate::expr::check::bound;
use crate::expr::ir::{Choice, Ir, Op, Prim};

/// The largest constant size that becomes nested loops.
const NESTED: i64 = 6;

pub fn product(args: &mut Args<'_>) -> Built {
    let repeat = args.keyword("repeat").map_or(Ok(int(1)), |repeat| repeat.to(&Type::Int))?;
    let mut lets = Lets::default();
    let pools = (0..args.len()).map(|place| Ok(bound(args.list(place)?, &mut lets))).collect::<Built<Vec<_>>>()?;
    let product = match repeat.constant().filter(|repeat| (0..=NESTED).contains(repeat)) {
        Some(repeat) => nested(&vec![pools; repeat as usize].concat(), Choice::Any, int(0), vec![])?,
        None if pools.len() == 1 => chosen(pools[0].clone(), repeat, Choice::Any)?,
        None => {
            let rounds = nested(&pools, Choice::Any, int(0), vec![])?.map(Ir::list)?;
            chosen(lets.bind(rounds), repeat, Choice::Any)?.map(|rounds| rounds.each(|round, _| Ok(round)))?
        }
    };
    Ok(lets.around(product))
}

pub fn combinations(args: &mut Args<'_>) -> Built {
    combine(args, Choice::Ascending)
}

pub fn combinations_with_replacement(args: &mut Args<'_>) -> Built {
    combine(args, Choice::NotDescending)
}

fn combine(args: &mut Args<'_>, choice: Choice) -> Built {
    let mut lets = Lets::default();
    let (pool, size) = (bound(args.list(0)?, &mut lets), args.int(1)?);
    Ok(lets.around(match size.constant().filter(|size| (0..=NESTED).contains(size)) {
        Some(size) => nested(&vec![pool; size as usize], choice, int(0), vec![])?,
        None => chosen(pool, size, choice)?,
    }))
}

/// A loop over each pool in turn, the next starting at the index `from`.
fn nested(pools: &[Ir], choice: Choice, from: Ir, taken: Vec<Ir>) -> Built {
    let Some((pool, rest)) = pools.split_first() else { return Ok(single(tuple(taken))) };
    range(from.clone(), int(1), pool.len().prim(Prim::WrappingSub, &from)).each(|place, _| {
        let next = match choice {
            Choice::Any => int(0),
            Choice::NotDescending => place.clone(),
            Choice::Ascending => place.prim(Prim::WrappingAdd, &int(1)),
        };
        nested(rest, choice, next, [taken, vec![pool.element(&place)]].concat())
    })
}

fn chosen(pool: Ir, size: Ir, choice: Choice) -> Built {
    let size = size.bind(|size| Ok(size.clone().given(int(0).prim(Prim::AtMost, &size), "the size is negative")))?;
    let indexes = Ir::new(Op::Choices(choice), vec![pool.len(), size], Type::list(Type::list(Type::Int)));
    indexes.map(|indexes| indexes.map(|place| Ok(pool.element(&place))))
}

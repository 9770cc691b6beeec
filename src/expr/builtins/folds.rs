//! Builtins that reduce a list to one thing.

use super::Args;
use crate::data::Type;
use crate::expr::build::{Built, Lets, boolean, int, pack, tuple, zeros};
use crate::expr::check::{Arg, arithmetic, joined, less};
use crate::expr::ir::{Ir, Prim};
use crate::expr::syntax::Mistake;

pub fn sum(args: &mut Args<'_>) -> Built {
    let (list, start) =
        (args.list(0)?, args.get(1).cloned().or(args.keyword("start")).map_or(Ok(int(0)), |start| start.data())?);
    if start.ty.item().is_some() {
        return arithmetic("+", start, list.each(|part, _| part.list())?);
    }
    let (start, _) = joined(start.number()?, args[0].with(|_| zeros(list.item_type()).number())?, "add")?;
    list.fold(start, |total, item| arithmetic("+", total, item))
}

pub fn xor(args: &mut Args<'_>) -> Built {
    let list = args.list(0)?;
    if list.item_type().content() != &Type::Word {
        return list.fold(int(0), |total, item| Ok(total.prim(Prim::Xor, &item.to(&Type::Int)?)));
    }
    let total = list.fold(zeros(Type::optional(Type::Word)), |total, word| {
        let word = word.unwrapped();
        Ok(total.is_some().then_else(arithmetic("^", total.words(1, Type::Word), word.clone())?, word).some())
    })?;
    Ok(total.words(1, Type::Word))
}

/// As something that `min` and `max` can compare.
pub fn totally_ordered(ir: Ir) -> Built {
    if ir.ty.mentions(&|ty| *ty == Type::Game) {
        return Err(Mistake::new("values are only partly ordered, so they have no `min` or `max`")
            .help("`maximal(xs)` gives the undominated ones"));
    }
    Ok(ir.unwrapped())
}

pub fn extreme(args: &mut Args<'_>, greatest: bool) -> Built {
    let whole =
        if args.len() == 1 { args[0].data()? } else { tuple(args.iter().map(Arg::data).collect::<Built<_>>()?) };
    let (key, prim) = (args.keyword("key"), if greatest { Prim::Max } else { Prim::Min });
    if key.is_none()
        && matches!(&whole.ty, Type::Tuple(parts) if !parts.is_empty() && parts.iter().all(|part| *part == Type::Int))
    {
        return whole
            .by_parts(|parts| Ok(parts[1..].iter().fold(parts[0].clone(), |best, part| best.prim(prim, part))));
    }
    let list = whole.iterated().map_err(|mistake| mistake.at(&args[0].span))?;
    if key.is_none() && list.item_type() == Type::Int {
        let start = tuple(vec![boolean(false), int(if greatest { i64::MIN } else { i64::MAX })]);
        let best = list.fold(start, |best, item| Ok(tuple(vec![boolean(true), best.part(1).prim(prim, &item)])))?;
        return found_or(best, args.keyword("default"));
    }
    let ranked = list.map(|item| match &key {
        Some(key) => Ok(tuple(vec![item.clone(), totally_ordered(args.checker.apply_to(key, item)?)?])),
        None => totally_ordered(item)?.bind(|item| Ok(tuple(vec![item.clone(), item]))),
    })?;
    let ty = Type::Tuple([Type::Bool].into_iter().chain(ranked.item_type().parts().cloned()).collect());
    let best = ranked.fold(zeros(ty.clone()), |best, entry| {
        let (old, new) = (best.part(2), entry.part(1));
        let improves = best.part(0).not().or(if greatest { less(old, new, false) } else { less(new, old, false) }?);
        Ok(improves.select(pack(vec![boolean(true), entry], ty), best))
    })?;
    found_or(best, args.keyword("default"))
}

pub fn next(args: &mut Args<'_>) -> Built {
    found_or(args.list(0)?.first(), args.get(1).cloned().or(args.keyword("default")))
}

/// The second part of `found` if its first is true, else the default.
fn found_or(found: Ir, default: Option<Arg>) -> Built {
    let mut lets = Lets::default();
    let found = lets.bind(found);
    Ok(lets.around(match default {
        Some(default) => {
            let (item, default) = joined(found.part(1), default.data()?, "choose between")?;
            found.part(0).then_else(item, default)
        }
        None => found.part(1).given(found.part(0), "the list is empty, and no default is given"),
    }))
}

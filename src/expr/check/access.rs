//! Indexes, slices and fields.

use crate::data::Type;
use crate::expr::build::{Built, Lets, int, pack, range, single, tuple};
use crate::expr::builtins;
use crate::expr::ir::{Ir, Op, Prim};
use crate::expr::syntax::Mistake;

const OUT_OF_RANGE: &str = "the index is out of range";

pub fn index(whole: Ir, index: Ir) -> Built {
    let mut whole = whole.unwrapped();
    if let Type::Tuple(parts) = &whole.ty {
        let len = parts.len() as i64;
        if let Some(place) = index.constant().filter(|place| (-len..len).contains(place)) {
            return whole.bind(|whole| Ok(whole.part(place.rem_euclid(len) as usize)));
        }
        if whole.ty.item().is_none() && index.constant().is_some() {
            return Err(Mistake::new(format!("the index is out of range for {}", whole.ty.a())));
        }
    }
    if !matches!(whole.ty, Type::Text | Type::Word) {
        whole = whole.list()?;
    }
    if matches!(whole.op, Op::Each { .. } | Op::Let(_))
        && whole.is_stream()
        && index.constant().is_some_and(|place| place >= 0)
    {
        let found = whole.each(|item, place| Ok(single(item).only_if(place.prim(Prim::Equal, &index))))?.first();
        return found.bind(|found| Ok(found.part(1).given(found.part(0), OUT_OF_RANGE)));
    }
    let mut lets = Lets::default();
    // A few items that are written out stay in registers.
    let is_written_out = matches!(whole.op, Op::Items) && whole.is_stream() && !whole.args.is_empty();
    let written: Option<Vec<Ir>> =
        is_written_out.then(|| whole.args.iter().map(|item| lets.bind(item.clone())).collect());
    let whole = if is_written_out { whole } else { bound(whole, &mut lets) };
    let len = written.as_ref().map_or_else(|| whole.len(), |items| int(items.len() as i64));
    let index = lets.bind(index);
    let place = lets.bind(from_either_end(&index, &len));
    let item = match (written, &whole.ty) {
        (Some(items), _) => (0..)
            .zip(&items)
            .skip(1)
            .fold(items[0].clone(), |rest, (at, item)| place.prim(Prim::Equal, &int(at)).select(item.clone(), rest)),
        (_, Type::List(_)) => whole.element(&place),
        _ => whole.letter(&place),
    };
    Ok(lets.around(item.given(place.prim(Prim::Below, &len), OUT_OF_RANGE)))
}

/// Binds a list, leaving a range unbuilt.
pub fn bound(list: Ir, lets: &mut Lets) -> Ir {
    match list.op {
        Op::Range => list.with_args(list.args.iter().map(|arg| lets.bind(arg.clone())).collect()),
        _ => lets.bind(list),
    }
}

fn from_either_end(index: &Ir, len: &Ir) -> Ir {
    index.prim(Prim::Less, &int(0)).select(index.prim(Prim::WrappingAdd, len), index.clone())
}

pub fn slice(whole: Ir, start: Option<Ir>, stop: Option<Ir>, step: Option<Ir>) -> Built {
    let mut whole = whole.unwrapped();
    let is_constant = [&start, &stop].into_iter().flatten().all(|bound| bound.constant().is_some());
    let step = step.unwrap_or_else(|| int(1));
    let tuple_len = match &whole.ty {
        Type::Tuple(parts) if is_constant && step.constant().is_some_and(|step| step.unsigned_abs() == 1) => {
            Some(int(parts.len() as i64))
        }
        _ => None,
    };
    if !matches!(whole.ty, Type::Text | Type::Word) && tuple_len.is_none() {
        whole = whole.list()?;
    }
    let mut lets = Lets::default();
    let whole = bound(whole, &mut lets);
    let len = tuple_len.unwrap_or_else(|| whole.len());
    let [start, stop] = [start, stop].map(|given| given.map(|given| lets.bind(given)));
    let step = lets.bind(step);
    let (backward, is_plain) = (step.prim(Prim::Less, &int(0)), step.constant() == Some(1));
    let low = backward.clone().select(int(-1), int(0));
    let high = backward.clone().select(len.prim(Prim::WrappingSub, &int(1)), len.clone());
    let mut clamped = |given: Option<Ir>, default: Ir| {
        lets.bind(
            given.map_or(default, |given| from_either_end(&given, &len).prim(Prim::Max, &low).prim(Prim::Min, &high)),
        )
    };
    let start = clamped(start, backward.clone().select(high.clone(), low.clone()));
    let stop = clamped(stop, backward.select(low.clone(), high.clone()));
    let count = lets.bind(builtins::count_between(&start, &stop, &step));
    let places = range(start.clone(), step.clone(), count.clone());
    let sliced = match &whole.ty {
        Type::Tuple(_) => {
            let [start, step, count] = [start, step, count].map(|number| number.constant().unwrap_or(0));
            tuple((0..count).map(|place| whole.part((start + step * place) as usize)).collect())
        }
        Type::Word if is_plain => {
            let mask =
                count.not().select(int(0), int(-1).prim(Prim::ShiftRight, &int(64).prim(Prim::WrappingSub, &count)));
            pack(
                vec![whole.retyped(Type::Int).prim(Prim::ShiftRight, &start).prim(Prim::And, &mask), count],
                Type::Word,
            )
        }
        Type::Word => builtins::word_of(places.map(|place| Ok(whole.letter(&place)))?)?,
        _ if is_plain && !matches!(whole.op, Op::Range) => whole.stretch(&start, &count),
        Type::Text => places.map(|place| Ok(whole.codes().element(&place)))?.retyped(Type::Text),
        _ => places.map(|place| Ok(whole.element(&place)))?,
    };
    Ok(lets.around(sliced))
}

pub fn attribute(whole: Ir, name: &str) -> Built {
    match whole.ty.content().clone() {
        Type::Record(fields) => {
            let Some(place) = fields.iter().position(|field| field.0 == name) else {
                return Err(Mistake::unknown("field", name, fields.iter().map(|field| &*field.0)));
            };
            Ok(field(&whole.unwrapped(), place))
        }
        Type::Game | Type::Int | Type::Fraction | Type::Nothing => builtins::of_value(whole.to(&Type::Game)?, name),
        other => {
            let mistake = Mistake::new(format!("{} has no field `{name}`", other.a()));
            Err(match other.item() {
                Some(Type::Record(_)) => mistake.help(format!("read it from each record: `[r.{name} for r in ...]`")),
                _ if matches!(name, "len" | "length" | "size") => mistake.help("write `len(...)`"),
                _ => mistake,
            })
        }
    }
}

/// Takes one field as far in as it can, so that the other fields of `at` are never asked for.
fn field(record: &Ir, place: usize) -> Ir {
    match record.op {
        Op::Let(_) | Op::Check(..) | Op::If => {
            let mut args = record.args.clone();
            args[1..].iter_mut().for_each(|arg| *arg = field(arg, place));
            let ty = args[1].ty.clone();
            let taken = Ir::new(record.op.clone(), args, ty);
            record.site.get().inspect(|site| taken.locate(site));
            taken
        }
        _ => record.part(place),
    }
}

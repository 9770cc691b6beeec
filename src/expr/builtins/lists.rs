//! Builtins that make or rearrange lists.

use super::Args;
use crate::data::{Arena, Item, Out, Type, listing_order};
use crate::expr::build::{Built, Lets, boolean, int, native, range, single, tuple};
use crate::expr::check::{bound, slice};
use crate::expr::ir::{Ir, Op, Prim};
use crate::expr::machine::Call;
use crate::limits::{Result, Watch, memory};

pub fn range_of(args: &mut Args<'_>) -> Built {
    let (start, stop) = if args.len() == 1 { (int(0), args.int(0)?) } else { (args.int(0)?, args.int(1)?) };
    let step = if args.len() == 3 { args.int(2)? } else { int(1) };
    let count = count_between(&start, &stop, &step);
    Ok(range(start, step, count))
}

/// How many steps from `start` stay short of `stop`.
pub fn count_between(start: &Ir, stop: &Ir, step: &Ir) -> Ir {
    let count = match step.constant() {
        Some(1) => stop.prim(Prim::Sub, start),
        Some(-1) => start.prim(Prim::Sub, stop),
        _ => int(0).prim(Prim::Sub, &start.prim(Prim::Sub, stop).prim(Prim::Div, step)),
    };
    count.prim(Prim::Max, &int(0)).given(step.not().not(), "the step is zero")
}

pub fn len(args: &mut Args<'_>) -> Built {
    let whole = args[0].data()?.unwrapped();
    match &whole.ty {
        Type::Tuple(parts) => whole.clone().bind(|_| Ok(int(parts.len() as i64))),
        Type::Text | Type::Word => Ok(whole.len()),
        Type::List(_) if whole.is_stream() && !matches!(whole.op, Op::Range) => whole.count(),
        _ => Ok(args[0].with(Ir::list)?.len()),
    }
}

pub fn reversed(args: &mut Args<'_>) -> Built {
    slice(args.list(0)?, None, None, Some(int(-1)))
}

pub fn enumerate(args: &mut Args<'_>) -> Built {
    let start = args.get(1).cloned().or(args.keyword("start")).map_or(Ok(int(0)), |start| start.to(&Type::Int))?;
    start.bind(|start| args.list(0)?.each(|item, place| Ok(single(tuple(vec![place.prim(Prim::Add, &start), item])))))
}

pub fn zip(args: &mut Args<'_>) -> Built {
    let mut lets = Lets::default();
    let lists = (0..args.len()).map(|place| Ok(bound(args.list(place)?, &mut lets))).collect::<Built<Vec<_>>>()?;
    let len = lists[1..].iter().fold(lists[0].len(), |len, list| len.prim(Prim::Min, &list.len()));
    let zipped =
        range(int(0), int(1), len).map(|place| Ok(tuple(lists.iter().map(|list| list.element(&place)).collect())))?;
    Ok(lets.around(zipped))
}

pub fn sorted(args: &mut Args<'_>) -> Built {
    let reverse = args.keyword("reverse").map_or(Ok(boolean(false)), |reverse| reverse.with(Ir::truth))?;
    let (whole, key) = (args[0].data()?, args.keyword("key"));
    if key.is_none()
        && matches!(&whole.ty, Type::Tuple(parts) if (1..=6).contains(&parts.len()) && parts.iter().all(|part| *part == Type::Int))
    {
        return reverse.bind(|reverse| whole.by_parts(|parts| Ok(sorted_in_registers(parts, &reverse))));
    }
    let list = args.list(0)?;
    let ty = list.ty.clone();
    match key {
        None if list.item_type() == Type::Int => Ok(native("sorted integers", vec![list, reverse], ty, |call| {
            let (list, flip) = (call.arg(0), -call.arg(1).int());
            let sorted = call.out.list(list.len(), 1)?.take(list.len());
            sorted.copy_from_slice(list.body());
            call.watch.sort(sorted, |&a, &b| (a as i64 ^ flip).cmp(&(b as i64 ^ flip)))
        })),
        None => {
            Ok(native("sorted", vec![list, reverse], ty, |call| sort(call, call.arg(0), call.arg(1).int() == 1, false)))
        }
        Some(key) => list.bind(|list| {
            let keys = list.clone().map(|item| args.checker.apply_to(&key, item))?;
            Ok(native("sorted by", vec![list, reverse, keys], ty, |call| {
                sort(call, call.arg(2), call.arg(1).int() == 1, false)
            }))
        }),
    }
}

/// An insertion sort without branches, which keeps a short position a tuple.
fn sorted_in_registers(parts: Vec<Ir>, reverse: &Ir) -> Ir {
    let mut lets = Lets::default();
    let mut parts: Vec<Ir> = parts.into_iter().map(|part| lets.bind(part)).collect();
    for place in (1..parts.len()).flat_map(|end| (0..end).rev()) {
        let (a, b) = (parts[place].clone(), parts[place + 1].clone());
        (parts[place], parts[place + 1]) = (lets.bind(a.prim(Prim::Min, &b)), lets.bind(a.prim(Prim::Max, &b)));
    }
    lets.around(reverse.clone().select(tuple(parts.iter().rev().cloned().collect()), tuple(parts)))
}

pub fn unique(list: Ir) -> Ir {
    let ty = list.ty.clone();
    native("unique", vec![list], ty, |call| sort(call, call.arg(0), false, true))
}

/// Writes the first argument in the order of `keys`, keeping the order of equals.
fn sort(call: &mut Call<'_>, keys: Item<'_>, reverse: bool, unique: bool) -> Result<()> {
    let list = call.arg(0);
    let width = list.body().len().checked_div(list.len()).unwrap_or(0);
    let mut places = listing_order(keys, reverse, call.values)?;
    if unique {
        places.dedup_by(|a, b| keys.get(*a as usize).equals(keys.get(*b as usize)));
    }
    let mut out = call.out.list(places.len(), width)?;
    places.iter().for_each(|&place| out.words(list.get(place as usize).words));
    Ok(())
}

/// A list of lists whose length is not known in advance. Each item of each is one word.
#[derive(Default)]
pub struct Lists(Vec<u64>);

impl Lists {
    #[inline]
    pub fn push(&mut self, arena: &mut Arena, watch: &Watch, items: impl ExactSizeIterator<Item = u64>) -> Result<()> {
        let body = arena.alloc(items.len())?;
        body.iter_mut().zip(items).for_each(|(word, item)| *word = item);
        memory::reserve(&mut self.0, 2)?;
        self.0.extend([body.as_ptr() as u64, body.len() as u64]);
        if self.0.len().is_multiple_of(1 << 16) { watch.check() } else { Ok(()) }
    }

    pub fn write(self, out: &mut Out<'_>) -> Result<()> {
        let len = self.0.len() as u64 / 2;
        out.arena.adopt(self.0).map(|start| out.words(&[start as u64, len]))
    }
}

//! Analyses that give a record: of a period, a code, a key's power to decide, and an order.

use super::{Args, unique};
use crate::data::{Item, Out, Type, listing_order};
use crate::expr::build::{Built, Lets, native, record};
use crate::expr::ir::Ir;
use crate::expr::machine::Call;
use crate::limits::{Result, memory};
use crate::theory::code::covering_radius;
use crate::theory::order::Precedence;
use crate::theory::{self, Word};

pub fn periodic(args: &mut Args<'_>) -> Built {
    let ty = Type::optional(Type::record(["period", "preperiod", "saltus"].map(|name| (name, Type::Int))));
    Ok(native("periodic", vec![args.list(0)?.to(&Type::list(Type::Int))?], ty, |call| {
        let observed = theory::periods::observed(bytemuck::cast_slice(call.arg(0).body()), call.watch)?;
        call.out.optional(observed, 3, |out, seen| {
            out.words(&[seen.period as u64, seen.preperiod as u64, seen.saltus as u64])
        });
        Ok(())
    }))
}

/// Writes an optional list of items that are `width` words wide.
fn optional_list<T>(
    out: &mut Out<'_>,
    items: Option<&[T]>,
    width: usize,
    write: impl Fn(&mut Out<'_>, &T),
) -> Result<()> {
    out.bool(items.is_some());
    match items {
        Some(items) => {
            out.list(items.len(), width).map(|mut list| items.iter().for_each(|item| write(&mut list, item)))
        }
        None => {
            out.words(&[0, 0]);
            Ok(())
        }
    }
}

pub fn code_of(args: &mut Args<'_>) -> Built {
    Ok(code(unique(args[0].to(&Type::list(Type::Word))?)))
}

/// Describes a list of distinct words.
pub fn code(words: Ir) -> Ir {
    let (count, basis) = (Type::optional(Type::Int), Type::optional(Type::list(Type::Word)));
    let ty = Type::record([
        ("size", Type::Int),
        ("linear", Type::Bool),
        ("weights", Type::list(Type::Int)),
        ("dimension", count.clone()),
        ("basis", basis.clone()),
        ("equations", basis),
        ("min_distance", count.clone()),
        ("self_dual", Type::optional(Type::Bool)),
    ]);
    let mut lets = Lets::default();
    let code = lets.bind(native("code", vec![words], ty.clone(), describe_code));
    let Type::Record(names) = &ty else { return code };
    let mut fields: Vec<_> = names.iter().map(|field| &*field.0).zip(code.parts()).collect();
    // It can take far longer than the rest, so it is a node of its own, which reading another field leaves out.
    let [weights, basis] = [2, 4].map(|place| fields[place].1.clone());
    let radius = native("covering radius", vec![basis, weights.len()], count, |call| {
        let basis = call.arg(0).content().map(|basis| basis.items().map(|word| word.word().bits).collect::<Vec<_>>());
        let radius = basis.map(|basis| covering_radius(&basis, call.arg(1).int() as u32 - 1, call.watch));
        call.out.optional(radius.transpose()?.map(i64::from), 1, Out::int);
        Ok(())
    });
    fields.insert(7, ("covering_radius", radius));
    lets.around(record(fields))
}

fn describe_code(call: &mut Call<'_>) -> Result<()> {
    let words: Vec<Word> = call.arg(0).items().map(Item::word).collect();
    let (code, out) = (theory::code::describe(&words, call.watch)?, &mut call.out);
    let linear = code.structure.as_ref();
    out.words(&[code.size, linear.is_some().into()]);
    out.list(code.weights.len(), 1)?.words(&code.weights);
    out.optional(linear.map(|code| code.dimension.into()), 1, Out::int);
    optional_list(out, linear.map(|code| &code.basis[..]), 2, |out, word| out.word(*word))?;
    optional_list(out, linear.map(|code| &code.equations[..]), 2, |out, word| out.word(*word))?;
    out.optional(linear.and_then(|code| code.min_distance).map(i64::from), 1, Out::int);
    out.optional(linear.map(|code| code.self_dual), 1, Out::bool);
    Ok(())
}

/// The entries of a tally of pairs: the two and their count.
fn entries<'a>(tally: Item<'a>) -> impl Iterator<Item = (Item<'a>, Item<'a>, i64)> {
    tally.items().filter_map(|entry| {
        let mut parts = entry.parts();
        Some((parts.next()?, parts.next()?, parts.next()?.int()))
    })
}

fn first_part(tally: &Ir) -> Type {
    tally.item_type().parts().next().cloned().unwrap_or(Type::Nothing)
}

/// From a tally of keys and outcomes in which equal keys are adjacent.
pub fn decides(tally: Ir) -> Ir {
    let mixed = Type::list(first_part(&tally));
    let ty = Type::record([
        ("settles", Type::optional(Type::Bool)),
        ("classes", Type::Int),
        ("mixed", mixed),
        ("errors", Type::Int),
    ]);
    native("decides", vec![tally], ty, |call| {
        let (mut classes, mut mixed, mut mixed_words, mut errors) = (0, 0, Vec::new(), 0);
        let mut entries = entries(call.arg(0)).peekable();
        while let Some((key, _, first)) = entries.next() {
            let (mut rows, mut commonest) = (first, first);
            while let Some((_, _, count)) = entries.next_if(|next| next.0.equals(key)) {
                (rows, commonest) = (rows + count, commonest.max(count));
            }
            if rows > commonest {
                memory::reserve(&mut mixed_words, key.words.len())?;
                mixed_words.extend_from_slice(key.words);
                mixed += 1;
            }
            (classes, errors) = (classes + 1, errors + rows - commonest);
        }
        let (ty, flat) = (call.ty().parts().nth(2).unwrap_or(&Type::Nothing), [mixed_words.as_ptr() as u64, mixed]);
        let keys = Item::new(ty, &flat);
        call.out.optional((classes > 0).then_some(keys.len() == 0), 1, Out::bool);
        call.out.int(classes);
        let mut list = call.out.list(keys.len(), ty.item().map_or(0, |key| key.width()))?;
        listing_order(keys, false, call.values)?.iter().for_each(|&place| list.words(keys.get(place as usize).words));
        call.out.int(errors);
        Ok(())
    })
}

/// From a tally of each `before` and its list of `afters`.
pub fn order(tally: Ir) -> Ir {
    let (count, items) = (Type::optional(Type::Int), Type::optional(Type::list(first_part(&tally))));
    let ty = Type::record([
        ("items", Type::Int),
        ("constraints", Type::Int),
        ("acyclic", Type::Bool),
        ("forced", count.clone()),
        ("free", count),
        ("order", items.clone()),
        ("cycle", items),
    ]);
    native("order", vec![tally], ty, analyse_order)
}

fn analyse_order(call: &mut Call<'_>) -> Result<()> {
    let (tally, values) = (call.arg(0), call.values);
    memory::afford(entries(tally).map(|(_, afters, _)| 48 * (1 + afters.len() as u64)).sum())?;
    let mut items: Vec<Item<'_>> =
        entries(tally).flat_map(|(before, afters, _)| afters.items().chain([before])).collect();
    items.sort_unstable_by(|a, b| a.order(*b, values));
    items.dedup_by(|a, b| a.equals(*b));
    let place = |item: Item<'_>| items.partition_point(|other| other.order(item, values).is_lt()) as u32;
    let mut edges = Vec::new();
    for (before, afters, _) in entries(tally) {
        let before = place(before);
        edges.extend(afters.items().map(|after| (before, place(after))));
    }
    edges.sort_unstable();
    edges.dedup();

    let precedence = theory::order::analyse(items.len(), &edges, call.watch)?;
    let (forced, order, cycle) = match &precedence {
        Precedence::Acyclic { forced, order } => (Some(*forced as i64), Some(&order[..]), None),
        Precedence::Cyclic { cycle } => (None, None, Some(&cycle[..])),
    };
    let (out, count) = (&mut call.out, items.len() as i64);
    out.int(count);
    out.int(entries(tally).map(|(_, afters, rows)| afters.len() as i64 * rows).sum());
    out.bool(forced.is_some());
    out.optional(forced, 1, Out::int);
    out.optional(forced.map(|forced| count * (count - 1) / 2 - forced), 1, Out::int);
    let width = items.first().map_or(0, |item| item.words.len());
    [order, cycle]
        .into_iter()
        .try_for_each(|places| optional_list(out, places, width, |out, &place| out.words(items[place as usize].words)))
}

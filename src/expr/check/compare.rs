//! Comparisons, `in` and `is`.

use std::sync::Arc;

use super::convert::MET_NONE;
use super::{Arg, joined};
use crate::data::{Item, Type};
use crate::expr::build::{Built, Lets, boolean, int, native, range};
use crate::expr::builtins;
use crate::expr::ir::{Ir, Op, Prim};
use crate::expr::machine::Call;
use crate::expr::syntax::{Mistake, Term};
use crate::limits::{self, Cause, Fault};

/// `a < b < c` evaluates `b` once, and `c` only if `a < b`.
pub fn chain(operators: &[&str], args: &[Arg], terms: &[Arc<Term>], strict: bool) -> Built {
    let mut links = Vec::new();
    let mut left = args[0].data()?;
    for (place, operator) in operators.iter().enumerate() {
        let (mut lets, mut right) = (Lets::default(), args[place + 1].data()?);
        if place + 1 < operators.len() {
            (left, right) = (lets.bind(left), lets.bind(right));
        }
        let tests_none = terms[place].is_none() || terms[place + 1].is_none() || operator.starts_with("is");
        let operand =
            |ir: &Ir| if strict && !tests_none { ir.clone().to(&without_none(&ir.ty)) } else { Ok(ir.clone()) };
        links.push((lets, compare(operator, operand(&left)?, operand(&right)?)?));
        left = right;
    }
    let whole = links.into_iter().rev().fold(None, |rest: Option<Ir>, (lets, link)| {
        Some(lets.around(rest.map_or(link.clone(), |rest| link.and(rest))))
    });
    Ok(whole.unwrap_or_else(|| boolean(true)))
}

/// A type with no `None` in it or among its items.
pub fn without_none(ty: &Type) -> Type {
    match ty.content() {
        tuple @ Type::Tuple(_) => tuple.with_parts(tuple.parts().map(without_none)),
        Type::List(item) => Type::list(without_none(item)),
        content => content.clone(),
    }
}

fn compare(operator: &str, a: Ir, b: Ir) -> Built {
    let none = Type::optional(Type::Nothing);
    match operator {
        "is" if b.ty != none && a.ty != none && b.ty != Type::Bool => {
            Err(Mistake::new("`is` tests only for `None`").help("write `==`"))
        }
        "is" if b.ty == none => a.bind(|a| Ok(a.some().is_some().not())),
        "==" | "is" => equal(a, b),
        "!=" => Ok(equal(a, b)?.not()),
        "is not" => Ok(compare("is", a, b)?.not()),
        "in" => contains(b, a),
        "not in" => Ok(contains(b, a)?.not()),
        "<" | "<=" => less(a, b, operator == "<="),
        _ => less(b, a, operator == ">="),
    }
}

pub fn equal(a: Ir, b: Ir) -> Built {
    let (a, b) = joined(a, b, "compare")?;
    let by_items = |a: Ir, b: Ir| {
        let differ = |place: Ir| Ok(equal(a.element(&place), b.element(&place))?.not());
        let differs = match b.len().constant().or(a.len().constant()) {
            Some(len @ ..=4) => {
                (0..len).try_fold(boolean(false), |any, place| differ(int(place)).map(|this| any.or(this)))?
            }
            _ => range(int(0), int(1), b.len()).any(differ)?,
        };
        Ok(a.len().prim(Prim::Equal, &b.len()).and(differs.not()))
    };
    a.bind(|a| {
        b.bind(|b| match &a.ty {
            ty if ty.is_inline() => {
                let same = |word| a.words(word, Type::Int).prim(Prim::Equal, &b.words(word, Type::Int));
                Ok((0..a.width)
                    .map(same)
                    .reduce(|all, this| all.prim(Prim::And, &this).retyped(Type::Bool))
                    .unwrap_or_else(|| boolean(true)))
            }
            Type::Text => by_items(a.codes(), b.codes()),
            Type::List(item) if item.is_inline() => by_items(a, b),
            _ => Ok(native("==", vec![a, b], Type::Bool, |call| {
                call.out.bool(call.arg(0).equals(call.arg(1)));
                Ok(())
            })),
        })
    })
}

pub fn less(a: Ir, b: Ir, or_equal: bool) -> Built {
    let (a, b) = joined(a.unwrapped(), b.unwrapped(), "compare")?;
    let ty = a.ty.clone();
    let args = vec![a.clone(), b.clone(), boolean(or_equal)];
    Ok(match ty {
        Type::Bool | Type::Int => a.prim(if or_equal { Prim::AtMost } else { Prim::Less }, &b),
        Type::Game => native("game <", args, Type::Bool, |call| {
            let (a, b) = (call.arg(0).game(), call.arg(1).game());
            let is_less = if a == b { call.arg(2).int() == 1 } else { call.values.at_most(a, b)? };
            call.out.bool(is_less);
            Ok(())
        }),
        _ if ty.mentions(&|ty| *ty == Type::Game) => {
            return Err(Mistake::new("lists of values have no order: values are only partly ordered"));
        }
        _ if ty.mentions(&Type::is_optional) => native("< with None", args, Type::Bool, |call| {
            if meets_none(call.arg(0), call.arg(1)) {
                return Err(Fault::new(Cause::MetNone, MET_NONE));
            }
            is_before(call)
        }),
        _ => native("<", args, Type::Bool, is_before),
    })
}

fn is_before(call: &mut Call<'_>) -> limits::Result<()> {
    let order = call.arg(0).order(call.arg(1), call.values);
    call.out.bool(order.is_lt() || (order.is_eq() && call.arg(2).int() == 1));
    Ok(())
}

/// Whether two lists first differ where one of them has `None`, which Python would refuse to order.
fn meets_none(a: Item<'_>, b: Item<'_>) -> bool {
    let (Some(a), Some(b)) = (a.content(), b.content()) else { return true };
    let differ = |(a, b): &(Item<'_>, Item<'_>)| !a.equals(*b);
    let first = match a.ty {
        Type::List(_) => a.items().zip(b.items()).find(differ),
        _ => a.parts().zip(b.parts()).find(differ),
    };
    first.is_some_and(|(a, b)| meets_none(a, b))
}

fn contains(whole: Ir, part: Ir) -> Built {
    let whole = whole.unwrapped();
    if whole.ty == Type::Text {
        return Ok(builtins::find_text(whole, part.to(&Type::Text)?).prim(Prim::Less, &int(0)).not());
    }
    let list = whole.iterated()?;
    if matches!(list.op, Op::Range) && part.ty == Type::Int {
        return part.prim(Prim::Sub, &list.args[0]).bind(|offset| {
            let step = &list.args[1];
            list.len().bind(|len| {
                Ok(offset.prim(Prim::Div, step).prim(Prim::Below, &len).and(offset.prim(Prim::Mod, step).not()))
            })
        });
    }
    let is_fixed = list.is_closed() && !part.is_closed() && !(matches!(list.op, Op::Items) && list.is_stream());
    let sought = part.ty.join(&list.item_type());
    part.bind(|part| {
        let scan = list.clone().any(|item| equal(item, part.clone()))?;
        let Some(sought) = sought.filter(|_| is_fixed) else { return Ok(scan) };
        // A long list that is the same for every row is sorted once, and searched.
        let sorted = builtins::unique(list.clone().to(&Type::list(sought.clone()))?);
        let look_in = |list: Ir, sorted: Ir| -> Built {
            let search = native("search", vec![sorted, part.clone().to(&sought)?], Type::Bool, search);
            Ok(list.len().prim(Prim::Less, &int(64)).then_else(list.any(|item| equal(item, part.clone()))?, search))
        };
        if !list.is_stream() {
            return look_in(list, sorted);
        }
        // A scan stops at the item, ahead of any failure or endless tail, so building the list is only attempted.
        let ty = sorted.ty.clone();
        Ir::new(Op::Attempt, vec![sorted], Type::optional(ty.clone())).bind(|built| {
            let sorted = built.words(1, ty);
            Ok(built.is_some().then_else(look_in(sorted.clone(), sorted)?, scan))
        })
    })
}

/// Whether a sorted list has an item.
fn search(call: &mut Call<'_>) -> limits::Result<()> {
    let (list, sought) = (call.arg(0), call.arg(1));
    let found = if *sought.ty == Type::Int {
        bytemuck::cast_slice::<u64, i64>(list.body()).binary_search(&sought.int()).is_ok()
    } else {
        let (mut low, mut high) = (0, list.len());
        while low < high {
            let middle = low.midpoint(high);
            if list.get(middle).order(sought, call.values).is_lt() { low = middle + 1 } else { high = middle }
        }
        low < list.len() && list.get(low).equals(sought)
    };
    call.out.bool(found);
    Ok(())
}

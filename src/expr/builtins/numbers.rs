//! Builtins on integers and words.

use num_integer::Integer;

use super::Args;
use super::lists::Lists;
use crate::data::Type;
use crate::expr::build::{Built, int, native, pack, tuple};
use crate::expr::check::arithmetic;
use crate::expr::ir::{Ir, Op, Prim};
use crate::expr::syntax::Mistake;
use crate::limits::{Fault, fail, memory};
use crate::theory::{nim, numbers};

pub fn abs(args: &mut Args<'_>) -> Built {
    args[0].with(Ir::rational)?.bind(|x| {
        let negative = arithmetic("-", int(0), x.clone())?;
        Ok(if x.ty == Type::Int {
            x.prim(Prim::Max, &negative)
        } else {
            x.retyped(Type::Int).prim(Prim::Less, &int(0)).then_else(negative, x)
        })
    })
}

pub fn integer(args: &mut Args<'_>) -> Built {
    let x = args[0].data()?.unwrapped();
    match x.ty {
        Type::Text => {
            Ok(native("int", vec![x, if args.len() == 2 { args.int(1)? } else { int(10) }], Type::Int, |call| {
                let (text, base) = (call.arg(0).text(), call.arg(1).int());
                match (2..=36).contains(&base).then(|| i64::from_str_radix(text.trim(), base as u32)) {
                    Some(Ok(number)) => call.out.int(number),
                    _ => fail!("{text:?} is not a 64-bit integer in base {base}"),
                }
                Ok(())
            }))
        }
        _ if args.len() == 2 => Err(Mistake::new("only text takes a base")),
        Type::Word => Err(Mistake::new("a word can be read from either end")
            .help("write `int(str(word), 2)` to take its first bit as the highest")),
        Type::Fraction => Ok(native("truncate", vec![x], Type::Int, |call| {
            call.out.int(call.arg(0).fraction().numerator() / call.arg(0).fraction().denominator());
            Ok(())
        })),
        _ => args.int(0),
    }
}

pub fn isqrt(args: &mut Args<'_>) -> Built {
    Ok(native("isqrt", vec![args.int(0)?], Type::Int, |call| {
        let root = call.arg(0).int().checked_isqrt();
        root.map(|root| call.out.int(root)).ok_or_else(|| Fault::invalid("a negative number has no square root"))
    }))
}

pub fn gcd(args: &mut Args<'_>) -> Built {
    (0..args.len()).try_fold(int(0), |common, place| {
        Ok(native("gcd", vec![common, args.int(place)?], Type::Int, |call| {
            let common = call.arg(0).int().unsigned_abs().gcd(&call.arg(1).int().unsigned_abs());
            i64::try_from(common).map(|common| call.out.int(common)).map_err(|_| Fault::overflow())
        }))
    })
}

pub fn mex(args: &mut Args<'_>) -> Built {
    Ok(native("mex", vec![args.list(0)?.to(&Type::list(Type::Int))?], Type::Int, |call| {
        let numbers = call.arg(0).body();
        let mut seen: smallvec::SmallVec<[bool; 64]> = smallvec::smallvec![false; numbers.len()];
        numbers
            .iter()
            .filter(|&&number| number < numbers.len() as u64)
            .for_each(|&number| seen[number as usize] = true);
        call.out.int(seen.iter().take_while(|&&seen| seen).count() as i64);
        Ok(())
    }))
}

pub fn nim_product(args: &mut Args<'_>) -> Built {
    Ok(native("nim_mul", vec![args.int(0)?, args.int(1)?], Type::Int, |call| {
        let (Ok(a), Ok(b)) = (call.arg(0).int().try_into(), call.arg(1).int().try_into()) else {
            fail!("a nimber is not negative")
        };
        i64::try_from(nim::nim_mul(a, b)).map(|product| call.out.int(product)).map_err(|_| Fault::overflow())
    }))
}

pub fn bits(args: &mut Args<'_>) -> Built {
    let source = args[0].data()?.unwrapped();
    match source.ty {
        Type::Word => Ok(source),
        Type::Text => word_of(source.codes().map(|code| Ok(code.prim(Prim::WrappingSub, &int(b'0'.into()))))?),
        _ => word_of(args.list(0)?),
    }
}

/// The word whose bits are the items of a list.
pub fn word_of(list: Ir) -> Built {
    let is_checked = !holds_only_bits(&list);
    let totals = list.fold(tuple(vec![int(0); 3]), |totals, bit| {
        bit.to(&Type::Int)?.bind(|bit| {
            let (bits, len, union) = (totals.part(0), totals.part(1), totals.part(2));
            let bits = bits.prim(Prim::Or, &bit.prim(Prim::ShiftLeft, &len));
            let union = if is_checked { union.prim(Prim::Or, &bit) } else { int(0) };
            Ok(tuple(vec![bits, len.prim(Prim::WrappingAdd, &int(1)), union]))
        })
    })?;
    totals.bind(|totals| {
        let word = pack(vec![totals.part(0), totals.part(1)], Type::Word);
        let word = word.given(totals.part(1).prim(Prim::AtMost, &int(64)), "a word is at most 64 bits");
        Ok(word.given(totals.part(2).prim(Prim::Below, &int(2)), "a bit is 0 or 1"))
    })
}

/// Whether a list's form shows that each item is 0 or 1.
fn holds_only_bits(list: &Ir) -> bool {
    let is_bit = |item: &Ir| matches!(item.op, Op::Prim(Prim::And)) && item.args[1].constant() == Some(1);
    match list.op {
        Op::Each { .. } | Op::Let(_) => holds_only_bits(&list.args[1]),
        Op::Items if list.args.iter().all(is_bit) => true,
        _ => list.item_type() == Type::Bool,
    }
}

pub fn popcount(args: &mut Args<'_>) -> Built {
    let bits = match args[0].data()?.unwrapped() {
        word if word.ty == Type::Word => word.retyped(Type::Int),
        // Python counts the ones of the absolute value.
        _ => args.int(0)?.bind(|x| Ok(x.prim(Prim::Max, &int(0).prim(Prim::WrappingSub, &x))))?,
    };
    Ok(bits.prim(Prim::Popcount, &int(0)))
}

pub fn prime(args: &mut Args<'_>) -> Built {
    Ok(native("is_prime", vec![args.int(0)?], Type::Bool, |call| {
        call.out.bool(numbers::is_prime(call.arg(0).int()));
        Ok(())
    }))
}

pub fn partitions_of(args: &mut Args<'_>) -> Built {
    Ok(native("partitions", vec![args.int(0)?], Type::list(Type::list(Type::Int)), |call| {
        if call.arg(0).int() < 0 {
            fail!("a negative number has no partitions");
        }
        let whole = u32::try_from(call.arg(0).int()).unwrap_or(u32::MAX);
        // The average partition of n has more parts than the square root of n.
        memory::afford((numbers::partition_count(whole) * 8.0 * (2.0 + f64::from(whole).sqrt())) as u64)?;
        let (mut lists, watch) = (Lists::default(), call.watch);
        numbers::partitions(whole, |parts| lists.push(call.out.arena, watch, parts.iter().map(|&part| part.into())))?;
        lists.write(&mut call.out)
    }))
}

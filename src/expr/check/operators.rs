//! Arithmetic, bit operators and logic.

use super::{Arg, joined};
use crate::data::Type;
use crate::expr::build::{Built, int, native, pack, range, tuple};
use crate::expr::ir::{Ir, Op, Prim};
use crate::expr::machine::Call;
use crate::expr::syntax::Mistake;
use crate::limits::{Fault, Result, fail};
use crate::theory::Fraction;

pub fn unary(operator: &str, operand: &Arg) -> Built {
    operand.with(|operand| match (operator, operand.ty.content()) {
        ("not", _) => Ok(operand.truth()?.not()),
        ("~", _) => Ok(operand.to(&Type::Int)?.prim(Prim::Xor, &int(-1))),
        ("-", Type::Game) => Ok(negative(operand.unwrapped())),
        ("-", _) => arithmetic("-", int(0), operand.number()?),
        _ => operand.number(),
    })
}

fn negative(value: Ir) -> Ir {
    native("negative", vec![value], Type::Game, |call| {
        call.values.negative(call.arg(0).game()).map(|game| call.out.game(game))
    })
}

pub fn binary(operator: &str, left: &Arg, right: &Arg) -> Built {
    if !matches!(operator, "and" | "or") {
        return arithmetic(operator, left.data()?, right.data()?);
    }
    let truth = |ir: Ir| match ir.ty.content() {
        Type::Bool | Type::Nothing => ir.truth(),
        other => Err(Mistake::new(format!("`{operator}` takes bools, and this is {}", other.a()))
            .help("compare it, as in `x != 0`; for a default write `0 if x is None else x`")),
    };
    let (left, right) = (left.with(truth)?, right.with(truth)?);
    Ok(if operator == "and" { left.and(right) } else { left.or(right) })
}

pub fn arithmetic(operator: &str, a: Ir, b: Ir) -> Built {
    use Type::{Bool, Fraction, Game, Int, List, Nothing, Text, Tuple, Word};
    let (a, b) = (a.unwrapped(), b.unwrapped());
    let is_number = |ty: &Type| matches!(ty, Nothing | Bool | Int | Fraction);
    let bitwise = [("&", Prim::And), ("|", Prim::Or), ("^", Prim::Xor)].into_iter().find(|entry| entry.0 == operator);
    match (operator, &a.ty.clone(), &b.ty.clone()) {
        (_, Bool, Bool) if let Some((_, prim)) = bitwise => Ok(a.prim(prim, &b).retyped(Bool)),
        (_, Word, Word) if let Some((_, prim)) = bitwise => a.bind(|a| {
            b.bind(|b| {
                let word = pack(vec![a.retyped(Int).prim(prim, &b.retyped(Int)), a.len()], Word);
                Ok(word.given(a.len().prim(Prim::Equal, &b.len()), "the words differ in length"))
            })
        }),
        (_, x, y) if is_number(x) && is_number(y) => match (operator, bitwise) {
            (_, Some((_, prim))) => Ok(a.to(&Int)?.prim(prim, &b.to(&Int)?)),
            ("<<" | ">>", _) => shift(operator, a.to(&Int)?, b.to(&Int)?),
            ("**", _) => power(a.number()?, b),
            _ => numeric(operator, a.number()?, b.number()?),
        },
        ("+" | "-", Game, other) | ("+" | "-", other, Game) if is_number(other) || *other == Game => {
            let addend = if operator == "+" { b.to(&Game)? } else { negative(b.to(&Game)?) };
            Ok(native("sum", vec![a.to(&Game)?, addend], Game, |call| {
                call.values.sum(call.arg(0).game(), call.arg(1).game()).map(|game| call.out.game(game))
            }))
        }
        ("*", count, Game | Text | List(_) | Tuple(_)) if is_number(count) => arithmetic("*", b, a),
        ("*", Game, count) if is_number(count) => Ok(native("times", vec![a, b.to(&Int)?], Game, |call| {
            call.values.times(call.arg(0).game(), call.arg(1).int()).map(|game| call.out.game(game))
        })),
        ("*", Text, count) if is_number(count) => Ok(repeated(a.codes(), b.to(&Int)?)?.retyped(Text)),
        ("*", List(_) | Tuple(_), count) if is_number(count) => repeated(a.list()?, b.to(&Int)?),
        ("+", Text | Nothing, Text | Nothing) => {
            Ok(concatenated(a.to(&Text)?.codes(), b.to(&Text)?.codes()).retyped(Text))
        }
        ("+", Tuple(_), Tuple(_)) => a.by_parts(|first| b.by_parts(|second| Ok(tuple([first, second].concat())))),
        ("+", List(_) | Tuple(_) | Nothing, List(_) | Tuple(_) | Nothing) => {
            joined(a.list()?, b.list()?, "add").map(|(a, b)| concatenated(a, b))
        }
        (_, x, y) => {
            let mistake = Mistake::new(format!("cannot apply `{operator}` to {} and {}", x.a(), y.a()));
            Err(match (x, y) {
                (Text, number) | (number, Text) if is_number(number) => {
                    mistake.help("write a number without quotes, or convert with `int` or `str`")
                }
                (List(_) | Tuple(_), _) if operator == "+" => mistake.help("add one item as `xs + [x]`"),
                _ => mistake,
            })
        }
    }
}

fn concatenated(a: Ir, b: Ir) -> Ir {
    let ty = a.ty.clone();
    let parts = |list: Ir| if let Op::Concat = list.op { list.args.clone() } else { vec![list] };
    Ir::new(Op::Concat, [parts(a), parts(b)].concat(), ty)
}

/// By one counted loop, so that a list too large for memory is refused before any of it is made.
fn repeated(list: Ir, times: Ir) -> Built {
    let times = times.prim(Prim::Max, &int(0));
    let whole = if matches!(list.op, Op::Items) && list.args.len() == 1 {
        list.args[0].clone().bind(|item| range(int(0), int(1), times).map(|_| Ok(item)))?
    } else {
        list.bind(|list| {
            range(int(0), int(1), list.len().prim(Prim::Mul, &times))
                .map(|place| Ok(list.element(&place.prim(Prim::Mod, &list.len()))))
        })?
    };
    // Unlike a range, it is a list in memory, whatever reads it.
    whole.bind(Ok)
}

fn shift(operator: &str, number: Ir, count: Ir) -> Built {
    number.bind(|number| {
        count.bind(|count| {
            let held = count.prim(Prim::Min, &int(63));
            let shifted = match operator {
                ">>" => number.prim(Prim::ShiftRightSigned, &held),
                _ => number.prim(Prim::ShiftLeft, &held).bind(|shifted| {
                    let is_undone = shifted.prim(Prim::ShiftRightSigned, &held).prim(Prim::Equal, &number);
                    let fits = count.prim(Prim::Less, &int(64)).or(number.not()).and(is_undone);
                    Ok(shifted.given(fits, &Fault::overflow().to_string()))
                })?,
            };
            Ok(shifted.given(int(0).prim(Prim::AtMost, &count), "a shift count is negative"))
        })
    })
}

fn power(base: Ir, exponent: Ir) -> Built {
    let is_negated = matches!(exponent.op, Op::Prim(Prim::Sub)) && exponent.args[0].constant() == Some(0);
    let exponent = exponent.to(&Type::Int)?;
    if base.ty == Type::Fraction || is_negated || exponent.constant().is_some_and(|exponent| exponent < 0) {
        return Ok(native("fraction power", vec![base.to(&Type::Fraction)?, exponent], Type::Fraction, |call| {
            let (base, exponent) = (call.arg(0).fraction(), call.arg(1).int());
            let [above, below] = [base.numerator(), base.denominator()]
                .map(|part| raised(part, exponent.unsigned_abs()).map(i128::from));
            let power = if exponent < 0 { Fraction::new(below?, above?) } else { Fraction::new(above?, below?) };
            power.map(|power| call.out.fraction(power))
        }));
    }
    if exponent.constant() == Some(2) {
        return base.bind(|base| Ok(base.prim(Prim::Mul, &base)));
    }
    Ok(native("power", vec![base, exponent], Type::Int, |call| {
        let (base, exponent) = (call.arg(0).int(), call.arg(1).int());
        if exponent < 0 && base.unsigned_abs() != 1 {
            fail!("an integer to a negative power is no integer: write `b ** -e` or `1 / b ** e`");
        }
        raised(base, exponent.unsigned_abs()).map(|power| call.out.int(power))
    }))
}

fn raised(base: i64, exponent: u64) -> Result<i64> {
    // Past 64 only 0, 1 and -1 fit, and for those only the exponent's parity matters.
    base.checked_pow(exponent.min(64 + exponent % 2) as u32).ok_or_else(Fault::overflow)
}

fn numeric(operator: &str, a: Ir, b: Ir) -> Built {
    if a.ty == Type::Int && b.ty == Type::Int && operator != "/" {
        let prim = match operator {
            "+" => Prim::Add,
            "-" => Prim::Sub,
            "*" => Prim::Mul,
            "//" => Prim::Div,
            _ => Prim::Mod,
        };
        return Ok(a.prim(prim, &b));
    }
    fn apply(call: &mut Call<'_>, operation: impl Fn(Fraction, Fraction) -> Result<Fraction>) -> Result<()> {
        operation(call.arg(0).fraction(), call.arg(1).fraction()).map(|result| call.out.fraction(result))
    }
    let (args, ty) = (vec![a.to(&Type::Fraction)?, b.to(&Type::Fraction)?], Type::Fraction);
    Ok(match operator {
        "+" => native("+", args, ty, |call| apply(call, Fraction::plus)),
        "-" => native("-", args, ty, |call| apply(call, Fraction::minus)),
        "*" => native("*", args, ty, |call| apply(call, Fraction::times)),
        "/" => native("/", args, ty, |call| apply(call, Fraction::over)),
        "//" => native("//", args, ty, |call| apply(call, |a, b| Ok(a.over(b)?.floor().into()))).retyped(Type::Int),
        _ => native("%", args, ty, |call| apply(call, |a, b| a.minus(b.times(a.over(b)?.floor().into())?))),
    })
}

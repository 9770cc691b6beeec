//! A vocabulary for writing typed trees. It folds constants, and assumes that types have been checked.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::ir::{Ir, Literal, Native, Op, Prim};
use super::machine::Call;
use super::syntax::Mistake;
use crate::data::{Held, Type, Value};
use crate::limits::{self, Cause};
use crate::theory::partizan::Store;

pub type Built<T = Ir> = Result<T, Mistake>;

pub fn int(number: i64) -> Ir {
    Ir::new(Op::Constant([number as u64].into_iter().collect()), vec![], Type::Int)
}

pub fn boolean(truth: bool) -> Ir {
    int(truth.into()).retyped(Type::Bool)
}

/// All zeros: `None`, an empty list, or a stand-in where evaluation never arrives.
pub fn zeros(ty: Type) -> Ir {
    Ir::new(Op::Constant(smallvec::smallvec![0; ty.width()]), vec![], ty)
}

pub fn literal(value: &Value) -> Built {
    let ty = value.ty();
    let held = Held::new(ty.width(), |out| out.value(value, &ty, &Store::new(Arc::default())))?;
    let op = if ty.is_inline() {
        Op::Constant(held.words().into())
    } else {
        Op::Literal(Literal(value.clone(), held.into()))
    };
    Ok(Ir::new(op, vec![], ty))
}

pub fn pack(parts: Vec<Ir>, ty: Type) -> Ir {
    let words = |part: &Ir| if let Op::Constant(words) = &part.op { Some(words.clone()) } else { None };
    match parts.iter().map(words).collect::<Option<Vec<_>>>() {
        Some(words) if !matches!(ty, Type::Tuple(_)) => {
            Ir::new(Op::Constant(words.into_iter().flatten().collect()), vec![], ty)
        }
        _ => Ir::new(Op::Pack, parts, ty),
    }
}

pub fn tuple(parts: Vec<Ir>) -> Ir {
    let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
    pack(parts, ty)
}

pub fn record(fields: Vec<(&str, Ir)>) -> Ir {
    let ty = Type::record(fields.iter().map(|(name, field)| (*name, field.ty.clone())));
    pack(fields.into_iter().map(|field| field.1).collect(), ty)
}

pub fn items(items: Vec<Ir>, item: Type) -> Ir {
    Ir::new(Op::Items, items, Type::list(item))
}

pub fn single(item: Ir) -> Ir {
    let ty = item.ty.clone();
    items(vec![item], ty)
}

/// `count` integers from `start`, `step` apart.
pub fn range(start: Ir, step: Ir, count: Ir) -> Ir {
    Ir::new(Op::Range, vec![start, step, count], Type::list(Type::Int))
}

pub fn native(name: &'static str, args: Vec<Ir>, ty: Type, run: fn(&mut Call<'_>) -> limits::Result<()>) -> Ir {
    Ir::new(Op::Native(Native(name, run)), args, ty)
}

fn local(ty: Type) -> (u32, Ir) {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let id = NEXT.fetch_add(1, Relaxed);
    (id, Ir::new(Op::Local(id), vec![], ty))
}

/// Values that are evaluated once, in order, ahead of a body that may use them many times.
#[derive(Default)]
pub struct Lets(Vec<(u32, Ir)>);

impl Lets {
    pub fn bind(&mut self, value: Ir) -> Ir {
        if value.is_free() {
            return value;
        }
        let (id, read) = local(value.ty.clone());
        self.0.push((id, value));
        read
    }

    /// The same, but a stream that the body reads just once takes the place of that read, and so stays unbuilt.
    pub fn around_lazily(self, body: Ir) -> Ir {
        self.0.into_iter().rev().fold(body, |body, (id, value)| {
            let inlined = value.is_stream().then(|| body.with_local(id, &value)).flatten();
            inlined.unwrap_or_else(|| Self(vec![(id, value)]).around(body))
        })
    }

    pub fn around(self, body: Ir) -> Ir {
        self.0.into_iter().rev().fold(body, |body, (id, value)| {
            let ty = body.ty.clone();
            Ir::new(Op::Let(id), vec![value, body], ty)
        })
    }
}

impl Ir {
    /// Whether it costs nothing to repeat. A column is not: under a nested aggregate it would be another row's.
    fn is_free(&self) -> bool {
        match self.op {
            Op::Constant(_) | Op::Literal(_) | Op::Local(_) | Op::Param(_) | Op::Once(_) => true,
            Op::Words(_) | Op::Pack | Op::Range => self.size < 32 && self.args.iter().all(Ir::is_free),
            _ => false,
        }
    }

    /// Whether it is the same wherever it stands in a cell.
    pub fn is_closed(&self) -> bool {
        self.uses.locals.is_empty() && self.uses.columns.is_empty()
    }

    pub fn constant(&self) -> Option<i64> {
        match (&self.op, &self.ty) {
            (Op::Constant(words), Type::Int | Type::Bool) => Some(words[0] as i64),
            _ => None,
        }
    }

    pub fn bind(self, body: impl FnOnce(Ir) -> Built) -> Built {
        let mut lets = Lets::default();
        let body = body(lets.bind(self))?;
        Ok(lets.around(body))
    }

    /// Its words from `start` on, read as `ty`.
    pub fn words(&self, start: usize, ty: Type) -> Ir {
        match &self.op {
            _ if start == 0 && ty == self.ty => return self.clone(),
            Op::Constant(words) => return Ir::new(Op::Constant(words[start..][..ty.width()].into()), vec![], ty),
            Op::Literal(literal) if start == 1 && ty == Type::Int => return int(literal.1.words()[1] as i64),
            Op::Words(outer) => return self.args[0].words(outer + start, ty),
            Op::Pack => {
                let mut offset = 0;
                for part in &self.args {
                    if offset <= start && start + ty.width() <= offset + part.width && part.width > 0 {
                        return part.words(start - offset, ty);
                    }
                    offset += part.width;
                }
            }
            _ => {}
        }
        Ir::new(Op::Words(start), vec![self.clone()], ty)
    }

    pub fn retyped(&self, ty: Type) -> Ir {
        self.words(0, ty)
    }

    /// The parts of a tuple or record. Bind it first, unless only one part is kept.
    pub fn parts(&self) -> Vec<Ir> {
        let mut end = 0;
        let part = |ty: &Type| {
            end += ty.width();
            self.words(end - ty.width(), ty.clone())
        };
        self.ty.parts().map(part).collect()
    }

    pub fn part(&self, place: usize) -> Ir {
        self.parts().swap_remove(place)
    }

    /// The length of a list, text or word.
    pub fn len(&self) -> Ir {
        if let Op::Range = self.op { self.args[2].clone() } else { self.words(1, Type::Int) }
    }

    /// Whether an optional is not `None`.
    pub fn is_some(&self) -> Ir {
        self.words(0, Type::Bool)
    }

    pub fn some(self) -> Ir {
        let ty = Type::optional(self.ty.clone());
        if self.ty.is_optional() { self } else { pack(vec![boolean(true), self], ty) }
    }

    /// Fails with `message` unless `condition` holds.
    pub fn given(self, condition: Ir, message: &str) -> Ir {
        self.given_as(Cause::Invalid, condition, message)
    }

    pub fn given_as(self, cause: Cause, condition: Ir, message: &str) -> Ir {
        let ty = self.ty.clone();
        if condition.constant() == Some(1) {
            self
        } else {
            Ir::new(Op::Check(cause, message.into()), vec![condition, self], ty)
        }
    }

    pub fn then_else(self, then: Ir, otherwise: Ir) -> Ir {
        self.choose(Op::If, then, otherwise)
    }

    pub fn select(self, then: Ir, otherwise: Ir) -> Ir {
        self.choose(Op::Select, then, otherwise)
    }

    fn choose(self, op: Op, then: Ir, otherwise: Ir) -> Ir {
        let ty = then.ty.clone();
        match self.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Ir::new(op, vec![self, then, otherwise], ty),
        }
    }

    pub fn and(self, other: Ir) -> Ir {
        self.then_else(other, boolean(false))
    }

    pub fn or(self, other: Ir) -> Ir {
        self.then_else(boolean(true), other)
    }

    pub fn not(&self) -> Ir {
        self.prim(Prim::Equal, &int(0))
    }

    pub fn prim(&self, prim: Prim, other: &Ir) -> Ir {
        let compares = matches!(prim, Prim::Equal | Prim::Less | Prim::AtMost | Prim::Below);
        let ty = if compares { Type::Bool } else { Type::Int };
        let folded = self.constant().zip(other.constant()).and_then(|(a, b)| match prim {
            Prim::Add | Prim::WrappingAdd => a.checked_add(b),
            Prim::Sub | Prim::WrappingSub => a.checked_sub(b),
            Prim::Mul => a.checked_mul(b),
            Prim::Min => Some(a.min(b)),
            Prim::Max => Some(a.max(b)),
            Prim::Equal => Some((a == b).into()),
            Prim::Less => Some((a < b).into()),
            Prim::AtMost => Some((a <= b).into()),
            Prim::Below => Some(((a as u64) < b as u64).into()),
            _ => None,
        });
        match (folded, prim, other.constant()) {
            (Some(number), ..) => int(number).retyped(ty),
            (_, Prim::Add | Prim::Sub, Some(0)) | (_, Prim::Mul, Some(1)) => self.retyped(ty),
            (_, Prim::Mod, Some(by @ 1..)) if by.count_ones() == 1 => self.prim(Prim::And, &int(by - 1)),
            (_, Prim::Div, Some(by @ 1..)) if by.count_ones() == 1 => {
                self.prim(Prim::ShiftRightSigned, &int(by.ilog2().into()))
            }
            _ => Ir::new(Op::Prim(prim), vec![self.clone(), other.clone()], ty),
        }
    }

    pub fn item_type(&self) -> Type {
        self.ty.item().unwrap_or(Type::Nothing)
    }

    /// The item of a list at an index that is in range.
    pub fn element(&self, index: &Ir) -> Ir {
        match self.op {
            Op::Range => self.args[0].prim(Prim::WrappingAdd, &self.args[1].prim(Prim::WrappingMul, index)),
            _ => Ir::new(Op::Element, vec![self.clone(), index.clone()], self.item_type()),
        }
    }

    /// The lists that `body` gives for each item and its index, joined.
    pub fn each(self, body: impl FnOnce(Ir, Ir) -> Built) -> Built {
        let ((item, read_item), (index, read_index)) = (local(self.item_type()), local(Type::Int));
        let body = body(read_item, read_index)?;
        let ty = body.ty.clone();
        Ok(Ir::new(Op::Each { item, index }, vec![self, body], ty))
    }

    pub fn map(self, change: impl FnOnce(Ir) -> Built) -> Built {
        self.each(|item, _| change(item).map(single))
    }

    /// This list if `condition` holds, else none.
    pub fn only_if(self, condition: Ir) -> Ir {
        let none = items(vec![], self.item_type());
        condition.then_else(self, none)
    }

    pub fn fold(self, first: Ir, next: impl FnOnce(Ir, Ir) -> Built) -> Built {
        let ty = first.ty.clone();
        let ((item, read_item), (total, read_total)) = (local(self.item_type()), local(ty.clone()));
        Ok(Ir::new(Op::Fold { item, total }, vec![self, first, next(read_total, read_item)?], ty))
    }

    /// The length of a stream, without building it.
    pub fn count(self) -> Built {
        self.fold(int(0), |count, _| Ok(count.prim(Prim::WrappingAdd, &int(1))))
    }

    /// Whether the list has an item, and its first.
    pub fn first(self) -> Ir {
        let ty = Type::Tuple([Type::Bool, self.item_type()].into());
        Ir::new(Op::First, vec![self], ty)
    }

    pub fn any(self, test: impl FnOnce(Ir) -> Built) -> Built {
        Ok(self.each(|item, _| Ok(single(tuple(vec![])).only_if(test(item)?)))?.first().part(0))
    }
}

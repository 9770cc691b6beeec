//! Conversions between types.

use crate::data::Type;
use crate::expr::build::{Built, Lets, boolean, int, items, native, pack, range, zeros};
use crate::expr::builtins;
use crate::expr::ir::{Ir, Op, Prim};
use crate::expr::syntax::Mistake;
use crate::limits::{Cause, deeper};

pub const MET_NONE: &str = "`None` was used as a value (test for it with `is None`)";

/// Both, widened to the type that they share. `verb` is what cannot be done if there is none.
pub fn joined(a: Ir, b: Ir, verb: &str) -> Built<(Ir, Ir)> {
    let Some(ty) = a.ty.join(&b.ty) else {
        let mistake = Mistake::new(format!("cannot {verb} {} and {}", a.ty.a(), b.ty.a()));
        let has = |ty: Type| [a.ty.content(), b.ty.content()].contains(&&ty);
        return Err(match () {
            () if has(Type::Word) => mistake.help("write a word as `bits('0110')`"),
            () if has(Type::Game) && has(Type::Text) => mistake.help("write a value as `game('{1|0}')`"),
            () if has(Type::Text) && (has(Type::Int) || has(Type::Fraction)) => {
                mistake.help("write a number without quotes")
            }
            () => mistake,
        });
    };
    Ok((a.to(&ty)?, b.to(&ty)?))
}

impl Ir {
    /// Its content, failing if it is `None`.
    pub fn unwrapped(self) -> Ir {
        let Type::Optional(content) = self.ty.clone() else { return self };
        let mut lets = Lets::default();
        let optional = lets.bind(self);
        lets.around(optional.words(1, (*content).clone()).given_as(Cause::MetNone, optional.is_some(), MET_NONE))
    }

    /// In the type that results show.
    pub fn settled(self) -> Built {
        let ty = self.ty.settled();
        self.to(&ty)
    }

    /// Converts it to `ty`: by widening, or by a step that may fail, such as from a fraction to an integer.
    pub fn to(self, ty: &Type) -> Built {
        if self.ty == *ty { Ok(self) } else { deeper(|| self.convert(ty)) }
    }

    fn convert(self, ty: &Type) -> Built {
        Ok(match (&self.ty.clone(), ty) {
            // Evaluation never gets past a value of no type, but it may fail on the way there.
            (Type::Nothing, _) => self.bind(|_| Ok(zeros(ty.clone())))?,
            (Type::Optional(from), Type::Optional(to)) => self.bind(|optional| {
                Ok(optional.is_some().then_else(optional.words(1, (**from).clone()).to(to)?.some(), zeros(ty.clone())))
            })?,
            (_, Type::Optional(to)) => self.to(to)?.some(),
            (Type::Optional(_), _) => self.unwrapped().to(ty)?,
            (Type::Bool, Type::Int | Type::Fraction | Type::Game) => self.retyped(Type::Int).to(ty)?,
            (Type::Int, Type::Fraction | Type::Game) => pack(vec![self, int(1)], Type::Fraction).to(ty)?,
            (Type::Fraction, Type::Int) => self.bind(|number| {
                let is_whole = number.words(1, Type::Int).prim(Prim::Equal, &int(1));
                Ok(number.retyped(Type::Int).given(is_whole, "expected an integer, found a fraction"))
            })?,
            (Type::Fraction, Type::Game) => native("number", vec![self], Type::Game, |call| {
                call.values.number(call.arg(0).fraction()).map(|game| call.out.game(game))
            }),
            (Type::Text, Type::Game) => builtins::read_value(self)?,
            (Type::List(_), Type::List(item)) => self.map(|each| each.to(item))?,
            (Type::Tuple(_), Type::List(item)) => self.by_parts(|parts| {
                Ok(items(parts.into_iter().map(|part| part.to(item)).collect::<Built<_>>()?, (**item).clone()))
            })?,
            (Type::List(_), Type::Tuple(parts)) => self.bind(|list| {
                let fits = list.len().prim(Prim::Equal, &int(parts.len() as i64));
                let items = parts.iter().zip(0..).map(|(part, place)| list.element(&int(place)).to(part));
                Ok(pack(items.collect::<Built<_>>()?, ty.clone())
                    .given(fits, &format!("expected a list of {} items", parts.len())))
            })?,
            (from @ (Type::Tuple(_) | Type::Record(_)), _)
                if from.with_parts(ty.parts().cloned()) == *ty && from.parts().count() == ty.parts().count() =>
            {
                self.by_parts(|parts| {
                    Ok(pack(
                        parts.into_iter().zip(ty.parts()).map(|(part, to)| part.to(to)).collect::<Built<_>>()?,
                        ty.clone(),
                    ))
                })?
            }
            (Type::Tuple(from), Type::Tuple(to)) => {
                return Err(Mistake::new(format!(
                    "expected a list of {} items, found one of {}",
                    to.len(),
                    from.len()
                )));
            }
            (from, _) => return Err(Mistake::new(format!("expected {}, found {}", ty.a(), from.a()))),
        })
    }

    /// Gives `body` the parts of a tuple or record, to use once each.
    pub fn by_parts(self, body: impl FnOnce(Vec<Ir>) -> Built) -> Built {
        match self.op {
            Op::Pack if self.args.iter().map(|arg| &arg.ty).eq(self.ty.parts()) => body(self.args.clone()),
            _ => self.bind(|whole| body(whole.parts())),
        }
    }

    /// As a condition.
    pub fn truth(self) -> Built {
        let this = self.unwrapped();
        Ok(match &this.ty {
            Type::Bool | Type::Nothing => this.to(&Type::Bool)?,
            Type::Int | Type::Fraction => this.retyped(Type::Int).not().not(),
            Type::Tuple(parts) => this.clone().bind(|_| Ok(boolean(!parts.is_empty())))?,
            Type::List(_) if this.is_stream() => this.first().part(0),
            Type::List(_) | Type::Text => this.len().not().not(),
            other => {
                return Err(Mistake::new(format!("{} is not a condition", other.a())).help("compare it with something"));
            }
        })
    }

    /// As a list of one type.
    pub fn list(self) -> Built {
        let this = self.unwrapped();
        match (this.ty.item(), &this.ty) {
            (Some(item), _) => this.to(&Type::list(item)),
            (_, Type::Nothing) => this.to(&Type::list(Type::Nothing)),
            (_, Type::Tuple(_)) => Err(Mistake::new(format!("the items of {} share no type", this.ty.a()))
                .help("read them by constant indexes, or unpack them")),
            (_, other) => Err(Mistake::new(format!("expected a list, found {}", other.a()))),
        }
    }

    /// As the list of what a `for` visits.
    pub fn iterated(self) -> Built {
        let this = self.unwrapped();
        match this.ty {
            Type::Text | Type::Word => {
                this.bind(|whole| range(int(0), int(1), whole.len()).map(|place| Ok(whole.letter(&place))))
            }
            Type::Int => Err(Mistake::new("expected a list, found an integer").help("write `range(n)` for 0 to n - 1")),
            _ => this.list(),
        }
    }

    /// A bit of a word or a character of text, at an index that is in range.
    pub fn letter(&self, place: &Ir) -> Ir {
        match self.ty {
            Type::Word => self.retyped(Type::Int).prim(Prim::ShiftRight, place).prim(Prim::And, &int(1)),
            _ => self.stretch(place, &int(1)),
        }
    }

    /// The `len` items of a list or text from `start`, which are in range.
    pub fn stretch(&self, start: &Ir, len: &Ir) -> Ir {
        let width = self.ty.item().map_or(1, |item| item.width());
        let address =
            self.retyped(Type::Int).prim(Prim::WrappingAdd, &start.prim(Prim::WrappingMul, &int(8 * width as i64)));
        pack(vec![address, len.clone()], self.ty.clone())
    }

    /// Text as the list of its characters' codes.
    pub fn codes(&self) -> Ir {
        self.retyped(Type::list(Type::Int))
    }

    /// As an integer, a fraction or a value.
    pub fn number(self) -> Built {
        let this = self.unwrapped();
        match this.ty {
            Type::Bool | Type::Nothing => this.to(&Type::Int),
            Type::Int | Type::Fraction | Type::Game => Ok(this),
            Type::Text => Err(Mistake::new("expected a number, found text").help("write a number without quotes")),
            _ => Err(Mistake::new(format!("expected a number, found {}", this.ty.a()))),
        }
    }

    /// As an integer or a fraction.
    pub fn rational(self) -> Built {
        if *self.ty.content() == Type::Game { self.to(&Type::Fraction) } else { self.number() }
    }
}

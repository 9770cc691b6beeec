//! Builtins on text, which is held as a word for each character.

use super::Args;
use super::lists::Lists;
use crate::data::{Type, Value};
use crate::expr::build::{Built, int, native, single};
use crate::expr::check::{arithmetic, equal};
use crate::expr::ir::{Ir, Prim};
use crate::limits::fail;

/// Where `part` starts in `text`, each time after the end of the last.
fn occurrences<'a>(text: &'a [u64], part: &'a [u64]) -> impl Iterator<Item = usize> + 'a {
    let mut from = 0;
    std::iter::from_fn(move || {
        let found = (from..text.len().checked_sub(part.len())? + 1)
            .find(|&at| part.iter().zip(&text[at..]).all(|(a, b)| a == b))?;
        from = found + part.len().max(1);
        Some(found)
    })
}

pub fn text_of(ir: Ir) -> Ir {
    native("str", vec![ir], Type::Text, |call| {
        let text = match call.arg(0).value(call.values)? {
            Value::Text(text) => text.to_string(),
            Value::Bool(truth) => if truth { "True" } else { "False" }.into(),
            other => other.shown(call.arg(0).ty).to_string(),
        };
        call.out.text(&text)
    })
}

/// The index of `part` in `text`, or -1.
pub fn find_text(text: Ir, part: Ir) -> Ir {
    native("find", vec![text, part], Type::Int, |call| {
        call.out.int(occurrences(call.arg(0).body(), call.arg(1).body()).next().map_or(-1, |at| at as i64));
        Ok(())
    })
}

fn texts(args: &Args<'_>) -> Built<Vec<Ir>> {
    args.iter().map(|arg| arg.to(&Type::Text)).collect()
}

pub fn split(args: &mut Args<'_>) -> Built {
    let ty = Type::list(Type::Text);
    if args.len() == 1 {
        return Ok(native("split on spaces", texts(args)?, ty, |call| {
            let mut words = Lists::default();
            let is_space = |&code: &u64| char::from_u32(code as u32).is_some_and(char::is_whitespace);
            for word in call.arg(0).body().split(is_space).filter(|word| !word.is_empty()) {
                words.push(call.out.arena, call.watch, word.iter().copied())?;
            }
            words.write(&mut call.out)
        }));
    }
    Ok(native("split", texts(args)?, ty, |call| {
        let (text, separator) = (call.arg(0).body(), call.arg(1).body());
        if separator.is_empty() {
            fail!("the separator is empty");
        }
        let ends = || occurrences(text, separator).chain([text.len()]);
        let (mut parts, mut start) = (call.out.list(ends().count(), 2)?, 0);
        for end in ends() {
            parts.words(&[text[start..].as_ptr() as u64, (end - start) as u64]);
            start = end + separator.len();
        }
        Ok(())
    }))
}

pub fn join(args: &mut Args<'_>) -> Built {
    let parts = args[1].with(|parts| parts.iterated()?.to(&Type::list(Type::Text)))?;
    let codes = args[0].to(&Type::Text)?.bind(|separator| {
        parts.each(|part, place| {
            let lead = separator.stretch(&int(0), &place.not().select(int(0), separator.len()));
            arithmetic("+", lead.codes(), part.codes())
        })
    })?;
    Ok(codes.retyped(Type::Text))
}

pub fn replace(args: &mut Args<'_>) -> Built {
    Ok(native("replace", texts(args)?, Type::Text, |call| {
        let [text, old, new] = [0, 1, 2].map(|place| call.arg(place).body());
        let count = occurrences(text, old).count();
        let (mut out, mut start) = (call.out.list(text.len() - count * old.len() + count * new.len(), 1)?, 0);
        for at in occurrences(text, old) {
            out.words(&text[start..at]);
            out.words(new);
            start = at + old.len();
        }
        out.words(&text[start..]);
        Ok(())
    }))
}

pub fn count(args: &mut Args<'_>) -> Built {
    if args[0].data()?.ty.content() != &Type::Text {
        let list = args.list(0)?;
        return args[1]
            .data()?
            .bind(|sought| list.fold(int(0), |count, item| Ok(count.prim(Prim::WrappingAdd, &equal(item, sought)?))));
    }
    Ok(native("count", texts(args)?, Type::Int, |call| {
        call.out.int(occurrences(call.arg(0).body(), call.arg(1).body()).count() as i64);
        Ok(())
    }))
}

pub fn index(args: &mut Args<'_>) -> Built {
    let place = if args[0].data()?.ty.content() == &Type::Text {
        find_text(args[0].to(&Type::Text)?, args[1].to(&Type::Text)?)
    } else {
        let list = args.list(0)?;
        let places =
            args[1].data()?.bind(|sought| list.each(|item, place| Ok(single(place).only_if(equal(item, sought)?))))?;
        places.first().bind(|found| Ok(found.part(0).select(found.part(1), int(-1))))?
    };
    place.bind(|place| Ok(place.clone().given(int(0).prim(Prim::AtMost, &place), "it is not there")))
}

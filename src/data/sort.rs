//! Sorting a list of any type in listing order, mostly as plain integers.
//!
//! An item spells a run of *digits* that compares as the item does. The bits in which the items' first digits differ
//! are packed above each item's place. Only items whose packed bits agree are then compared in full.

use smallvec::SmallVec;

use super::{Item, Type};
use crate::limits::{Result, memory};
use crate::theory::partizan::Store;

/// The most digits that are read of one item.
const DIGITS: usize = 48;
/// A shorter list is quicker to compare item by item.
const WORTH_PACKING: usize = 32;

/// Shows `visit` an item's digits while it wants more, and says whether that was all of them.
#[inline]
fn spell(item: Item<'_>, visit: &mut impl FnMut(u64) -> bool) -> bool {
    match item.ty {
        Type::Bool | Type::Int => visit(item.words[0] ^ 1 << 63),
        Type::Word => visit(item.words[0].reverse_bits()) && visit(item.words[1]),
        Type::Fraction => {
            visit(item.fraction().floor() as u64 ^ 1 << 63);
            false
        }
        Type::Game => false,
        _ => spell_parts(item, visit),
    }
}

fn spell_parts(item: Item<'_>, visit: &mut impl FnMut(u64) -> bool) -> bool {
    match item.ty {
        Type::Text => item.body().iter().all(|&letter| visit(letter + 1)) && visit(0),
        Type::List(_) => item.items().all(|item| visit(1) && spell(item, visit)) && visit(0),
        Type::Optional(_) => visit(item.words[0]) && item.content().is_none_or(|content| spell(content, visit)),
        _ => item.parts().all(|part| spell(part, visit)),
    }
}

/// How the items' digits at one place vary.
#[derive(Clone, Copy)]
struct Spread {
    first: u64,
    least: u64,
    most: u64,
    differing: u64,
}

/// Where the top bits of one digit go in a key.
struct Field {
    least: u64,
    dropped: u32,
    at: u32,
}

/// The fields of a key above its lowest `taken` bits, and whether they tell all that differ apart.
fn fields(list: Item<'_>, taken: u32) -> (Vec<Field>, bool) {
    let (mut spreads, mut is_whole) = (Vec::<Spread>::new(), true);
    for item in list.items() {
        let mut place = 0;
        is_whole &= spell(item, &mut |digit| {
            if place == spreads.len() {
                spreads.push(Spread { first: digit, least: digit, most: digit, differing: 0 });
            }
            let Spread { first, least, most, differing } = &mut spreads[place];
            (*least, *most, *differing) = (digit.min(*least), digit.max(*most), *differing | digit ^ *first);
            place += 1;
            place < DIGITS
        });
    }
    let (mut fields, mut at) = (Vec::new(), u64::BITS);
    for Spread { least, most, differing, .. } in spreads {
        let (high, low) = (u64::BITS - (most - least).leading_zeros(), differing.trailing_zeros() % u64::BITS);
        let (needed, room) = (high - low, at - taken);
        if needed > 0 && room == 0 {
            return (fields, false);
        }
        at -= needed.min(room);
        fields.push(Field { least, dropped: high - needed.min(room), at: at % u64::BITS });
        if needed > room {
            return (fields, false);
        }
    }
    (fields, is_whole)
}

/// The places of a list's items in listing order, or in its reverse. Equal items keep their order.
pub fn listing_order(list: Item<'_>, reverse: bool, values: &Store) -> Result<SmallVec<[u64; 16]>> {
    memory::afford(8 * list.len() as u64)?;
    let (mut keys, watch): (SmallVec<[u64; 16]>, _) = ((0..list.len() as u64).collect(), values.watch());
    let in_full = |a: &u64, b: &u64| {
        let order = list.get(*a as usize).order(list.get(*b as usize), values);
        if reverse { order.reverse() } else { order }.then(a.cmp(b))
    };
    if list.len() < WORTH_PACKING {
        keys.sort_unstable_by(in_full);
        return Ok(keys);
    }
    let place_bits = list.len().ilog2() + 1;
    let ((fields, is_whole), mask) = (fields(list, place_bits), (1 << place_bits) - 1);
    for (key, item) in keys.iter_mut().zip(list.items()) {
        let (mut bits, mut fields) = (0, fields.iter());
        spell(item, &mut |digit| {
            fields.next().map(|field| bits |= (digit - field.least) >> field.dropped << field.at).is_some()
        });
        *key |= if reverse { !bits & !mask } else { bits };
    }
    watch.check()?;
    watch.sort(&mut keys, u64::cmp)?;
    for tied in keys.chunk_by_mut(|a, b| a & !mask == b & !mask) {
        tied.iter_mut().for_each(|key| *key &= mask);
        if !is_whole && tied.len() > 1 {
            watch.sort(tied, in_full)?;
        }
    }
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::data::{Held, Value};
    use crate::theory::{Fraction, Word};

    fn any_type(rng: &mut Rng, depth: u32) -> Type {
        match rng.u32(..if depth == 0 { 6 } else { 10 }) {
            6 => Type::list(any_type(rng, depth - 1)),
            7 => Type::optional(any_type(rng, depth - 1)),
            8.. => Type::Tuple((0..rng.u32(1..4)).map(|_| any_type(rng, depth - 1)).collect()),
            plain => [Type::Int, Type::Int, Type::Bool, Type::Word, Type::Text, Type::Fraction][plain as usize].clone(),
        }
    }

    /// Integers have up to `bits` bits.
    fn any_value(rng: &mut Rng, ty: &Type, bits: u32) -> Value {
        let (number, len) = (rng.i64(..) >> (64 - bits), rng.u32(..=bits));
        match ty {
            Type::Bool => rng.bool().into(),
            Type::Int => number.into(),
            Type::Fraction => Fraction::new((number >> 1).into(), rng.i128(1..4)).unwrap().into(),
            Type::Word => Word { bits: rng.u64(..).unbounded_shr(64 - len), len }.into(),
            Type::Text => {
                (0..len).map(|_| if rng.u8(..9) == 0 { 'é' } else { 'a' }).collect::<String>().as_str().into()
            }
            Type::List(item) => (0..len % 5).map(|_| any_value(rng, item, bits)).collect(),
            Type::Optional(content) => rng.bool().then(|| any_value(rng, content, bits)).into(),
            _ => ty.parts().map(|part| any_value(rng, part, bits)).collect(),
        }
    }

    #[test]
    fn packed_keys_sort_as_comparisons_do() {
        let (mut rng, values) = (Rng::with_seed(11), Store::default());
        for _ in 0..1500 {
            let (item, bits, reverse) = (any_type(&mut rng, 2), rng.choice([1, 2, 5, 29, 58, 64]).unwrap(), rng.bool());
            let all: Value = (0..rng.usize(..100)).map(|_| any_value(&mut rng, &item, bits)).collect();
            let ty = Type::list(item);
            let held = Held::new(2, |out| out.value(&all, &ty, &values)).unwrap();
            let list = held.item(&ty);
            let mut plain: Vec<u64> = (0..list.len() as u64).collect();
            plain.sort_by(|&a, &b| {
                let (a, b) = if reverse { (b, a) } else { (a, b) };
                list.get(a as usize).order(list.get(b as usize), &values)
            });
            assert_eq!(listing_order(list, reverse, &values).unwrap()[..], plain, "{all}");
        }
    }
}

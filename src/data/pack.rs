//! From flat words to packed bytes.

use foldhash::HashMap;

use super::{Item, Packed, Token, Type, Value};
use crate::limits::{Result, memory};
use crate::theory::partizan::Store;

/// Fewer bytes than this are not worth accounting for.
const LONG: usize = 1 << 10;

impl Item<'_> {
    pub fn packed(self, values: &Store) -> Result<Packed> {
        // Lists may share their items, so the bytes can far outgrow the words. That is found out before any is written.
        let least = self.least_bytes(&mut HashMap::default());
        if least > 1 << 16 {
            memory::afford(least)?;
        }
        let mut packed = Packed::default();
        self.pack_into(&mut packed, values)?;
        Ok(packed)
    }

    pub fn value(self, values: &Store) -> Result<Value> {
        let packed = self.packed(values)?;
        if packed.bytes().len() > LONG {
            memory::afford((packed.bytes().len() * size_of::<Value>()) as u64)?;
        }
        Ok(packed.value())
    }

    /// A lower bound on its packed size. `known` has that of each large list of lists that has been met.
    fn least_bytes(self, known: &mut HashMap<(*const Type, [u64; 2]), u64>) -> u64 {
        let add = |total: u64, bytes| total.saturating_add(bytes);
        match self.ty {
            Type::Text => self.words[1],
            Type::List(item) if item.is_inline() => self.words[1] << u32::from(**item == Type::Int),
            Type::List(item) => {
                let key = (std::ptr::from_ref(&**item), [self.words[0], self.words[1]]);
                if let Some(&bytes) = known.get(&key) {
                    return bytes;
                }
                let bytes = self.items().map(|item| item.least_bytes(known)).fold(2, add);
                known.extend((bytes > LONG as u64).then_some((key, bytes)));
                bytes
            }
            Type::Optional(_) => self.content().map_or(1, |content| content.least_bytes(known)),
            _ => self.parts().map(|part| part.least_bytes(known)).fold(1, add),
        }
    }

    pub fn pack_into(self, packed: &mut Packed, values: &Store) -> Result<()> {
        packed.make_room(if matches!(self.ty, Type::Text) { self.len() } else { 0 })?;
        match self.ty {
            Type::Nothing => packed.push(Token::None),
            Type::Bool => packed.push(Token::Bool(self.int() != 0)),
            Type::Int => packed.push(Token::Int(self.int())),
            Type::Fraction => packed.push(Token::Fraction(self.fraction())),
            Type::Word => packed.push(Token::Word(self.word())),
            Type::Game => {
                let text = values.print(self.game())?;
                packed.make_room(text.len())?;
                packed.push(Token::Game(&text));
            }
            Type::Text => packed.push(Token::Text(&self.text())),
            Type::List(_) => {
                packed.push(Token::List(self.len()));
                return self.items().try_for_each(|item| item.pack_part(packed, values));
            }
            Type::Tuple(_) | Type::Record(_) => {
                packed.push(Token::List(self.ty.parts().count()));
                return self.parts().try_for_each(|part| part.pack_part(packed, values));
            }
            Type::Optional(_) => match self.content() {
                Some(content) => return content.pack_into(packed, values),
                None => packed.push(Token::None),
            },
        }
        Ok(())
    }

    /// `pack_into` for one of many. It spares an integer the call, and looks at the watch once a megabyte or so.
    #[inline(always)]
    fn pack_part(self, packed: &mut Packed, values: &Store) -> Result<()> {
        let before = packed.bytes().len();
        match self.ty {
            Type::Int => packed.make_room(0).map(|()| packed.push(Token::Int(self.int())))?,
            _ => self.pack_into(packed, values)?,
        }
        if (before ^ packed.bytes().len()) >> 20 == 0 { Ok(()) } else { values.watch().check() }
    }
}

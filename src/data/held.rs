//! One flat datum with the memory that it points into.

use super::{Arena, Item, Out, Packed, Type};
use crate::limits::Result;
use crate::theory::partizan::Store;

#[derive(Debug)]
pub struct Held {
    words: Box<[u64]>,
    _arena: Arena,
    _adopted: Option<Box<(Vec<u64>, Vec<Arena>)>>,
}

impl Held {
    /// Holds the `width` words that `write` gives.
    pub fn new(width: usize, write: impl FnOnce(&mut Out<'_>) -> Result<()>) -> Result<Self> {
        let (mut words, mut arena) = (vec![0; width].into_boxed_slice(), Arena::default());
        write(&mut Out::new(&mut words, &mut arena))?;
        Ok(Self::in_arena(words, arena))
    }

    /// Holds words that point only into `arena`, or into memory that outlives the holder.
    pub fn in_arena(words: Box<[u64]>, arena: Arena) -> Self {
        Self { words, _arena: arena, _adopted: None }
    }

    /// The list of the `len` items in `body`, which point only into `arenas`.
    pub fn list(body: Vec<u64>, len: usize, arenas: Vec<Arena>) -> Self {
        let words = [body.as_ptr() as u64, len as u64].into();
        Self { words, _arena: Arena::default(), _adopted: Some(Box::new((body, arenas))) }
    }

    /// The same words after one more.
    pub fn prefixed(self, word: u64) -> Self {
        Self { words: [&[word], &*self.words].concat().into(), ..self }
    }

    pub fn unpacked(packed: &Packed, ty: &Type, values: &Store) -> Result<Self> {
        Self::new(ty.width(), |out| out.unpack(&mut packed.tokens(), ty, values))
    }

    pub fn copy_of(item: Item<'_>) -> Result<Self> {
        Self::new(item.words.len(), |out| out.copy(item))
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn item<'a>(&'a self, ty: &'a Type) -> Item<'a> {
        Item::new(ty, &self.words)
    }
}

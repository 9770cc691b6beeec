//! The interner: one copy of each canonical form, at an address that never changes.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;
use parking_lot::Mutex;

use super::bump::Bump;
use super::closed::Closed;
use super::node::{DRAFT, Form, Node, Nodes, ZERO};
use super::{Game, Player};
use crate::limits::{Result, fail};
use crate::theory::tables::{Memo, Padded, Shelf, mix};

/// Closed forms born by this day list their options. Later ones make each as it is needed.
const LISTED_BY: u64 = 12;

pub struct Forms {
    /// These borrow from `arenas`, and are handed out only for as long as `self` is borrowed.
    by_id: Shelf<Node<'static>>,
    /// Ids by a hash of the form. Where two forms collide, the later takes the next key.
    by_hash: Memo,
    len: Padded<AtomicU64>,
    arenas: [Padded<Mutex<Bump>>; 8],
}

impl Default for Forms {
    fn default() -> Self {
        let by_id = Shelf::default();
        by_id.set(0, &ZERO);
        Self { by_id, by_hash: Memo::default(), len: Padded(1.into()), arenas: Default::default() }
    }
}

impl Forms {
    #[inline]
    pub fn get(&self, game: Game) -> Node<'_> {
        self.by_id.get(game.0 as u32).expect("a handle from this store")
    }

    pub fn len(&self) -> u64 {
        self.len.0.load(Relaxed)
    }

    pub fn closed(&self, closed: Closed) -> Result<Node<'_>> {
        if closed == Closed::default() {
            return Ok(&ZERO);
        }
        let (hash, is_it) = (FixedState::default().hash_one(closed), |node: Node<'_>| node.closed == Some(&closed));
        if let Some(node) = self.by_hash.get(hash).map(|id| self.get(Game(id))).filter(|node| is_it(node)) {
            return Ok(node);
        }
        if closed.is_number() || closed.birthday() > LISTED_BY {
            return self.intern(hash, is_it, || Form::unlisted(&closed));
        }
        let (mut options, mut lefts) = (Nodes::new(), 0);
        for player in Player::BOTH {
            lefts = options.len();
            for option in closed.options(player) {
                options.push(self.closed(option)?);
            }
        }
        self.intern(hash, is_it, || Form { closed: Some(&closed), ..Form::draft(&options, lefts) })
    }

    /// The game with these canonical options, of which the first `lefts` are Left's. It must have no closed form.
    pub fn general<'s>(&'s self, options: &mut [Node<'s>], lefts: usize) -> Result<Node<'s>> {
        options[..lefts].sort_unstable_by_key(|option| option.id);
        options[lefts..].sort_unstable_by_key(|option| option.id);
        let hash = options.iter().fold(mix(lefts as u64), |hash, option| mix(hash ^ u64::from(option.id)));
        let is_it = |node: Node<'_>| {
            node.lefts as usize == lefts
                && node.options.len() == options.len()
                && node.options.iter().zip(&*options).all(|(a, b)| std::ptr::addr_eq(*a, *b))
        };
        self.intern(hash, is_it, || Form::draft(options, lefts))
    }

    #[inline]
    fn intern<'a>(&self, hash: u64, is_it: impl Fn(Node<'_>) -> bool, form: impl Fn() -> Form<'a>) -> Result<Node<'_>> {
        let mut key = hash;
        loop {
            let id = match self.by_hash.get(key) {
                Some(id) => id,
                None => {
                    let form = form();
                    self.by_hash.get_or_insert(key, || self.keep(form))?
                }
            };
            let node = self.get(Game(id));
            if is_it(node) {
                return Ok(node);
            }
            key = key.wrapping_add(1);
        }
    }

    /// Copies a form whose options are interned here, and gives its id.
    fn keep(&self, form: Form<'_>) -> Result<u64> {
        let id = self.len.0.fetch_add(1, Relaxed);
        if id >= DRAFT.into() {
            fail!("one cell can hold at most {DRAFT} different values");
        }
        self.by_id.afford(id as u32)?;
        let mut arena = self.arenas[rayon::current_thread_index().unwrap_or(0) % self.arenas.len()].0.lock();
        // SAFETY: the copies last as long as `self.arenas`, as do the interned options, and `get` lends them no longer.
        let node = unsafe {
            let closed = form.closed.map(|closed| arena.copy(&[*closed])).transpose()?.map(|copy| &copy[0]);
            let kept = Form { id: id as u32, options: arena.copy(form.options)?, closed, ..form };
            std::mem::transmute::<Node<'_>, Node<'static>>(&arena.copy(&[kept])?[0])
        };
        self.by_id.set(id as u32, node);
        Ok(id)
    }
}

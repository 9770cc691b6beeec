//! Short partizan games in canonical form.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::limits::{Result, Watch, fail};

/// A canonical form in a `Store`. Two games of one store are equal exactly when their handles are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game(pub u64);

/// Interns the canonical forms of one solve.
#[derive(Default)]
pub struct Store;

impl Store {
    pub fn new(_watch: Arc<Watch>) -> Self {
        Self
    }

    pub fn listing_order(&self, _a: Game, _b: Game) -> Ordering {
        Ordering::Equal
    }

    pub fn print(&self, _game: Game) -> Result<String> {
        fail!("partizan values are not built yet")
    }

    pub fn read(&self, _text: &str) -> Result<Game> {
        fail!("partizan values are not built yet")
    }

    pub fn number(&self, _number: super::Fraction) -> Result<Game> {
        fail!("partizan values are not built yet")
    }
}

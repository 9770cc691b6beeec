//! One thread's way into a store: it counts steps and depth, so that the limits hold.

use foldhash::HashMap;

use super::node::{Node, Nodes};
use super::{Player, Tables};
use crate::limits::{Result, Watch, deeper, memory};

/// Generous for one level of any recursion here.
const FRAME_BYTES: u64 = 2048;

pub struct Work<'s> {
    pub tables: &'s Tables,
    watch: &'s Watch,
    pub steps: u64,
    depth: u64,
    /// The step from which the current comparison uses the memo.
    pub unaided_until: u64,
    /// The costly comparisons with the current draft.
    pub with_draft: Option<HashMap<u64, bool>>,
}

impl<'s> Work<'s> {
    #[inline]
    pub fn new(tables: &'s Tables, watch: &'s Watch) -> Self {
        Self { tables, watch, steps: 0, depth: 0, unaided_until: 0, with_draft: None }
    }

    pub fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    #[inline]
    pub fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(4096) { self.watch.check() } else { Ok(()) }
    }

    /// Runs one level of a recursion.
    #[inline]
    pub fn descend<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.step()?;
        self.depth += 1;
        let result = if self.depth % 16 == 8 { self.on_a_safe_stack(level) } else { level(self) };
        self.depth -= 1;
        result
    }

    #[inline(never)]
    fn on_a_safe_stack<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        memory::afford(self.depth * FRAME_BYTES)?;
        deeper(|| level(self))
    }

    /// The first of the player's options that passes `test`. A number has none here.
    #[inline]
    pub fn find_option<'a>(
        &mut self,
        node: Node<'a>,
        player: Player,
        mut test: impl FnMut(&mut Self, Node<'a>) -> Result<bool>,
    ) -> Result<Option<Node<'a>>>
    where
        's: 'a,
    {
        if !node.lists_options() {
            return self.find_unlisted(node, player, &mut test);
        }
        for &option in node.listed(player) {
            if test(self, option)? {
                return Ok(Some(option));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn find_unlisted<'a>(
        &mut self,
        node: Node<'a>,
        player: Player,
        test: &mut dyn FnMut(&mut Self, Node<'a>) -> Result<bool>,
    ) -> Result<Option<Node<'a>>>
    where
        's: 'a,
    {
        let Some(closed) = node.closed.filter(|closed| !closed.is_number()) else { return Ok(None) };
        for (tried, option) in closed.options(player).enumerate() {
            // A search that has come this far is likely to need them all.
            if tried == 1000 {
                afford_forms(closed.count_options(player))?;
            }
            self.step()?;
            let option = self.tables.forms.closed(option)?;
            if test(self, option)? {
                return Ok(Some(option));
            }
        }
        Ok(None)
    }

    /// Appends what `change` makes of each of the player's options. A number has none here.
    #[inline]
    pub fn map_options(
        &mut self,
        node: Node<'s>,
        player: Player,
        into: &mut Nodes<'s>,
        mut change: impl FnMut(&mut Self, Node<'s>) -> Result<Node<'s>>,
    ) -> Result<()> {
        if let (Some(closed), []) = (node.closed, node.options) {
            afford_forms(closed.count_options(player))?;
        }
        let append = |work: &mut Self, option| {
            into.push(change(work, option)?);
            Ok(false)
        };
        self.find_option(node, player, append).map(drop)
    }
}

/// Fails unless the budget has room for `count` more closed forms.
pub fn afford_forms(count: u64) -> Result<()> {
    memory::afford(count.saturating_mul(200))
}

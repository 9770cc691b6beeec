//! The line of play that a walker is following, with the options still to be solved along it.

use std::ops::Range;

use crate::limits::{Result, memory};

/// A position that was unsolved when it was met.
#[derive(Clone)]
pub struct Node {
    symbols: Range<usize>,
    /// Where in `numbers` its number is wanted.
    pub slot: usize,
}

/// A position on the line. Its parts of the stacks begin at `first`, `symbols` and `numbers`.
pub struct Frame {
    pub node: usize,
    first: usize,
    symbols: usize,
    pub numbers: usize,
    /// Its next node, and the first that was put off to the end.
    pub next: usize,
    pub put_off: usize,
    /// How often its moves have been listed and then dropped to save memory, and whether they are dropped now.
    pub drops: u8,
    pub dropped: bool,
}

#[derive(Default)]
pub struct Stack {
    pub frames: Vec<Frame>,
    pub nodes: Vec<Node>,
    symbols: Vec<u64>,
    /// The numbers of each frame's options. Those that no frame wants go to the first.
    pub numbers: Vec<u32>,
}

impl Stack {
    /// Past this many bytes, frames keep only a few options each. A deep and wide game would otherwise take memory
    /// by the number of its moves, not of its positions.
    const ROOMY: usize = if cfg!(test) { 1 << 9 } else { 16 << 20 };

    /// Starts again, with this position as node 0.
    #[inline]
    pub fn reset(&mut self, symbols: &[u64]) -> Result<()> {
        self.frames.clear();
        self.nodes.clear();
        self.symbols.clear();
        self.numbers.clear();
        self.numbers.push(0);
        self.add_node(symbols, 0)
    }

    #[inline]
    pub fn symbols(&self, node: usize) -> &[u64] {
        &self.symbols[self.nodes[node].symbols.clone()]
    }

    #[inline]
    pub fn add_node(&mut self, symbols: &[u64], slot: usize) -> Result<()> {
        memory::reserve(&mut self.nodes, 1)?;
        memory::reserve(&mut self.symbols, symbols.len())?;
        self.nodes.push(Node { symbols: self.symbols.len()..self.symbols.len() + symbols.len(), slot });
        self.symbols.extend_from_slice(symbols);
        Ok(())
    }

    /// Opens a frame. What is added next belongs to it.
    #[inline]
    pub fn open(&mut self, node: usize, drops: u8) -> Result<()> {
        memory::reserve(&mut self.frames, 1)?;
        let (first, symbols, numbers) = (self.nodes.len(), self.symbols.len(), self.numbers.len());
        let frame = Frame { node, first, symbols, numbers, next: first, put_off: usize::MAX, drops, dropped: false };
        self.frames.push(frame);
        Ok(())
    }

    #[inline]
    pub fn close(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.nodes.truncate(frame.first);
            self.symbols.truncate(frame.symbols);
            self.numbers.truncate(frame.numbers);
        }
    }

    /// Drops most of the top frame if memory is tight. It keeps twice as many nodes each time, so it is seldom redone.
    #[inline]
    pub fn trim(&mut self) {
        let bytes = size_of_val(&self.nodes[..]) + size_of_val(&self.symbols[..]) + size_of_val(&self.numbers[..]);
        let Some(frame) = self.frames.last_mut().filter(|frame| bytes > Self::ROOMY && frame.first < self.nodes.len())
        else {
            return;
        };
        let keep = 1 << frame.drops;
        if self.numbers.len() - frame.numbers > 16 * keep {
            frame.dropped = true;
            self.numbers.truncate(frame.numbers);
            self.nodes.truncate(frame.first + keep);
            self.nodes[frame.first..].iter_mut().for_each(|node| node.slot = 0);
            self.symbols.truncate(self.nodes[self.nodes.len() - 1].symbols.end);
        }
    }

    /// Whether the top frame's position is seen to be lower on the line too.
    ///
    /// A walk that enters a cycle goes round it for ever, so comparing with one earlier frame, at a depth that
    /// doubles, finds it soon enough (Brent), and needs no marks that a failure would leave behind.
    #[inline]
    pub fn repeats(&self) -> bool {
        let depth = self.frames.len() - 1;
        depth > 0 && self.symbols(self.frames[depth].node) == self.symbols(self.frames[(1 << depth.ilog2()) - 1].node)
    }

    /// The positions on the line, from the first.
    pub fn line(&self) -> impl ExactSizeIterator<Item = &[u64]> + DoubleEndedIterator {
        self.frames.iter().map(|frame| self.symbols(frame.node))
    }
}

//! Saying where in a game a failure happened.

use super::spelling::{Folds, Spelling};
use super::stack::Stack;
use crate::data::Item;
use crate::limits::{Cause, Fault, Result};
use crate::theory::interner::Interner;
use crate::theory::partizan::Store;

/// The positions shown at each end of a long line of play, and the characters shown of each.
const ENDS: usize = 4;
const CHARACTERS: usize = 120;

pub struct Trail<'a> {
    pub spelling: &'a Spelling,
    pub values: &'a Store,
}

impl Trail<'_> {
    /// The first cycle on a line that has one.
    pub fn cycle(&self, stack: &Stack) -> Result<Fault> {
        let (mut seen, mut start, mut len) = (Interner::default(), 0, 0);
        for (depth, symbols) in stack.line().enumerate() {
            if let Some(earlier) = seen.find(symbols) {
                (start, len) = (earlier as usize, depth - earlier as usize);
                break;
            }
            seen.add(symbols)?;
        }
        let line = self.line(&ends(stack.line().skip(start).take(len + 1)));
        let moves = if len == 1 { "1 move".into() } else { format!("{len} moves") };
        Ok(Fault::invalid(format!("play can go on for ever, round a cycle of {moves}: {line}")))
    }

    /// Adds the position at fault, or for a limit, where play was going.
    pub fn locate(&self, fault: Fault, stack: Stack) -> Fault {
        let (depth, mut ends) = (stack.frames.len(), ends(stack.line()));
        // Showing a position takes memory too.
        drop(stack);
        if matches!(fault.cause(), Cause::Memory | Cause::Timeout) && depth > 1 {
            return fault.at(format_args!("{} moves into the line of play {}", depth - 1, self.line(&ends)));
        }
        match ends.pop().flatten() {
            Some(symbols) if fault.cause() != Cause::Interrupted => self.at(fault, &symbols),
            _ => fault,
        }
    }

    pub fn at(&self, fault: Fault, symbols: &[u64]) -> Fault {
        fault.at(format_args!("at position {}", self.position(symbols)))
    }

    fn line(&self, positions: &[Option<Vec<u64>>]) -> String {
        let shown =
            |position: &Option<Vec<u64>>| position.as_ref().map_or("...".into(), |symbols| self.position(symbols));
        positions.iter().map(shown).collect::<Vec<_>>().join(" -> ")
    }

    fn position(&self, symbols: &[u64]) -> String {
        let ty = &self.spelling.ty;
        let value =
            self.spelling.with_flat(symbols, &mut Folds::default(), |flat| Item::new(ty, flat).value(self.values));
        let mut text = value.map_or("(too large to show)".into(), |value| value.shown(ty).to_string());
        if let Some((cut, _)) = text.char_indices().nth(CHARACTERS) {
            text.replace_range(cut.., "...");
        }
        text
    }
}

/// The first and last few positions, with `None` for those between.
fn ends<'a>(mut line: impl ExactSizeIterator<Item = &'a [u64]>) -> Vec<Option<Vec<u64>>> {
    let mut ends: Vec<_> = line.by_ref().take(ENDS).map(|symbols| Some(symbols.to_vec())).collect();
    if line.len() > ENDS + 1 {
        line.nth(line.len() - ENDS - 1);
        ends.push(None);
    }
    ends.extend(line.map(|symbols| Some(symbols.to_vec())));
    ends
}

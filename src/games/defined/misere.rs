//! Misère play of a game that splits: naming the parts for the solver of whole sums.

use super::search::Rows;
use super::spelling::Folds;
use crate::games::Caller;
use crate::limits::{Result, memory};
use crate::theory::impartial::{Measure, MisereSums, Splits};
use crate::theory::interner::Interner;

pub struct Misere {
    sums: MisereSums,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    symbols: Interner<u64>,
    /// Whether each has a move, once that is known.
    live: Vec<Option<bool>>,
}

impl Misere {
    pub fn new(measure: Measure) -> Self {
        Self { sums: MisereSums::new(measure), parts: Parts::default() }
    }

    /// The number of a flat position, which must be known to lead to no cycle and to no failure of the rule.
    pub fn number(&mut self, rows: &Rows, rule: &str, position: &[u64]) -> Result<u64> {
        let part = self.parts.name(rows.spelling.symbols(position, &mut Folds::default())?)?;
        let mut caller = None;
        self.sums.solve(&[part], &rows.setup.watch, |part, splits| {
            let caller = match &mut caller {
                Some(caller) => caller,
                None => caller.insert(rows.setup.rules.caller(rule)?),
            };
            self.parts.list_moves(rows, &mut **caller, part, splits)
        })
    }
}

impl Parts {
    fn name(&mut self, symbols: &[u64]) -> Result<u32> {
        memory::reserve(&mut self.live, 1)?;
        let part = self.symbols.intern(symbols)?;
        self.live.resize(self.symbols.len(), None);
        Ok(part)
    }

    fn list_moves(&mut self, rows: &Rows, caller: &mut dyn Caller, part: u32, splits: &mut Splits) -> Result<()> {
        let (symbols, mut folds, mut part_folds) =
            (self.symbols.get(part).to_vec(), Folds::default(), Folds::default());
        let mut moves: Vec<Vec<u32>> = Vec::new();
        for leaves in rows.spelling.call(caller, &symbols, &mut folds)?.items() {
            let named = leaves.items().map(|leaf| self.name(rows.spelling.symbols(leaf.words, &mut part_folds)?));
            moves.push(named.collect::<Result<_>>()?);
        }
        for leaves in &mut moves {
            for &leaf in leaves.iter() {
                if self.live[leaf as usize].is_none() {
                    let moves = rows.spelling.call(caller, self.symbols.get(leaf), &mut folds)?;
                    self.live[leaf as usize] = Some(moves.len() > 0);
                }
            }
            leaves.retain(|&leaf| self.live[leaf as usize] == Some(true));
            leaves.sort_unstable();
        }
        moves.sort_unstable();
        moves.dedup();
        moves.iter().try_for_each(|leaves| splits.push(leaves))
    }
}

//! One thread's depth-first walk.
//!
//! Alone, a walker solves a position's options in the order of the rule. What it finds in the table was solved
//! without a failure, so skipping it changes nothing: the first failure met is the same whatever is already solved.

use parking_lot::RwLockReadGuard;
use smallvec::SmallVec;

use super::cell::BUSY;
use super::search::{Moves, Search, Valuation};
use super::spelling::Folds;
use super::stack::Stack;
use super::table::{CHUNK, Scratch, Table};
use crate::games::Caller;
use crate::limits::{Fault, Result, fail, memory};

pub type Guard<'a> = RwLockReadGuard<'a, Table>;

/// A measure of effort, in which looking up one option is 1.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub positions: u64,
    pub spent: u64,
    /// The part that went on waiting for another thread, or on doing its work again.
    pub wasted: u64,
    /// The length of the line of play at the time of the report.
    pub depth: u64,
}

/// The effort that a position takes besides its options, and the effort between two reports.
const PER_POSITION: u64 = 24;
const PER_REPORT: u64 = if cfg!(test) { 1 << 6 } else { 1 << 14 };

/// Hears of the effort since it last did, and says whether to go on.
pub type Pace<'a> = &'a mut dyn FnMut(Effort) -> Result<bool>;

pub struct Walker<'a> {
    search: &'a Search,
    /// Whether other walkers are at the same work, and heed `BUSY`.
    in_team: bool,
    callers: SmallVec<[Box<dyn Caller + 'a>; 2]>,
    valuation: Valuation,
    stack: Stack,
    scratch: Scratch,
    /// The position in hand, which the rule's answer may point into, and the parts that its moves leave.
    position: (Vec<u64>, Folds),
    parts: (Vec<u64>, Folds),
    effort: Effort,
}

enum Walk {
    Done(u32),
    Stopped,
    Cycle,
}

impl<'a> Walker<'a> {
    pub fn new(search: &'a Search, in_team: bool) -> Result<Self> {
        let callers = search.goal.rules.iter().map(|rule| search.rows.setup.rules.caller(rule.name));
        Ok(Self {
            search,
            in_team,
            callers: callers.collect::<Result<_>>()?,
            valuation: (search.goal.valuation)(),
            stack: Stack::default(),
            scratch: Scratch::default(),
            position: Default::default(),
            parts: Default::default(),
            effort: Effort::default(),
        })
    }

    /// Solves a position unless it reads as less than `unless_below`. Gives `None` if `pace` says to stop.
    #[inline]
    pub fn solve(
        &mut self,
        table: &mut Guard<'_>,
        symbols: &[u64],
        unless_below: u32,
        pace: Pace<'_>,
    ) -> Result<Option<u32>> {
        let known = table.get(symbols, &mut self.scratch);
        if known < unless_below {
            self.effort.spent += 1;
            return Ok(self.report(table, pace)?.then_some(known));
        }
        match self.walk(table, symbols, pace) {
            Ok(Walk::Done(number)) => Ok(Some(number)),
            Ok(Walk::Stopped) => Ok(None),
            Ok(Walk::Cycle) => Err(self.search.rows.trail().cycle(&self.stack)?),
            Err(fault) => Err(self.locate(fault)),
        }
    }

    #[cold]
    fn locate(&mut self, fault: Fault) -> Fault {
        self.search.rows.trail().locate(fault, std::mem::take(&mut self.stack))
    }

    fn walk(&mut self, table: &mut Guard<'_>, symbols: &[u64], pace: Pace<'_>) -> Result<Walk> {
        self.stack.reset(symbols)?;
        let mut next = Some((0, 0));
        loop {
            if let Some((node, drops)) = next {
                self.stack.open(node, drops)?;
                if self.stack.repeats() {
                    return Ok(Walk::Cycle);
                }
                if !self.report(table, pace)? {
                    return Ok(Walk::Stopped);
                }
                self.list_moves(table, node)?;
            }
            next = self.next_unsolved(table)?.map(|node| (node, 0));
            if next.is_none() {
                next = self.finish(table)?;
                if next.is_none() && self.stack.frames.is_empty() {
                    return Ok(Walk::Done(self.stack.numbers[0]));
                }
            }
        }
    }

    #[inline]
    fn report(&mut self, table: &mut Guard<'_>, pace: Pace<'_>) -> Result<bool> {
        // Another thread may be waiting to grow the table.
        RwLockReadGuard::bump(table);
        if self.effort.spent < PER_REPORT {
            Ok(true)
        } else {
            pace(Effort { depth: self.stack.frames.len() as u64, ..std::mem::take(&mut self.effort) })
        }
    }

    /// Fills the top frame. For each rule: the number of its moves that split, the number of positions that they all
    /// leave, how many each leaves, and those positions' numbers.
    fn list_moves(&mut self, table: &mut Guard<'_>, node: usize) -> Result<()> {
        let is_duplicate = self.in_team && !self.lower(table, node, BUSY)?;
        let Self { search, stack, position: (symbols, folds), parts: (parts, part_folds), .. } = self;
        let (spelling, decisive, before) = (&search.rows.spelling, search.goal.decisive, stack.numbers.len());
        symbols.clear();
        symbols.extend_from_slice(stack.symbols(node));
        for (rule, caller) in search.goal.rules.iter().zip(&mut self.callers) {
            let moves = spelling.call(&mut **caller, symbols, folds)?;
            let (header, splits) = (stack.numbers.len(), if rule.splits { moves.len() } else { 0 });
            memory::reserve(&mut stack.numbers, 2 + splits)?;
            stack.numbers.extend([0, 0]);
            let (words, count) = if rule.splits {
                let moves = moves.body().as_chunks::<2>().0;
                let count = moves.iter().map(|leaves| leaves[1] as usize).fold(0, usize::saturating_add);
                stack.numbers.extend(moves.iter().map(|leaves| leaves[1] as u32));
                let len = count.saturating_mul(spelling.width);
                memory::reserve(parts, len.saturating_sub(parts.len()))?;
                parts.resize(parts.len().max(len), 0);
                join(moves.iter().map(|leaves| spelling.listed(leaves)), parts);
                (&parts[..len], count)
            } else {
                (spelling.listed(moves.words), moves.len())
            };
            if count.max(splits) >= BUSY as usize {
                fail!("`{}` gives more than {BUSY} positions", rule.name);
            }
            let batch = spelling.batch(words, count, part_folds)?;
            let start = stack.numbers.len();
            memory::reserve(&mut stack.numbers, count)?;
            for first in (0..count).step_by(CHUNK) {
                stack.numbers.resize(start + count.min(first + CHUNK), 0);
                let numbers = &mut stack.numbers[start + first..];
                let all_solved = table.read(&batch, first, numbers, &mut self.scratch);
                let decided = decisive.and_then(|decisive| numbers.iter().position(|&number| number == decisive));
                stack.numbers.truncate(decided.map_or(usize::MAX, |place| start + first + place + 1));
                if !all_solved {
                    for slot in start + first..stack.numbers.len() {
                        if stack.numbers[slot] >= BUSY {
                            stack.add_node(batch.get(slot - start), slot)?;
                        }
                    }
                }
                if decided.is_some() {
                    break;
                }
            }
            let listed = stack.numbers.len() - start;
            stack.numbers[header..][..2].copy_from_slice(&[splits as u32, listed as u32]);
        }
        let spent = PER_POSITION + (stack.numbers.len() - before + symbols.len()) as u64;
        self.effort.positions += 1;
        self.effort.spent += spent;
        self.effort.wasted += if is_duplicate { spent } else { 0 };
        stack.trim();
        Ok(())
    }

    /// Takes in the top frame's options that have been solved since it was filled, up to the first that has not.
    #[inline]
    fn next_unsolved(&mut self, table: &Table) -> Result<Option<usize>> {
        let top = self.stack.frames.len() - 1;
        while let node = self.stack.frames[top].next
            && node < self.stack.nodes.len()
        {
            self.stack.frames[top].next += 1;
            let mut number = table.get(self.stack.symbols(node), &mut self.scratch);
            if number == BUSY && self.in_team {
                let Stack { frames, nodes, .. } = &mut self.stack;
                // Where one option can decide the position, the later ones may not be part of the game at all.
                if node < frames[top].put_off && node + 1 < nodes.len() && self.search.goal.decisive.is_none() {
                    frames[top].put_off = frames[top].put_off.min(nodes.len());
                    memory::reserve(nodes, 1)?;
                    nodes.push(nodes[node].clone());
                    continue;
                }
                number = self.wait_for(table, node);
            }
            if number >= BUSY {
                return Ok(Some(node));
            }
            self.deliver(node, number);
        }
        Ok(None)
    }

    /// Waits about as long as listing the top frame's moves took. After that it is better to go and help.
    fn wait_for(&mut self, table: &Table, node: usize) -> u32 {
        let options = self.stack.numbers.len() - self.stack.frames.last().map_or(0, |frame| frame.numbers);
        for _ in 0..8 + options / 4 {
            std::hint::spin_loop();
            self.effort.spent += 8;
            self.effort.wasted += 8;
            let number = table.get(self.stack.symbols(node), &mut self.scratch);
            if number != BUSY {
                return number;
            }
        }
        BUSY
    }

    /// Hands a node's number to the top frame, which wants it.
    #[inline]
    fn deliver(&mut self, node: usize, number: u32) {
        let Stack { frames, nodes, numbers, .. } = &mut self.stack;
        numbers[nodes[node].slot] = number;
        if let Some(frame) = frames.last_mut().filter(|_| self.search.goal.decisive == Some(number)) {
            frame.next = nodes.len();
        }
    }

    /// Closes the top frame, whose nodes are solved. If its moves were dropped, gives what to open it with again.
    #[inline]
    fn finish(&mut self, table: &mut Guard<'_>) -> Result<Option<(usize, u8)>> {
        let frame = &self.stack.frames[self.stack.frames.len() - 1];
        let (node, mut listed) = (frame.node, &self.stack.numbers[frame.numbers..]);
        if frame.dropped {
            let drops = frame.drops + 1;
            self.stack.close();
            return Ok(Some((node, drops)));
        }
        let mut moves = [Moves::default(); 2];
        for moves in &mut moves[..self.callers.len()] {
            let (sizes, rest) = listed[2..].split_at(listed[0] as usize);
            let (numbers, rest) = rest.split_at(listed[1] as usize);
            (*moves, listed) = (Moves { sizes, numbers }, rest);
        }
        let number = (self.valuation)(moves)?;
        if number >= BUSY.into() {
            fail!("the game has more than {BUSY} positions");
        }
        self.lower(table, node, number as u32)?;
        self.stack.close();
        self.deliver(node, number as u32);
        Ok(None)
    }

    #[inline]
    fn lower(&mut self, table: &mut Guard<'_>, node: usize, number: u32) -> Result<bool> {
        loop {
            if let Some(first) = table.lower(self.stack.symbols(node), number, &mut self.scratch) {
                return Ok(first);
            }
            let lock = RwLockReadGuard::rwlock(table);
            RwLockReadGuard::unlocked(table, || lock.write().grow(&self.scratch))?;
        }
    }
}

/// Writes slices end to end. Most moves leave two parts, and those sizes are copied without a call.
#[inline]
fn join<'a>(slices: impl Iterator<Item = &'a [u64]>, mut out: &mut [u64]) {
    for slice in slices {
        let (now, later) = out.split_at_mut(slice.len());
        match slice.len() {
            2 => now[..2].copy_from_slice(&slice[..2]),
            4 => now[..4].copy_from_slice(&slice[..4]),
            _ => now.iter_mut().zip(slice).for_each(|(word, &own)| *word = own),
        }
        out = later;
    }
}

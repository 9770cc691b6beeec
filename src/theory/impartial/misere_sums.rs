//! Misère play of games that split. No number of a part decides a sum, so whole multisets of parts are solved.

use super::{Judge, Measure, Play};
use crate::limits::{Result, Watch, memory};
use crate::theory::{interner::Interner, ragged::Ragged};

/// The moves of one part: for each, the parts that it leaves. Leaving out parts that have no move changes no answer,
/// and saves much work.
pub type Splits = Ragged<u32>;

/// One measure of sums of parts in misère play. Parts are small numbers of the game's choosing, and no part may
/// lead back to itself.
#[derive(Debug)]
pub struct MisereSums {
    judge: Judge,
    /// By part, once it has been met.
    splits: Vec<Option<Splits>>,
    /// Solved sums, each sorted, and their numbers.
    sums: Interner<u32>,
    numbers: Vec<u32>,
}

/// A sum whose options are being solved.
struct Frame {
    /// Where its parts, and the numbers of its options so far, start on their stacks.
    parts: usize,
    options: usize,
    /// The next move: in which of its parts, and which of that part's moves.
    place: usize,
    choice: usize,
}

impl MisereSums {
    pub fn new(measure: Measure) -> Self {
        Self { judge: Judge::new(measure, Play::Misere), splits: vec![], sums: Interner::default(), numbers: vec![] }
    }

    /// The number of the sum of `parts`. `moves` lists the moves of a part, and is asked once for each.
    pub fn solve(
        &mut self,
        parts: &[u32],
        watch: &Watch,
        mut moves: impl FnMut(u32, &mut Splits) -> Result<()>,
    ) -> Result<u64> {
        let (mut stack, mut options) = (parts.to_vec(), Vec::<u32>::new());
        stack.sort_unstable();
        if let Some(known) = self.sums.find(&stack) {
            return Ok(self.numbers[known as usize].into());
        }
        let mut frames = vec![Frame { parts: 0, options: 0, place: 0, choice: 0 }];
        let (mut option, mut work) = (Vec::new(), 0);
        while let Some(frame) = frames.last_mut() {
            let sum = &stack[frame.parts..];
            work += 1 + sum.len();
            if work >= 1 << 16 {
                work = 0;
                watch.check()?;
            }
            let settled = self.judge.measure() == Measure::Lost && options[frame.options..].last() == Some(&1);
            let number = if let Some(&part) = sum.get(frame.place).filter(|_| !settled) {
                let splits = self.splits_of(part, &mut moves)?;
                if frame.choice == splits.len() {
                    // Equal parts have the same moves.
                    frame.place += sum[frame.place..].iter().take_while(|&&next| next == part).count();
                    frame.choice = 0;
                    continue;
                }
                let leaves = splits.get(frame.choice);
                frame.choice += 1;
                option.clear();
                option.extend(sum[..frame.place].iter().chain(leaves).chain(&sum[frame.place + 1..]));
                option.sort_unstable();
                let Some(known) = self.sums.find(&option) else {
                    memory::reserve(&mut frames, 1)?;
                    memory::reserve(&mut stack, option.len())?;
                    frames.push(Frame { parts: stack.len(), options: options.len(), place: 0, choice: 0 });
                    stack.extend_from_slice(&option);
                    continue;
                };
                self.numbers[known as usize]
            } else {
                let number = self.judge.number(options.drain(frame.options..).map(u64::from)) as u32;
                memory::reserve(&mut self.numbers, 1)?;
                self.sums.add(sum)?;
                self.numbers.push(number);
                stack.truncate(frame.parts);
                frames.pop();
                number
            };
            memory::reserve(&mut options, 1)?;
            options.push(number);
        }
        Ok(options[0].into())
    }

    /// The memory that the solved sums fill.
    pub fn bytes(&self) -> usize {
        self.sums.bytes() + size_of_val(&self.numbers[..])
    }

    fn splits_of(&mut self, part: u32, moves: &mut impl FnMut(u32, &mut Splits) -> Result<()>) -> Result<&Splits> {
        let more = (part as usize + 1).saturating_sub(self.splits.len());
        memory::reserve(&mut self.splits, more)?;
        self.splits.extend(std::iter::repeat_with(|| None).take(more));
        match &mut self.splits[part as usize] {
            Some(splits) => Ok(splits),
            unmet => {
                let mut splits = Splits::default();
                moves(part, &mut splits)?;
                Ok(unmet.insert(splits))
            }
        }
    }
}

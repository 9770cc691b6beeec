//! The Grundy value of a lone head at each place: the mex, over the sets that may turn with it, of their xors.

use super::{Sets, Turns, sums::Sums};
use crate::limits::{Result, Watch, fail, memory};
use crate::theory::impartial::{Judge, Measure, Play};

pub fn place_values(turns: &Turns, length: usize, watch: &Watch) -> Result<Vec<u64>> {
    if let Sets::Sized { most, .. } = turns.sets {
        memory::afford(Sums::expected_bytes(length.min(turns.window), most) as u64)?;
    }
    let mut values = Vec::new();
    memory::reserve(&mut values, length)?;
    let mut judge = Judge::new(Measure::Grundy, Play::Normal);
    let mut sums = None;
    for place in 0..length {
        watch.progress(place as u64, length as u64)?;
        let reach = turns.within_reach(place);
        let value = match turns.sets {
            // The options depend only on the values within reach, so a window like an earlier one has its answer.
            Sets::Sized { .. }
                if reach.start >= turns.window
                    && values[reach.clone()] == values[reach.start - turns.window..place - turns.window] =>
            {
                values[place - turns.window]
            }
            Sets::Sized { least, most } => {
                if reach.start > 0 {
                    sums = None;
                }
                let new = if sums.is_some() { place - 1..place } else { reach };
                let sums = sums.get_or_insert_with(|| Sums::new(most, least == most));
                values[new].iter().try_for_each(|&value| sums.push(value, watch))?;
                sums.mex()
            }
            // The options form a subspace, whose mex is a power of two. So they are all the numbers made of some bits.
            Sets::Any => match values[reach].iter().fold(0u64, |bits, value| bits | value).trailing_ones() {
                63.. => fail!("overflow: a head at place {place} is worth 2**63; use a `length` or `window` up to 63"),
                bit => 1 << bit,
            },
            _ => {
                turns.each_sum(place, &values, watch, |option| judge.see(option))?;
                judge.verdict()
            }
        };
        values.push(value);
    }
    Ok(values)
}

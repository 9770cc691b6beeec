//! Octal games.

use std::ops::Range;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};

use super::impartial_columns::{GRUNDY, LOST, PLAY, heap_of, play_of};
use super::{Column, Columns, Declaration, Estimate, Fact, Fallback, Kind, Open, Param, Params, Reader, Setup, Solve};
use crate::data::{Item, Out, Type, Value};
use crate::limits::{Result, fail};
use crate::theory::impartial::{Measure, MisereSums, Play};
use crate::theory::numbers::partition_count;
use crate::theory::octal::{Code, Rules, Sequence, growth_to};

pub static OCTAL: Declaration = Declaration {
    name: "octal",
    about: "A move takes counters from one heap and may split the rest. Digit k of `code` says what may be left after \
            taking k counters: it is the sum of 1 for nothing, 2 for one heap and 4 for two heaps. Kayles is \
            `\"0.77\"`, and Grundy's game is `\"4.0\"` with `unequal`. Misère play is solved over whole collections \
            of heaps. Rows are the single heaps from 0 to `upto`.",
    params: &[
        Param {
            name: "code",
            about: "The octal code. The digit before the point is 0, or 4 if a heap may be split without taking any.",
            kind: Kind::Other { label: "an octal code such as \"0.77\"", depth: 0, normal: normal_code },
            fallback: Fallback::Required,
        },
        Param {
            name: "upto",
            about: "The largest heap.",
            kind: Kind::Int(0, i64::MAX - 1),
            fallback: Fallback::Required,
        },
        Param {
            name: "unequal",
            about: "Whether a split into two equal heaps is forbidden.",
            kind: Kind::Bool,
            fallback: Fallback::Bool(false),
        },
        PLAY,
    ],
    rules: &[],
    columns: &[Column::new("heap", "The number of counters.", |_| Type::Int), LOST, GRUNDY],
    facts: &[
        Fact {
            name: "period",
            about: "The least period of the Grundy values, if those up to `upto` prove it by the Guy-Smith theorem. \
                    Otherwise `None`, as it always is with `unequal` or in misère play.",
            ty: |_| Type::optional(Type::Int),
        },
        Fact {
            name: "preperiod",
            about: "The first heap of the periodic part, or `None` if `period` is.",
            ty: |_| Type::optional(Type::Int),
        },
    ],
    open: Open::Nothing,
    position: |_| Type::Int,
    example: r#"
[params]
upto = 1000

[grid]
code = ["0.77", "0.07", "0.6"]     # Kayles, Dawson's Kayles and Officers

[stats]
period = "period"                  # None until the values prove one
largest = "rows.max(grundy)"
losing = "rows.count(where=lost)"
"#,
    check: |_| Ok(()),
    lane: None,
    shares: |_, _| false,
    estimate,
    start,
};

/// What the columns after `heap` measure.
const MEASURES: [Measure; 2] = [Measure::Lost, Measure::Grundy];
/// How long a survey solves before it judges the rest.
const SURVEY: Duration = Duration::from_millis(500);

fn normal_code(value: &Value) -> Result<Value, String> {
    let text = match (value.text(), value.fraction()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(number)) => decimal(number.numerator(), number.denominator()).unwrap_or_else(|| number.to_string()),
        _ => return Err(format!("`code` must be an octal code such as \"0.77\", not {value}")),
    };
    let code: Code = text.parse().map_err(|why| format!("`code` cannot be {text:?}: {why}"))?;
    Ok(code.to_string().as_str().into())
}

/// The digits of a fraction that is not negative, if they end.
fn decimal(numerator: i64, denominator: i64) -> Option<String> {
    let (numerator, denominator) = (u128::try_from(numerator).ok()?, denominator as u128);
    let (mut text, mut rest) = (format!("{}.", numerator / denominator), numerator % denominator);
    while rest > 0 && text.len() < 100 {
        text += &(10 * rest / denominator).to_string();
        rest = 10 * rest % denominator;
    }
    (rest == 0).then_some(text)
}

fn rules_of(params: &Params) -> Rules {
    Rules::new(&params.text("code").parse().expect("a checked code"), params.bool("unequal"))
}

fn estimate(lanes: &[Params], wanted: Columns) -> Estimate {
    let (params, rules) = (&lanes[0], rules_of(&lanes[0]));
    let (rows, splits) = (params.int("upto") as f64 + 1.0, rules.split_takes().len() as f64);
    let solved_rows = if wanted.has(1) || wanted.has(2) { rows } else { 0.0 };
    let (bytes, nanos, is_least) = if play_of(params) == Play::Misere {
        // How many collections of heaps are met depends on the code; at most all those of `upto` counters or fewer.
        let sums = if splits > 0.0 { partition_count((solved_rows / 2.0).min(100.0) as u32) } else { 0.0 };
        (180.0 * solved_rows, 200.0 * solved_rows * (1.0 + sums), splits > 0.0 && solved_rows > 0.0)
    } else {
        // A proved period may end the solve at any time.
        let certain = if rules.is_unequal() { solved_rows } else { solved_rows.min(65536.0) };
        (Sequence::BYTES_PER_HEAP * certain, rows * (20.0 + 400.0 * splits), !rules.is_unequal() && rows > 1e6)
    };
    Estimate { rows: Some(rows), bytes, nanos, is_least }
}

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let (params, rules) = (&setup.lanes[0], rules_of(&setup.lanes[0]));
    let solver = match play_of(params) {
        Play::Normal => Solver::Normal(Box::new(RwLock::new(Sequence::new(rules)))),
        Play::Misere => Solver::Misere(rules, Box::new(MEASURES.map(|measure| Mutex::new(MisereSums::new(measure))))),
    };
    Ok(Box::new(Octal { upto: params.int("upto") as u64, solver, setup }))
}

struct Octal {
    upto: u64,
    solver: Solver,
    setup: Setup,
}

enum Solver {
    Normal(Box<RwLock<Sequence>>),
    /// A solver for each of `MEASURES`.
    Misere(Rules, Box<[Mutex<MisereSums>; 2]>),
}

impl Octal {
    /// Writes a column of the heaps from `first` on, solving them if need be.
    fn fill(&self, column: usize, first: u64, words: &mut [u64]) -> Result<()> {
        let watch = &self.setup.watch;
        let Some(measure) = column.checked_sub(1) else {
            words.iter_mut().zip(first..).for_each(|(word, heap)| *word = heap);
            return Ok(());
        };
        match &self.solver {
            Solver::Normal(sequence) => {
                let last = (first + words.len() as u64).saturating_sub(1);
                if !sequence.read().knows(last) {
                    sequence.write().extend(last, watch)?;
                }
                sequence.read().copy(first, words);
                if MEASURES[measure] == Measure::Lost {
                    words.iter_mut().for_each(|word| *word = (*word == 0).into());
                }
            }
            Solver::Misere(rules, sums) => {
                let mut sums = sums[measure].lock();
                for (word, heap) in words.iter_mut().zip(first..) {
                    *word = misere(rules, &mut sums, heap, &self.setup)?;
                }
            }
        }
        Ok(())
    }

    /// Looks a while for a period. Where none shows early, none is likely.
    fn survey_sequence(&self, sequence: &mut Sequence) -> Result<f64> {
        let (began, mut last) = (Instant::now(), 0);
        while !sequence.knows(self.upto) && began.elapsed() < SURVEY {
            last = self.upto.min(last + last / 8 + 1024);
            sequence.extend(last, &self.setup.watch)?;
        }
        Ok(if sequence.knows(self.upto) { 0.0 } else { Sequence::BYTES_PER_HEAP * (self.upto - last) as f64 })
    }

    /// Solves the small heaps, and judges the rest by them.
    fn survey_sums(&self, rules: &Rules, sums: &mut MisereSums) -> Result<f64> {
        let (began, mut sizes) = (Instant::now(), Vec::new());
        for heap in (0..=self.upto).take_while(|&heap| heap < 8 || began.elapsed() < SURVEY) {
            misere(rules, sums, heap, &self.setup)?;
            sizes.push(sums.bytes() as f64);
        }
        Ok(growth_to(self.upto, &sizes))
    }
}

fn misere(rules: &Rules, sums: &mut MisereSums, heap: u64, setup: &Setup) -> Result<u64> {
    let Ok(heap) = u32::try_from(heap) else { fail!("misère play is solved for heaps below 2**32, not {heap}") };
    let can_move = |&heap: &usize| rules.moves(heap).next().is_some();
    sums.solve(&[heap], &setup.watch, |heap, splits| {
        rules.moves(heap as usize).try_for_each(|left| {
            let live: smallvec::SmallVec<[u32; 2]> =
                left.into_iter().filter(can_move).map(|heap| heap as u32).collect();
            splits.push(&live)
        })
    })
}

impl Solve for Octal {
    fn rows(&self) -> Result<u64> {
        Ok(self.upto + 1)
    }

    fn prepare(&self, column: usize) -> Result<()> {
        match self.solver {
            Solver::Misere(..) if column > 0 => (0..=self.upto).try_for_each(|heap| {
                self.fill(column, heap, &mut [0])?;
                if heap < 1024 || heap % 1024 == 0 { self.setup.watch.progress(heap, self.upto) } else { Ok(()) }
            }),
            _ => self.fill(column, self.upto, &mut [0]),
        }
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, rows: Range<u64>, out: &mut Out<'_>| {
            self.fill(column, rows.start, out.take((rows.end - rows.start) as usize))
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        let heap = heap_of(position)?;
        self.fill(column, heap, out.take(1))
    }

    fn fact(&self, _lane: usize, fact: usize, out: &mut Out<'_>) -> Result<()> {
        let proved = match &self.solver {
            Solver::Normal(sequence) => sequence.write().period(self.upto, &self.setup.watch)?,
            Solver::Misere(..) => None,
        };
        out.optional(proved, 1, |out, proved| out.int([proved.period, proved.preperiod][fact] as i64));
        Ok(())
    }

    fn survey(&mut self, facts_are_read: bool) -> Result<Option<f64>> {
        let mut wanted = (0..MEASURES.len()).filter(|measure| self.setup.wanted.has(measure + 1));
        match &self.solver {
            Solver::Normal(_) if !facts_are_read && wanted.next().is_none() => Ok(0.0),
            Solver::Normal(sequence) => self.survey_sequence(&mut sequence.write()),
            Solver::Misere(rules, sums) => {
                wanted.map(|measure| self.survey_sums(rules, &mut sums[measure].lock())).sum()
            }
        }
        .map(Some)
    }
}

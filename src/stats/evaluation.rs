//! Decides which aggregates share a pass, and answers what expressions ask of the game.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::layout::{Job, Layout};
use super::pass;
use super::worker::Worker;
use crate::data::{Held, Item, Out, Packed, Token};
use crate::expr::{Context, Host, Program, Slot};
use crate::games::{Columns, Solve};
use crate::limits::{Result, fail};

/// What a family of cells asks about.
pub trait Subject: Sync {
    fn solve(&self) -> Result<&dyn Solve>;

    /// Fails if the rows are estimated not to fit.
    fn admit_rows(&self) -> Result<()> {
        Ok(())
    }

    fn lane(&self, _member: usize) -> usize {
        0
    }

    /// Whether a column differs between lanes.
    fn by_lane(&self, _column: usize) -> bool {
        false
    }

    /// A solve of a member's cell with some parameters changed.
    fn variant(&self, _member: usize, _changes: &[(u32, Packed)]) -> Result<Box<dyn Solve>> {
        fail!("there is no game here")
    }
}

pub struct Evaluation<'a> {
    pub(super) family: &'a [Context],
    pub(super) subject: &'a dyn Subject,
    prepared: Vec<OnceLock<Result<()>>>,
    rows: OnceLock<Result<u64>>,
    /// Aggregates that read variables, by aggregate, member and the variables' values.
    answers: RwLock<HashMap<Vec<u64>, Arc<Held>>>,
    /// By lane and changes.
    variants: RwLock<foldhash::HashMap<Packed, Arc<dyn Solve>>>,
}

/// Every aggregate that computing `slots` and `aggregates` could run, each with its slot if it has one.
fn reach(
    program: &Program,
    is_known: impl Fn(u32) -> bool,
    slots: &[u32],
    aggregates: &[u32],
) -> Vec<(u32, Option<u32>)> {
    let mut waiting: Vec<_> = slots.iter().map(|&slot| (program.slots[slot as usize].0, Some(slot))).collect();
    waiting.extend(aggregates.iter().map(|&aggregate| (Slot::Aggregate(aggregate), None)));
    let (mut seen, mut found) = (Vec::new(), Vec::new());
    while let Some((piece, slot)) = waiting.pop() {
        if slot.is_some_and(&is_known) || seen.contains(&piece) {
            continue;
        }
        seen.push(piece);
        let mut enter = |kernel| {
            let uses = &program.kernel(kernel).ir.uses;
            waiting.extend(uses.slots.iter().map(|&slot| (program.slots[slot as usize].0, Some(slot))));
            waiting.extend(uses.aggregates.iter().map(|&aggregate| (Slot::Aggregate(aggregate), None)));
        };
        match piece {
            Slot::Kernel(kernel) | Slot::Attempt { kernel, .. } => enter(kernel),
            Slot::Aggregate(aggregate) => {
                found.push((aggregate, slot));
                program.aggregates[aggregate as usize].kernels().for_each(enter);
            }
            Slot::Fact(_) => {}
        }
    }
    found
}

fn columns_of(program: &Program, aggregate: u32) -> impl Iterator<Item = usize> {
    let kernels = program.aggregates[aggregate as usize].kernels();
    kernels.flat_map(|kernel| program.kernel(kernel).ir.uses.columns.iter().map(|&column| column as usize))
}

/// The columns that computing `slots` could read, or `None` if it reads no rows.
pub fn columns_read(program: &Program, is_known: impl Fn(u32) -> bool, slots: &[u32]) -> Option<Columns> {
    let aggregates = reach(program, is_known, slots, &[]);
    let columns: Vec<usize> = aggregates.iter().flat_map(|found| columns_of(program, found.0)).collect();
    (!aggregates.is_empty()).then(|| Columns::of(&columns))
}

impl<'a> Evaluation<'a> {
    pub fn new(family: &'a [Context], subject: &'a dyn Subject) -> Self {
        let prepared = vec![OnceLock::new(); family[0].program.columns.len()];
        Self {
            family,
            subject,
            prepared,
            rows: OnceLock::new(),
            answers: RwLock::default(),
            variants: RwLock::default(),
        }
    }

    pub(super) fn program(&self) -> &'a Program {
        &self.family[0].program
    }

    /// Runs, in as few passes as their dependencies allow, the aggregates that each member's slots are sure to read.
    /// One that is read only on some branch gets its own pass, if that branch is taken.
    pub fn anticipate(&self, wanted: &[(usize, u32)]) {
        let mut certain = Vec::new();
        wanted.iter().for_each(|&(member, slot)| self.certain(member, slot, &mut certain));
        self.run_all(certain);
    }

    fn certain(&self, member: usize, slot: u32, found: &mut Vec<(Job, u32)>) {
        let (mut waiting, mut seen) = (vec![slot], BTreeSet::new());
        while let Some(slot) = waiting.pop() {
            match self.program().slots[slot as usize].0 {
                _ if self.family[member].is_known(slot) => {}
                Slot::Aggregate(aggregate) => found.push((Job { aggregate, member }, slot)),
                Slot::Kernel(kernel) if seen.insert(slot) => {
                    waiting.extend(self.program().kernel(kernel).certain_slots.iter())
                }
                _ => {}
            }
        }
    }

    /// The aggregates under a job's row expressions.
    fn beneath(&self, job: Job) -> Vec<(u32, Option<u32>)> {
        let (program, context) = (self.program(), &self.family[job.member]);
        let uses = program.aggregates[job.aggregate as usize].kernels().map(|kernel| &program.kernel(kernel).ir.uses);
        uses.flat_map(|uses| reach(program, |slot| context.is_known(slot), &uses.slots, &uses.aggregates)).collect()
    }

    /// The jobs beneath one that have a slot to fill.
    fn prerequisites(&self, job: Job) -> impl Iterator<Item = (Job, u32)> {
        self.beneath(job).into_iter().filter_map(move |(aggregate, slot)| Some((Job { aggregate, ..job }, slot?)))
    }

    /// Fills the slots of jobs. What their rows may read goes first, so that no worker has to stop for it.
    fn run_all(&self, mut jobs: Vec<(Job, u32)>) {
        while !jobs.is_empty() {
            let (mut ready, mut later) = (Vec::new(), Vec::new());
            for (job, slot) in jobs {
                let reads = &self.program().slots[slot as usize].1.uses.params;
                let job = Job { member: self.family[job.member].first_alike(self.family, reads), ..job };
                if self.family[job.member].is_known(slot) {
                    continue;
                }
                let first = later.len();
                later.extend(self.prerequisites(job));
                if later.len() > first { later.push((job, slot)) } else { ready.push((job, slot)) }
            }
            for list in [&mut ready, &mut later] {
                list.sort_unstable();
                list.dedup();
            }
            let results = self.run(&ready.iter().map(|entry| entry.0).collect::<Vec<_>>(), &[]);
            ready
                .iter()
                .zip(results)
                .for_each(|((job, slot), result)| self.family[job.member].set(*slot, result.map(Arc::new)));
            jobs = later;
        }
    }

    fn run(&self, jobs: &[Job], captured: &[u64]) -> Vec<Result<Held>> {
        let checks: Vec<Result<u64>> = jobs.iter().map(|&job| self.prepare(job)).collect();
        let sound: Vec<Job> =
            jobs.iter().zip(&checks).filter(|(_, check)| check.is_ok()).map(|(job, _)| *job).collect();
        let rows = checks.iter().flatten().next().copied().unwrap_or(0);
        let mut results = pass::run(self, &sound, captured, rows).into_iter();
        checks.into_iter().filter_map(|check| check.map_or_else(|fault| Some(Err(fault)), |_| results.next())).collect()
    }

    /// Solves the columns that a job reads, and gives the number of rows.
    fn prepare(&self, job: Job) -> Result<u64> {
        fn once<T: Clone>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> T {
            // No lock is held while it is computed, since the work may use rayon.
            cell.get().cloned().unwrap_or_else(|| {
                let value = compute();
                cell.get_or_init(|| value).clone()
            })
        }
        let solve = self.subject.solve()?;
        let rows = once(&self.rows, || self.subject.admit_rows().and_then(|()| solve.rows()))?;
        let prepare = |column: usize| {
            once(&self.prepared[column], || {
                self.family[0].watch.begin_stage(0.6);
                solve.prepare(column)
            })
        };
        // Workers may run these, and only one thread may prepare. Their faults come up again if they are reached.
        self.beneath(job)
            .iter()
            .flat_map(|found| columns_of(self.program(), found.0))
            .for_each(|column| drop(prepare(column)));
        columns_of(self.program(), job.aggregate).try_for_each(prepare)?;
        Ok(rows)
    }

    /// Evaluates a kernel on each of some ascending rows in turn, going on past faults.
    pub fn each_row(
        &self,
        member: usize,
        kernel: u32,
        captured: &[u64],
        rows: &[u64],
        mut visit: impl FnMut(u64, Result<Item<'_>>) -> Result<()>,
    ) -> Result<()> {
        let mut layout = Layout::default();
        let feed = layout.feed(self, kernel, member, None);
        let mut worker = Worker::new(self, &layout, captured)?;
        let ty = &self.program().kernel(kernel).ir.ty;
        // A batch spans the gaps between rows that lie close together.
        for mut run in rows.chunk_by(|a, b| b - a <= 8 && a / 1024 == b / 1024) {
            let start = run[0];
            worker.begin(start..run[run.len() - 1] + 1);
            let picks: Vec<u32> = run.iter().map(|row| (row - start) as u32).collect();
            while !run.is_empty() {
                worker.evaluate_at(feed, Some(&picks[picks.len() - run.len()..]))?;
                let (words, count, fault) = worker.output(feed);
                for (place, &row) in run[..count].iter().enumerate() {
                    visit(row, Ok(Item::new(ty, &words[place * ty.width()..][..ty.width()])))?;
                }
                let Some((_, fault)) = fault else { break };
                visit(run[count], Err(fault.clone()))?;
                run = &run[count + 1..];
            }
        }
        Ok(())
    }
}

impl Host for Evaluation<'_> {
    fn aggregate(&self, context: &Context, aggregate: u32, captured: Item<'_>) -> Result<Arc<Held>> {
        let mut key = vec![aggregate.into(), context.member as u64];
        captured.fold_into(&mut key)?;
        if let Some(answer) = self.answers.read().get(&key) {
            return Ok(answer.clone());
        }
        let job = Job { aggregate, member: context.member };
        self.run_all(self.prerequisites(job).collect());
        let answer = Arc::new(self.run(&[job], captured.words).remove(0)?);
        self.answers.write().insert(key, answer.clone());
        Ok(answer)
    }

    fn fact(&self, context: &Context, fact: u32, out: &mut Out<'_>) -> Result<()> {
        self.subject.solve()?.fact(self.subject.lane(context.member), fact as usize, out)
    }

    fn at(
        &self,
        context: &Context,
        column: u32,
        position: Item<'_>,
        changes: &[(u32, Item<'_>)],
        out: &mut Out<'_>,
    ) -> Result<()> {
        let lane = self.subject.lane(context.member);
        if changes.is_empty() {
            return self.subject.solve()?.at(lane, position, column as usize, out);
        }
        let mut key = Packed::default();
        key.push(Token::List(lane));
        for (param, value) in changes {
            key.push(Token::Int((*param).into()));
            value.pack_into(&mut key, &context.values)?;
        }
        let known = self.variants.read().get(&key).cloned();
        let variant = match known {
            Some(variant) => variant,
            None => {
                let changes = changes.iter().map(|(param, value)| Ok((*param, value.packed(&context.values)?)));
                let variant = self.subject.variant(context.member, &changes.collect::<Result<Vec<_>>>()?)?;
                self.variants.write().entry(key).or_insert(variant.into()).clone()
            }
        };
        variant.at(0, position, column as usize, out)
    }
}

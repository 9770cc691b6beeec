//! Computes the missing statistics of cells that share one solve.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::data::{Held, Packed, Type, Value};
use crate::expr::Context;
use crate::games::{Columns, Params, Rules, Solve};
use crate::limits::{Cause, Fault, Result, Watch, memory};
use crate::plan::{Plan, Sheet};
use crate::stats::{Evaluation, Subject, columns_read};
use crate::theory::partizan::Store;

/// A finished cell: a value or a fault for each entry that it lacked.
pub struct Done {
    pub cell: usize,
    pub values: SmallVec<[(usize, Result<Packed>); 1]>,
}

impl Done {
    pub fn failed(sheet: &Sheet, cell: usize, fault: &Fault) -> Self {
        Self { cell, values: sheet.missing(cell).map(|entry| (entry, Err(fault.clone()))).collect() }
    }

    pub fn met(&self, cause: Cause) -> bool {
        self.values.iter().any(|value| value.1.as_ref().is_err_and(|fault| fault.cause() == cause))
    }
}

/// A bug that panics fails these cells, and no others.
pub fn compute(plan: &Plan, sheet: &Sheet, cells: &[usize], watch: &Arc<Watch>) -> Vec<Done> {
    let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| attempt(plan, sheet, cells, watch)));
    outcome
        .unwrap_or_else(|_| Err(Fault::invalid("rungs met a bug of its own; please report it with this spec")))
        .unwrap_or_else(|fault| cells.iter().map(|&cell| Done::failed(sheet, cell, &fault)).collect())
}

fn attempt(plan: &Plan, sheet: &Sheet, cells: &[usize], watch: &Arc<Watch>) -> Result<Vec<Done>> {
    let values = Arc::new(Store::new(watch.clone()));
    let rows: Vec<_> = cells.iter().map(|&cell| plan.row(cell)).collect();
    let family = Context::family(&plan.program, &rows, &values, watch)?;
    let (mut wanted, mut columns) = (Vec::new(), None);
    for (context, &cell) in family.iter().zip(cells) {
        let mut slots = Vec::new();
        for stat in sheet.missing(cell).map(|entry| plan.entries[entry].stat) {
            plan.stats[stat].reads.iter().for_each(|&read| recall(plan, context, read, sheet.value(read, cell)));
            slots.push(plan.stats[stat].checked.slot);
        }
        columns = columns
            .into_iter()
            .chain(columns_read(&plan.program, |slot| context.is_known(slot), &slots))
            .reduce(|a, b| Columns(a.0 | b.0));
        wanted.extend(slots.into_iter().map(|slot| (context.member, slot)));
    }
    let (lanes, lane_of) = plan.lanes(cells);
    let game = Game {
        plan,
        rows,
        lanes,
        lane_of,
        wanted: columns.unwrap_or_default(),
        context: &family[0],
        solve: OnceLock::new(),
        rules: Mutex::default(),
    };
    let evaluation = Evaluation::new(&family, &game);
    evaluation.anticipate(&wanted);
    let done = |(context, &cell): (&Context, &usize)| Done {
        cell,
        values: sheet.missing(cell).map(|entry| (entry, value(plan, &evaluation, context, entry))).collect(),
    };
    Ok(family.iter().zip(cells).map(done).collect())
}

/// Gives a statistic's slot its cached value.
fn recall(plan: &Plan, context: &Context, stat: usize, cached: Option<&Packed>) {
    let checked = &plan.stats[stat].checked;
    if let Some(packed) = cached.filter(|_| !context.is_known(checked.slot)) {
        context.set(checked.slot, Held::unpacked(packed, &checked.ty, &context.values).map(Arc::new));
    }
}

fn value(plan: &Plan, evaluation: &Evaluation<'_>, context: &Context, entry: usize) -> Result<Packed> {
    let stat = &plan.stats[plan.entries[entry].stat].checked;
    let value = context.get(stat.slot, evaluation)?;
    if entry < plan.stats.len() {
        return value.packed(&context.values);
    }
    if value.content().is_some_and(|truth| *truth.ty == Type::Bool && truth.int() == 0) {
        for &slot in &stat.failing_rows {
            match context.get(slot, evaluation).map(|found| found.parts().collect::<Vec<_>>()) {
                Ok(found) if found[0].int() == 1 => return found[1].packed(&context.values),
                // The statistic never reached this `rows.all`, so its fault is of no account.
                Err(fault) if !matches!(fault.cause(), Cause::Invalid | Cause::MetNone) => return Err(fault),
                _ => {}
            }
        }
    }
    Ok(Packed::from(&Value::None))
}

/// The game of one group, started when it is first asked something.
struct Game<'a> {
    plan: &'a Plan,
    rows: Vec<Vec<&'a Packed>>,
    lanes: Vec<Params>,
    lane_of: Vec<usize>,
    wanted: Columns,
    context: &'a Context,
    solve: OnceLock<Result<Box<dyn Solve>>>,
    /// What a rule gave may point into its context, so every one lasts as long as the solves.
    rules: Mutex<Vec<Arc<dyn Rules>>>,
}

impl Game<'_> {
    fn start(&self, row: &[&Packed], lanes: Vec<Params>, wanted: Columns) -> Result<Box<dyn Solve>> {
        let setup = self.plan.setup(row, lanes, wanted, &self.context.values, &self.context.watch)?;
        self.rules.lock().push(setup.rules.clone());
        (self.plan.game.start)(setup)
    }
}

impl Subject for Game<'_> {
    fn solve(&self) -> Result<&dyn Solve> {
        self.solve
            .get_or_init(|| self.start(&self.rows[0], self.lanes.clone(), self.wanted))
            .as_deref()
            .map_err(Clone::clone)
    }

    fn admit_rows(&self) -> Result<()> {
        let bytes = (self.plan.game.estimate)(&self.lanes, self.wanted).bytes;
        // With no column wanted, the estimate is that of the facts.
        if bytes <= memory::budget() as f64 || self.wanted == Columns::default() {
            return Ok(());
        }
        let [estimate, budget] = [bytes, memory::budget() as f64].map(memory::shown);
        let message = format!("needs an estimated {estimate} of memory, past the budget of {budget} (--memory)");
        Err(Fault::new(Cause::Memory, message))
    }

    fn lane(&self, member: usize) -> usize {
        self.lane_of[member]
    }

    fn by_lane(&self, column: usize) -> bool {
        self.plan.game.columns[column].by_lane
    }

    fn variant(&self, member: usize, changes: &[(u32, Packed)]) -> Result<Box<dyn Solve>> {
        let mut row = self.rows[member].clone();
        changes.iter().for_each(|(param, value)| row[*param as usize] = value);
        let params = self.plan.game_params(|param| row[param]).map_err(|refusal| Fault::invalid(refusal.message))?;
        self.start(&row, vec![params], Columns::default())
    }
}

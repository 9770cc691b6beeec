//! One cell's parameters and remembered values.

use std::sync::atomic::{AtomicPtr, Ordering::Release};
use std::sync::{Arc, OnceLock};

use super::machine::Machine;
use super::program::{Program, Slot};
use crate::data::{Held, Item, Out, Packed, Type};
use crate::limits::{Cause, Result, Watch, deeper, fail};
use crate::theory::partizan::Store;

/// Answers what an expression asks of its game or its cells.
pub trait Host: Sync {
    fn aggregate(&self, _context: &Context, _aggregate: u32, _captured: Item<'_>) -> Result<Arc<Held>> {
        fail!("there are no rows here")
    }

    fn fact(&self, _context: &Context, _fact: u32, _out: &mut Out<'_>) -> Result<()> {
        fail!("there are no facts here")
    }

    /// Writes a column at a position, with some parameters changed.
    fn at(
        &self,
        _: &Context,
        _column: u32,
        _position: Item<'_>,
        _changes: &[(u32, Item<'_>)],
        _: &mut Out<'_>,
    ) -> Result<()> {
        fail!("there is no game here")
    }
}

/// The host of expressions that ask for nothing.
pub struct NoHost;

impl Host for NoHost {}

/// A slot's value. Compiled code reads `words`, and asks for the value only while that is null.
#[repr(C)]
#[derive(Default)]
pub(super) struct Kept {
    words: AtomicPtr<u64>,
    value: OnceLock<Result<Arc<Held>>>,
}

pub struct Context {
    pub program: Arc<Program>,
    pub values: Arc<Store>,
    pub watch: Arc<Watch>,
    /// Its place among the contexts that were made together.
    pub member: usize,
    /// For each parameter, the first member with the same value.
    classes: Vec<usize>,
    pub(super) params: Held,
    /// Shared among members that agree on all that the slot reads. Values point into one another and into the
    /// members' parameters, so the members of a family are dropped together.
    pub(super) slots: Vec<Shared>,
    /// For each memo, the first member that agrees on all that it reads.
    pub(super) memo_owners: Vec<usize>,
}

/// An `Arc`'s layout is not promised, so compiled code is given the address beside it.
#[repr(C)]
#[derive(Clone)]
pub(super) struct Shared(usize, Arc<Kept>);

impl Context {
    /// A context for each of `cells`, which lists its parameters. They share whatever they can.
    pub fn family(
        program: &Arc<Program>,
        cells: &[Vec<&Packed>],
        values: &Arc<Store>,
        watch: &Arc<Watch>,
    ) -> Result<Vec<Self>> {
        let mut family: Vec<Self> = Vec::with_capacity(cells.len());
        let width = program.params.iter().map(Type::width).sum();
        for (member, cell) in cells.iter().enumerate() {
            let class = |param: usize| cells.iter().position(|other| other[param] == cell[param]).unwrap_or(member);
            let classes: Vec<usize> = (0..program.params.len()).map(class).collect();
            let owner = |reads: &[u32]| first_alike(&family, &classes, reads).unwrap_or(member);
            let slots =
                program.slots.iter().enumerate().map(|(slot, (_, read))| match family.get(owner(&read.uses.params)) {
                    Some(earlier) => earlier.slots[slot].clone(),
                    None => {
                        let kept = Arc::<Kept>::default();
                        Shared(Arc::as_ptr(&kept) as usize, kept)
                    }
                });
            let params = Held::new(width, |out| {
                cell.iter().zip(&program.params).try_for_each(|(value, ty)| out.unpack(&mut value.tokens(), ty, values))
            })?;
            let (slots, memo_owners) =
                (slots.collect(), program.memos.iter().map(|memo| owner(&memo.uses.params)).collect());
            let (program, values, watch) = (program.clone(), values.clone(), watch.clone());
            family.push(Self { program, values, watch, member, classes, params, slots, memo_owners });
        }
        Ok(family)
    }

    /// The first member of `family` that agrees with this one on the parameters in `reads`.
    pub fn first_alike(&self, family: &[Context], reads: &[u32]) -> usize {
        first_alike(family, &self.classes, reads).unwrap_or(self.member)
    }

    pub fn is_known(&self, slot: u32) -> bool {
        self.slots[slot as usize].1.value.get().is_some()
    }

    /// Gives a slot its value, unless it has one.
    pub fn set(&self, slot: u32, value: Result<Arc<Held>>) {
        let kept = &self.slots[slot as usize].1;
        if let Ok(held) = kept.value.get_or_init(|| value) {
            kept.words.store(held.words().as_ptr().cast_mut(), Release);
        }
    }

    /// A slot's value. Threads that want it at once each compute it: to wait inside rayon is to risk a deadlock.
    pub fn get(&self, slot: u32, host: &dyn Host) -> Result<Item<'_>> {
        loop {
            match self.slots[slot as usize].1.value.get() {
                Some(Ok(held)) => return Ok(held.item(self.program.slot_type(slot))),
                Some(Err(fault)) => return Err(fault.clone()),
                None => self.set(slot, deeper(|| self.compute(slot, host))),
            }
        }
    }

    fn compute(&self, slot: u32, host: &dyn Host) -> Result<Arc<Held>> {
        let (slot, read) = &self.program.slots[slot as usize];
        let held = match *slot {
            Slot::Aggregate(aggregate) => return host.aggregate(self, aggregate, Item::new(&Type::Nothing, &[])),
            Slot::Fact(fact) => Held::new(read.width, |out| host.fact(self, fact, out)),
            Slot::Kernel(kernel) => Machine::default().keep(self, host, kernel, &[]),
            Slot::Attempt { kernel, patience } => match Machine::impatient(patience).keep(self, host, kernel, &[]) {
                Ok(list) => Ok(list.prefixed(1)),
                Err(fault) if matches!(fault.cause(), Cause::Timeout | Cause::Interrupted) => Err(fault),
                Err(_) => Held::new(read.width, |_| Ok(())),
            },
        };
        held.map(Arc::new)
    }
}

fn first_alike(family: &[Context], classes: &[usize], reads: &[u32]) -> Option<usize> {
    // No member before the latest first occurrence of any of the values can have them all.
    let start = reads.iter().map(|&param| classes[param as usize]).max().unwrap_or(0);
    (start..family.len())
        .find(|&other| reads.iter().all(|&param| family[other].classes[param as usize] == classes[param as usize]))
}

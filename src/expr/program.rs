//! Checked expressions, cut into the pieces that are run and remembered separately.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::ir::{Ir, Op, Set, Uses};
use super::jit::{self, Code, Unrolled};
use super::syntax::Span;
use crate::data::Type;
use crate::limits::{Result, kept};

/// An expression that runs as one function over a batch of rows. One with no columns runs on a batch of one.
pub struct Kernel {
    pub ir: Ir,
    /// The variables of enclosing comprehensions, in the order in which they are passed.
    pub captured: Vec<Ir>,
    /// The slots that every evaluation reads.
    pub certain_slots: Set,
    code: OnceLock<Result<Code>>,
    pub(super) unrolled: Unrolled,
}

impl Kernel {
    /// The column that it merely reads, if that is all it does.
    pub fn column(&self) -> Option<u32> {
        if let Op::Column(column) = self.ir.op { Some(column) } else { None }
    }

    pub(super) fn code(&self, program: &Program) -> Result<&Code> {
        kept(&self.code, || jit::compile(self, program, None))
    }
}

/// Something that has one value in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Kernel(u32),
    /// A list that may be endless or may fail past the part that is read: `None` unless it is quickly built.
    Attempt {
        kernel: u32,
        patience: u32,
    },
    Aggregate(u32),
    Fact(u32),
}

/// The few folds that every aggregate is made of. The comments give the arguments and the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Count,
    Sum,
    /// The mean, or `None`.
    Mean,
    /// The least or the greatest, or `None`.
    Least,
    Greatest,
    /// Whether there is a row, and the argument at the first one.
    First,
    List,
    /// The number of distinct values.
    Distinct,
    /// The distinct values in listing order.
    Values,
    /// The same, each followed by its count.
    Tally,
    /// A key and a bool: a tally of the pairs, with equal keys adjacent but in no order.
    Split,
    /// A pair of key and outcome, and what to show: the table of witnesses.
    Witnesses,
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub fold: Fold,
    /// Kernels.
    pub filter: Option<u32>,
    pub args: Vec<u32>,
    pub ty: Type,
    pub site: Span,
}

impl Aggregate {
    pub fn kernels(&self) -> impl Iterator<Item = u32> {
        self.filter.into_iter().chain(self.args.iter().copied())
    }
}

/// Equal pieces are entered once, so what two statistics have in common is computed once.
#[derive(Default)]
pub struct Program {
    pub params: Vec<Type>,
    pub columns: Vec<Type>,
    pub kernels: Vec<Kernel>,
    pub aggregates: Vec<Aggregate>,
    /// Each slot, and the node that reads it.
    pub slots: Vec<(Slot, Ir)>,
    /// What each memo holds.
    pub memos: Vec<Ir>,
    places: HashMap<blake3::Hash, u32>,
}

/// Collects what `Hash` writes, for a hash strong enough to stand for equality.
#[derive(Default)]
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        0
    }
}

/// The place in `list` of the piece that `key` and `ir` describe, made if it is new.
fn intern<T>(
    places: &mut HashMap<blake3::Hash, u32>,
    list: &mut Vec<T>,
    key: impl Hash,
    ir: Option<(&Ir, &[Ir])>,
    make: impl FnOnce(u32) -> T,
) -> u32 {
    let mut transcript = Transcript::default();
    (std::any::type_name::<T>(), key).hash(&mut transcript);
    if let Some((ir, captured)) = ir {
        captured.iter().for_each(|local| local.ty.hash(&mut transcript));
        ir.hash_into(&mut captured.iter().map(|local| local.uses.locals[0]).collect(), &mut transcript);
    }
    *places.entry(blake3::hash(&transcript.0)).or_insert_with(|| {
        list.push(make(list.len() as u32));
        list.len() as u32 - 1
    })
}

impl Program {
    pub(super) fn new(params: Vec<Type>, columns: Vec<Type>) -> Self {
        Self { params, columns, ..Self::default() }
    }

    pub fn kernel(&self, kernel: u32) -> &Kernel {
        &self.kernels[kernel as usize]
    }

    pub fn slot_type(&self, slot: u32) -> &Type {
        &self.slots[slot as usize].1.ty
    }

    pub(super) fn add_kernel(&mut self, ir: &Ir, captured: &[Ir]) -> u32 {
        intern(&mut self.places, &mut self.kernels, (), Some((ir, captured)), |_| {
            let mut certain_slots = Set::default();
            ir.certain_slots(&mut certain_slots);
            Kernel {
                ir: ir.clone(),
                captured: captured.to_vec(),
                certain_slots,
                code: OnceLock::new(),
                unrolled: Unrolled::default(),
            }
        })
    }

    pub(super) fn add_aggregate(&mut self, aggregate: Aggregate) -> u32 {
        let key = (aggregate.fold, aggregate.filter, aggregate.args.clone(), aggregate.ty.clone());
        intern(&mut self.places, &mut self.aggregates, key, None, |_| aggregate)
    }

    pub(super) fn add_memo(&mut self, ir: Ir) -> Ir {
        let memo = intern(&mut self.places, &mut self.memos, (), Some((&ir, &[])), |_| ir.clone());
        let ty = ir.ty.clone();
        Ir::new(Op::Memo(memo), vec![ir], ty)
    }

    /// The node that reads `slot`, which depends on `params`.
    pub(super) fn add_slot(&mut self, slot: Slot, ty: Type, params: Set) -> Ir {
        let read = |place| (slot, Ir::using(Op::Once(place), vec![], ty, Uses { params, ..Uses::default() }));
        let place = intern(&mut self.places, &mut self.slots, slot, None, read);
        self.slots[place as usize].1.clone()
    }
}

//! A spec's `[rules]`, bound to one cell's parameters for its game to call.

use std::sync::Arc;

use super::RuleSet;
use crate::data::{Held, Item, Packed, Type};
use crate::expr::{Context, Machine, NoHost, Program};
use crate::games::{Caller, Rules};
use crate::limits::{Fault, Result, Watch};
use crate::theory::partizan::Store;

impl RuleSet {
    /// The rules of a cell with these parameters.
    pub fn bind(&self, cell: &[&Packed], values: &Arc<Store>, watch: &Arc<Watch>) -> Result<Arc<dyn Rules>> {
        let bind = |(name, program, kernel): &(&'static str, Arc<Program>, u32)| {
            Ok((*name, Context::family(program, &[cell.to_vec()], values, watch)?.remove(0), *kernel))
        };
        Ok(Arc::new(Bound(self.checked.iter().map(bind).collect::<Result<_>>()?)))
    }
}

struct Bound(Vec<(&'static str, Context, u32)>);

impl Rules for Bound {
    fn caller(&self, rule: &str) -> Result<Box<dyn Caller + '_>> {
        let (_, context, kernel) = self
            .0
            .iter()
            .find(|entry| entry.0 == rule)
            .ok_or_else(|| Fault::invalid(format!("there is no rule `{rule}`")))?;
        let ty = &context.program.kernel(*kernel).ir.ty;
        Ok(Box::new(Calling { context, kernel: *kernel, ty, machine: Machine::default(), answer: vec![0; ty.width()] }))
    }
}

struct Calling<'a> {
    context: &'a Context,
    kernel: u32,
    ty: &'a Type,
    machine: Machine,
    answer: Vec<u64>,
}

impl Caller for Calling<'_> {
    fn call(&mut self, variables: &[u64]) -> Result<Item<'_>> {
        self.machine.call(self.context, &NoHost, self.kernel, variables, &mut self.answer)?;
        Ok(Item::new(self.ty, &self.answer))
    }

    fn keep(self: Box<Self>, variables: &[u64]) -> Result<Held> {
        self.machine.keep(self.context, &NoHost, self.kernel, variables)
    }
}

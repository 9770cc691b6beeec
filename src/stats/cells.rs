//! A rung's cells as rows, for grids, summaries and predictions.

use std::ops::Range;
use std::sync::Arc;

use super::{Evaluation, Subject};
use crate::data::{Item, Out, Packed, Type};
use crate::expr::{Context, Program};
use crate::games::{Reader, Solve};
use crate::limits::{Result, Watch, fail};
use crate::theory::partizan::Store;

/// The columns are each parameter, then each statistic.
pub struct CellRows<'a> {
    len: usize,
    /// Gives a column's value in a cell, or `None` for a statistic that failed there.
    get: Box<dyn Fn(usize, usize) -> Option<&'a Packed> + Send + Sync + 'a>,
    family: Vec<Context>,
}

impl<'a> CellRows<'a> {
    /// There must be a cell. Outside an aggregate, expressions see the parameters of the first.
    pub fn new(
        program: &Arc<Program>,
        len: usize,
        get: impl Fn(usize, usize) -> Option<&'a Packed> + Send + Sync + 'a,
    ) -> Result<Self> {
        let (watch, none) = (Arc::new(Watch::default()), Packed::default());
        let first = (0..program.params.len()).map(|param| get(param, 0).unwrap_or(&none)).collect();
        let family = Context::family(program, &[first], &Arc::new(Store::new(watch.clone())), &watch)?;
        Ok(Self { len, get: Box::new(get), family })
    }

    pub fn evaluation(&self) -> Evaluation<'_> {
        Evaluation::new(&self.family, self)
    }

    pub fn context(&self) -> &Context {
        &self.family[0]
    }

    /// Evaluates a kernel on every cell.
    pub fn each(&self, kernel: u32, mut visit: impl FnMut(usize, Result<Item<'_>>) -> Result<()>) -> Result<()> {
        let rows: Vec<u64> = (0..self.len as u64).collect();
        self.evaluation().each_row(0, kernel, &[], &rows, |row, item| visit(row as usize, item))
    }

    fn write(&self, column: usize, cell: usize, out: &mut Out<'_>) -> Result<()> {
        let Context { program, values, .. } = self.context();
        let (mut ty, value) = (&program.columns[column], (self.get)(column, cell));
        if let (Type::Tuple(parts), true) = (ty, column >= program.params.len()) {
            out.bool(value.is_some());
            ty = &parts[1];
        }
        match value {
            Some(value) => out.unpack(&mut value.tokens(), ty, values),
            None => {
                out.take(ty.width()).fill(0);
                Ok(())
            }
        }
    }
}

impl Subject for CellRows<'_> {
    fn solve(&self) -> Result<&dyn Solve> {
        Ok(self)
    }
}

impl Solve for CellRows<'_> {
    fn rows(&self) -> Result<u64> {
        Ok(self.len as u64)
    }

    fn prepare(&self, _column: usize) -> Result<()> {
        Ok(())
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, mut rows: Range<u64>, out: &mut Out<'_>| {
            rows.try_for_each(|cell| self.write(column, cell as usize, out))
        })
    }

    fn at(&self, _: usize, _: Item<'_>, _: usize, _: &mut Out<'_>) -> Result<()> {
        fail!("there is no game here")
    }
}

//! Second versions of a hot kernel, each for rows whose list column has one length, with the loops over it written out.
//!
//! Such code stops at the first row of another length, and the batch is then run by the general code.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Code, compile};
use crate::data::Type;
use crate::expr::machine::Batch;
use crate::expr::program::{Kernel, Program};

const LONGEST: usize = 32;
/// The most nodes in a kernel that is unrolled.
const LARGEST: u32 = 400;
/// For each node, the rows that take about as long as compiling it again does.
const ROWS_A_NODE: u64 = 4000;

/// A list column, and the length that it has in every row.
#[derive(Clone, Copy)]
pub struct FixedList {
    pub column: u32,
    pub len: usize,
}

#[derive(Default)]
pub struct Unrolled {
    rows_run: AtomicU64,
    lengths_vary: AtomicBool,
    by_len: OnceLock<Box<[OnceLock<Option<Code>>]>>,
}

impl Unrolled {
    /// The code for a batch that is like its first row, once the kernel has run long enough to deserve it.
    #[inline]
    pub fn code(&self, kernel: &Kernel, program: &Program, batch: &Batch<'_>) -> Option<&Code> {
        if batch.picks.len() < 64 || kernel.ir.size > LARGEST || self.lengths_vary.load(Relaxed) {
            return None;
        }
        let is_list = |column: &u32| matches!(program.columns[*column as usize], Type::List(_));
        let column = kernel.ir.uses.columns.iter().copied().find(is_list)?;
        if self.rows_run.load(Relaxed) < ROWS_A_NODE * u64::from(kernel.ir.size) {
            self.rows_run.fetch_add(batch.picks.len() as u64, Relaxed);
            return None;
        }
        // SAFETY: a column that the kernel reads holds the batch's rows, and a list's second word is its length.
        let len = unsafe { *batch.columns[column as usize].add(2 * batch.picks[0] as usize + 1) } as usize;
        let by_len = self.by_len.get_or_init(|| (0..=LONGEST).map(|_| OnceLock::new()).collect());
        by_len.get(len)?.get_or_init(|| compile(kernel, program, Some(FixedList { column, len })).ok()).as_ref()
    }

    /// Notes that a batch was not like its first row.
    pub fn give_up(&self) {
        self.lengths_vary.store(true, Relaxed);
    }
}

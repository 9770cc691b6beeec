//! Runs compiled kernels.

use smallvec::SmallVec;

use super::context::{Context, Host, Shared};
use super::ir::Node;
use crate::data::{Arena, Held, Item, Out, Type};
use crate::limits::{Fault, Result, Watch};
use crate::theory::partizan::Store;

/// The loop steps between two looks at the watch.
pub(super) const FUEL: i64 = 1 << 16;

/// One thread's working memory. What kernels give lives here, until the next batch begins.
#[derive(Default)]
pub struct Machine {
    arena: Arena,
    /// What memos point to. Loops free `arena` as they go, so they cannot point there.
    memo_arena: Arena,
    /// For each memo and each member that owns one: for each row, a stamp and a value.
    memos: Vec<Vec<Vec<u64>>>,
    memo_table: Vec<*mut u64>,
    stamp: u64,
    rows: usize,
    spent: i64,
    /// How many more refuellings it may have.
    patience: Option<u32>,
}

// SAFETY: `memo_table` is filled and used within one call of `run`.
unsafe impl Send for Machine {}

/// The inputs of one run of a kernel.
pub struct Batch<'a> {
    /// The address of each column that the kernel reads, by its place in the program.
    pub columns: &'a [*const u64],
    /// The rows to evaluate.
    pub picks: &'a [u32],
    pub captured: &'a [u64],
}

/// What compiled code is given. It reads the fields down to `out` by their offsets.
#[repr(C)]
pub(super) struct Frame<'a> {
    pub arena: &'a mut Arena,
    pub fuel: i64,
    pub params: *const u64,
    pub captured: *const u64,
    pub slots: *const Shared,
    pub memos: *const *mut u64,
    pub stamp: u64,
    pub columns: *const *const u64,
    pub picks: *const u32,
    pub count: usize,
    pub out: *mut u64,
    pub(super) memo_arena: &'a mut Arena,
    pub(super) patience: &'a mut Option<u32>,
    pub(super) context: &'a Context,
    pub(super) host: &'a dyn Host,
    pub(super) fault: Option<Fault>,
}

impl Machine {
    /// A machine that gives up after so many refuellings.
    pub(super) fn impatient(patience: u32) -> Self {
        Self { patience: Some(patience), ..Self::default() }
    }

    /// Frees all that kernels have given, and makes ready for `rows` new rows.
    #[inline]
    pub fn begin_batch(&mut self, rows: usize) {
        self.arena.clear();
        self.memo_arena.clear();
        (self.stamp, self.rows) = (self.stamp + 1, rows);
    }

    /// Memory that lasts as long as the batch.
    pub fn arena(&mut self) -> &mut Arena {
        &mut self.arena
    }

    /// Writes a kernel's value for each picked row. On a fault, gives how many were written before it.
    /// The columns must hold the batch's rows, in the program's types.
    #[inline]
    pub fn run(
        &mut self,
        context: &Context,
        host: &dyn Host,
        kernel: u32,
        batch: &Batch<'_>,
        out: &mut [u64],
    ) -> Result<(), (usize, Fault)> {
        let kernel = context.program.kernel(kernel);
        let code = kernel.code(&context.program).map_err(|fault| (0, fault))?;
        assert!(out.len() >= batch.picks.len() * kernel.ir.width);
        kernel.ir.uses.memos.iter().for_each(|&memo| self.ready_memo(context, memo as usize));
        let mut frame = Frame {
            arena: &mut self.arena,
            fuel: FUEL - self.spent,
            params: context.params.words().as_ptr(),
            captured: batch.captured.as_ptr(),
            slots: context.slots.as_ptr(),
            memos: self.memo_table.as_ptr(),
            stamp: self.stamp,
            columns: batch.columns.as_ptr(),
            picks: batch.picks.as_ptr(),
            count: batch.picks.len(),
            out: out.as_mut_ptr(),
            memo_arena: &mut self.memo_arena,
            patience: &mut self.patience,
            context,
            host,
            fault: None,
        };
        let unrolled = kernel.unrolled.code(kernel, &context.program, batch);
        let mut done = unrolled.unwrap_or(code).run(&mut frame);
        if done < batch.picks.len() && frame.fault.is_none() {
            kernel.unrolled.give_up();
            done = code.run(&mut frame);
        }
        self.spent = FUEL - frame.fuel;
        frame.fault.map_or(Ok(()), |fault| Err((done, fault)))
    }

    /// Evaluates a kernel on one row, whose columns stand side by side in `row`.
    #[inline]
    pub fn call(
        &mut self,
        context: &Context,
        host: &dyn Host,
        kernel: u32,
        row: &[u64],
        out: &mut [u64],
    ) -> Result<()> {
        self.begin_batch(1);
        let (mut columns, mut rest) = (SmallVec::<[*const u64; 4]>::new(), row);
        for ty in &context.program.columns {
            columns.push(rest.as_ptr());
            rest = rest.get(ty.width()..).unwrap_or_default();
        }
        self.run(context, host, kernel, &Batch { columns: &columns, picks: &[0], captured: &[] }, out)
            .map_err(|error| error.1)
    }

    /// The same, keeping the answer for as long as `context` lasts.
    pub fn keep(mut self, context: &Context, host: &dyn Host, kernel: u32, row: &[u64]) -> Result<Held> {
        let ir = &context.program.kernel(kernel).ir;
        let mut words = vec![0; ir.width].into_boxed_slice();
        self.call(context, host, kernel, row, &mut words)?;
        match ir.uses.columns.is_empty() {
            true => Ok(Held::in_arena(words, self.arena)),
            false => Held::copy_of(Item::new(&ir.ty, &words)),
        }
    }

    fn ready_memo(&mut self, context: &Context, memo: usize) {
        fn entry<T: Clone>(list: &mut Vec<T>, place: usize, blank: T) -> &mut T {
            list.resize(list.len().max(place + 1), blank);
            &mut list[place]
        }
        let rows = entry(entry(&mut self.memos, memo, Vec::new()), context.memo_owners[memo], Vec::new());
        entry(rows, self.rows * (1 + context.program.memos[memo].width), 0);
        *entry(&mut self.memo_table, memo, std::ptr::null_mut()) = rows.as_mut_ptr();
    }
}

/// The arguments of a builtin written in Rust, and the place for its result.
pub struct Call<'a> {
    pub(super) node: &'a Node,
    pub(super) words: &'a [u64],
    pub out: Out<'a>,
    pub values: &'a Store,
    pub watch: &'a Watch,
}

impl<'a> Call<'a> {
    /// The type of the result.
    pub fn ty(&self) -> &'a Type {
        &self.node.ty
    }

    #[inline]
    pub fn arg(&self, place: usize) -> Item<'a> {
        let start = self.node.args[..place].iter().map(|arg| arg.width).sum::<usize>();
        let arg = &self.node.args[place];
        Item::new(&arg.ty, &self.words[start..][..arg.width])
    }
}

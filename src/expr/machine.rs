//! Runs compiled kernels, and serves the calls that they make back into Rust.

use smallvec::SmallVec;

use super::context::{Context, Host, Shared};
use super::ir::{Choice, Node, Op, Prim};
use crate::data::{Arena, Held, Item, Out};
use crate::limits::{Cause, Fault, Result, Watch, fail};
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
    memo_arena: &'a mut Arena,
    patience: &'a mut Option<u32>,
    context: &'a Context,
    host: &'a dyn Host,
    fault: Option<Fault>,
}

impl Machine {
    /// A machine that gives up after a few million steps.
    pub(super) fn impatient() -> Self {
        Self { patience: Some(64), ..Self::default() }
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
    node: &'a Node,
    words: &'a [u64],
    pub out: Out<'a>,
    pub values: &'a Store,
    pub watch: &'a Watch,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn arg(&self, place: usize) -> Item<'a> {
        let start = self.node.args[..place].iter().map(|arg| arg.width).sum::<usize>();
        let arg = &self.node.args[place];
        Item::new(&arg.ty, &self.words[start..][..arg.width])
    }
}

/// The signature of each call back into Rust: it reads and writes words, and gives 0 once it has left a fault.
pub(super) type Callback = unsafe extern "C" fn(&mut Frame<'_>, &Node, *mut u64, *mut u64) -> u64;

impl Frame<'_> {
    #[inline]
    fn report(&mut self, node: &Node, result: Result<()>) -> u64 {
        let Err(fault) = result else { return 1 };
        // A slot's or an aggregate's fault has its place already, and a limit is not one expression's doing.
        let located = matches!(node.op, Op::Once(_) | Op::Aggregate(_))
            || matches!(fault.cause(), Cause::Timeout | Cause::Interrupted);
        self.fault = Some(match node.site.get().filter(|_| !located) {
            Some(site) => fault.at(format_args!("in `{}`", site.excerpt())),
            None => fault,
        });
        0
    }
}

/// Evaluates a node that compiled code does not, from its arguments' words.
pub(super) unsafe extern "C" fn evaluate(frame: &mut Frame<'_>, node: &Node, args: *mut u64, out: *mut u64) -> u64 {
    let width = node.args.iter().map(|arg| arg.width).sum();
    // SAFETY: compiled code passes two stack slots of these widths.
    let (words, out) =
        unsafe { (std::slice::from_raw_parts(args, width), std::slice::from_raw_parts_mut(out, node.width)) };
    let (context, host) = (frame.context, frame.host);
    let arena = if let Op::Memo(_) = node.op { &mut *frame.memo_arena } else { &mut *frame.arena };
    let mut call = Call { node, words, out: Out::new(out, arena), values: &context.values, watch: &context.watch };
    let result = match &node.op {
        Op::Native(native) => native.1(&mut call),
        Op::Once(slot) => context.get(*slot, host).map(|item| call.out.words(item.words)),
        Op::Memo(_) => call.out.copy(call.arg(0)),
        Op::Aggregate(aggregate) => {
            host.aggregate(context, *aggregate, call.arg(0)).and_then(|held| call.out.copy(held.item(&node.ty)))
        }
        Op::At(column, params) => {
            let changes: SmallVec<[_; 2]> =
                params.iter().enumerate().map(|(at, &param)| (param, call.arg(at + 1))).collect();
            host.at(context, *column, call.arg(0), &changes, &mut call.out)
        }
        _ => Ok(()),
    };
    // One such call can cost as much as many loop steps.
    frame.fuel -= 16;
    frame.report(node, result)
}

/// Leaves the fault of a check or of arithmetic. The one word is the divisor, where there is one.
pub(super) unsafe extern "C" fn raise(frame: &mut Frame<'_>, node: &Node, divisor: *mut u64, _: *mut u64) -> u64 {
    let fault = match &node.op {
        Op::Check(cause, message) => Fault::new(*cause, &**message),
        // SAFETY: compiled code passes one word.
        Op::Prim(Prim::Div | Prim::Mod) if unsafe { *divisor } == 0 => Fault::invalid("division by zero"),
        _ => Fault::overflow(),
    };
    frame.report(node, Err(fault))
}

pub(super) unsafe extern "C" fn refuel(frame: &mut Frame<'_>, node: &Node, _: *mut u64, _: *mut u64) -> u64 {
    frame.fuel = FUEL;
    let result = (|| {
        match frame.patience {
            Some(0) => fail!("gave up"),
            Some(left) => *left -= 1,
            None => {}
        }
        frame.context.watch.check()
    })();
    frame.report(node, result)
}

/// Makes room in a list that is being built. Takes its address, length and capacity, the items to come and their
/// width; gives the new address and capacity.
pub(super) unsafe extern "C" fn grow(frame: &mut Frame<'_>, node: &Node, args: *mut u64, out: *mut u64) -> u64 {
    // SAFETY: compiled code passes five words.
    let [start, len, capacity, more, width] = unsafe { args.cast::<[usize; 5]>().read() };
    let wanted = len.saturating_add(more).max(2 * capacity);
    let used: &[u64] = match len * width {
        0 => &[],
        // SAFETY: that many words have been written there.
        words => unsafe { std::slice::from_raw_parts(start as *const u64, words) },
    };
    let moved = if capacity > 0
        && frame.arena.extend(start + 8 * capacity * width, (wanted - capacity).saturating_mul(width))
    {
        Ok(start)
    } else {
        frame.arena.alloc(wanted.saturating_mul(width)).map(|room| {
            room[..used.len()].copy_from_slice(used);
            room.as_ptr() as usize
        })
    };
    // SAFETY: compiled code expects two words.
    let result = moved.map(|start| unsafe { out.cast::<[usize; 2]>().write([start, wanted]) });
    frame.report(node, result)
}

/// Ends a loop step that may have added to a list of flat lists. Takes the arena's mark at the start of the step, the
/// list's length and capacity then and now, its address, and the width of an inner item.
pub(super) unsafe extern "C" fn compact(frame: &mut Frame<'_>, _: &Node, args: *mut u64, _: *mut u64) -> u64 {
    // SAFETY: compiled code passes eight words.
    let [next, end, old_len, old_capacity, len, capacity, start, width] = unsafe { args.cast::<[usize; 8]>().read() };
    if len == old_len + 1 && capacity == old_capacity {
        // SAFETY: the list has `len` items. Its own words did not move, so of all that the step allocated only the
        // new item's is still needed.
        unsafe {
            let [address, count] = &mut *(start as *mut [usize; 2]).add(old_len);
            if (next..end).contains(address) {
                std::ptr::copy(*address as *const u64, next as *mut u64, *count * width);
                *address = next;
                frame.arena.rewind((next as *mut u64).add(*count * width), end as *mut u64);
            }
        }
    }
    1
}

/// Steps a list of indexes to the next choice. Takes its address and length, the number of things, and whether this
/// is the start; gives whether there is a choice.
pub(super) unsafe extern "C" fn choose(_: &mut Frame<'_>, node: &Node, args: *mut u64, out: *mut u64) -> u64 {
    // SAFETY: compiled code passes four words, and the first two describe a list that it has allocated.
    let [start, len, things, fresh] = unsafe { args.cast::<[usize; 4]>().read() };
    let indexes: &mut [usize] =
        if len == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(start as *mut usize, len) } };
    let Op::Choices(choice) = node.op else { return 1 };
    let gap = usize::from(choice == Choice::Ascending);
    let fits = |place: usize, index: usize| index + gap * (len - 1 - place) < things;
    let raised = match fresh {
        0 => (0..len).rev().map(|place| (place, indexes[place] + 1)).find(|&(place, index)| fits(place, index)),
        _ => Some((0, 0)).filter(|_| len == 0 || fits(0, 0)),
    };
    if let Some((place, index)) = raised {
        for (step, later) in indexes[place..].iter_mut().enumerate() {
            *later = if choice == Choice::Any && step > 0 { 0 } else { index + gap * step };
        }
    }
    // SAFETY: compiled code expects one word.
    unsafe { out.write(raised.is_some().into()) };
    1
}

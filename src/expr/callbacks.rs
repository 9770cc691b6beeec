//! The calls that compiled code makes back into Rust.

use smallvec::SmallVec;

use super::ir::{Choice, Node, Op, Prim};
use super::machine::{Call, FUEL, Frame};
use crate::data::Out;
use crate::limits::{Cause, Fault, Result, fail};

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
    let old = (start as *mut u64, capacity * width);
    // A list that moves leaves its old room behind, so it doubles. One that need not move touches only what it takes.
    let wanted =
        len.saturating_add(more).max(capacity + if frame.arena.is_latest(old) { capacity / 8 } else { capacity });
    // SAFETY: the list has that capacity, and a loop step in which it grows keeps all that the step allocated.
    let moved = unsafe { frame.arena.grow(old, wanted.saturating_mul(width)) };
    // SAFETY: compiled code expects two words.
    let result = moved.map(|start| unsafe { out.cast::<[usize; 2]>().write([start as usize, wanted]) });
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

//! Code for lists: each loop hands its items straight to whatever consumes them.

use std::mem::offset_of;

use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, condcodes::IntCC, types::I64};
use cranelift_frontend::Variable;

use super::emit::{Emitter, Words};
use crate::expr::callbacks;
use crate::expr::ir::{Node, Op};
use crate::expr::machine::{FUEL, Frame};
use crate::limits::deeper;

/// Each branch of a stream gets its own copy of the consumer's code. Past this many, the list is built instead.
const MOST_COPIES: usize = 64;

type Sink<'s, 'a> = &'s mut dyn FnMut(&mut Emitter<'a>, Words);

/// Whether a loop frees what each step allocated.
#[derive(Clone, Copy)]
pub enum Tidy {
    Never,
    Always,
    /// Unless the step changed this variable, which shows that something was kept.
    Unless(Variable),
    /// The same for a list of flat lists, but a step that adds just one keeps only that: it moves down over the rest.
    Compact {
        start: Variable,
        len: Variable,
        capacity: Variable,
        inner_width: usize,
    },
}

/// A list whose length is known ahead of its loop.
pub enum Counted {
    Range { start: Value, step: Value },
    Stored { start: Value, width: usize },
}

impl<'a> Emitter<'a> {
    pub fn fold(&mut self, node: &Node, item: u32, total: u32) -> Words {
        let totals: Vec<Variable> = self.value(&node.args[1]).into_iter().map(|word| self.variable(word)).collect();
        let current = |this: &mut Self| totals.iter().map(|&total| this.code.use_var(total)).collect::<Words>();
        let zero = self.int(0);
        // A total that points to memory keeps only the steps that changed it.
        let changes = self.variable(zero);
        let tidy = match node.args_allocate(false) {
            true if node.ty.is_inline() => Tidy::Always,
            true => Tidy::Unless(changes),
            false => Tidy::Never,
        };
        self.each(&node.args[0], tidy, &mut |this, words| {
            let so_far = current(this);
            let next = this.with_locals([(item, words), (total, so_far.clone())], |this| this.value(&node.args[2]));
            for ((&total, old), new) in totals.iter().zip(so_far).zip(next) {
                this.code.def_var(total, new);
                if let Tidy::Unless(_) = tidy {
                    let (count, differs) = (this.code.use_var(changes), this.code.ins().bxor(old, new));
                    let more = this.code.ins().iadd_imm_s(count, 1);
                    let count = this.code.ins().select(differs, more, count);
                    this.code.def_var(changes, count);
                }
            }
        });
        current(self)
    }

    /// Emits a consumer of a stream. It may loop over that very stream again, so the stream's locals are put back after.
    fn with_locals<T>(&mut self, locals: [(u32, Words); 2], consumer: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.clone();
        self.locals.extend(locals);
        let result = consumer(self);
        self.locals = outer;
        result
    }

    pub fn first(&mut self, node: &Node) -> Words {
        let found = self.block(node.width);
        let tidy = if node.args_allocate(false) { Tidy::Always } else { Tidy::Never };
        self.each(&node.args[0], tidy, &mut |this, mut words| {
            words.insert(0, this.int(1));
            let (always, never) = (words[0], this.code.create_block());
            let args: Vec<_> = words.into_iter().map(Into::into).collect();
            // A branch that is always taken, so that the rest of the loop stays well formed.
            this.code.ins().brif(always, found, &args, never, &[]);
            this.code.switch_to_block(never);
        });
        let none = vec![self.int(0); node.width];
        self.jump(found, &none);
        self.arrive(found)
    }

    /// Emits `sink` for each item of a list.
    fn each(&mut self, node: &Node, tidy: Tidy, sink: Sink<'_, 'a>) {
        let (args, copies) = (&node.args, self.copies);
        let is_empty = |arm: &Node| matches!(arm.op, Op::Items) && arm.args.is_empty();
        self.copies *= match node.op {
            _ if !node.is_stream() => 1,
            Op::Items | Op::Concat => args.len().max(1),
            Op::If if !is_empty(&args[2]) => 2,
            _ => 1,
        };
        let fused = node.is_stream() && self.copies <= MOST_COPIES;
        if !fused {
            self.copies = copies;
        }
        deeper(|| match node.op {
            Op::Items if fused => {
                let items: Vec<Words> = args.iter().map(|item| self.value(item)).collect();
                items.into_iter().for_each(|item| sink(self, item));
            }
            Op::Concat if fused => args.iter().for_each(|part| self.each(part, tidy, sink)),
            Op::Let(_) | Op::Check(..) if fused => {
                self.enter(node);
                self.each(&args[1], tidy, sink);
            }
            Op::If if fused => drop(self.either(&args[0], 0, |this, arm| {
                this.each(&args[arm], tidy, sink);
                vec![]
            })),
            Op::Each { .. } => self.each_body(node, tidy, &mut |this| this.each(&args[1], tidy, sink)),
            Op::Choices(_) => self.choices(node, tidy, sink),
            _ => {
                let (source, count) = self.counted(node);
                self.visit(node, &source, count, tidy, &mut |this, words, _| sink(this, words));
            }
        });
        self.copies = copies;
    }

    /// Emits `body` with the locals of an `Each` bound to each item of its list in turn.
    pub fn each_body(&mut self, node: &Node, tidy: Tidy, body: &mut dyn FnMut(&mut Self)) {
        let (locals, zero) = (node.op.binds(), self.int(0));
        let counter = self.variable(zero);
        self.each(&node.args[0], tidy, &mut |this, words| {
            let place = this.increase(counter);
            this.with_locals([(locals[0], words), (locals[1], vec![place])], &mut *body);
        });
    }

    pub fn counted(&mut self, node: &Node) -> (Counted, Value) {
        if let Op::Range = node.op {
            let words = self.values(node);
            return (Counted::Range { start: words[0], step: words[1] }, words[2]);
        }
        let words = self.value(node);
        (Counted::Stored { start: words[0], width: node.ty.item().map_or(0, |item| item.width()) }, words[1])
    }

    /// Loops over `count` items, giving `body` each and its index.
    pub fn visit(
        &mut self,
        node: &Node,
        source: &Counted,
        count: Value,
        tidy: Tidy,
        body: &mut dyn FnMut(&mut Self, Words, Value),
    ) {
        if let Some((list, fixed, len)) = self.fixed
            && let Counted::Stored { start, width } = *source
            && (start, count) == (list, fixed)
            && self.copies * self.unrolled * len <= MOST_COPIES
        {
            return self.unroll(node, start, len, width, tidy, body);
        }
        let mut step = |this: &mut Self, place: Value| {
            let item = match *source {
                Counted::Range { start, step } => {
                    let offset = this.code.ins().imul(step, place);
                    vec![this.code.ins().iadd(start, offset)]
                }
                Counted::Stored { start, width } => {
                    let address = this.address(start, place, width);
                    this.load(address, 0, width)
                }
            };
            this.tidily(node, tidy, |this| body(this, item, place));
        };
        let zero = self.int(0);
        // As over a character of text.
        if self.constant_of(count) == Some(1) {
            return step(self, zero);
        }
        let counter = self.variable(zero);
        // The loop goes in stretches that are paid for in advance, so that its steps need not look at the watch.
        let (top, after) = (self.code.create_block(), self.code.create_block());
        self.jump(top, &[]);
        self.code.switch_to_block(top);
        let (place, most) = (self.code.use_var(counter), self.int(FUEL / 64));
        let left = self.code.ins().isub(count, place);
        let stretch = self.code.ins().smin(left, most);
        self.burn(node, stretch);
        let end = self.code.ins().iadd(place, stretch);
        self.repeat(counter, end, step);
        let more = self.code.ins().icmp(IntCC::SignedLessThan, end, count);
        self.code.ins().brif(more, top, &[], after, &[]);
        self.code.switch_to_block(after);
    }

    /// Emits `body` once for each item of the row's list.
    fn unroll(
        &mut self,
        node: &Node,
        start: Value,
        len: usize,
        width: usize,
        tidy: Tidy,
        body: &mut dyn FnMut(&mut Self, Words, Value),
    ) {
        // A column never changes under a kernel, so each load can wait until it is needed and hold no register.
        let (flags, outer) = (MemFlagsData::trusted().with_readonly().with_can_move(), self.unrolled);
        self.unrolled *= len;
        for place in 0..len {
            let words = place * width..(place + 1) * width;
            let item = words.map(|word| self.code.ins().load(I64, flags, start, 8 * word as i32)).collect();
            let place = self.int(place as i64);
            self.tidily(node, tidy, |this| body(this, item, place));
        }
        self.unrolled = outer;
    }

    fn choices(&mut self, node: &Node, tidy: Tidy, sink: Sink<'_, 'a>) {
        let (args, zero, one) = (self.values(node), self.int(0), self.int(1));
        let (things, len) = (args[0], args[1]);
        let indexes = self.call(callbacks::grow, node, &[zero, zero, zero, len, one], 2)[0];
        let (top, body, after) = (self.block(1), self.code.create_block(), self.code.create_block());
        self.jump(top, &[one]);
        let fresh = self.arrive(top)[0];
        self.burn(node, one);
        let more = self.call(callbacks::choose, node, &[indexes, len, things, fresh], 1)[0];
        self.code.ins().brif(more, body, &[], after, &[]);
        self.code.switch_to_block(body);
        self.tidily(node, tidy, |this| sink(this, vec![indexes, len]));
        self.jump(top, &[zero]);
        self.code.switch_to_block(after);
    }

    fn tidily(&mut self, node: &Node, tidy: Tidy, step: impl FnOnce(&mut Self)) {
        let watched = match tidy {
            Tidy::Never => return step(self),
            Tidy::Always => vec![],
            Tidy::Unless(variable) => vec![variable],
            Tidy::Compact { len, capacity, .. } => vec![len, capacity],
        };
        let current = |this: &mut Self| watched.iter().map(|&variable| this.code.use_var(variable)).collect::<Words>();
        let (mark, before) = (self.mark(), current(self));
        step(self);
        let after = current(self);
        if let Tidy::Compact { start, inner_width, .. } = tidy {
            let (start, width) = (self.code.use_var(start), self.int(inner_width as i64));
            self.call(callbacks::compact, node, &[&mark[..], &before, &after, &[start, width]].concat(), 0);
        }
        let Some((&before, &after)) = before.first().zip(after.first()) else { return self.release(&mark) };
        let kept = self.code.ins().bxor(before, after);
        let mark: Words =
            self.mark().into_iter().zip(mark).map(|(now, then)| self.code.ins().select(kept, now, then)).collect();
        self.release(&mark);
    }

    /// Pays for `steps` loop steps, and looks at the watch when the fuel runs out.
    pub fn burn(&mut self, node: &Node, steps: Value) {
        let fuel = self.field(offset_of!(Frame, fuel));
        let left = self.code.ins().isub(fuel, steps);
        self.store(self.frame, offset_of!(Frame, fuel) / 8, &[left]);
        let empty = self.code.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.rarely(empty, |this| drop(this.call(callbacks::refuel, node, &[], 0)));
    }
}

//! Code that builds a list in the arena, item by item.

use cranelift_codegen::ir::{InstBuilder, Value, condcodes::IntCC};
use cranelift_frontend::Variable;

use super::emit::{Emitter, Words};
use super::join::has_known_length;
use super::streams::{Counted, Tidy};
use crate::data::Type;
use crate::expr::callbacks;
use crate::expr::ir::{Node, Op};
use crate::limits::deeper;

/// The items that a growing list takes room for beyond its need.
const SPARE: i64 = 12;

/// A list under construction in the arena.
#[derive(Clone, Copy)]
struct Growing {
    start: Variable,
    len: Variable,
    capacity: Variable,
    width: usize,
    tidy: Tidy,
}

impl Emitter<'_> {
    /// Builds a list.
    pub fn collect(&mut self, node: &Node) -> Words {
        let item = node.ty.item().unwrap_or(Type::Nothing);
        if has_known_length(node) {
            return self.join(node, item.width());
        }
        let zero = self.int(0);
        let [start, len, capacity] = [(); 3].map(|()| self.variable(zero));
        let inner =
            if item == Type::Text { Some(Type::Int) } else { item.item().filter(|_| matches!(item, Type::List(_))) };
        let tidy = match inner.filter(Type::is_inline) {
            _ if !node.allocates_streamed => Tidy::Never,
            // What a row makes is freed with its batch, but what is made once stays for the whole cell.
            Some(inner) if self.runs_once => Tidy::Compact { start, len, capacity, inner_width: inner.width() },
            _ => Tidy::Unless(if item.is_inline() { capacity } else { len }),
        };
        self.append(node, Growing { start, len, capacity, width: item.width(), tidy });
        let [start, len, capacity] = [start, len, capacity].map(|variable| self.code.use_var(variable));
        // The arena's latest list gives back the room that it did not fill.
        let ([end, filled], next) =
            ([capacity, len].map(|count| self.address(start, count, item.width())), self.mark()[0]);
        let is_latest = self.code.ins().icmp(IntCC::Equal, end, next);
        let next = self.code.ins().select(is_latest, filled, next);
        self.release(&[next]);
        vec![start, len]
    }

    fn append(&mut self, node: &Node, list: Growing) {
        let args = &node.args;
        deeper(|| match node.op {
            Op::Items => {
                let items: Vec<Words> = args.iter().map(|item| self.value(item)).collect();
                if !items.is_empty() {
                    let count = self.int(items.len() as i64);
                    self.reserve(node, list, count);
                }
                items.iter().for_each(|item| self.push(list, item));
            }
            Op::Concat => args.iter().for_each(|part| self.append(part, list)),
            Op::Let(_) | Op::Check(..) => {
                self.enter(node);
                self.append(&args[1], list);
            }
            Op::If => drop(self.either(&args[0], 0, |this, arm| {
                this.append(&args[arm], list);
                vec![]
            })),
            // One item for each of a known number: make room once, ahead of the loop.
            Op::Each { item, index }
                if is_counted(&args[0]) && matches!(args[1].op, Op::Items) && args[1].args.len() == 1 =>
            {
                let (mut source, mut count) = self.counted(&args[0]);
                self.reserve(node, list, count);
                let made = &args[1].args[0];
                if let Counted::Range { start, step } = &mut source
                    && !made.costly
                    && made.size <= 16
                    && list.width > 0
                    && !made.uses.locals.contains(&index)
                {
                    (*start, count) = self.fill_by_fours(made, item, list, [*start, *step, count]);
                }
                let tidy = if let Tidy::Compact { .. } = list.tidy { list.tidy } else { Tidy::Never };
                self.visit(node, &source, count, tidy, &mut |this, words, place| {
                    this.locals.extend([(item, words), (index, vec![place])]);
                    let made = this.value(made);
                    this.push(list, &made);
                });
            }
            Op::Each { .. } => self.each_body(node, list.tidy, &mut |this| this.append(&args[1], list)),
            _ => {
                let (source, count) = self.counted(node);
                self.reserve(node, list, count);
                let Counted::Stored { start: from, .. } = source else {
                    return self
                        .visit(node, &source, count, Tidy::Never, &mut |this, words, _| this.push(list, &words));
                };
                let (start, len) = (self.code.use_var(list.start), self.code.use_var(list.len));
                let to = self.address(start, len, list.width);
                self.copy(node, [from, count], list.width, to);
                let len = self.code.ins().iadd(len, count);
                self.code.def_var(list.len, len);
            }
        });
    }

    /// Appends a cheap item for most of a range, four at a step, and gives the start and the count of what is left.
    /// There is room for them all already, and memory fills too fast for the watch to matter.
    fn fill_by_fours(
        &mut self,
        made: &Node,
        item: u32,
        list: Growing,
        [start, step, count]: [Value; 3],
    ) -> (Value, Value) {
        let (zero, fours) = (self.int(0), self.code.ins().ushr_imm_u(count, 2));
        let (first, len) = (self.code.use_var(list.start), self.code.use_var(list.len));
        let end = self.address(first, len, list.width);
        let (counter, next, cursor) = (self.variable(zero), self.variable(start), self.variable(end));
        self.repeat(counter, fours, |this, _| {
            let address = this.code.use_var(cursor);
            for place in 0..4 {
                let number = this.code.use_var(next);
                this.locals.insert(item, vec![number]);
                let words = this.value(made);
                this.store(address, place * list.width, &words);
                let following = this.code.ins().iadd(number, step);
                this.code.def_var(next, following);
            }
            let address = this.code.ins().iadd_imm_s(address, 32 * list.width as i64);
            this.code.def_var(cursor, address);
        });
        let done = self.code.ins().ishl_imm_u(fours, 2);
        let len = self.code.ins().iadd(len, done);
        self.code.def_var(list.len, len);
        (self.code.use_var(next), self.code.ins().isub(count, done))
    }

    fn reserve(&mut self, node: &Node, list: Growing, more: Value) {
        let [start, len, capacity] = [list.start, list.len, list.capacity].map(|variable| self.code.use_var(variable));
        let room = self.code.ins().isub(capacity, len);
        let short = self.code.ins().icmp(IntCC::UnsignedLessThan, room, more);
        let (lacking, on_top, elsewhere, done) = (self.block(0), self.block(0), self.cold_block(), self.block(0));
        self.code.ins().brif(short, lacking, &[], done, &[]);

        // A new list, or the arena's latest, takes what it lacks and a little more without a call.
        self.code.switch_to_block(lacking);
        let mark = self.mark();
        let (next, more_with_spare) = (mark[0], self.code.ins().iadd_imm_s(more, SPARE));
        let base = self.code.ins().select(capacity, start, next);
        let end = self.address(base, capacity, list.width);
        let is_latest = self.code.ins().icmp(IntCC::Equal, end, next);
        let fits = self.fits(&mark, more_with_spare, list.width);
        let extends = self.code.ins().band(is_latest, fits);
        self.code.ins().brif(extends, on_top, &[], elsewhere, &[]);

        self.code.switch_to_block(on_top);
        let wanted = self.code.ins().iadd(len, more_with_spare);
        let end = self.address(base, wanted, list.width);
        self.release(&[end]);
        self.code.def_var(list.start, base);
        self.code.def_var(list.capacity, wanted);
        self.jump(done, &[]);

        self.code.switch_to_block(elsewhere);
        let width = self.int(list.width as i64);
        let grown = self.call(callbacks::grow, node, &[start, len, capacity, more, width], 2);
        self.code.def_var(list.start, grown[0]);
        self.code.def_var(list.capacity, grown[1]);
        self.jump(done, &[]);
        self.code.switch_to_block(done);
    }

    fn push(&mut self, list: Growing, item: &[Value]) {
        let (start, place) = (self.code.use_var(list.start), self.increase(list.len));
        let address = self.address(start, place, list.width);
        self.store(address, 0, item);
    }
}

fn is_counted(list: &Node) -> bool {
    matches!(list.op, Op::Range) || !list.is_stream()
}

//! Code for a kernel's loop over rows, and for every node that is evaluated to words.

use std::collections::HashMap;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstBuilder, InstructionData, MemFlagsData, Opcode, SigRef, Signature, StackSlot,
    StackSlotData, StackSlotKind, Value,
};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::unrolled::FixedList;
use crate::data::Type;
use crate::expr::callbacks::{self, Callback};
use crate::expr::context::Shared;
use crate::expr::ir::{Node, Op, Prim};
use crate::expr::machine::Frame;
use crate::expr::program::{Kernel, Program};
use crate::limits::deeper;

pub type Words = Vec<Value>;

pub struct Emitter<'a> {
    pub code: FunctionBuilder<'a>,
    pub frame: Value,
    pub locals: HashMap<u32, Words>,
    /// How many times the code being emitted is repeated, because it follows a choice between streams.
    pub copies: usize,
    /// Whether the kernel reads no row.
    pub runs_once: bool,
    /// The address and length of the row's list, if the length is fixed, and the copies that unrolling has made.
    pub fixed: Option<(Value, Value, usize)>,
    pub unrolled: usize,
    params: HashMap<u32, Words>,
    columns: HashMap<u32, Words>,
    row: Value,
    /// Where a fault leaves.
    exit: Block,
    callback: SigRef,
    /// The arguments and the result of every callback. They grow to the widest.
    scratch: [StackSlot; 2],
}

pub fn kernel<'a>(
    mut code: FunctionBuilder<'a>,
    kernel: &Kernel,
    program: &Program,
    fixed: Option<FixedList>,
) -> FunctionBuilder<'a> {
    let (entry, exit) = (code.create_block(), code.create_block());
    code.append_block_params_for_function_params(entry);
    code.switch_to_block(entry);
    let mut signature = Signature::new(code.func.signature.call_conv);
    signature.params = vec![AbiParam::new(I64); 4];
    signature.returns.push(AbiParam::new(I64));
    let callback = code.import_signature(signature);
    let scratch = [(); 2].map(|()| code.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3)));
    let frame = code.block_params(entry)[0];
    let [locals, params, columns] = Default::default();
    let mut emitter = Emitter {
        code,
        frame,
        locals,
        copies: 1,
        runs_once: kernel.ir.uses.columns.is_empty(),
        fixed: None,
        unrolled: 1,
        params,
        columns,
        row: frame,
        exit,
        callback,
        scratch,
    };
    emitter.rows(kernel, program, fixed);
    emitter.code.seal_all_blocks();
    emitter.code
}

impl Emitter<'_> {
    fn rows(&mut self, kernel: &Kernel, program: &Program, fixed: Option<FixedList>) {
        let ir = &kernel.ir;
        let params = self.field(offset_of!(Frame, params));
        for &param in ir.uses.params.iter() {
            let offset = program.params[..param as usize].iter().map(Type::width).sum();
            let words = self.load(params, offset, program.params[param as usize].width());
            self.params.insert(param, words);
        }
        let (captured, mut offset) = (self.field(offset_of!(Frame, captured)), 0);
        for local in &kernel.captured {
            let words = self.load(captured, offset, local.width);
            self.locals.insert(local.uses.locals[0], words);
            offset += local.width;
        }
        let [table, picks, count, out] =
            [offset_of!(Frame, columns), offset_of!(Frame, picks), offset_of!(Frame, count), offset_of!(Frame, out)]
                .map(|at| self.field(at));
        let columns: Vec<_> =
            ir.uses.columns.iter().map(|&column| (column, self.load(table, column as usize, 1)[0])).collect();

        let zero = self.int(0);
        let done = self.variable(zero);
        self.repeat(done, count, |this, place| {
            let offset = this.code.ins().ishl_imm_u(place, 2);
            let pick = this.code.ins().iadd(picks, offset);
            this.row = this.code.ins().uload32(MemFlagsData::trusted(), pick, 0);
            for &(column, start) in &columns {
                let width = program.columns[column as usize].width();
                let address = this.address(start, this.row, width);
                let mut words = this.load(address, 0, width);
                if let Some(FixedList { len, .. }) = fixed.filter(|fixed| fixed.column == column) {
                    let (as_expected, next) =
                        (this.code.ins().icmp_imm_s(IntCC::Equal, words[1], len as i64), this.code.create_block());
                    this.code.ins().brif(as_expected, next, &[], this.exit, &[]);
                    this.code.switch_to_block(next);
                    words[1] = this.int(len as i64);
                    this.fixed = Some((words[0], words[1], len));
                }
                this.columns.insert(column, words);
            }
            let words = this.value(ir);
            let address = this.address(out, place, ir.width);
            this.store(address, 0, &words);
        });
        self.jump(self.exit, &[]);
        self.code.switch_to_block(self.exit);
        let done = self.code.use_var(done);
        self.code.ins().return_(&[done]);
    }

    pub fn value(&mut self, node: &Node) -> Words {
        // A result that points nowhere needs nothing that was allocated on the way to it.
        let mark = (node.ty.is_inline() && node.args_allocate(false)).then(|| self.mark());
        let words = deeper(|| self.evaluate(node));
        mark.inspect(|mark| self.release(mark));
        words
    }

    fn evaluate(&mut self, node: &Node) -> Words {
        let args = &node.args;
        match &node.op {
            Op::Constant(words) => words.iter().map(|&word| self.int(word as i64)).collect(),
            Op::Literal(literal) => literal.1.words().iter().map(|&word| self.int(word as i64)).collect(),
            Op::Local(id) => self.locals[id].clone(),
            Op::Param(id) => self.params[id].clone(),
            Op::Column(id) => self.columns[id].clone(),
            Op::Once(slot) => self.once(node, *slot as usize),
            Op::Memo(memo) => self.memo(node, *memo as usize),
            Op::Let(_) | Op::Check(..) => {
                self.enter(node);
                self.value(&args[1])
            }
            Op::Pack => self.values(node),
            Op::Words(start) => self.value(&args[0])[*start..][..node.width].to_vec(),
            Op::If => self.either(&args[0], node.width, |this, arm| this.value(&args[arm])),
            Op::Select => {
                let words = self.values(node);
                (1..=node.width).map(|at| self.code.ins().select(words[0], words[at], words[at + node.width])).collect()
            }
            Op::Prim(prim) => {
                let words = self.values(node);
                vec![self.prim(node, *prim, words[0], words[1])]
            }
            Op::Element => {
                let words = self.values(node);
                let address = self.address(words[0], words[2], node.width);
                self.load(address, 0, node.width)
            }
            Op::Native(_) | Op::Aggregate(_) | Op::At(..) => {
                let words = self.values(node);
                self.call(callbacks::evaluate, node, &words, node.width)
            }
            Op::Items | Op::Range | Op::Concat | Op::Each { .. } | Op::Choices(_) => self.collect(node),
            Op::Fold { item, total } => self.fold(node, *item, *total),
            Op::First => self.first(node),
            Op::Attempt => unreachable!("it is hoisted"),
        }
    }

    pub fn values(&mut self, node: &Node) -> Words {
        node.args.iter().flat_map(|arg| self.value(arg)).collect()
    }

    /// Does what a `Let` or a `Check` does ahead of its body.
    pub fn enter(&mut self, node: &Node) {
        if let Op::Let(id) = node.op {
            let words = self.value(&node.args[0]);
            self.locals.insert(id, words);
        } else {
            let (fine, failed) = (self.code.create_block(), self.cold_block());
            self.branch(&node.args[0], fine, failed);
            self.raise(node, failed, &[]);
            self.code.switch_to_block(fine);
        }
    }

    /// Emits `arm(1)` for when `condition` holds and `arm(2)` for when not, and merges the words that they give.
    pub fn either(&mut self, condition: &Node, width: usize, mut arm: impl FnMut(&mut Self, usize) -> Words) -> Words {
        let (then, otherwise, merged) = (self.code.create_block(), self.code.create_block(), self.block(width));
        self.branch(condition, then, otherwise);
        for (place, block) in [(1, then), (2, otherwise)] {
            self.code.switch_to_block(block);
            let words = arm(self, place);
            self.jump(merged, &words);
        }
        self.arrive(merged)
    }

    /// Jumps on a bool, without making one of `and`, `or` or `not`.
    fn branch(&mut self, condition: &Node, then: Block, otherwise: Block) {
        let args = &condition.args;
        deeper(|| match &condition.op {
            Op::Constant(words) => self.jump(if words[0] != 0 { then } else { otherwise }, &[]),
            Op::Prim(Prim::Equal) if args[1].constant() == Some(0) && args[0].ty == Type::Bool => {
                self.branch(&args[0], otherwise, then)
            }
            Op::Let(_) if !condition.args_allocate(false) => {
                self.enter(condition);
                self.branch(&args[1], then, otherwise);
            }
            Op::If => {
                let arms = [(); 2].map(|()| self.code.create_block());
                self.branch(&args[0], arms[0], arms[1]);
                for (arm, block) in args[1..].iter().zip(arms) {
                    self.code.switch_to_block(block);
                    self.branch(arm, then, otherwise);
                }
            }
            _ => {
                let truth = self.value(condition)[0];
                self.code.ins().brif(truth, then, &[], otherwise, &[]);
            }
        });
    }

    fn once(&mut self, node: &Node, slot: usize) -> Words {
        let slots = self.field(offset_of!(Frame, slots));
        let kept = self.load(slots, slot * size_of::<Shared>() / 8, 1)[0];
        let address = self.code.ins().atomic_load(I64, MemFlagsData::trusted(), kept);
        let missing = self.cold_block();
        self.recall(address, address, missing, node.width, |this| this.call(callbacks::evaluate, node, &[], node.width))
    }

    fn memo(&mut self, node: &Node, memo: usize) -> Words {
        let [table, stamp] = [offset_of!(Frame, memos), offset_of!(Frame, stamp)].map(|at| self.field(at));
        let rows = self.load(table, memo, 1)[0];
        let entry = self.address(rows, self.row, node.width + 1);
        let found = self.load(entry, node.width, 1)[0];
        let (known, missing) = (self.code.ins().icmp(IntCC::Equal, found, stamp), self.code.create_block());
        self.recall(known, entry, missing, node.width, |this| {
            let mut words = this.value(&node.args[0]);
            if !node.ty.is_inline() {
                words = this.call(callbacks::evaluate, node, &words, node.width);
            }
            this.store(entry, 0, &words);
            this.store(entry, node.width, &[stamp]);
            words
        })
    }

    /// The words at `address` if they are `known`, else those that `compute` gives in the block `missing`.
    fn recall(
        &mut self,
        known: Value,
        address: Value,
        missing: Block,
        width: usize,
        compute: impl FnOnce(&mut Self) -> Words,
    ) -> Words {
        let (present, merged) = (self.code.create_block(), self.block(width));
        self.code.ins().brif(known, present, &[], missing, &[]);
        self.code.switch_to_block(present);
        let words = self.load(address, 0, width);
        self.jump(merged, &words);
        self.code.switch_to_block(missing);
        let words = compute(self);
        self.jump(merged, &words);
        self.arrive(merged)
    }

    /// Calls back into Rust, and leaves if that fails.
    pub fn call(&mut self, callback: Callback, node: &Node, args: &[Value], width: usize) -> Words {
        let (fine, words) = self.invoke(callback, node, args, width);
        let next = self.code.create_block();
        if self.code.current_block().is_some_and(|block| self.code.func.layout.is_cold(block)) {
            self.code.set_cold_block(next);
        }
        self.code.ins().brif(fine, next, &[], self.exit, &[]);
        self.code.switch_to_block(next);
        words
    }

    fn invoke(&mut self, callback: Callback, node: &Node, args: &[Value], width: usize) -> (Value, Words) {
        for (slot, words) in self.scratch.into_iter().zip([args.len(), width]) {
            let size = &mut self.code.func.sized_stack_slots[slot].size;
            *size = (*size).max(8 * words as u32);
        }
        let [input, output] = self.scratch.map(|slot| self.code.ins().stack_addr(I64, slot, 0));
        self.store(input, 0, args);
        let (function, node) = (self.int(callback as usize as i64), self.int(std::ptr::from_ref(node) as i64));
        let call = self.code.ins().call_indirect(self.callback, function, &[self.frame, node, input, output]);
        (self.code.inst_results(call)[0], self.load(output, 0, width))
    }

    /// Fills `block` with the failure of `node`.
    pub fn raise(&mut self, node: &Node, block: Block, args: &[Value]) {
        self.code.switch_to_block(block);
        self.invoke(callbacks::raise, node, args, 0);
        self.jump(self.exit, &[]);
    }

    /// Emits `body` for the rare case that `condition` holds.
    pub fn rarely(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (rare, next) = (self.cold_block(), self.code.create_block());
        self.code.ins().brif(condition, rare, &[], next, &[]);
        self.code.switch_to_block(rare);
        body(self);
        self.jump(next, &[]);
        self.code.switch_to_block(next);
    }

    /// Emits `body` for each value of `counter` from its present one up to `end`.
    pub fn repeat(&mut self, counter: Variable, end: Value, body: impl FnOnce(&mut Self, Value)) {
        let (top, after) = (self.code.create_block(), self.code.create_block());
        let again = |this: &mut Self| {
            let place = this.code.use_var(counter);
            let more = this.code.ins().icmp(IntCC::SignedLessThan, place, end);
            this.code.ins().brif(more, top, &[], after, &[]);
        };
        again(self);
        self.code.switch_to_block(top);
        let place = self.code.use_var(counter);
        body(self, place);
        self.increase(counter);
        again(self);
        self.code.switch_to_block(after);
    }

    /// Where the arena stands.
    pub fn mark(&mut self) -> Words {
        let arena = self.field(offset_of!(Frame, arena));
        self.load(arena, 0, 2)
    }

    pub fn release(&mut self, mark: &[Value]) {
        let arena = self.field(offset_of!(Frame, arena));
        self.store(arena, 0, mark);
    }

    pub fn int(&mut self, number: i64) -> Value {
        self.code.ins().iconst(I64, number)
    }

    pub fn constant_of(&self, value: Value) -> Option<i64> {
        let flow = &self.code.func.dfg;
        match flow.insts[flow.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    pub fn variable(&mut self, first: Value) -> Variable {
        let variable = self.code.declare_var(I64);
        self.code.def_var(variable, first);
        variable
    }

    /// Adds one to `counter`, and gives what it was.
    pub fn increase(&mut self, counter: Variable) -> Value {
        let old = self.code.use_var(counter);
        let new = self.code.ins().iadd_imm_s(old, 1);
        self.code.def_var(counter, new);
        old
    }

    pub fn field(&mut self, offset: usize) -> Value {
        self.load(self.frame, offset / 8, 1)[0]
    }

    /// The address of item `place` among items of `width` words.
    pub fn address(&mut self, start: Value, place: Value, width: usize) -> Value {
        let offset = self.code.ins().imul_imm_s(place, 8 * width as i64);
        self.code.ins().iadd(start, offset)
    }

    pub fn load(&mut self, address: Value, skip: usize, width: usize) -> Words {
        (skip..skip + width)
            .map(|word| self.code.ins().load(I64, MemFlagsData::trusted(), address, 8 * word as i32))
            .collect()
    }

    pub fn store(&mut self, address: Value, skip: usize, words: &[Value]) {
        for (word, &value) in (skip..).zip(words) {
            self.code.ins().store(MemFlagsData::trusted(), value, address, 8 * word as i32);
        }
    }

    pub fn block(&mut self, width: usize) -> Block {
        let block = self.code.create_block();
        for _ in 0..width {
            self.code.append_block_param(block, I64);
        }
        block
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.code.create_block();
        self.code.set_cold_block(block);
        block
    }

    pub fn jump(&mut self, block: Block, words: &[Value]) {
        let args: Vec<BlockArg> = words.iter().map(|&word| word.into()).collect();
        self.code.ins().jump(block, &args);
    }

    pub fn arrive(&mut self, block: Block) -> Words {
        self.code.switch_to_block(block);
        self.code.block_params(block).to_vec()
    }
}

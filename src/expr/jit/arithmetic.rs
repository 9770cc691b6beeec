//! Code for operations on single words.

use cranelift_codegen::ir::{InstBuilder, Value, condcodes::IntCC, types::I64};

use super::emit::Emitter;
use crate::expr::ir::{Node, Prim};

impl Emitter<'_> {
    pub fn prim(&mut self, node: &Node, prim: Prim, a: Value, b: Value) -> Value {
        let ins = self.code.ins();
        let (result, overflowed) = match prim {
            Prim::Add => ins.sadd_overflow(a, b),
            Prim::Sub => ins.ssub_overflow(a, b),
            Prim::Mul => ins.smul_overflow(a, b),
            Prim::Div | Prim::Mod => return self.divide(node, prim, a, b),
            Prim::WrappingAdd => return ins.iadd(a, b),
            Prim::WrappingSub => return ins.isub(a, b),
            Prim::WrappingMul => return ins.imul(a, b),
            Prim::And => return ins.band(a, b),
            Prim::Or => return ins.bor(a, b),
            Prim::Xor => return ins.bxor(a, b),
            Prim::ShiftLeft => return ins.ishl(a, b),
            Prim::ShiftRight => return ins.ushr(a, b),
            Prim::ShiftRightSigned => return ins.sshr(a, b),
            Prim::Min => return ins.smin(a, b),
            Prim::Max => return ins.smax(a, b),
            Prim::Popcount => return ins.popcnt(a),
            Prim::Equal => return self.compare(IntCC::Equal, a, b),
            Prim::Less => return self.compare(IntCC::SignedLessThan, a, b),
            Prim::AtMost => return self.compare(IntCC::SignedLessThanOrEqual, a, b),
            Prim::Below => return self.compare(IntCC::UnsignedLessThan, a, b),
        };
        self.fail_if(node, overflowed, &[]);
        result
    }

    fn compare(&mut self, test: IntCC, a: Value, b: Value) -> Value {
        let truth = self.code.ins().icmp(test, a, b);
        self.code.ins().uextend(I64, truth)
    }

    fn fail_if(&mut self, node: &Node, failed: Value, args: &[Value]) {
        let (failure, fine) = (self.cold_block(), self.code.create_block());
        self.code.ins().brif(failed, failure, &[], fine, &[]);
        self.raise(node, failure, args);
        self.code.switch_to_block(fine);
    }

    /// Python's `//` and `%`, which round down where the machine's round toward zero.
    fn divide(&mut self, node: &Node, prim: Prim, a: Value, b: Value) -> Value {
        if node.args[1].constant().is_none_or(|divisor| divisor <= 0) {
            let by_zero = self.code.ins().icmp_imm_s(IntCC::Equal, b, 0);
            self.fail_if(node, by_zero, &[b]);
            if prim == Prim::Div {
                let least = self.code.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN);
                let negates = self.code.ins().icmp_imm_s(IntCC::Equal, b, -1);
                let overflows = self.code.ins().band(least, negates);
                self.fail_if(node, overflows, &[b]);
            }
        }
        let (toward_zero, remainder) = if prim == Prim::Div {
            let quotient = self.code.ins().sdiv(a, b);
            let whole = self.code.ins().imul(quotient, b);
            (quotient, self.code.ins().isub(a, whole))
        } else {
            let remainder = self.code.ins().srem(a, b);
            (remainder, remainder)
        };
        let signs = self.code.ins().bxor(remainder, b);
        let opposed = self.code.ins().sshr_imm_u(signs, 63);
        let rounded_up = self.code.ins().select(remainder, opposed, remainder);
        let correction = if prim == Prim::Div { rounded_up } else { self.code.ins().band(rounded_up, b) };
        self.code.ins().iadd(toward_zero, correction)
    }
}

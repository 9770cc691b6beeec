//! Code that builds a list from written-out items and stored lists, with one allocation.

use cranelift_codegen::ir::types::{I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, condcodes::IntCC};

use super::emit::{Emitter, Words};
use crate::expr::callbacks;
use crate::expr::ir::{Node, Op};
use crate::limits::deeper;

enum Piece {
    Item(Words),
    /// Its address and length.
    List([Value; 2]),
}

/// Whether the length of a list is known once its parts have been evaluated.
pub fn has_known_length(list: &Node) -> bool {
    match list.op {
        Op::Items => true,
        Op::Concat => list.args.iter().all(|part| !part.is_stream() || deeper(|| has_known_length(part))),
        _ => false,
    }
}

impl Emitter<'_> {
    pub fn join(&mut self, node: &Node, width: usize) -> Words {
        let mut pieces = Vec::new();
        self.pieces(node, &mut pieces);
        let mut len = self.int(pieces.iter().filter(|piece| matches!(piece, Piece::Item(_))).count() as i64);
        if pieces.is_empty() {
            return vec![len, len];
        }
        for piece in &pieces {
            if let Piece::List([_, count]) = *piece {
                len = self.code.ins().iadd(len, count);
            }
        }
        let start = self.allocate(node, len, width);
        pieces.into_iter().fold(start, |to, piece| match piece {
            Piece::Item(words) => {
                self.store(to, 0, &words);
                self.code.ins().iadd_imm_s(to, 8 * width as i64)
            }
            Piece::List(list) => {
                self.copy(node, list, width, to);
                self.address(to, list[1], width)
            }
        });
        vec![start, len]
    }

    fn pieces(&mut self, node: &Node, pieces: &mut Vec<Piece>) {
        match node.op {
            Op::Items => pieces.extend(node.args.iter().map(|item| Piece::Item(self.value(item)))),
            Op::Concat => node.args.iter().for_each(|part| deeper(|| self.pieces(part, pieces))),
            _ => {
                let list = self.value(node);
                pieces.push(Piece::List([list[0], list[1]]));
            }
        }
    }

    /// Whether the arena, standing at `mark`, is sure to have room for `count` items.
    pub fn fits(&mut self, mark: &[Value], count: Value, width: usize) -> Value {
        let free = self.code.ins().isub(mark[1], mark[0]);
        let items = self.code.ins().ushr_imm_u(free, i64::from((8 * width).next_power_of_two().ilog2()));
        self.code.ins().icmp(IntCC::UnsignedLessThanOrEqual, count, items)
    }

    fn allocate(&mut self, node: &Node, count: Value, width: usize) -> Value {
        let (mark, here, elsewhere, done) = (self.mark(), self.block(0), self.cold_block(), self.block(1));
        let fits = self.fits(&mark, count, width);
        self.code.ins().brif(fits, here, &[], elsewhere, &[]);
        self.code.switch_to_block(here);
        let end = self.address(mark[0], count, width);
        self.release(&[end]);
        self.jump(done, &mark[..1]);
        self.code.switch_to_block(elsewhere);
        let (zero, width) = (self.int(0), self.int(width as i64));
        let grown = self.call(callbacks::grow, node, &[zero, zero, zero, count, width], 2);
        self.jump(done, &grown[..1]);
        self.arrive(done)[0]
    }

    /// Copies a list's words. Copying a word twice is harmless, so few branches hang on the length: the last four words
    /// overlap the four before, and one to three words are their first, middle and last.
    pub fn copy(&mut self, node: &Node, [from, count]: [Value; 2], width: usize, to: Value) {
        if self.constant_of(count) == Some(1) {
            let words = self.load(from, 0, width);
            return self.store(to, 0, &words);
        }
        let words = self.code.ins().imul_imm_s(count, width as i64);
        let [many, few, some, done] = [(); 4].map(|()| self.block(0));
        let is_many = self.code.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, words, 4);
        self.code.ins().brif(is_many, many, &[], few, &[]);

        self.code.switch_to_block(many);
        self.burn(node, words);
        let (bytes, zero, top, tail) =
            (self.code.ins().ishl_imm_u(words, 3), self.int(0), self.block(1), self.block(0));
        let last = self.code.ins().iadd_imm_s(bytes, -32);
        self.jump(top, &[zero]);
        let offset = self.arrive(top)[0];
        self.copy_four(from, to, offset);
        let next = self.code.ins().iadd_imm_s(offset, 32);
        let more = self.code.ins().icmp(IntCC::UnsignedLessThan, next, last);
        self.code.ins().brif(more, top, &[next.into()], tail, &[]);
        self.code.switch_to_block(tail);
        self.copy_four(from, to, last);
        self.jump(done, &[]);

        self.code.switch_to_block(few);
        self.code.ins().brif(words, some, &[], done, &[]);
        self.code.switch_to_block(some);
        for place in [self.int(0), self.code.ins().ushr_imm_u(words, 1), self.code.ins().iadd_imm_s(words, -1)] {
            let [from, to] = [from, to].map(|start| self.address(start, place, 1));
            let word = self.code.ins().load(I64, MemFlagsData::trusted(), from, 0);
            self.store(to, 0, &[word]);
        }
        self.jump(done, &[]);
        self.code.switch_to_block(done);
    }

    fn copy_four(&mut self, from: Value, to: Value, offset: Value) {
        let unaligned = MemFlagsData::new().with_notrap();
        let [from, to] = [from, to].map(|start| self.code.ins().iadd(start, offset));
        for half in [0, 16] {
            let pair = self.code.ins().load(I64X2, unaligned, from, half);
            self.code.ins().store(unaligned, pair, to, half);
        }
    }
}

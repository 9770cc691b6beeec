//! Moves work out of loops: what reads no column is computed once for the cell, and what reads no variable once for
//! the row. Both are still computed on first use, so an error in a branch not taken never surfaces.

use super::ir::{Ir, Op};
use super::program::{Program, Slot};
use crate::data::Type;
use crate::limits::deeper;

/// The refuellings that building a list may take: a few million steps if only its start may be needed, and a hundred
/// million if it will be searched.
const PATIENCE: u32 = 1 << 6;
const PATIENCE_FOR_SEARCH: u32 = 1 << 11;

#[derive(Clone, Copy)]
struct Place {
    /// Whether the kernel runs for many rows.
    in_rows: bool,
    in_loop: bool,
    is_root: bool,
    /// Whether the node is looped over, perhaps only in part.
    streamed: bool,
}

impl Program {
    /// Adds a kernel that runs for many rows.
    pub(super) fn add_row_kernel(&mut self, ir: &Ir, captured: &[Ir]) -> u32 {
        let ir = self.hoist(ir, Place { in_rows: true, in_loop: false, is_root: true, streamed: false });
        self.add_kernel(&ir, captured)
    }

    /// Adds a kernel that runs once.
    pub(super) fn add_scalar_kernel(&mut self, ir: &Ir) -> u32 {
        let ir = self.hoist(ir, Place { in_rows: false, in_loop: false, is_root: true, streamed: false });
        self.add_kernel(&ir, &[])
    }

    /// The node that reads the closed expression `ir` from a slot.
    pub(super) fn once(&mut self, ir: &Ir) -> Ir {
        if let Op::Once(_) = ir.op {
            return ir.clone();
        }
        let kernel = self.add_scalar_kernel(ir);
        self.add_slot(Slot::Kernel(kernel), ir.ty.clone(), ir.uses.params.clone())
    }

    fn attempt(&mut self, ir: &Ir, patience: u32) -> Ir {
        let kernel = self.add_scalar_kernel(ir);
        self.add_slot(Slot::Attempt { kernel, patience }, Type::optional(ir.ty.clone()), ir.uses.params.clone())
    }

    fn hoist(&mut self, ir: &Ir, place: Place) -> Ir {
        if !ir.costly {
            return ir.clone();
        }
        if let Op::Attempt = ir.op {
            return self.attempt(&ir.args[0], PATIENCE_FOR_SEARCH);
        }
        let lazy = place.streamed && ir.is_stream();
        let repeats = ir.is_closed() && (place.in_rows || place.in_loop);
        if repeats && !lazy {
            return self.once(ir);
        }
        if repeats && does_work(ir) {
            let built = self.attempt(ir, PATIENCE);
            return built.is_some().then_else(built.words(1, ir.ty.clone()), self.hoist_args(ir, place));
        }
        let shared = ir.named && ir.ty.is_inline() && !place.is_root;
        if ir.uses.locals.is_empty() && !ir.uses.columns.is_empty() && !lazy && (place.in_loop || shared) {
            let inside = self.hoist_args(ir, Place { in_loop: false, streamed: false, ..place });
            return self.add_memo(inside);
        }
        self.hoist_args(ir, place)
    }

    fn hoist_args(&mut self, ir: &Ir, place: Place) -> Ir {
        let loops = matches!(ir.op, Op::Each { .. } | Op::Fold { .. });
        let args = ir.args.iter().enumerate().map(|(at, arg)| {
            let in_loop = place.in_loop || (loops && at + 1 == ir.args.len());
            let streamed = ir.streams_arg(at, place.streamed);
            deeper(|| self.hoist(arg, Place { in_loop, is_root: false, streamed, ..place }))
        });
        let args = args.collect();
        ir.with_args(args)
    }
}

/// Whether a stream is slower to run again than to read from memory.
fn does_work(stream: &Ir) -> bool {
    match stream.op {
        Op::Each { .. } => true,
        Op::Concat | Op::Let(_) | Op::Check(..) | Op::If => stream.args.iter().any(does_work),
        _ => false,
    }
}

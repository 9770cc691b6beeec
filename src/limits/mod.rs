//! What stops a computation: a fault, the memory budget, a deadline or an interrupt.

mod fault;
pub mod machine;
pub mod memory;
mod watch;

pub(crate) use fault::fail;
pub use fault::{Cause, Fault, Result, kept};
pub use memory::Metered;
pub use watch::{Watch, delay_exit, exit_when_safe, interrupt, interrupted, stop_if_interrupted};

/// The deepest nesting of brackets in an expression or in a value's text.
pub const NESTING: usize = 200;
/// The largest spec file.
pub const SPEC_BYTES: u64 = 16 << 20;
/// The most cells in one rung.
pub const CELLS: u64 = 10_000_000;

/// Runs `step`, on a new stack segment if this one is nearly full. Wrap each level of a deep recursion in it.
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}

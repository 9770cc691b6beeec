//! The expression language. One engine makes grid axes, folds over rows and generates moves.
//!
//! Text is parsed to a `Term` (`syntax`), its names are resolved (`resolve`), and its types are checked while it is
//! lowered to a small typed tree (`check`, `builtins`, `ir`). What need not be recomputed moves out of loops
//! (`hoist`), and the rest becomes machine code on first use (`jit`), which a `Machine` runs.

mod build;
mod builtins;
mod callbacks;
mod check;
mod context;
mod hoist;
mod ir;
mod jit;
mod machine;
mod program;
mod resolve;
mod syntax;

pub use builtins::{BUILTINS, Builtin};
pub use check::{AGGREGATES, Checker, Declared, Inputs, Rows, Statistic};
pub use context::{Context, Host, NoHost};
pub use ir::Op;
pub use machine::{Batch, Machine};
pub use program::{Fold, Program, Slot};
pub use resolve::{Names, Resolver, Scope};
pub use syntax::{Mistake, Read, Script, Source, Span, Term, is_name, nearest, parse};

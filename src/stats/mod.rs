//! Aggregates: passes over rows, in batches and on many threads, with folds that merge.
//!
//! No answer depends on how the rows were cut into batches or shared among threads: whatever needs an order carries
//! row numbers, and the fault that is reported is that of the first row.

mod cells;
mod dictionary;
mod evaluation;
mod finish;
mod folds;
mod keys;
mod layout;
mod listing;
mod pass;
mod worker;

pub use cells::CellRows;
pub use evaluation::{Evaluation, Subject, columns_read};

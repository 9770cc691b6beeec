//! From text to terms, and mistakes that point back into the text.

mod lex;
mod mistake;
mod parse;
mod source;
mod term;

pub use lex::is_name;
pub use mistake::{Mistake, nearest};
pub use parse::parse;
pub use source::{Script, Source, Span};
pub use term::{Head, Pattern, Read, Term};

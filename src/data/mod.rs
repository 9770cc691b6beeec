//! Types, and the three forms that a datum takes.
//!
//! | form | for |
//! |---|---|
//! | flat words (`Item`, `Out`) | computing: the layout that compiled expressions and games share |
//! | `Packed` | keeping: compact bytes, equal exactly when the data are |
//! | `Value` | reading: parameters, messages, and anything else that is small |

mod arena;
mod digest;
mod held;
mod item;
mod out;
mod pack;
mod packed;
mod sort;
mod types;
mod value;

pub use arena::Arena;
pub use digest::{Digest, Digester};
pub use held::Held;
pub use item::Item;
pub use out::Out;
pub use packed::{Packed, Token, Tokens};
pub use sort::listing_order;
pub use types::Type;
pub use value::Value;

//! Why a statistic has no value.

use std::{fmt, sync::OnceLock};

/// The result of anything that runs inside a cell.
pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// The kinds of fault that callers treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Cause {
    /// The question has no answer: an overflow, a cycle, a position that the game cannot have.
    Invalid,
    /// `None` was used as a value. A prediction that does so is untested, not failed.
    MetNone,
    /// A summary or a prediction read a statistic that had failed.
    Missing,
    /// The memory budget ran out.
    Memory,
    /// The cell's time ran out.
    Timeout,
    /// The user interrupted the run.
    Interrupted,
}

/// A failure inside a cell. It is one word wide, so that hot functions return `Result` cheaply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<(Cause, String)>);

impl Fault {
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self(Box::new((cause, message.into())))
    }

    #[cold]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Cause::Invalid, message)
    }

    #[cold]
    pub fn overflow() -> Self {
        Self::invalid("overflow: the result does not fit in 64 bits")
    }

    #[cold]
    pub fn interrupted() -> Self {
        Self::new(Cause::Interrupted, "interrupted")
    }

    pub fn cause(&self) -> Cause {
        self.0.0
    }

    /// Adds where it happened, as in `fault.at("at position [3, 1]")`.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.1 = format!("{}, {place}", self.0.1);
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Fault {}

/// What `make` gives, or its fault, made once and kept in `slot`. Other threads wait, so it must start no rayon work
/// that could ask for the same slot.
#[inline]
pub fn kept<T>(slot: &OnceLock<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    slot.get_or_init(make).as_ref().map_err(Fault::clone)
}

/// Returns an `Invalid` fault with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::limits::Fault::invalid(format!($($message)*)))
    };
}
pub(crate) use fail;

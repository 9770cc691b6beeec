//! What a game says about itself.

use super::{Columns, Param, Params, Refusal, Setup, Solve};
use crate::data::Type;
use crate::limits::Result;

/// A type, given the game's `Open` type.
pub type Shape = fn(&Type) -> Type;

/// The one type that a game may leave to the spec.
#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    Nothing,
    /// The item type of this list parameter.
    ItemOf(&'static str),
    /// The narrowest type that holds every position that the rules give.
    Position,
}

pub struct Declaration {
    pub name: &'static str,
    /// The rules of play and the order of the rows, in a few sentences of Markdown.
    pub about: &'static str,
    pub params: &'static [Param],
    pub rules: &'static [Rule],
    /// The first column shows which position a row is.
    pub columns: &'static [Column],
    pub facts: &'static [Fact],
    pub open: Open,
    /// What `at` takes.
    pub position: Shape,
    /// What `rungs new` writes after the `game` line: a short commented spec that runs.
    pub example: &'static str,
    /// Checks what each parameter's `Kind` cannot: how the parameters and the rules go together.
    pub check: fn(&Params) -> Result<(), Refusal>,
    /// The parameter, if any, that may differ among the cells of one solve. Each value is a *lane*.
    pub lane: Option<&'static str>,
    /// Whether cells like this one gain from being lanes of one solve, given the columns that are read.
    pub shares: fn(&Params, Columns) -> bool,
    /// The cost of one solve of these lanes. It must be quick, and never overflow, for any checked parameters.
    pub estimate: fn(&[Params], Columns) -> Estimate,
    /// Starts a solve. It does no work yet: a cell may want only a fact, or one `at`.
    pub start: fn(Setup) -> Result<Box<dyn Solve>>,
}

impl Declaration {
    pub fn param(&self, name: &str) -> Option<&'static Param> {
        self.params.iter().find(|param| param.name == name)
    }
}

/// An expression that the game asks for under `[rules]`.
pub struct Rule {
    pub name: &'static str,
    pub about: &'static str,
    pub variables: &'static [(&'static str, Shape)],
    /// What the expression is converted to. Text converts to a value here, and a whole fraction to an integer.
    pub gives: Shape,
}

pub struct Column {
    pub name: &'static str,
    pub about: &'static str,
    pub ty: Shape,
    /// Whether it differs between lanes.
    pub by_lane: bool,
    /// A costly column is never filled in bulk: rows that read it ask `Solve::at` for their first column.
    pub costly: bool,
    /// A rule without which the game has no such column.
    pub needs_rule: Option<&'static str>,
}

impl Column {
    pub const fn new(name: &'static str, about: &'static str, ty: Shape) -> Self {
        Self { name, about, ty, by_lane: false, costly: false, needs_rule: None }
    }

    pub const fn by_lane(self) -> Self {
        Self { by_lane: true, ..self }
    }

    pub const fn costly(self) -> Self {
        Self { costly: true, ..self }
    }

    pub const fn needs_rule(self, rule: &'static str) -> Self {
        Self { needs_rule: Some(rule), ..self }
    }
}

/// Something known of a whole cell without listing its rows.
pub struct Fact {
    pub name: &'static str,
    pub about: &'static str,
    pub ty: Shape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// `None` where only running the rules can tell.
    pub rows: Option<f64>,
    /// The peak memory of the solve. A cell is refused if this passes the budget, so where the need is not known
    /// in advance (a period may be proved early), give what is certain.
    pub bytes: f64,
    /// Whether the need may be far more than `bytes`. `Solve::survey` is then worth asking.
    pub is_least: bool,
    /// Roughly the nanoseconds that the solve takes on one thread.
    pub nanos: f64,
}

//! The typed tree that every expression is lowered to. It is small: builtins are written in it, or call Rust.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::machine::Call;
use super::syntax::Span;
use crate::data::{Held, Type, Value};
use crate::limits::{Cause, Result, deeper};

/// Lists of up to this many written-out items are looped over without being built.
pub const UNROLLED: usize = 4;

/// An operation on single words. `Add` to `Mod` fail on overflow, and the last two of those on division by zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    And,
    Or,
    Xor,
    /// The three shifts take their count modulo 64.
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Min,
    Max,
    Equal,
    Less,
    AtMost,
    /// `Less`, unsigned.
    Below,
    /// Of the first operand alone.
    Popcount,
}

/// Which lists of indexes `Op::Choices` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    Ascending,
    NotDescending,
    Any,
}

/// A builtin written in Rust. The name tells it from the others.
#[derive(Clone, Copy)]
pub struct Native(pub &'static str, pub fn(&mut Call<'_>) -> Result<()>);

impl Hash for Native {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// A constant that points to memory.
#[derive(Clone)]
pub struct Literal(pub Value, pub Arc<Held>);

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// The comments list the arguments.
#[derive(Clone, Hash)]
pub enum Op {
    Constant(SmallVec<[u64; 2]>),
    Literal(Literal),
    Local(u32),
    Param(u32),
    Column(u32),
    /// A slot of the program, computed once for the cell.
    Once(u32),
    /// Its argument, computed once for the row.
    Memo(u32),
    /// A closed expression; gives `None` if it fails or is very slow. It becomes a slot before it is compiled.
    Attempt,
    /// The local's value, and the body.
    Let(u32),
    /// Its arguments' words, side by side.
    Pack,
    /// Its argument's words, from this one on.
    Words(usize),
    /// A condition that must hold, and the result.
    Check(Cause, Arc<str>),
    /// Condition, then, else.
    If,
    /// The same, but it evaluates both and does not branch.
    Select,
    Prim(Prim),
    /// A list, and an index that is in range.
    Element,
    Native(Native),
    /// The variables that the aggregate reads.
    Aggregate(u32),
    /// A position, and a value for each parameter in the list; gives this column.
    At(u32, Arc<[u32]>),

    // Streams: lists that are built only if something needs them whole.
    /// The items.
    Items,
    /// Start, step, count.
    Range,
    /// The lists.
    Concat,
    /// A list, and the list that each item and its index give.
    Each {
        item: u32,
        index: u32,
    },
    /// How many things there are, and how many to choose. Each list of indexes overwrites the one before.
    Choices(Choice),

    /// A list, the first total, and the next total.
    Fold {
        item: u32,
        total: u32,
    },
    /// A list; gives whether it has an item, and then that item.
    First,
}

impl Op {
    /// The locals that its last argument sees.
    pub fn binds(&self) -> SmallVec<[u32; 2]> {
        match *self {
            Op::Let(local) => [local].into_iter().collect(),
            Op::Each { item, index: other } | Op::Fold { item, total: other } => [item, other].into(),
            _ => SmallVec::new(),
        }
    }
}

/// A small sorted set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Set(SmallVec<[u32; 4]>);

impl Extend<u32> for Set {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, members: I) {
        for member in members {
            if let Err(place) = self.0.binary_search(&member) {
                self.0.insert(place, member);
            }
        }
    }
}

impl Deref for Set {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

/// What a node depends on.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub locals: Set,
    /// Through slots and aggregates too.
    pub params: Set,
    pub columns: Set,
    pub slots: Set,
    pub memos: Set,
    /// Those that read variables, and so are no slots.
    pub aggregates: Set,
}

pub struct Node {
    pub op: Op,
    pub args: Vec<Ir>,
    pub ty: Type,
    pub width: usize,
    pub uses: Uses,
    /// How many nodes it unfolds to.
    pub size: u32,
    /// Whether looking it up is cheaper than computing it again.
    pub costly: bool,
    /// Whether it is a whole definition, and so likely to be needed again.
    pub named: bool,
    /// Whether it leaves something in the arena when it is evaluated, and when it is looped over.
    pub allocates: bool,
    pub allocates_streamed: bool,
    /// The innermost expression that it came from, for messages.
    pub site: OnceLock<Span>,
}

#[derive(Clone)]
pub struct Ir(Arc<Node>);

impl Deref for Ir {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Ir {
    pub fn new(op: Op, args: Vec<Ir>, ty: Type) -> Self {
        Self::using(op, args, ty, Uses::default())
    }

    /// A node that depends on `uses` as well as on what its operation and arguments show.
    pub fn using(op: Op, args: Vec<Ir>, ty: Type, mut uses: Uses) -> Self {
        let bound = op.binds();
        for arg in &args {
            uses.locals.extend(arg.uses.locals.iter().copied().filter(|local| !bound.contains(local)));
            uses.params.extend(arg.uses.params.iter().copied());
            uses.columns.extend(arg.uses.columns.iter().copied());
            uses.slots.extend(arg.uses.slots.iter().copied());
            uses.memos.extend(arg.uses.memos.iter().copied());
            uses.aggregates.extend(arg.uses.aggregates.iter().copied());
        }
        match op {
            Op::Local(id) => uses.locals.extend([id]),
            Op::Param(id) => uses.params.extend([id]),
            Op::Column(id) => uses.columns.extend([id]),
            Op::Once(id) => uses.slots.extend([id]),
            Op::Memo(id) => uses.memos.extend([id]),
            Op::Aggregate(id) => uses.aggregates.extend([id]),
            _ => {}
        }
        let calls = matches!(op, Op::Native(_) | Op::Aggregate(_) | Op::At(..));
        let streams = matches!(op, Op::Items | Op::Range | Op::Concat | Op::Each { .. } | Op::Choices(_));
        let loops = matches!(op, Op::Fold { .. } | Op::First);
        let allocates = !ty.is_inline() && (calls || streams || args.iter().any(|arg| arg.allocates));
        let mut node = Node {
            size: args.iter().fold(1, |size, arg| arg.size.saturating_add(size)),
            costly: calls || streams || loops || args.iter().any(|arg| arg.costly),
            width: ty.width(),
            named: false,
            allocates,
            allocates_streamed: allocates,
            site: OnceLock::new(),
            op,
            args,
            ty,
            uses,
        };
        if node.is_stream() && !matches!(node.op, Op::Choices(_)) {
            node.allocates_streamed = node.args_allocate(true);
        }
        Self(Arc::new(node))
    }

    /// The same operation on other arguments.
    pub fn with_args(&self, args: Vec<Ir>) -> Self {
        let uses = Uses { params: self.uses.params.clone(), ..Uses::default() };
        let rebuilt = Self::using(self.op.clone(), args, self.ty.clone(), uses);
        self.site.get().map(|site| rebuilt.site.set(site.clone()));
        rebuilt
    }

    /// This with `value` in place of a local, if it reads the local once, outside any loop or aggregate.
    pub fn with_local(&self, id: u32, value: &Ir) -> Option<Self> {
        let mut readers = (0..self.args.len()).filter(|&place| self.args[place].uses.locals.contains(&id));
        match (&self.op, readers.next(), readers.next()) {
            (Op::Local(local), ..) if *local == id => Some(value.clone()),
            (Op::Each { .. } | Op::Fold { .. }, Some(1..), _) | (Op::Aggregate(_) | Op::At(..), ..) => None,
            (_, Some(place), None) => {
                let mut args = self.args.clone();
                args[place] = deeper(|| args[place].with_local(id, value))?;
                Some(self.with_args(args))
            }
            _ => None,
        }
    }

    pub fn named(mut self) -> Self {
        if let Some(node) = Arc::get_mut(&mut self.0) {
            node.named = true;
        }
        self
    }

    /// Gives `span` to every node that has no site yet.
    pub fn locate(&self, span: &Span) {
        if self.site.set(span.clone()).is_ok() {
            self.args.iter().for_each(|arg| deeper(|| arg.locate(span)));
        }
    }

    /// Adds to `found` a node for each of the locals in `wanted` that it lacks, in the order in which they are read.
    pub fn free_locals(&self, wanted: &[u32], found: &mut Vec<Ir>) {
        match self.op {
            Op::Local(id) if wanted.contains(&id) && found.iter().all(|other| other.uses.locals[0] != id) => {
                found.push(self.clone())
            }
            _ if self.uses.locals.is_empty() => {}
            _ => self.args.iter().for_each(|arg| deeper(|| arg.free_locals(wanted, found))),
        }
    }

    /// Feeds `state` what the node computes, whatever the numbers of its locals. `locals` are those in scope.
    pub fn hash_into(&self, locals: &mut Vec<u32>, state: &mut impl Hasher) {
        match self.op {
            Op::Local(id) => (u8::MAX, locals.iter().rposition(|local| *local == id)).hash(state),
            Op::Let(_) | Op::Each { .. } | Op::Fold { .. } => std::mem::discriminant(&self.op).hash(state),
            ref op => op.hash(state),
        }
        (&self.ty, self.args.len()).hash(state);
        let outer = locals.len();
        for (place, arg) in self.args.iter().enumerate() {
            if place + 1 == self.args.len() {
                locals.extend(self.op.binds());
            }
            deeper(|| arg.hash_into(locals, state));
        }
        locals.truncate(outer);
    }
}

impl Node {
    /// Whether it can be looped over without being built.
    pub fn is_stream(&self) -> bool {
        match self.op {
            Op::Items => self.args.len() <= UNROLLED,
            Op::Range | Op::Concat | Op::Each { .. } | Op::Choices(_) => true,
            Op::Let(_) | Op::Check(..) | Op::If => self.args[1..].iter().any(|arg| arg.is_stream()),
            _ => false,
        }
    }

    /// Whether the argument at `place` is looped over, given whether this node is.
    pub fn streams_arg(&self, place: usize, streamed: bool) -> bool {
        match self.op {
            Op::Concat | Op::Each { .. } => true,
            Op::Fold { .. } | Op::First => place == 0,
            Op::Let(_) | Op::Check(..) | Op::If => streamed && place > 0,
            _ => false,
        }
    }

    pub fn args_allocate(&self, streamed: bool) -> bool {
        let allocates = |(place, arg): (usize, &Ir)| {
            if self.streams_arg(place, streamed) { arg.allocates_streamed } else { arg.allocates }
        };
        self.args.iter().enumerate().any(allocates)
    }

    /// Shows `visit` the column and the position of each `At` under it.
    pub fn each_at(&self, visit: &mut impl FnMut(usize, &Node)) {
        if let Op::At(column, _) = self.op {
            visit(column as usize, &self.args[0]);
        }
        self.args.iter().filter(|arg| arg.costly).for_each(|arg| deeper(|| arg.each_at(visit)));
    }

    /// The slots that every evaluation reads.
    pub fn certain_slots(&self, slots: &mut Set) {
        let certain = match self.op {
            Op::Once(slot) => return slots.extend([slot]),
            Op::If | Op::Each { .. } | Op::Fold { .. } | Op::Concat => 1,
            _ => self.args.len(),
        };
        self.args.iter().take(certain).for_each(|arg| deeper(|| arg.certain_slots(slots)));
    }
}

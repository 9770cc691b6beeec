//! Checks types, and lowers resolved terms to the typed tree.
//!
//! Functions exist only here: a lambda is expanded at each call, so a definition is typed at each use.

mod access;
mod aggregates;
mod calls;
mod compare;
mod convert;
mod operators;
mod reads;

use std::{collections::HashMap, rc::Rc, sync::Arc};

pub use access::{attribute, bound, slice};
pub use aggregates::{AGGREGATES, Declared};
pub use compare::{equal, less};
pub use convert::joined;
pub use operators::arithmetic;

use super::build::{Built, Lets, int, literal, single, tuple};
use super::ir::{Ir, Op, Prim};
use super::program::Program;
use super::syntax::{Head, Mistake, Pattern, Read, Span, Term};
use crate::data::Type;
use crate::games::Declaration;
use crate::limits::deeper;

/// The most terms that one expression may unfold to as its functions are called, and the most nodes.
const MOST_STEPS: u32 = 50_000;
const MOST_NODES: u32 = 200_000;

/// What the expressions of one program can read.
pub struct Inputs {
    /// Each parameter's name and type.
    pub params: Vec<(String, Type)>,
    pub rows: Rows,
}

/// What the program's rows are.
pub enum Rows {
    /// Positions, given the game's open type and which of its rules the spec gives.
    Game(&'static Declaration, Type, Vec<&'static str>),
    /// Calls of a rule, with these variables.
    Rule(Vec<Type>),
    /// Cells: a column for each parameter, then for each of these statistics whether it has a value, and the value.
    Cells(Vec<Type>),
}

/// A checked statistic or summary.
#[derive(Clone, Debug)]
pub struct Statistic {
    pub slot: u32,
    pub ty: Type,
    /// For each `rows.all` in it, a slot with whether a row fails and, as text, the first that does.
    pub failing_rows: Vec<u32>,
}

/// What a term stands for while it is checked.
#[derive(Clone)]
pub enum Meaning {
    Data(Ir),
    /// With the variables that it sees and, if it was made in a row expression, under how many aggregates.
    Lambda(Arc<Term>, Rc<[Meaning]>, Option<u32>),
    Builtin(&'static str),
}

/// An operand, or an argument of a call.
#[derive(Clone)]
pub struct Arg {
    pub meaning: Meaning,
    pub span: Span,
}

impl Arg {
    pub fn data(&self) -> Built {
        match &self.meaning {
            Meaning::Data(ir) => Ok(ir.clone()),
            _ => Err(Mistake::new("this is a function, where a value is needed")
                .at(&self.span)
                .help("call it: `f(...)`")),
        }
    }

    /// Its data, changed by `change`, whose mistakes point here.
    pub fn with(&self, change: impl FnOnce(Ir) -> Built) -> Built {
        let changed = change(self.data()?).map_err(|mistake| mistake.at(&self.span))?;
        changed.locate(&self.span);
        Ok(changed)
    }

    pub fn to(&self, ty: &Type) -> Built {
        self.with(|ir| ir.to(ty))
    }
}

pub struct Checker {
    inputs: Inputs,
    program: Program,
    /// The node that reads each statistic or summary checked so far, and its `failing_rows`.
    statistics: HashMap<(Read, usize), (Ir, Vec<u32>)>,
    mode: Mode,
}

#[derive(Default)]
struct Mode {
    in_row: bool,
    /// How many enclose the term.
    aggregates: u32,
    /// Whether `==` and `in` refuse `None`, as they do in a prediction.
    strict: bool,
    failing_rows: Vec<u32>,
    steps: u32,
    calls: u32,
}

impl Checker {
    pub fn new(inputs: Inputs) -> Self {
        let params: Vec<Type> = inputs.params.iter().map(|param| param.1.clone()).collect();
        let columns = match &inputs.rows {
            Rows::Game(game, open, _) => game.columns.iter().map(|column| (column.ty)(open)).collect(),
            Rows::Rule(variables) => variables.clone(),
            Rows::Cells(stats) => params
                .iter()
                .cloned()
                .chain(stats.iter().map(|ty| Type::Tuple([Type::Bool, ty.clone()].into())))
                .collect(),
        };
        Self { inputs, program: Program::new(params, columns), statistics: HashMap::new(), mode: Mode::default() }
    }

    pub fn finish(self) -> Arc<Program> {
        Arc::new(self.program)
    }

    /// Checks the body of the statistic or summary at `place`.
    pub fn statistic(&mut self, read: Read, place: usize, body: &Arc<Term>) -> Built<Statistic> {
        let ir = self.read_statistic(read, place, body)?;
        let failing_rows = self.statistics[&(read, place)].1.clone();
        Ok(Statistic { slot: ir.uses.slots[0], ty: ir.ty.clone(), failing_rows })
    }

    /// A kernel for an expression of a row, converted to the type that `wanted` picks given its own.
    pub fn kernel(&mut self, term: &Arc<Term>, wanted: impl FnOnce(&Type) -> Built<Type>) -> Built<u32> {
        self.row_kernel(term, false, |ir| ir.clone().to(&wanted(&ir.ty)?))
    }

    /// A kernel for a condition on a row. A `strict` one fails wherever it meets `None` other than through `is`.
    pub fn condition(&mut self, term: &Arc<Term>, strict: bool) -> Built<u32> {
        self.row_kernel(term, strict, Ir::truth)
    }

    /// A kernel for the values of an axis: the list that `term` gives if `is_listing`, else its one value.
    pub fn axis(&mut self, term: &Arc<Term>, is_listing: impl Fn(&Type) -> bool) -> Built<u32> {
        self.row_kernel(term, false, |ir| if is_listing(&ir.ty) { ir.list() } else { Ok(single(ir)) }?.settled())
    }

    /// A kernel for the length of that list, which it neither builds nor counts far past `most`.
    pub fn axis_length(&mut self, term: &Arc<Term>, is_listing: impl Fn(&Type) -> bool, most: u64) -> Built<u32> {
        self.row_kernel(term, false, |ir| {
            let list = if is_listing(&ir.ty) { ir.list()? } else { return Ok(int(1)) };
            if !list.is_stream() || matches!(list.op, Op::Range) {
                return Ok(list.len());
            }
            let beyond = |_, place: Ir| Ok(single(tuple(vec![])).only_if(int(most as i64).prim(Prim::AtMost, &place)));
            Ok(list.clone().each(beyond)?.first().part(0).then_else(int(i64::MAX), list.count()?))
        })
    }

    fn row_kernel(&mut self, term: &Arc<Term>, strict: bool, finish: impl FnOnce(Ir) -> Built) -> Built<u32> {
        self.mode = Mode { in_row: true, strict, ..Mode::default() };
        let ir = self.arg(term, &[])?.with(finish)?;
        Ok(if self.program.columns.is_empty() {
            self.program.add_scalar_kernel(&ir)
        } else {
            self.program.add_row_kernel(&ir, &[])
        })
    }

    fn read_statistic(&mut self, read: Read, place: usize, body: &Arc<Term>) -> Built {
        if let Some((ir, _)) = self.statistics.get(&(read, place)) {
            return Ok(ir.clone());
        }
        let outer = std::mem::take(&mut self.mode);
        let ir = self.arg(body, &[])?.with(Ir::settled)?;
        let (ir, inner) = (self.program.once(&ir), std::mem::replace(&mut self.mode, outer));
        self.statistics.insert((read, place), (ir.clone(), inner.failing_rows));
        Ok(ir)
    }

    fn arg(&mut self, term: &Arc<Term>, locals: &[Meaning]) -> Built<Arg> {
        self.mode.steps += 1;
        let meaning = deeper(|| self.meaning(term, locals)).map_err(|mistake| mistake.at(&term.span))?;
        let too_big = matches!(&meaning, Meaning::Data(ir) if ir.size > MOST_NODES || ir.ty.is_larger_than(4096));
        if too_big || self.mode.steps > MOST_STEPS {
            let message = format!("with its functions expanded, this passes the size limit of {MOST_STEPS} parts");
            return Err(Mistake::new(message).at(&term.span));
        }
        if let Meaning::Data(ir) = &meaning {
            ir.locate(&term.span);
        }
        Ok(Arg { meaning, span: term.span.clone() })
    }

    fn args(&mut self, terms: &[Arc<Term>], locals: &[Meaning]) -> Built<Vec<Arg>> {
        terms.iter().map(|term| self.arg(term, locals)).collect()
    }

    fn meaning(&mut self, term: &Arc<Term>, locals: &[Meaning]) -> Built<Meaning> {
        let children = &term.children;
        Ok(Meaning::Data(match &term.head {
            Head::Local(back) => return Ok(locals[locals.len() - 1 - back].clone()),
            Head::Builtin(name) => return Ok(Meaning::Builtin(name)),
            Head::Lambda(_) => {
                return Ok(Meaning::Lambda(
                    term.clone(),
                    locals.into(),
                    self.mode.in_row.then_some(self.mode.aggregates),
                ));
            }
            Head::Call(keywords) => return self.call(term, keywords, locals),
            Head::Read(Read::Definition, ..) => match self.arg(&children[0], &[])?.meaning {
                Meaning::Data(ir) => ir.named(),
                function => return Ok(function),
            },
            Head::Read(read, place, name) => self.read(*read, *place, name, children.first())?,
            Head::Name(name) => return Err(Mistake::new(format!("unknown name `{name}`"))),
            Head::Literal(value) => literal(value)?,
            Head::Aggregate(_, name, keywords) => self.aggregate(term, name, keywords, locals)?,
            Head::For(pattern) => self.arg(&children[0], locals)?.with(Ir::iterated)?.each(|item, _| {
                let (mut inner, mut lets) = (locals.to_vec(), Lets::default());
                unpack(pattern, item, &mut lets, &mut inner).map_err(|mistake| mistake.at(&children[0].span))?;
                Ok(lets.around(self.arg(&children[1], &inner)?.with(Ir::list)?))
            })?,
            _ => operation(term, &self.args(children, locals)?, self.mode.strict)?,
        }))
    }
}

/// A term that does nothing but combine its children.
fn operation(term: &Term, args: &[Arg], strict: bool) -> Built {
    match &term.head {
        Head::Unary(operator) => operators::unary(operator, &args[0]),
        Head::Binary(operator) => operators::binary(operator, &args[0], &args[1]),
        Head::Compare(operators) => compare::chain(operators, args, &term.children, strict),
        Head::If => {
            let (then, otherwise) = joined(args[1].data()?, args[2].data()?, "choose between")?;
            Ok(args[0].with(Ir::truth)?.then_else(then, otherwise))
        }
        Head::Only => Ok(args[1].with(Ir::list)?.only_if(args[0].with(Ir::truth)?)),
        Head::Index => access::index(args[0].data()?, args[1].to(&Type::Int)?),
        Head::Slice => {
            let bound = |at: usize| (!term.children[at].is_none()).then(|| args[at].to(&Type::Int)).transpose();
            slice(args[0].data()?, bound(1)?, bound(2)?, bound(3)?)
        }
        Head::Attribute(name) => attribute(args[0].data()?, name),
        _ => {
            let list = tuple(args.iter().map(Arg::data).collect::<Built<_>>()?);
            if args.len() > 64 && list.ty.item().is_some() { list.list() } else { Ok(list) }
        }
    }
}

fn unpack(pattern: &Pattern, item: Ir, lets: &mut Lets, locals: &mut Vec<Meaning>) -> Built<()> {
    let Pattern::Unpack(patterns) = pattern else {
        locals.push(Meaning::Data(lets.bind(item)));
        return Ok(());
    };
    let item = item.unwrapped();
    let whole = match &item.ty {
        Type::Tuple(parts) if parts.len() == patterns.len() => item,
        Type::List(_) | Type::Text | Type::Word | Type::Nothing => {
            let list = item.iterated()?;
            let shape = Type::Tuple(vec![list.item_type(); patterns.len()].into());
            list.to(&shape)?
        }
        other => {
            return Err(Mistake::new(format!(
                "each item is {}, which does not unpack into {} names",
                other.a(),
                patterns.len()
            )));
        }
    };
    let parts = lets.bind(whole).parts();
    patterns.iter().zip(parts).try_for_each(|(pattern, part)| unpack(pattern, part, lets, locals))
}

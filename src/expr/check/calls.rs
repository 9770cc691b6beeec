//! Calls of lambdas, builtins and methods.

use super::{Arg, Checker, Meaning, Rows};
use crate::expr::build::{Built, Lets};
use crate::expr::builtins;
use crate::expr::ir::Ir;
use crate::expr::syntax::{Head, Mistake, Read, Term};
use crate::limits::NESTING;

impl Checker {
    pub(super) fn call(&mut self, term: &Term, keywords: &[Option<String>], locals: &[Meaning]) -> Built<Meaning> {
        let callee = &term.children[0];
        let args = self.args(&term.children[1..], locals)?;
        let (mut positional, mut named) = (Vec::new(), Vec::<(String, Arg)>::new());
        for (keyword, arg) in keywords.iter().zip(args) {
            match keyword {
                Some(keyword) if named.iter().any(|earlier| earlier.0 == *keyword) => {
                    return Err(Mistake::new(format!("`{keyword}=` is given twice")).at(&arg.span));
                }
                Some(keyword) => named.push((keyword.clone(), arg)),
                None => positional.push(arg),
            }
        }
        if let Head::Attribute(method) = &callee.head {
            let receiver = self.arg(&callee.children[0], locals)?;
            return builtins::method(self, method, receiver, positional, named).map(Meaning::Data);
        }
        let function = self.arg(callee, locals)?;
        self.apply(&function, positional, named)
    }

    /// Calls `function` on one value.
    pub(in crate::expr) fn apply_to(&mut self, function: &Arg, value: Ir) -> Built {
        let span = function.span.clone();
        let meaning = self.apply(function, vec![Arg { meaning: Meaning::Data(value), span: span.clone() }], vec![])?;
        Arg { meaning, span }.data()
    }

    fn apply(&mut self, function: &Arg, args: Vec<Arg>, named: Vec<(String, Arg)>) -> Built<Meaning> {
        let (lambda, outer, made_in) = match &function.meaning {
            Meaning::Builtin(name) => return builtins::call(self, name, args, named).map(Meaning::Data),
            Meaning::Lambda(lambda, outer, made_in) => (lambda, outer, *made_in),
            Meaning::Data(ir) => {
                return Err(Mistake::new(format!("this is {}, not a function", ir.ty.a())).at(&function.span));
            }
        };
        let names = if let Head::Lambda(names) = &lambda.head { &names[..] } else { &[] };
        if let Some((_, arg)) = named.first() {
            return Err(Mistake::new("a lambda takes its arguments by position").at(&arg.span));
        }
        if names.len() != args.len() {
            let message = format!("this function takes ({}), but is given {} arguments", names.join(", "), args.len());
            return Err(Mistake::new(message).at(&function.span));
        }
        if made_in.is_some_and(|depth| depth != self.mode.aggregates) && self.reads_row(lambda, outer) {
            let mistake = Mistake::new("this function reads one row, and is called inside an aggregate over others");
            return Err(mistake
                .at(&function.span)
                .help("pass what it reads as an argument from outside the aggregate"));
        }
        let unevaluated: Vec<Meaning> = outer.iter().cloned().chain(args.into_iter().map(|arg| arg.meaning)).collect();
        let mut lets = Lets::default();
        let bind = |meaning: &Meaning| match meaning {
            Meaning::Data(ir) if !(ir.is_closed() && ir.is_stream()) => Meaning::Data(lets.bind(ir.clone())),
            other => other.clone(),
        };
        let locals: Vec<Meaning> = unevaluated.iter().map(bind).collect();
        self.mode.calls += 1;
        if self.mode.calls as usize > NESTING {
            return Err(
                Mistake::new(format!("calls pass the nesting limit of {NESTING}")).help("expressions cannot recurse")
            );
        }
        let result = match self.arg(&lambda.children[0], &locals)?.meaning {
            Meaning::Data(ir) => Meaning::Data(lets.around_lazily(ir)),
            // A function that is returned outlives these bindings, so it gets the arguments themselves, to bind when called.
            _ => self.arg(&lambda.children[0], &unevaluated)?.meaning,
        };
        self.mode.calls -= 1;
        Ok(result)
    }

    /// Whether a lambda that was made inside a row expression depends on that row.
    fn reads_row(&self, lambda: &Term, outer: &[Meaning]) -> bool {
        let columns: &[Read] =
            if let Rows::Cells(_) = self.inputs.rows { &[Read::Param, Read::Stat] } else { &[Read::Column] };
        columns.iter().any(|&read| !lambda.reads_directly(read).is_empty())
            || outer.iter().any(|meaning| matches!(meaning, Meaning::Data(ir) if !ir.uses.columns.is_empty()))
    }
}

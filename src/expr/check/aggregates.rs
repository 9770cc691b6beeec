//! The aggregates, each written in terms of the few folds that the engine runs.

use std::sync::Arc;

use super::{Arg, Checker, Meaning, Rows};
use crate::data::Type;
use crate::expr::build::{Built, pack, record, tuple, zeros};
use crate::expr::builtins;
use crate::expr::ir::{Ir, Op, Set, Uses};
use crate::expr::program::{Aggregate, Fold, Slot};
use crate::expr::syntax::{Mistake, Span, Term};

pub struct Declared {
    pub name: &'static str,
    /// Its arguments, besides `where=`.
    pub takes: &'static [&'static str],
    pub about: &'static str,
    build: fn(&mut Folder<'_>, &[Arg]) -> Built,
}

const FIELDS: &[&str] = &["a", "b=expr", "..."];

impl Declared {
    pub fn has_fields(&self) -> bool {
        self.takes == FIELDS
    }
}

const fn declare(
    name: &'static str,
    takes: &'static [&'static str],
    about: &'static str,
    build: fn(&mut Folder<'_>, &[Arg]) -> Built,
) -> Declared {
    Declared { name, takes, about, build }
}

pub static AGGREGATES: &[Declared] = &[
    declare("count", &[], "the number of rows", |rows, _| Ok(rows.fold(Fold::Count, vec![], Type::Int))),
    declare("sum", &["x"], "the sum", |rows, args| {
        let x = args[0].with(Ir::number)?;
        Ok(rows.fold(Fold::Sum, vec![x.clone()], x.ty.clone()))
    }),
    declare("min", &["x"], "the least; `None` for no rows", |rows, args| rows.extreme(Fold::Least, &args[0])),
    declare("max", &["x"], "the greatest; `None` for no rows", |rows, args| rows.extreme(Fold::Greatest, &args[0])),
    declare("mean", &["x"], "the exact mean; `None` for no rows", |rows, args| {
        Ok(rows.fold(Fold::Mean, vec![args[0].with(Ir::rational)?], Type::optional(Type::Fraction)))
    }),
    declare("any", &["x"], "whether `x` holds in some row", |rows, args| {
        Ok(rows.narrowed(args[0].with(Ir::truth)?).first(tuple(vec![])).part(0))
    }),
    declare("all", &["x"], "whether `x` holds in every row; `None` for no rows, which prove nothing", |rows, args| {
        rows.all(&args[0])
    }),
    declare("first", &["x"], "`x` in the first row; `None` for no rows", |rows, args| {
        let x = args[0].data()?;
        rows.first(x.clone())
            .bind(|found| Ok(found.part(0).then_else(found.part(1).some(), zeros(Type::optional(x.ty.clone())))))
    }),
    declare("list", &["x"], "`x` in each row, in row order", |rows, args| Ok(rows.listed(Fold::List, args[0].data()?))),
    declare("values", &["x"], "the distinct values, in listing order", |rows, args| {
        Ok(rows.listed(Fold::Values, args[0].data()?))
    }),
    declare("distinct", &["x"], "the number of distinct values", |rows, args| {
        Ok(rows.fold(Fold::Distinct, vec![args[0].data()?], Type::Int))
    }),
    declare("table", FIELDS, "a table with a record for each row", |rows, args| {
        Ok(rows.listed(Fold::List, rows.fields(args)?))
    }),
    declare(
        "tally",
        FIELDS,
        "a table of the distinct combinations in listing order, with their `count`",
        |rows, args| {
            if rows.names.contains(&"count") {
                return Err(Mistake::new("`count` is the tally's own field").help("name the field otherwise"));
            }
            let key = rows.fields(args)?;
            let counted =
                Type::record(rows.names.iter().copied().zip(key.ty.parts().cloned()).chain([("count", Type::Int)]));
            Ok(rows.fold(Fold::Tally, vec![key], Type::list(counted)))
        },
    ),
    declare(
        "decides",
        &["key", "outcome"],
        "whether the key determines the outcome: `settles` (`None` for no rows), `classes` (distinct keys), `mixed` (the keys with \
         more than one outcome, in listing order), `errors` (rows outside their key's commonest outcome)",
        |rows, args| {
            let (key, outcome) = (args[0].data()?, args[1].data()?);
            Ok(builtins::decides(match outcome.ty {
                Type::Bool => rows.fold(Fold::Split, vec![key.clone(), outcome.clone()], tally_type(&key, &outcome)),
                _ => rows.pairs(key, outcome),
            }))
        },
    ),
    declare(
        "witnesses",
        &["key", "outcome", "show"],
        "a table with a record for each mixed key: `key`, `one` (`show` of its first row), `other` (`show` of its first row with another outcome)",
        |rows, args| {
            let (key, show) = (args[0].data()?, args[2].data()?);
            let witness = Type::record([("key", key.ty.clone()), ("one", show.ty.clone()), ("other", show.ty.clone())]);
            Ok(rows.fold(Fold::Witnesses, vec![tuple(vec![key, args[1].data()?]), show], Type::list(witness)))
        },
    ),
    declare(
        "code",
        &["word"],
        "the distinct words as a binary code: `size`, `linear`, `weights` (how many of each weight) and, `None` unless linear, \
         `dimension`, `basis`, `equations` (a basis of the dual; both in reduced row echelon form), `min_distance`, `covering_radius`, `self_dual`",
        |rows, args| Ok(builtins::code(rows.listed(Fold::Values, args[0].to(&Type::Word)?))),
    ),
    declare(
        "order",
        &["before", "afters"],
        "each row says that `before` precedes every item of `afters`: `items`, `constraints`, `acyclic` and, `None` unless acyclic, \
         `forced` (pairs in the transitive closure), `free` (the other pairs), `order` (the first topological order); `cycle` is one cycle, or `None`",
        |rows, args| {
            let (before, afters) = (args[0].data()?, args[1].with(Ir::list)?);
            let item = before.ty.join(&afters.item_type()).unwrap_or_else(|| before.ty.clone());
            Ok(builtins::order(rows.pairs(before.to(&item)?, args[1].to(&Type::list(item))?)))
        },
    ),
];

fn tally_type(a: &Ir, b: &Ir) -> Type {
    Type::list(Type::Tuple([a.ty.clone(), b.ty.clone(), Type::Int].into()))
}

impl Checker {
    pub(super) fn aggregate(
        &mut self,
        term: &Term,
        name: &str,
        keywords: &[Option<String>],
        locals: &[Meaning],
    ) -> Built {
        let declared = AGGREGATES
            .iter()
            .find(|declared| declared.name == name)
            .ok_or_else(|| Mistake::new("unknown aggregate"))?;
        let outer = (std::mem::replace(&mut self.mode.in_row, true), std::mem::take(&mut self.mode.strict));
        self.mode.aggregates += 1;
        let mut args = self.args(&term.children, locals)?;
        self.mode.aggregates -= 1;
        (self.mode.in_row, self.mode.strict) = outer;

        let mut names: Vec<&str> = keywords.iter().map(|keyword| keyword.as_deref().unwrap_or("")).collect();
        if let Some(at) = (0..names.len()).find(|&at| !names[at].is_empty() && names[..at].contains(&names[at])) {
            return Err(Mistake::new(format!("`{}` is given twice", names[at])).at(&args[at].span));
        }
        let filter = names
            .pop_if(|name| *name == "where")
            .and_then(|_| args.pop())
            .map(|arg| arg.with(Ir::truth))
            .transpose()?;
        check_arguments(declared, &names, &args, &term.children)?;
        (declared.build)(&mut Folder { checker: self, filter, names, site: &term.span }, &args)
    }
}

fn check_arguments(declared: &Declared, names: &[&str], args: &[Arg], terms: &[Arc<Term>]) -> Built<()> {
    let usage = format!("{}({})", declared.name, [declared.takes, &["where=..."]].concat().join(", "));
    if declared.has_fields() {
        return if args.is_empty() {
            Err(Mistake::new("a table needs a field").help(format!("write `{usage}`")))
        } else {
            Ok(())
        };
    }
    let misnamed = |at: &usize| !names[*at].is_empty() && declared.takes.get(*at) != Some(&names[*at]);
    if let Some(at) = (0..names.len()).find(misnamed) {
        return Err(Mistake::new(format!("`{}=` does not belong here", names[at]))
            .at(&args[at].span)
            .help(format!("write `{usage}`")));
    }
    let mistake = Mistake::new(format!("wrong number of arguments for `{usage}`"));
    match args.get(declared.takes.len()) {
        Some(extra) => Err(mistake
            .at(&extra.span)
            .help(format!("to keep only some rows, write `where={}`", terms[declared.takes.len()].span.excerpt()))),
        None if args.len() < declared.takes.len() => Err(mistake),
        None => Ok(()),
    }
}

/// Builds folds over the rows that pass one filter.
struct Folder<'a> {
    checker: &'a mut Checker,
    filter: Option<Ir>,
    names: Vec<&'a str>,
    site: &'a Span,
}

impl Folder<'_> {
    fn fold(&mut self, fold: Fold, args: Vec<Ir>, ty: Type) -> Ir {
        let mut captured: Vec<Ir> = Vec::new();
        for ir in self.filter.iter().chain(&args) {
            ir.locate(self.site);
            ir.free_locals(&ir.uses.locals, &mut captured);
        }
        let program = &mut self.checker.program;
        let filter = self.filter.as_ref().map(|filter| program.add_row_kernel(filter, &captured));
        let args = args.iter().map(|arg| program.add_row_kernel(arg, &captured)).collect();
        let aggregate = Aggregate { fold, filter, args, ty: ty.clone(), site: self.site.clone() };
        let mut params = Set::default();
        aggregate.kernels().for_each(|kernel| params.extend(program.kernel(kernel).ir.uses.params.iter().copied()));
        let place = program.add_aggregate(aggregate);
        match captured.is_empty() {
            true => program.add_slot(Slot::Aggregate(place), ty, params),
            false => Ir::using(Op::Aggregate(place), vec![tuple(captured)], ty, Uses { params, ..Uses::default() }),
        }
    }

    fn narrowed(&mut self, condition: Ir) -> Folder<'_> {
        let filter = Some(self.filter.clone().map_or(condition.clone(), |filter| filter.and(condition)));
        Folder { checker: self.checker, filter, names: Vec::new(), site: self.site }
    }

    fn first(&mut self, x: Ir) -> Ir {
        let ty = Type::Tuple([Type::Bool, x.ty.clone()].into());
        self.fold(Fold::First, vec![x], ty)
    }

    fn listed(&mut self, fold: Fold, x: Ir) -> Ir {
        let ty = Type::list(x.ty.clone());
        self.fold(fold, vec![x], ty)
    }

    fn pairs(&mut self, a: Ir, b: Ir) -> Ir {
        let ty = tally_type(&a, &b);
        self.fold(Fold::Tally, vec![tuple(vec![a, b])], ty)
    }

    fn fields(&self, args: &[Arg]) -> Built {
        Ok(record(
            self.names.iter().zip(args).map(|(name, arg)| Ok((*name, arg.with(Ir::settled)?))).collect::<Built<_>>()?,
        ))
    }

    fn extreme(&mut self, fold: Fold, x: &Arg) -> Built {
        // Which rows meet depends on the threads, so a `None` inside a list fails whether or not it decides.
        let has_no_none = |x: Ir| x.clone().to(&super::compare::without_none(&x.ty))?.settled()?.bind(|_| Ok(x));
        let x = x.with(|x| {
            let x = builtins::totally_ordered(x)?;
            if x.ty.mentions(&Type::is_optional) { x.bind(has_no_none) } else { Ok(x) }
        })?;
        let ty = Type::optional(x.ty.clone());
        Ok(self.fold(fold, vec![x], ty))
    }

    fn all(&mut self, x: &Arg) -> Built {
        let fails = x.with(Ir::truth)?.not();
        if let Rows::Game(game, ..) = self.checker.inputs.rows {
            let mut columns = Set::default();
            columns.extend(fails.uses.columns.iter().copied().chain([0]));
            let field =
                |&place: &u32| Ok((game.columns[place as usize].name, self.checker.game_column(place as usize)?));
            let shown = builtins::text_of(record(columns.iter().map(field).collect::<Built<_>>()?));
            if let Op::Once(slot) = self.narrowed(fails.clone()).first(shown).op {
                self.checker.mode.failing_rows.push(slot);
            }
        }
        let (some, failure) = (self.first(tuple(vec![])), self.narrowed(fails).first(tuple(vec![])));
        // Both are read ahead of the choice, so that one pass serves them.
        let ty = Type::optional(Type::Bool);
        pack(vec![some.part(0), failure.part(0).not()], ty.clone())
            .bind(|both| Ok(both.is_some().select(both, zeros(ty))))
    }
}

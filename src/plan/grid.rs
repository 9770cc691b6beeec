//! The cells: each case, crossed with the axes, filtered by `where`.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::terms::Terms;
use crate::data::{Held, Item, Packed, Type, Value};
use crate::expr::{Checker, Inputs, Mistake, Program, Read, Rows, Span, Term};
use crate::games::{Kind, Param};
use crate::limits::{self, CELLS, memory};
use crate::spec::{Axis, Entry, Spec, list_depth};
use crate::stats::CellRows;
use crate::store::Parameter;
use crate::theory::partizan::Store;

/// One parameter: its distinct values, and which of them each cell has.
struct Column {
    name: String,
    ty: Type,
    pool: Vec<Packed>,
    places: HashMap<Packed, u32>,
    codes: Vec<u32>,
}

impl Column {
    fn code(&mut self, value: Packed) -> u32 {
        *self.places.entry(value).or_insert_with_key(|value| {
            self.pool.push(value.clone());
            self.pool.len() as u32 - 1
        })
    }

    fn get(&self, cell: usize) -> Option<&Packed> {
        self.codes.get(cell).map(|&code| &self.pool[code as usize])
    }

    /// The game's parameter, if it is one that has several spellings.
    fn spelled_by(&self, spec: &Spec) -> Option<&'static Param> {
        spec.game.param(&self.name).filter(|param| matches!(param.kind, Kind::Other { .. }))
    }

    /// For each value, the first that means the same to the game.
    fn synonyms(&self, spec: &Spec) -> Vec<u32> {
        let (param, mut firsts) = (self.spelled_by(spec), HashMap::default());
        let first = |(code, value): (u32, &Packed)| match param.map(|param| param.normal(&value.value())) {
            Some(Ok(normal)) => *firsts.entry(normal).or_insert(code),
            _ => code,
        };
        (0..).zip(&self.pool).map(first).collect()
    }

    fn respell(&mut self, spell: impl Fn(&Packed) -> Result<Packed, Mistake>) -> Result<(), Mistake> {
        self.places.clear();
        let new = std::mem::take(&mut self.pool)
            .iter()
            .map(|value| Ok(self.code(spell(value)?)))
            .collect::<Result<Vec<_>, Mistake>>()?;
        self.codes.iter_mut().for_each(|code| *code = new[*code as usize]);
        Ok(())
    }

    /// Finds the one type of its values, and widens them to it.
    fn settle(&mut self, spec: &Spec) -> Result<(), Mistake> {
        // Values do not carry a record's field names.
        if self.ty.mentions(&|ty| matches!(ty, Type::Record(_))) {
            return Ok(());
        }
        let join = |pool: &[Packed]| pool.iter().try_fold(Type::Nothing, |ty, value| ty.join(&value.value().ty()));
        let declared = spec.game.param(&self.name);
        let mut ty = join(&self.pool);
        if let Some(param) = declared.filter(|_| ty.is_none()) {
            self.respell(|value| param.normal(&value.value()).map(|value| Packed::from(&value)).map_err(Mistake::new))?;
            ty = join(&self.pool);
        }
        let ty = ty.ok_or_else(|| {
            Mistake::new(format!("the values of `{}` share no type", self.name))
                .help("a column of the results has one type")
        })?;
        if declared.is_none() && self.pool.iter().any(|value| has_bool(&value.value())) {
            let values = Store::new(Arc::default());
            self.respell(|value| Ok(Held::unpacked(value, &ty, &values)?.item(&ty).packed(&values)?))?;
        }
        self.ty = ty;
        Ok(())
    }
}

fn has_bool(value: &Value) -> bool {
    matches!(value, Value::Bool(_)) || value.items().is_some_and(|items| items.iter().any(has_bool))
}

struct Grid<'a> {
    spec: &'a Spec,
    terms: &'a Terms,
    columns: Vec<Column>,
    /// For each cell, its case and its place along each axis, which is what orders the cells.
    order: Vec<Vec<u32>>,
}

/// Every parameter's value in each cell. One that the spec does not set has just its default.
pub fn cells(spec: &Spec, terms: &Terms) -> Result<Vec<Parameter>, Mistake> {
    let mut grid = Grid::of_cases(spec, terms)?;
    let axes = grid.axes_in_dependency_order()?;
    grid.refuse_if_too_large()?;
    for &axis in &axes {
        grid.cross(axis).map_err(|mistake| mistake.at(&spec.grid[axis].span))?;
    }
    let mut kept: Vec<u32> = (0..grid.len() as u32).collect();
    if let Some(filter) = &terms.filter {
        let (program, kernel) = grid.program(|checker| checker.condition(filter, false))?;
        kept.clear();
        grid.each(&program, kernel, filter, grid.len(), |cell, truth, _| {
            kept.extend((truth.int() == 1).then_some(cell as u32));
            Ok(())
        })?;
        if kept.is_empty() {
            return Err(Mistake::new("there are no cells: `where` keeps none").at(&filter.span));
        }
    }
    if !axes.is_sorted() {
        kept.sort_by_cached_key(|&cell| {
            grid.order.iter().map(|places| places[cell as usize]).collect::<SmallVec<[u32; 6]>>()
        });
    }
    let mut seen = HashSet::with_capacity_and_hasher(kept.len(), foldhash::fast::RandomState::default());
    let varied: Vec<_> = grid
        .columns
        .iter()
        .filter(|column| column.pool.len() > 1)
        .map(|column| (&column.codes, column.synonyms(spec)))
        .collect();
    kept.retain(|&cell| {
        seen.insert(
            varied
                .iter()
                .map(|(codes, synonyms)| synonyms[codes[cell as usize] as usize])
                .collect::<SmallVec<[u32; 4]>>(),
        )
    });

    let set = spec.parameters().len();
    let parameter = |(place, column): (usize, Column)| {
        let cells = &kept[..if place < set { kept.len() } else { 1 }];
        Parameter {
            is_digits: column.ty == Type::Fraction && column.spelled_by(spec).is_some(),
            values: cells.iter().filter_map(|&cell| column.get(cell as usize).cloned()).collect(),
            name: column.name,
            ty: column.ty,
        }
    };
    Ok(grid.columns.into_iter().enumerate().map(parameter).collect())
}

fn too_many(span: &Span) -> Mistake {
    Mistake::new(format!("the grid passes the limit of {} million cells in a rung", CELLS / 1_000_000))
        .at(span)
        .help("the cells are counted ahead of `where`")
}

impl<'a> Grid<'a> {
    fn of_cases(spec: &'a Spec, terms: &'a Terms) -> Result<Self, Mistake> {
        let blank = [Vec::new()];
        let cases = if spec.cases.is_empty() { &blank[..] } else { &spec.cases };
        let mut columns = Vec::new();
        for name in &terms.params {
            let mut column = Column {
                name: name.clone(),
                ty: Type::Nothing,
                pool: Vec::new(),
                places: HashMap::default(),
                codes: Vec::new(),
            };
            if spec.grid.iter().all(|axis| axis.name != *name) {
                let default = spec.game.param(name).and_then(Param::default).unwrap_or(Value::None);
                for case in cases {
                    let given = case.iter().chain(&spec.params).find(|entry| entry.name == *name);
                    let code = column.code(Packed::from(given.map_or(&default, |entry| &entry.value)));
                    column.codes.push(code);
                }
                let span = spec.parameters().into_iter().find(|param| param.0 == name).map(|param| param.1.clone());
                column.settle(spec).map_err(|mistake| span.iter().fold(mistake, |mistake, span| mistake.at(span)))?;
            }
            columns.push(column);
        }
        let mut order = vec![Vec::new(); 1 + spec.grid.len()];
        order[0] = (0..cases.len() as u32).collect();
        Ok(Self { spec, terms, columns, order })
    }

    fn len(&self) -> usize {
        self.order[0].len()
    }

    /// The other axes that an axis reads.
    fn axes_read(&self, axis: usize) -> Vec<usize> {
        let params = self.terms.axes[axis].iter().flat_map(|term| term.reads(Read::Param));
        params
            .filter_map(|param| self.spec.grid.iter().position(|other| other.name == self.terms.params[param]))
            .collect()
    }

    fn axes_in_dependency_order(&self) -> Result<Vec<usize>, Mistake> {
        let (grid, mut order) = (&self.spec.grid, Vec::new());
        let reads: Vec<_> = (0..grid.len()).map(|axis| self.axes_read(axis)).collect();
        let mut waiting: Vec<usize> = (0..grid.len()).collect();
        while let Some(place) = waiting.iter().position(|&axis| reads[axis].iter().all(|read| !waiting.contains(read)))
        {
            order.push(waiting.remove(place));
        }
        let Some(&first) = waiting.first() else { return Ok(order) };
        let names: Vec<&str> = waiting.iter().map(|&axis| &*grid[axis].name).collect();
        Err(Mistake::new(format!("there is a cycle among the axes `{}`", names.join("`, `"))).at(&grid[first].span))
    }

    /// Counts along the axes that read no other, before any is built.
    fn refuse_if_too_large(&self) -> Result<(), Mistake> {
        let mut cells = vec![1_u64; self.len()];
        for axis in (0..self.spec.grid.len()).filter(|&axis| self.axes_read(axis).is_empty()) {
            cells
                .iter_mut()
                .zip(self.counts(axis)?.iter().cycle())
                .for_each(|(cells, &count)| *cells = cells.saturating_mul(count));
            if cells.iter().fold(0, |sum: u64, &cells| sum.saturating_add(cells)) > CELLS {
                return Err(too_many(&self.spec.grid[axis].span));
            }
        }
        Ok(())
    }

    fn program(
        &self,
        check: impl FnOnce(&mut Checker) -> Result<u32, Mistake>,
    ) -> Result<(Arc<Program>, u32), Mistake> {
        let params = self.columns.iter().map(|column| (column.name.clone(), column.ty.clone())).collect();
        let mut checker = Checker::new(Inputs { params, rows: Rows::Cells(Vec::new()) });
        let kernel = check(&mut checker)?;
        Ok((checker.finish(), kernel))
    }

    /// Evaluates `term` in the first `len` cells. A fault is a mistake in the spec, since there are no cells without it.
    fn each(
        &self,
        program: &Arc<Program>,
        kernel: u32,
        term: &Term,
        len: usize,
        mut visit: impl FnMut(usize, Item<'_>, &Store) -> limits::Result<()>,
    ) -> Result<(), Mistake> {
        let rows = CellRows::new(program, len, |param, cell| self.columns[param].get(cell))?;
        let located = |fault: limits::Fault, cell| {
            let shown = |param: usize| {
                Some(format!("{} = {}", self.columns[param].name, self.columns[param].get(cell)?.value()))
            };
            term.reads(Read::Param)
                .into_iter()
                .filter_map(shown)
                .fold(fault, |fault, param| fault.at(format_args!("with {param}")))
        };
        let result = rows.each(kernel, |cell, item| {
            visit(cell, item.map_err(|fault| located(fault, cell))?, &rows.context().values)
        });
        result.map_err(|fault| Mistake::from(fault).at(&term.span))
    }

    /// How many cells an expression must be evaluated in: one, unless it reads something that varies.
    fn evaluations(&self, term: &Term) -> usize {
        if term.reads(Read::Param).iter().any(|&param| self.columns[param].pool.len() > 1) { self.len() } else { 1 }
    }

    /// Whether an expression of this type lists an axis, rather than being its one value.
    fn is_listing(&self, axis: usize) -> impl Fn(&Type) -> bool + use<> {
        let single_depth = if let Axis::Override(_, depth) = self.spec.grid[axis].value { depth } else { 0 };
        move |ty| list_depth(ty.content()).max(usize::from(matches!(ty, Type::Tuple(_)))) > single_depth
    }

    /// The length of an axis in each cell so far, or just one if it is the same in all. It stops once they are too many.
    fn counts(&self, axis: usize) -> Result<Vec<u64>, Mistake> {
        let term = match (&self.spec.grid[axis].value, &self.terms.axes[axis]) {
            (Axis::Values(values), _) => return Ok(vec![values.len() as u64]),
            (Axis::Steps { count, .. }, _) => return Ok(vec![*count]),
            (_, term) => term.as_ref().ok_or_else(|| Mistake::new("this axis has no expression"))?,
        };
        let (program, kernel) = self.program(|checker| checker.axis_length(term, self.is_listing(axis), CELLS))?;
        let (mut counts, mut total) = (Vec::new(), 0);
        let result = self.each(&program, kernel, term, self.evaluations(term), |_, count, _| {
            counts.push(count.int() as u64);
            total += (count.int() as u64).min(CELLS + 1);
            if total > CELLS { Err(limits::Fault::invalid("too many")) } else { Ok(()) }
        });
        if total > CELLS { Ok(counts) } else { result.map(|()| counts) }
    }

    /// The values of an axis, end to end for the cells that `counts` counted, and their type if it is known.
    fn values(&self, axis: usize) -> Result<(Vec<Packed>, Type), Mistake> {
        let mut all = Vec::new();
        match (&self.spec.grid[axis].value, &self.terms.axes[axis]) {
            (Axis::Values(values), _) => all.extend(values.iter().map(Packed::from)),
            (Axis::Steps { from, step, count }, _) => {
                for place in 0..*count as i64 {
                    all.push(Packed::from(&Value::from(from.plus(step.times(place.into())?)?)));
                }
                return Ok((all, Type::Fraction));
            }
            (_, Some(term)) => {
                let (program, kernel) = self.program(|checker| checker.axis(term, self.is_listing(axis)))?;
                self.each(&program, kernel, term, self.evaluations(term), |_, list, values| {
                    list.items().try_for_each(|item| item.packed(values).map(|value| all.push(value)))
                })?;
                return Ok((all, program.kernel(kernel).ir.item_type()));
            }
            _ => {}
        }
        Ok((all, Type::Nothing))
    }

    fn cross(&mut self, axis: usize) -> Result<(), Mistake> {
        let Entry { name, span, .. } = &self.spec.grid[axis];
        let counts = self.counts(axis)?;
        let total = total(&counts, self.len());
        match total {
            0 => return Err(Mistake::new(format!("there are no cells: the axis `{name}` is empty"))),
            1..=CELLS => memory::afford(total * (96 + 32 * self.columns.len() as u64))?,
            _ => return Err(too_many(span)),
        }
        let (values, ty) = self.values(axis)?;
        let (len, place) =
            (self.len(), self.columns.iter().position(|column| column.name == *name).unwrap_or_default());
        let lengths = || counts.iter().cycle().take(len).map(|&count| count as usize);
        for list in self.columns.iter_mut().map(|column| &mut column.codes).chain(&mut self.order) {
            *list = list.iter().zip(lengths()).flat_map(|(&old, count)| std::iter::repeat_n(old, count)).collect();
        }
        self.order[1 + axis] = lengths().flat_map(|count| 0..count as u32).collect();
        let column = &mut self.columns[place];
        (column.codes, column.ty) = ((0..values.len() as u32).cycle().take(total as usize).collect(), ty);
        column.pool = values;
        self.refuse_if_readers_are_too_large(axis, place)?;
        self.columns[place].respell(|value| Ok(value.clone()))?;
        self.columns[place].settle(self.spec)
    }

    /// Counts along the axes that read a long one, ahead of the slow work of finding its distinct values.
    fn refuse_if_readers_are_too_large(&self, axis: usize, place: usize) -> Result<(), Mistake> {
        let column = &self.columns[place];
        if column.pool.len() < 1 << 16 || column.ty == Type::Nothing {
            return Ok(());
        }
        for reader in 0..self.spec.grid.len() {
            let reads = self.axes_read(reader);
            // Any other mistake comes up when that axis is built.
            if reads.contains(&axis)
                && reads.iter().all(|read| !self.order[1 + read].is_empty())
                && self.counts(reader).is_ok_and(|counts| total(&counts, self.len()) > CELLS)
            {
                return Err(too_many(&self.spec.grid[reader].span));
            }
        }
        Ok(())
    }
}

/// The cells that `counts` make of `len` cells.
fn total(counts: &[u64], len: usize) -> u64 {
    counts.iter().cycle().take(len).fold(0, |sum: u64, &count| sum.saturating_add(count))
}

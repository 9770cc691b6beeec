//! Running a game in tests, with closures for its rules.

use std::sync::Arc;

use super::{Caller, Columns, Declaration, Params, Rules, Setup, Solve};
use crate::data::{Arena, Held, Item, Out, Type, Value};
use crate::limits::Result;
use crate::theory::partizan::Store;

type Rule = dyn Fn(&str, &[Value]) -> Result<Value> + Send + Sync;

#[derive(Clone)]
struct Closures {
    game: &'static Declaration,
    open: Type,
    values: Arc<Store>,
    rule: Arc<Rule>,
}

impl Rules for Closures {
    fn caller(&self, name: &str) -> Result<Box<dyn Caller + '_>> {
        let rule = self.game.rules.iter().find(|rule| rule.name == name).unwrap();
        let variables = Type::Tuple(rule.variables.iter().map(|(_, shape)| shape(&self.open)).collect());
        Ok(Box::new(Call { rules: self, name: rule.name, variables, gives: (rule.gives)(&self.open), answer: None }))
    }
}

struct Call<'a> {
    rules: &'a Closures,
    name: &'static str,
    variables: Type,
    gives: Type,
    answer: Option<Held>,
}

impl Caller for Call<'_> {
    fn call(&mut self, variables: &[u64]) -> Result<Item<'_>> {
        let variables = Item::new(&self.variables, variables).value(&self.rules.values)?;
        let answer = (self.rules.rule)(self.name, variables.items().unwrap())?;
        let held = Held::new(self.gives.width(), |out| out.value(&answer, &self.gives, &self.rules.values))?;
        Ok(self.answer.insert(held).item(&self.gives))
    }

    fn keep(mut self: Box<Self>, variables: &[u64]) -> Result<Held> {
        self.call(variables)?;
        Ok(self.answer.unwrap())
    }
}

/// One started cell.
pub struct Cell {
    pub solve: Box<dyn Solve>,
    rules: Closures,
}

impl Cell {
    pub fn new(
        game: &'static Declaration,
        params: Params,
        open: Type,
        wanted: &[&str],
        rule: impl Fn(&str, &[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> Self {
        let rules = Closures { game, open: open.clone(), values: Arc::default(), rule: Arc::new(rule) };
        let wanted = Columns::of(&wanted.iter().map(|name| place(game, name)).collect::<Vec<_>>());
        let (values, watch) = (rules.values.clone(), Arc::default());
        let setup = Setup { lanes: vec![params], wanted, rules: Arc::new(rules.clone()), open, values, watch };
        Self { solve: (game.start)(setup).unwrap(), rules }
    }

    /// A whole column, read in uneven batches.
    pub fn column(&self, name: &str) -> Result<Vec<Value>> {
        let (column, rows) = (place(self.rules.game, name), self.solve.rows()?);
        let ty = (self.rules.game.columns[column].ty)(&self.rules.open);
        self.solve.prepare(column)?;
        let (mut reader, mut values) = (self.solve.reader(), Vec::new());
        for first in (0..rows).step_by(333) {
            let batch = first..rows.min(first + 333);
            let (mut words, mut arena) = (vec![0; batch.clone().count() * ty.width()], Arena::default());
            reader.fill(0, column, batch, &mut Out::new(&mut words, &mut arena))?;
            for words in words.chunks(ty.width()) {
                values.push(Item::new(&ty, words).value(&self.rules.values)?);
            }
        }
        Ok(values)
    }

    pub fn at(&self, position: impl Into<Value>, name: &str) -> Result<Value> {
        let Closures { game, open, values, .. } = &self.rules;
        let (column, position_type) = (place(game, name), (game.position)(open));
        let ty = (game.columns[column].ty)(open);
        let position = Held::new(position_type.width(), |out| out.value(&position.into(), &position_type, values))?;
        Held::new(ty.width(), |out| self.solve.at(0, position.item(&position_type), column, out))?
            .item(&ty)
            .value(values)
    }
}

fn place(game: &Declaration, name: &str) -> usize {
    game.columns.iter().position(|column| column.name == name).unwrap()
}

pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    items.into_iter().collect()
}

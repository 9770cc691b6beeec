//! TOML values as the things that a spec asks for, with a mistake that says what to write where they are not.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Axis, Entry};
use crate::data::Value;
use crate::expr::{Mistake, Script, Source, Span, Term, parse};
use crate::theory::Fraction;

type Read<T> = Result<T, Mistake>;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Arc<Source>,
    range: (usize, usize),
    value: Option<&'a DeValue<'a>>,
    table: Option<&'a DeTable<'a>>,
}

impl<'a> Node<'a> {
    pub fn document(source: &'a Arc<Source>, table: &'a DeTable<'a>) -> Self {
        Self { source, range: (0, 0), value: None, table: Some(table) }
    }

    fn child(self, value: &'a Spanned<DeValue<'a>>) -> Self {
        let Range { start, end } = value.span();
        Self { range: (start, end), value: Some(value.get_ref()), table: value.get_ref().as_table(), ..self }
    }

    pub fn span(self) -> Span {
        self.source.span(self.range.0..self.range.1)
    }

    pub fn is_table(self) -> bool {
        self.table.is_some()
    }

    fn expected(self, wanted: &str) -> Mistake {
        Mistake::new(format!("expected {wanted}, found a TOML {}", self.value.map_or("table", DeValue::type_str)))
            .at(&self.span())
    }

    /// Reads each value of a table that may be absent, in the order written.
    pub fn entries<T>(table: Option<Self>, read: impl Fn(Self) -> Read<T>) -> Read<Vec<Entry<T>>> {
        let Some(node) = table else { return Ok(Vec::new()) };
        let mut pairs: Vec<_> = node.table.ok_or_else(|| node.expected("a table"))?.iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let entry = |(key, value): (&Spanned<toml::de::DeString<'a>>, _)| {
            let child = node.child(value);
            Ok(Entry {
                name: key.get_ref().to_string(),
                name_span: node.source.span(key.span()),
                span: child.span(),
                value: read(child)?,
            })
        };
        pairs.into_iter().map(entry).collect()
    }

    /// The value of each of `keys` in a table that may have no others.
    pub fn fields<const N: usize>(self, keys: [&str; N]) -> Read<[Option<Self>; N]> {
        let entries = Self::entries(Some(self), Ok)?;
        if let Some(stray) = entries.iter().find(|entry| !keys.contains(&&*entry.name)) {
            let mistake = Mistake::unknown("key", &stray.name, keys).at(&stray.name_span);
            let is_parameter =
                self.value.is_none() && stray.value.value.is_some_and(|value| value.is_integer() || value.is_bool());
            return Err(if is_parameter { mistake.help("a parameter goes under [params] or [grid]") } else { mistake });
        }
        Ok(keys.map(|key| entries.iter().find(|entry| entry.name == key).map(|entry| entry.value)))
    }

    pub fn text(self) -> Read<String> {
        self.value.and_then(DeValue::as_str).map(String::from).ok_or_else(|| self.expected("text in quotes"))
    }

    /// A number or a bool is an expression as it stands.
    pub fn expression(self) -> Read<Arc<Term>> {
        match self.value {
            Some(DeValue::String(text)) => parse(&Script::quoted(text, &self.span())),
            Some(DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_)) => {
                parse(&Script::verbatim(&self.span()))
            }
            Some(DeValue::Array(_)) => Err(self
                .expected("an expression in quotes")
                .help(format!("write `\"{}\"`", self.span().excerpt().replace('"', "'")))),
            _ => {
                Err(self.expected("an expression in quotes").help("a name with a dot makes a table; use `_` in names"))
            }
        }
    }

    pub fn literal(self) -> Read<Value> {
        let unfit = || Mistake::new("this is not an exact number that fits in 64 bits").at(&self.span());
        match self.value {
            Some(DeValue::String(text)) => Ok((&**text).into()),
            Some(DeValue::Boolean(truth)) => Ok((*truth).into()),
            Some(DeValue::Integer(number)) => {
                i64::from_str_radix(number.as_str(), number.radix()).map(Value::Int).map_err(|_| unfit())
            }
            Some(DeValue::Float(number)) => Fraction::from_decimal(number.as_str()).map(Value::from).ok_or_else(unfit),
            Some(DeValue::Array(items)) => items.iter().map(|item| self.child(item).literal()).collect(),
            _ => Err(self.expected("a number, a bool, text or a list").help("a range of values goes under [grid]")),
        }
    }

    pub fn cases(self) -> Read<Vec<Vec<Entry<Value>>>> {
        let cases = self
            .value
            .and_then(DeValue::as_array)
            .ok_or_else(|| self.expected("a list of cases").help("start each case with `[[cases]]`"))?;
        if cases.is_empty() {
            return Err(Mistake::new("there are no cases, and so no cells").at(&self.span()));
        }
        cases.iter().map(|case| Self::entries(Some(self.child(case)), Self::literal)).collect()
    }

    pub fn axis(self) -> Read<Axis> {
        match self.value {
            Some(DeValue::String(_)) => self.expression().map(Axis::Expression),
            Some(DeValue::Table(_)) => self.steps(),
            _ => self
                .literal()
                .map(|value| Axis::Values(value.items().map_or_else(|| vec![value.clone()], <[Value]>::to_vec))),
        }
    }

    fn steps(self) -> Read<Axis> {
        let number = |node: Self| {
            node.literal()?.fraction().ok_or_else(|| {
                node.expected("a number").help("a bound that is computed needs an expression: `\"range(1, n + 1)\"`")
            })
        };
        let [Some(from), Some(to), step] = self.fields(["from", "to", "step"])? else {
            return Err(Mistake::new("a range needs `from` and `to`")
                .at(&self.span())
                .help("write `{ from = 1, to = 7 }`"));
        };
        let (from, to, step) = (number(from)?, number(to)?, step.map_or(Ok(1.into()), number)?);
        if step == Fraction::ZERO {
            return Err(Mistake::new("the step is zero").at(&self.span()));
        }
        let distance = to.minus(from).map_err(|_| Mistake::new("the range is wider than 64 bits").at(&self.span()))?;
        let steps = distance.over(step).map_or(i64::MAX, Fraction::floor);
        Ok(Axis::Steps { from, step, count: steps.saturating_add(1).max(0) as u64 })
    }
}

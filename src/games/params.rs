//! A game's parameters: as declared, and as one cell sets them.

use super::Declaration;
use crate::data::Value;
use crate::theory::Fraction;

pub struct Param {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
    pub fallback: Fallback,
}

pub enum Kind {
    /// An integer from the first bound to the second.
    Int(i64, i64),
    Fraction,
    Bool,
    Choice(&'static [&'static str]),
    /// Anything that `normal` accepts. It gives the one spelling that the game and the cache see, or says what is
    /// wrong and what to write.
    Other {
        label: &'static str,
        depth: usize,
        normal: fn(&Value) -> Result<Value, String>,
    },
}

/// What a parameter is when the spec leaves it out.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Required,
    /// `None`.
    Unset,
    Int(i64),
    Bool(bool),
    Text(&'static str),
}

impl Param {
    pub fn default(&self) -> Option<Value> {
        match self.fallback {
            Fallback::Required => None,
            Fallback::Unset => Some(Value::None),
            Fallback::Int(number) => Some(number.into()),
            Fallback::Bool(truth) => Some(truth.into()),
            Fallback::Text(text) => Some(text.into()),
        }
    }

    pub fn is_default(&self, value: &Value) -> bool {
        if let Fallback::Text(text) = self.fallback {
            value.text() == Some(text)
        } else {
            self.default().as_ref() == Some(value)
        }
    }

    /// How many levels of list a value usually has.
    pub fn depth(&self) -> usize {
        if let Kind::Other { depth, .. } = self.kind { depth } else { 0 }
    }

    pub fn is_choice(&self) -> bool {
        matches!(self.kind, Kind::Choice(_))
    }

    /// What it takes, for help and messages.
    pub fn takes(&self) -> String {
        match self.kind {
            Kind::Int(least, i64::MAX) => format!("an integer from {least}"),
            Kind::Int(least, most) => format!("an integer from {least} to {most}"),
            Kind::Fraction => "a number".into(),
            Kind::Bool => "true or false".into(),
            Kind::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Kind::Other { label, .. } => label.into(),
        }
    }

    /// The spelling of `value` that the game sees, or why it will not do.
    pub fn normal(&self, value: &Value) -> Result<Value, String> {
        let fits = match (&self.kind, value) {
            (_, Value::None) => self.fallback == Fallback::Unset,
            (Kind::Other { normal, .. }, _) => return normal(value),
            (Kind::Int(least, most), Value::Int(number)) => (least..=most).contains(&number),
            (Kind::Fraction, Value::Int(_) | Value::Fraction(_)) | (Kind::Bool, Value::Bool(_)) => true,
            (Kind::Choice(choices), Value::Text(text)) => choices.contains(&&**text),
            _ => false,
        };
        if fits { Ok(value.clone()) } else { Err(format!("`{}` must be {}, not {value}", self.name, self.takes())) }
    }
}

/// Why a game will not take a cell. `key` is the parameter or rule to point at.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub key: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn of<T>(key: &'static str, message: impl Into<String>) -> Result<T, Self> {
        Err(Self { key, message: message.into() })
    }
}

/// One cell's checked parameters, with defaults filled in, and which rules the spec gives.
#[derive(Clone)]
pub struct Params {
    game: &'static Declaration,
    /// In the order of the declaration.
    pub values: Vec<Value>,
    /// A bit for each of the declaration's rules.
    rules: u32,
}

impl Params {
    /// Checks the parameters that `given` has a value for.
    pub fn new(
        game: &'static Declaration,
        rules: u32,
        mut given: impl FnMut(usize) -> Option<Value>,
    ) -> Result<Self, Refusal> {
        let values = game.params.iter().enumerate().map(|(place, param)| {
            let missing = || format!("the game `{}` needs `{}`: {}", game.name, param.name, param.takes());
            given(place)
                .map_or_else(|| param.default().ok_or_else(missing), |value| param.normal(&value))
                .map_err(|message| Refusal { key: param.name, message })
        });
        let params = Self { game, values: values.collect::<Result<_, _>>()?, rules };
        (game.check)(&params)?;
        Ok(params)
    }

    #[cfg(test)]
    pub fn of(game: &'static Declaration, rules: &[&str], given: &[(&str, Value)]) -> Result<Self, Refusal> {
        let rules = game.rules.iter().rev().fold(0, |bits, rule| bits << 1 | u32::from(rules.contains(&rule.name)));
        let entry = |place: usize| given.iter().find(|entry| entry.0 == game.params[place].name);
        Self::new(game, rules, |place| entry(place).map(|entry| entry.1.clone()))
    }

    pub fn has_rule(&self, name: &str) -> bool {
        self.game.rules.iter().position(|rule| rule.name == name).is_some_and(|place| self.rules >> place & 1 == 1)
    }

    pub fn get(&self, name: &str) -> &Value {
        &self.values[self.game.params.iter().position(|param| param.name == name).expect("a declared parameter")]
    }

    pub fn int(&self, name: &str) -> i64 {
        self.get(name).int().expect("a checked integer")
    }

    pub fn fraction(&self, name: &str) -> Fraction {
        self.get(name).fraction().expect("a checked number")
    }

    pub fn bool(&self, name: &str) -> bool {
        *self.get(name) == Value::Bool(true)
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).text().expect("checked text")
    }
}

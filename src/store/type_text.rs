//! Types as the manifest spells them: `list(record(key: word, size: optional(integer)))`.

use serde::{Deserialize, Deserializer, Serializer, de::Error};

use crate::data::Type;
use crate::limits::deeper;

const SIMPLE: [Type; 7] = [Type::Nothing, Type::Bool, Type::Int, Type::Fraction, Type::Game, Type::Word, Type::Text];

fn spell(ty: &Type) -> String {
    let (kind, parts): (_, Vec<_>) = match ty {
        Type::List(item) => ("list", vec![spell(item)]),
        Type::Optional(content) => ("optional", vec![spell(content)]),
        Type::Tuple(items) => ("tuple", items.iter().map(spell).collect()),
        Type::Record(fields) => ("record", fields.iter().map(|(name, ty)| format!("{name}: {}", spell(ty))).collect()),
        simple => return simple.to_string(),
    };
    format!("{kind}({})", parts.join(", "))
}

fn read(text: &mut &str) -> Option<Type> {
    let kind;
    (kind, *text) = text.split_at(text.find(['(', ')', ',']).unwrap_or(text.len()));
    let Some(inside) = text.strip_prefix('(') else { return SIMPLE.into_iter().find(|ty| ty.to_string() == kind) };
    *text = inside;
    let mut parts = Vec::new();
    while !text.starts_with(')') {
        let name;
        (name, *text) = if kind == "record" { text.split_once(": ")? } else { ("", *text) };
        parts.push((name, deeper(|| read(text))?));
        *text = text.trim_start_matches(", ");
    }
    *text = &text[1..];
    match kind {
        "list" => Some(Type::list(parts.pop()?.1)),
        "optional" => Some(Type::optional(parts.pop()?.1)),
        "tuple" => Some(Type::Tuple(parts.into_iter().map(|part| part.1).collect())),
        "record" => Some(Type::record(parts)),
        _ => None,
    }
}

pub fn serialize<S: Serializer>(ty: &Type, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&spell(ty))
}

pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Type, D::Error> {
    let text = String::deserialize(input)?;
    read(&mut text.as_str()).ok_or_else(|| D::Error::custom(format!("`{text}` is not a type")))
}

//! The builtin functions, declared once for the checker, the messages and the manual.

mod choices;
mod folds;
mod lists;
mod numbers;
mod records;
mod text;
mod values;

pub use folds::totally_ordered;
pub use lists::{count_between, unique};
pub use numbers::word_of;
pub use records::{code, decides, order};
pub use text::{find_text, text_of};
pub use values::{of_value, read_value};

use super::build::Built;
use super::check::{Arg, Checker};
use super::ir::Ir;
use super::syntax::Mistake;
use crate::data::Type;

pub struct Builtin {
    pub name: &'static str,
    /// Its arguments: `x` is required, `x?` optional, `...` any number more, and `x=` a keyword.
    takes: &'static str,
    pub about: &'static str,
    build: fn(&mut Args<'_>) -> Built,
}

const fn declare(
    name: &'static str,
    takes: &'static str,
    about: &'static str,
    build: fn(&mut Args<'_>) -> Built,
) -> Builtin {
    Builtin { name, takes, about, build }
}

const PYTHON: &str = "as in Python";

pub static BUILTINS: &[Builtin] = &[
    declare("range", "start, stop?, step?", PYTHON, lists::range_of),
    declare("len", "xs", PYTHON, lists::len),
    declare("sum", "xs, start?, start=", PYTHON, folds::sum),
    declare("min", "xs, ..., key=, default=", PYTHON, |args| folds::extreme(args, false)),
    declare("max", "xs, ..., key=, default=", PYTHON, |args| folds::extreme(args, true)),
    declare("abs", "x", PYTHON, numbers::abs),
    declare("any", "xs", PYTHON, |args| args.list(0)?.any(Ir::truth)),
    declare("all", "xs", PYTHON, |args| Ok(args.list(0)?.any(|x| Ok(x.truth()?.not()))?.not())),
    declare("sorted", "xs, key=, reverse=", PYTHON, lists::sorted),
    declare("reversed", "xs", PYTHON, lists::reversed),
    declare("zip", "xs, ...", PYTHON, lists::zip),
    declare("enumerate", "xs, start?, start=", PYTHON, lists::enumerate),
    declare("next", "xs, default?, default=", PYTHON, folds::next),
    declare("int", "x, base?", PYTHON, numbers::integer),
    declare("str", "x", PYTHON, |args| args[0].data().map(text_of)),
    declare("isqrt", "n", PYTHON, numbers::isqrt),
    declare("gcd", "a, ...", PYTHON, numbers::gcd),
    declare("product", "xs, ..., repeat=", PYTHON, choices::product),
    declare("combinations", "xs, size", PYTHON, choices::combinations),
    declare("combinations_with_replacement", "xs, size", PYTHON, choices::combinations_with_replacement),
    declare("unique", "xs", "the distinct items, in listing order", |args| args.list(0).map(unique)),
    declare(
        "at",
        "position, *=",
        "a record of the game's columns at any position, optionally under other parameters: `at(heap + 7).grundy`, `at(heaps, play='misere').lost`",
        |args| args.checker.at(&args.positional[0], &args.named),
    ),
    declare(
        "periodic",
        "xs",
        "the `period`, `preperiod` and `saltus` *observed* in a list of integers: the least period whose tail covers three periods and half the list; else `None`",
        records::periodic,
    ),
    declare("code", "words", "as the aggregate", records::code_of),
    declare("xor", "xs", "the nim sum of integers or of words", folds::xor),
    declare("mex", "xs", "the least natural number that is missing", numbers::mex),
    declare("nim_mul", "a, b", "the nim product", numbers::nim_product),
    declare("bits", "xs", "a word, from zeros and ones or from text such as `'0110'`", numbers::bits),
    declare("popcount", "x", "the ones of a word or an integer", numbers::popcount),
    declare("is_prime", "n", "whether `n` is prime", numbers::prime),
    declare("partitions", "n", "each partition, largest part first, in listing order", numbers::partitions_of),
    declare(
        "game",
        "x, rights?",
        "a value, from text such as `'{2|1||0}'`, from a number, or from lists of Left's and Right's options",
        values::game,
    ),
    declare("star", "k?", "the nimber `*k`", values::star),
    declare("born_by", "day", "all values born by day 0 to 3, in listing order", values::born_by),
    declare("maximal", "xs", "the undominated values, in listing order", values::maximal),
    declare(
        "antichains",
        "xs, most",
        "the antichains of 1 to `most` members, in the order that `combinations` gives, smaller sizes first",
        values::antichains,
    ),
    declare(
        "played",
        "board, rank",
        "the final score of a list of values when Left starts and always moves in the non-number part of highest `rank(part)` (ties: the first), both sides otherwise playing best",
        values::played,
    ),
];

/// What may follow a dot. The receiver is the first argument.
static METHODS: &[Builtin] = &[
    declare("split", "text, separator?", PYTHON, text::split),
    declare("join", "text, xs", PYTHON, text::join),
    declare("replace", "text, old, new", PYTHON, text::replace),
    declare("count", "xs, x", PYTHON, text::count),
    declare("index", "xs, x", PYTHON, text::index),
];

pub fn named(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name == name)
}

pub fn call(checker: &mut Checker, name: &str, positional: Vec<Arg>, keywords: Vec<(String, Arg)>) -> Built {
    let builtin = named(name).ok_or_else(|| Mistake::unknown("function", name, []))?;
    builtin.call(Args { checker, positional, named: keywords })
}

pub fn method(
    checker: &mut Checker,
    name: &str,
    receiver: Arg,
    positional: Vec<Arg>,
    keywords: Vec<(String, Arg)>,
) -> Built {
    let Some(method) = METHODS.iter().find(|method| method.name == name) else {
        let mistake = Mistake::unknown("method", name, METHODS.iter().map(|method| method.name));
        return Err(match super::check::attribute(receiver.data()?, name) {
            Ok(_) => mistake.help(format!("write `.{name}` with no brackets")),
            _ if named(name).is_some() => mistake.help(format!("write `{name}({})`", receiver.span.excerpt())),
            _ => mistake,
        });
    };
    method.call(Args { checker, positional: [vec![receiver], positional].concat(), named: keywords })
}

impl Builtin {
    /// How a call is written.
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.takes.replace("*=", "name=value, ..."))
    }

    fn call(&self, mut args: Args<'_>) -> Built {
        let takes = || self.takes.split(", ");
        let keywords = || takes().filter_map(|part| part.strip_suffix('='));
        if let Some((name, arg)) =
            args.named.iter().find(|(name, _)| !keywords().any(|known| known == name || known == "*"))
        {
            return Err(Mistake::unknown("keyword", name, keywords()).at(&arg.span));
        }
        let least = takes().filter(|part| !part.ends_with(['=', '?', '.'])).count();
        let most = if self.takes.contains("...") { usize::MAX } else { least + self.takes.matches('?').count() };
        if !(least..=most).contains(&args.positional.len()) {
            return Err(Mistake::new(format!("wrong number of arguments for `{}`", self.usage())));
        }
        (self.build)(&mut args)
    }
}

/// The arguments of a call, whose number has been checked.
pub struct Args<'a> {
    checker: &'a mut Checker,
    positional: Vec<Arg>,
    named: Vec<(String, Arg)>,
}

impl std::ops::Deref for Args<'_> {
    type Target = [Arg];

    fn deref(&self) -> &[Arg] {
        &self.positional
    }
}

impl Args<'_> {
    fn keyword(&self, name: &str) -> Option<Arg> {
        self.named.iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone())
    }

    fn list(&self, place: usize) -> Built {
        self[place].with(Ir::iterated)
    }

    fn int(&self, place: usize) -> Built {
        self[place].to(&Type::Int)
    }
}

//! Mutates real specs and expressions, and checks that nothing panics. `FUZZ_ROUNDS` and `FUZZ_SEED` run it longer.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use crate::limits::memory;
use crate::plan::Plan;
use crate::run::{self, Settings};
use crate::spec::Spec;
use crate::theory::partizan::Store;

const PIECES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "[]",
    "''",
    ",",
    ":",
    ".",
    "None",
    "True",
    "0",
    "-1",
    "1/2",
    "64",
    "9223372036854775807",
    "lambda x: x",
    " for p in ",
    " if ",
    " else ",
    " in ",
    " not ",
    "**",
    "=",
    "\"",
    "\\",
    "\n",
    "é",
    "{",
    "}",
    "|",
    "*",
    "^",
    "+-",
    "where=",
    "rows.",
    "at(p)",
    "star(1)",
];

fn rounds(seed: u64, usual: u64) -> (Rng, u64) {
    let setting = |name| std::env::var(name).ok().and_then(|text| text.parse::<u64>().ok());
    (Rng::with_seed(setting("FUZZ_SEED").unwrap_or(seed)), setting("FUZZ_ROUNDS").unwrap_or(usual))
}

/// Splits text into names, numbers and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let mut rest = text;
    std::iter::from_fn(|| {
        let first = rest.chars().next()?.len_utf8();
        let end = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len()).max(first);
        let token;
        (token, rest) = rest.split_at(end);
        Some(token)
    })
    .collect()
}

fn mutated(random: &mut Rng, corpus: &[String]) -> String {
    let mut text = tokens(&corpus[random.usize(..corpus.len())]);
    for _ in 0..random.usize(1..3) {
        let (donor, at) = (tokens(&corpus[random.usize(..corpus.len())]), random.usize(..text.len().max(1)));
        let (end, from) = ((at + random.usize(0..2)).min(text.len()), random.usize(..donor.len()));
        let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
        match random.u8(..4) {
            0 => drop(text.splice(at..end, [PIECES[random.usize(..PIECES.len())]])),
            1 => drop(text.splice(at..end, donor[from..].iter().copied().take(random.usize(0..6)))),
            // A word for a word is likely still to parse, and so to reach the checker and the compiler.
            _ => {
                let new = donor[from..].iter().chain(&["None", "[]"]).find(|token| is_word(token));
                text.iter_mut()
                    .skip(at)
                    .find(|token| is_word(token))
                    .into_iter()
                    .zip(new)
                    .for_each(|(old, new)| *old = new);
            }
        }
    }
    text.concat()
}

/// Calls `attempt` on mutations of the corpus, and checks that enough of them got through to mean something.
fn fuzz(seed: u64, usual: u64, corpus: &[String], attempt: impl Fn(&str) -> bool) {
    let (mut random, rounds) = rounds(seed, usual);
    let mut accepted = 0;
    for _ in 0..rounds {
        let text = mutated(&mut random, corpus);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| attempt(&text)));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("this input panics:\n{text}")));
    }
    assert!(accepted > rounds / 50, "only {accepted} of {rounds} were accepted");
}

#[test]
fn specs() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sweeps")).unwrap();
    let mut corpus: Vec<String> =
        files.filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok()).collect();
    corpus.sort();
    fuzz(1, 400, &corpus, |text| {
        Spec::parse(Path::new("a.toml"), text)
            .and_then(|spec| Plan::new(&spec))
            .map_err(|mistake| mistake.to_string())
            .is_ok()
    });
}

#[test]
fn expressions() {
    memory::set_budget(4 << 30);
    let lines = include_str!("../tests/expressions.txt").lines().filter(|line| !line.contains("10 **"));
    let corpus: Vec<String> = lines
        .filter_map(|line| line.split_once(" => ").or(line.split_once(" !! ")))
        .map(|parts| parts.0.into())
        .collect();
    fuzz(2, 500, &corpus, |text| {
        let plan = Spec::of_expression(text, Some("values"))
            .and_then(|mut spec| spec.set("positions=[3, 1, 4, 1]").and_then(|()| Plan::new(&spec)));
        let Ok(plan) = plan.map_err(|mistake| mistake.to_string()) else { return false };
        let settings = Settings { timeout: Some(Duration::from_millis(200)), ..Settings::default() };
        let stat = run::compute(&plan, None, &settings, &mut |_| ()).unwrap().findings.stats.remove(0);
        let outcome = stat.values[0].as_ref().map(|value| value.value().shown(&stat.ty).to_string());
        assert!(!outcome.is_err_and(|why| why.contains("cannot compile") || why.contains("a bug")));
        true
    });
}

#[test]
fn values() {
    let corpus =
        ["{2|1||0}", "+-(1,2*)", "Tiny({1|0})", "^^*3", "-3/4v*", "{0,*|{^3|-1/2},Miny(2)}", "{|}", "5+-{3|1}"]
            .map(String::from);
    let store = Store::new(Arc::default());
    fuzz(3, 3000, &corpus, |text| {
        let Ok(value) = store.read_typed(text) else { return false };
        store.print(value).is_ok_and(|printed| {
            assert_eq!(store.read(&printed), Ok(value));
            true
        })
    });
}

//! Moore's Nim through the binary, and the code that only long passes over lists reach.

mod common;

use common::{Project, Ran};

fn eval(game: &str, settings: &[&str], expression: &str) -> Ran {
    let mut args = vec!["eval", expression, "--game", game];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    Project::new().rungs(&args)
}

#[test]
fn at_takes_any_heaps_in_any_order() {
    let at = |expression| eval("moore", &["n=3", "k=2", "cap=4"], expression);
    assert_eq!(at("at([1, 9, 30]).heaps").exits(0).out.trim(), "[30, 9, 1]");
    assert_eq!(at("at([1, 9, 30]).winning_moves").exits(0).out.trim(), "[[1, 1, 1]]");
    assert!(at("at([1, 9]).lost").err.contains("has 2 heaps, but `n` is 3"));
    assert!(at("at([1, -9, 2]).lost").err.contains("negative heap"));
}

#[test]
fn a_game_too_large_is_refused() {
    let huge = |expression| eval("moore", &["n=40", "k=3", "cap=40"], expression).err;
    assert!(huge("rows.count(where=lost)").contains("--memory"));
    assert!(huge("rows.count()").contains("lower `n` or `cap`"));
}

#[test]
fn unrolled_loops_give_what_indexing_does() {
    let differ = "rows.count(where=bits(h % 2 for h in heaps) != bits([heaps[0] % 2, heaps[1] % 2]))";
    assert_eq!(eval("moore", &["n=2", "k=1", "cap=1500"], differ).exits(0).out.trim(), "0");
}

#[test]
fn a_list_of_another_length_late_in_a_long_pass_is_read_whole() {
    let positions = "positions=[[1, 1, 5] if i >= 200000 and i % 1000 == 7 else [1, 1] for i in range(300000)]";
    assert_eq!(eval("values", &[positions], "rows.sum(sum(p))").exits(0).out.trim(), "600500");
}

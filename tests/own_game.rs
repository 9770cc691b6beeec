//! Games defined in a spec, through the binary.

mod common;

use common::Project;
use serde_json::{Value, json};

/// The cells of a spec that runs without a failure.
fn cells(spec: &str) -> Value {
    Project::with("game", spec).json(&["run", "game"])[0]["rows"].take()
}

fn impartial(positions: &str, moves: &str, statistic: &str) -> String {
    format!(
        "game = 'impartial'\n[rules]\npositions = {positions:?}\nmoves = {moves:?}\n[stats]\nanswer = {statistic:?}"
    )
}

/// The error of a spec's one cell.
fn error(spec: &str, arguments: &[&str]) -> String {
    let ran = Project::with("game", spec).rungs(&[&["run", "game", "--format", "json"], arguments].concat()).exits(1);
    ran.json()[0]["rows"][0]["error"].as_str().unwrap().into()
}

#[test]
fn every_recipe_in_the_manual_holds() {
    let page = include_str!("../docs/own-game.md");
    let recipes: Vec<_> = page.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(recipes.len(), 6);
    for recipe in recipes {
        let run = Project::with("recipe", recipe).json(&["run", "recipe"]);
        assert_eq!(run[0]["predictions"][0]["verdict"], "held", "{recipe}");
    }
}

#[test]
fn slow_moore_nim_as_a_spec_equals_the_built_in_game() {
    let grid = "params = { n = 4, cap = 5, take = 1 }\ngrid = { k = [1, 2, 3], play = ['normal', 'misere'] }";
    let stats = |position: &str| {
        format!("stats.all = 'rows.list(str([{position}, lost, grundy, remoteness, suspense, winning_moves]))'")
    };
    let rules = r#"
        rules.positions = "sorted(reversed(heaps) for heaps in combinations_with_replacement(range(cap + 1), n))"
        rules.moves = """[
          sorted([p[i] - take * (i in chosen) for i in range(n)], reverse=True)
          for size in range(1, k + 1) for chosen in combinations([i for i in range(n) if p[i]], size)]""""#;
    let built_in = cells(&format!("game = 'moore'\n{grid}\n{}", stats("heaps")));
    assert_eq!(built_in[5]["all"].as_array().unwrap().len(), 126);
    assert_eq!(cells(&format!("game = 'impartial'\n{grid}\n{}{rules}", stats("p"))), built_in);
}

#[test]
fn kayles_as_a_spec_equals_the_built_in_game() {
    let common = "cases = [{ upto = 200, play = 'normal' }, { upto = 22, play = 'misere' }]
        stats = { lost = 'rows.list(lost)', grundy = 'rows.list(grundy)' }";
    let rules = "rules.positions = 'range(upto + 1)'
        rules.splits = '[[left, p - pins - left] for pins in (1, 2) for left in range(p - pins + 1)]'";
    let built_in = cells(&format!("game = 'octal'\nparams.code = '0.77'\n{common}"));
    let defined = cells(&format!("game = 'impartial'\n{rules}\n{common}"));
    assert_eq!(built_in[0]["grundy"][27], 8);
    for (cell, column) in [(0, "lost"), (0, "grundy"), (1, "lost"), (1, "grundy")] {
        assert_eq!(defined[cell][column], built_in[cell][column]);
    }
}

#[test]
fn domineering_as_a_spec_equals_the_built_in_game() {
    let common = "cases = [{ height = 3, width = 4 }, { height = 5, width = 2 }]\nstats.values = 'rows.list(value)'";
    let rules = r#"
        define.area = "height * width"
        define.place = "lambda firsts, gap: [p ^ bits(j == i or j == i + gap for j in range(area)) for i in firsts if p[i] == 1 and p[i + gap] == 1]"
        rules.positions = "[bits(free >> i & 1 for i in range(area)) for free in range(2 ** area)]"
        rules.left = "place(range(area - width), width)"
        rules.right = "place([i for i in range(area) if i % width < width - 1], 1)""#;
    let built_in = cells(&format!("game = 'domineering'\nparams.subsets = true\n{common}"));
    let defined = cells(&format!("game = 'partizan'\n{common}{rules}"));
    assert_eq!(built_in[0]["values"][4095], "-3/2");
    assert_eq!([&defined[0]["values"], &defined[1]["values"]], [&built_in[0]["values"], &built_in[1]["values"]]);
}

#[test]
fn a_game_a_million_moves_deep_solves() {
    let spec = impartial("[1_000_000]", "[p - 1] if p else []", "rows.first(remoteness)");
    assert_eq!(cells(&spec)[0]["answer"], 1_000_000);
}

#[test]
fn a_deep_and_wide_game_takes_memory_by_its_positions() {
    let spec = impartial("[4000]", "range(p - 1, -1, -1)", "rows.first(grundy)");
    let run = Project::with("game", &spec).json(&["run", "game", "--memory", "100M"]);
    assert_eq!(run[0]["rows"][0]["answer"], 4000);
}

#[test]
fn a_position_listed_twice_is_two_rows_and_none_is_no_row() {
    assert_eq!(cells(&impartial("[3, 1, 3]", "range(p)", "rows.list(grundy)"))[0]["answer"], json!([3, 1, 3]));
    assert_eq!(cells(&impartial("range(0)", "range(p)", "rows.count() + at(7).grundy"))[0]["answer"], 7);
}

#[test]
fn a_cycle_is_an_error_that_shows_it() {
    let spec = impartial("['abc']", "[p[1:] + p[0]]", "rows.count(where=lost)");
    assert!(error(&spec, &[]).contains(r#"a cycle of 3 moves: "abc" -> "bca" -> "cab" -> "abc""#));
}

#[test]
fn a_game_that_never_ends_says_where_it_was_going() {
    let spec = impartial("[(0, 1)]", "[(p[0] + 1, p[1])]", "rows.max(grundy)");
    let error = error(&spec, &["--memory", "50M"]);
    assert!(
        error.contains("--memory") && error.contains("[0, 1] -> [1, 1] -> [2, 1] -> [3, 1] -> ... -> ["),
        "{error}"
    );
}

#[test]
fn an_error_in_a_rule_names_the_first_position_on_any_number_of_threads() {
    let moves = "[(a, p[1]) for a in range(p[0]) if 1 // (p[0] * p[1] - 9000) < 2]";
    let spec = impartial("product(range(200), repeat=2)", moves, "rows.sum(grundy)");
    for threads in ["1", "4"] {
        let error = error(&spec, &["-j", threads]);
        assert!(error.contains("division by zero") && error.contains("at position [50, 180]"), "{error}");
    }
}

#[test]
fn bad_rules_are_refused() {
    for (rules, statistic, complaint) in [
        ("positions = '[1]'", "rows.count()", "needs `moves`"),
        ("moves = 'range(p)'", "rows.count()", "needs `positions`"),
        ("positions = '[1]'\nmoves = 'range(p)'\nsplits = '[[0]]'", "rows.count()", "not both"),
        ("positions = '[1]'\nmoves = '[str(p)]'", "rows.count()", "text"),
        ("positions = '[1]'\nsplits = '[[q] for q in range(p)]'", "rows.max(remoteness)", "remoteness"),
    ] {
        let spec = format!("game = 'impartial'\nstats.answer = '{statistic}'\n[rules]\n{rules}");
        let ran = Project::with("game", &spec).rungs(&["run", "game"]).exits(2);
        assert!(ran.err.contains(complaint), "{}", ran.err);
    }
}

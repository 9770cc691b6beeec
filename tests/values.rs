//! Partizan values, Domineering and coupon stacks, through the binary.

mod common;

use common::Project;
use serde_json::{Value, json};

/// The arguments of `rungs eval` in a game.
fn in_game<'a>(expression: &'a str, game: &'a str, settings: &[&'a str]) -> Vec<&'a str> {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    ["eval", expression, "--game", game].into_iter().chain(settings).collect()
}

#[track_caller]
fn eval(expression: &str) -> String {
    Project::new().rungs(&["eval", expression]).exits(0).out.trim_end().to_owned()
}

#[track_caller]
fn assert_fails(args: &[&str], status: i32, cause: &str) {
    let ran = Project::new().rungs(args).exits(status);
    assert!(ran.err.contains(cause), "{}", ran.err);
}

#[test]
fn values_print_as_a_game_theorist_writes_them() {
    let texts = "['{|}', '{1/2|1}', '{0,*|0,*}', '{0|*}', '^2*', '{1/2|1/2}', '{1|-1}', '{{2|1}|0}', '{0||0|-1}']";
    assert_eq!(eval(&format!("[game(t) for t in {texts}]")), "[0, 3/4, *2, ^, ^^*, 1/2*, +-1, {2|1||0}, Tiny(1)]");
    assert_eq!(eval("game('{6/8|7/8}')"), "13/16");
}

#[test]
fn a_value_has_its_measures_with_no_spec() {
    let measures = "[g.temperature, g.mean, g.left_stop, g.right_stop, g.birthday]";
    assert_eq!(eval(&format!("(lambda g: {measures})(game('{{2|{{1|0}}}}'))")), "[3/4, 5/4, 2, 1, 3]");
    assert_eq!(eval("[g.outcome for g in born_by(1)]"), r#"["P", "R", "L", "N"]"#);
    assert_eq!(eval("game('{2|0}') * 3 - 1/2"), "{7/2|3/2}");
    assert_eq!(eval("[game('^') > 0, game('^') >= star(1), game('^') <= star(1)]"), "[true, false, false]");
}

#[test]
fn the_days_are_computed_up_to_the_third() {
    assert_eq!(eval("[len(born_by(day)) for day in range(4)]"), "[1, 4, 22, 1474]");
    assert_fails(&["eval", "born_by(4)"], 2, "a day from 0 to 3");
}

#[test]
fn big_numbers_and_nimbers_stay_closed_or_are_refused() {
    assert_eq!(eval("game(10**9) + star(1000)"), "1000000000*1000");
    assert_eq!(eval("game([0], [star(10**12)]) > star(10**15)"), "true");
    assert_fails(&["eval", "game('{1|0}') + star(10**12)"], 1, "--memory");
    assert_fails(&["eval", "game([9223372036854775807], [])"], 1, "overflow");
}

#[test]
fn bad_text_is_refused_with_its_place() {
    let nested = format!("{}0{}", "{0|".repeat(10_000), "}".repeat(10_000));
    for (text, cause) in [("{2|1/3}", "power of two"), ("{2|{1|0}", "never closed"), ("{3|2|1}", "ambiguous")] {
        let ran = Project::new().rungs(&["eval", &format!("game('{text}')")]).exits(2);
        let lines: Vec<&str> = ran.err.lines().map(str::trim).collect();
        assert!(lines[0].contains(cause) && lines[1..3] == [text, "^"], "{}", ran.err);
    }
    assert_fails(&["eval", &format!("game('{nested}')")], 2, "limit of 200");
}

#[test]
fn results_do_not_depend_on_threads_or_on_the_cache() {
    let spec = r#"game = "values"
[rules]
positions = "product(born_by(3)[::9], born_by(2))"
[stats]
sums = "rows.values(p[0] + p[1])"
"#;
    let later = "hottest = 'max(sums, key=lambda g: g.temperature)'\n[predict.text]\nexpect = 'all(game(str(g)) == g for g in sums)'\n";
    let whole = format!("{spec}{later}");
    let (at_once, in_steps) = (Project::with("sums", &whole), Project::with("sums", spec));
    at_once.rungs(&["run", "-j", "1", "--strict"]).exits(0);
    in_steps.rungs(&["run", "-j", "4"]).exits(0);
    in_steps.spec("sums", &whole);
    in_steps.rungs(&["run", "-j", "4"]).exits(0);
    let cells = [at_once, in_steps].map(|project| std::fs::read(project.path("results/sums/cells.parquet")).unwrap());
    assert!(cells[0] == cells[1]);
}

#[test]
fn each_cell_frees_its_values() {
    // One cell's values take a few megabytes, and all of them together many times the budget.
    let spec = r#"game = "values"
[grid]
shift = { from = 1, to = 24 }
[rules]
positions = "range(20000)"
[stats]
hot = "rows.count(where=game([p + shift], [0]).temperature > 0)"
[predict.all-hot]
expect = "hot == 20000"
"#;
    Project::with("long", spec).rungs(&["run", "-j", "1", "--memory", "40M", "--strict"]).exits(0);
}

#[test]
fn domineering_rows_are_the_sets_of_free_squares() {
    let project = Project::new();
    let rows = project.json(&in_game(
        "rows.list([str(free), str(value)])",
        "domineering",
        &["height=2", "width=1", "subsets=true"],
    ));
    assert_eq!(rows, json!([["00", "0"], ["10", "0"], ["01", "0"], ["11", "1"]]));
    assert_eq!(
        project.json(&in_game("rows.list(value)", "domineering", &["height=2", "width=3"])),
        json!(["{2|-1/2}"])
    );
    let corner = "at(bits('0' * 54 + '11' + '0' * 6 + '11')).value";
    assert_eq!(project.json(&in_game(corner, "domineering", &["height=8", "width=8"])), "+-1");
}

#[test]
fn domineering_refuses_what_it_cannot_hold() {
    assert_fails(&in_game("rows.count()", "domineering", &["height=9", "width=8"]), 2, "at most 64 squares");
    assert_fails(&in_game("rows.first(value)", "domineering", &["height=8", "width=8"]), 1, "--memory");
    assert_fails(&in_game("at(bits('111')).value", "domineering", &["height=2", "width=2"]), 1, "has 4 squares");
}

fn coupons(expression: &str, settings: &[&str]) -> Value {
    Project::new().json(&in_game(expression, "coupons", &[settings, &["positions=[['{4|0}', '3']]"]].concat()))
}

#[test]
fn a_coupon_game_worked_by_hand() {
    // Moving in the switch gains 2, so Left takes the 3, and Right may then take either the switch or the 2.
    assert_eq!(coupons("rows.first([score, contribution])", &["top=3"]), json!([7, 5]));
    let turn = |mover, part, coupon| json!({"mover": mover, "part": part, "coupon": coupon});
    let line = [turn("left", Some(0), 1), turn("right", None, 1), turn("left", None, 0)];
    assert_eq!(coupons("rows.first(line)", &["top=1"]), json!(line));
    let entries = coupons("rows.first(entries)", &["top=3"]);
    assert_eq!(entries[0]["at"], 2);
    assert_eq!(entries[1], json!({"at": null, "earliest": null, "latest": null}));
    assert_eq!(coupons("at([]).score", &["top=3", "first=right"]), -2);
    assert_eq!(coupons("at([]).score == 2/10", &["top=0.3", "step=0.1"]), true);
}

#[test]
fn a_stack_must_come_down_to_zero() {
    let args = |step| in_game("rows.first(score)", "coupons", &["top=2", step, "positions=[['*']]"]);
    assert_fails(&args("step=0.3"), 2, "must divide");
    assert_fails(&args("step=0"), 2, "more than 0");
    assert_fails(&args("step=1e-15"), 1, "--memory");
}

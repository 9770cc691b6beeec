//! From a spec to its cells, and from its cells to summaries and verdicts.

mod common;

use common::Project;
use serde_json::{Value, json};

/// The parameters of each cell of a spec whose statistic reads `reads`.
fn cells(spec: &str, reads: &str) -> Value {
    let project = Project::with(
        "a",
        &format!("game = 'values'\n{spec}\n[rules]\npositions = '[0]'\n[stats]\ns = 'str([{reads}])'"),
    );
    let plan = project.json(&["plan"]);
    plan[0]["listed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cell| Value::from_iter(cell["params"].as_object().unwrap().values().cloned()))
        .collect()
}

#[test]
fn the_first_axis_written_varies_slowest_even_if_it_reads_a_later_one() {
    assert_eq!(cells("[grid]\nb = [2, 1]\na = [0, 5]", "a, b"), json!([[2, 0], [2, 5], [1, 0], [1, 5]]));
    assert_eq!(cells("[grid]\nk = 'range(1, n)'\nn = [2, 3]", "k"), json!([[1, 2], [1, 3], [2, 3]]));
}

#[test]
fn axes_take_every_form() {
    let spec = "[grid]\na = { from = 1, to = 2, step = 0.5 }\nb = true\nc = 'twice(a)'\nd = [[1, 3]]\n[define]\ntwice = 'lambda x: 2 * x'";
    assert_eq!(cells(spec, "b, c, d"), json!([[1, true, 2, [1, 3]], [1.5, true, 3, [1, 3]], [2, true, 4, [1, 3]]]));
    assert_eq!(cells("[grid]\na = { from = 3, to = 1, step = -2 }", "a"), json!([[3], [1]]));
}

#[test]
fn cases_override_fixed_parameters_and_are_filtered() {
    let spec = "where = 'a + b < 12'\n[params]\na = 1\n[[cases]]\n[[cases]]\na = 10\n[grid]\nb = [1, 2]";
    assert_eq!(cells(spec, "a"), json!([[1, 1], [1, 2], [10, 1]]));
}

#[test]
fn a_cell_that_occurs_twice_counts_once() {
    assert_eq!(cells("cases = [{ a = 1 }, { a = 1.0 }]\n[grid]\nb = [7, 7.0, 8]", "a, b"), json!([[1, 7], [1, 8]]));
    let project = Project::with(
        "a",
        "game = 'moore'\nparams = { n = 2, k = 1, cap = 2 }\ncases = [{}, { play = 'normal' }]\nstats.s = 'rows.count()'",
    );
    assert_eq!(project.json(&["plan"])[0]["cells"], 1);
}

#[test]
fn set_tries_other_values_and_leaves_the_results_alone() {
    let project = Project::with(
        "a",
        "game = 'subtraction'\nparams = { upto = 9, subtract = [1, 2] }\nstats.lost = 'rows.count(where=lost)'",
    );
    let cells = |set: &str| project.json(&["run", "--set", set])[0]["cells"].clone();
    assert_eq!(
        [cells("subtract=[1,3,4]"), cells("subtract=[[1],[2]]"), cells("upto=range(3)"), cells("play=misere")],
        [1, 2, 3, 1]
    );
    assert!(!project.path("results").exists());
    assert_eq!(project.json(&["run", "--set", "upto=2"])[0]["cached"], 1);
}

const FAILING: &str = "game = 'moore'\nparams = { n = 2, k = 1 }\ngrid.cap = [1, 2, 3]\n[stats]\nrows_ = 'rows.count()'\nratio = '6 // (cap - 2)'\n";

#[test]
fn a_cell_that_fails_does_not_stop_the_others() {
    let project = Project::with("a", FAILING);
    assert!(project.rungs(&["run"]).exits(1).err.contains("division by zero"));
    let cells = project.json(&["show", "a", "cells"]);
    assert_eq!([0, 1, 2].map(|cell| cells[cell]["ratio"].clone()), [json!(-6), json!(null), json!(6)]);
    assert_eq!(cells[1]["rows_"], 6);
    assert!(cells[1]["error"].as_str().unwrap().contains("division by zero"));
}

#[test]
fn a_summary_never_counts_a_failed_cell_as_absent() {
    let project = Project::with(
        "a",
        &format!("{FAILING}[summary]\nall = 'cells.sum(ratio)'\nsome = 'cells.max(ratio, where=cap != 2)'"),
    );
    project.rungs(&["run"]).exits(1);
    let summary = &project.json(&["show", "a", "summary"])[0];
    assert_eq!([&summary["all"], &summary["some"]], [&json!(null), &json!(6)]);
}

#[test]
fn none_leaves_a_prediction_untested_unless_it_is_asked_for() {
    let spec = "game = 'octal'\nparams.code = '0.77'\ngrid.upto = [20, 400]\nstats.period = 'period'\nsummary.n = 'cells.count()'\n\
                predict.equal.expect = 'period == 12'\npredict.among.expect = 'period in (12, 24)'\n\
                predict.known.expect = 'period is not None'\npredict.once.expect = 'n == 2'";
    let project = Project::with("a", spec);
    project.rungs(&["run"]).exits(0);
    let verdicts = project.json(&["show", "a", "predictions"]);
    let found: Value =
        verdicts.as_array().unwrap().iter().map(|row| json!([row["prediction"], row["upto"], row["held"]])).collect();
    let expected = json!([
        ["equal", 20, null],
        ["equal", 400, true],
        ["among", 20, null],
        ["among", 400, true],
        ["known", 20, false],
        ["known", 400, true],
        ["once", null, true],
    ]);
    assert_eq!(found, expected);
}

#[test]
fn a_definition_never_sees_the_variables_of_its_user() {
    let spec = "game = 'values'\nrules.positions = '[0]'\nparams.x = 10\ndefine.y = 'x + 1'\nstats.s = '[y + x for x in range(2)]'";
    let project = Project::with("a", spec);
    project.rungs(&["run"]).exits(0);
    assert_eq!(project.json(&["show", "a", "cells"])[0]["s"], json!([11, 12]));
}

#[test]
fn grouping_changes_no_answer() {
    let stats = "[define]\nword = 'bits(h % 2 for h in heaps)'\nfits = 'sum(heaps) % (k + 1) == extra'\n[stats]\n\
                 a = 'rows.decides(word, lost)'\nb = 'rows.count(where=fits and word in a.mixed)'\n\
                 c = 'rows.list(len(winning_moves), where=fits)'\nd = 'rows.values(word, where=lost) if k > 1 else []'";
    let run = |grid: &str| {
        let project = Project::with(
            "a",
            &format!("game = 'moore'\nparams = {{ n = 6, cap = 4, take = 1 }}\n[grid]\n{grid}\n{stats}"),
        );
        project.rungs(&["run"]).exits(0);
        project.json(&["show", "a", "cells"]).as_array().unwrap().clone()
    };
    let apart: Vec<Value> =
        (1..=3).flat_map(|k| (0..2).flat_map(move |extra| run(&format!("k = {k}\nextra = {extra}")))).collect();
    assert_eq!(run("k = [1, 2, 3]\nextra = [0, 1]"), apart);
}

#[test]
fn an_octal_code_is_one_cell_however_it_is_spelled_and_prints_as_digits() {
    let spec =
        |codes: &str| format!("game = 'octal'\nparams.upto = 9\ngrid.code = {codes}\nstats.most = 'rows.max(grundy)'");
    assert_eq!(Project::with("a", &spec("['0.77', '.77', '0.770']")).json(&["run"])[0]["cells"], 1);
    let out = Project::with("a", &spec("[0.77, 0.6]")).rungs(&["run"]).exits(0).out;
    assert!(out.contains("0.77") && !out.contains("77/100"), "{out}");
}

#[test]
fn set_takes_one_list_of_rulesets_as_one_value() {
    let sets =
        ["rulesets=[[1,2],[3]]", "cap=3", "parts=2", "join=selective", "ends=last"].map(|set| ["--set", set]).concat();
    assert_eq!(Project::new().json(&[&["eval", "--game", "compound", "rows.count()"], &sets[..]].concat()), 10);
}

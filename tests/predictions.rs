//! Seals, standings and the ledger.

mod common;

use std::fs;
use std::process::Command;

use common::{Project, Ran, with_plain_git};
use serde_json::{Value, json};

/// One heap of at most `cap` beans, taken one at a time: the even heaps are lost. `few` holds up to `cap = 7`.
fn spec(caps: &str) -> String {
    format!(
        r#"
game = "moore"
params = {{ n = 1, k = 1, take = 1 }}
grid = {{ cap = {caps} }}
define = {{ most = "4" }}
stats = {{ losing = "rows.count(where=lost)" }}

[predict.few]
claim = "Few are lost."
expect = "losing <= most"
"#
    )
}

fn unpredicted(caps: &str) -> String {
    spec(caps).split("[predict").next().unwrap().to_owned()
}

/// The standing of each verdict, after a run.
fn standings(project: &Project) -> Vec<String> {
    project.rungs(&["run", "a"]).exits(0);
    let verdicts = project.json(&["show", "a", "predictions"]);
    verdicts.as_array().unwrap().iter().map(|row| row["standing"].as_str().unwrap().to_owned()).collect()
}

fn scoreboard(project: &Project) -> Vec<Value> {
    project.json(&["show", "a"])["predictions"].as_array().unwrap().clone()
}

fn ledger(project: &Project) -> String {
    project.read("results/a/ledger.jsonl")
}

fn forget(project: &Project) {
    fs::remove_dir_all(project.path(".rungs")).unwrap();
}

#[test]
fn a_seal_computes_nothing_and_makes_forecasts_in_a_clone() {
    let project = Project::with("a", &spec("[5, 6]"));
    project.commit();
    assert_eq!(project.json(&["seal"])[0]["sealed"], json!(["few"]));
    assert_eq!(project.json(&["cache"])["entries"], 0);
    let open = &scoreboard(&project)[0];
    assert_eq!(open["verdict"], "open");
    assert_eq!(open["sealed"]["commit"], project.git(&["rev-parse", "HEAD"]).trim());
    project.commit();

    let clone = project.cloned();
    assert!(!clone.path(".rungs").exists());
    assert_eq!(standings(&clone), ["forecast"; 2]);
    assert!(clone.rungs(&["show", "a"]).out.contains("before it was tested"));
}

#[test]
fn a_run_seals_for_itself_and_later_cells_are_forecasts() {
    let project = Project::with("a", &spec("[5, 6]"));
    assert_eq!(standings(&project), ["same-run"; 2]);
    project.spec("a", &spec("[5, 6, 7]"));
    assert_eq!(standings(&project), ["same-run", "same-run", "forecast"]);
}

#[test]
fn a_run_that_was_cut_short_is_still_the_same_run() {
    let project = Project::with("a", &spec("[5, 1000000]"));
    project.rungs(&["run", "--memory", "1M"]).exits(1);
    assert_eq!(standings(&project), ["same-run"; 2]);
}

#[test]
fn a_cell_seen_in_any_way_before_the_seal_is_a_fit() {
    let eval = "eval rows.count() --game moore --set n=1 --set k=1 --set take=1 --set cap=6";
    for peek in ["run b", "run b --set cap=[6]", "run a --set cap=6", eval] {
        let project = Project::with("a", &spec("[5, 6]"));
        project.spec("b", &unpredicted("6").replace("rows.count(where=lost)", "rows.max(grundy) + most"));
        project.rungs(&peek.split(' ').collect::<Vec<_>>()).exits(0);
        project.rungs(&["cache", "prune", "--all"]).exits(0);
        project.rungs(&["seal", "a"]).exits(0);
        forget(&project);
        assert_eq!(standings(&project), ["forecast", "fit"], "{peek}");
    }
}

#[test]
fn results_show_what_was_seen_without_the_cache_or_the_ledger() {
    for (seen, lose_ledger) in [("6", false), ("6", true), (r#""range(6, 300)""#, false), (r#""range(6, 300)""#, true)]
    {
        let project = Project::with("b", &unpredicted(seen));
        project.rungs(&["run"]).exits(0);
        if lose_ledger {
            fs::remove_file(project.path("results/b/ledger.jsonl")).unwrap();
        }
        project.commit();
        let clone = project.cloned();
        clone.spec("a", &spec("[5, 6]"));
        assert_eq!(standings(&clone), ["same-run", "fit"]);
    }
}

#[test]
fn a_grown_grid_is_judged_by_what_was_known_at_the_seal() {
    let heaps = |counts| {
        format!(
            "game = 'moore'\nparams = {{ k = 1, cap = 1 }}\ngrid.n = {counts}\nstats.losing = 'rows.count(where=lost)'\n"
        )
    };
    let prediction = "predict.half.expect = 'losing == n // 2 + 1'";
    let project = Project::with("a", &heaps("[7]"));
    project.rungs(&["run"]).exits(0);
    project.rungs(&["run", "--set", "n=9"]).exits(0);
    project.spec("a", &(heaps("[7]") + prediction));
    project.rungs(&["seal"]).exits(0);
    project.rungs(&["run", "--set", "n=10"]).exits(0);
    project.commit();

    let clone = project.cloned();
    clone.spec("a", &(heaps("[7, 8, 9, 10]") + prediction));
    assert_eq!(standings(&clone), ["fit", "forecast", "fit", "forecast"]);
}

#[test]
fn a_repair_is_a_new_revision_and_the_broken_one_stays() {
    for (from, to) in [("<= most", "<= most + 1"), (r#"most = "4""#, r#"most = "5""#)] {
        let project = Project::with("a", &spec("[7, 8]"));
        project.rungs(&["seal"]).exits(0);
        assert_eq!(standings(&project), ["forecast"; 2]);
        project.spec("a", &spec("[7, 8]").replace(from, to));
        forget(&project);
        assert_eq!(standings(&project), ["fit"; 2]);

        let [new, old] = &scoreboard(&project)[..] else { panic!() };
        assert_eq!((&new["verdict"], &new["current"]), (&json!("held"), &json!(true)));
        assert_eq!((&old["verdict"], &old["current"]), (&json!("broken"), &json!(false)));
        assert_eq!(old["standings"], json!([{ "standing": "forecast", "held": 1, "broken": 1, "untested": 0 }]));

        project.spec("a", &unpredicted("[7, 8]"));
        assert!(project.rungs(&["run"]).exits(0).out.contains("forecast: 1 held, 1 broken"));
    }
}

#[test]
fn a_broken_cell_that_leaves_the_grid_stays_on_the_scoreboard() {
    let project = Project::with("a", &spec("[7, 8]"));
    project.rungs(&["run"]).exits(0);
    project.spec("a", &spec("[6, 7]"));
    assert!(project.rungs(&["run"]).exits(0).out.contains("broken at n=1 k=1 take=1 cap=8"));
}

#[test]
fn rewording_renaming_and_a_lost_cache_change_nothing() {
    let project = Project::with("a", &spec("[7, 8]"));
    project.rungs(&["seal"]).exits(0);
    standings(&project);
    let before = ledger(&project);
    project.spec(
        "a",
        &spec("[8, 7]").replace("Few are lost.", "Not many.").replace("most", "bound").replace("few", "rare"),
    );
    forget(&project);
    assert_eq!(standings(&project), ["forecast"; 2]);
    assert_eq!(ledger(&project), before);
    let [only] = &scoreboard(&project)[..] else { panic!() };
    assert_eq!((&only["prediction"], &only["claim"]), (&json!("rare"), &json!("Not many.")));
}

#[test]
fn a_renamed_spec_keeps_its_standings() {
    let cases = [(&["seal"][..], "forecast"), (&["seal", "run"], "forecast"), (&["run"], "same-run")];
    // The larger sets have files of their own.
    for ((commands, standing), last) in cases.into_iter().flat_map(|case| [(case, 7), (case, 300)]) {
        let project = Project::with("c", &spec(&format!("'range({})'", 2 * last)));
        project.rungs(&["run", "--set", &format!("cap=range({last})")]).exits(0);
        commands.iter().for_each(|command| drop(project.rungs(&[command]).exits(0)));
        project.commit();
        project.git(&["mv", "sweeps/c.toml", "sweeps/b.toml"]);
        project.rungs(&["seal"]).exits(0);
        fs::rename(project.path("sweeps/b.toml"), project.path("sweeps/a.toml")).unwrap();
        project.rungs(&["run"]).exits(0);
        assert_eq!(ledger(&project).matches(r#""event":"seal""#).count(), 1);
        for old in ["results/b", "results/c"] {
            fs::remove_dir_all(project.path(old)).unwrap();
        }
        assert_eq!(standings(&project), [vec!["fit"; last], vec![standing; last]].concat(), "{commands:?}");
    }
}

#[test]
fn another_rung_lends_only_a_users_seal_and_only_for_unseen_cells() {
    for (commands, unseen) in [(&["seal", "run"][..], "forecast"), (&["run"], "same-run")] {
        let project = Project::with("b", &spec("[5]"));
        commands.iter().for_each(|command| drop(project.rungs(&[command]).exits(0)));
        project.spec("a", &spec("[5, 6]"));
        assert_eq!(standings(&project), ["fit", unseen]);
    }
}

#[test]
fn a_revision_that_comes_back_is_current_again() {
    let project = Project::new();
    for most in ["most", "most + 1", "most", "most + 1", "most"] {
        project.spec("a", &spec("[5]").replace("<= most", &format!("<= {most}")));
        project.rungs(&["seal"]).exits(0);
        let current: Vec<_> = scoreboard(&project).into_iter().filter(|score| score["current"] == true).collect();
        assert_eq!(current.len(), 1);
        assert_eq!(current[0]["expect"], format!("losing <= {most}"));
    }
    let before = ledger(&project);
    project.rungs(&["seal"]).exits(0);
    assert_eq!(ledger(&project), before);
    assert_eq!(standings(&project), ["forecast"]);
}

#[test]
fn a_clock_set_back_changes_no_standing() {
    let project = Project::with("a", &spec("[5]"));
    project.rungs(&["seal"]).exits(0);
    project.write("results/a/ledger.jsonl", ledger(&project).replace(r#""date":"2"#, r#""date":"3"#));
    assert_eq!(standings(&project), ["forecast"]);
    assert_eq!(scoreboard(&project)[0]["seconds_ahead"], Value::Null);
}

#[test]
fn an_unchanged_run_leaves_git_clean() {
    let project = Project::with("a", &spec(r#""range(200)""#));
    project.rungs(&["run"]).exits(0);
    project.commit();
    for project in [&project, &project.cloned()] {
        for command in ["run", "seal", "verify", "run"] {
            project.rungs(&[command]).exits(0);
        }
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn two_branches_that_add_to_a_ledger_merge_without_loss() {
    let base = spec("[5, 6]");
    let left = format!("{base}[predict.left]\nexpect = 'losing > 0'\n");
    let right = base.replace("[predict.few]", "[predict.right]\nexpect = 'losing < 9'\n[predict.few]");
    let project = Project::with("a", &base);
    project.rungs(&["run"]).exits(0);
    project.commit();
    let mut lines = String::new();
    for (branch, spec) in [("left", left), ("right", right)] {
        project.git(&["checkout", "-q", "-b", branch, "main"]);
        project.spec("a", &spec);
        project.rungs(&["seal"]).exits(0);
        project.commit();
        lines += &ledger(&project);
    }
    project.git(&["merge", "-q", "--no-edit", "left"]);
    let merged = ledger(&project);
    assert!(lines.lines().all(|line| merged.contains(line)));

    project.spec("a", &project.read("sweeps/a.toml").replace("[5, 6]", "[6, 7]"));
    assert_eq!(project.json(&["seal"])[0]["sealed"], json!([]));
    assert_eq!(standings(&project), ["fit", "forecast", "same-run", "forecast", "fit", "forecast"]);
}

#[test]
fn where_both_branches_sealed_the_lesser_standing_counts() {
    let project = Project::with("a", &spec("[5, 6]"));
    project.commit();
    let other = project.cloned();
    other.rungs(&["run", "--set", "cap=6"]).exits(0);
    for side in [&project, &other] {
        side.rungs(&["seal"]).exits(0);
        side.commit();
    }
    project.git(&["pull", "-q", "--no-rebase", "--no-edit", other.root().to_str().unwrap(), "main"]);
    assert_eq!(standings(&project), ["forecast", "fit"]);
}

#[test]
fn a_broken_prediction_explains_itself_and_fails_only_a_strict_run() {
    let spec = spec("[2, 5]").replace("losing =", "small = 'rows.all(heaps[0] < 3)', losing =");
    let project = Project::with("a", &spec.replace("losing <= most", "small and losing <= most"));
    let out = project.rungs(&["run"]).exits(0).out;
    for expected in ["few: broken, held in 1 of 2 cells (fewer than three cells)", "cap=5: ", "small = false", "[3]"] {
        assert!(out.contains(expected), "{expected}\n{out}");
    }
    assert!(out.starts_with(project.rungs(&["show", "a"]).out.trim_end()));
    project.rungs(&["run", "--strict"]).exits(1);
    project.rungs(&["run", "--strict", "--set", "cap=2"]).exits(0);
}

#[test]
fn no_cell_and_no_answer_prove_nothing() {
    let more = "[predict.nowhere]\nwhere = 'cap > 9'\nexpect = 'true'\n[predict.unknown]\nexpect = 'big > 0'\n";
    let spec = unpredicted("[5]").replace("losing =", "big = 'rows.max(grundy + most, where=false)', losing =");
    let project = Project::with("a", &(spec + more));
    project.rungs(&["run", "--strict"]).exits(0);
    assert!(scoreboard(&project).iter().all(|score| score["verdict"] == "untested"));
}

#[test]
fn a_prediction_about_summaries_has_the_least_standing_of_the_cells() {
    let about = "summary.total = 'cells.sum(losing)'\npredict.some.expect = 'total > most'";
    let project = Project::with("a", &(unpredicted("[5, 6]") + about));
    project.rungs(&["run", "--set", "cap=5"]).exits(0);
    assert_eq!(standings(&project), ["fit"]);
    assert_eq!(project.json(&["show", "a", "predictions"])[0]["cap"], Value::Null);
}

#[test]
fn the_ledger_stays_small_for_many_cells() {
    let project = Project::with("a", &spec("\"range(100)\", take = \"range(1, 201)\"").replace(", take = 1", ""));
    project.rungs(&["run"]).exits(0);
    assert!(ledger(&project).len() < 5000);
    // Without the cells that the seal names, a standing would be a guess.
    fs::remove_dir_all(project.path("results/a/sets")).unwrap();
    assert!(project.rungs(&["run"]).exits(2).err.contains("missing or altered"));
}

/// Whether `line` is `pattern`, in which `...` stands for anything.
fn matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == line,
        Some((start, rest)) => line
            .strip_prefix(start)
            .is_some_and(|line| (0..=line.len()).filter_map(|skip| line.get(skip..)).any(|line| matches(rest, line))),
    }
}

#[test]
fn the_walk_through_runs_as_written() {
    let (mut script, mut expected) = ("set -e\n".to_owned(), Vec::new());
    for block in include_str!("../docs/predictions.md").split("```").skip(1).step_by(2) {
        let (kind, body) = block.split_once('\n').unwrap();
        if kind == "toml" {
            script +=
                &format!("cat >> {} <<'END'\n{body}END\n", body.lines().next().unwrap().rsplit(' ').next().unwrap());
            continue;
        }
        for line in body.lines() {
            match line.strip_prefix("$ ") {
                Some(command) if command.starts_with("rungs diff") => script += &format!("{command} || test $? = 1\n"),
                Some(command) => script += &format!("{command}\n"),
                None => expected.push(line),
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("rungs() {{ \"$RUNGS\" \"$@\"; }}\n{script}")]).current_dir(folder.path());
    let out =
        Ran::of(with_plain_git(shell.env("RUNGS", env!("CARGO_BIN_EXE_rungs")).env_remove("COLUMNS"))).exits(0).out;
    let mut lines = out.lines();
    for pattern in expected.iter().filter(|line| **line != "...") {
        assert!(lines.any(|line| matches(pattern, line)), "no line `{pattern}` in\n{out}");
    }
}

#[test]
fn a_new_cell_that_verify_has_computed_is_fit() {
    let project = Project::with("a", &unpredicted("[5]"));
    project.rungs(&["run"]).exits(0);
    project.spec("a", &unpredicted("[5, 6]"));
    project.rungs(&["verify"]).exits(1);
    project.spec("a", &spec("[5, 6, 7]"));
    project.rungs(&["seal"]).exits(0);
    assert_eq!(standings(&project), ["fit", "fit", "forecast"]);
}

#[test]
fn changing_a_fixed_free_parameter_under_a_prediction_is_a_new_revision() {
    let guessing = |guess: u32| {
        spec("[5, 6]")
            .replace("define = { most = \"4\" }", "")
            .replace("take = 1", &format!("take = 1, most = {guess}"))
    };
    let project = Project::with("a", &guessing(0));
    project.rungs(&["seal"]).exits(0);
    assert_eq!(standings(&project), ["forecast"; 2]);
    project.spec("a", &guessing(9));
    assert_eq!(standings(&project), ["fit"; 2]);
}

#[test]
fn verify_fails_for_a_rung_with_neither_results_nor_a_seal() {
    let project = Project::with("a", &spec("[5]"));
    project.rungs(&["verify"]).exits(1);
    project.rungs(&["seal"]).exits(0);
    project.rungs(&["verify"]).exits(0);
}

#[test]
fn a_failed_cell_that_verify_has_computed_is_fit() {
    let project = Project::with("a", &unpredicted("[3]"));
    project.rungs(&["run", "--timeout", "1ns"]).exits(1);
    project.rungs(&["verify"]).exits(1);
    project.spec("a", &spec("[3]"));
    project.rungs(&["seal"]).exits(0);
    assert_eq!(standings(&project), ["fit"]);
}

#[test]
fn a_failed_statistic_is_not_known_to_be_other_than_none() {
    let failing = spec("[3]").replace("rows.count(where=lost)", "1 // (cap - 3)").replace("<= most", "is not None");
    let project = Project::with("a", &failing);
    project.rungs(&["run"]).exits(1);
    assert_eq!(scoreboard(&project)[0]["verdict"], "untested");
}

//! `diff`, `verify`, and the guard on stored results.

mod common;

use std::fs;

use common::Project;
use serde_json::{Value, json};

const SPEC: &str = r#"
game = "moore"
params = { k = 1 }
grid = { n = [1, 2], cap = [2, 3] }
stats = { losing = "rows.count(where=lost)", values = "rows.table(heaps, g=grundy)" }
summary = { most = "cells.max(losing)", all = "cells.table(n, cap, losing)" }
predict.few.expect = "losing <= 3"
"#;

/// A project in which `spec` has been run and committed.
fn committed(spec: &str) -> Project {
    let project = Project::with("a", spec);
    project.rungs(&["run"]).exits(0);
    project.commit();
    project
}

/// How the results of `new` differ from those of `old`, as JSON and as text.
#[track_caller]
fn difference(old: &str, new: &str) -> (Value, String) {
    assert_ne!(old, new);
    let project = committed(old);
    project.spec("a", new);
    project.rungs(&["run"]).exits(0);
    fs::remove_dir_all(project.path(".rungs")).unwrap();
    let (json, text) = (project.rungs(&["diff", "HEAD", "--format", "json"]), project.rungs(&["diff", "HEAD"]));
    let status = i32::from(json.json() != json!([]));
    assert!(!project.path(".rungs").exists());
    (json.exits(status).json()[0].clone(), text.exits(status).out)
}

/// Stores other numbers under the definitions of `SPEC`, as a faulty engine would have.
fn miscomputed() -> Project {
    let definitions =
        |project: &Project| serde_json::from_str::<Value>(&project.read("results/a/manifest.json")).unwrap();
    let project = committed(&SPEC.replace("where=lost)", "where=lost) - (n == 1 and cap == 3)"));
    let mut manifest = definitions(&project);
    manifest["stats"] = definitions(&committed(SPEC))["stats"].clone();
    project.write("results/a/manifest.json", manifest.to_string());
    project.spec("a", SPEC);
    project
}

#[test]
fn reordered_axes_are_no_difference() {
    let reordered = SPEC.replace("n = [1, 2], cap = [2, 3]", "cap = [3, 2], n = [2, 1]");
    assert_eq!(difference(SPEC, &reordered), (Value::Null, String::new()));
}

#[test]
fn one_changed_value_among_100_000_cells_is_named() {
    let spec = |axes: &str, more: &str| {
        format!("game = 'moore'\nparams = {{ n = 1, k = 1, cap = 1 }}\ngrid = {{ {axes} }}\nstats.x = 'a * b{more}'")
    };
    let old = spec("a = 'range(1000)', b = 'range(100)'", "");
    let (json, text) = difference(&old, &spec("b = 'range(100)', a = 'range(1000)'", " + (a == 617 and b == 31)"));
    assert_eq!(text, "a\n1 value changed\n  x at n=1 k=1 cap=1 b=31 a=617: 19127 → 19128 (definition changed)\n");
    let change = &json["changes"]["first"][0];
    assert_eq!((&change["cell"]["a"], &change["old"], &change["new"]), (&json!(617), &json!(19127), &json!(19128)));
}

#[test]
fn one_changed_or_missing_row_of_a_table_is_named() {
    let (_, text) = difference(SPEC, &SPEC.replace("g=grundy", "g=7 if cap == 3 and heaps == [2] else grundy"));
    assert_eq!(text, "a\n1 value changed\n  values[2].g at k=1 n=1 cap=3: 2 → 7 (definition changed)\n");
    let (_, text) = difference(SPEC, &SPEC.replace("g=grundy", "g=grundy, where=cap != 3 or heaps != [1]"));
    assert_eq!(text, "a\n1 value changed\n  values[1] at k=1 n=1 cap=3: removed heaps=[1] g=1 (definition changed)\n");
}

#[test]
fn the_first_changed_item_of_a_long_list_is_named() {
    let spec =
        |item: &str| format!("game = 'moore'\nparams = {{ n = 1, k = 1, cap = 999 }}\nstats.g = 'rows.list({item})'");
    let (_, text) = difference(&spec("grundy"), &spec("min(grundy, 700)"));
    assert!(text.contains("g[701] at n=1 k=1 cap=999: 701 → 700"), "{text}");
}

#[test]
fn cells_statistics_and_verdicts_come_and_go() {
    let new = SPEC.replace("[1, 2]", "[2, 3]").replace("values =", "grundies =").replace("<= 3", "<= 4");
    let (json, text) = difference(SPEC, &new);
    assert_eq!(json["statistics"], json!({ "added": ["grundies"], "removed": ["values"] }));
    assert_eq!(json["cells_added"]["first"], json!([{ "k": 1, "n": 3, "cap": 2 }, { "k": 1, "n": 3, "cap": 3 }]));
    assert_eq!((&json["cells_removed"]["count"], &json["revised"]), (&json!(2), &json!(["few"])));
    assert!(text.contains("1 verdict flipped\n  few at k=1 n=2 cap=3: broken → held\n"), "{text}");
}

#[test]
fn an_added_parameter_is_joined_on_its_default() {
    let (json, _) = difference(
        SPEC,
        &SPEC.replace("grid = {", "grid = { play = ['misere', 'normal'],").replace("g=grundy", "lost"),
    );
    assert_eq!(json["parameters"]["added"], json!(["play"]));
    assert_eq!((&json["cells_added"]["count"], &json["cells_removed"]["count"]), (&json!(4), &json!(0)));
    assert!(json["cells_added"]["first"].as_array().unwrap().iter().all(|cell| cell["play"] == "misere"));
    assert!(json["changes"]["first"].as_array().unwrap().iter().all(|change| change["statistic"] == "all"));

    let (_, text) = difference(SPEC, &SPEC.replace("k = 1", "k = 1, zero = 0").replace("lost)", "lost) + zero"));
    assert_eq!(text, "a\nparameter added: zero\nprediction revised: few\n");
}

#[test]
fn a_changed_type_is_compared_by_value() {
    let spec = |axis: &str, x: &str| {
        format!("game = 'moore'\nparams = {{ n = 1, k = 1, cap = 1 }}\ngrid.t = {axis}\nstats.x = '{x}'")
    };
    let (_, text) = difference(&spec("[2, 3]", "t // 2"), &spec("[2, 2.5, 3]", "t / 2"));
    let types = "type changed: t: integer → fraction\ntype changed: x: integer → fraction";
    let values = "1 value changed\n  x at n=1 k=1 cap=1 t=3: 1 → 3/2 (definition changed)";
    assert_eq!(text, format!("a\n{types}\n1 cell added\n  n=1 k=1 cap=1 t=5/2\n{values}\n"));
    for other in ["[t]", "str(t)", "rows.table(heaps, x=t)", "rows.decides(t, lost)", "None if t else None"] {
        assert_ne!(difference(&spec("[2]", "t + 1"), &spec("[2]", other)).0, Value::Null, "{other}");
    }
}

#[test]
fn versions_are_revisions_or_folders_of_one_rung_or_all() {
    let project = Project::with("a", SPEC);
    project.spec("b", SPEC);
    project.rungs(&["run"]).exits(0);
    project.commit();
    project.git(&["tag", "v1"]);
    let old = project.cloned();
    fs::remove_dir_all(project.path("results/b")).unwrap();
    project.commit();

    let path = |path: &str| old.path(path).display().to_string();
    for versions in
        [&["HEAD~1"][..], &["v1", "HEAD"], &[&path("results")], &[&path("."), "results"], &["v1", "--rung", "b"]]
    {
        assert_eq!(project.rungs(&[&["diff"], versions].concat()).exits(1).out, "b: removed\n", "{versions:?}");
    }
    for versions in [&["HEAD"][..], &["v1", "--rung", "a"], &["v1", "results/a"], &[&path("results/b"), "results/a"]] {
        assert_eq!(project.rungs(&[&["diff"], versions].concat()).exits(0).out, "", "{versions:?}");
    }
    fs::remove_dir_all(project.path("results")).unwrap();
    assert_eq!(project.rungs(&["diff", "HEAD"]).exits(1).out, "a: removed\n");
}

#[test]
fn an_empty_folder_is_a_version_unless_a_revision_has_its_name() {
    let project = committed(SPEC);
    fs::create_dir(project.path("v1")).unwrap();
    assert_eq!(project.rungs(&["diff", "v1"]).exits(1).out, "a: added, with no results before\n");
    project.git(&["tag", "v1"]);
    assert_eq!(project.rungs(&["diff", "v1"]).exits(0).out, "");
}

#[test]
fn a_project_may_lie_deep_in_its_repository() {
    let repository = Project::new();
    repository.write("é dir/sweeps/a.toml", SPEC);
    let inner = |args: &[&str]| common::Ran::of(repository.command(args).current_dir(repository.path("é dir/sweeps")));
    inner(&["run"]).exits(0);
    repository.commit();
    inner(&["diff", "HEAD"]).exits(0);
}

#[test]
fn what_cannot_be_read_is_a_clear_error() {
    let project = committed(SPEC);
    let error = |args: &[&str]| project.rungs(args).exits(2).err;
    assert!(error(&["diff", "v9"]).contains("`v9` is neither a folder of results nor a git revision"));
    assert!(error(&["diff", "sweeps"]).contains("`sweeps` is neither"));
    assert!(error(&["diff", "HEAD", "--rung", "aa"]).contains("did you mean `a`"));

    let sound = fs::read(project.path("results/a/cells.parquet")).unwrap();
    let mut flipped = sound.clone();
    flipped[40] ^= 1;
    for damaged in [&flipped[..], &sound[..sound.len() / 2], b""] {
        project.write("results/a/cells.parquet", damaged);
        assert!(error(&["diff", "HEAD"]).contains("cells.parquet is damaged"));
        assert!(error(&["show", "a"]).contains("cells.parquet is damaged"));
    }
    project.commit();
    assert!(error(&["diff", "HEAD~1", "HEAD"]).contains("HEAD:a/cells.parquet is damaged"));

    let manifest = project.read("results/a/manifest.json");
    project.write("results/a/manifest.json", manifest.replace(r#""format": 1"#, r#""format": 2"#));
    for command in [&["diff", "HEAD~1"][..], &["show", "a"], &["run", "--accept"], &["verify"]] {
        assert!(error(command).contains("newer format (version 2)"));
    }
}

#[test]
fn verify_recomputes_and_writes_nothing() {
    let clone = committed(SPEC).cloned();
    clone.rungs(&["verify"]).exits(0);
    assert_eq!(clone.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(miscomputed().rungs(&["verify"]).exits(1).out.contains("losing at k=1 n=1 cap=3: 0 → 1 (same definition)"));
}

#[test]
fn a_number_that_changes_for_no_reason_is_kept_until_accepted() {
    let project = miscomputed();
    let stored = project.result_bytes("a");
    for _ in 0..2 {
        assert!(project.rungs(&["run"]).exits(1).out.contains("losing at k=1 n=1 cap=3: 0 → 1 (same definition)"));
        assert_eq!(project.result_bytes("a"), stored);
    }
    project.rungs(&["run", "--accept"]).exits(0);
    project.rungs(&["verify"]).exits(0);
}

#[test]
fn altered_files_are_kept_until_accepted_and_deleted_ones_come_back() {
    let project = committed(SPEC);
    let stored = project.result_bytes("a");
    fs::remove_file(project.path("results/a/tables/values.parquet")).unwrap();
    project.rungs(&["run"]).exits(0);
    let manifest = project.read("results/a/manifest.json");
    for (file, content) in [("cells.parquet", "edited"), ("manifest.json", &manifest[..manifest.len() / 2])] {
        let path = format!("results/a/{file}");
        project.write(&path, content);
        assert!(project.rungs(&["run"]).exits(1).out.contains(&format!("{file} is damaged")));
        assert_eq!(project.read(&path), content);
        project.rungs(&["run", "--accept"]).exits(0);
        assert_eq!(project.result_bytes("a"), stored);
    }
}

#[test]
fn a_failure_never_replaces_a_stored_value() {
    let spec = |caps: &str| {
        let stats = "stats.losing = 'rows.count(where=lost)'\nsummary.most = 'cells.max(losing)'";
        format!(
            "game = 'moore'\nparams = {{ n = 1, k = 1, take = 1 }}\ngrid.cap = {caps}\n{stats}\npredict.few.expect = 'losing < 9'"
        )
    };
    let project = committed(&spec("[1000000]")).cloned();
    assert!(project.rungs(&["run", "--memory", "1M"]).exits(1).out.contains("the stored values are kept"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    project.spec("a", &spec("[2000000, 1000000]"));
    project.rungs(&["run", "--memory", "1M", "--accept"]).exits(1);
    let cells = project.json(&["show", "a", "cells"]);
    assert!(cells[0]["error"].as_str().unwrap().contains("memory"));
    assert_eq!((&cells[1]["losing"], &cells[1]["error"]), (&json!(500_001), &Value::Null));
    assert_eq!(project.json(&["show", "a", "predictions"])[1]["held"], false);
    project.rungs(&["run"]).exits(0);
}

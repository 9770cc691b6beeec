//! What the cache recomputes, and what it does not.

mod common;

use common::Project;
use serde_json::json;

const SPEC: &str = r#"game = "moore"
[params]
take = 1
cap = 4
least = 1
[grid]
n = [3, 4]
k = "range(1, n)"
[define]
odd = "sum(h % 2 for h in heaps)"
counted = "lost and odd >= least"
[stats]
positions = "rows.count()"
losing = "rows.count(where=counted)"
"#;

/// How many of the five cells need no work after `SPEC` has run and then been edited.
fn cached_after(edits: &[(&str, &str)]) -> u64 {
    let project = Project::with("a", SPEC);
    assert_eq!(project.json(&["run"])[0]["cached"], 0);
    let edited = edits.iter().fold(SPEC.to_owned(), |spec, (old, new)| {
        assert!(spec.contains(old), "{old}");
        spec.replace(old, new)
    });
    project.spec("a", &edited);
    let cached = project.json(&["run"])[0]["cached"].as_u64().unwrap();
    let fresh = Project::with("a", &edited);
    fresh.rungs(&["run"]).exits(0);
    assert!(project.result_bytes("a") == fresh.result_bytes("a"), "the cache changed the results of\n{edited}");
    cached
}

#[test]
fn nothing_is_recomputed_while_the_meaning_stands() {
    let same: [&[(&str, &str)]; 10] = [
        &[],
        &[("[grid]", "# a comment\n[grid]"), ("in heaps)", "in heaps)  # another")],
        &[("h % 2 for", "(h%2)   for")],
        &[
            ("take = 1\ncap = 4", "cap = 4\ntake = 1"),
            ("n = [3, 4]\nk = \"range(1, n)\"", "k = \"range(1, n)\"\nn = [4, 3]"),
        ],
        &[("losing", "beaten")],
        &[("odd", "ones"), ("h % 2 for h", "x % 2 for x")],
        &[("where=counted", "where=lost and odd >= least")],
        &[("take = 1", "take = 1\nplay = \"normal\"\nexact = false")],
        &[("cap = 4", "cap = 4.0"), ("least = 1", "least = 1.0"), ("% 2", "% 2.0")],
        &[("[params]", "title = \"A title\"\n[params]"), ("[stats]", "[plot.p]\nx = \"n\"\n[stats]")],
    ];
    for edits in same {
        assert_eq!(cached_after(edits), 5, "{edits:?}");
    }
}

#[test]
fn any_change_of_meaning_recomputes() {
    let changed = [
        ("h % 2", "h % 3"),
        ("least = 1", "least = 2"),
        ("cap = 4", "cap = 5"),
        ("take = 1", "take = 1\nplay = \"misere\""),
    ];
    for edit in changed {
        assert_eq!(cached_after(&[edit]), 0, "{edit:?}");
    }
}

#[test]
fn a_grown_grid_computes_only_the_new_cells() {
    assert_eq!(cached_after(&[("[3, 4]", "[3, 4, 5]")]), 5);
    assert_eq!(cached_after(&[("least = 1\n[grid]", "[grid]\nleast = [1, 1.5]")]), 5);
}

#[test]
fn a_new_statistic_leaves_the_others_cached_and_may_read_them() {
    assert_eq!(cached_after(&[("[stats]", "[stats]\nshare = \"losing / positions\"")]), 0);
    let project = Project::with("a", SPEC);
    project.rungs(&["run"]).exits(0);
    project.spec("a", &format!("{SPEC}longest = \"rows.max(remoteness)\""));
    assert_eq!(project.json(&["plan"])[0]["listed"][0]["why"], "`longest` is new or changed");
}

#[test]
fn a_renamed_file_and_a_moved_folder_recompute_nothing() {
    let (project, elsewhere) = (Project::with("a", SPEC), Project::new());
    project.rungs(&["run"]).exits(0);
    std::fs::rename(project.path(".rungs"), elsewhere.path(".rungs")).unwrap();
    elsewhere.spec("b", SPEC);
    assert_eq!(elsewhere.json(&["run"])[0]["cached"], 5);
}

#[test]
fn a_changed_rule_or_a_parameter_under_it_recomputes() {
    let spec = |moves: &str, most| {
        format!(
            "game = 'impartial'\nparams.most = {most}\nrules = {{ positions = '[9]', moves = 'near' }}\ndefine.near = '{moves}'\nstats.g = 'rows.first(grundy)'"
        )
    };
    let project = Project::new();
    for (moves, most, grundy) in [
        ("range(max(p - most, 0), p)", 3, 1),
        ("range(max(p - most, 0), p)", 4, 4),
        ("range(max(p - most - 1, 0), p)", 4, 3),
    ] {
        project.spec("a", &spec(moves, most));
        assert_eq!(project.json(&["run"])[0]["cached"], 0);
        assert_eq!(project.json(&["show", "a", "cells"])[0]["g"], grundy);
    }
}

#[test]
fn zero_false_and_empty_are_values_like_any_other() {
    let project = Project::new();
    for (value, shown) in [("0", "0"), ("false", "False"), ("[]", "[]"), ("''", "")] {
        let spec = format!(
            "game = 'moore'\nparams = {{ n = 1, k = 1, cap = 0 }}\ncases = [{{ x = {value} }}, {{}}]\nstats.s = 'str(x) * rows.count()'"
        );
        project.spec("a", &spec);
        project.rungs(&["run"]).exits(0);
        let cells = project.json(&["show", "a", "cells"]);
        assert_eq!([&cells[0]["s"], &cells[1]["s"]], [&json!(shown), &json!("None")]);
    }
}

#[test]
fn results_are_the_same_bytes_whatever_the_threads_or_the_cache() {
    let spec = include_str!("../sweeps/moore-seven-heaps.toml");
    let [one, two] = [(); 2].map(|()| Project::with("a", spec));
    one.rungs(&["run", "-j", "1"]).exits(0);
    two.rungs(&["run", "-j", "2"]).exits(0);
    assert!(one.result_bytes("a") == two.result_bytes("a"));
    std::fs::remove_dir_all(two.path("results")).unwrap();
    assert_eq!(two.json(&["run"])[0]["cached"], 19);
    let without_standings = |project: &Project| {
        project
            .result_bytes("a")
            .into_iter()
            .filter(|file| matches!(&*file.0, "cells.parquet" | "summary.parquet"))
            .collect::<Vec<_>>()
    };
    assert!(without_standings(&one) == without_standings(&two));
}

#[test]
fn specs_as_people_save_them_give_the_same_results_and_keys() {
    let inline = "game = 'moore'\nparams = { take = 1, cap = 4, least = 1 }\ngrid.n = [3, 4]\ngrid.k = 'range(1, n)'\n\
                  define.odd = '''\nsum(h % 2\n\tfor h in heaps)'''\ndefine.counted = 'lost and odd >= least'\n\
                  stats = { positions = 'rows.count()', losing = 'rows.count(where=counted)' }";
    let project = Project::with("a", SPEC);
    project.rungs(&["run"]).exits(0);
    let cells = || std::fs::read(project.path("results/a/cells.parquet")).unwrap();
    let expected = cells();
    let accented =
        format!("title = \"Misère, déjà vu\"\n{}", SPEC.replace("odd =", "'impairé' =").replace("odd", "impairé"));
    for saved in [
        format!("\u{feff}{SPEC}"),
        SPEC.replace('\n', "\r\n"),
        SPEC.replace(' ', "\t"),
        inline.into(),
        inline.replace('\n', "\r\n"),
        accented,
    ] {
        project.spec("a", &saved);
        assert_eq!(project.json(&["run"])[0]["cached"], 5, "{saved}");
        assert!(cells() == expected, "{saved}");
    }
    project.write("année d'été/sweeps/é.toml", SPEC);
    project.rungs(&["run", "année d'été/sweeps/é.toml"]).exits(0);
    assert!(std::fs::read(project.path("année d'été/results/é/cells.parquet")).unwrap() == expected);
}

/// Ledgers and manifests store these hashes, so a change to them makes every stored prediction a new revision.
#[test]
fn revisions_are_the_same_in_every_version() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let project = Project::new();
    for entry in
        std::fs::read_dir(root.join("sweeps")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        let rung = entry.file_stem().unwrap().to_str().unwrap();
        project.spec(rung, &std::fs::read_to_string(&entry).unwrap());
        if let Ok(ledger) = std::fs::read(root.join("results").join(rung).join("ledger.jsonl")) {
            project.write(&format!("results/{rung}/ledger.jsonl"), ledger);
        }
    }
    assert!(project.json(&["seal"]).as_array().unwrap().iter().all(|rung| rung["sealed"] == json!([])));
}

#[test]
fn a_definition_that_becomes_a_statistic_is_not_taken_for_the_same() {
    let project = Project::new();
    for (table, shown) in [("define", "True"), ("stats", "1")] {
        project.spec(
            "a",
            &format!("game = 'values'\nrules.positions = '[0]'\n{table}.d = '(True, 2)'\nstats.s = 'str(d[0])'"),
        );
        project.rungs(&["run"]).exits(0);
        assert_eq!(project.json(&["show", "a", "cells"])[0]["s"], shown);
    }
}

#[test]
fn a_value_cached_at_one_type_is_not_read_at_another() {
    let spec = |other: &str| {
        format!(
            "game = 'moore'\nparams = {{ n = 1, k = 1, cap = 1 }}\ngrid.y = \"[None, {other}]\"\nstats.v = '5 if y is None else y'"
        )
    };
    let project = Project::with("values", &spec("game('*')"));
    project.spec("integers", &spec("1"));
    project.spec("fractions", &spec("0.5"));
    assert_eq!(project.json(&["run", "values"])[0]["rows"][0]["v"], "5");
    assert_eq!(project.json(&["run", "integers"])[0]["rows"][0]["v"], 5);
    let wider = &project.json(&["run", "fractions"])[0];
    assert_eq!((&wider["cached"], &wider["rows"][0]["v"]), (&json!(1), &json!(5.0)));
}

//! The expression language: worked examples, and the aggregates against plain comprehensions.

mod common;

use common::Project;

#[test]
fn worked_examples() {
    let (project, mut arguments, mut wrong) = (Project::new(), Vec::new(), Vec::new());
    for line in include_str!("expressions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(given) = line.strip_prefix('@') {
            arguments = given.split_whitespace().collect();
            continue;
        }
        let (expression, expected) = line.split_once(" => ").or(line.split_once(" !! ")).unwrap();
        let ran = project.rungs(&[&["eval", "-j2", expression], &arguments[..]].concat());
        let is_right = match line.contains(" => ") {
            true => ran.status == 0 && ran.out.trim_end() == expected,
            false => matches!(ran.status, 1 | 2) && ran.err.contains(expected),
        };
        wrong.extend((!is_right).then(|| format!("{line}\n    {}{}", ran.out, ran.err)));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// The rows are many enough to be cut into batches and shared among threads.
#[test]
fn aggregates_equal_plain_comprehensions() {
    let mut random = fastrand::Rng::with_seed(7);
    let keys = [
        "p % 7",
        "p * p % 1009 - 500",
        "bits(p >> i & 1 for i in range(5))",
        "str(p % 23)",
        "(p % 3, range(p % 4))",
        "p % 5 / 2",
    ];
    let mut stats = String::new();
    for (case, key) in keys.iter().enumerate() {
        let filter = format!("p % {} != {}", random.u32(2..9), random.u32(0..2));
        let outcome = format!("p % {} < 2 and p > {}", random.u32(3..50), random.u32(0..20_000));
        let kept = format!("for p in numbers if {filter}");
        let checks = [
            format!("rows.list({key}, where={filter}) == [{key} {kept}]"),
            format!("rows.values({key}, where={filter}) == unique({key} {kept})"),
            format!("rows.distinct({key}, where={filter}) == len(unique({key} {kept}))"),
            format!("rows.min({key}, where={filter}) == min({key} {kept})"),
            format!("rows.max({key}, where={filter}) == max({key} {kept})"),
            format!("rows.sum(p * p, where={filter}) == sum(p * p {kept})"),
            format!("rows.first({key}, where={filter} and {outcome}) == next(({key} {kept} and {outcome}), None)"),
            format!("all(t.count == sum({key} == t.key {kept}) for t in rows.tally(key={key}, where={filter})[:5])"),
            format!(
                "rows.decides({key}, {outcome}, where={filter}) == rows.decides({key}, int({outcome}), where={filter})"
            ),
            format!(
                "[w.key for w in rows.witnesses({key}, {outcome}, p, where={filter})] == rows.decides({key}, {outcome}, where={filter}).mixed"
            ),
            format!(
                "all(w.one == next(p {kept} and {key} == w.key) for w in rows.witnesses({key}, {outcome}, p, where={filter})[:5])"
            ),
        ];
        stats += &format!("case_{case} = \"[{}]\"\n", checks.join(", "));
    }
    let spec = format!(
        "game = 'values'\nrules.positions = 'numbers'\ndefine.numbers = '[i * 7919 % 20011 for i in range(20000)]'\n[stats]\n{stats}"
    );
    let project = Project::with("folds", &spec);
    project.rungs(&["run", "-j", "3"]).exits(0);
    let cell = &project.json(&["show", "folds", "cells"])[0];
    for (case, key) in keys.iter().enumerate() {
        assert_eq!(cell[format!("case_{case}")], serde_json::json!(vec![true; 11]), "{key}");
    }
}

#[test]
fn the_first_failing_row_is_reported_whatever_the_threads() {
    let expression = "rows.sum(1 // (p - 90000) + [0][p // 70000])";
    for threads in ["1", "4"] {
        let ran = Project::new().rungs(&[
            "eval",
            "-j",
            threads,
            "--game",
            "values",
            "--set",
            "positions=range(200000)",
            expression,
        ]);
        assert!(ran.exits(1).err.contains("the index is out of range"));
    }
}

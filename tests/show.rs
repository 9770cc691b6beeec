//! `show` in each format, and `cache`.

mod common;

use std::fs;
use std::io::Read;
use std::process::Stdio;

use common::{Project, Ran};
use serde_json::json;

fn ran(more: &str) -> Project {
    let project = Project::with("a", &format!("game = 'moore'\nparams = {{ n = 1, k = 1, cap = 2 }}\n{more}"));
    project.rungs(&["run"]).exits(0);
    project
}

fn shown(project: &Project, format: &str) -> String {
    project.rungs(&["show", "a", "--format", format]).exits(0).out
}

#[test]
fn csv_keeps_text_as_text_and_numbers_as_numbers() {
    let project = ran(r#"
grid.text = ["=1+1", "-2", "@x", " +y", "0011", "1/2", "0.137", 'a,"b"']
stats = { same = "text", below = "-cap", third = "-1 / 4" }"#);
    let rows = ["'=1+1", "'-2", "'@x", "' +y", "'0011", "'1/2", "0.137", r#""a,""b""""#]
        .map(|text| format!("1,1,2,{text},{text},-2,-0.25,\n"));
    assert_eq!(shown(&project, "csv"), format!("n,k,cap,text,same,below,third,error\n{}", rows.concat()));
}

#[test]
fn csv_marks_all_that_a_spreadsheet_would_alter_and_no_plain_word() {
    let altered = ["1e5", "2E-3", "TRUE", "false", "50%", "(5)", "#N/A", "$5", "1 1/2", "Jan 2", "5 pm", " 7", "1.50"];
    let plain = ["12", "e5", "may", "truest", "nan", "inf", "n2", "2 heaps", "(a)", "*2", "[1]", "5e"];
    let project = ran(&format!("grid.text = {:?}\nstats.yes = 'len(text) > 0'", [&altered[..], &plain].concat()));
    let expected = altered.map(|text| format!("'{text}")).into_iter().chain(plain.map(String::from));
    let expected: Vec<_> = expected.map(|text| format!("1,1,2,{text},true,")).collect();
    assert_eq!(shown(&project, "csv").lines().skip(1).collect::<Vec<_>>(), expected);
}

#[test]
fn latex_joins_no_letters_into_other_signs() {
    assert!(shown(&ran("stats.x = \"'---x a-b ?`'\""), "latex").contains("-{}-{}-x a-b ?{}`"));
}

#[test]
fn markdown_and_latex_escape_text_and_keep_fractions_exact() {
    let project = ran(
        r#"stats = { a_b = "'50% | <b>'", third = "-1 / 3", value = "game('{1|*}')", nothing = "rows.min(grundy, where=false)" }"#,
    );
    let markdown = r"| n | k | cap | a\_b | third | value | nothing |
| ---: | ---: | ---: | --- | ---: | --- | ---: |
| 1 | 1 | 2 | 50% \| \<b> | -1/3 | {1\|\*} |  |
";
    assert_eq!(shown(&project, "markdown"), markdown);
    let latex = r"\begin{tabular}{rrrlrlr}
\hline
n & k & cap & a\_b & third & value & nothing \\
\hline
$1$ & $1$ & $2$ & 50\% \textbar{} \textless{}b\textgreater{} & $-1/3$ & $\{1|{\ast}\}$ &  \\
\hline
\end{tabular}
";
    assert_eq!(shown(&project, "latex"), latex);
}

#[test]
fn a_fraction_that_its_float_does_not_determine_is_not_passed_off_as_exact() {
    let project = ran("stats.x = '(10**18 + 1) / (3 * 10**18)'");
    assert!(shown(&project, "table").contains("x = 0.3333333333333333\n"));
}

#[test]
fn tables_are_shown_by_name() {
    let project = ran("stats.values = 'rows.table(heaps, grundy, where=lost)'");
    let rows = json!([{ "n": 1, "k": 1, "cap": 2, "heaps": [0], "grundy": 0 }]);
    assert_eq!(project.json(&["show", "sweeps/a.toml", "values"]), rows);
    fs::remove_file(project.path("sweeps/a.toml")).unwrap();
    assert_eq!(project.json(&["show", "a"])["rows"][0]["values.rows"], 1);
    assert!(project.rungs(&["show", "a", "value"]).exits(2).err.contains("cells, summary, predictions, values"));
    assert!(project.rungs(&["show", "aa"]).exits(2).err.contains("did you mean `a`"));
}

#[test]
fn output_fits_the_terminal_and_honours_no_color() {
    let stats: String = (0..12).map(|place| format!("stats.column{place} = 't * 10**12 + {place}'\n")).collect();
    let project =
        ran(&format!("title = '{}'\ngrid.t = [1, 2]\n{stats}stats.long = 'range(99)'", "A long title. ".repeat(9)));
    let show = |name, value| {
        Ran::of(project.command(&["show", "a"]).env("CLICOLOR_FORCE", "1").env("COLUMNS", "50").env(name, value)).out
    };
    let plain = show("NO_COLOR", "1");
    assert!(plain.lines().all(|line| line.chars().count() <= 50), "{plain}");
    assert!(plain.contains("2000000000011") && !plain.contains('\x1b'));
    assert!(show("NO_COLOR", "").contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_every_format_quietly() {
    let project = ran("grid.t = 'range(30000)'\nstats.x = 't'");
    assert!(shown(&project, "table").contains("… and 29,970 more rows"));
    for format in ["table", "csv", "json", "markdown", "latex"] {
        let mut command = project.command(&["show", "a", "cells", "--format", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{format}");
    }
}

#[test]
fn the_cache_is_measured_checked_and_pruned() {
    let empty = Project::new();
    assert_eq!(empty.json(&["cache", "check"])["entries"], 0);
    assert!(!empty.path(".rungs").exists());

    let project = ran("grid.t = [1, 2, 3]\nstats.x = '\"needle\" * t'");
    assert_eq!(project.json(&["cache"])["entries"], 3);
    assert_eq!(project.json(&["cache", "prune"])["dropped"], 0);
    project.rungs(&["cache", "check"]).exits(0);

    let mut bytes = fs::read(project.path(".rungs/entries.sqlite")).unwrap();
    let place = bytes.windows(6).position(|window| window == b"needle").unwrap();
    bytes[place] ^= 1;
    project.write(".rungs/entries.sqlite", bytes);
    assert!(project.rungs(&["cache", "check"]).exits(1).out.contains("entries.sqlite is damaged"));
    project.rungs(&["cache", "check"]).exits(0);

    assert_eq!(project.json(&["run"])[0]["cached"], 0);
    assert_eq!(project.json(&["cache", "prune", "--all"])["dropped"], 3);
    assert_eq!(project.json(&["run"])[0]["cached"], 0);
}

#[test]
fn with_no_table_named_it_shows_the_cells() {
    let project = ran("stats.cells = 'rows.table(grundy)'");
    assert_eq!(shown(&project, "csv"), "n,k,cap,cells.rows,error\n1,1,2,3,\n");
}

#[test]
fn tables_whose_names_differ_only_in_case_are_refused() {
    let project = ran("stats = { p = 'rows.table(grundy)', P = 'rows.count()' }");
    project.spec("a", &project.read("sweeps/a.toml").replace("count()", "table(lost)"));
    assert!(project.rungs(&["run"]).exits(2).err.contains("`p` and `P` would be one file"));
}

//! `rungs report`. What needs a browser is in `.ci/browser`.

mod common;

use std::fs;

use common::Project;

const MOORE: &str = r#"
game = "moore"
params = { take = 1, cap = 7 }
grid = { n = { from = 3, to = 6 }, k = "range(1, n)" }
[stats]
losing = "rows.count(where=lost)"
parity = "rows.decides(bits(h % 2 for h in heaps), lost)"
[predict.settles]
expect = "parity.settles"
"#;

/// A spec whose cells cost nothing.
fn trivial(heading: &str, rest: &str) -> String {
    format!("{heading}\ngame = 'subtraction'\nparams = {{ subtract = [1, 2], upto = 3 }}\n{rest}")
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path("report").join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

fn reported(name: &str, spec: &str) -> Project {
    let project = Project::with(name, spec);
    project.rungs(&["run"]).exits(0);
    project.rungs(&["report"]).exits(0);
    project
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in {text:.20000}"));
}

/// The values of an attribute, in order.
fn attributes<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    text.split(&format!(" {name}=\"")).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn a_report_needs_only_results_and_is_always_the_same() {
    let project = reported("grid", MOORE);
    let page = read(&project, "grid.html");
    has(&page, &["broken, held in 13 of 14 cells", "n=6 k=2", "errors=135", "rows.count(where=lost)"]);
    for folder in [".rungs", "report"] {
        fs::remove_dir_all(project.path(folder)).unwrap();
    }
    fs::remove_file(project.path("sweeps/grid.toml")).unwrap();
    project.rungs(&["report"]).exits(0);
    assert_eq!(read(&project, "grid.html"), page);
    has(&Project::new().rungs(&["report"]).exits(2).err, &["no results", "rungs run"]);
}

#[test]
fn a_heat_map_puts_each_cell_on_a_square_at_its_row_and_column() {
    let svg = read(&reported("grid", MOORE), "plots/grid/parity.settles.svg");
    let number = |tile: &str, name| attributes(tile, name)[0].parse::<f64>().unwrap();
    let place = |tile: &str| {
        assert_eq!(number(tile, "width"), number(tile, "height"));
        let [n, k] = ["y", "x"].map(|axis| (number(tile, axis) / (number(tile, "width") + 2.0)) as usize);
        (n + 3, k + 1, !tile.contains(">false<"))
    };
    let expected: Vec<_> = (3..=6).flat_map(|n| (1..n).map(move |k| (n, k, (n, k) != (6, 2)))).collect();
    assert_eq!(svg.split("<rect").skip(1).map(place).collect::<Vec<_>>(), expected);
}

#[test]
fn the_data_suggests_its_plots() {
    let stats = r#"grid = { a = [1, 2, 4] }
        [stats]
        square = "a * a"
        same = "7"
        list = "[a * i for i in range(5)]"
        pairs = "[(i, a * i) for i in range(5)]"
        value = "game([2 * a], [0])"
        heaps = "rows.table(heap, grundy)"
        kinds = "rows.tally(lost)"
        board = "rows.table(row=heap // 2, column=heap % 2, grundy)""#;
    let project = reported("r", &trivial("", stats));
    for (plot, words) in [
        ("square", "square by a"),
        ("list", "list by index"),
        ("pairs", "pairs[i][1] by pairs[i][0]"),
        ("value", "t = 4"),
        ("heaps.grundy", "grundy by heap"),
        ("kinds", "count by lost"),
        ("board.grundy", "grundy by row and column"),
    ] {
        has(&read(&project, &format!("plots/r/{plot}.svg")), &["<svg xmlns=", words]);
    }
    assert!(!project.path("report/plots/r/same.svg").exists());
}

#[test]
fn a_named_plot_is_drawn_as_asked_and_recomputes_nothing() {
    let project = reported("grid", MOORE);
    let plots = "[plot.lines]\nx = 'n'\ny = 'losing'\ncolour = 'k'\n[plot.map]\nx = 'n'\ny = 'k'\ncolour = 'settles'";
    project.spec("grid", &format!("{MOORE}{plots}"));
    assert_eq!(project.json(&["run"])[0]["cached"], 14);
    assert_eq!(project.rungs(&["report"]).exits(0).err, "");
    has(&read(&project, "plots/grid/lines.svg"), &["losing by n and k", "stroke-dasharray"]);
    has(&read(&project, "plots/grid/map.svg"), &["settles by k and n", "✗"]);
}

#[test]
fn any_choice_of_columns_draws_or_says_why_not() {
    let mut spec =
        trivial("", "grid = { a = [1, 2, 3], b = ['x', 'y'] }\n[stats]\nnothing = 'None if a > 0 else len(b)'\n");
    spec +=
        "huge = '9223372036854775807 - a'\nl = 'range(a)'\nv = 'star(a)'\nt = 'rows.table(heap, lost, where=a > 1)'\n";
    for (table, names) in
        [("", &["", "a", "b", "upto", "nothing", "huge", "l", "v"][..]), ("t", &["", "a", "heap", "lost"])]
    {
        for choice in 0..names.len().pow(3) {
            let [x, y, colour] = [0, 1, 2].map(|place| names[choice / names.len().pow(place) % names.len()]);
            spec += &format!("[plot.p{table}{choice}]\n");
            let given = [("table", table), ("x", x), ("y", y), ("colour", colour)].into_iter();
            spec.extend(given.filter(|key| !key.1.is_empty()).map(|(key, name)| format!("{key} = '{name}'\n")));
        }
    }
    let project = reported("r", &spec);
    let files: Vec<_> = fs::read_dir(project.path("report/plots/r")).unwrap().collect();
    assert!(files.len() > 500);
    for file in files {
        let svg = fs::read_to_string(file.unwrap().path()).unwrap();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
}

#[test]
fn the_ladder_holds_every_rung_and_the_open_forecasts() {
    let project = Project::new();
    let rest = |a| {
        format!(
            "grid = {{ a = [{a}] }}\nstats = {{ x = 'a' }}\npredict.p = {{ claim = 'Guess {a}', expect = 'x > 0' }}"
        )
    };
    for (a, (name, follows)) in
        [("z", "gone"), ("y", "z"), ("hen", "egg"), ("egg", "hen"), ("x", "y")].iter().enumerate()
    {
        project.spec(name, &trivial(&format!("follows = '{follows}'"), &rest(a)));
    }
    project.rungs(&["seal", "x"]).exits(0);
    project.rungs(&["run", "z", "y", "hen", "egg"]).exits(0);
    project.rungs(&["report"]).exits(0);
    let page = read(&project, "index.html");
    let steps: Vec<_> = page.split("<h3><a").skip(1).map(|step| attributes(step, "href")[0]).collect();
    assert_eq!(steps, ["z.html", "y.html", "x.html", "egg.html", "hen.html"]);
    let open = page.split("Open forecasts").nth(1).unwrap().split("Every prediction").next().unwrap();
    assert!(open.contains("Guess 4") && !open.contains("Guess 1"));
    has(&page, &["gone, which has no results", "sealed, not yet run"]);
}

#[test]
fn users_text_stays_text_and_every_link_leads_to_a_file() {
    let rest = "grid = { a = ['</svg><u>', \"\\u0001&\"] }\nstats = { x = 'len(a)' }\n\
                predict.p = { claim = '<u>', expect = 'a == \"<u>\"' }\nplot.'../../<u>' = { y = 'x' }";
    let spec = trivial("title = '<script>'\nabout = '`<u>`'\nfollows = '\"><u>'", rest);
    let project = Project::new();
    ["index", "Index", "a#b?%20 \"<u>", "javascript:x"].iter().for_each(|name| project.spec(name, &spec));
    project.rungs(&["run"]).exits(0);
    project.rungs(&["report"]).exits(0);
    let (mut seen, mut waiting) = (Vec::new(), vec!["index.html".to_owned()]);
    while let Some(file) = waiting.pop() {
        if !seen.contains(&file) {
            let text = read(&project, &file);
            assert!(
                !text.contains("<u>") && !text.contains("<script>") && !file.contains([':', '%', '?', ' ']),
                "{file}"
            );
            assert!(!(file.ends_with(".svg") && text.contains('\u{1}')));
            let links = attributes(&text, "href").into_iter().filter_map(|link| link.split('#').next());
            waiting.extend(links.filter(|link| !matches!(*link, "" | "data:,")).map(String::from));
            seen.push(file);
        }
    }
    assert_eq!(seen.iter().filter(|file| file.ends_with(".html")).count(), 5);
    has(&read(&project, "index.html"), &["&lt;script&gt;"]);
}

#[test]
fn diff_marks_what_changed() {
    let spec = |axis, x| trivial("", &format!("grid.a = {axis}\nstats.x = '{x}'\npredict.p.expect = 'x < 25'"));
    let project = Project::with("r", &spec("[1, 2]", "10 * a"));
    project.spec("same", &spec("[1]", "a"));
    project.rungs(&["run", "--results", "old"]).exits(0);
    project.spec("r", &spec("[1, 2, 3]", "10 * a * a"));
    project.rungs(&["run"]).exits(0);
    project.rungs(&["report", "--diff", "old"]).exits(0);
    has(&read(&project, "index.html"), &["1 rung changed, 0 new, 0 removed"]);
    has(&read(&project, "r.html"), &["data-was=\"20\">40<", "data-was=\"held\">broken<", "1 cell added", "Δ new"]);
    has(&read(&project, "same.html"), &["No results have changed"]);
    has(&project.rungs(&["report", "--diff", "nowhere"]).exits(2).err, &["nowhere"]);
}

#[test]
fn big_rungs_give_small_pages_that_say_what_is_left_out() {
    let noise: String = (1..6).map(|i| format!("x{i} = '(a * 7919 + b * 104729 + {i}) ** 2 % 1009'\n")).collect();
    let cells =
        format!("grid = {{ a = 'range(317)', b = 'range(317)' }}\npredict.p.expect = 'a + b < 632'\n[stats]\n{noise}");
    let project = Project::with("cells", &trivial("", &cells));
    let rows =
        "game = 'subtraction'\nparams = { subtract = [1, 2], upto = 999_999 }\nstats.t = 'rows.table(heap, grundy)'";
    project.spec("rows", rows);
    let long = format!("title = '{0}'\nabout = '{0}'", "\"".repeat(1 << 20));
    project.spec("text", &trivial(&long, "grid.a = 'range(5000)'\nstats.x = \"'&' * (500 + a % 2)\""));
    project.rungs(&["run"]).exits(0);
    project.rungs(&["report"]).exits(0);
    for (rung, words) in [("cells", "of 100,489 rows"), ("rows", "of 1,000,000 rows"), ("text", "of 5,000 rows")] {
        let page = read(&project, &format!("{rung}.html"));
        assert!(page.len() < 5_000_000);
        has(&page, &[words, "left out"]);
    }
    has(&read(&project, "cells.html"), &["<td class=\"broken\">", "Left out of this page for its size"]);
}

#[test]
fn only_its_own_files_are_replaced_or_removed() {
    let project = reported("grid", MOORE);
    let figure = read(&project, "plots/grid/losing.svg");
    let edited = figure.replace("losing", "lost");
    let theirs =
        [("notes.html", "mine"), ("plots/grid/for-the-paper.svg", &figure), ("plots/grid/losing.svg", &edited)];
    theirs.iter().for_each(|(file, text)| project.write(&format!("report/{file}"), text));
    has(&project.rungs(&["report"]).exits(2).err, &["losing.svg is in the way", "--out"]);

    fs::rename(project.path("results/grid"), project.path("results/moved")).unwrap();
    project.rungs(&["report"]).exits(0);
    theirs.iter().for_each(|(file, text)| assert_eq!(read(&project, file), *text));
    assert!(
        !project.path("report/grid.html").exists() && !project.path("report/plots/grid/parity.errors.svg").exists()
    );

    project.write("site/index.html", "my home page");
    project.rungs(&["report", "--out", "site"]).exits(2);
    assert_eq!(fs::read_dir(project.path("site")).unwrap().count(), 1);
}

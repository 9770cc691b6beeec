//! The manual's examples run, and say what the product says.

mod common;

use std::fs;
use std::path::Path;

use common::Project;

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Each page's first spec is `sweeps/parity.toml`. Each line shown under a command must be a line of its output.
#[test]
fn examples_run_as_shown() {
    for page in ["README.md", "docs/specs.md"].map(read) {
        let project = Project::with("parity", blocks(&page, "toml")[0]);
        for example in blocks(&page, "console").iter().flat_map(|block| block.split("$ rungs ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap();
            let arguments = shlex::split(command).unwrap();
            let ran = project.rungs(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
            for line in shown.lines().filter(|line| line.trim() != "...") {
                assert!(ran.out.lines().any(|printed| printed.trim_end() == line), "`{line}` is not in\n{}", ran.out);
            }
        }
        project.rungs(&["run"]).exits(0);
    }
}

/// The commands that pages give without their output, in a project that has the history that they name.
#[test]
fn commands_without_output_run() {
    let project = Project::with("plots", blocks(&read("docs/report.md"), "toml")[0]);
    project.spec("moore-families", &read("sweeps/moore-families.toml"));
    project.rungs(&["run"]).exits(0);
    project.rungs(&["run", "--results", "other/results"]).exits(0);
    for tag in ["v0", "v1", "v2", "v3"] {
        project.write("version", tag);
        project.commit();
        project.git(&["tag", tag]);
    }
    for page in ["docs/report.md", "docs/results.md"].map(read) {
        for line in blocks(&page, "sh").iter().flat_map(|block| block.lines()) {
            let words = shlex::split(&line.replace("../other", "other")).unwrap();
            project.rungs(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
        }
    }
    assert!(["share", "values"].iter().all(|plot| project.path(&format!("site/plots/plots/{plot}.svg")).exists()));
}

#[test]
fn the_ladder_page_has_every_rung_and_says_which_predictions_broke() {
    let page = read("docs/ladder.md");
    let results = Path::new(env!("CARGO_MANIFEST_DIR")).join("results");
    for folder in fs::read_dir(&results).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let rung = folder.file_name().unwrap().to_str().unwrap();
        let row = page
            .lines()
            .find(|line| line.starts_with(&format!("| `{rung}` |")))
            .unwrap_or_else(|| panic!("{rung} is missing"));
        if !folder.join("predictions.parquet").exists() {
            continue;
        }
        let verdicts = Project::new().json(&["show", rung, "predictions", "--results", results.to_str().unwrap()]);
        let mut broken: Vec<&str> = verdicts
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["held"] == false)
            .map(|row| row["prediction"].as_str().unwrap())
            .collect();
        broken.dedup();
        let listed: Vec<&str> =
            row.trim_end_matches('|').rsplit(" | ").next().unwrap().split('`').skip(1).step_by(2).collect();
        assert_eq!(listed, broken, "{rung}");
    }
}

#[test]
fn imports_point_one_way() {
    fn sources(path: &Path) -> Vec<String> {
        match fs::read_dir(path) {
            Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).into_iter().collect(),
        }
    }
    let page = read("docs/architecture.md");
    let modules: Vec<&str> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    for (place, module) in modules.iter().enumerate() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module);
        let text = [sources(&path), sources(&path.with_extension("rs"))].concat().concat();
        assert!(!text.is_empty(), "there is no module {module}");
        for later in &modules[place + 1..] {
            assert!(
                !text.contains(&format!("crate::{later}::")) && !text.contains(&format!("crate::{later};")),
                "{module} imports {later}"
            );
        }
    }
}

//! `new`, `schema` and `completions`: what a newcomer meets first.

mod common;

use std::fs;

use common::Project;
use serde_json::json;

fn games(project: &Project) -> Vec<String> {
    serde_json::from_value(project.rungs(&["schema"]).exits(0).json()["properties"]["game"]["enum"].take()).unwrap()
}

fn spec(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(&format!("sweeps/{name}.toml"))).unwrap()
}

#[test]
fn every_game_starts_a_short_commented_rung_that_runs() {
    let project = Project::new();
    let games = games(&project);
    assert!(games.len() >= 10);
    for game in &games {
        project.rungs(&["new", game, "--game", game]).exits(0);
        let text = spec(&project, game);
        assert!(text.contains("# ") && text.lines().count() < 30, "{text}");
    }
    assert_eq!(project.json(&["run"]).as_array().unwrap().len(), games.len());
}

#[test]
fn the_first_rung_makes_a_project() {
    let project = Project::new();
    fs::remove_dir(project.path("sweeps")).unwrap();
    assert!(project.rungs(&["new", "première.toml", "--game", "moore"]).exits(0).out.contains("rungs run première"));
    project.rungs(&["run", "première"]).exits(0);
    assert!(project.path("results/première/cells.parquet").is_file());
}

#[test]
fn new_overwrites_nothing_and_stays_in_sweeps() {
    let project = Project::with("mine", "notes");
    project.write("sweeps/open/later.toml", "notes");
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("sweeps/link.toml")).unwrap();
    for name in ["mine", "later", "link"] {
        assert!(project.rungs(&["new", name, "--game", "moore"]).exits(2).err.contains("already exists"));
    }
    for name in ["../out", "a/b", "", ".hidden"] {
        assert!(project.rungs(&["new", name, "--game", "moore"]).exits(2).err.contains("cannot name a rung"));
    }
    assert_eq!(spec(&project, "mine"), "notes");
    assert!(!project.path("elsewhere").exists());
    assert!(project.rungs(&["new", "x", "--game", "moor"]).exits(2).err.contains("moore"));
    assert!(project.rungs(&["new", "x"]).exits(2).err.contains("--game"));
    assert!(!project.path("sweeps/x.toml").exists());
}

#[test]
fn from_copies_the_rung_below_and_follows_it() {
    let below = "title = 'Old' # stale\nabout = \"\"\"\nfollows = 'a trap'\n\"\"\"\nfollows = 'older'\ngame = 'subtraction'\n\
                 [params]\nupto = 9 # kept\nsubtract = [1, 2]\n[stats]\ntitle = 'rows.count()'\n";
    let project = Project::with("below", below);
    project.rungs(&["new", "above", "--from", "below"]).exits(0);
    project.rungs(&["new", "top", "--from", "sweeps/above.toml"]).exits(0);
    project.rungs(&["new", "aside", "--from", "below", "--game", "octal"]).exits(0);
    for (name, follows, game) in
        [("above", "below", "subtraction"), ("top", "above", "subtraction"), ("aside", "below", "octal")]
    {
        let table: toml::Table = spec(&project, name).parse().unwrap();
        let heading = ["title", "follows", "game", "about"].map(|key| table.get(key).and_then(toml::Value::as_str));
        assert_eq!(heading, [Some(name), Some(follows), Some(game), None]);
    }
    let top = spec(&project, "top");
    assert!(top.contains("upto = 9 # kept") && !top.contains("rungs run above"), "{top}");
    assert_eq!(project.json(&["run", "top"])[0]["rows"][0]["title"], 10);
    assert!(project.rungs(&["new", "x", "--from", "belwo"]).exits(2).err.contains("below"));
}

#[test]
fn the_schema_follows_the_declarations() {
    let schema = Project::new().rungs(&["schema"]).exits(0).json();
    assert_eq!(schema["required"], json!(["game", "stats"]));
    assert_eq!(schema["properties"]["predict"]["additionalProperties"]["required"], json!(["expect"]));
    assert_eq!(schema["properties"]["cases"]["type"], "array");
    let moore = &schema["allOf"][0];
    assert_eq!(moore["if"]["properties"]["game"]["const"], "moore");
    assert_eq!(moore["then"]["properties"]["params"]["properties"]["play"]["enum"], json!(["normal", "misere"]));
}

#[test]
fn completions_know_commands_and_options() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = project.rungs(&["completions", shell]).exits(0).out;
        assert!(["report", "timeout", "domineering"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

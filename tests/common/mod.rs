//! A scratch project, driven through the real binary.

// Each test crate uses its own part of this.
#![allow(dead_code)]

pub mod running;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// A temporary folder with an empty `sweeps/`.
pub struct Project(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), out, err }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

/// Gives `is_there`, and says so if this test must pass without running for want of something.
pub fn is_at_hand(is_there: bool, need: &str) -> bool {
    if !is_there {
        // The harness hides what `eprintln!` says in a test that passes.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::stderr().write_all(format!("\nDID NOT RUN {test}: it needs {need}\n").as_bytes()).unwrap();
    }
    is_there
}

/// Gives git an author, and hides the user's own settings from it.
pub fn with_plain_git(command: &mut Command) -> &mut Command {
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.org");
    }
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1")
}

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("sweeps")).unwrap();
        project
    }

    /// A project with one spec, `sweeps/NAME.toml`.
    pub fn with(name: &str, spec: &str) -> Self {
        let project = Self::new();
        project.spec(name, spec);
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn spec(&self, name: &str, spec: &str) {
        self.write(&format!("sweeps/{name}.toml"), spec);
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
        command.args(args).current_dir(self.root());
        command
    }

    /// The same, after a line of shell, such as a `ulimit`.
    pub fn after(&self, line: &str, args: &[&str]) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{line}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_rungs")]);
        command.args(args).current_dir(self.root());
        command
    }

    pub fn rungs(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs a command that must succeed, with `--format json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.rungs(&[args, &["--format", "json"]].concat()).exits(0).json()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Runs git, which must succeed, and gives what it prints.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Ran::of(with_plain_git(Command::new("git").args(args).current_dir(self.root()))).exits(0).out
    }

    /// Commits every file, in a new repository if there is none.
    pub fn commit(&self) {
        if !self.path(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Save"]);
    }

    /// A git clone, which has no cache.
    pub fn cloned(&self) -> Self {
        let clone = Self(tempfile::tempdir().unwrap());
        clone.git(&["clone", "-q", self.root().to_str().unwrap(), "."]);
        clone
    }

    /// The bytes of each of a rung's result files but the ledger, by name.
    pub fn result_bytes(&self, rung: &str) -> Vec<(String, Vec<u8>)> {
        let folder = self.path("results").join(rung);
        let entries = [folder.clone(), folder.join("tables")]
            .into_iter()
            .filter_map(|folder| fs::read_dir(folder).ok())
            .flatten();
        let files =
            entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file() && !path.ends_with("ledger.jsonl"));
        let mut files: Vec<_> = files
            .map(|path| (path.strip_prefix(&folder).unwrap().display().to_string(), fs::read(path).unwrap()))
            .collect();
        files.sort();
        files
    }
}

//! Kills, interrupts, other runs, bad disks and damaged files lose nothing and change no number.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use common::{Project, Ran, running};

const OLD: &str = r#"
game = "subtraction"
params.subtract = [1, 3, 4]
grid.upto = [5, 6]
stats.heaps = "rows.table(heap, grundy)"
stats.gone = "rows.tally(lost)"
predict.some.expect = "len(heaps) > 0"
"#;

/// It has one more cell, loses one table, gains another, and seals a prediction.
const NEW: &str = r#"
game = "subtraction"
params.subtract = [1, 3, 4]
grid.upto = [5, 6, 9]
stats.heaps = "rows.table(heap, grundy)"
stats.added = "rows.tally(grundy)"
predict.some.expect = "len(heaps) > 0"
predict.few.expect = "len(heaps) < 9"
"#;

const LEDGER: &str = "results/r/ledger.jsonl";

/// Three quick cells, then one that computes `work` for ever.
fn endless(work: &str) -> Project {
    let spec = format!(
        "game = 'values'\ngrid.n = [1, 2, 3, 1_000_000]\nrules.positions = '[n]'\nstats.s = 'rows.sum({work})'"
    );
    Project::with("r", &spec)
}

fn cached(project: &Project) -> u64 {
    project.json(&["plan"])[0]["cached"].as_u64().unwrap()
}

fn ran(spec: &str) -> Project {
    let project = Project::with("r", spec);
    project.rungs(&["run"]).exits(0);
    project
}

/// Every file under a folder, by its path from there.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let under = |entry: fs::DirEntry| match fs::read(entry.path()) {
        Ok(bytes) => vec![(entry.file_name().into(), bytes)],
        Err(_) => files(&entry.path())
            .into_iter()
            .map(|(path, bytes)| (Path::new(&entry.file_name()).join(path), bytes))
            .collect(),
    };
    fs::read_dir(folder).unwrap().flatten().flat_map(under).collect()
}

fn copy(project: &Project) -> Project {
    let copy = Project::new();
    files(project.root()).iter().for_each(|(path, bytes)| copy.write(path.to_str().unwrap(), bytes));
    copy
}

/// A copy of `old` whose spec is `NEW`.
fn edited(old: &Project) -> Project {
    let project = copy(old);
    project.spec("r", NEW);
    project
}

fn ledger(project: &Project, rung: &str) -> Vec<serde_json::Value> {
    let text = fs::read_to_string(project.path(&format!("results/{rung}/ledger.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn seals(project: &Project, rung: &str) -> usize {
    ledger(project, rung).iter().filter(|line| line["event"] == "seal").count()
}

fn shown(project: &Project) -> String {
    project.rungs(&["show", "r", "heaps", "--format", "csv"]).exits(0).out
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_results_or_the_new() {
    let old = ran(OLD);
    let new = edited(&old);
    new.rungs(&["run"]).exits(0);
    let versions = [&old, &new].map(|project| (shown(project), project.result_bytes("r")));
    let mut rng = fastrand::Rng::with_seed(9);
    // It follows the length of a run, however busy the machine is: about one run in ten ends before its kill.
    let mut span = Duration::from_millis(50);
    let mut found = [0, 0];
    for _ in 0..100 {
        let project = edited(&old);
        let mut child = running::start(&mut project.command(&["run"]));
        std::thread::sleep(span.mul_f64(rng.f64().sqrt()));
        child.kill().unwrap();
        span = span.mul_f64(if child.wait().unwrap().success() { 0.7 } else { 1.04 });

        for file in project.result_bytes("r") {
            assert!(versions.iter().any(|version| version.1.contains(&file)), "{} is not whole", file.0);
        }
        assert!(ledger(&project, "r").starts_with(&ledger(&old, "r")));
        let seen = (shown(&project), project.result_bytes("r"));
        found[versions.iter().position(|version| *version == seen).expect("a mix of old and new")] += 1;
        let began = Instant::now();
        project.rungs(&["run"]).exits(0);
        span = span.max(began.elapsed() / 2);
        assert!(project.result_bytes("r") == versions[1].1);
        assert_eq!(seals(&project, "r"), 2);
    }
    assert!(found[0] > 0 && found[1] > 0, "the kills missed the run: {found:?}");
}

#[test]
fn finished_cells_reach_the_disk_while_a_big_one_runs() {
    let project = endless("sum(i % 7 for i in range(p ** 3))");
    let mut child = running::start(&mut project.command(&["run"]));
    running::until(|| cached(&project) == 3);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(project.json(&["run", "--set", "n=[1, 2, 3]"])[0]["cached"], 3);
}

#[test]
fn a_signal_stops_a_big_cell_and_keeps_the_finished_ones() {
    // The second is one comparison of 10^12 numbers, which never looks up from its work.
    let works = ["sum(i % 7 for i in range(p ** 3))", "[[0] * p] * p == [[p - p] * p] * p"];
    for (work, signal) in works.into_iter().zip([libc::SIGTERM, libc::SIGINT]) {
        let project = endless(work);
        let child = running::start(&mut project.command(&["run"]));
        running::until(|| cached(&project) == 3);
        running::signal(&child, signal);
        assert_eq!(running::finish(child).exits(130).err, "interrupted; finished cells are kept\n");
        assert_eq!(cached(&project), 3);
        assert!(project.result_bytes("r").is_empty());
    }
}

#[test]
fn under_nohup_a_run_outlives_its_terminal() {
    let project = endless("sum(i % 7 for i in range(p ** 3))");
    let child = running::start(&mut project.after("trap '' HUP", &["run", "--timeout", "4s"]));
    running::until(|| cached(&project) == 3);
    running::signal(&child, libc::SIGHUP);
    assert!(running::finish(child).exits(1).err.contains("time limit"));
}

#[test]
fn runs_at_once_all_succeed_and_lose_no_ledger_line() {
    let alone = ran(NEW);
    let project = Project::with("r", NEW);
    project.spec("other", &OLD.replace("[1, 3, 4]", "[2, 5]").replace("> 0", "> 1"));
    let commands: [&[&str]; 5] = [&["run", "r"], &["run", "other"], &["run", "r"], &["run"], &["seal", "other"]];
    for child in commands.map(|args| running::start(&mut project.command(args))) {
        running::finish(child).exits(0);
    }
    assert!(project.result_bytes("r") == alone.result_bytes("r"));
    // What had been looked at by the time of a seal depends on which run came first.
    let lines = |project| ledger(project, "r").iter().filter(|line| line["event"] != "looked").count();
    assert_eq!((lines(&project), seals(&project, "other")), (lines(&alone), 1));
}

#[test]
fn runs_with_caches_of_their_own_share_one_ledger() {
    let project = Project::with("r", NEW);
    for child in ["a", "b", "c", "d"].map(|cache| running::start(&mut project.command(&["run", "--cache", cache]))) {
        running::finish(child).exits(0);
    }
    assert_eq!(seals(&project, "r"), 2);
    assert!(project.result_bytes("r") == ran(NEW).result_bytes("r"));
}

#[test]
fn a_second_run_says_that_it_waits_and_goes_on_when_the_first_dies() {
    let project = endless("sum(i % 7 for i in range(p ** 3))");
    let mut first = running::start(&mut project.command(&["run"]));
    running::until(|| cached(&project) == 3);
    let mut second = running::start(&mut project.command(&["run", "--set", "n=4"]));
    assert!(running::first_remark(&mut second).contains("waiting for another run"));
    first.kill().unwrap();
    first.wait().unwrap();
    running::finish(second).exits(0);
}

/// A limit on the size of files fails a write part of the way through, as a full disk does.
#[test]
fn every_staged_file_is_synced_before_it_replaces_results() {
    let project = edited(&ran(OLD));
    project.rungs(&["seal"]).exits(0);
    let mut traced = Command::new("strace");
    traced.args(["-f", "-y", "-e", "trace=write,fdatasync", "-o", "trace", env!("CARGO_BIN_EXE_rungs"), "run"]);
    if !traced.current_dir(project.root()).output().is_ok_and(|ran| ran.status.success()) {
        return std::io::Write::write_all(&mut std::io::stderr(), b"\nDID NOT RUN: it needs strace\n").unwrap();
    }
    let trace = project.read("trace");
    let count = |call| trace.lines().filter(|line| line.contains(call) && line.contains(".rungs-staged/")).count();
    assert!(count("write(") > 4 && count("fdatasync(") == count("write("), "{trace}");
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let (old, spec) = (ran(OLD), NEW.replace("rows.tally(grundy)", "[(i * i * 7919) % 1000003 for i in range(20000)]"));
    let (new, mut failures) = (copy(&old), Vec::new());
    new.spec("r", &spec);
    new.rungs(&["run"]).exits(0);
    for (blocks, is_cached) in [(0, false), (1, false), (8, false), (40, false), (8, true), (40, true)] {
        let project = copy(&old);
        project.spec("r", &spec);
        if is_cached {
            project.rungs(&["seal"]).exits(0);
            fs::copy(new.path(".rungs/entries.sqlite"), project.path(".rungs/entries.sqlite")).unwrap();
        }
        failures.push(Ran::of(&mut project.after(&format!("ulimit -f {blocks}"), &["run"])).exits(2).err);
        assert!(project.result_bytes("r") == old.result_bytes("r"));
        assert_eq!(shown(&project), shown(&old));
        project.rungs(&["run"]).exits(0);
        project.rungs(&["verify"]).exits(0);
    }
    for file in ["ledger.jsonl", "entries.sqlite", "cells.parquet"] {
        assert!(failures.iter().any(|message| message.contains(file)), "{file}: {failures:?}");
    }
}

/// Makes root heed permissions, as everyone else does.
fn without_privilege(command: &mut Command) -> &mut Command {
    let give_up = || {
        #[cfg(target_os = "linux")]
        // SAFETY: it takes only numbers. 1 is CAP_DAC_OVERRIDE; a user who lacks it gets an error of no account.
        unsafe {
            libc::prctl(libc::PR_CAPBSET_DROP, 1);
        }
        Ok(())
    };
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(give_up) }
}

#[test]
fn a_read_only_folder_is_named_and_loses_nothing() {
    let old = ran(OLD);
    for folder in ["results/r", "results/r/tables", ".rungs"] {
        let project = edited(&old);
        let set_mode = |mode| fs::set_permissions(project.path(folder), fs::Permissions::from_mode(mode)).unwrap();
        let rungs = |args| Ran::of(without_privilege(&mut project.command(args)));
        set_mode(0o555);
        let (refused, show) = (rungs(&["run"]), rungs(&["show", "r", "heaps", "--format", "csv"]));
        set_mode(0o755);
        assert!(refused.exits(2).err.contains(folder));
        assert!(show.exits(0).out.starts_with(&shown(&old)));
        project.rungs(&["run"]).exits(0);
        project.rungs(&["verify"]).exits(0);
    }
}

#[test]
fn a_damaged_cache_is_computed_again() {
    let (sound, mut rng, mut warned) = (ran(NEW), fastrand::Rng::with_seed(4), 0);
    for round in 0..40 {
        let (project, file) = (copy(&sound), [".rungs/entries.sqlite", ".rungs/looked.sqlite"][round % 5 / 4]);
        let mut bytes = fs::read(project.path(file)).unwrap();
        let used: Vec<usize> = (0..bytes.len()).filter(|&place| bytes[place] != 0).collect();
        let place = rng.choice(used).unwrap();
        if round % 4 == 0 {
            bytes.truncate(place);
        } else {
            bytes[place] ^= 1 << rng.u8(0..8);
        }
        project.write(file, bytes);
        // Stored results would hide a wrong number by refusing it.
        for (file, _) in sound.result_bytes("r").iter().filter(|file| file.0 != ".gitattributes") {
            fs::remove_file(project.path("results/r").join(file)).unwrap();
        }
        warned += usize::from(project.rungs(&["run"]).exits(0).err.contains("is damaged"));
        assert!(project.result_bytes("r") == sound.result_bytes("r"), "{file} at {place}");
    }
    assert!(warned > 10, "{warned}");
}

#[test]
fn a_cache_whose_header_forbids_writing_is_replaced() {
    for file in [".rungs/entries.sqlite", ".rungs/looked.sqlite"] {
        let project = edited(&ran(OLD));
        let mut bytes = fs::read(project.path(file)).unwrap();
        bytes[18] ^= 4;
        project.write(file, bytes);
        assert!(project.rungs(&["run"]).exits(0).err.contains("is damaged"), "{file}");
        assert!(!project.rungs(&["run"]).exits(0).err.contains("is damaged"));
        assert_eq!(cached(&project), 3);
        project.rungs(&["verify"]).exits(0);
    }
}

#[test]
fn a_cache_that_is_read_only_is_not_taken_for_damaged() {
    let (project, file) = (edited(&ran(OLD)), ".rungs/looked.sqlite");
    let before = fs::read(project.path(file)).unwrap();
    fs::set_permissions(project.path(file), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(Ran::of(without_privilege(&mut project.command(&["run"]))).exits(2).err.contains(file));
    assert!(fs::read(project.path(file)).unwrap() == before);
}

#[test]
fn clocks_locales_and_moves_change_nothing() {
    let first = ran(NEW);
    // To a clock that has been set back, every date and every file lies in the future.
    let moved = copy(&first);
    let year = ledger(&first, "r").iter().find_map(|line| Some(line["date"].as_str()?[..5].to_owned())).unwrap();
    moved.write(LEDGER, fs::read_to_string(first.path(LEDGER)).unwrap().replace(&format!("\"{year}"), "\"2999-"));
    for file in files(moved.root()).keys() {
        let future = SystemTime::now() + Duration::from_secs(1 << 30);
        fs::File::open(moved.root().join(file)).unwrap().set_modified(future).unwrap();
    }
    let abroad = |project: &Project| {
        let mut command = project.command(&["run", "--format", "json"]);
        Ran::of(command.env("TZ", "Pacific/Kiritimati").env("LC_ALL", "tr_TR.UTF-8")).exits(0).json()
    };
    let before = files(&moved.path("results"));
    assert_eq!(abroad(&moved)[0]["cached"], 3);
    assert!(files(&moved.path("results")) == before);

    moved.spec("r", &NEW.replace("[5, 6, 9]", "[5, 6, 9, 10]"));
    assert_eq!(abroad(&moved)[0]["cached"], 3);
    assert!(moved.rungs(&["show", "r", "predictions", "--format", "csv"]).exits(0).out.contains("forecast"));
    let fresh = Project::with("r", NEW);
    abroad(&fresh);
    assert!(fresh.result_bytes("r") == first.result_bytes("r"));
}

#[test]
fn a_forecast_stays_one_when_the_clock_is_set_back() {
    if !common::is_at_hand(Command::new("faketime").arg("--version").output().is_ok(), "faketime") {
        return;
    }
    let [project, steady] = [(); 2].map(|()| Project::with("r", NEW));
    [&project, &steady].iter().for_each(|project| drop(project.rungs(&["seal"]).exits(0)));
    steady.rungs(&["run"]).exits(0);
    for (clock, cached) in [("-10y", 0), ("-20y", 3)] {
        let mut command = Command::new("faketime");
        command.args(["--exclude-monotonic", "-f", clock, env!("CARGO_BIN_EXE_rungs"), "run", "--format", "json"]);
        assert_eq!(Ran::of(command.current_dir(project.root())).exits(0).json()[0]["cached"], cached);
        assert!(project.result_bytes("r") == steady.result_bytes("r"));
    }
    let lines = ledger(&project, "r");
    let date = |event: &str| lines.iter().find(|line| line["event"] == event).unwrap()["date"].as_str().unwrap();
    assert!(date("score") < date("seal"));
    assert!(project.rungs(&["show", "r"]).exits(0).out.contains("forecast"));
}

#[test]
fn a_file_in_the_place_of_the_cache_is_never_lost() {
    for name in ["mine/entries.sqlite", "mine/looked.sqlite"] {
        let project = Project::with("r", NEW);
        project.write(name, "");
        rusqlite::Connection::open(project.path(name)).unwrap().execute_batch("CREATE TABLE blocks (x)").unwrap();
        let before = fs::read(project.path(name)).unwrap();
        assert!(project.rungs(&["run", "--cache", "mine"]).exits(2).err.contains("did not write"));
        project.rungs(&["cache", "prune", "--all", "--cache", "mine"]);
        assert!(fs::read(project.path(name)).unwrap() == before);

        project.write(name, "notes, and no database");
        assert!(project.rungs(&["run", "--cache", "mine"]).exits(0).err.contains("moved to"));
        assert_eq!(project.read(&name.replace("sqlite", "damaged-1")), "notes, and no database");
    }
}

#[test]
fn a_reader_that_goes_away_changes_neither_the_results_nor_the_exit_status() {
    let project = Project::with("r", NEW);
    project.spec("s", OLD);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Ran::of(project.command(&["run", "--strict"]).stdout(writer)).exits(1);
    project.rungs(&["verify"]).exits(0);
}

#[test]
fn files_that_rungs_did_not_write_are_left_alone() {
    let old = ran(OLD);
    let project = edited(&old);
    let others = ["results/notes.md", "results/r/plot.py", "results/r/tables/mine.parquet", ".rungs/notes"];
    others.iter().for_each(|file| project.write(file, "mine"));
    project.rungs(&["run", "--accept"]).exits(0);
    project.rungs(&["cache", "prune", "--all"]).exits(0);
    assert!(others.iter().all(|file| fs::read(project.path(file)).unwrap() == b"mine"));
    assert!(!project.path("results/r/tables/gone.parquet").exists());

    let in_the_way = ["cells.parquet", "manifest.json", "ledger.jsonl"].map(|file| (Project::with("r", NEW), file));
    for (project, file) in in_the_way.into_iter().chain([(edited(&old), "tables/added.parquet")]) {
        project.write(&format!("results/r/{file}"), "mine");
        assert!(project.rungs(&["run", "--accept"]).exits(2).err.contains(file));
        assert_eq!(fs::read(project.path("results/r").join(file)).unwrap(), b"mine");
    }
}

#[test]
fn two_specs_of_one_stem_do_not_share_a_folder() {
    let project = ran(OLD);
    project.write("sweeps/open/r.toml", NEW);
    let before = files(&project.path("results"));
    assert!(project.rungs(&["run", "sweeps/open/r.toml"]).exits(2).err.contains("rename one"));
    assert!(project.rungs(&["run", "sweeps/r.toml", "sweeps/open/r.toml"]).exits(2).err.contains("rename one"));
    assert!(files(&project.path("results")) == before);
}

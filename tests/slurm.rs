//! `run --on slurm` against a real cluster: `.ci/slurm-local.sh cargo test --release --test slurm`.

mod common;

use std::process::{Child, Command, Stdio};

use common::{Project, Ran, running};

/// Eight solves, with a table, a statistic that reads another, a cell that fails and a broken prediction.
const SPEC: &str = r#"
game = "moore"
[grid]
n = [2, 3, 4, 5]
k = "range(1, n)"
cap = [3, 4]
[stats]
losing = "rows.count(where=lost)"
share = "losing / rows.count()"
values = "rows.tally(grundy)"
small = "rows.all(grundy < 4)"
odd = "1 // (n - 5)"
[predict.small]
expect = "small"
"#;

/// Two cells, of which the second takes a few seconds, optimised or not.
const SLOW: &str = r#"
game = "values"
[grid]
n = [10, 2_000_000_000]
[rules]
positions = "[n]"
[stats]
total = "rows.sum(sum(p % i for i in range(1, p)))"
"#;

fn has_cluster() -> bool {
    let ping = std::env::var_os("SLURM_CONF").and_then(|_| Command::new("scontrol").arg("ping").output().ok());
    common::is_at_hand(ping.is_some_and(|ping| ping.status.success()), "Slurm; see .ci/slurm-local.sh")
}

fn slurm(program: &str, args: &[&str]) -> String {
    Ran::of(Command::new(program).args(args)).exits(0).out
}

/// A line for each task of a rung. Every test has a rung of its own name.
fn tasks(rung: &str, states: &str, format: &str) -> Vec<String> {
    let options = [format!("--name=rungs-{rung}"), format!("--states={states}"), format!("--format={format}")];
    let listing = slurm("squeue", &["--noheader", "--array", &options[0], &options[1], &options[2]]);
    listing.lines().map(String::from).collect()
}

fn start(project: &Project, args: &[&str]) -> Child {
    running::start(&mut project.command(&[&["run", "--on", "slurm"], args].concat()))
}

fn run(project: &Project, args: &[&str]) -> Ran {
    running::finish(start(project, args))
}

#[track_caller]
fn assert_as_local(project: &Project, rung: &str, spec: &str) {
    let local = Project::with(rung, spec);
    local.rungs(&["run"]);
    assert!(!local.result_bytes(rung).is_empty());
    assert!(project.result_bytes(rung) == local.result_bytes(rung), "the bytes differ from a local run's");
}

/// Waits until the quick cell of `SLOW` is cached and the slow one runs, and gives the task of that one.
fn slow_task(project: &Project, rung: &str) -> String {
    running::until(|| project.json(&["plan"])[0]["cached"] == 1);
    running::until(|| tasks(rung, "RUNNING", "%i").len() == 1);
    tasks(rung, "RUNNING", "%i").remove(0)
}

#[test]
fn small_cells_share_a_task_and_give_the_bytes_of_a_local_run() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("same", SPEC);
    assert!(run(&project, &[]).exits(1).err.contains("`odd` failed"));
    assert_as_local(&project, "same", SPEC);
    assert_eq!(tasks("same", "all", "%m"), ["256M"]);
    assert!(!project.path(".rungs/slurm").exists());

    let grown = SPEC.replace("1 // (n - 5)", "losing + 1");
    project.spec("same", &grown);
    run(&project, &["--sbatch=--mem-per-cpu=300M"]).exits(0);
    assert_eq!(project.rungs(&["verify"]).exits(0).out.trim(), "same: agrees");
    assert!(run(&project, &[]).exits(0).out.contains("0 computed"));
    assert_eq!(tasks("same", "all", "%i").len(), 2);
}

#[test]
fn more_tasks_than_an_array_holds_go_in_several() {
    if !has_cluster() {
        return;
    }
    let config = slurm("scontrol", &["show", "config"]);
    let size = config.lines().find_map(|line| line.strip_prefix("MaxArraySize")).unwrap();
    let count = 2 * size.trim_start_matches([' ', '=']).parse::<usize>().unwrap() + 1;
    let spec = "game = 'subtraction'\nparams.subtract = [1, 3]\ngrid.upto = [5]\nstats.lost = 'rows.count(where=lost)'";
    let (project, set) = (Project::with("many", spec), format!("upto=range({count})"));
    let ran = run(&project, &["--tasks", &count.to_string(), "--set", &set, "--format", "json"]).exits(0);
    assert_eq!(ran.json(), Project::with("many", spec).json(&["run", "--set", &set]));
    let mut arrays = tasks("many", "all", "%F");
    assert_eq!(arrays.len(), count);
    arrays.sort();
    arrays.dedup();
    assert_eq!(arrays.len(), 3);
}

#[test]
fn odd_paths_and_names_stay_text() {
    if !has_cluster() {
        return;
    }
    let (rung, folder) = ("it's a \"$HOME\" rung", "a b/it's \"é\" $x `y` 100%a;\\\nz");
    let project = Project::with(rung, SPEC);
    project.write(&format!("{folder}/note"), "");
    let program = project.path(folder).join("run gs");
    Ran::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_rungs")).arg(&program)).exits(0);
    let mut command = Command::new(program);
    command.args(["run", "--on", "slurm", "--cache", folder, "--sbatch=--comment=a 'b' c", "--sbatch=--job-name=mine"]);
    let ran = Ran::of(command.env("SQUEUE_PARTITION", "other").current_dir(project.root())).exits(1);
    assert!(!ran.err.contains("ended without"), "{ran:?}");
    assert_as_local(&project, rung, SPEC);
    assert_eq!(slurm("squeue", &["--noheader", "--states=all", "--name=mine", "--format=%k"]).trim(), "a 'b' c");
}

#[test]
fn a_task_cancelled_midway_is_submitted_again_and_its_log_is_shown() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("cancelled", SLOW);
    let child = start(&project, &[]);
    slurm("scancel", &[&slow_task(&project, "cancelled")]);
    let ran = running::finish(child).exits(0);
    assert!(ran.err.contains("(CANCELLED) ended without all its answers; its log ends:\n  started on "), "{ran:?}");
    assert_eq!(tasks("cancelled", "all", "%i").len(), 3);
    assert_as_local(&project, "cancelled", SLOW);
}

#[test]
fn a_task_is_given_up_after_three_losses() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("lost", SPEC);
    let child = start(&project, &["--sbatch=--hold"]);
    for _ in 0..3 {
        running::until(|| !tasks("lost", "PENDING", "%F").is_empty());
        slurm("scancel", &["--name=rungs-lost"]);
    }
    assert!(running::finish(child).exits(1).err.contains("its Slurm task was lost 3 times"));
    assert_eq!(tasks("lost", "all", "%i").len(), 3);
}

#[test]
fn a_task_that_gave_answers_is_no_loss_to_its_other_cells() {
    if !has_cluster() {
        return;
    }
    // Each cell is answered after a second, with a timeout.
    let project = Project::with("preempted", &SLOW.replace("[10, 2_000_000_000]", "'range(10**13, 10**13 + 10)'"));
    let child = start(&project, &["--tasks=1", "--timeout=1s"]);
    for array in 0..3 {
        running::until(|| tasks("preempted", "all", "%i").len() > array);
        let folder = std::fs::read_dir(project.path(".rungs/slurm")).unwrap().next().unwrap().unwrap().path();
        let size = || folder.join(format!("{array}-0.task")).metadata().unwrap().len();
        // A record's header is written ahead of its body.
        let with_header = size() + 24;
        running::until(|| size() > with_header);
        slurm("scancel", &["--name=rungs-preempted"]);
    }
    running::finish(child).exits(1);
    assert_eq!(tasks("preempted", "all", "%i").len(), 4);
    assert!(!project.json(&["show", "preempted"]).to_string().contains("was lost"));
}

#[test]
fn what_a_killed_runs_tasks_finished_is_kept_under_another_plan_or_limit() {
    if !has_cluster() {
        return;
    }
    let sound = SPEC.replace("1 // (n - 5)", "n");
    let grown = sound.replace("[3, 4]", "[2, 3, 4]");
    for (rung, spec, option) in [("grown", &grown, "--tasks=1"), ("limited", &sound, "--memory=1G")] {
        let project = Project::with(rung, &sound);
        let mut child = start(&project, &["--tasks=1", "--sbatch=--hold"]);
        running::until(|| !tasks(rung, "PENDING", "%i").is_empty());
        child.kill().unwrap();
        child.wait().unwrap();
        slurm("scontrol", &["release", &tasks(rung, "PENDING", "%i")[0]]);
        running::until(|| tasks(rung, "COMPLETED", "%i").len() == 1);

        project.spec(rung, spec);
        assert_eq!(run(&project, &[option, "--format=json"]).exits(0).json()[0]["cached"], 20);
        project.rungs(&["verify"]).exits(0);
    }
}

#[test]
fn a_run_after_a_killed_one_picks_up_its_jobs() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("killed", SPEC);
    let mut child = start(&project, &["--tasks=2", "--sbatch=--hold"]);
    running::until(|| tasks("killed", "PENDING", "%i").len() == 2);
    child.kill().unwrap();
    child.wait().unwrap();
    // One finishes while no one is watching, and the other is still queued.
    let held = tasks("killed", "PENDING", "%i");
    slurm("scontrol", &["release", &held[0]]);
    running::until(|| tasks("killed", "COMPLETED", "%i").len() == 1);

    // On a machine with less memory, the default budget is another.
    let mut child = running::start(&mut project.after("ulimit -v 2000000", &["run", "--on", "slurm"]));
    assert_eq!(
        running::first_remark(&mut child),
        "killed: picked up 1 task from an earlier run, with that run's `--sbatch` options"
    );
    slurm("scontrol", &["release", &held[1]]);
    running::finish(child).exits(1);
    assert_eq!(tasks("killed", "all", "%i").len(), 2);
    assert_as_local(&project, "killed", SPEC);
}

#[test]
fn the_jobs_of_a_spec_that_has_changed_are_cancelled() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("changed", &SPEC.replace("where=lost", "where=not lost"));
    let mut child = start(&project, &["--sbatch=--hold"]);
    running::until(|| !tasks("changed", "PENDING", "%i").is_empty());
    child.kill().unwrap();
    child.wait().unwrap();
    project.spec("changed", SPEC);
    run(&project, &[]).exits(1);
    assert_eq!(tasks("changed", "CANCELLED", "%i").len(), 1);
    assert_as_local(&project, "changed", SPEC);
}

#[test]
fn an_interrupt_cancels_the_jobs_and_keeps_what_finished() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("interrupted", &SLOW.replace("2_000_000_000", "2_000_000_000_000"));
    let child = start(&project, &[]);
    slow_task(&project, "interrupted");
    running::signal(&child, libc::SIGINT);
    running::finish(child).exits(130);
    running::until(|| tasks("interrupted", "CANCELLED", "%i").len() == 1);
    assert_eq!(project.json(&["plan"])[0]["cached"], 1);
}

#[test]
fn a_cell_that_outgrows_its_task_gets_a_larger_one() {
    if !has_cluster() {
        return;
    }
    let spec = "game = 'subtraction'\nparams = { subtract = [1], upto = 0 }\n\
        stats.last = 'rows.max(sorted([heap] * 16_000_000)[heap])'";
    let project = Project::with("outgrown", spec);
    run(&project, &["--memory=2G"]).exits(0);
    let mut sizes = tasks("outgrown", "all", "%m");
    sizes.sort();
    assert_eq!(sizes, ["1G", "256M"]);
}

#[test]
fn a_rejected_partition_is_a_refusal_in_slurms_words() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("rejected", SPEC);
    assert!(run(&project, &["--sbatch=--partition=nowhere"]).exits(2).err.contains("invalid partition specified"));
    assert!(!project.path("results/rejected/cells.parquet").exists());
    run(&project, &[]).exits(1);
    assert_as_local(&project, "rejected", SPEC);
}

#[test]
fn a_worker_from_other_source_is_refused() {
    let ran = Project::new().rungs(&["worker", "--engine", "0123", "0-0.task"]).exits(2);
    assert!(ran.err.contains("built from other source"), "{ran:?}");
}

#[test]
fn without_slurm_the_missing_program_is_named() {
    let project = Project::with("absent", SPEC);
    let ran = Ran::of(project.command(&["run", "--on", "slurm"]).env("PATH", project.root()).stdin(Stdio::null()));
    assert!(ran.exits(2).err.contains("cannot run Slurm's `sbatch`"));
    assert!(project.rungs(&["run", "--sbatch=--hold"]).exits(2).err.contains("add `--on slurm`"));
}

#[test]
fn an_array_cancelled_before_it_starts_is_named_and_sent_again() {
    if !has_cluster() {
        return;
    }
    let project = Project::with("held", SPEC);
    let mut child = start(&project, &["--tasks", "2", "--sbatch=--hold"]);
    assert!(running::first_remark(&mut child).contains("submitted 2 tasks"));
    slurm("scancel", &["--name=rungs-held"]);
    let remark = running::first_remark(&mut child);
    assert!(remark.contains("(CANCELLED)") && remark.contains("had not started"), "{remark}");
    running::until(|| tasks("held", "PENDING", "%i").len() == 2);
    slurm("scontrol", &["release", &tasks("held", "PENDING", "%F")[0]]);
    running::finish(child).exits(1);
    assert_as_local(&project, "held", SPEC);
}

#[test]
fn the_command_in_the_manual_runs() {
    if !has_cluster() {
        return;
    }
    let (rung, spec) = ("moore-seven-heaps", include_str!("../sweeps/moore-seven-heaps.toml"));
    let command = include_str!("../docs/clusters.md").lines().find_map(|line| line.strip_prefix("rungs ")).unwrap();
    let project = Project::with(rung, spec);
    assert!(project.rungs(&command.split(' ').collect::<Vec<_>>()).exits(0).err.contains("to Slurm"));
    assert_as_local(&project, rung, spec);
}

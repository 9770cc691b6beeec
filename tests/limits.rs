//! Each limit refuses and names itself. Every command runs under `ulimit`, so a miss ends in a signal, not a hang.

mod common;

use common::{Project, Ran};

/// Runs a spec in 700 MB of address space and a minute of CPU time.
fn confined(spec: &str, args: &[&str]) -> Ran {
    // macOS has no limit on address space.
    let memory = if cfg!(target_os = "linux") { "ulimit -v 700000" } else { "set -- \"$@\" --memory 400M" };
    Ran::of(&mut Project::with("r", spec).after(&format!("ulimit -t 60; {memory}"), &[&["run"], args].concat()))
}

#[track_caller]
fn assert_refused(spec: &str, args: &[&str], status: i32, words: &str) {
    let ran = confined(spec, args).exits(status);
    assert!(ran.err.contains(words), "expected `{words}`: {}", ran.err);
}

fn spec(game: &str, params: &str, rules: &str, stat: &str) -> String {
    format!("game = '{game}'\nparams = {{ {params} }}\nrules = {{ {rules} }}\nstats.s = \"{stat}\"\n")
}

fn computing(expression: &str) -> String {
    spec("values", "", "positions = '[0]'", expression)
}

/// The bytes that `plan` gives for a run, and whether that is only a lower bound.
fn planned(spec: &str) -> (u64, bool) {
    let plan = &Project::with("r", spec).json(&["plan", "--timeout", "1m"])[0];
    (plan["memory"].as_u64().unwrap(), plan["at_least"] == true)
}

#[test]
fn a_huge_grid_is_refused_before_it_is_built() {
    for grid in [
        "a = 'range(10**6)'\nb = 'range(10**6)'",
        "a = { from = 1, to = 1_000_000_000_000 }\nb = 1",
        "a = 'range(10**5)'\nb = 'range(a * 200)'",
        "a = { from = 1, to = 100_000 }\nb = 'range(a, a + 101)'",
        "a = 'product(range(10), repeat=12)'\nb = 1",
    ] {
        assert_refused(&format!("{}[grid]\n{grid}", computing("[a, b]")), &[], 2, "limit of 10 million cells");
    }
    assert_refused(&format!("{}grid.a = 'range(9_000_000)'", computing("a")), &[], 2, "(--memory)");
}

#[test]
fn a_huge_spec_is_refused() {
    assert_refused(&format!("{}# {}", computing("1"), "x".repeat(16 << 20)), &[], 2, "limit of 16 MiB");
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(10_000), close.repeat(10_000));
    for (open, close) in [("(", ")"), ("[", "]"), ("abs(", ")"), ("-", ""), ("1 + ", ""), ("1 <= ", "")] {
        assert_refused(&computing(&nested(open, close)), &[], 2, "limit");
    }
    assert_refused(&format!("{}grid.a = {}", computing("a"), nested("[", "]")), &[], 2, "nesting limit");
    let ran = confined(&computing(&format!("game('{}')", nested("{", "|}"))), &[]);
    assert!(matches!(ran.status, 1 | 2) && ran.err.contains("200"), "{}", ran.status);
}

#[test]
fn definitions_that_double_sixty_times_are_refused() {
    for double in ["@ + @", "[@, @]"] {
        let step = |level: usize| format!("d{} = '{}'\n", level + 1, double.replace('@', &format!("d{level}")));
        let definitions: String = (0..60).map(step).collect();
        assert_refused(&format!("{}[define]\nd0 = '[1]'\n{definitions}", computing("d60")), &[], 2, "limit");
    }
}

#[test]
fn a_huge_value_fails_its_cell() {
    assert_refused(&computing("2 ** 10**9"), &[], 1, "does not fit in 64 bits");
    for expression in ["[0] * 10**12", "'ab' * 10**12", "sorted(range(10**12))", "partitions(200)", "star(10**9).left"]
    {
        assert_refused(&computing(expression), &[], 1, "(--memory)");
    }
    // These are small until they are written out.
    for expression in ["[[0] * 10**4] * 10**6", "['a' * 10**4] * 10**6", "str([[0] * 10**4] * 10**6)"] {
        assert_refused(&computing(expression), &["--memory", "8M"], 1, "past the budget of 8.00 MiB (--memory)");
    }
}

#[test]
fn a_cell_that_outgrows_the_budget_in_a_builtin_fails_alone() {
    for expression in ["len(str([0] * x))", "len(('a,' * x).split(','))", "[[0] * x] * x"] {
        let spec = format!("{}grid.x = [1, 8_000_000, 2]", computing(expression));
        let ran = confined(&spec, &["--memory", "200M", "--format", "json"]).exits(1);
        assert!(ran.err.contains("(--memory)") && ran.json()[0]["failed"] == 1, "{expression}: {}", ran.err);
    }
}

#[test]
fn a_cell_that_would_not_fit_fails_with_its_estimate_and_the_others_finish() {
    let spec = "game = 'moore'\nparams.k = 2\ncases = [{ n = 40, cap = 40 }, { n = 3, cap = 1 }]\n\
        stats.s = 'rows.count(where=lost)'";
    // A budget larger than the process can have is no way round.
    for memory in [&[][..], &["--memory", "1000G"]] {
        let ran = confined(spec, &[memory, &["--format", "json"]].concat()).exits(1);
        assert!(ran.err.contains("needs an estimated") && ran.err.contains("MiB (--memory)"), "{}", ran.err);
        assert_eq!(ran.json()[0]["rows"][1]["s"], 2);
    }
}

#[test]
fn a_solve_that_outgrows_the_budget_fails_there() {
    for spec in [
        spec("impartial", "", "positions = '[0]', moves = '[p + 1]'", "rows.max(grundy)"),
        spec("partizan", "", "positions = '[0]', left = '[p + 1]', right = '[p + 2]'", "rows.first(value)"),
        spec("subtraction", "subtract = [1], upto = 1_000_000_000_000", "", "rows.distinct(heap)"),
        spec("subtraction", "subtract = [1], upto = 1_000_000_000_000", "", "rows.table(heap)"),
    ] {
        assert_refused(&spec, &["--memory", "16M"], 1, "(--memory)");
    }
}

#[test]
fn a_solve_fits_in_twice_its_estimate() {
    let estimate = |spec: &str| planned(spec).0;
    let (program, grundy) = (estimate(&computing("1")), "rows.max(grundy)");
    for spec in [
        spec("moore", "n = 6, k = 3, cap = 28, take = 1", "", "rows.max(remoteness)"),
        spec("coins", "length = 400_000, rule = 'turning-turtles', window = 5", "", "len(places)"),
        spec("subtraction", "subtract = [1, 100_000], upto = 1_000_000", "", grundy),
        spec("subtraction", "subtract = [1, 100_000], upto = 1_000_000", "", "period"),
        spec("compound", "rulesets = [[1, 2]], parts = 4, cap = 70, join = 'disjunctive', ends = 'last'", "", grundy),
        spec("domineering", "height = 5, width = 5", "", "rows.first(value)"),
    ] {
        confined(&spec, &["-j", "2", "--memory", &(2 * (estimate(&spec) - program)).to_string()]).exits(0);
    }
}

#[test]
fn a_surveyed_solve_fits_in_twice_its_estimate_and_not_in_half() {
    let (program, grundy) = (planned(&computing("1")).0, "rows.max(grundy)");
    let boards = "positions = 'combinations([game([a], [game([0], [-a])]) for a in range(1, 13)], 2)'";
    let compound = "rulesets = [2, 3], parts = 4, cap = 40, join = 'disjunctive', ends = 'last'";
    for spec in [
        spec("values", "", "positions = '[[i] * (i % 9) for i in range(200_000)]'", "rows.count()"),
        spec("coupons", "top = 20, step = 0.01", boards, "rows.max(score)"),
        spec("coupons", "top = 20, step = 0.01", boards, "rows.max(len(line))"),
        spec("octal", "code = '0.333', upto = 60_000, play = 'misere'", "", grundy),
        spec("compound", compound, "moves = '[heap // ruleset for _ in range(min(heap, 1))]'", grundy),
        spec("octal", "code = '0.77', upto = 45, play = 'misere'", "", grundy),
    ] {
        let (bytes, is_least) = planned(&spec);
        assert!(!is_least, "{spec}");
        confined(&spec, &["-j", "1", "--memory", &(2 * (bytes - program)).to_string()]).exits(0);
        assert_refused(&spec, &["-j", "1", "--memory", &((bytes - program) / 2).to_string()], 1, "(--memory)");
    }
}

#[test]
fn an_octal_game_is_planned_for_every_heap_unless_it_soon_proves_a_period() {
    let octal = |code: &str, stat| planned(&spec("octal", &format!("code = '{code}', upto = 1_000_000_000"), "", stat));
    assert!(matches!(octal("0.77", "rows.max(grundy)"), (..100_000_000, false)));
    assert!(matches!(octal("0.007", "rows.count()"), (..100_000_000, false)));
    assert!(matches!(octal("0.007", "period"), (8_000_000_000.., false)));
}

#[test]
fn a_plan_says_when_it_has_only_a_lower_bound() {
    let walked = spec("impartial", "", "positions = '[i for i in range(2 * 10**6)]', moves = '[]'", "rows.max(grundy)");
    assert!(matches!(planned(&walked), (40_000_000.., true)));
    assert!(planned(&spec("moore", "n = 2, k = 1, cap = 1", "", "at([90, 90]).grundy")).1);
    let endless = Project::with("r", &spec("values", "", "positions = '[sum(range(10**15))]'", "rows.count()"));
    assert!(endless.rungs(&["plan", "--timeout", "50ms"]).exits(0).out.contains("the run needs at least"));
}

#[test]
fn results_too_large_to_write_are_refused() {
    assert_refused(&computing("[0] * 1_500_000"), &["--memory", "30M"], 2, "(--memory)");
}

#[test]
fn big_cells_wait_for_each_other() {
    let spec = format!("{}grid.a = [1, 2, 3, 4]", computing("max(sorted([a] * 1_000_000))"));
    confined(&spec, &["--memory", "24M", "-j", "4"]).exits(0);
}

#[test]
fn a_cell_of_any_game_stops_at_its_timeout() {
    let (grundy, big) = ("rows.max(grundy)", "1_000_000_000_000");
    let wide = "'(p - 1 - i % p for i in range(p * 10**6))'";
    for spec in [
        spec("moore", "n = 2, k = 1, cap = 8000", "", grundy),
        spec("coins", "length = 40, rule = 'mogul'", "", "rows.sum(grundy * distance)"),
        spec("subtraction", &format!("subtract = [1, 3], upto = {big}"), "", "rows.max(remoteness)"),
        spec("octal", "code = '4.0', unequal = true, upto = 10_000_000", "", "rows.sum(at(10**7 - heap).grundy)"),
        spec("octal", "code = '0.77', upto = 200, play = 'misere'", "", grundy),
        spec("compound", "rulesets = [[1, 2, 3]], parts = 7, cap = 30, join = 'selective', ends = 'last'", "", grundy),
        spec(
            "coupons",
            "top = 100_000",
            "positions = '[[game(game(i).left, [-i]) for i in range(2, 20)]]'",
            "rows.first(score)",
        ),
        spec("domineering", "height = 4, width = 8", "", "rows.first(value)"),
        spec("impartial", "", "positions = 'range(10**6)', moves = 'range(p)'", grundy),
        spec(
            "partizan",
            "",
            &format!("positions = 'range(10**6)', left = 'range(p)', right = {wide}"),
            "rows.list(value)",
        ),
        computing("sum(i % 7 for i in range(10**15))"),
        computing("sorted(i * 7919 % 1000003 for i in range(15_000_000))[5]"),
    ] {
        assert_refused(&spec, &["--timeout", "50ms"], 1, "ran past the time limit of 50ms (--timeout)");
    }
}

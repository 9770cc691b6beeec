//! Mistakes as a new user makes them. Each exits 2 before any cell runs, and says what to write instead.

mod common;

use common::Project;

const SPEC: &str = r#"game = "moore"

[params]
cap = 4

[grid]
n = [3, 4]
k = "range(1, n)"

[stats]
losing = "rows.count(where=lost)"
"#;

const STAT: &str = "rows.count(where=lost)";

/// A name for each mistake, and the edit to `SPEC` that makes it.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("a misspelt column", "where=lost", "where=lots"),
    ("a name in another case", "where=lost", "where=Lost"),
    ("&& for and", "where=lost", "where=lost && n > 3"),
    ("! for not", "where=lost", "where=!lost"),
    ("= for ==", "where=lost", "where=grundy = 0"),
    ("a filter without where", "where=lost", "lost"),
    ("a column outside an aggregate", STAT, "grundy + 1"),
    ("rows as a list", STAT, "len(rows)"),
    ("an aggregate without rows", STAT, "count(where=lost)"),
    ("a misspelt aggregate", "rows.count", "rows.cuont"),
    ("a misspelt field", STAT, "rows.decides(heaps, lost).setles"),
    ("an unnamed field", STAT, "rows.table(heaps, grundy % 2)"),
    ("a set", STAT, "rows.max(len(set(heaps)))"),
    ("or for a default", STAT, "rows.max(grundy) or 0"),
    ("a word against text", "where=lost", "where=bits(h % 2 for h in heaps) == '010'"),
    ("an unclosed bracket", STAT, "rows.count(where=lost"),
    ("a mistake after an escape", STAT, "len('\\u00e9\\t') + nope"),
    (
        "a mistake on a later line",
        "\"rows.count(where=lost)\"",
        "\"\"\"\n  rows.count(\n    where=lost and heap > 1)\"\"\"",
    ),
    ("a range with dots", "[3, 4]", "\"1..7\""),
    ("a range with dots, unquoted", "[3, 4]", "1..7"),
    ("an unquoted expression", "\"range(1, n)\"", "range(1, n)"),
    ("curly quotes", "\"range(1, n)\"", "“range(1, n)”"),
    ("curly quotes in an expression", "where=lost", "where=play == ‘normal’"),
    ("a missing parameter", "cap = 4\n", ""),
    ("a misspelt parameter", "cap = 4", "cpa = 4"),
    ("a quoted number", "cap = 4", "cap = \"4\""),
    ("a list under params", "cap = 4", "cap = [4, 5]"),
    ("a parameter outside its table", "\n[params]\n", ""),
    ("a choice that does not exist", "cap = 4", "cap = 4\nplay = \"Misère\""),
    ("text as an axis", "n = [3, 4]", "n = [3, 4]\nplay = \"misere\""),
    (
        "an axis of one list",
        "\"moore\"\n\n[params]\ncap = 4\n\n[grid]\nn = [3, 4]\nk = \"range(1, n)\"",
        "\"subtraction\"\n[grid]\nupto = 9\nsubtract = [1, 3, 4]",
    ),
    ("an axis that is also fixed", "cap = 4", "cap = 4\nn = 3"),
    ("an empty axis", "range(1, n)", "range(n, 1)"),
    ("axes in a cycle", "[3, 4]", "\"k + 1\""),
    ("where inside a table", "n = [3, 4]", "n = [3, 4]\nwhere = \"n > k\""),
    ("a misspelt game", "\"moore\"", "\"Moore\""),
    ("a misspelt table", "[stats]", "[stat]"),
    ("a reserved name", "losing =", "error ="),
    ("a parameter named as a column", "cap = 4", "cap = 4\nheaps = 3"),
    ("one name twice", "losing =", "n ="),
    ("definitions in a cycle", "[stats]", "[define]\na = \"b\"\nb = \"a + 1\"\n[stats]"),
    ("rows in a prediction", "[stats]", "[predict.p]\nexpect = \"rows.all(lost)\"\n[stats]"),
    ("a prediction with no expect", "[stats]", "[predict.p]\nclaim = \"It holds.\"\n[stats]"),
    ("a statistic outside cells", "[stats]", "[summary]\nmost = \"losing\"\n[stats]"),
    (
        "a misspelt column of a plot",
        "[stats]",
        "[plot.p]\ny = \"parity.error\"\n[stats]\nparity = \"rows.decides(heaps, lost)\"",
    ),
    ("a summary in a statistic", "[stats]", "[summary]\nmost = \"cells.count()\"\n[stats]\ns = \"most\""),
];

#[test]
fn each_message_says_what_to_write() {
    let mut transcript = String::new();
    let utf16: Vec<u8> = format!("\u{feff}{SPEC}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let edited = MISTAKES.iter().map(|(name, old, new)| (*name, SPEC.replacen(old, new, 1).into_bytes()));
    for (name, spec) in edited.chain([("UTF-16", utf16)]) {
        let project = Project::with("fine", SPEC);
        project.write("sweeps/mine.toml", spec);
        transcript += &format!("# {name}\n{}\n", project.rungs(&["run"]).exits(2).err);
        assert!(!project.path("results").exists() && !project.path(".rungs").exists(), "{name}");
    }
    insta::assert_snapshot!(transcript);
}

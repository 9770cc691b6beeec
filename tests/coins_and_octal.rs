//! Coin-turning games and octal games, through the binary.

mod common;

use common::{Project, Ran};
use serde_json::{Value, json};

fn eval(game: &str, settings: &[&str], expression: &str) -> Ran {
    let mut args = vec!["eval", expression, "--game", game, "--format", "json", "--memory", "1G"];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    Project::new().rungs(&args)
}

#[track_caller]
fn answer(game: &str, settings: &[&str], expression: &str) -> Value {
    eval(game, settings, expression).exits(0).json()
}

#[track_caller]
fn assert_refused(game: &str, settings: &[&str], expression: &str, cause: &str) {
    let ran = eval(game, settings, expression);
    assert!(matches!(ran.status, 1 | 2) && ran.err.contains(cause), "{ran:?}");
}

#[test]
fn mogul_on_24_coins_gives_the_golay_code() {
    let code = answer("coins", &["rule=mogul", "length=24"], "rows.code(row, where=lost)");
    let mut weights = [0; 25];
    [weights[0], weights[8], weights[12], weights[16], weights[24]] = [1, 759, 2576, 759, 1];
    assert_eq!(code["weights"], json!(weights));
    assert_eq!(json!([code["size"], code["covering_radius"], code["self_dual"]]), json!([4096, 4, true]));
}

#[test]
fn places_need_no_rows() {
    let places = |rule, holds| answer("coins", &[rule, "length=1000"], &format!("len(places) == 1000 and {holds}"));
    assert_eq!(places("rule=ruler", "all(g == (p + 1) & -(p + 1) for p, g in enumerate(places))"), true);
    assert_eq!(
        places("rule=mock-turtles", "all(g // 2 == p and popcount(g) % 2 == 1 for p, g in enumerate(places))"),
        true
    );
    let grundys_game = answer("octal", &["code=4", "unequal=true", "upto=999"], "rows.list(grundy)");
    assert_eq!(answer("coins", &["rule=grunt", "length=1000"], "places"), grundys_game);
}

#[test]
fn coins_past_a_limit_say_so() {
    assert_refused("coins", &["rule=ruler", "length=1000"], "rows.count(where=lost)", "at most 64 bits");
    assert_refused("coins", &["rule=ruler", "length=64"], "rows.count()", "too many");
    assert_refused("coins", &["rule=motley", "length=1000"], "places", "place 63");
    assert_refused("coins", &["rule=mogul", "length=1000"], "places", "--memory");
}

#[test]
fn at_reads_a_row_of_64_coins() {
    let columns = "[(r.grundy, r.distance, r.cheapest, [popcount(w) for w in r.winning_moves]) \
                   for r in [at(bits(place == 63 for place in range(64)))]]";
    assert_eq!(answer("coins", &["rule=ruler", "length=64"], columns), json!([[64, 1, 1, [0]]]));
    assert_refused("coins", &["rule=ruler", "length=4"], "at(bits('101')).lost", "`length` is 4");
}

#[test]
fn turns_can_spell_a_named_rule() {
    let table = "rows.table(row, grundy, cheapest, distance, winning_moves)";
    let turns = "turns=[c for size in range(3) for c in combinations(range(place), size)]";
    let spelled = answer("coins", &[turns, "length=7", "window=5"], table);
    assert_eq!(spelled, answer("coins", &["rule=mock-turtles", "length=7", "window=5"], table));
}

#[test]
fn bad_coin_rules_are_named() {
    assert_refused("coins", &["turns=[[place]]", "length=3"], "places", "names place 0 for `place` = 0");
    assert_refused("coins", &["turns=[[-1]]", "length=3"], "places", "names place -1");
    assert_refused("coins", &["turns=[[p, p] for p in range(place)]", "length=3"], "places", "twice");
    assert_refused("coins", &["length=3"], "places", "needs a `rule`");
    assert_refused("coins", &["turns=[[]]", "rule=ruler", "length=3"], "places", "not both");
}

#[test]
fn a_proved_period_ends_the_solve() {
    let period = |code| answer("octal", &[code, "upto=1000000000"], "[period, preperiod]");
    assert_eq!(period("code=0.77"), json!([12, 71]));
    assert_eq!(period("code=0.16"), json!([149_459, 105_351]));
    assert_eq!(
        answer("octal", &["code=0.77", "upto=5"], "[at(12 * 10**17 + i).grundy for i in range(4)]"),
        json!([4, 1, 2, 8])
    );
}

#[test]
fn a_period_is_reported_only_when_proved() {
    assert_eq!(answer("octal", &["code=0.1", "upto=5"], "period"), Value::Null);
    assert_eq!(answer("octal", &["code=0.1", "upto=6"], "[period, preperiod]"), json!([1, 2]));
    assert_eq!(answer("octal", &["code=0.77", "upto=166"], "[at(1000).grundy, period]"), json!([1, null]));
    for setting in ["unequal=true", "play=misere"] {
        assert_eq!(answer("octal", &["code=0.3", "upto=100", setting], "period"), Value::Null);
    }
}

#[test]
fn grundys_game_has_its_published_losses() {
    let losses = "[rows.count(where=lost), rows.max(heap, where=lost)]";
    assert_eq!(answer("octal", &["code=4.0", "unequal=true", "upto=20000"], losses), json!([42, 1222]));
}

#[test]
fn misere_kayles_is_solved_over_whole_collections() {
    let kayles = ["code=0.77", "upto=20", "play=misere"];
    assert_eq!(answer("octal", &kayles, "rows.list(heap, where=lost)"), json!([1, 4, 9, 12, 20]));
    assert_eq!(answer("octal", &kayles, "[at(5).grundy, at(5, play='normal').grundy]"), json!([1, 4]));
}

#[test]
fn a_code_is_text_or_a_number() {
    for code in ["code=0.07", "code='.07'", "code='0.070'"] {
        assert_eq!(answer("octal", &[code, "upto=200"], "period"), 34);
    }
    assert_refused("octal", &["code=0.78", "upto=9"], "period", "'8' is not an octal digit");
    assert_refused("octal", &["code=77", "upto=9"], "period", "before the point");
    assert_refused("octal", &["code=0.77", "upto=9"], "at(-1).lost", "cannot be negative: -1");
}

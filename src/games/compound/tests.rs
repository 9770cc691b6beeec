use super::*;
use crate::games::testing::{Cell, list};

fn params(rulesets: Value, rules: &[&str]) -> Result<Params, Refusal> {
    let (join, ends) = (("join", "selective".into()), ("ends", "last".into()));
    Params::of(&COMPOUND, rules, &[("rulesets", rulesets), ("cap", 3.into()), ("parts", 2.into()), join, ends])
}

fn sets() -> Cell {
    let params = params(list([list([2]), list([1, 2])]), &[]).unwrap();
    Cell::new(&COMPOUND, params, Type::list(Type::Int), &["grundy"], |_, _| unreachable!())
}

#[test]
fn rows_are_the_multisets_of_live_components_and_agree_with_at() {
    let cell = sets();
    let live = [(vec![2], 2), (vec![2], 3), (vec![1, 2], 1), (vec![1, 2], 2), (vec![1, 2], 3)];
    let live = live.map(|(set, heap)| list([list(set), heap.into()]));
    let pairs = (0..5).flat_map(|a| (a..5).map(move |b| (a, b)));
    let (components, grundy) = (cell.column("components").unwrap(), cell.column("grundy").unwrap());
    assert_eq!(components.len(), 15);
    for (row, (a, b)) in pairs.enumerate() {
        let names = components[row].items().unwrap().iter().map(|record| list(record.items().unwrap()[..2].to_vec()));
        assert_eq!(list(names), list([live[a].clone(), live[b].clone()]));
        let reversed = list([live[b].clone(), live[a].clone()]);
        assert_eq!(cell.at(reversed.clone(), "components").unwrap(), components[row]);
        assert_eq!(cell.at(reversed, "grundy").unwrap(), grundy[row]);
    }
}

#[test]
fn a_record_describes_its_component_alone() {
    let position = list([list([list([1, 2]), 3.into()]), list([list([2]), 1.into()])]);
    let ended = "[[2], 1, true, 0, 0, 0, None, [true, 0, 0, 0, None], [false, 1, 0, 0, None]]";
    let three = "[[1, 2], 3, true, 0, 2, 2, 0, [true, 0, 2, 2, 0], [false, 1, 2, 2, 2]]";
    assert_eq!(sets().at(position, "components").unwrap().to_string(), format!("[{ended}, {three}]"));
}

#[test]
fn bad_input_is_named() {
    let refusal = |rulesets| params(rulesets, &[]).err().unwrap().message;
    assert!(refusal(list([1, 2])).ends_with("a list of amounts such as [1, 3, 4], not 1"));
    assert!(refusal(list([list([1, 0])])).ends_with("and 0 is not"));
    let at = |pairs: &[(i64, i64)]| {
        let position = list(pairs.iter().map(|&(amount, heap)| list([list([amount]), heap.into()])));
        sets().at(position, "lost").unwrap_err().to_string()
    };
    assert!(at(&[(2, 1)]).contains("2 parts, not 1"));
    assert!(at(&[(2, 1), (2, 4)]).contains("and 4 is not"));
    assert!(at(&[(2, 1), (2, -1)]).contains("and -1 is not"));
    assert_eq!(at(&[(2, 1), (3, 1)]), "[3] is not one of `rulesets`");
    let stay = |_: &str, variables: &[Value]| Ok(list([variables[1].clone()]));
    let cell = Cell::new(&COMPOUND, params(list(["still"]), &["moves"]).unwrap(), Type::Text, &[], stay);
    assert!(cell.solve.rows().unwrap_err().to_string().ends_with("gives 0 at heap 0 of ruleset \"still\""));
}

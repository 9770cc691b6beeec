//! The partizan benchmarks, done with the `cgt` crate on one thread. Each job prints its answers on one line.

use std::collections::HashSet;

use cgt::grid::small_bit_grid::SmallBitGrid;
use cgt::short::partizan::canonical_form::CanonicalForm as Value;
use cgt::short::partizan::games::domineering::Domineering;
use cgt::short::partizan::partizan_game::PartizanGame;
use cgt::short::partizan::transposition_table::ParallelTranspositionTable;
use cgt::total::TotalWrapper;

fn confused(a: &Value, b: &Value) -> bool {
    a.partial_cmp(b).is_none()
}

fn born_by(day: u32) -> Vec<Value> {
    let mut antichains = vec![Vec::new()];
    for value in day.checked_sub(1).map(born_by).unwrap_or_default() {
        let fitting = antichains.iter().filter(|chain| chain.iter().all(|member| confused(member, &value)));
        let longer: Vec<Vec<Value>> = fitting.map(|chain| [chain, std::slice::from_ref(&value)].concat()).collect();
        antichains.extend(longer);
    }
    let sides = antichains.iter().flat_map(|lefts| antichains.iter().map(move |rights| (lefts, rights)));
    let mut seen = HashSet::new();
    let values = sides.map(|(lefts, rights)| Value::new_from_moves(lefts.clone(), rights.clone()));
    values.filter(|value| seen.insert(TotalWrapper::new(value.clone()))).collect()
}

/// Each value with itself and with every later one.
fn pairs(values: &[Value]) -> impl Iterator<Item = (&Value, &Value)> {
    values.iter().enumerate().flat_map(|(place, a)| values[place..].iter().map(move |b| (a, b)))
}

fn sums() {
    let values = born_by(3);
    let sums: HashSet<_> = pairs(&values).map(|(a, b)| TotalWrapper::new(a + b)).collect();
    println!("{}", sums.len());
}

fn mirrors() {
    let values = born_by(3);
    let twos = pairs(&values).filter(|(a, b)| confused(a, b)).map(|(a, b)| vec![a.clone(), b.clone()]);
    let (mut chains, mut mirrors) = (0, HashSet::new());
    for lefts in values.iter().map(|value| vec![value.clone()]).chain(twos) {
        let rights = lefts.iter().map(|option| -option).collect();
        mirrors.insert(TotalWrapper::new(Value::new_from_moves(lefts, rights)));
        chains += 1;
    }
    println!("{chains} {}", mirrors.len());
}

fn domineering(height: &str, width: &str, subsets: bool) {
    let [height, width] = [height, width].map(|side| side.parse::<u8>().expect("a side of the board"));
    let table = ParallelTranspositionTable::new();
    let values = (0..if subsets { 1 << (height * width) } else { 1 }).map(|taken| {
        let grid = SmallBitGrid::from_number(width, height, taken).expect("at most 64 squares");
        Domineering::new(grid).canonical_form(&table)
    });
    let values: HashSet<_> = values.map(TotalWrapper::new).collect();
    println!("{} {}", values.len(), values.iter().map(|value| value.temperature()).max().expect("a position"));
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["sums"] => sums(),
        ["mirrors"] => mirrors(),
        ["board", height, width] => domineering(height, width, false),
        ["subsets", height, width] => domineering(height, width, true),
        _ => panic!("usage: cgt-peer sums | mirrors | board HEIGHT WIDTH | subsets HEIGHT WIDTH"),
    }
}

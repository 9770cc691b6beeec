//! Pairs the rows of two tables that have equal keys.

use std::ops::Range;

use foldhash::quality::FixedState;
use hashbrown::HashMap;

use crate::store::table::data::Data;
use crate::store::{Column, Results};

const NO_ROW: u32 = u32::MAX;

/// Each row is in one pair at most. Rows with the same key pair off in order.
#[derive(Debug, Default, PartialEq)]
pub struct Matching {
    /// Old and new rows, in the order of the new.
    pub pairs: Vec<(u32, u32)>,
    pub removed: Vec<u32>,
    pub added: Vec<u32>,
}

/// `keys` holds each key column, old and new.
pub fn join(keys: &[(Data, Data)], old: Range<usize>, new: Range<usize>) -> Matching {
    let is_sound = |pairs: &[(u32, u32)]| keys.iter().all(|(old, new)| old.differing(new, pairs).is_empty());
    let rows = |range: &Range<usize>| range.start as u32..range.end as u32;
    // Most often the rows are in the same order as before. A few of them show cheaply when they are not.
    let in_order = rows(&old).zip(rows(&new));
    if is_sound(&in_order.clone().step_by(1009).collect::<Vec<_>>()) {
        let pairs: Vec<_> = in_order.collect();
        if is_sound(&pairs) {
            let (removed, added) = (rows(&old).skip(pairs.len()).collect(), rows(&new).skip(pairs.len()).collect());
            return Matching { pairs, removed, added };
        }
    }
    // Rows are paired by hash alone and checked afterwards, a column at a time. A collision means another seed.
    let mut attempts = (0..).map(|seed| {
        let hasher = FixedState::with_seed(seed);
        let hashes = |rows: &Range<usize>, side: fn(&(Data, Data)) -> &Data| {
            let mut hashes = vec![0; rows.len()];
            keys.iter().for_each(|key| side(key).mix_into(rows.clone(), &mut hashes, &hasher));
            hashes
        };
        pair_equal(&hashes(&old, |key| &key.0), old.start as u32, &hashes(&new, |key| &key.1), new.start as u32)
    });
    attempts.find(|matching| is_sound(&matching.pairs)).unwrap_or_default()
}

fn pair_equal(old: &[u64], old_start: u32, new: &[u64], new_start: u32) -> Matching {
    // For each hash, a chain of the old rows that are not yet paired.
    let (mut first, mut next) = (HashMap::with_capacity(old.len()), vec![NO_ROW; old.len()]);
    for (row, hash) in old.iter().enumerate().rev() {
        next[row] = first.insert(*hash, row as u32).unwrap_or(NO_ROW);
    }
    let (mut matching, mut paired) = (Matching::default(), vec![false; old.len()]);
    for (row, hash) in (new_start..).zip(new) {
        match first.get_mut(hash).filter(|partner| **partner != NO_ROW) {
            Some(partner) => {
                matching.pairs.push((old_start + *partner, row));
                paired[*partner as usize] = true;
                *partner = next[*partner as usize];
            }
            None => matching.added.push(row),
        }
    }
    matching.removed = (old_start..).zip(paired).filter(|(_, paired)| !paired).map(|(row, _)| row).collect();
    matching
}

/// The parameters that say whether two cells are the same. One that a side leaves unset has its default there, and
/// one that has no default there is left out.
fn shared_keys([old, new]: [(&Results, &[Column]); 2]) -> Vec<(Data, Data)> {
    let find = |(results, columns): (&Results, &[Column]), name: &str| {
        columns.iter().find(|column| column.name == name).cloned().or_else(|| {
            let rows = columns.first().map_or(results.cells.rows.max(results.verdicts.rows), Column::len);
            Some(Column::of_text(name, std::iter::repeat_n(Some(results.defaults.get(name)?), rows)))
        })
    };
    let only_new = new.1.iter().filter(|column| old.1.iter().all(|old| old.name != column.name));
    let names = old.1.iter().chain(only_new).map(|column| &column.name);
    names.filter_map(|name| Some(find(old, name)?.comparable(&find(new, name)?))).collect()
}

pub fn match_cells(old: &Results, new: &Results) -> Matching {
    let keys = shared_keys([old, new].map(|side| (side, side.cells.key_columns())));
    join(&keys, 0..old.cells.rows, 0..new.cells.rows)
}

/// Pairs the rows of one prediction's verdicts.
pub fn match_verdicts(
    old: &Results,
    old_rows: Range<usize>,
    new: &Results,
    new_rows: Range<usize>,
    of_rung: bool,
) -> Matching {
    let parameters = [old, new].map(|side| (side, &side.verdicts.key_columns()[1..]));
    join(&if of_rung { Vec::new() } else { shared_keys(parameters) }, old_rows, new_rows)
}

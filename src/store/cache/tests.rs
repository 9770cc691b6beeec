use std::fs;

use super::*;
use crate::data::Value;

fn key(number: i64) -> Digest {
    Digest::of(&number.to_le_bytes())
}

fn value(number: i64) -> Packed {
    Packed::from(&(0..number % 7).map(|item| item * number).collect::<Value>())
}

fn filled(folder: &Path, cells: i64) -> Cache {
    let mut cache = Cache::at(folder, "one", true);
    for cell in 0..cells {
        cache.put(key(-1), key(cell), &value(cell));
        cache.put(key(-2), key(cell), &value(cell + 1));
    }
    cache.look("moore", &[key(0)]);
    cache.flush().unwrap();
    cache
}

#[test]
fn entries_come_back_across_blocks_and_for_repeated_cells() {
    let folder = tempfile::tempdir().unwrap();
    filled(folder.path(), 20_000);
    let asked = [19_999, 3, 20_000, 3, 0];
    let found = Cache::at(folder.path(), "one", false).get(key(-1), &asked.map(key)).unwrap();
    assert_eq!(found, asked.map(|cell| (cell < 20_000).then(|| value(cell))));
}

#[test]
fn another_engine_shares_only_the_record_of_cells_looked_at() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(filled(folder.path(), 3).why_missing(key(-1)).unwrap(), Missing::Cell);
    let mut cache = Cache::at(folder.path(), "two", true);
    assert_eq!(cache.get(key(-1), &[key(0)]).unwrap(), [None]);
    assert_eq!(cache.why_missing(key(-1)).unwrap(), Missing::Engine);
    assert_eq!(cache.why_missing(key(-3)).unwrap(), Missing::Definition);
    assert_eq!(cache.usage().unwrap().stale, 6);
    cache.prune(false).unwrap();
    assert_eq!(cache.usage().unwrap().stale, 0);
    cache.prune(true).unwrap();
    assert_eq!(cache.looked_at("moore").unwrap(), [identity(key(0))]);
    assert_eq!(cache.warnings(), [""; 0]);
}

#[test]
fn damage_never_gives_a_wrong_value_and_heals() {
    let folder = tempfile::tempdir().unwrap();
    drop(filled(folder.path(), 200));
    let path = folder.path().join("entries.sqlite");
    let (sound, cells) = (fs::read(&path).unwrap(), (0..200).map(key).collect::<Vec<_>>());
    let (mut random, mut warned) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..300 {
        let mut bytes = sound.clone();
        match round % 10 {
            0 => bytes.truncate(random.usize(..sound.len())),
            1 => bytes[random.usize(20..100)] ^= 1 << random.u8(..8),
            _ => bytes[random.usize(20..sound.len())] ^= 1 << random.u8(..8),
        }
        fs::write(&path, bytes).unwrap();
        let mut cache = Cache::at(folder.path(), "one", true);
        for (cell, found) in (0..).zip(cache.get(key(-1), &cells).unwrap()) {
            match found {
                Some(found) => assert_eq!(found, value(cell), "round {round}"),
                None => cache.put(key(-1), key(cell), &value(cell)),
            }
        }
        cache.flush().unwrap();
        warned += cache.warnings().len();
        assert!(cache.get(key(-1), &cells).unwrap().iter().all(Option::is_some), "round {round}");
    }
    assert!(warned > 50);
}

use std::fs;

use super::*;
use crate::data::{Digest, Packed, Type, Value};
use crate::theory::{Fraction, Word};

fn random_type(random: &mut fastrand::Rng, depth: u32) -> Type {
    let simple = [Type::Bool, Type::Int, Type::Fraction, Type::Game, Type::Word, Type::Text];
    match random.usize(..if depth == 0 { 6 } else { 13 }) {
        place @ 0..6 => simple[place].clone(),
        6 => Type::list(Type::Nothing),
        7 => Type::list(random_type(random, depth - 1)),
        8 => Type::optional(random_type(random, depth - 1)),
        9 => Type::Tuple([Type::Word, Type::list(random_type(random, depth - 1))].into()),
        kind => {
            let record = Type::record(["n", "b"].map(|name| (name, random_type(random, depth - 1))));
            if kind == 10 { record } else { Type::list(record) }
        }
    }
}

fn random_value(random: &mut fastrand::Rng, ty: &Type) -> Value {
    match ty {
        Type::Nothing => Value::None,
        Type::Bool => random.bool().into(),
        Type::Int => (random.i64(..) >> random.u32(..64)).into(),
        Type::Fraction => Fraction::new(random.i128(-99..99), random.i128(1..99)).unwrap().into(),
        Type::Game => Value::Game("{1|*}".into()),
        Type::Word => Word { bits: random.u64(..32), len: 5 }.into(),
        Type::Text => "é, more than twelve bytes"[2..2 + random.usize(..20)].into(),
        Type::List(item) if **item == Type::Nothing => Value::List([].into()),
        Type::List(item) => (0..random.usize(..4)).map(|_| random_value(random, item)).collect(),
        Type::Optional(_) if random.bool() => Value::None,
        Type::Optional(content) => random_value(random, content),
        _ => ty.parts().map(|part| random_value(random, part)).collect(),
    }
}

fn measure(name: &str, ty: Type, values: impl Iterator<Item = Value>) -> Measure {
    let values = values.map(|value| Ok(Packed::from(&value))).collect();
    Measure { name: name.into(), ty, definition: Digest::of(name.as_bytes()), values }
}

/// A rung over `n`, with one prediction that breaks where `n` is odd.
fn findings(project: &Project, cells: &[i64], stats: Vec<Measure>) -> Findings {
    let values = cells.iter().map(|n| Packed::from(&Value::Int(*n))).collect();
    let (name, expect) = ("even".into(), "n % 2 == 0".into());
    let outline = Outline {
        rung: "rung".into(),
        path: project.root.join("rung.toml"),
        spec: String::new(),
        game: "moore",
        title: None,
        about: None,
        follows: None,
        plots: Vec::new(),
        parameters: vec![Parameter { name: "n".into(), ty: Type::Int, is_digits: false, values }],
        defaults: Vec::new(),
        identities: cells.iter().map(|n| Digest::of(&n.to_le_bytes())).collect(),
        claims: vec![Claim {
            name,
            claim: None,
            filter: None,
            expect,
            revision: Digest::of(b""),
            of_rung: false,
            spans_cells: false,
        }],
    };
    let verdict =
        |(cell, n): (usize, &i64)| Verdict { cell: Some(cell), held: Some(n % 2 == 0), error: None, evidence: None };
    let scorings = vec![Scoring { verdicts: cells.iter().enumerate().map(verdict).collect() }];
    Findings { outline, stats, summaries: Vec::new(), scorings }
}

fn project() -> (tempfile::TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sweeps")).unwrap();
    let project = Project::find(folder.path(), None, None).unwrap();
    (folder, project)
}

fn squares(project: &Project, cells: &[i64]) -> Findings {
    findings(project, cells, vec![measure("square", Type::Int, cells.iter().map(|n| (n * n).into()))])
}

#[test]
fn values_of_every_type_come_back_and_outlive_a_failure() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..60 {
        let (_folder, project) = project();
        let ty = random_type(&mut random, 3);
        let values: Vec<_> = (0..5).map(|_| random_value(&mut random, &ty)).collect();
        let mut found = findings(&project, &[0, 1, 2, 3, 4], vec![measure("x", ty.clone(), values.iter().cloned())]);
        found.summaries.push(measure("y", ty.clone(), values.iter().take(1).cloned()));
        project.publish(&found, false).unwrap();
        assert!(project.verify(&found).unwrap().is_empty(), "{ty:?}");
        let stored = project.read("rung").unwrap();
        assert_eq!(stored.stats[0].ty, ty);
        if let Some(column) = stored.cells.column("x") {
            assert_eq!((0..5).map(|row| column.value(row)).collect::<Vec<_>>(), values);
        }

        let manifest = || fs::read_to_string(project.results.join("rung/manifest.json")).unwrap();
        let before = manifest();
        (found.stats[0].values[3], found.summaries[0].values[0]) = (Err("too slow".into()), Err("no cell".into()));
        found.scorings[0].verdicts[3].held = None;
        let publication = project.publish(&found, true).unwrap();
        assert_eq!(publication.results.kept[0], Failure { cell: "n=3".into(), error: "x: too slow".into() });
        assert_eq!(manifest(), before, "{ty:?}");
    }
}

#[test]
fn the_guard_refuses_a_changed_number_until_it_is_accepted() {
    let (_folder, project) = project();
    project.publish(&squares(&project, &[1, 2, 3]), false).unwrap();
    let mut wrong = squares(&project, &[4, 3, 2]);
    wrong.stats[0].values[1] = Ok(Packed::from(&Value::Int(10)));
    let refused = project.publish(&wrong, false).unwrap().refused.unwrap();
    let [change] = &refused.rungs[0].changes.first[..] else { panic!("{refused:?}") };
    assert_eq!((change.cell.to_string(), change.old.clone().unwrap().text), ("n=3".into(), "9".into()));
    assert!(project.verify(&squares(&project, &[3, 1, 2])).unwrap().is_empty());
    assert!(project.publish(&wrong, true).unwrap().refused.is_none());
    assert!(project.verify(&wrong).unwrap().is_empty());
}

#[test]
fn a_seal_remembers_what_the_cache_knew() {
    let (_folder, project) = project();
    let mut cache = Cache::open(&project, || ()).unwrap();
    let all = squares(&project, &(0..1000).collect::<Vec<_>>());
    cache.look("moore", &all.outline.identities[700..]);
    let first = squares(&project, &(0..200).collect::<Vec<_>>());
    assert_eq!(project.seal(&first.outline, Sealer::Run, &mut cache).unwrap(), ["even"]);
    assert_eq!(project.read("rung").unwrap().scoreboard[0].outcome(), Outcome::Open);
    project.publish(&first, false).unwrap();
    fs::remove_dir_all(&project.cache).unwrap();

    project.publish(&all, false).unwrap();
    let marks = &project.read("rung").unwrap().scoreboard[0].marks;
    assert_eq!(Standing::ALL.map(|standing| marks.of(standing).cells()), [300, 200, 500]);
}

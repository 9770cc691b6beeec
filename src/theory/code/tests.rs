use super::*;

fn spanned(rows: &[u64], len: u32) -> Vec<Word> {
    let mut words = vec![0];
    for row in rows {
        if !words.contains(row) {
            words.extend(words.clone().iter().map(|word| word ^ row));
        }
    }
    words.into_iter().map(|bits| Word { bits, len }).collect()
}

fn linear(rows: &[u64], len: u32) -> Linear {
    describe(&spanned(rows, len), &Watch::default()).unwrap().structure.unwrap()
}

fn radius(rows: &[u64], len: u32) -> u32 {
    let basis: Vec<u64> = linear(rows, len).basis.iter().map(|word| word.bits).collect();
    covering_radius(&basis, len, &Watch::default()).unwrap()
}

#[test]
fn the_hamming_code_is_perfect() {
    let rows = [0b0000111, 0b0011001, 0b0101010, 0b1001011];
    let code = linear(&rows, 7);
    let shown = |words: &[Word]| words.iter().map(Word::to_string).collect::<Vec<_>>();
    assert_eq!(shown(&code.basis), ["1000011", "0100101", "0010110", "0001111"]);
    assert_eq!(shown(&code.equations), ["1010101", "0110011", "0001111"]);
    assert_eq!((code.min_distance, radius(&rows, 7), code.self_dual), (Some(3), 1, false));
}

#[test]
fn the_radius_agrees_with_its_definition() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let len = rng.u32(0..10);
        let rows: Vec<u64> = (0..rng.u32(..6)).map(|_| rng.u64(..1 << len)).collect();
        let words = spanned(&rows, len);
        let distance = |x: u64| words.iter().map(|word| (word.bits ^ x).count_ones()).min().unwrap();
        assert_eq!(Some(radius(&rows, len)), (0..1 << len).map(distance).max());
    }
}

#[test]
fn the_search_agrees_with_the_table() {
    let (mut rng, watch) = (fastrand::Rng::with_seed(5), Watch::default());
    for _ in 0..200 {
        let (mut span, len) = (Span::default(), rng.u32(1..17));
        (0..rng.u32(1..7)).for_each(|_| span.insert(rng.u64(1..1 << len)));
        assert_eq!(radius::by_search(&span.rows, &watch), radius::by_syndromes(&span.rows, &watch));
    }
}

#[test]
fn few_long_words_need_no_table() {
    assert_eq!(radius(&[], 64), 64);
    assert_eq!(radius(&[u64::MAX], 64), 32);
    let reed_muller = [0xffff_ffff, 0xffff_0000, 0xff00_ff00, 0xf0f0_f0f0, 0xcccc_cccc, 0xaaaa_aaaa];
    assert_eq!(radius(&reed_muller, 32), 12);
}

#[test]
fn other_sets_have_no_structure() {
    let described = |words: &[(u64, u32)]| {
        describe(&words.iter().map(|&(bits, len)| Word { bits, len }).collect::<Vec<_>>(), &Watch::default())
    };
    assert_eq!(described(&[]), Ok(Code { size: 0, weights: vec![], structure: None }));
    assert_eq!(described(&[(1, 2), (2, 2)]), Ok(Code { size: 2, weights: vec![0, 2, 0], structure: None }));
    assert!(described(&[(0, 2), (0, 3)]).unwrap_err().to_string().contains("one length"));
}

use super::{table::Table, *};
use crate::limits::Watch;

fn rules(code: &str, unequal: bool) -> Rules {
    Rules::new(&code.parse().unwrap(), unequal)
}

/// The Grundy values straight from the digits.
fn plain(digits: &[u8], unequal: bool, heaps: usize) -> Vec<u32> {
    let mut values: Vec<u32> = Vec::new();
    for heap in 0..heaps {
        let mut seen = vec![false; 2048];
        for (left, digit) in (0..=heap).rev().zip(digits) {
            seen[0] |= digit & 1 != 0 && left == 0;
            if digit & 2 != 0 && left > 0 {
                seen[values[left] as usize] = true;
            }
            for small in (1..=left / 2).filter(|small| digit & 4 != 0 && !(unequal && 2 * small == left)) {
                seen[(values[small] ^ values[left - small]) as usize] = true;
            }
        }
        values.push(seen.iter().take_while(|&&seen| seen).count() as u32);
    }
    values
}

fn assert_plain(digits: &[u8], unequal: bool, heaps: usize) {
    let code = format!("{}.{}", digits[0], digits[1..].iter().map(u8::to_string).collect::<String>());
    let mut sequence = Sequence::new(rules(&code, unequal));
    for last in [heaps / 3, heaps / 3 + 1, heaps - 1] {
        sequence.extend(last as u64, &Watch::default()).unwrap();
    }
    let mut values = vec![0; heaps];
    sequence.copy(0, &mut values);
    assert!(
        values.into_iter().eq(plain(digits, unequal, heaps).into_iter().map(u64::from)),
        "{code}, unequal: {unequal}"
    );
}

fn period(code: &str, upto: u64) -> Option<(usize, usize)> {
    let period = Sequence::new(rules(code, false)).period(upto, &Watch::default()).unwrap();
    period.map(|found| (found.period, found.preperiod))
}

#[test]
fn random_codes_agree_with_the_plain_solver() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..150 {
        let mut digits: Vec<u8> = (0..rng.usize(1..6)).map(|_| rng.u8(..8)).collect();
        digits[0] = if rng.u8(..4) == 0 { 4 } else { 0 };
        assert_plain(&digits, rng.u8(..4) == 0, 300);
    }
}

#[test]
fn sparse_spaces_agree_with_the_plain_solver() {
    for digits in [&[0, 1, 0, 6][..], &[0, 1, 0, 4], &[0, 1, 6], &[0, 5, 6]] {
        assert_plain(digits, false, 2500);
        assert_plain(digits, true, 2500);
    }
}

#[test]
fn values_pass_a_byte() {
    let digits = [[0, 7].as_slice(), &[3; 300]].concat();
    assert!(plain(&digits, false, 600).iter().any(|&value| value > 255));
    assert_plain(&digits, false, 600);
}

#[test]
fn searches_read_values_past_sixteen_bits() {
    let mut table = Table::default();
    table.reserve(5).unwrap();
    [0, 1, 2, 1 << 16, 3].into_iter().for_each(|value| table.push(value));
    assert!(table.has_split(4, 1..3, 1 << 16 | 1) && !table.has_split(4, 1..3, 1));
}

#[test]
fn published_periods_are_proved() {
    let published = [("0.77", 12, 71), ("0.07", 34, 53), ("0.156", 349, 3479), ("0.644", 442, 3256)];
    for (code, length, preperiod) in published {
        assert_eq!(period(code, 1_000_000_000), Some((length, preperiod)), "{code}");
    }
}

#[test]
fn a_period_waits_for_its_proof() {
    assert_eq!((period("0.77", 166), period("0.77", 167)), (None, Some((12, 71))));
    assert!((0..6).all(|upto| period("0.1", upto).is_none()));
    assert_eq!(period("0.1", 6), Some((1, 2)));
    let mut kayles = Sequence::new(rules("0.77", false));
    kayles.extend(1000, &Watch::default()).unwrap();
    assert_eq!(kayles.period(166, &Watch::default()), Ok(None));
}

#[test]
fn a_proved_period_holds_far_beyond_its_proof() {
    for number in 0..128u8 {
        let digits = [number / 64 * 4, number / 8 % 8, number % 8];
        let (code, values) = (format!("{}.{}{}", digits[0], digits[1], digits[2]), plain(&digits, false, 200));
        if let Some((length, start)) = (0..40).find_map(|upto| period(&code, upto)) {
            assert!((start..200 - length).all(|heap| values[heap] == values[heap + length]), "{code}");
            assert!(start == 0 || values[start - 1] != values[start - 1 + length], "{code}");
        }
    }
}

#[test]
fn a_code_has_one_spelling() {
    let spelled = |text: &str| text.parse::<Code>().map(|code| code.to_string());
    for (text, normal) in [(".77", "0.77"), ("0.0770", "0.077"), ("4", "4.0"), ("4.", "4.0"), ("0", "0.0")] {
        assert_eq!(spelled(text).as_deref(), Ok(normal));
    }
    assert!(spelled("0.78").unwrap_err().contains("'8'"));
    assert!(["", ".", "77", "2.1", "0.7.7", "-0.7"].into_iter().all(|text| spelled(text).is_err()));
}

//! `ogs-peer CODE UPTO` prints the largest Grundy value of the heaps from 0 to UPTO, and their total.

use ogs::{RC2Solver, Solver};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, code, upto] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: ogs-peer CODE UPTO".into());
    };
    let heaps = upto.parse::<usize>()? + 1;
    let values = RC2Solver::<true>::with_capacity(code.parse()?, heaps).take(heaps).map(u64::from);
    let (largest, total) = values.fold((0, 0), |(largest, total), value| (value.max(largest), total + value));
    println!("{largest} {total}");
    Ok(())
}

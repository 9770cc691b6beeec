//! Runs a spec from Rust: `cargo run --release --example run_spec sweeps/moore-seven-heaps.toml`.

/// Lets the memory budget see the sum of all allocations.
#[global_allocator]
static ALLOCATOR: rungs::Metered = rungs::Metered;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a spec")?;
    let rung = rungs::Rung::open(path)?;
    let outcome = rung.run()?;
    println!("{outcome}");
    for (prediction, held) in outcome.verdicts() {
        println!("{prediction}: {}", held.map_or("untested", |held| if held { "held" } else { "broken" }));
    }
    println!(
        "{} of {} cells were cached; the results are in {}",
        outcome.cached,
        rung.cells(),
        outcome.folder.display()
    );
    Ok(())
}

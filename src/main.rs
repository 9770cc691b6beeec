//! The `rungs` command.

#[global_allocator]
static ALLOCATOR: rungs::Metered = rungs::Metered;

fn main() -> std::process::ExitCode {
    rungs::main()
}

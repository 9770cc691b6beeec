//! Ending the process from outside the command's own flow. The store is safe to leave at any moment.

use std::sync::Once;
use std::thread;
use std::time::{Duration, Instant};

use super::note;
use crate::limits;

/// The exit status after Ctrl-C.
pub const INTERRUPTED: u8 = 130;
/// How long work has to stop by itself. A long sort or a compilation cannot.
const GRACE: Duration = Duration::from_millis(400);
/// A signal that comes sooner after the first is the same one again: `timeout` sends each twice.
const ECHO: Duration = Duration::from_millis(500);

/// Runs no destructors and no exit handlers, which other threads may still need.
fn exit(status: u8) -> ! {
    // SAFETY: it may be called at any time.
    unsafe { libc::_exit(status.into()) }
}

pub fn say_interrupted() {
    static SAID: Once = Once::new();
    SAID.call_once(|| note("interrupted; finished cells are kept"));
}

/// Makes Ctrl-C and SIGTERM stop the work and save what is finished. A second one ends the process at once.
pub fn catch_interrupts() {
    static CAUGHT: Once = Once::new();
    let mut first = None;
    let stop = move || {
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            exit(INTERRUPTED);
        }
        limits::interrupt();
        drop(thread::Builder::new().spawn(|| {
            thread::sleep(GRACE);
            limits::exit_when_safe(|| {
                say_interrupted();
                exit(INTERRUPTED)
            })
        }));
    };
    // A hang-up is left as it was, so that a run outlives it under `nohup`, and Slurm jobs always do.
    // SAFETY: the disposition that is put back is the one that was there.
    CAUGHT.call_once(|| unsafe {
        let hang_up = libc::signal(libc::SIGHUP, libc::SIG_IGN);
        drop(ctrlc::set_handler(stop));
        libc::signal(libc::SIGHUP, hang_up);
    });
}

pub fn out_of_memory() -> ! {
    const MESSAGE: &str = "error: out of memory: this needs more than the machine, its cgroup or `ulimit` allows; \
        cached cells and stored results are kept\n";
    // SAFETY: the pointer and the length are those of the message. Rust's own stderr might allocate or wait for a lock.
    unsafe { libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len()) };
    exit(2)
}

/// Makes a write past `ulimit -f` an error that names its file, as a full disk is, instead of a fatal signal.
pub fn survive_file_size_limit() {
    // SAFETY: to ignore a signal runs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

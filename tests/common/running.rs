//! A command that is still running.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::Ran;

pub fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap_or(-1), out, err }
}

pub fn signal(child: &Child, signal: i32) {
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// Waits for the first line on stderr.
#[allow(clippy::unbuffered_bytes, reason = "what follows the line must stay in the pipe")]
pub fn first_remark(child: &mut Child) -> String {
    let bytes = child.stderr.as_mut().unwrap().bytes().map(Result::unwrap);
    String::from_utf8(bytes.take_while(|&byte| byte != b'\n').collect()).unwrap()
}

/// Waits for a condition. The deadline only turns a hang into a failure.
#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(100));
    }
}

//! A project's cache, while other runs wait.

use super::{Outcome, note, stopping};
use crate::store::{Cache, Project};

/// It tells of any damage that was met, however the command ends.
pub struct Locked {
    pub cache: Cache,
}

impl Locked {
    /// From here on there is work to lose, so Ctrl-C asks it to stop instead of ending the process.
    pub fn open(project: &Project) -> Outcome<Self> {
        stopping::catch_interrupts();
        Ok(Self { cache: Cache::open(project, || note("waiting for another run in this project to finish"))? })
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        self.cache.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    }
}

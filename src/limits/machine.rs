//! How much memory this process can have before it is refused more, or killed.

use std::fs;
use std::path::Path;

/// The stack of each thread that computes.
pub const STACK: usize = 8 << 20;
/// The address space that glibc sets aside for an arena, of which each thread would like its own.
const ARENA: u64 = 64 << 20;
/// The address space of the program itself, its other threads, compiled code and the C libraries' buffers.
const PROGRAM: u64 = 160 << 20;

/// What `ulimit -v` or `ulimit -d` allows.
fn address_space() -> u64 {
    let limit = |resource: rlimit::Resource| resource.get_soft().unwrap_or(u64::MAX);
    limit(rlimit::Resource::AS).min(limit(rlimit::Resource::DATA))
}

/// A thread for each core, or fewer if their stacks would crowd the address space.
pub fn threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    (address_space() / 8 / STACK as u64).clamp(1, cores as u64) as usize
}

/// The bytes that the machine, the process's cgroups and its limits leave for data. Call it before threads start.
pub fn room(threads: usize) -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let resident = system.total_memory().min(cgroup_limit(&groups, Path::new("/sys/fs/cgroup")));

    let (space, threads) = (address_space(), threads as u64);
    let arenas = (space / 16 / ARENA).min(threads + 2);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if arenas < threads + 2 {
        // SAFETY: it only tunes the allocator. The first arena takes no address space ahead of need.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1 + arenas as i32) };
    }
    let overhead = PROGRAM + threads * STACK as u64 + arenas * ARENA;
    resident.min(space.saturating_sub(overhead).max(space / 16))
}

/// The least limit of the cgroups that `groups` lists and of those above them, in either version of the hierarchy.
fn cgroup_limit(groups: &str, root: &Path) -> u64 {
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => (root.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse::<u64>().ok();
        Path::new(group).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit).min().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_held_to_the_least_limit_above_it() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job_7/memory.max", "4000\n"),
            ("slurm/job_7/task_0/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "8000\n"),
            ("memory/job_8/memory.limit_in_bytes", "3000\n"),
        ] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), limit).unwrap();
        }
        let limit = |groups| cgroup_limit(groups, root.path());
        assert_eq!(limit("0::/slurm/job_7/task_0\n"), 4000);
        assert_eq!(limit("5:cpu:/slurm\n4:memory:/job_8/step_0\n0::/\n"), 3000);
        // A container sees its own group as the root, under the host's name for it.
        assert_eq!(limit("4:memory:/docker/abc\n"), 8000);
        assert_eq!(limit("0::/\n"), u64::MAX);
    }
}

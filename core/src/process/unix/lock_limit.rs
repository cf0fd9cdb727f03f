//! Marks a process and all its descendants on Linux, by their limit on file locks.
//!
//! Linux no longer enforces that limit, but every child inherits it and `/proc` shows it. So it stays with a process
//! that clears its environment, closes its files and detaches. If it cannot be set, the environment is the only marker.

/// A random number that is far larger than any real limit.
pub(super) fn unique() -> u64 {
    let (_, random) = uuid::Uuid::new_v4().as_u64_pair();
    (1 << 62) | (random & ((1 << 62) - 1))
}

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub(super) fn set(pid: u32, limit: u64) {
    use nix::libc;

    let limits = libc::rlimit { rlim_cur: limit, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limits` outlives the call, and the old limits are not asked for.
    unsafe { libc::prlimit(pid.cast_signed(), libc::RLIMIT_LOCKS, &raw const limits, std::ptr::null_mut()) };
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub(super) fn set(_pid: u32, _limit: u64) {}

/// Removes a mark that the process has inherited.
pub(super) fn clear(pid: u32) {
    set(pid, u64::MAX);
}

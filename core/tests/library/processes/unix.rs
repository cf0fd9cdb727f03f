//! Looking at other processes on Linux.

use std::path::Path;

use nix::{
    sys::signal::{self, Signal},
    unistd::{Pid, getpgid},
};

fn read(pid: i32, file: &str) -> Option<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/{file}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The ids and command lines of the processes that have this home.
pub fn with_home(home: &Path) -> Vec<(i32, String)> {
    let variable = format!("HOME={}\0", home.display());
    let entries = std::fs::read_dir("/proc").unwrap();
    entries
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|pid| read(*pid, "environ").is_some_and(|env| env.contains(&variable)))
        .filter_map(|pid| Some((pid, read(pid, "cmdline")?.replace('\0', " "))))
        .collect()
}

/// Whether this process started that one, and it has left this one's group.
pub fn is_own_child(pid: i32) -> bool {
    let leads_group = getpgid(Some(Pid::from_raw(pid))).is_ok_and(|group| group.as_raw() == pid);
    let parent = format!("PPid:\t{}\n", std::process::id());
    leads_group && read(pid, "status").is_some_and(|status| status.contains(&parent))
}

pub fn exists(pid: i32) -> bool {
    Path::new(&format!("/proc/{pid}")).exists()
}

pub fn kill(pid: i32) {
    let _ = signal::kill(Pid::from_raw(pid), Signal::SIGKILL);
}

/// Makes `path` a program that runs a shell script.
/// A child writes it, because a file that any thread of this process has open for writing cannot be run.
pub fn program(path: &Path, body: &str) -> std::path::PathBuf {
    let write =
        ["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#, path.to_str().unwrap(), body];
    assert!(std::process::Command::new("/bin/sh").args(write).status().unwrap().success());
    path.into()
}

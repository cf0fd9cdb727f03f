//! A CLI that the user has named. It gets the PATH that it would have got if Towline had found it.

use std::{
    ffi::OsStr,
    fs::File,
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
};

/// The program that `chosen` names, and the directories to add to PATH for it.
pub(super) fn resolve(
    chosen: &Path,
    path: &OsStr,
    cwd: &Path,
    usual: impl Fn() -> Vec<PathBuf>,
    login: impl Fn() -> Vec<PathBuf>,
) -> Option<(PathBuf, Vec<PathBuf>)> {
    let is_bare_name = chosen.parent() == Some(Path::new(""));
    if is_bare_name {
        return super::search(chosen, path, usual, login, &mut Vec::new());
    }
    let program = which::which_in(chosen, Some(path), cwd).ok()?;
    let mut added = directories_for(&program, path, usual, login);
    added.retain(|directory| directory.is_dir());
    Some((program, added))
}

/// If a permission keeps `program` from running: the words that add this to the error message.
pub(super) fn permission_problem(program: &Path) -> &'static str {
    match program.metadata() {
        Ok(found) if found.is_file() && cfg!(unix) => ": permission to execute it is denied",
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => ": permission to reach it is denied",
        _ => "",
    }
}

/// The directories that a search would have added to PATH if it had found `program`.
fn directories_for(
    program: &Path,
    path: &OsStr,
    usual: impl Fn() -> Vec<PathBuf>,
    login: impl Fn() -> Vec<PathBuf>,
) -> Vec<PathBuf> {
    let target = program.canonicalize().ok();
    // Installers put a link in the directory, and the user may have named its target.
    let offers_program = |directory: &PathBuf| {
        let link = directory.join("claude");
        program.parent() == Some(directory) || (link.is_symlink() && link.canonicalize().ok() == target)
    };
    if std::env::split_paths(path).any(|directory| offers_program(&directory)) {
        return Vec::new();
    }
    let usual = usual();
    if usual.iter().any(offers_program) {
        return usual;
    }
    // Only a script needs PATH in order to start, so the slow login shell is not asked about a binary.
    if !is_script(program) {
        return Vec::new();
    }
    let login = login();
    if login.iter().any(offers_program) {
        return login;
    }
    // An npm installation has its `node` beside it.
    Vec::from_iter(program.parent().map(PathBuf::from))
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    File::open(program).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

//! Finding the CLI.

mod given;
mod shim;

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Stdio,
    sync::OnceLock,
    time::Duration,
};

use super::{Ambient, Environment};
use crate::types::{Error, Failure, Options, Result};

#[cfg(unix)]
const DIRECTORIES_UNDER_HOME: &[&str] = &[
    ".local/bin",
    ".claude/local",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".yarn/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".local/share/pnpm",
    "Library/pnpm",
    ".nvm/versions/node/*/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
];
#[cfg(windows)]
const DIRECTORIES_UNDER_HOME: &[&str] = &[
    r".local\bin",
    r"AppData\Roaming\npm",
    r"AppData\Local\Microsoft\WinGet\Links",
    r"AppData\Local\pnpm",
    r".bun\bin",
    r"scoop\shims",
];
#[cfg(windows)]
const SYSTEM_DIRECTORIES: &[&str] = &[];
#[cfg(unix)]
const SYSTEM_DIRECTORIES: &[&str] =
    &["/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/bin"];
const LOGIN_SHELL_LIMIT: Duration = Duration::from_secs(3);

/// The CLI's path. If it is not on PATH, the PATH in `env` is extended so that the programs beside it, such as `node`, are found.
pub(super) fn locate(options: &Options, ambient: &Ambient, env: &mut Environment) -> Result<PathBuf> {
    let found = locate_and_list_places(options, ambient, env, &mut Vec::new())?;
    if cfg!(unix) {
        return Ok(found);
    }
    shim::executable_behind(&found).ok_or_else(|| {
        let advice = "Set `executable` or CLAUDE_CLI to claude.exe";
        not_found(
            &found,
            format!("{} is a batch file, which Towline does not run. {advice}.", found.display()),
        )
    })
}

/// Where `locate` looks, in order, up to the place that has the CLI.
#[cfg(feature = "cli")]
pub(crate) fn places_tried(options: &Options, ambient: &Ambient) -> Vec<String> {
    let mut tried = Vec::new();
    let _ = locate_and_list_places(options, ambient, &mut Environment::new(), &mut tried);
    tried
}

fn locate_and_list_places(
    options: &Options,
    ambient: &Ambient,
    env: &mut Environment,
    tried: &mut Vec<String>,
) -> Result<PathBuf> {
    let variable = |name: &str| env.get(OsStr::new(name)).or(ambient.env.get(OsStr::new(name))).cloned();
    let path = variable("PATH").unwrap_or_default();
    let chosen = options.executable.clone().map(|path| (path, "`executable`")).or_else(|| {
        variable("CLAUDE_CLI").filter(|path| !path.is_empty()).map(|path| (path.into(), "CLAUDE_CLI"))
    });
    let usual = || usual_directories(ambient.home().as_deref(), SYSTEM_DIRECTORIES);
    let login = || login_path(ambient);
    let (found, added) = match chosen {
        Some((chosen, source)) => {
            tried.push(source.into());
            given::resolve(&chosen, &path, &ambient.cwd, usual, login).ok_or_else(|| {
                let name = chosen.display();
                let problem = given::permission_problem(&ambient.cwd.join(&chosen));
                not_found(
                    &chosen,
                    format!("{source} names {name}, which is not a program that can be run{problem}"),
                )
            })?
        }
        None => {
            search(Path::new("claude"), &path, usual, login, tried).ok_or_else(|| not_installed(tried))?
        }
    };
    if !added.is_empty()
        && let Ok(widened) = std::env::join_paths(std::env::split_paths(&path).chain(added))
    {
        env.insert("PATH".into(), widened);
    }
    Ok(found)
}

/// The program of that name, and the directories to add to PATH for it.
fn search(
    name: &Path,
    path: &OsStr,
    usual: impl Fn() -> Vec<PathBuf>,
    login: impl Fn() -> Vec<PathBuf>,
    tried: &mut Vec<String>,
) -> Option<(PathBuf, Vec<PathBuf>)> {
    // A relative entry would let a checked-out repository supply its own `claude`.
    let on_path = || std::env::split_paths(path).filter(|directory| directory.is_absolute()).collect();
    let stages: [&dyn Fn() -> Vec<PathBuf>; 3] = [&on_path, &usual, &login];
    for (stage, directories) in stages.iter().map(|stage| stage()).enumerate() {
        for directory in &directories {
            tried.push(directory.display().to_string());
            let Ok(found) = which::which(directory.join(name)) else { continue };
            // The first stage's directories are on PATH already.
            let added = directories.into_iter().filter(|directory| stage > 0 && directory.is_dir()).collect();
            return Some((found, added));
        }
    }
    None
}

fn not_installed(tried: &[String]) -> Error {
    let advice =
        "Install it with `npm install -g @anthropic-ai/claude-code`, or set `executable` or CLAUDE_CLI";
    not_found(
        Path::new("claude"),
        format!("Claude Code was not found. {advice}. Looked in: {}", tried.join(", ")),
    )
}

/// Where installers put the CLI. Of several versions of Node, the most recently installed comes first.
fn usual_directories(home: Option<&Path>, system_wide: &[&str]) -> Vec<PathBuf> {
    let personal = home.into_iter().flat_map(|home| {
        DIRECTORIES_UNDER_HOME.iter().flat_map(move |place| {
            if !place.contains('*') {
                return vec![home.join(place)];
            }
            let pattern = format!("{}/{place}", glob::Pattern::escape(&home.to_string_lossy()));
            let mut versions: Vec<_> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
            versions
                .sort_by_key(|version| std::cmp::Reverse(version.metadata().and_then(|m| m.modified()).ok()));
            versions
        })
    });
    personal.chain(system_wide.iter().map(PathBuf::from)).collect()
}

/// The PATH of the user's login shell, which a desktop app does not inherit. The shell is asked once.
fn login_path(ambient: &Ambient) -> Vec<PathBuf> {
    static PATH: OnceLock<Vec<PathBuf>> = OnceLock::new();
    let shell = ambient.env.get(OsStr::new("SHELL")).filter(|_| cfg!(unix));
    PATH.get_or_init(|| shell.and_then(|shell| ask_shell(shell, LOGIN_SHELL_LIMIT)).unwrap_or_default())
        .clone()
}

fn ask_shell(shell: &OsStr, limit: Duration) -> Option<Vec<PathBuf>> {
    let mut command = tokio::process::Command::new(shell);
    command.args(["-l", "-c", "/usr/bin/env"]).stdin(Stdio::null()).kill_on_drop(true);
    let ask = async move { tokio::time::timeout(limit, command.output()).await };
    // On a thread and a runtime of its own, because the caller may be any runtime's only worker.
    let wait =
        || tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?.block_on(ask).ok()?.ok();
    let output = std::thread::scope(|scope| scope.spawn(wait).join()).ok()??;
    let printed = String::from_utf8_lossy(&output.stdout);
    let path = OsString::from(printed.lines().rev().find_map(|line| line.strip_prefix("PATH="))?);
    Some(std::env::split_paths(&path).filter(|directory| directory.is_absolute()).collect())
}

fn not_found(executable: &Path, message: String) -> Error {
    Error::CliNotFound(Failure::new(message))
        .with(|failure| failure.executable = Some(executable.display().to_string()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn program(path: PathBuf, body: &str) -> PathBuf {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    }

    #[test]
    fn looks_on_path_then_in_the_usual_places_then_asks_the_shell() {
        let root = tempfile::tempdir().unwrap();
        let bin = root.path().join("bin");
        let home = root.path().join("h[o]me");
        let login = root.path().join("login");
        let find = || {
            let usual = || usual_directories(Some(&home), &[]);
            let mut tried = Vec::new();
            search(Path::new("claude"), bin.as_os_str(), usual, || vec![login.clone()], &mut tried)
                .ok_or_else(|| not_installed(&tried))
        };

        let error = find().unwrap_err();
        assert_eq!(error.kind(), "CliNotFound");
        for place in [&bin, &home.join(".local/bin"), &login] {
            assert!(error.message.contains(place.to_str().unwrap()), "{error}");
        }
        let by_shell = program(login.join("claude"), "");
        assert_eq!(find().unwrap(), (by_shell, vec![login.clone()]));
        let by_nvm = program(home.join(".nvm/versions/node/v22.1.0/bin/claude"), "");
        assert_eq!(find().unwrap(), (by_nvm.clone(), vec![by_nvm.parent().unwrap().into()]));
        let on_path = program(bin.join("claude"), "");
        assert_eq!(find().unwrap(), (on_path, vec![]));
    }

    #[test]
    fn a_given_cli_gets_the_path_that_finding_it_would_have_given() {
        let root = tempfile::tempdir().unwrap();
        let [usual, login, other] = ["usual", "login", "other"].map(|name| root.path().join(name));
        let neighbour = root.path().to_owned();
        let added = |chosen: &Path, path: &Path| {
            let usual = || vec![usual.clone(), neighbour.clone(), "/missing".into()];
            let login = || vec![login.clone(), neighbour.clone()];
            given::resolve(chosen, path.as_os_str(), root.path(), usual, login).unwrap().1
        };
        let nowhere = Path::new("/nowhere");

        let behind_link = program(root.path().join("versions/2.1"), "");
        std::fs::create_dir(&usual).unwrap();
        std::os::unix::fs::symlink(&behind_link, usual.join("claude")).unwrap();
        for chosen in [usual.join("claude"), behind_link, "claude".into()] {
            assert_eq!(added(&chosen, nowhere), [usual.clone(), neighbour.clone()], "{chosen:?}");
            assert!(added(&chosen, &usual).is_empty(), "{chosen:?}");
        }
        assert_eq!(added(&program(login.join("claude"), ""), nowhere), [login.clone(), neighbour.clone()]);
        assert_eq!(added(&program(other.join("claude"), ""), nowhere), [other.as_path()]);
        std::fs::write(other.join("claude"), "not a script").unwrap();
        assert!(added(&other.join("claude"), nowhere).is_empty());
    }

    #[test]
    fn the_option_outranks_the_variable_which_outranks_path() {
        let root = tempfile::tempdir().unwrap();
        let [option, variable, on_path] =
            ["a", "b", "c"].map(|name| program(root.path().join(name).join("claude"), ""));
        let mut ambient =
            Ambient { cwd: root.path().into(), env: [("PATH".into(), root.path().join("c").into())].into() };
        let find =
            |options: &Options, ambient: &Ambient| locate(options, ambient, &mut Environment::new()).unwrap();

        assert_eq!(find(&Options::new(), &ambient), on_path);
        ambient.env.insert("CLAUDE_CLI".into(), variable.clone().into());
        assert_eq!(find(&Options::new(), &ambient), variable);
        assert_eq!(find(&Options::new().executable("a/claude"), &ambient), option);
    }

    #[test]
    fn a_login_shell_is_read_past_its_banner_and_not_waited_for_long() {
        let root = tempfile::tempdir().unwrap();
        let chatty = program(root.path().join("chatty"), "echo Welcome; echo PATH=/one:relative:/two");
        let stuck = program(root.path().join("stuck"), "exec sleep 60");
        assert_eq!(
            ask_shell(chatty.as_os_str(), Duration::from_secs(30)),
            Some(vec!["/one".into(), "/two".into()])
        );
        assert_eq!(ask_shell(stuck.as_os_str(), Duration::from_millis(50)), None);
    }
}

//! The host's environment variables. They are the process's, unless the calling thread has its own, as a Node `Worker` does.

use std::{collections::BTreeMap, ffi::OsString, path::PathBuf, sync::Arc};

pub(crate) type Variables = Arc<BTreeMap<String, String>>;

tokio::task_local! {
    static THREAD_VARIABLES: Variables;
}

/// Runs `work` with these variables, if there are any, in place of the process's.
pub(crate) fn with<T>(variables: Option<Variables>, work: impl FnOnce() -> T) -> T {
    match variables {
        Some(variables) => THREAD_VARIABLES.sync_scope(variables, work),
        None => work(),
    }
}

/// The calling thread's own variables, if it has any. Pass them to `with` for work that runs on another thread.
pub(crate) fn own() -> Option<Variables> {
    THREAD_VARIABLES.try_with(Arc::clone).ok()
}

pub(crate) fn all() -> Vec<(OsString, OsString)> {
    match own() {
        Some(variables) => variables.iter().map(|(name, value)| (name.into(), value.into())).collect(),
        None => std::env::vars_os().collect(),
    }
}

/// A variable that holds a path. An empty one counts as unset.
pub(crate) fn path(name: &str) -> Option<PathBuf> {
    let value = match own() {
        Some(variables) => {
            let is_wanted =
                |other: &str| other == name || (cfg!(windows) && other.eq_ignore_ascii_case(name));
            variables.iter().find(|(other, _)| is_wanted(other)).map(|(_, value)| value.into())
        }
        None => std::env::var_os(name),
    };
    value.filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The name of the variable that holds the home directory.
pub(crate) const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

pub(crate) fn home() -> Option<PathBuf> {
    path(HOME).or_else(std::env::home_dir)
}

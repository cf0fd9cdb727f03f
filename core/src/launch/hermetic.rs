//! What `hermetic` leaves out, and the one file that it can let in.

use std::{io::ErrorKind, path::Path};

use crate::types::*;

/// These turn off auto memory and git status, which `setting_sources` does not. Users whose folders lie in one
/// checkout would otherwise share both.
const VARIABLES_TO_SET: &[&str] =
    &["CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS"];

/// With these, the host's environment would add plugins, instructions or a task list that all conversations share.
const VARIABLES_TO_REMOVE: &[&str] =
    &["CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "CLAUDE_CODE_PLUGIN_DIRS", "CLAUDE_CODE_TASK_LIST_ID"];

impl Options {
    pub(crate) fn hermetic_scope(&self) -> Option<HermeticScope> {
        match self.hermetic.as_ref()? {
            Hermetic::Enabled(enabled) => enabled.then_some(HermeticScope::Full),
            Hermetic::Scope(scope) => Some(*scope),
        }
    }
}

pub(super) fn setting_sources(scope: HermeticScope) -> Vec<SettingSource> {
    match scope {
        HermeticScope::Full | HermeticScope::Folder => vec![],
        HermeticScope::Project => vec![SettingSource::User],
    }
}

/// The variables to change. `None` removes one.
pub(super) fn variables(options: &Options) -> Vec<(&'static str, Option<String>)> {
    let Some(scope) = options.hermetic_scope() else { return Vec::new() };
    let mut variables: Vec<_> = VARIABLES_TO_SET.iter().map(|name| (*name, Some("1".to_owned()))).collect();
    // The environment is the user's own configuration, which `project` keeps.
    if scope != HermeticScope::Project {
        variables.extend(VARIABLES_TO_REMOVE.iter().map(|name| (*name, None)));
    }
    variables
}

/// For the scope `folder`: the CLAUDE.md in `cwd`, if there is one, as a part of the system prompt.
///
/// The CLI cannot be made to load just that file. As an added directory, the folder would bring its rules, the targets
/// of its links and, on older releases, the plugins that its settings name.
pub(super) fn folder_instructions(options: &Options, cwd: &Path) -> Result<Option<String>> {
    if options.hermetic_scope() != Some(HermeticScope::Folder) {
        return Ok(None);
    }
    let path = cwd.join("CLAUDE.md");
    let cannot_load =
        |cause: String| Error::invalid("hermetic", format!("cannot load {}: {cause}", path.display()));
    let target = match dunce::canonicalize(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        target => target.map_err(|cause| cannot_load(cause.to_string()))?,
    };
    if !dunce::canonicalize(cwd).is_ok_and(|folder| target.starts_with(folder)) {
        return Err(cannot_load("it is a link that leads out of the folder".into()));
    }
    // Reading a pipe would never end.
    if !target.is_file() {
        return Err(cannot_load("it is not a file".into()));
    }
    let text = super::initialize::read_prompt(&target).map_err(|cause| cannot_load(cause.to_string()))?;
    Ok(Some(format!("Instructions from CLAUDE.md in the working directory:\n\n{text}")))
}

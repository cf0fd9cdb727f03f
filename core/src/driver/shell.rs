//! Takes the shell of a restarted process back to the directory that it was in.
//!
//! A resume starts in `cwd` again. Starting the CLI in the other directory would move the root of every relative
//! permission rule, and so would its `set_cwd` request. Only a `cd` in the CLI's own shell moves nothing else.
//! A plugin's command can run one without a model call, and is then removed from the conversation again.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::{path::Path, time::Duration};

use serde_json::json;
use tempfile::TempDir;

use super::DriverHandle;
use crate::{launch::Prompt, types::*};

const PLUGIN: &str = "towline-restart";
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// Writes the plugin, unless `directory` is where a process in `cwd` starts anyway. The process needs it as `--plugin-dir`.
pub(crate) fn write_plugin(cwd: &Path, directory: &Path) -> std::io::Result<Option<TempDir>> {
    if dunce::canonicalize(cwd)? == dunce::canonicalize(directory)? {
        return Ok(None);
    }
    let plugin = tempfile::Builder::new().prefix("towline-").tempdir()?;
    let quoted = match quote(directory) {
        Some(quoted) => quoted,
        None => {
            // The CLI resolves the link after the `cd`, so the shell ends up with the directory's real name.
            let link = plugin.path().join("directory");
            symlink(directory, &link)?;
            quote(&link)
                .ok_or_else(|| std::io::Error::other("the temporary folder's name cannot be quoted"))?
        }
    };
    let manifest = json!({"name": PLUGIN}).to_string();
    let command =
        format!("---\nallowed-tools: Bash(cd *)\ndisable-model-invocation: true\n---\n!`cd {quoted}`\n");
    for (folder, name, text) in [(".claude-plugin", "plugin.json", manifest), ("commands", "cd.md", command)]
    {
        std::fs::create_dir(plugin.path().join(folder))?;
        std::fs::write(plugin.path().join(folder).join(name), text)?;
    }
    Ok(Some(plugin))
}

/// A path as one word of a plugin's command. The command's template acts on some characters, and cannot escape them.
fn quote(path: &Path) -> Option<String> {
    let text =
        path.to_str().filter(|text| !text.contains(|c: char| c == '`' || c == '$' || c.is_control()))?;
    shlex::try_quote(text).ok().map(String::from)
}

/// Runs the plugin's command. Nothing may be listening to the process, and its hooks must be off.
pub(crate) async fn change_directory(driver: &DriverHandle) -> Result<()> {
    let id = uuid::Uuid::new_v4().to_string();
    let finished = async {
        let answer = driver.run_command(&Prompt::command(&format!("/{PLUGIN}:cd")), &id, false).await;
        driver.quiet().await;
        answer
    };
    let too_slow = |_| Error::timed_out("The shell did not return to its directory within", TIME_LIMIT);
    tokio::time::timeout(TIME_LIMIT, finished).await.map_err(too_slow)?;
    driver.remove_prompt(&id).await
}

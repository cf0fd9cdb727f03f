//! Windows package managers put a batch file on PATH. Running it would send every argument through `cmd.exe`.

use std::path::{Path, PathBuf};

use regex::Regex;

/// `program` itself, or the executable that it starts if it is a batch file. None for one that does anything else.
pub(super) fn executable_behind(program: &Path) -> Option<PathBuf> {
    let extension = program.extension().unwrap_or_default();
    if !["cmd", "bat"].iter().any(|batch| extension.eq_ignore_ascii_case(batch)) {
        return Some(program.into());
    }
    // A path from the file's own directory, followed by all the arguments and nothing else.
    let call = Regex::new(r#"(?im)^@?"%(?:dp0%|~dp0)\\?([^"%]+\.exe)"\s+%\*\s*$"#).ok()?;
    let text = std::fs::read_to_string(program).ok()?;
    let relative_path = call.captures(&text)?.get(1)?.as_str();
    let mut executable = program.parent()?.to_owned();
    executable.extend(relative_path.split('\\'));
    executable.is_file().then_some(executable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shim_gives_its_executable_and_any_other_batch_file_gives_nothing() {
        let root = tempfile::tempdir().unwrap();
        let shim = root.path().join("claude.CMD");
        let real = root.path().join("@scope").join("claude.exe");
        std::fs::create_dir(real.parent().unwrap()).unwrap();
        std::fs::write(&real, "").unwrap();
        let behind = |call: &str| {
            std::fs::write(&shim, format!("@ECHO off\r\nSET dp0=%~dp0\r\n{call}\r\n")).unwrap();
            executable_behind(&shim)
        };

        assert_eq!(behind(r#""%dp0%\@scope\claude.exe"   %*"#), Some(real.clone()));
        assert_eq!(behind(r#"@"%~dp0\@scope\claude.exe" %*"#), Some(real.clone()));
        assert_eq!(behind(r#""%dp0%\@scope\missing.exe" %*"#), None);
        assert_eq!(behind(r#""%dp0%\@scope\claude.exe" "%dp0%\cli.js" %*"#), None);
        assert_eq!(behind(r#"wrap "%dp0%\@scope\claude.exe" %*"#), None);
        assert_eq!(executable_behind(&real), Some(real));
    }
}

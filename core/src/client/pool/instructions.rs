//! The files that a CLI reads for the model when it starts: CLAUDE.md, rules, memory, skills, agents and commands.

use std::path::{Path, PathBuf};

use crate::{history::folder_name, launch::Launch};

const MEMORY_FILES: [&str; 4] = ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"];
const FOLDERS: [&str; 5] = ["rules", "skills", "agents", "commands", "output-styles"];
/// Past this many files, looking at them all costs more than a new process saves.
const MOST_FILES: usize = 2000;
const LARGEST_FILE: u64 = 1 << 20;

/// Where such files are or would be. `roots` are the working directories. There is no list if it would be too long.
pub(super) fn paths(launch: &Launch, roots: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let config_dir = launch.config_dir()?;
    let mut paths = Vec::new();
    let mut memory_files = vec![config_dir.join("CLAUDE.md")];
    let mut folders = Vec::from(FOLDERS.map(|name| config_dir.join(name)));
    for directory in roots.iter().flat_map(|root| root.ancestors()) {
        memory_files.extend(MEMORY_FILES.map(|name| directory.join(name)));
        folders.extend(FOLDERS.map(|name| directory.join(".claude").join(name)));
        let project = config_dir.join("projects").join(folder_name(&directory.to_string_lossy()));
        paths.push(project.join("memory/MEMORY.md"));
    }
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            // Of a skill, only this file is read before the skill is used.
            let skill = path.join("SKILL.md");
            match (skill.exists(), path.is_dir()) {
                (true, _) => paths.push(skill),
                (false, true) => folders.push(path.clone()),
                (false, false) => memory_files.push(path.clone()),
            }
            paths.push(path);
        }
        if paths.len() > MOST_FILES {
            return None;
        }
    }
    let mut seen = std::collections::HashSet::new();
    while let Some(file) = memory_files.pop() {
        if let Ok(real) = dunce::canonicalize(&file)
            && seen.insert(real)
        {
            memory_files.extend(imports(&file, launch));
        }
        paths.push(file);
        if paths.len() > MOST_FILES {
            return None;
        }
    }
    Some(paths)
}

/// Whatever could be an `@path` import in a file.
fn imports(file: &Path, launch: &Launch) -> Vec<PathBuf> {
    // The path may come from a file that a model wrote, and reading a device or a pipe might never end.
    if !file.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_FILE) {
        return Vec::new();
    }
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let resolve = |target: &str| match target.strip_prefix("~/") {
        Some(rest) => launch.home().map(|home| home.join(rest)),
        None => file.parent().map(|folder| folder.join(target)),
    };
    text.split_whitespace().filter_map(|word| word.strip_prefix('@')).filter_map(resolve).collect()
}

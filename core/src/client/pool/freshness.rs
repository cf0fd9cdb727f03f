//! Whether the configuration that a waiting process read at its start is still the configuration on disk.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::instructions;
use crate::{
    launch::{Launch, settings_files},
    system::runtime::read_files,
    types::{Options, Paths},
};

const POLICY_DIRECTORIES: &[&str] =
    &["/etc/claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode"];

/// On macOS the login is in this file, under the home directory. Only its time and size are looked at.
const KEYCHAIN: &str = "Library/Keychains/login.keychain-db";

/// Where macOS puts the settings of a device management profile.
const MANAGED_PREFERENCES: &str = "/Library/Managed Preferences/com.anthropic.claudecode.plist";

/// A file's time and size.
pub(super) type Stamp = (SystemTime, u64);

pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

#[derive(Clone, PartialEq)]
pub(super) struct Fingerprint {
    /// The directory with its links resolved.
    cwd: PathBuf,
    /// Those that exist.
    files: Vec<(PathBuf, Stamp)>,
    mcp_servers: u64,
    account: Option<Account>,
    pub has_project_servers: bool,
}

/// Who is logged in. It shows a change of login wherever the system keeps the credentials.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    account_uuid: Option<String>,
    organization_uuid: Option<String>,
}

/// The parts of the CLI's state file that name the account and the MCP servers. The rest changes all the time.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct State<'a> {
    oauth_account: Option<Account>,
    #[serde(borrow)]
    mcp_servers: Option<&'a RawValue>,
    #[serde(borrow)]
    disabled_mcp_servers: Option<&'a RawValue>,
    #[serde(borrow)]
    projects: BTreeMap<PathBuf, State<'a>>,
}

fn named_files(options: &Options) -> Vec<PathBuf> {
    options.mcp_config.iter().flat_map(Paths::as_slice).chain(&options.settings_file).cloned().collect()
}

impl Fingerprint {
    pub async fn take(launch: &Launch, options: &Options) -> Self {
        let launch = launch.clone();
        let given = named_files(options);
        read_files(move || Self::read(&launch, &given)).await
    }

    /// With the files that a spare reads only at its claim. There is none if they are too many to look at.
    pub async fn with_instructions(launch: &Launch, options: &Options) -> Option<Self> {
        let launch = launch.clone();
        let mut given = named_files(options);
        let mut roots = options.additional_dirs.clone().unwrap_or_default();
        roots.push(".".into());
        read_files(move || {
            let roots = roots.iter().filter_map(|root| dunce::canonicalize(launch.cwd.join(root)).ok());
            given.extend(instructions::paths(&launch, &Vec::from_iter(roots))?);
            given.extend(POLICY_DIRECTORIES.iter().map(|directory| Path::new(directory).join("CLAUDE.md")));
            Some(Self::read(&launch, &given))
        })
        .await
    }

    /// `given` are further files to look at.
    fn read(launch: &Launch, given: &[PathBuf]) -> Self {
        let mut paths = settings_files(launch);
        paths.push(launch.executable.clone());
        paths.push(MANAGED_PREFERENCES.into());
        paths.extend(launch.home().map(|home| home.join(KEYCHAIN)));
        let mut add =
            |directory: &Path, names: &[&str]| paths.extend(names.iter().map(|name| directory.join(name)));
        if let Some(directory) = launch.config_dir() {
            add(&directory, &[".credentials.json", "plugins/installed_plugins.json"]);
        }
        for directory in POLICY_DIRECTORIES {
            add(Path::new(directory), &["managed-settings.json", "managed-settings.d", "managed-mcp.json"]);
        }
        let cwd = dunce::canonicalize(&launch.cwd).unwrap_or_default();
        for directory in cwd.ancestors() {
            add(directory, &[".mcp.json"]);
        }
        paths.extend(given.iter().map(|path| cwd.join(path)));

        let state = launch.state_file().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let state: State = serde_json::from_slice(&state).unwrap_or_default();
        let mut hasher = DefaultHasher::new();
        // A spare may be claimed for any project, so the servers of all of them count.
        for scope in state.projects.values().chain([&state]) {
            let parts =
                [scope.mcp_servers, scope.disabled_mcp_servers].into_iter().flatten().map(RawValue::get);
            for part in parts.filter(|part| !["{}", "[]"].contains(part)) {
                part.hash(&mut hasher);
            }
        }
        let has_project_servers = cwd.ancestors().any(|directory| {
            let local = state.projects.get(directory).and_then(|project| project.mcp_servers);
            directory.join(".mcp.json").exists() || local.is_some_and(|servers| servers.get() != "{}")
        });
        Self {
            cwd,
            files: paths.into_iter().filter_map(|path| stamp(&path).map(|found| (path, found))).collect(),
            mcp_servers: hasher.finish(),
            account: state.oauth_account,
            has_project_servers,
        }
    }
}

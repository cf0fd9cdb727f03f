//! Starts a process, and brings it to the point where it can take a prompt.

use std::{io::Write, path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use semver::Version;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Assignment, DriverHandle,
    account::account,
    diagnose::{diagnose, rejected_flag},
    handle::{Command, ProcessInfo},
    task::drive,
    verify::verify,
};
use crate::{
    launch::{Launch, Live, check_version},
    process::{Process, Purpose},
    system::runtime::{PerProcess, read_files},
    types::*,
};

/// The first release that is known to refuse mistyped flag settings, and to have every hook event.
const FIRST_STRICT_VERSION: Version = Version::new(2, 1, 358);
/// The field of `initialize` that holds the schema of the answer.
pub(super) const SCHEMA: &str = "jsonSchema";
pub(super) const IGNORE_RECORDED_PROMPT: &str = "--system-prompt-snapshot=off";
/// The flags that choose a stored conversation.
const RESUME_FLAGS: [&str; 3] = ["--resume=", "--continue", "--from-pr="];
const SETTINGS_ON_STDIN: &str = "--initialize-fields=settings";

/// The CLIs that turned out not to take settings on stdin.
static NEED_SETTINGS_FILE: PerProcess<Mutex<Vec<PathBuf>>> = PerProcess::new(Mutex::default);

/// All that goes into a new process.
#[derive(Clone, PartialEq)]
pub(crate) struct Start {
    pub launch: Launch,
    pub live: Live,
    /// The flags that say which conversation to open, and how. With none, it is a new one.
    pub origin: Vec<String>,
    pub spending_cap: Option<f64>,
}

/// Something that is dropped once the process is gone.
pub(crate) type Held = Arc<dyn Send + Sync>;

impl Start {
    pub fn args(&self) -> Vec<String> {
        let cap = self.spending_cap.map(|cap| format!("--max-budget-usd={cap}"));
        [self.launch.args.clone(), self.live.args(), self.origin.clone(), Vec::from_iter(cap)].concat()
    }

    pub fn forks(&self) -> bool {
        self.origin.iter().any(|flag| flag == "--fork-session")
    }

    pub fn resumes(&self) -> bool {
        self.origin.iter().any(|flag| is_resume_flag(flag))
    }

    /// The conversation that is resumed or forked, unless the CLI has to find it by its name or its age.
    pub fn resumed_id(&self) -> Option<&str> {
        let mut targets = self.origin.iter().filter_map(|flag| flag.strip_prefix("--resume="));
        targets.find(|target| id::is_valid_session_id(target))
    }

    /// Opens the conversation by its id, in place of however it was picked.
    pub fn resume_instead(&mut self, id: &str, options: &Options) {
        self.origin = vec![format!("--resume={id}")];
        if options.has_system_prompt() {
            self.ignore_recorded_prompt(options);
        }
    }

    /// The CLI records the first system prompt and uses it for every resume, whatever it is given then.
    pub fn ignore_recorded_prompt(&mut self, options: &Options) {
        if options.system_prompt_snapshot.is_none() {
            self.origin.push(IGNORE_RECORDED_PROMPT.into());
        }
    }

    /// Starts a process that is ready for a prompt.
    pub async fn run(&self, assignment: &Assignment, held: Held) -> Result<DriverHandle> {
        if !self.may_need_recorded_prompt(&assignment.options) {
            return self.run_as_given(assignment, held).await;
        }
        if let Some(id) = self.resumed_id() {
            let restored = self.read_recorded_prompt(id, assignment).await;
            return restored.as_ref().unwrap_or(self).run_as_given(assignment, held).await;
        }
        // Only the CLI can tell which conversation this is. If that has a prompt of its own, it takes a second start.
        let driver = self.run_as_given(assignment, held.clone()).await?;
        let Some(id) = driver.session_id() else { return Ok(driver) };
        let Some(mut restored) = self.read_recorded_prompt(&id, assignment).await else { return Ok(driver) };
        driver.stop().await;
        restored.origin.retain(|flag| !is_resume_flag(flag));
        restored.origin.push(format!("--resume={id}"));
        let driver = restored.run_as_given(assignment, held).await?;
        driver.name_session(Some(id));
        Ok(driver)
    }

    async fn read_recorded_prompt(&self, id: &str, assignment: &Assignment) -> Option<Self> {
        let start = self.clone();
        let id = id.to_owned();
        let options = assignment.options.clone();
        read_files(move || start.with_recorded_prompt(&id, &options)).await
    }

    async fn run_as_given(&self, assignment: &Assignment, held: Held) -> Result<DriverHandle> {
        let driver = self.initialize(assignment, held, false).await?;
        if let Err(error) = self.prepare(&driver, &assignment.options).await {
            driver.stop().await;
            return Err(error);
        }
        Ok(driver)
    }

    /// Starts a spare, which reads no project, runs no hook and starts no MCP server until it is claimed.
    pub async fn park(&self, assignment: &Assignment, held: Held) -> Result<DriverHandle> {
        let mut driver = self.initialize(assignment, held, true).await?;
        driver.facts.was_spare = true;
        Ok(driver)
    }

    /// Finds a better explanation for a failed start than its exit code.
    #[cfg(all(unix, feature = "terminal"))]
    pub async fn diagnose(&self, error: Error, options: &Options) -> Error {
        diagnose(error, &self.launch, &self.args(), options).await
    }

    async fn initialize(&self, assignment: &Assignment, held: Held, parks: bool) -> Result<DriverHandle> {
        let options = &assignment.options;
        let can_use_file = !options.runs_elsewhere();
        let mut uses_file = can_use_file && NEED_SETTINGS_FILE.get().lock().contains(&self.launch.executable);
        loop {
            let (args, request, file) = self.invocation(parks, uses_file).await?;
            let error = match self.spawn(assignment, held.clone(), args.clone(), request, file).await {
                Err(error @ Error::CliExecution(_)) => error,
                started => return started,
            };
            if !can_use_file || rejected_flag(&error, &args) != Some("initialize-fields") {
                return Err(diagnose(error, &self.launch, &args, options).await);
            }
            NEED_SETTINGS_FILE.get().lock().push(self.launch.executable.clone());
            uses_file = true;
        }
    }

    /// The arguments, the `initialize` request, and the private file that holds the settings if they need one.
    async fn invocation(
        &self,
        parks: bool,
        uses_file: bool,
    ) -> Result<(Vec<String>, JsonObject, Option<tempfile::TempPath>)> {
        let mut args = self.args();
        let mut request = self.launch.initialize.clone();
        let mut file = None;
        match self.launch.settings.clone() {
            Some(settings) if uses_file => {
                let path = file.insert(read_files(move || private_file(&settings)).await?);
                args.push(format!("--settings={}", path.display()));
            }
            Some(settings) => {
                args.push(SETTINGS_ON_STDIN.into());
                request.insert("settings".into(), settings.into());
            }
            None => {}
        }
        if request.contains_key("settings") || request.contains_key("managedSettings") {
            args.push("--await-initialize".into());
        }
        if parks {
            args.push("--await-claim".into());
        }
        Ok((args, request, file))
    }

    async fn spawn(
        &self,
        assignment: &Assignment,
        held: Held,
        args: Vec<String>,
        request: JsonObject,
        file: Option<tempfile::TempPath>,
    ) -> Result<DriverHandle> {
        let options = &assignment.options;
        let limit = options.startup_limit();
        let starting = tokio::time::timeout(
            limit,
            Process::start(&self.launch, args, options, file, Purpose::Conversation),
        );
        let process =
            starting.await.map_err(|_| Error::timed_out("Claude Code did not start within", limit))??;
        // The conversation hears nothing of a process that may yet fail to start.
        let unconfirmed = Assignment { notices: None, ..assignment.clone() };
        let mut driver = drive(process, self.launch.clone(), unconfirmed, !self.resumes(), held);
        // A spare for any schema is initialised at its claim.
        if request.get(SCHEMA).is_some_and(Value::is_null) {
            driver.facts.held_request = Some(Arc::new(request));
            return Ok(driver);
        }
        if let Err(error) = self.send_initialize(&mut driver, request).await {
            driver.stop().await;
            return Err(error);
        }
        Ok(driver)
    }

    pub(super) async fn send_initialize(&self, driver: &mut DriverHandle, request: JsonObject) -> Result<()> {
        let info = Arc::new(handshake(driver, request).await?);
        let mode = PermissionMode::deserialize(&info["current_permission_mode"]).ok();
        driver.send(Command::StartingMode(mode));
        driver.facts = ProcessInfo { was_spare: driver.facts.was_spare, ..self.facts(&info, mode) };
        Ok(())
    }

    fn facts(&self, info: &Arc<Value>, mode: Option<PermissionMode>) -> ProcessInfo {
        let mut models = info["models"].as_array().into_iter().flatten();
        let haiku =
            models.find(|model| model["value"] == "haiku").and_then(|model| model.get("resolvedModel"));
        let version = info["claude_code_version"].as_str().and_then(|text| text.parse::<Version>().ok());
        let allows_bypass = self.launch.args.iter().any(|arg| arg == "--allow-dangerously-skip-permissions");
        ProcessInfo {
            info: info.clone(),
            was_spare: false,
            claimed_model: None,
            held_request: None,
            billing: account(info).billing,
            default_mode: mode.filter(|_| self.live.permission_mode.is_none()),
            may_bypass: allows_bypass
                || self.live.permission_mode.or(mode) == Some(PermissionMode::BypassPermissions),
            haiku: haiku.cloned(),
            is_dated: version.is_none_or(|version| version < FIRST_STRICT_VERSION),
        }
    }

    /// Checks that the process took its options, and learns what a resumed conversation brings with it.
    pub(super) async fn prepare(&self, driver: &DriverHandle, options: &Options) -> Result<()> {
        let info = &driver.facts.info;
        verify(self, driver, info, options).await?;
        if !self.resumes() {
            return Ok(());
        }
        // The first turn needs the totals from before it if it may end with no result, and on a CLI that reports only totals.
        let may_ask = self.launch.args.iter().any(|arg| arg == "--permission-prompt-tool=stdio");
        if is_old(info) || may_ask {
            driver.send(Command::StartingTotals(driver.totals().await?));
        }
        // A conversation that was picked by name or by age has to be locked before any prompt, which takes its id.
        if self.resumed_id().is_none() {
            driver.name_session(driver.status("Session ID").await?);
        }
        Ok(())
    }
}

fn is_resume_flag(flag: &str) -> bool {
    RESUME_FLAGS.iter().any(|name| flag.starts_with(name))
}

/// The oldest releases do not name their version in the answer to `initialize`.
pub(crate) fn is_old(info: &Value) -> bool {
    info.get("claude_code_version").is_none()
}

/// Sends `initialize`, and checks the CLI's version.
async fn handshake(driver: &DriverHandle, request: JsonObject) -> Result<Value> {
    let info = driver.request(request.into()).await?.map_err(Error::execution)?;
    let version = match info.get("claude_code_version") {
        Some(version) => version.clone(),
        None => {
            let reply = driver.request(json!({"subtype": "get_binary_version"})).await?;
            reply.unwrap_or_default()["version"].clone()
        }
    };
    check_version(version.as_str(), driver.launch())?;
    Ok(info)
}

fn private_file(settings: &JsonObject) -> Result<tempfile::TempPath> {
    let write = || -> std::io::Result<_> {
        let mut file = tempfile::Builder::new().prefix("towline-").suffix(".json").tempfile()?;
        file.write_all(json!(settings).to_string().as_bytes())?;
        Ok(file.into_temp_path())
    };
    write().map_err(|cause| Error::execution(format!("cannot write the settings to a private file: {cause}")))
}

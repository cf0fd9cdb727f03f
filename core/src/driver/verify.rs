//! Checks, before any prompt is sent, that a new process took its options.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    time::Duration,
};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{DriverHandle, Start};
use crate::{launch::Launch, system::runtime::PerProcess, types::*};

/// Hashes of a CLI with a set of tools, all of which it has been seen to accept.
static ACCEPTED_TOOLS: PerProcess<Mutex<HashSet<u64>>> = PerProcess::new(Mutex::default);
const ACCEPTED_TOOLS_KEPT: usize = 10_000;

/// In-process servers connect some tens of milliseconds after `initialize`, and nothing announces it.
const STATUS_INTERVAL: Duration = Duration::from_millis(5);
const STATUS_ATTEMPTS: usize = 400;

/// The CLI drops much that it does not understand, and says nothing.
pub(super) async fn verify(
    start: &Start,
    driver: &DriverHandle,
    info: &Value,
    options: &Options,
) -> Result<()> {
    if let Some(offered) = info["agents"].as_array() {
        let is_missing = |name: &&String| !offered.iter().any(|agent| agent["name"] == **name);
        if let Some(name) = options.agents.iter().flat_map(|agents| agents.keys()).find(is_missing) {
            return Err(Error::invalid(format!("agents.{name}"), "the CLI did not accept it"));
        }
        if let Some(name) = options.agent.iter().find(is_missing) {
            return Err(Error::invalid("agent", format!("there is no agent called {name:?}")));
        }
    }
    let mode = PermissionMode::deserialize(&info["current_permission_mode"]).ok();
    if let Some((wanted, mode)) = start.live.permission_mode.zip(mode).filter(|(wanted, mode)| wanted != mode)
    {
        let problem = format!("the CLI does not allow {} here, and would use {}", word(&wanted), word(&mode));
        return Err(Error::invalid("permission_mode", problem));
    }
    if start.launch.settings.is_some()
        || options.settings_file.is_some()
        || options.managed_settings.is_some()
    {
        check_settings(driver, options).await?;
    }
    if driver.facts.is_dated && options.hook_callbacks.is_some() {
        check_hook_events(driver, options).await?;
    }
    if !start.launch.tools.is_empty() {
        check_tools(driver, &start.launch, info).await?;
    }
    Ok(())
}

/// One mistyped key voids a whole settings object, deny rules included.
async fn check_settings(driver: &DriverHandle, options: &Options) -> Result<()> {
    let report = driver.control("settings", json!({"subtype": "get_settings"})).await?;
    let text = |error: &Value, key: &str| error[key].as_str().unwrap_or_default().to_owned();
    let is_ours = |error: &&Value| {
        let file = PathBuf::from(text(error, "file"));
        let is_given =
            options.settings_file.as_ref().is_some_and(|given| given.file_name() == file.file_name());
        is_given
            || !["settings.json", "settings.local.json", ".mcp.json", ".claude.json"]
                .iter()
                .any(|name| file.ends_with(name))
    };
    let Some(error) = report["errors"].as_array().into_iter().flatten().find(is_ours) else { return Ok(()) };
    let field = if options.settings_file.is_some() { "settings_file" } else { "settings" };
    Err(Error::invalid(
        field,
        format!("the CLI would discard them. {}: {}", text(error, "path"), text(error, "message")),
    ))
}

/// The CLI leaves out a tool whose schema it does not like. Only the first start with these tools waits to see.
async fn check_tools(driver: &DriverHandle, launch: &Launch, info: &Value) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    (&launch.executable, &info["claude_code_version"], &launch.tools).hash(&mut hasher);
    let key = hasher.finish();
    if ACCEPTED_TOOLS.get().lock().contains(&key) {
        return Ok(());
    }
    for (name, declared) in &launch.tools {
        let Some(server) = settled_server(driver, name).await? else { break };
        let offered = server["tools"].as_array().map(Vec::as_slice).unwrap_or_default();
        let is_missing = |tool: &&Value| !offered.iter().any(|other| other["name"] == tool["name"]);
        if let Some(tool) = declared.iter().find(is_missing) {
            let field = format!("functions.{}", tool["name"].as_str().unwrap_or_default());
            let reason = server["error"].as_str().unwrap_or("it does not accept the tool's schema");
            return Err(Error::invalid(field, format!("the CLI would not offer it to the model: {reason}")));
        }
    }
    let mut accepted = ACCEPTED_TOOLS.get().lock();
    if accepted.len() >= ACCEPTED_TOOLS_KEPT {
        accepted.clear();
    }
    accepted.insert(key);
    Ok(())
}

/// A server's status once it has connected or failed. A CLI that does not report one is taken on trust.
async fn settled_server(driver: &DriverHandle, name: &str) -> Result<Option<Value>> {
    for _ in 0..STATUS_ATTEMPTS {
        let status = driver.request(json!({"subtype": "mcp_status"})).await?.unwrap_or_default();
        let Some(servers) = status["mcpServers"].as_array() else { break };
        if let Some(server) =
            servers.iter().find(|server| server["name"] == name && server["status"] != "pending")
        {
            return Ok(Some(server.clone()));
        }
        tokio::time::sleep(STATUS_INTERVAL).await;
    }
    Ok(None)
}

/// A callback for an event that the CLI does not have would just never run.
async fn check_hook_events(driver: &DriverHandle, options: &Options) -> Result<()> {
    let listing = driver.hooks_listing().await?;
    let Some(known) = listing["eventCatalog"].as_array() else { return Ok(()) };
    let mut events = options.hook_callbacks.iter().flatten().map(|hook| word(&hook.event));
    events.find(|event| !known.iter().any(|entry| entry["name"] == **event)).map_or(Ok(()), |event| {
        let message =
            format!("These hooks need a Claude Code that has the {event} event. Run `claude update`.");
        Err(Error::CliVersion(Failure::new(message)))
    })
}

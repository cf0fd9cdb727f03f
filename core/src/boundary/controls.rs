//! The runtime controls, for every handle that has them.

use super::{Opened, Params, no_such};
use crate::{Controls, types::*};

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Rewind {
    dry_run: Option<bool>,
}

pub(super) fn open(controls: &Controls, method: &str, params: &Params) -> Result<Opened> {
    let text = |name: &str| params.get::<String>(name);
    Ok(match method {
        "setModel" => Opened::task(controls.set_model(params.get::<Option<String>>("model")?.as_deref())),
        "setPermissionMode" => Opened::task(controls.set_permission_mode(params.get("mode")?)),
        "setThinking" => Opened::task(controls.set_thinking(params.get::<Thinking>("thinking")?)),
        "applyFlagSettings" => Opened::task(controls.apply_flag_settings(params.get("settings")?)),
        "setMcpServers" => Opened::task(controls.set_mcp_servers(params.get("servers")?)),
        "reconnectMcpServer" => Opened::task(controls.reconnect_mcp_server(&text("name")?)),
        "toggleMcpServer" => Opened::task(controls.toggle_mcp_server(&text("name")?, params.get("enabled")?)),
        "stopTask" => Opened::task(controls.stop_task(&text("taskId")?)),
        "mcpServerStatus" => Opened::task(controls.mcp_server_status()),
        "contextUsage" => Opened::task(controls.context_usage()),
        "rewindFiles" => {
            let Rewind { dry_run } = params.spread("options")?;
            Opened::task(controls.rewind_files(&text("id")?, on(dry_run)))
        }
        "control" => Opened::task(controls.control(&text("subtype")?, params.spread("fields")?)),
        "accountInfo" => Opened::task(controls.account_info()),
        "supportedModels" => Opened::task(controls.supported_models()),
        "supportedAgents" => Opened::task(controls.supported_agents()),
        "supportedCommands" => Opened::task(controls.supported_commands()),
        _ => return Err(no_such(method)),
    })
}

//! The CLI's subcommands, the AgentProc agent and the `towline` command.

use std::path::PathBuf;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    language::{Language, Params},
    object::{Cancellable, Opened, no_such_method},
};
use crate::{Claude, Commands, cli, types::*};

fn cancellable_task(
    cancel: CancellationToken,
    work: impl Future<Output = Result<Value>> + Send + 'static,
) -> Opened {
    Opened { object: std::sync::Arc::new(Cancellable::new(cancel)), ..Opened::task(work) }
}

/// The optional parameters of all subcommands.
#[derive(Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Flags {
    scope: Option<ConfigScope>,
    all: Option<bool>,
    input: Option<String>,
    check: Option<bool>,
}

pub(super) fn subcommand(claude: &Claude, params: &Params) -> Result<Opened> {
    let commands: Commands = claude.commands_with(params.spread("options")?);
    let Flags { scope, all, input, check } = params.spread("flags")?;
    // Reads the named parameters now, and makes the call on the runtime.
    macro_rules! call {
        ($($name:ident: $type:ty),* => $call:expr) => {{
            $(let $name: $type = params.get(stringify!($name))?;)*
            cancellable_task(commands.cancellation(), async move { Ok(json!($call.await?)) })
        }};
    }
    Ok(match params.get::<String>("command")?.as_str() {
        "version" => call!(=> commands.version()),
        "authStatus" => call!(=> commands.auth_status()),
        "doctor" => call!(=> commands.doctor()),
        "agents" => call!(=> commands.agents(on(all))),
        "mcpList" => call!(=> commands.mcp_list()),
        "mcpGet" => call!(name: String => commands.mcp_get(&name)),
        "mcpAdd" => call!(name: String, server: McpServer => commands.mcp_add(&name, &server, scope)),
        "mcpRemove" => call!(name: String => commands.mcp_remove(&name, scope)),
        "pluginList" => call!(=> commands.plugin_list()),
        "pluginAvailable" => call!(=> commands.plugin_available()),
        "pluginInstall" => call!(plugin: String => commands.plugin_install(&plugin, scope)),
        "pluginUninstall" => call!(plugin: String => commands.plugin_uninstall(&plugin, scope)),
        "pluginEnable" => call!(plugin: String => commands.plugin_enable(&plugin, scope)),
        "pluginDisable" => call!(plugin: String => commands.plugin_disable(&plugin, scope)),
        "pluginUpdate" => call!(plugin: String => commands.plugin_update(&plugin, scope)),
        "pluginValidate" => call!(path: PathBuf => commands.plugin_validate(path)),
        "marketplaceList" => call!(=> commands.marketplace_list()),
        "marketplaceAdd" => call!(source: String => commands.marketplace_add(&source, scope)),
        "marketplaceRemove" => call!(name: String => commands.marketplace_remove(&name, scope)),
        "marketplaceUpdate" => call!(name: Option<String> => commands.marketplace_update(name.as_deref())),
        "raw" => call!(args: Vec<String> => commands.raw_with(args, input.as_deref(), check.unwrap_or(true))),
        other => return Err(no_such_method(other)),
    })
}

pub(super) fn agentproc(claude: &Claude, params: &Params, call_site: Option<CallSite>) -> Result<Opened> {
    let claude = claude.clone();
    let options = params.spread("agent")?;
    let cancel = CancellationToken::new();
    Ok(cancellable_task(cancel.clone(), async move {
        let served = cancel
            .run_until_cancelled(claude.agentproc_for(options, call_site.unwrap_or_else(CallSite::capture)))
            .await;
        served.map(Value::from).ok_or_else(|| Error::aborted("the call was cancelled"))
    }))
}

pub(super) fn main(params: &Params) -> Result<u8> {
    let language = match params.language {
        Language::Python => cli::Language::Python,
        Language::Node => cli::Language::Node,
        Language::Swift => cli::Language::Swift,
    };
    Ok(cli::main(params.get::<Vec<String>>("args")?.into_iter().map(Into::into), language))
}

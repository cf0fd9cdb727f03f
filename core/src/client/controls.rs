//! Changing and inspecting conversations while they run.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    checkpoints::Checkpoint,
    conversation::{Conversation, Kind},
    pending::Pending,
    plan_usage,
    registry::Registry,
};
use crate::{
    driver::{DriverHandle, account::account},
    launch::{Ambient, Config, LayerId, Layers, Setting},
    types::*,
};

/// What a handle's controls act on.
#[derive(Clone)]
pub struct Target {
    registry: Arc<Registry>,
    /// With none, the controls are the client's.
    conversation: Option<Arc<Conversation>>,
}

/// A handle that has controls. Other crates cannot name this trait, which seals [`Controls`].
pub trait HasTarget {
    #[doc(hidden)]
    fn target(&self) -> &Target;
}

impl HasTarget for Target {
    fn target(&self) -> &Target {
        self
    }
}

impl Controls for Target {}

/// The arguments of a control that a binding calls by its name.
#[cfg(feature = "boundary")]
pub(crate) trait NamedArguments {
    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T>;
    fn refuse_others(&self, names: &[&str]) -> Result<()>;
}

/// The runtime controls of a client, a session, a chat or a running turn. Import this trait to call them.
///
/// A setting takes its place among the handle's calls before the method returns, so later prompts get it
/// even if it is not awaited. It lasts across the conversation's processes.
///
/// ```no_run
/// use towline::{Claude, Controls, Options};
///
/// # async fn example() -> towline::Result<()> {
/// let session = Claude::new(Options::new())?.session();
/// session.set_model(Some("haiku")).await?;
/// println!("The context is {}% full.", session.context_usage().await?.percentage);
/// # Ok(())
/// # }
/// ```
#[towline_macros::controls]
pub trait Controls: HasTarget {
    /// Changes the model. `None` goes back to the default.
    fn set_model(&self, model: Option<&str>) -> Pending<()> {
        self.target().set(Setting::Model(model.map(str::to_owned)))
    }

    /// Changes the permission mode. `BypassPermissions` needs `allow_dangerously_skip_permissions`.
    fn set_permission_mode(&self, mode: PermissionMode) -> Pending<()> {
        self.target().set(Setting::PermissionMode(mode))
    }

    /// Changes whether and how long the model thinks.
    fn set_thinking(&self, thinking: impl Into<Thinking>) -> Pending<()>
    where
        Self: Sized,
    {
        self.target().set(Setting::Thinking(thinking.into()))
    }

    /// Lays settings over all others. Each key replaces what an earlier call gave it, and null removes it.
    fn apply_flag_settings(&self, settings: JsonObject) -> Pending<()> {
        self.target().set(Setting::Flags(settings))
    }

    /// Replaces `mcp_servers`. In-process tools and servers from files stay.
    fn set_mcp_servers(&self, servers: BTreeMap<String, McpServer>) -> Pending<()> {
        self.target().set(Setting::McpServers(servers))
    }

    /// Turns an MCP server's tools off or on again. The user's configuration is not touched.
    /// A server that the client disabled can be enabled only by the client.
    fn toggle_mcp_server(&self, name: &str, enabled: bool) -> Pending<()> {
        self.target().set(Setting::McpEnabled {
            name: name.into(),
            enabled,
            by_client: self.target().conversation.is_none(),
        })
    }

    /// Restarts an MCP server in each running process that has it. With no process running, it does nothing.
    fn reconnect_mcp_server(&self, name: &str) -> Pending<()> {
        self.target().broadcast("name", json!({"subtype": "mcp_reconnect", "serverName": name}))
    }

    /// Stops a subagent or a background command. With no process running, it does nothing.
    fn stop_task(&self, task_id: &str) -> Pending<()> {
        self.target().broadcast("task_id", json!({"subtype": "stop_task", "task_id": task_id}))
    }

    /// The state of each MCP server. The client answers for a new conversation.
    fn mcp_server_status(&self) -> Pending<Vec<McpServerStatus>> {
        self.target().inspect(async |conversation, driver| {
            let reply = driver.control("mcp_servers", json!({"subtype": "mcp_status"})).await?;
            let mut servers: Vec<McpServerStatus> = read(&reply["mcpServers"])?;
            for name in
                conversation.snapshot().effective.options.disabled_mcp_servers.clone().unwrap_or_default()
            {
                servers.retain(|server| server.name != name);
                servers.push(McpServerStatus {
                    name,
                    status: "disabled".into(),
                    ..McpServerStatus::default()
                });
            }
            Ok(servers)
        })
    }

    /// How full the context is. It costs no model call.
    fn context_usage(&self) -> Pending<ContextUsage> {
        self.target().inspect(async |_, driver| {
            let raw = driver
                .control("subtype", json!({"subtype": "get_context_usage", "detail": "summary"}))
                .await?;
            Ok(ContextUsage { raw: raw.clone(), ..read(&raw)? })
        })
    }

    /// Sends a control request that Towline has no method for. Its effect ends with the process.
    fn control(&self, subtype: &str, #[optional] fields: JsonObject) -> Pending<Value> {
        let mut request = fields;
        request.insert("subtype".into(), subtype.into());
        self.target().inspect(async move |_, driver| driver.control("subtype", request.into()).await)
    }

    /// Who is signed in, and who pays. It costs no model call.
    fn account_info(&self) -> Pending<AccountInfo> {
        self.target().inspect(async |_, driver| Ok(account(&driver.facts.info)))
    }

    /// How much of a subscription's limits is used. It costs no model call.
    fn plan_usage(&self) -> Pending<PlanUsage> {
        // Without `skip_behaviors`, the CLI reads a week of transcripts.
        let request = json!({"subtype": "get_usage", "skip_behaviors": true});
        self.target()
            .inspect(async |_, driver| Ok(plan_usage::read(driver.control("subtype", request).await?)))
    }

    /// The models on offer. It costs no model call.
    fn supported_models(&self) -> Pending<Vec<ModelInfo>> {
        self.target().inspect(async |_, driver| read(&driver.facts.info["models"]))
    }

    /// The subagents on offer. It costs no model call.
    fn supported_agents(&self) -> Pending<Vec<AgentInfo>> {
        self.target().inspect(async |_, driver| read(&driver.project_listing("agents").await?))
    }

    /// The commands and skills on offer. It costs no model call.
    fn supported_commands(&self) -> Pending<Vec<CommandInfo>> {
        self.target().inspect(async |_, driver| read(&driver.project_listing("commands").await?))
    }

    /// All that the CLI reports when it starts. It costs no model call.
    fn initialization_result(&self) -> Pending<InitializationResult> {
        self.target().inspect(async |_, driver| {
            let raw = driver.initialization().await?;
            Ok(InitializationResult {
                version: raw["claude_code_version"].as_str().map(str::to_owned),
                account: account(&raw),
                raw: raw.clone(),
                ..read(&raw)?
            })
        })
    }

    /// Reads the skills from disk again, and gives them. On a client, every running process does.
    fn reload_skills(&self) -> Pending<Vec<CommandInfo>> {
        self.target().reload("reload_skills", |reply| read(&reply["skills"]))
    }

    /// Reads the plugins from disk again, and gives what is then on offer. On a client, every running process does.
    fn reload_plugins(&self) -> Pending<ReloadedPlugins> {
        self.target().reload("reload_plugins", read)
    }

    /// Reads a resource from an external MCP server. The CLI reads only those whose URI starts with `ui://`.
    fn read_mcp_resource(&self, server: &str, uri: &str) -> Pending<Vec<McpResourceContent>> {
        let field = if uri.starts_with("ui://") { "server" } else { "uri" };
        let request = json!({"subtype": "mcp_read_resource", "serverName": server, "uri": uri});
        self.target().inspect(async move |_, driver| read(&driver.control(field, request).await?["contents"]))
    }

    /// Restores the files that Claude has edited to how they were before a turn, given by its `turn_id`, or before
    /// this client's first turn in a conversation, given by its `session_id`. It needs `enable_file_checkpointing`,
    /// and does not undo what commands did.
    fn rewind_files(&self, id: &str, #[optional] dry_run: bool) -> Pending<RewindResult> {
        let known = match self.target().registry.resources.checkpoints.find(id) {
            Ok(known) => known,
            Err(error) => return Pending::ready(Err(error)),
        };
        let prompt_id = known.as_ref().map_or(id, |known| &known.prompt_id).to_owned();
        let is_own = self.target().conversation.is_some();
        let holds_turn = |open: &Arc<Conversation>| {
            let has_it = |at: &Checkpoint| {
                open.session_id().is_some_and(|id| at.belongs_to(&id, &open.snapshot().base.options))
            };
            !open.context.closed.is_cancelled() && (is_own || known.as_ref().is_some_and(has_it))
        };
        let conversation = match (self.target().conversations().into_iter().find(holds_turn), known) {
            (Some(open), _) => open,
            (None, Some(at)) => {
                let options = Options::clone(&at.options).without(OptionScope::Origin).resume(at.session_id);
                self.target().open_temporary(Config::new(options), at.ambient)
            }
            (None, None) => {
                let problem = "this client remembers no such turn with `enable_file_checkpointing`; resume its session and rewind there by `turn_id`";
                return Pending::ready(Err(Error::invalid("id", problem)));
            }
        };
        ask(conversation, async move |_, driver| rewind(&driver, &prompt_id, dry_run).await)
    }
}

impl Target {
    pub(super) fn new(registry: Arc<Registry>, conversation: Option<Arc<Conversation>>) -> Self {
        Self { registry, conversation }
    }

    fn conversations(&self) -> Vec<Arc<Conversation>> {
        match &self.conversation {
            Some(own) => vec![own.clone()],
            None => self.registry.open_conversations(),
        }
    }

    fn set(&self, setting: Setting) -> Pending<()> {
        match &self.conversation {
            Some(own) if own.context.closed.is_cancelled() => Pending::ready(Err(own.context.closed_error())),
            Some(own) => Pending::spawn(own.set(LayerId::new(), setting, false)),
            None => {
                self.registry.set(setting).map_or_else(|error| Pending::ready(Err(error)), Pending::spawn)
            }
        }
    }

    /// Sends a request to each running process. It fails only if all of them refuse.
    fn broadcast(&self, field: &'static str, request: Value) -> Pending<()> {
        let drivers: Vec<_> = self.conversations().iter().filter_map(|target| target.driver()).collect();
        Pending::spawn(async move {
            let replies = join_all(drivers.iter().map(|driver| driver.control(field, request.clone()))).await;
            replies.into_iter().reduce(Result::or).map_or(Ok(()), |reply| reply.map(drop))
        })
    }

    /// Has the process read its files again. For the client, all running processes do, and a new one answers.
    fn reload<T: Send + 'static>(
        &self,
        subtype: &'static str,
        decode: fn(&Value) -> Result<T>,
    ) -> Pending<T> {
        let others: Vec<_> = match self.conversation {
            Some(_) => Vec::new(),
            None => self.conversations().iter().filter_map(|open| open.driver()).collect(),
        };
        self.inspect(async move |_, driver| {
            // A process that ends meanwhile has nothing left to reload.
            join_all(others.iter().map(|other| other.reload(subtype))).await;
            decode(&driver.reload(subtype).await?)
        })
    }

    /// A conversation that gets no prompt, and closes when it is dropped.
    fn open_temporary(&self, config: Config, ambient: Arc<Ambient>) -> Arc<Conversation> {
        Conversation::open(&self.registry.resources, Kind::Session, Layers::new(config), ambient, None)
    }

    /// Asks this conversation's process, or for the client one that is started for the purpose.
    fn inspect<T, F>(
        &self,
        question: impl FnOnce(Arc<Conversation>, DriverHandle) -> F + Send + 'static,
    ) -> Pending<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send,
    {
        if let Some(own) = &self.conversation {
            return ask(own.clone(), question);
        }
        let mut config = self.registry.config();
        // With an id of its own it starts cold, and leaves the spares to calls that need them.
        config.options =
            config.options.without(OptionScope::Origin).session_id(uuid::Uuid::new_v4().to_string());
        ask(self.open_temporary(config, Arc::new(Ambient::capture())), question)
    }
}

fn ask<T, F>(
    conversation: Arc<Conversation>,
    question: impl FnOnce(Arc<Conversation>, DriverHandle) -> F + Send + 'static,
) -> Pending<T>
where
    T: Send + 'static,
    F: Future<Output = Result<T>> + Send,
{
    let inspection = conversation.inspect();
    Pending::spawn(async move {
        let inspection =
            inspection.await.map_err(|error| conversation.context.resources.blame_closing(error))?;
        question(conversation.clone(), inspection.driver.clone()).await
    })
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|cause| {
        Error::Parse(Failure::new(format!("Claude Code's answer has an unknown form: {cause}")))
    })
}

async fn rewind(driver: &DriverHandle, prompt_id: &str, dry_run: bool) -> Result<RewindResult> {
    let request = async |dry_run: bool| {
        let request = json!({"subtype": "rewind_files", "user_message_id": prompt_id, "dry_run": dry_run});
        let reply = driver.control("id", request).await?;
        match reply["canRewind"].as_bool() {
            Some(true) => read(&reply),
            _ => {
                Err(Error::invalid("id", reply["error"].as_str().unwrap_or("there is nothing to rewind to")))
            }
        }
    };
    // Only a dry run says which files are concerned.
    let preview = request(true).await?;
    if !dry_run {
        request(false).await?;
    }
    Ok(preview)
}

"""The runtime controls, which clients, sessions, chats and turns all have."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _generated as types
from ._dual import Answer, Handle, dual, many, nothing

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._generated import (
        AccountInfo,
        AgentInfo,
        CommandInfo,
        ContextUsage,
        InitializationResult,
        McpResourceContent,
        McpServer,
        McpServerStatus,
        ModelInfo,
        PendingRequest,
        PermissionMode,
        PlanUsage,
        ReloadedPlugins,
        RewindResult,
        Thinking,
    )


class Controls(Handle):
    """On a client, a setting applies to its live and its later conversations."""

    @dual
    def set_model(self, model: str | None) -> Answer[None]:
        """Switches the model. None goes back to the default."""
        return nothing(self._feed.open("setModel", model=model))

    @dual
    def set_permission_mode(self, mode: PermissionMode) -> Answer[None]:
        """Changes how calls that no rule covers are treated."""
        return nothing(self._feed.open("setPermissionMode", mode=mode))

    @dual
    def set_thinking(self, thinking: Thinking) -> Answer[None]:
        """Changes whether and how long the model thinks."""
        return nothing(self._feed.open("setThinking", thinking=thinking))

    @dual
    def apply_flag_settings(self, settings: Mapping[str, Any]) -> Answer[None]:
        """Lays settings, with the keys of `settings.json`, over the current ones."""
        return nothing(self._feed.open("applyFlagSettings", settings=settings))

    @dual
    def set_mcp_servers(self, servers: Mapping[str, McpServer]) -> Answer[None]:
        """Replaces the MCP servers given to Towline. In-process tools and the user's own servers stay."""
        return nothing(self._feed.open("setMcpServers", servers=servers))

    @dual
    def reconnect_mcp_server(self, name: str) -> Answer[None]:
        """Starts or calls an MCP server afresh. With no process running, it does nothing."""
        return nothing(self._feed.open("reconnectMcpServer", name=name))

    @dual
    def toggle_mcp_server(self, name: str, enabled: bool) -> Answer[None]:
        """Turns an MCP server on or off, without changing the user's configuration."""
        return nothing(self._feed.open("toggleMcpServer", name=name, enabled=enabled))

    @dual
    def stop_task(self, task_id: str) -> Answer[None]:
        """Ends a subagent or a background command. With no process running, it does nothing."""
        return nothing(self._feed.open("stopTask", taskId=task_id))

    @dual
    def mcp_server_status(self) -> Answer[list[McpServerStatus]]:
        """The state and the tools of each MCP server."""
        return many(self._feed.open("mcpServerStatus"), types.McpServerStatus._decode)

    @dual
    def context_usage(self) -> Answer[ContextUsage]:
        """How full the model's context is."""
        return Answer(self._feed.open("contextUsage"), types.ContextUsage._decode)

    @dual
    def rewind_files(self, id: str, *, dry_run: bool = False) -> Answer[RewindResult]:
        """Restores files to before the turn or the session with this id. It needs `enable_file_checkpointing`."""
        return Answer(self._feed.open("rewindFiles", id=id, dryRun=dry_run), types.RewindResult._decode)

    @dual
    def control(self, subtype: str, fields: Mapping[str, Any] | None = None) -> Answer[Any]:
        """Sends a control request that Towline has no method for, and gives the CLI's answer."""
        return Answer(self._feed.open("control", subtype=subtype, fields=fields or {}), lambda value: value)

    @dual
    def account_info(self) -> Answer[AccountInfo]:
        """Who the CLI is signed in as, and who pays. It costs no model call."""
        return Answer(self._feed.open("accountInfo"), types.AccountInfo._decode)

    @dual
    def plan_usage(self) -> Answer[PlanUsage]:
        """How much of a subscription's limits is used. It costs no model call."""
        return Answer(self._feed.open("planUsage"), types.PlanUsage._decode)

    @dual
    def supported_models(self) -> Answer[list[ModelInfo]]:
        """The models that the CLI offers. It costs no model call."""
        return many(self._feed.open("supportedModels"), types.ModelInfo._decode)

    @dual
    def supported_agents(self) -> Answer[list[AgentInfo]]:
        """The subagents that the CLI offers. It costs no model call."""
        return many(self._feed.open("supportedAgents"), types.AgentInfo._decode)

    @dual
    def supported_commands(self) -> Answer[list[CommandInfo]]:
        """The commands and skills that the CLI offers. It costs no model call."""
        return many(self._feed.open("supportedCommands"), types.CommandInfo._decode)

    @dual
    def initialization_result(self) -> Answer[InitializationResult]:
        """All that the CLI reports when it starts. It costs no model call."""
        return Answer(self._feed.open("initializationResult"), types.InitializationResult._decode)

    @dual
    def reload_skills(self) -> Answer[list[CommandInfo]]:
        """Reads the skills from disk again, and gives them."""
        return many(self._feed.open("reloadSkills"), types.CommandInfo._decode)

    @dual
    def reload_plugins(self) -> Answer[ReloadedPlugins]:
        """Reads the plugins from disk again, and gives what is then on offer."""
        return Answer(self._feed.open("reloadPlugins"), types.ReloadedPlugins._decode)

    @dual
    def read_mcp_resource(self, server: str, uri: str) -> Answer[list[McpResourceContent]]:
        """Reads a resource from an external MCP server. The CLI reads only those whose URI starts with `ui://`."""
        return many(
            self._feed.open("readMcpResource", server=server, uri=uri), types.McpResourceContent._decode
        )


class Closable(Handle):
    @dual
    def close(self) -> Answer[None]:
        """Ends the work, and returns when its processes have exited."""
        return nothing(self._feed.open("close"))


class InConversation(Controls):
    @property
    def session_id(self) -> str | None:
        """The conversation's id, once it has one."""
        session_id: str | None = self._feed.call("sessionId")
        return session_id

    def interrupt(self) -> None:
        """Cuts the turn short, without waiting. Its result says `interrupted` and keeps the partial text."""
        self._feed.call("interrupt")


class Requests(InConversation):
    @dual
    def pending(self) -> Answer[list[PendingRequest]]:
        """The approvals, questions and plans that wait for an answer, oldest first. It calls no model."""
        return many(self._feed.open("pending"), types.decode_pending_request)

# Written by `cargo xtask generate` from the core's types. Do not edit.
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Literal, TypeAlias, TypedDict

from .._record import ErrorRecord, Record, Structured
from .results import (
    ApprovalEvent,
    QuestionEvent,
    PlanEvent,
    QueryResult,
    ErrorEvent,
    Block,
    decode_block,
)

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from datetime import timedelta

    from typing_extensions import Required

    from .._store_protocol import SessionStore

_new = object.__new__


Author: TypeAlias = Literal["human", "command", "task", "agent", "system"]
"""Who wrote a user message."""


TerminalStatus: TypeAlias = Literal["starting", "ready", "busy", "waiting", "exited", "failed"]
"""What a terminal is doing."""


StartupFailure: TypeAlias = Literal["auth_blocked", "rate_limit", "workspace_trust_blocked", "tool_approval_blocked", "custom_api_key_detected", "settings_invalid", "cli_exited", "startup_timeout"]
"""Why a terminal did not start."""


class TextEvent(Record):
    """The next piece of the reply."""

    __slots__ = ("text", "parent_tool_use_id", "item_id")
    __match_args__ = ("text", "parent_tool_use_id", "item_id")
    _keys = ("text", "parentToolUseId", "itemId")
    _tag = ("type", "text")
    type: ClassVar[Literal["text"]] = "text"
    text: str
    """The piece."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if the text is a subagent's."""
    item_id: str
    """The id of the timeline's item that it belongs to."""

    def __init__(
        self,
        text: str = "",
        *,
        parent_tool_use_id: str | None = None,
        item_id: str = "",
    ) -> None:
        self.text = text
        self.parent_tool_use_id = parent_tool_use_id
        self.item_id = item_id

    @staticmethod
    def _decode(data: Any) -> TextEvent:
        self = _new(TextEvent)
        self.text = data["text"]
        self.parent_tool_use_id = data.get("parentToolUseId")
        self.item_id = data["itemId"]
        return self


class ThinkingEvent(Record):
    """The next piece of the model's reasoning."""

    __slots__ = ("text", "parent_tool_use_id", "item_id")
    __match_args__ = ("text", "parent_tool_use_id", "item_id")
    _keys = ("text", "parentToolUseId", "itemId")
    _tag = ("type", "thinking")
    type: ClassVar[Literal["thinking"]] = "thinking"
    text: str
    """The piece."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if a subagent is thinking."""
    item_id: str
    """The id of the timeline's item that it belongs to."""

    def __init__(
        self,
        text: str = "",
        *,
        parent_tool_use_id: str | None = None,
        item_id: str = "",
    ) -> None:
        self.text = text
        self.parent_tool_use_id = parent_tool_use_id
        self.item_id = item_id

    @staticmethod
    def _decode(data: Any) -> ThinkingEvent:
        self = _new(ThinkingEvent)
        self.text = data["text"]
        self.parent_tool_use_id = data.get("parentToolUseId")
        self.item_id = data["itemId"]
        return self


class ToolInputEvent(Record):
    """The next piece of a tool call's arguments, as the model writes them. `tool_use` follows, unless the reply breaks off."""

    __slots__ = ("partial_json", "tool_name", "tool_use_id")
    __match_args__ = ("partial_json", "tool_name", "tool_use_id")
    _keys = ("partialJson", "toolName", "toolUseId")
    _tag = ("type", "tool_input")
    type: ClassVar[Literal["tool_input"]] = "tool_input"
    partial_json: str
    """The piece. The pieces of one call concatenate to JSON."""
    tool_name: str
    """The tool's name."""
    tool_use_id: str
    """The call's id."""

    def __init__(
        self,
        partial_json: str = "",
        *,
        tool_name: str = "",
        tool_use_id: str = "",
    ) -> None:
        self.partial_json = partial_json
        self.tool_name = tool_name
        self.tool_use_id = tool_use_id

    @staticmethod
    def _decode(data: Any) -> ToolInputEvent:
        self = _new(ToolInputEvent)
        self.partial_json = data["partialJson"]
        self.tool_name = data["toolName"]
        self.tool_use_id = data["toolUseId"]
        return self


class ToolUseEvent(Record):
    """The model calls a tool."""

    __slots__ = ("tool_name", "tool_input", "tool_use_id", "parent_tool_use_id")
    __match_args__ = ("tool_name", "tool_input", "tool_use_id", "parent_tool_use_id")
    _keys = ("toolName", "toolInput", "toolUseId", "parentToolUseId")
    _tag = ("type", "tool_use")
    type: ClassVar[Literal["tool_use"]] = "tool_use"
    tool_name: str
    """The tool's name."""
    tool_input: Any
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if a subagent is calling."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: Any = None,
        tool_use_id: str = "",
        parent_tool_use_id: str | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = tool_input
        self.tool_use_id = tool_use_id
        self.parent_tool_use_id = parent_tool_use_id

    @staticmethod
    def _decode(data: Any) -> ToolUseEvent:
        self = _new(ToolUseEvent)
        self.tool_name = data["toolName"]
        self.tool_input = data["toolInput"]
        self.tool_use_id = data["toolUseId"]
        self.parent_tool_use_id = data.get("parentToolUseId")
        return self


class ToolResultEvent(Record):
    """A tool has returned."""

    __slots__ = ("text", "extra", "is_error", "tool_use_id", "parent_tool_use_id", "structured")
    __match_args__ = ("text", "extra", "is_error", "tool_use_id", "parent_tool_use_id", "structured")
    _keys = ("text", "extra", "isError", "toolUseId", "parentToolUseId", "structured")
    _tag = ("type", "tool_result")
    type: ClassVar[Literal["tool_result"]] = "tool_result"
    text: str
    """The text that the model sees."""
    extra: list[Block]
    """The parts that are not text, such as images."""
    is_error: bool
    """Whether the call failed or was denied."""
    tool_use_id: str
    """The call's id."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if a subagent had called."""
    structured: Any
    """The tool's structured result, such as the `structuredPatch` of an edit. The CLI gives none for most of a
    subagent's calls. Images are left out. So is a `stdout`, `content` or `text` of over 4 KB, which repeats the
    result or the input.
    """

    def __init__(
        self,
        text: str = "",
        *,
        extra: list[Block] | None = None,
        is_error: bool = False,
        tool_use_id: str = "",
        parent_tool_use_id: str | None = None,
        structured: Any = None,
    ) -> None:
        self.text = text
        self.extra = [] if extra is None else extra
        self.is_error = is_error
        self.tool_use_id = tool_use_id
        self.parent_tool_use_id = parent_tool_use_id
        self.structured = structured

    @staticmethod
    def _decode(data: Any) -> ToolResultEvent:
        self = _new(ToolResultEvent)
        self.text = data["text"]
        self.extra = [decode_block(item) for item in data["extra"]]
        self.is_error = data["isError"]
        self.tool_use_id = data["toolUseId"]
        self.parent_tool_use_id = data.get("parentToolUseId")
        self.structured = data.get("structured")
        return self


class RetryEvent(Record):
    """The reply starts again. Discard the text that has arrived since the last tool result. Any of it that is still valid
    is sent again as `text`.
    """

    __slots__ = ("attempt", "max_retries", "delay_ms", "status", "reason")
    __match_args__ = ("attempt", "max_retries", "delay_ms", "status", "reason")
    _keys = ("attempt", "maxRetries", "delayMs", "status", "reason")
    _tag = ("type", "retry")
    type: ClassVar[Literal["retry"]] = "retry"
    attempt: int
    """The number of this retry, from 1."""
    max_retries: int
    """The most retries that there can be, or 0 if the CLI does not say."""
    delay_ms: float
    """The wait before it, in milliseconds."""
    status: int | None
    """The API's HTTP status."""
    reason: str
    """The kind of failure, such as `overloaded`. It is `discarded` where the CLI dropped text and named no cause."""

    def __init__(
        self,
        attempt: int = 0,
        *,
        max_retries: int = 0,
        delay_ms: float = 0,
        status: int | None = None,
        reason: str = "",
    ) -> None:
        self.attempt = attempt
        self.max_retries = max_retries
        self.delay_ms = delay_ms
        self.status = status
        self.reason = reason

    @staticmethod
    def _decode(data: Any) -> RetryEvent:
        self = _new(RetryEvent)
        self.attempt = data["attempt"]
        self.max_retries = data["maxRetries"]
        self.delay_ms = data["delayMs"]
        self.status = data.get("status")
        self.reason = data["reason"]
        return self


class UserEvent(Record):
    """A user message: an echoed prompt, or something that the CLI added."""

    __slots__ = ("text", "parent_tool_use_id", "author")
    __match_args__ = ("text", "parent_tool_use_id", "author")
    _keys = ("text", "parentToolUseId", "author")
    _tag = ("type", "user")
    type: ClassVar[Literal["user"]] = "user"
    text: str
    """The text."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if the text is for a subagent."""
    author: Author
    """Who wrote it."""

    def __init__(
        self,
        text: str = "",
        *,
        parent_tool_use_id: str | None = None,
        author: Author,
    ) -> None:
        self.text = text
        self.parent_tool_use_id = parent_tool_use_id
        self.author = author

    @staticmethod
    def _decode(data: Any) -> UserEvent:
        self = _new(UserEvent)
        self.text = data["text"]
        self.parent_tool_use_id = data.get("parentToolUseId")
        self.author = data["author"]
        return self


class ElicitationEvent(Record):
    """In a chat: an MCP server asks the user for something. Allow with `content`."""

    __slots__ = ("request_id", "server_name", "message", "requested_schema", "url")
    __match_args__ = ("request_id", "server_name", "message", "requested_schema", "url")
    _keys = ("requestId", "serverName", "message", "requestedSchema", "url")
    _tag = ("type", "elicitation")
    type: ClassVar[Literal["elicitation"]] = "elicitation"
    request_id: str
    """The id to answer to."""
    server_name: str
    """The server's name."""
    message: str
    """What it asks."""
    requested_schema: Any
    """The JSON Schema of the form."""
    url: str | None
    """An address for the user to open, in place of a form."""

    def __init__(
        self,
        request_id: str = "",
        *,
        server_name: str = "",
        message: str = "",
        requested_schema: Any = None,
        url: str | None = None,
    ) -> None:
        self.request_id = request_id
        self.server_name = server_name
        self.message = message
        self.requested_schema = requested_schema
        self.url = url

    @staticmethod
    def _decode(data: Any) -> ElicitationEvent:
        self = _new(ElicitationEvent)
        self.request_id = data["requestId"]
        self.server_name = data["serverName"]
        self.message = data["message"]
        self.requested_schema = data.get("requestedSchema")
        self.url = data.get("url")
        return self


class RequestAnsweredEvent(Record):
    """In a chat: a request has been answered, through this handle or another."""

    __slots__ = ("request_id", "allowed")
    __match_args__ = ("request_id", "allowed")
    _keys = ("requestId", "allowed")
    _tag = ("type", "request_answered")
    type: ClassVar[Literal["request_answered"]] = "request_answered"
    request_id: str
    """The request's id."""
    allowed: bool
    """Whether the answer was yes."""

    def __init__(
        self,
        request_id: str = "",
        *,
        allowed: bool = False,
    ) -> None:
        self.request_id = request_id
        self.allowed = allowed

    @staticmethod
    def _decode(data: Any) -> RequestAnsweredEvent:
        self = _new(RequestAnsweredEvent)
        self.request_id = data["requestId"]
        self.allowed = data["allowed"]
        return self


class RequestCancelledEvent(Record):
    """In a chat: a request has ended without an answer, as when its turn is interrupted."""

    __slots__ = ("request_id",)
    __match_args__ = ("request_id",)
    _keys = ("requestId",)
    _tag = ("type", "request_cancelled")
    type: ClassVar[Literal["request_cancelled"]] = "request_cancelled"
    request_id: str
    """The request's id."""

    def __init__(
        self,
        request_id: str = "",
    ) -> None:
        self.request_id = request_id

    @staticmethod
    def _decode(data: Any) -> RequestCancelledEvent:
        self = _new(RequestCancelledEvent)
        self.request_id = data["requestId"]
        return self


class McpServerStatus(Record):
    """The state of one MCP server."""

    __slots__ = ("name", "status", "error", "scope", "tools")
    __match_args__ = ("name", "status", "error", "scope", "tools")
    _keys = ("name", "status", "error", "scope", "tools")
    name: str
    """Its name."""
    status: str
    """`connected`, `pending`, `failed`, `needs-auth` or `disabled`."""
    error: str | None
    """Why it failed."""
    scope: str | None
    """Where it is configured, such as `user`, `project` or `local`."""
    tools: list[McpToolInfo]
    """Its tools."""

    def __init__(
        self,
        name: str = "",
        *,
        status: str = "",
        error: str | None = None,
        scope: str | None = None,
        tools: list[McpToolInfo] | None = None,
    ) -> None:
        self.name = name
        self.status = status
        self.error = error
        self.scope = scope
        self.tools = [] if tools is None else tools

    @staticmethod
    def _decode(data: Any) -> McpServerStatus:
        self = _new(McpServerStatus)
        self.name = data["name"]
        self.status = data["status"]
        self.error = data.get("error")
        self.scope = data.get("scope")
        self.tools = [McpToolInfo._decode(item) for item in data["tools"]]
        return self


class McpToolInfo(Record):
    """A tool of an MCP server."""

    __slots__ = ("name", "description")
    __match_args__ = ("name", "description")
    _keys = ("name", "description")
    name: str
    """Its name on the server."""
    description: str | None
    """What it does."""

    def __init__(
        self,
        name: str = "",
        *,
        description: str | None = None,
    ) -> None:
        self.name = name
        self.description = description

    @staticmethod
    def _decode(data: Any) -> McpToolInfo:
        self = _new(McpToolInfo)
        self.name = data["name"]
        self.description = data.get("description")
        return self


class InitEvent(Record):
    """A turn begins."""

    __slots__ = ("session_id", "cwd", "model", "permission_mode", "tools", "mcp_servers", "agents", "skills", "slash_commands", "plugins", "api_key_source", "claude_code_version", "capabilities")
    __match_args__ = ("session_id", "cwd", "model", "permission_mode", "tools", "mcp_servers", "agents", "skills", "slash_commands", "plugins", "api_key_source", "claude_code_version", "capabilities")
    _keys = ("sessionId", "cwd", "model", "permissionMode", "tools", "mcpServers", "agents", "skills", "slashCommands", "plugins", "apiKeySource", "claudeCodeVersion", "capabilities")
    _tag = ("type", "init")
    type: ClassVar[Literal["init"]] = "init"
    session_id: str
    """The conversation's id."""
    cwd: str
    """The working directory."""
    model: str
    """The model's full name."""
    permission_mode: str
    """The permission mode."""
    tools: list[str]
    """The tools that exist."""
    mcp_servers: list[McpServerStatus]
    """The MCP servers."""
    agents: list[str]
    """The subagents."""
    skills: list[str]
    """The skills."""
    slash_commands: list[str]
    """The commands."""
    plugins: list[Any]
    """The loaded plugins."""
    api_key_source: str | None
    """Where the API key came from, or `none`."""
    claude_code_version: str
    """The CLI's version."""
    capabilities: list[str]
    """The protocol features that the CLI has."""

    def __init__(
        self,
        session_id: str = "",
        *,
        cwd: str = "",
        model: str = "",
        permission_mode: str = "",
        tools: list[str] | None = None,
        mcp_servers: list[McpServerStatus] | None = None,
        agents: list[str] | None = None,
        skills: list[str] | None = None,
        slash_commands: list[str] | None = None,
        plugins: list[Any] | None = None,
        api_key_source: str | None = None,
        claude_code_version: str = "",
        capabilities: list[str] | None = None,
    ) -> None:
        self.session_id = session_id
        self.cwd = cwd
        self.model = model
        self.permission_mode = permission_mode
        self.tools = [] if tools is None else tools
        self.mcp_servers = [] if mcp_servers is None else mcp_servers
        self.agents = [] if agents is None else agents
        self.skills = [] if skills is None else skills
        self.slash_commands = [] if slash_commands is None else slash_commands
        self.plugins = [] if plugins is None else plugins
        self.api_key_source = api_key_source
        self.claude_code_version = claude_code_version
        self.capabilities = [] if capabilities is None else capabilities

    @staticmethod
    def _decode(data: Any) -> InitEvent:
        self = _new(InitEvent)
        self.session_id = data["sessionId"]
        self.cwd = data["cwd"]
        self.model = data["model"]
        self.permission_mode = data["permissionMode"]
        self.tools = data["tools"]
        self.mcp_servers = [McpServerStatus._decode(item) for item in data["mcpServers"]]
        self.agents = data["agents"]
        self.skills = data["skills"]
        self.slash_commands = data["slashCommands"]
        self.plugins = data["plugins"]
        self.api_key_source = data.get("apiKeySource")
        self.claude_code_version = data["claudeCodeVersion"]
        self.capabilities = data["capabilities"]
        return self


class StatusEvent(Record):
    """What the CLI is busy with, or a new permission mode."""

    __slots__ = ("status", "permission_mode")
    __match_args__ = ("status", "permission_mode")
    _keys = ("status", "permissionMode")
    _tag = ("type", "status")
    type: ClassVar[Literal["status"]] = "status"
    status: str | None
    """`requesting` or `compacting`. Absent when that has ended."""
    permission_mode: str | None
    """The permission mode, if it changed."""

    def __init__(
        self,
        status: str | None = None,
        *,
        permission_mode: str | None = None,
    ) -> None:
        self.status = status
        self.permission_mode = permission_mode

    @staticmethod
    def _decode(data: Any) -> StatusEvent:
        self = _new(StatusEvent)
        self.status = data.get("status")
        self.permission_mode = data.get("permissionMode")
        return self


class SessionStateChangedEvent(Record):
    """The conversation became busy or idle."""

    __slots__ = ("state",)
    __match_args__ = ("state",)
    _keys = ("state",)
    _tag = ("type", "session_state_changed")
    type: ClassVar[Literal["session_state_changed"]] = "session_state_changed"
    state: str
    """`running`, `requires_action` or `idle`."""

    def __init__(
        self,
        state: str = "",
    ) -> None:
        self.state = state

    @staticmethod
    def _decode(data: Any) -> SessionStateChangedEvent:
        self = _new(SessionStateChangedEvent)
        self.state = data["state"]
        return self


class CommandLifecycleEvent(Record):
    """A prompt moved through the CLI's queue."""

    __slots__ = ("command_uuid", "state")
    __match_args__ = ("command_uuid", "state")
    _keys = ("commandUuid", "state")
    _tag = ("type", "command_lifecycle")
    type: ClassVar[Literal["command_lifecycle"]] = "command_lifecycle"
    command_uuid: str
    """The prompt's UUID."""
    state: str
    """`queued`, `started`, `completed` or `cancelled`."""

    def __init__(
        self,
        command_uuid: str = "",
        *,
        state: str = "",
    ) -> None:
        self.command_uuid = command_uuid
        self.state = state

    @staticmethod
    def _decode(data: Any) -> CommandLifecycleEvent:
        self = _new(CommandLifecycleEvent)
        self.command_uuid = data["commandUuid"]
        self.state = data["state"]
        return self


class TaskStartedEvent(Record):
    """A subagent or a background command has started."""

    __slots__ = ("task_id", "tool_use_id", "description", "task_type", "subagent_type", "prompt")
    __match_args__ = ("task_id", "tool_use_id", "description", "task_type", "subagent_type", "prompt")
    _keys = ("taskId", "toolUseId", "description", "taskType", "subagentType", "prompt")
    _tag = ("type", "task_started")
    type: ClassVar[Literal["task_started"]] = "task_started"
    task_id: str
    """The id for `stop_task`."""
    tool_use_id: str | None
    """The call that started it."""
    description: str
    """What it is for."""
    task_type: str | None
    """Such as `local_agent` or `local_bash`."""
    subagent_type: str | None
    """The kind of subagent."""
    prompt: str | None
    """What the subagent was asked."""

    def __init__(
        self,
        task_id: str = "",
        *,
        tool_use_id: str | None = None,
        description: str = "",
        task_type: str | None = None,
        subagent_type: str | None = None,
        prompt: str | None = None,
    ) -> None:
        self.task_id = task_id
        self.tool_use_id = tool_use_id
        self.description = description
        self.task_type = task_type
        self.subagent_type = subagent_type
        self.prompt = prompt

    @staticmethod
    def _decode(data: Any) -> TaskStartedEvent:
        self = _new(TaskStartedEvent)
        self.task_id = data["taskId"]
        self.tool_use_id = data.get("toolUseId")
        self.description = data["description"]
        self.task_type = data.get("taskType")
        self.subagent_type = data.get("subagentType")
        self.prompt = data.get("prompt")
        return self


class TaskUsage(Record):
    """What a task has used."""

    __slots__ = ("total_tokens", "tool_uses", "duration_ms")
    __match_args__ = ("total_tokens", "tool_uses", "duration_ms")
    _keys = ("totalTokens", "toolUses", "durationMs")
    total_tokens: int
    """Tokens of all kinds."""
    tool_uses: int
    """Tool calls."""
    duration_ms: float
    """Milliseconds."""

    def __init__(
        self,
        total_tokens: int = 0,
        *,
        tool_uses: int = 0,
        duration_ms: float = 0,
    ) -> None:
        self.total_tokens = total_tokens
        self.tool_uses = tool_uses
        self.duration_ms = duration_ms

    @staticmethod
    def _decode(data: Any) -> TaskUsage:
        self = _new(TaskUsage)
        self.total_tokens = data["totalTokens"]
        self.tool_uses = data["toolUses"]
        self.duration_ms = data["durationMs"]
        return self


class TaskProgressEvent(Record):
    """A task is still running."""

    __slots__ = ("task_id", "tool_use_id", "status", "summary", "last_tool_name", "usage")
    __match_args__ = ("task_id", "tool_use_id", "status", "summary", "last_tool_name", "usage")
    _keys = ("taskId", "toolUseId", "status", "summary", "lastToolName", "usage")
    _tag = ("type", "task_progress")
    type: ClassVar[Literal["task_progress"]] = "task_progress"
    task_id: str
    """The task's id."""
    tool_use_id: str | None
    """The call that started it."""
    status: str
    """What it is doing."""
    summary: str | None
    """A summary, with `agent_progress_summaries`."""
    last_tool_name: str | None
    """The tool that it called last."""
    usage: TaskUsage | None
    """What it has used so far."""

    def __init__(
        self,
        task_id: str = "",
        *,
        tool_use_id: str | None = None,
        status: str = "",
        summary: str | None = None,
        last_tool_name: str | None = None,
        usage: TaskUsage | None = None,
    ) -> None:
        self.task_id = task_id
        self.tool_use_id = tool_use_id
        self.status = status
        self.summary = summary
        self.last_tool_name = last_tool_name
        self.usage = usage

    @staticmethod
    def _decode(data: Any) -> TaskProgressEvent:
        self = _new(TaskProgressEvent)
        self.task_id = data["taskId"]
        self.tool_use_id = data.get("toolUseId")
        self.status = data["status"]
        self.summary = data.get("summary")
        self.last_tool_name = data.get("lastToolName")
        self.usage = None if data.get("usage") is None else TaskUsage._decode(data.get("usage"))
        return self


class TaskUpdatedEvent(Record):
    """A task's state changed."""

    __slots__ = ("task_id", "patch")
    __match_args__ = ("task_id", "patch")
    _keys = ("taskId", "patch")
    _tag = ("type", "task_updated")
    type: ClassVar[Literal["task_updated"]] = "task_updated"
    task_id: str
    """The task's id."""
    patch: Any
    """The fields that changed, such as `status`."""

    def __init__(
        self,
        task_id: str = "",
        *,
        patch: Any = None,
    ) -> None:
        self.task_id = task_id
        self.patch = patch

    @staticmethod
    def _decode(data: Any) -> TaskUpdatedEvent:
        self = _new(TaskUpdatedEvent)
        self.task_id = data["taskId"]
        self.patch = data["patch"]
        return self


class TaskNotificationEvent(Record):
    """A task has ended."""

    __slots__ = ("task_id", "tool_use_id", "status", "message", "output_file", "usage")
    __match_args__ = ("task_id", "tool_use_id", "status", "message", "output_file", "usage")
    _keys = ("taskId", "toolUseId", "status", "message", "outputFile", "usage")
    _tag = ("type", "task_notification")
    type: ClassVar[Literal["task_notification"]] = "task_notification"
    task_id: str
    """The task's id."""
    tool_use_id: str | None
    """The call that started it."""
    status: str
    """`completed`, `failed` or `stopped`."""
    message: str
    """Its report."""
    output_file: str | None
    """The file that holds its output."""
    usage: TaskUsage | None
    """What it used."""

    def __init__(
        self,
        task_id: str = "",
        *,
        tool_use_id: str | None = None,
        status: str = "",
        message: str = "",
        output_file: str | None = None,
        usage: TaskUsage | None = None,
    ) -> None:
        self.task_id = task_id
        self.tool_use_id = tool_use_id
        self.status = status
        self.message = message
        self.output_file = output_file
        self.usage = usage

    @staticmethod
    def _decode(data: Any) -> TaskNotificationEvent:
        self = _new(TaskNotificationEvent)
        self.task_id = data["taskId"]
        self.tool_use_id = data.get("toolUseId")
        self.status = data["status"]
        self.message = data["message"]
        self.output_file = data.get("outputFile")
        self.usage = None if data.get("usage") is None else TaskUsage._decode(data.get("usage"))
        return self


class BackgroundTask(Record):
    """A running background task."""

    __slots__ = ("task_id", "task_type", "description", "ambient")
    __match_args__ = ("task_id", "task_type", "description", "ambient")
    _keys = ("taskId", "taskType", "description", "ambient")
    task_id: str
    """The id for `stop_task`."""
    task_type: str
    """Such as `local_agent` or `local_bash`."""
    description: str
    """What it is for."""
    ambient: bool
    """Whether it is the CLI's own housekeeping."""

    def __init__(
        self,
        task_id: str = "",
        *,
        task_type: str = "",
        description: str = "",
        ambient: bool = False,
    ) -> None:
        self.task_id = task_id
        self.task_type = task_type
        self.description = description
        self.ambient = ambient

    @staticmethod
    def _decode(data: Any) -> BackgroundTask:
        self = _new(BackgroundTask)
        self.task_id = data["taskId"]
        self.task_type = data["taskType"]
        self.description = data["description"]
        self.ambient = data["ambient"]
        return self


class BackgroundTasksChangedEvent(Record):
    """The set of running background tasks changed."""

    __slots__ = ("tasks",)
    __match_args__ = ("tasks",)
    _keys = ("tasks",)
    _tag = ("type", "background_tasks_changed")
    type: ClassVar[Literal["background_tasks_changed"]] = "background_tasks_changed"
    tasks: list[BackgroundTask]
    """All the tasks that are running now."""

    def __init__(
        self,
        tasks: list[BackgroundTask] | None = None,
    ) -> None:
        self.tasks = [] if tasks is None else tasks

    @staticmethod
    def _decode(data: Any) -> BackgroundTasksChangedEvent:
        self = _new(BackgroundTasksChangedEvent)
        self.tasks = [BackgroundTask._decode(item) for item in data["tasks"]]
        return self


class ToolProgressEvent(Record):
    """A tool is still running."""

    __slots__ = ("tool_use_id", "tool_name", "elapsed_time_seconds", "parent_tool_use_id")
    __match_args__ = ("tool_use_id", "tool_name", "elapsed_time_seconds", "parent_tool_use_id")
    _keys = ("toolUseId", "toolName", "elapsedTimeSeconds", "parentToolUseId")
    _tag = ("type", "tool_progress")
    type: ClassVar[Literal["tool_progress"]] = "tool_progress"
    tool_use_id: str
    """The call's id."""
    tool_name: str
    """The tool's name."""
    elapsed_time_seconds: float
    """Seconds since it started."""
    parent_tool_use_id: str | None
    """The call that started the subagent, if a subagent had called."""

    def __init__(
        self,
        tool_use_id: str = "",
        *,
        tool_name: str = "",
        elapsed_time_seconds: float = 0,
        parent_tool_use_id: str | None = None,
    ) -> None:
        self.tool_use_id = tool_use_id
        self.tool_name = tool_name
        self.elapsed_time_seconds = elapsed_time_seconds
        self.parent_tool_use_id = parent_tool_use_id

    @staticmethod
    def _decode(data: Any) -> ToolProgressEvent:
        self = _new(ToolProgressEvent)
        self.tool_use_id = data["toolUseId"]
        self.tool_name = data["toolName"]
        self.elapsed_time_seconds = data["elapsedTimeSeconds"]
        self.parent_tool_use_id = data.get("parentToolUseId")
        return self


class ToolUseSummaryEvent(Record):
    """A summary of some tool calls."""

    __slots__ = ("summary", "preceding_tool_use_ids")
    __match_args__ = ("summary", "preceding_tool_use_ids")
    _keys = ("summary", "precedingToolUseIds")
    _tag = ("type", "tool_use_summary")
    type: ClassVar[Literal["tool_use_summary"]] = "tool_use_summary"
    summary: str
    """The summary."""
    preceding_tool_use_ids: list[str]
    """The calls that it covers."""

    def __init__(
        self,
        summary: str = "",
        *,
        preceding_tool_use_ids: list[str] | None = None,
    ) -> None:
        self.summary = summary
        self.preceding_tool_use_ids = [] if preceding_tool_use_ids is None else preceding_tool_use_ids

    @staticmethod
    def _decode(data: Any) -> ToolUseSummaryEvent:
        self = _new(ToolUseSummaryEvent)
        self.summary = data["summary"]
        self.preceding_tool_use_ids = data["precedingToolUseIds"]
        return self


class PermissionDeniedEvent(Record):
    """A call was denied without asking anyone."""

    __slots__ = ("tool_name", "tool_use_id", "message", "decision_reason")
    __match_args__ = ("tool_name", "tool_use_id", "message", "decision_reason")
    _keys = ("toolName", "toolUseId", "message", "decisionReason")
    _tag = ("type", "permission_denied")
    type: ClassVar[Literal["permission_denied"]] = "permission_denied"
    tool_name: str
    """The tool's name."""
    tool_use_id: str
    """The call's id."""
    message: str
    """What the model is told."""
    decision_reason: str | None
    """Why it was denied."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_use_id: str = "",
        message: str = "",
        decision_reason: str | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_use_id = tool_use_id
        self.message = message
        self.decision_reason = decision_reason

    @staticmethod
    def _decode(data: Any) -> PermissionDeniedEvent:
        self = _new(PermissionDeniedEvent)
        self.tool_name = data["toolName"]
        self.tool_use_id = data["toolUseId"]
        self.message = data["message"]
        self.decision_reason = data.get("decisionReason")
        return self


class HookStartedEvent(Record):
    """A command hook has started."""

    __slots__ = ("hook_id", "hook_name", "hook_event")
    __match_args__ = ("hook_id", "hook_name", "hook_event")
    _keys = ("hookId", "hookName", "hookEvent")
    _tag = ("type", "hook_started")
    type: ClassVar[Literal["hook_started"]] = "hook_started"
    hook_id: str
    """The id of this run."""
    hook_name: str
    """The hook's name."""
    hook_event: str
    """The event that it runs for."""

    def __init__(
        self,
        hook_id: str = "",
        *,
        hook_name: str = "",
        hook_event: str = "",
    ) -> None:
        self.hook_id = hook_id
        self.hook_name = hook_name
        self.hook_event = hook_event

    @staticmethod
    def _decode(data: Any) -> HookStartedEvent:
        self = _new(HookStartedEvent)
        self.hook_id = data["hookId"]
        self.hook_name = data["hookName"]
        self.hook_event = data["hookEvent"]
        return self


class HookProgressEvent(Record):
    """A command hook is still running."""

    __slots__ = ("hook_id", "hook_name", "hook_event", "output")
    __match_args__ = ("hook_id", "hook_name", "hook_event", "output")
    _keys = ("hookId", "hookName", "hookEvent", "output")
    _tag = ("type", "hook_progress")
    type: ClassVar[Literal["hook_progress"]] = "hook_progress"
    hook_id: str
    """The id of this run."""
    hook_name: str
    """The hook's name."""
    hook_event: str
    """The event that it runs for."""
    output: str
    """What it has printed."""

    def __init__(
        self,
        hook_id: str = "",
        *,
        hook_name: str = "",
        hook_event: str = "",
        output: str = "",
    ) -> None:
        self.hook_id = hook_id
        self.hook_name = hook_name
        self.hook_event = hook_event
        self.output = output

    @staticmethod
    def _decode(data: Any) -> HookProgressEvent:
        self = _new(HookProgressEvent)
        self.hook_id = data["hookId"]
        self.hook_name = data["hookName"]
        self.hook_event = data["hookEvent"]
        self.output = data["output"]
        return self


class HookResponseEvent(Record):
    """A command hook has ended."""

    __slots__ = ("hook_id", "hook_name", "hook_event", "outcome", "stdout", "stderr", "exit_code")
    __match_args__ = ("hook_id", "hook_name", "hook_event", "outcome", "stdout", "stderr", "exit_code")
    _keys = ("hookId", "hookName", "hookEvent", "outcome", "stdout", "stderr", "exitCode")
    _tag = ("type", "hook_response")
    type: ClassVar[Literal["hook_response"]] = "hook_response"
    hook_id: str
    """The id of this run."""
    hook_name: str
    """The hook's name."""
    hook_event: str
    """The event that it ran for."""
    outcome: str
    """`success`, `error` or `cancelled`."""
    stdout: str
    """Its standard output."""
    stderr: str
    """Its standard error."""
    exit_code: int | None
    """Its exit code."""

    def __init__(
        self,
        hook_id: str = "",
        *,
        hook_name: str = "",
        hook_event: str = "",
        outcome: str = "",
        stdout: str = "",
        stderr: str = "",
        exit_code: int | None = None,
    ) -> None:
        self.hook_id = hook_id
        self.hook_name = hook_name
        self.hook_event = hook_event
        self.outcome = outcome
        self.stdout = stdout
        self.stderr = stderr
        self.exit_code = exit_code

    @staticmethod
    def _decode(data: Any) -> HookResponseEvent:
        self = _new(HookResponseEvent)
        self.hook_id = data["hookId"]
        self.hook_name = data["hookName"]
        self.hook_event = data["hookEvent"]
        self.outcome = data["outcome"]
        self.stdout = data["stdout"]
        self.stderr = data["stderr"]
        self.exit_code = data.get("exitCode")
        return self


class CompactBoundaryEvent(Record):
    """The conversation was compacted."""

    __slots__ = ("compact_metadata",)
    __match_args__ = ("compact_metadata",)
    _keys = ("compactMetadata",)
    _tag = ("type", "compact_boundary")
    type: ClassVar[Literal["compact_boundary"]] = "compact_boundary"
    compact_metadata: Any
    """`trigger`, `pre_tokens` and the like."""

    def __init__(
        self,
        compact_metadata: Any = None,
    ) -> None:
        self.compact_metadata = compact_metadata

    @staticmethod
    def _decode(data: Any) -> CompactBoundaryEvent:
        self = _new(CompactBoundaryEvent)
        self.compact_metadata = data["compactMetadata"]
        return self


class ConversationResetEvent(Record):
    """The conversation was cleared. The next `init` has the new id."""

    __slots__ = ("trigger",)
    __match_args__ = ("trigger",)
    _keys = ("trigger",)
    _tag = ("type", "conversation_reset")
    type: ClassVar[Literal["conversation_reset"]] = "conversation_reset"
    trigger: str | None
    """What cleared it, such as `clear`, `plan_mode_exit` or `fresh_session`."""

    def __init__(
        self,
        trigger: str | None = None,
    ) -> None:
        self.trigger = trigger

    @staticmethod
    def _decode(data: Any) -> ConversationResetEvent:
        self = _new(ConversationResetEvent)
        self.trigger = data.get("trigger")
        return self


class ConversationRewoundEvent(Record):
    """In a terminal: the conversation has been rewound to before a prompt, as with `/rewind`."""

    __slots__ = ("uuid", "prompt")
    __match_args__ = ("uuid", "prompt")
    _keys = ("uuid", "prompt")
    _tag = ("type", "conversation_rewound")
    type: ClassVar[Literal["conversation_rewound"]] = "conversation_rewound"
    uuid: str
    """The id of that prompt's message. It and everything after it have been removed from the conversation."""
    prompt: str
    """That prompt's text."""

    def __init__(
        self,
        uuid: str = "",
        *,
        prompt: str = "",
    ) -> None:
        self.uuid = uuid
        self.prompt = prompt

    @staticmethod
    def _decode(data: Any) -> ConversationRewoundEvent:
        self = _new(ConversationRewoundEvent)
        self.uuid = data["uuid"]
        self.prompt = data["prompt"]
        return self


class RateLimitInfo(Record):
    """The state of a usage limit."""

    __slots__ = ("status", "rate_limit_type", "resets_at", "utilization")
    __match_args__ = ("status", "rate_limit_type", "resets_at", "utilization")
    _keys = ("status", "rateLimitType", "resetsAt", "utilization")
    status: str
    """`allowed`, `allowed_warning` or `rejected`."""
    rate_limit_type: str | None
    """Which limit, such as `five_hour`, `seven_day` or `overage`."""
    resets_at: float | None
    """When it resets, in seconds since 1970."""
    utilization: float | None
    """How much of it is used, from 0 to 1."""

    def __init__(
        self,
        status: str = "",
        *,
        rate_limit_type: str | None = None,
        resets_at: float | None = None,
        utilization: float | None = None,
    ) -> None:
        self.status = status
        self.rate_limit_type = rate_limit_type
        self.resets_at = resets_at
        self.utilization = utilization

    @staticmethod
    def _decode(data: Any) -> RateLimitInfo:
        self = _new(RateLimitInfo)
        self.status = data["status"]
        self.rate_limit_type = data.get("rateLimitType")
        self.resets_at = data.get("resetsAt")
        self.utilization = data.get("utilization")
        return self


class RateLimitEvent(Record):
    """The state of a subscription's usage limit changed."""

    __slots__ = ("info",)
    __match_args__ = ("info",)
    _keys = ("info",)
    _tag = ("type", "rate_limit")
    type: ClassVar[Literal["rate_limit"]] = "rate_limit"
    info: RateLimitInfo
    """The new state."""

    def __init__(
        self,
        info: RateLimitInfo | None = None,
    ) -> None:
        self.info = RateLimitInfo() if info is None else info

    @staticmethod
    def _decode(data: Any) -> RateLimitEvent:
        self = _new(RateLimitEvent)
        self.info = RateLimitInfo._decode(data["info"])
        return self


class AuthStatusEvent(Record):
    """The CLI is renewing its credentials."""

    __slots__ = ("is_authenticating", "output", "error")
    __match_args__ = ("is_authenticating", "output", "error")
    _keys = ("isAuthenticating", "output", "error")
    _tag = ("type", "auth_status")
    type: ClassVar[Literal["auth_status"]] = "auth_status"
    is_authenticating: bool
    """Whether it is still in progress."""
    output: list[str]
    """What the helper printed."""
    error: str | None
    """What went wrong."""

    def __init__(
        self,
        is_authenticating: bool = False,
        *,
        output: list[str] | None = None,
        error: str | None = None,
    ) -> None:
        self.is_authenticating = is_authenticating
        self.output = [] if output is None else output
        self.error = error

    @staticmethod
    def _decode(data: Any) -> AuthStatusEvent:
        self = _new(AuthStatusEvent)
        self.is_authenticating = data["isAuthenticating"]
        self.output = data["output"]
        self.error = data.get("error")
        return self


class ModelFallbackEvent(Record):
    """The CLI switched to a model of `fallback_model`."""

    __slots__ = ("original_model", "fallback_model", "content")
    __match_args__ = ("original_model", "fallback_model", "content")
    _keys = ("originalModel", "fallbackModel", "content")
    _tag = ("type", "model_fallback")
    type: ClassVar[Literal["model_fallback"]] = "model_fallback"
    original_model: str
    """The model that failed."""
    fallback_model: str
    """The model that takes over."""
    content: str | None
    """The CLI's explanation."""

    def __init__(
        self,
        original_model: str = "",
        *,
        fallback_model: str = "",
        content: str | None = None,
    ) -> None:
        self.original_model = original_model
        self.fallback_model = fallback_model
        self.content = content

    @staticmethod
    def _decode(data: Any) -> ModelFallbackEvent:
        self = _new(ModelFallbackEvent)
        self.original_model = data["originalModel"]
        self.fallback_model = data["fallbackModel"]
        self.content = data.get("content")
        return self


class ModelRefusalFallbackEvent(Record):
    """The model refused, and another takes over."""

    __slots__ = ("original_model", "fallback_model", "content")
    __match_args__ = ("original_model", "fallback_model", "content")
    _keys = ("originalModel", "fallbackModel", "content")
    _tag = ("type", "model_refusal_fallback")
    type: ClassVar[Literal["model_refusal_fallback"]] = "model_refusal_fallback"
    original_model: str
    """The model that refused."""
    fallback_model: str
    """The model that takes over."""
    content: str
    """The CLI's explanation."""

    def __init__(
        self,
        original_model: str = "",
        *,
        fallback_model: str = "",
        content: str = "",
    ) -> None:
        self.original_model = original_model
        self.fallback_model = fallback_model
        self.content = content

    @staticmethod
    def _decode(data: Any) -> ModelRefusalFallbackEvent:
        self = _new(ModelRefusalFallbackEvent)
        self.original_model = data["originalModel"]
        self.fallback_model = data["fallbackModel"]
        self.content = data["content"]
        return self


class ModelRefusalNoFallbackEvent(Record):
    """The model refused, and no other takes over."""

    __slots__ = ("original_model", "content")
    __match_args__ = ("original_model", "content")
    _keys = ("originalModel", "content")
    _tag = ("type", "model_refusal_no_fallback")
    type: ClassVar[Literal["model_refusal_no_fallback"]] = "model_refusal_no_fallback"
    original_model: str
    """The model that refused."""
    content: str
    """The CLI's explanation."""

    def __init__(
        self,
        original_model: str = "",
        *,
        content: str = "",
    ) -> None:
        self.original_model = original_model
        self.content = content

    @staticmethod
    def _decode(data: Any) -> ModelRefusalNoFallbackEvent:
        self = _new(ModelRefusalNoFallbackEvent)
        self.original_model = data["originalModel"]
        self.content = data["content"]
        return self


class ThinkingTokensEvent(Record):
    """How much the model has thought."""

    __slots__ = ("estimated_tokens", "estimated_tokens_delta")
    __match_args__ = ("estimated_tokens", "estimated_tokens_delta")
    _keys = ("estimatedTokens", "estimatedTokensDelta")
    _tag = ("type", "thinking_tokens")
    type: ClassVar[Literal["thinking_tokens"]] = "thinking_tokens"
    estimated_tokens: float
    """Tokens so far."""
    estimated_tokens_delta: float
    """Tokens since the last such event."""

    def __init__(
        self,
        estimated_tokens: float = 0,
        *,
        estimated_tokens_delta: float = 0,
    ) -> None:
        self.estimated_tokens = estimated_tokens
        self.estimated_tokens_delta = estimated_tokens_delta

    @staticmethod
    def _decode(data: Any) -> ThinkingTokensEvent:
        self = _new(ThinkingTokensEvent)
        self.estimated_tokens = data["estimatedTokens"]
        self.estimated_tokens_delta = data["estimatedTokensDelta"]
        return self


class InformationalEvent(Record):
    """A remark by the CLI."""

    __slots__ = ("content", "level", "tool_use_id")
    __match_args__ = ("content", "level", "tool_use_id")
    _keys = ("content", "level", "toolUseId")
    _tag = ("type", "informational")
    type: ClassVar[Literal["informational"]] = "informational"
    content: str
    """The remark."""
    level: str
    """`info`, `notice`, `suggestion` or `warning`."""
    tool_use_id: str | None
    """The call that it is about."""

    def __init__(
        self,
        content: str = "",
        *,
        level: str = "",
        tool_use_id: str | None = None,
    ) -> None:
        self.content = content
        self.level = level
        self.tool_use_id = tool_use_id

    @staticmethod
    def _decode(data: Any) -> InformationalEvent:
        self = _new(InformationalEvent)
        self.content = data["content"]
        self.level = data["level"]
        self.tool_use_id = data.get("toolUseId")
        return self


class NotificationEvent(Record):
    """Something that the terminal UI would show as a notification."""

    __slots__ = ("text", "key", "priority")
    __match_args__ = ("text", "key", "priority")
    _keys = ("text", "key", "priority")
    _tag = ("type", "notification")
    type: ClassVar[Literal["notification"]] = "notification"
    text: str
    """What it says."""
    key: str
    """Notifications with one key replace each other."""
    priority: str
    """How urgent it is, such as `low`, `medium`, `high` or `immediate`."""

    def __init__(
        self,
        text: str = "",
        *,
        key: str = "",
        priority: str = "",
    ) -> None:
        self.text = text
        self.key = key
        self.priority = priority

    @staticmethod
    def _decode(data: Any) -> NotificationEvent:
        self = _new(NotificationEvent)
        self.text = data["text"]
        self.key = data["key"]
        self.priority = data["priority"]
        return self


class LocalCommandOutputEvent(Record):
    """What a command such as `/usage` printed."""

    __slots__ = ("content",)
    __match_args__ = ("content",)
    _keys = ("content",)
    _tag = ("type", "local_command_output")
    type: ClassVar[Literal["local_command_output"]] = "local_command_output"
    content: str
    """The output."""

    def __init__(
        self,
        content: str = "",
    ) -> None:
        self.content = content

    @staticmethod
    def _decode(data: Any) -> LocalCommandOutputEvent:
        self = _new(LocalCommandOutputEvent)
        self.content = data["content"]
        return self


class CommandInfo(Record):
    """A command or a skill that the CLI offers."""

    __slots__ = ("name", "description", "argument_hint")
    __match_args__ = ("name", "description", "argument_hint")
    _keys = ("name", "description", "argumentHint")
    name: str
    """Its name, without the slash."""
    description: str
    """What it does."""
    argument_hint: str | None
    """A hint for its arguments."""

    def __init__(
        self,
        name: str = "",
        *,
        description: str = "",
        argument_hint: str | None = None,
    ) -> None:
        self.name = name
        self.description = description
        self.argument_hint = argument_hint

    @staticmethod
    def _decode(data: Any) -> CommandInfo:
        self = _new(CommandInfo)
        self.name = data["name"]
        self.description = data["description"]
        self.argument_hint = data.get("argumentHint")
        return self


class CommandsChangedEvent(Record):
    """The set of commands changed."""

    __slots__ = ("commands",)
    __match_args__ = ("commands",)
    _keys = ("commands",)
    _tag = ("type", "commands_changed")
    type: ClassVar[Literal["commands_changed"]] = "commands_changed"
    commands: list[CommandInfo]
    """All the commands that exist now."""

    def __init__(
        self,
        commands: list[CommandInfo] | None = None,
    ) -> None:
        self.commands = [] if commands is None else commands

    @staticmethod
    def _decode(data: Any) -> CommandsChangedEvent:
        self = _new(CommandsChangedEvent)
        self.commands = [CommandInfo._decode(item) for item in data["commands"]]
        return self


class PromptSuggestionEvent(Record):
    """A likely next prompt, with `prompt_suggestions`."""

    __slots__ = ("suggestion",)
    __match_args__ = ("suggestion",)
    _keys = ("suggestion",)
    _tag = ("type", "prompt_suggestion")
    type: ClassVar[Literal["prompt_suggestion"]] = "prompt_suggestion"
    suggestion: str
    """The prompt."""

    def __init__(
        self,
        suggestion: str = "",
    ) -> None:
        self.suggestion = suggestion

    @staticmethod
    def _decode(data: Any) -> PromptSuggestionEvent:
        self = _new(PromptSuggestionEvent)
        self.suggestion = data["suggestion"]
        return self


class ActiveGoalEvent(Record):
    """The goal that Claude works towards changed."""

    __slots__ = ("value",)
    __match_args__ = ("value",)
    _keys = ("value",)
    _tag = ("type", "active_goal")
    type: ClassVar[Literal["active_goal"]] = "active_goal"
    value: Any
    """The goal, or nothing once it is cleared."""

    def __init__(
        self,
        value: Any = None,
    ) -> None:
        self.value = value

    @staticmethod
    def _decode(data: Any) -> ActiveGoalEvent:
        self = _new(ActiveGoalEvent)
        self.value = data.get("value")
        return self


class MemoryRecallEvent(Record):
    """Memories were added to the context."""

    __slots__ = ("mode", "memories")
    __match_args__ = ("mode", "memories")
    _keys = ("mode", "memories")
    _tag = ("type", "memory_recall")
    type: ClassVar[Literal["memory_recall"]] = "memory_recall"
    mode: str
    """`select` or `synthesize`."""
    memories: list[Any]
    """Each with its `path` and `scope`."""

    def __init__(
        self,
        mode: str = "",
        *,
        memories: list[Any] | None = None,
    ) -> None:
        self.mode = mode
        self.memories = [] if memories is None else memories

    @staticmethod
    def _decode(data: Any) -> MemoryRecallEvent:
        self = _new(MemoryRecallEvent)
        self.mode = data["mode"]
        self.memories = data["memories"]
        return self


class FilesPersistedEvent(Record):
    """Output files were uploaded."""

    __slots__ = ("files", "failed")
    __match_args__ = ("files", "failed")
    _keys = ("files", "failed")
    _tag = ("type", "files_persisted")
    type: ClassVar[Literal["files_persisted"]] = "files_persisted"
    files: list[Any]
    """Each with its `filename` and `file_id`."""
    failed: list[Any]
    """Each with its `filename` and `error`."""

    def __init__(
        self,
        files: list[Any] | None = None,
        *,
        failed: list[Any] | None = None,
    ) -> None:
        self.files = [] if files is None else files
        self.failed = [] if failed is None else failed

    @staticmethod
    def _decode(data: Any) -> FilesPersistedEvent:
        self = _new(FilesPersistedEvent)
        self.files = data["files"]
        self.failed = data["failed"]
        return self


class PluginInstallEvent(Record):
    """The CLI is installing plugins."""

    __slots__ = ("status", "name", "error")
    __match_args__ = ("status", "name", "error")
    _keys = ("status", "name", "error")
    _tag = ("type", "plugin_install")
    type: ClassVar[Literal["plugin_install"]] = "plugin_install"
    status: str
    """`started`, `installed`, `failed` or `completed`."""
    name: str | None
    """The plugin's name."""
    error: str | None
    """What went wrong."""

    def __init__(
        self,
        status: str = "",
        *,
        name: str | None = None,
        error: str | None = None,
    ) -> None:
        self.status = status
        self.name = name
        self.error = error

    @staticmethod
    def _decode(data: Any) -> PluginInstallEvent:
        self = _new(PluginInstallEvent)
        self.status = data["status"]
        self.name = data.get("name")
        self.error = data.get("error")
        return self


class ElicitationCompleteEvent(Record):
    """The user finished at the URL that an MCP server had asked them to open."""

    __slots__ = ("mcp_server_name", "elicitation_id")
    __match_args__ = ("mcp_server_name", "elicitation_id")
    _keys = ("mcpServerName", "elicitationId")
    _tag = ("type", "elicitation_complete")
    type: ClassVar[Literal["elicitation_complete"]] = "elicitation_complete"
    mcp_server_name: str
    """The server's name."""
    elicitation_id: str
    """The server's id for the request."""

    def __init__(
        self,
        mcp_server_name: str = "",
        *,
        elicitation_id: str = "",
    ) -> None:
        self.mcp_server_name = mcp_server_name
        self.elicitation_id = elicitation_id

    @staticmethod
    def _decode(data: Any) -> ElicitationCompleteEvent:
        self = _new(ElicitationCompleteEvent)
        self.mcp_server_name = data["mcpServerName"]
        self.elicitation_id = data["elicitationId"]
        return self


class ControlRequestProgressEvent(Record):
    """A slow control request is still being served."""

    __slots__ = ("request_id", "status")
    __match_args__ = ("request_id", "status")
    _keys = ("requestId", "status")
    _tag = ("type", "control_request_progress")
    type: ClassVar[Literal["control_request_progress"]] = "control_request_progress"
    request_id: str
    """The request's id."""
    status: str
    """`started` or `api_retry`."""

    def __init__(
        self,
        request_id: str = "",
        *,
        status: str = "",
    ) -> None:
        self.request_id = request_id
        self.status = status

    @staticmethod
    def _decode(data: Any) -> ControlRequestProgressEvent:
        self = _new(ControlRequestProgressEvent)
        self.request_id = data["requestId"]
        self.status = data["status"]
        return self


class TranscriptMirrorEvent(Record):
    """Entries were added to a transcript. Only with the CLI's `session-mirror` flag."""

    __slots__ = ("file_path", "entries")
    __match_args__ = ("file_path", "entries")
    _keys = ("filePath", "entries")
    _tag = ("type", "transcript_mirror")
    type: ClassVar[Literal["transcript_mirror"]] = "transcript_mirror"
    file_path: str
    """The transcript's file."""
    entries: list[Any]
    """The entries."""

    def __init__(
        self,
        file_path: str = "",
        *,
        entries: list[Any] | None = None,
    ) -> None:
        self.file_path = file_path
        self.entries = [] if entries is None else entries

    @staticmethod
    def _decode(data: Any) -> TranscriptMirrorEvent:
        self = _new(TranscriptMirrorEvent)
        self.file_path = data["filePath"]
        self.entries = data["entries"]
        return self


class MirrorErrorEvent(Record):
    """Transcript entries could not be mirrored."""

    __slots__ = ("error",)
    __match_args__ = ("error",)
    _keys = ("error",)
    _tag = ("type", "mirror_error")
    type: ClassVar[Literal["mirror_error"]] = "mirror_error"
    error: str
    """What went wrong."""

    def __init__(
        self,
        error: str = "",
    ) -> None:
        self.error = error

    @staticmethod
    def _decode(data: Any) -> MirrorErrorEvent:
        self = _new(MirrorErrorEvent)
        self.error = data["error"]
        return self


class SessionWritesLostEvent(Record):
    """The CLI could not write to disk."""

    __slots__ = ("error_code", "lost")
    __match_args__ = ("error_code", "lost")
    _keys = ("errorCode", "lost")
    _tag = ("type", "session_writes_lost")
    type: ClassVar[Literal["session_writes_lost"]] = "session_writes_lost"
    error_code: str
    """Such as `ENOSPC`."""
    lost: list[str]
    """What was lost, such as `transcript`."""

    def __init__(
        self,
        error_code: str = "",
        *,
        lost: list[str] | None = None,
    ) -> None:
        self.error_code = error_code
        self.lost = [] if lost is None else lost

    @staticmethod
    def _decode(data: Any) -> SessionWritesLostEvent:
        self = _new(SessionWritesLostEvent)
        self.error_code = data["errorCode"]
        self.lost = data["lost"]
        return self


class UiInvalidateEvent(Record):
    """A plugin asks for its part of the UI to be drawn again."""

    __slots__ = ("event",)
    __match_args__ = ("event",)
    _keys = ("event",)
    _tag = ("type", "ui_invalidate")
    type: ClassVar[Literal["ui_invalidate"]] = "ui_invalidate"
    event: str | None
    """What is out of date."""

    def __init__(
        self,
        event: str | None = None,
    ) -> None:
        self.event = event

    @staticmethod
    def _decode(data: Any) -> UiInvalidateEvent:
        self = _new(UiInvalidateEvent)
        self.event = data.get("event")
        return self


class WorkerShuttingDownEvent(Record):
    """The CLI is about to exit."""

    __slots__ = ("reason",)
    __match_args__ = ("reason",)
    _keys = ("reason",)
    _tag = ("type", "worker_shutting_down")
    type: ClassVar[Literal["worker_shutting_down"]] = "worker_shutting_down"
    reason: str
    """Why."""

    def __init__(
        self,
        reason: str = "",
    ) -> None:
        self.reason = reason

    @staticmethod
    def _decode(data: Any) -> WorkerShuttingDownEvent:
        self = _new(WorkerShuttingDownEvent)
        self.reason = data["reason"]
        return self


class TerminalStatusEvent(Record):
    """A terminal's status has changed."""

    __slots__ = ("status", "failure", "message")
    __match_args__ = ("status", "failure", "message")
    _keys = ("status", "failure", "message")
    _tag = ("type", "terminal_status")
    type: ClassVar[Literal["terminal_status"]] = "terminal_status"
    status: TerminalStatus
    """The new status."""
    failure: StartupFailure | None
    """The cause, if the status is `failed`."""
    message: str | None
    """What happened, if the status is `failed` or `exited`."""

    def __init__(
        self,
        status: TerminalStatus,
        *,
        failure: StartupFailure | None = None,
        message: str | None = None,
    ) -> None:
        self.status = status
        self.failure = failure
        self.message = message

    @staticmethod
    def _decode(data: Any) -> TerminalStatusEvent:
        self = _new(TerminalStatusEvent)
        self.status = data["status"]
        self.failure = data.get("failure")
        self.message = data.get("message")
        return self


class BlobEvent(Record):
    """In a terminal: an image or a document that came with a prompt. The terminal's `blob` gives its bytes."""

    __slots__ = ("blob_id", "media_type", "bytes")
    __match_args__ = ("blob_id", "media_type", "bytes")
    _keys = ("blobId", "mediaType", "bytes")
    _tag = ("type", "blob")
    type: ClassVar[Literal["blob"]] = "blob"
    blob_id: str
    """The SHA-256 of the bytes, in hex."""
    media_type: str
    """Such as `image/png`."""
    bytes: int
    """Its size."""

    def __init__(
        self,
        blob_id: str = "",
        *,
        media_type: str = "",
        bytes: int = 0,
    ) -> None:
        self.blob_id = blob_id
        self.media_type = media_type
        self.bytes = bytes

    @staticmethod
    def _decode(data: Any) -> BlobEvent:
        self = _new(BlobEvent)
        self.blob_id = data["blobId"]
        self.media_type = data["mediaType"]
        self.bytes = data["bytes"]
        return self


class RawEvent(Record):
    """One line of the CLI's output, with `include_raw`. The typed events made from it follow."""

    __slots__ = ("raw",)
    __match_args__ = ("raw",)
    _keys = ("raw",)
    _tag = ("type", "raw")
    type: ClassVar[Literal["raw"]] = "raw"
    raw: Any
    """The line."""

    def __init__(
        self,
        raw: Any = None,
    ) -> None:
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> RawEvent:
        self = _new(RawEvent)
        self.raw = data["raw"]
        return self


class UnknownEvent(Record):
    """A message or a block that Towline has no type for."""

    __slots__ = ("raw",)
    __match_args__ = ("raw",)
    _keys = ("raw",)
    _tag = ("type", "unknown")
    type: ClassVar[Literal["unknown"]] = "unknown"
    raw: Any
    """What the CLI wrote."""

    def __init__(
        self,
        raw: Any = None,
    ) -> None:
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> UnknownEvent:
        self = _new(UnknownEvent)
        self.raw = data["raw"]
        return self


Event: TypeAlias = (
    TextEvent
    | ThinkingEvent
    | ToolInputEvent
    | ToolUseEvent
    | ToolResultEvent
    | QueryResult
    | ErrorEvent
    | RetryEvent
    | UserEvent
    | ApprovalEvent
    | QuestionEvent
    | PlanEvent
    | ElicitationEvent
    | RequestAnsweredEvent
    | RequestCancelledEvent
    | InitEvent
    | StatusEvent
    | SessionStateChangedEvent
    | CommandLifecycleEvent
    | TaskStartedEvent
    | TaskProgressEvent
    | TaskUpdatedEvent
    | TaskNotificationEvent
    | BackgroundTasksChangedEvent
    | ToolProgressEvent
    | ToolUseSummaryEvent
    | PermissionDeniedEvent
    | HookStartedEvent
    | HookProgressEvent
    | HookResponseEvent
    | CompactBoundaryEvent
    | ConversationResetEvent
    | ConversationRewoundEvent
    | RateLimitEvent
    | AuthStatusEvent
    | ModelFallbackEvent
    | ModelRefusalFallbackEvent
    | ModelRefusalNoFallbackEvent
    | ThinkingTokensEvent
    | InformationalEvent
    | NotificationEvent
    | LocalCommandOutputEvent
    | CommandsChangedEvent
    | PromptSuggestionEvent
    | ActiveGoalEvent
    | MemoryRecallEvent
    | FilesPersistedEvent
    | PluginInstallEvent
    | ElicitationCompleteEvent
    | ControlRequestProgressEvent
    | TranscriptMirrorEvent
    | MirrorErrorEvent
    | SessionWritesLostEvent
    | UiInvalidateEvent
    | WorkerShuttingDownEvent
    | TerminalStatusEvent
    | BlobEvent
    | RawEvent
    | UnknownEvent
)
"""Something that happened in a conversation."""

EVENT_DECODERS: Final[dict[str, Callable[[Any], Event]]] = {
    "text": TextEvent._decode,
    "thinking": ThinkingEvent._decode,
    "tool_input": ToolInputEvent._decode,
    "tool_use": ToolUseEvent._decode,
    "tool_result": ToolResultEvent._decode,
    "result": QueryResult._decode,
    "error": ErrorEvent._decode,
    "retry": RetryEvent._decode,
    "user": UserEvent._decode,
    "approval": ApprovalEvent._decode,
    "question": QuestionEvent._decode,
    "plan": PlanEvent._decode,
    "elicitation": ElicitationEvent._decode,
    "request_answered": RequestAnsweredEvent._decode,
    "request_cancelled": RequestCancelledEvent._decode,
    "init": InitEvent._decode,
    "status": StatusEvent._decode,
    "session_state_changed": SessionStateChangedEvent._decode,
    "command_lifecycle": CommandLifecycleEvent._decode,
    "task_started": TaskStartedEvent._decode,
    "task_progress": TaskProgressEvent._decode,
    "task_updated": TaskUpdatedEvent._decode,
    "task_notification": TaskNotificationEvent._decode,
    "background_tasks_changed": BackgroundTasksChangedEvent._decode,
    "tool_progress": ToolProgressEvent._decode,
    "tool_use_summary": ToolUseSummaryEvent._decode,
    "permission_denied": PermissionDeniedEvent._decode,
    "hook_started": HookStartedEvent._decode,
    "hook_progress": HookProgressEvent._decode,
    "hook_response": HookResponseEvent._decode,
    "compact_boundary": CompactBoundaryEvent._decode,
    "conversation_reset": ConversationResetEvent._decode,
    "conversation_rewound": ConversationRewoundEvent._decode,
    "rate_limit": RateLimitEvent._decode,
    "auth_status": AuthStatusEvent._decode,
    "model_fallback": ModelFallbackEvent._decode,
    "model_refusal_fallback": ModelRefusalFallbackEvent._decode,
    "model_refusal_no_fallback": ModelRefusalNoFallbackEvent._decode,
    "thinking_tokens": ThinkingTokensEvent._decode,
    "informational": InformationalEvent._decode,
    "notification": NotificationEvent._decode,
    "local_command_output": LocalCommandOutputEvent._decode,
    "commands_changed": CommandsChangedEvent._decode,
    "prompt_suggestion": PromptSuggestionEvent._decode,
    "active_goal": ActiveGoalEvent._decode,
    "memory_recall": MemoryRecallEvent._decode,
    "files_persisted": FilesPersistedEvent._decode,
    "plugin_install": PluginInstallEvent._decode,
    "elicitation_complete": ElicitationCompleteEvent._decode,
    "control_request_progress": ControlRequestProgressEvent._decode,
    "transcript_mirror": TranscriptMirrorEvent._decode,
    "mirror_error": MirrorErrorEvent._decode,
    "session_writes_lost": SessionWritesLostEvent._decode,
    "ui_invalidate": UiInvalidateEvent._decode,
    "worker_shutting_down": WorkerShuttingDownEvent._decode,
    "terminal_status": TerminalStatusEvent._decode,
    "blob": BlobEvent._decode,
    "raw": RawEvent._decode,
    "unknown": UnknownEvent._decode,
}


def decode_event(data: Any) -> Event:
    return EVENT_DECODERS[data["type"]](data)

# Written by `cargo xtask generate` from the core's types. Do not edit.
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Literal, TypeAlias, TypedDict

from .._record import ErrorRecord, Record, Structured
from .results import (
    PermissionMode,
    ToolResultBlock,
    Usage,
    GrantScope,
    Block,
    decode_block,
    PendingRequest,
    decode_pending_request,
)
from .events import (
    Author,
    TerminalStatus,
    StartupFailure,
    McpServerStatus,
    CommandInfo,
    Event,
    decode_event,
)

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from datetime import timedelta

    from typing_extensions import Required

    from .._store_protocol import SessionStore

_new = object.__new__


Billing: TypeAlias = Literal["subscription", "apiKey", "provider", "unknown"]
"""Who pays for the model."""


Grant: TypeAlias = Literal["conversation", "localSettings", "projectSettings", "userSettings"]
"""How long a grant lasts."""


TelemetryKind: TypeAlias = Literal["process", "turn", "chat", "tool", "subagent", "wait", "warning"]
"""What a telemetry record is about."""


HistoryProblemKind: TypeAlias = Literal["badLine", "cutOffLine", "brokenChain", "unreadable"]
"""A kind of problem in stored history."""


SessionMessageType: TypeAlias = Literal["user", "assistant", "tool_result", "system", "attachment", "progress", "record", "unknown"]
"""What a line of a transcript holds."""


ToolKind: TypeAlias = Literal["read", "edit", "search", "execute", "fetch", "agent", "plan", "question", "todo", "other"]
"""The kind of work that a tool does."""


ToolStatus: TypeAlias = Literal["waiting", "running", "done", "failed", "denied", "stopped"]
"""How far a tool call has come."""


NoticeKind: TypeAlias = Literal["command", "interrupt", "compaction", "task", "error", "info"]
"""What a notice is about."""


TimelineStatus: TypeAlias = Literal["idle", "working", "waiting"]
"""What a conversation is doing."""


TodoStatus: TypeAlias = Literal["pending", "inProgress", "completed"]
"""How far a todo has come."""


class Allow(Record):
    """Yes."""

    __slots__ = ("updated_input", "grant", "permission_mode", "answers", "content")
    __match_args__ = ("updated_input", "grant", "permission_mode", "answers", "content")
    _keys = ("updatedInput", "grant", "permissionMode", "answers", "content")
    _tag = ("behavior", "allow")
    behavior: ClassVar[Literal["allow"]] = "allow"
    updated_input: Mapping[str, Any] | None
    """Arguments to run the tool with, in place of the model's."""
    grant: Grant | None
    """Also allow calls like this one from now on."""
    permission_mode: PermissionMode | None
    """The mode to go on in, as after a plan."""
    answers: Mapping[str, str] | None
    """For questions: the chosen label, or free text, by the question's text. Join several with `, `."""
    content: Mapping[str, Any] | None
    """For an elicitation: the form's values."""

    def __init__(
        self,
        updated_input: Mapping[str, Any] | None = None,
        *,
        grant: Grant | None = None,
        permission_mode: PermissionMode | None = None,
        answers: Mapping[str, str] | None = None,
        content: Mapping[str, Any] | None = None,
    ) -> None:
        self.updated_input = updated_input
        self.grant = grant
        self.permission_mode = permission_mode
        self.answers = answers
        self.content = content

    @staticmethod
    def _decode(data: Any) -> Allow:
        self = _new(Allow)
        self.updated_input = data.get("updatedInput")
        self.grant = data.get("grant")
        self.permission_mode = data.get("permissionMode")
        self.answers = data.get("answers")
        self.content = data.get("content")
        return self


class Deny(Record):
    """No."""

    __slots__ = ("message", "interrupt")
    __match_args__ = ("message", "interrupt")
    _keys = ("message", "interrupt")
    _tag = ("behavior", "deny")
    behavior: ClassVar[Literal["deny"]] = "deny"
    message: str | None
    """What the model is told."""
    interrupt: bool | None
    """End the turn as well."""

    def __init__(
        self,
        message: str | None = None,
        *,
        interrupt: bool | None = None,
    ) -> None:
        self.message = message
        self.interrupt = interrupt

    @staticmethod
    def _decode(data: Any) -> Deny:
        self = _new(Deny)
        self.message = data.get("message")
        self.interrupt = data.get("interrupt")
        return self


class Defer(Record):
    """Not now. The request is stored with the conversation, to be answered later."""

    __slots__ = ()
    __match_args__ = ()
    _keys = ()
    _tag = ("behavior", "defer")
    behavior: ClassVar[Literal["defer"]] = "defer"

    @staticmethod
    def _decode(data: Any) -> Defer:
        self = _new(Defer)
        return self


class PermissionRequest(Record):
    """A call that needs permission."""

    __slots__ = ("tool_name", "tool_input", "tool_use_id", "grant_scope", "suggestions", "blocked_path", "decision_reason", "agent_id")
    __match_args__ = ("tool_name", "tool_input", "tool_use_id", "grant_scope", "suggestions", "blocked_path", "decision_reason", "agent_id")
    _keys = ("toolName", "toolInput", "toolUseId", "grantScope", "suggestions", "blockedPath", "decisionReason", "agentId")
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    grant_scope: GrantScope
    """What an answer with `grant` would allow from now on."""
    suggestions: list[Any]
    """The CLI's own suggestions for a grant, as it wrote them."""
    blocked_path: str | None
    """The path that caused the question."""
    decision_reason: str | None
    """Why the CLI asks."""
    agent_id: str | None
    """The subagent that calls."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        tool_use_id: str = "",
        grant_scope: GrantScope | None = None,
        suggestions: list[Any] | None = None,
        blocked_path: str | None = None,
        decision_reason: str | None = None,
        agent_id: str | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_use_id = tool_use_id
        self.grant_scope = GrantScope() if grant_scope is None else grant_scope
        self.suggestions = [] if suggestions is None else suggestions
        self.blocked_path = blocked_path
        self.decision_reason = decision_reason
        self.agent_id = agent_id

    @staticmethod
    def _decode(data: Any) -> PermissionRequest:
        self = _new(PermissionRequest)
        self.tool_name = data["toolName"]
        self.tool_input = data["toolInput"]
        self.tool_use_id = data["toolUseId"]
        self.grant_scope = GrantScope._decode(data["grantScope"])
        self.suggestions = data["suggestions"]
        self.blocked_path = data.get("blockedPath")
        self.decision_reason = data.get("decisionReason")
        self.agent_id = data.get("agentId")
        return self


class Execution(Record):
    """A prompt for an executor to answer."""

    __slots__ = ("prompt", "input", "args", "cwd", "options", "streaming")
    __match_args__ = ("prompt", "input", "args", "cwd", "options", "streaming")
    _keys = ("prompt", "input", "args", "cwd", "options", "streaming")
    prompt: str
    """The prompt."""
    input: str | None
    """The piped input."""
    args: list[str]
    """The arguments that the CLI would have been started with."""
    cwd: str
    """The working directory."""
    options: Any
    """Every option that is set, with camelCase keys."""
    streaming: bool
    """Whether the caller reads events."""

    def __init__(
        self,
        prompt: str = "",
        *,
        input: str | None = None,
        args: list[str] | None = None,
        cwd: str = "",
        options: Any = None,
        streaming: bool = False,
    ) -> None:
        self.prompt = prompt
        self.input = input
        self.args = [] if args is None else args
        self.cwd = cwd
        self.options = options
        self.streaming = streaming

    @staticmethod
    def _decode(data: Any) -> Execution:
        self = _new(Execution)
        self.prompt = data["prompt"]
        self.input = data.get("input")
        self.args = data["args"]
        self.cwd = data["cwd"]
        self.options = data["options"]
        self.streaming = data["streaming"]
        return self


class AccountInfo(Record):
    """Who the CLI is signed in as."""

    __slots__ = ("billing", "plan", "email", "organization", "api_key_source", "token_source", "api_provider")
    __match_args__ = ("billing", "plan", "email", "organization", "api_key_source", "token_source", "api_provider")
    _keys = ("billing", "plan", "email", "organization", "apiKeySource", "tokenSource", "apiProvider")
    billing: Billing | None
    """Who pays."""
    plan: str | None
    """The subscription, such as `max`."""
    email: str | None
    """The account's email address."""
    organization: str | None
    """The account's organisation."""
    api_key_source: str | None
    """Where the API key comes from, such as `ANTHROPIC_API_KEY`."""
    token_source: str | None
    """Where the login's token comes from."""
    api_provider: str | None
    """`firstParty`, or a provider such as `bedrock`."""

    def __init__(
        self,
        billing: Billing | None = None,
        *,
        plan: str | None = None,
        email: str | None = None,
        organization: str | None = None,
        api_key_source: str | None = None,
        token_source: str | None = None,
        api_provider: str | None = None,
    ) -> None:
        self.billing = billing
        self.plan = plan
        self.email = email
        self.organization = organization
        self.api_key_source = api_key_source
        self.token_source = token_source
        self.api_provider = api_provider

    @staticmethod
    def _decode(data: Any) -> AccountInfo:
        self = _new(AccountInfo)
        self.billing = data.get("billing")
        self.plan = data.get("plan")
        self.email = data.get("email")
        self.organization = data.get("organization")
        self.api_key_source = data.get("apiKeySource")
        self.token_source = data.get("tokenSource")
        self.api_provider = data.get("apiProvider")
        return self


class ModelInfo(Record):
    """A model that the CLI offers."""

    __slots__ = ("value", "resolved_model", "display_name", "description", "supported_effort_levels")
    __match_args__ = ("value", "resolved_model", "display_name", "description", "supported_effort_levels")
    _keys = ("value", "resolvedModel", "displayName", "description", "supportedEffortLevels")
    value: str
    """What to pass as `model`."""
    resolved_model: str | None
    """The model's full name."""
    display_name: str
    """Its display name."""
    description: str
    """What it is good for."""
    supported_effort_levels: list[str]
    """The effort levels that it takes."""

    def __init__(
        self,
        value: str = "",
        *,
        resolved_model: str | None = None,
        display_name: str = "",
        description: str = "",
        supported_effort_levels: list[str] | None = None,
    ) -> None:
        self.value = value
        self.resolved_model = resolved_model
        self.display_name = display_name
        self.description = description
        self.supported_effort_levels = [] if supported_effort_levels is None else supported_effort_levels

    @staticmethod
    def _decode(data: Any) -> ModelInfo:
        self = _new(ModelInfo)
        self.value = data["value"]
        self.resolved_model = data.get("resolvedModel")
        self.display_name = data["displayName"]
        self.description = data["description"]
        self.supported_effort_levels = data["supportedEffortLevels"]
        return self


class AgentInfo(Record):
    """A subagent that the CLI offers."""

    __slots__ = ("name", "description", "model")
    __match_args__ = ("name", "description", "model")
    _keys = ("name", "description", "model")
    name: str
    """Its name."""
    description: str
    """When it is used."""
    model: str | None
    """Its model."""

    def __init__(
        self,
        name: str = "",
        *,
        description: str = "",
        model: str | None = None,
    ) -> None:
        self.name = name
        self.description = description
        self.model = model

    @staticmethod
    def _decode(data: Any) -> AgentInfo:
        self = _new(AgentInfo)
        self.name = data["name"]
        self.description = data["description"]
        self.model = data.get("model")
        return self


class ContextUsage(Record):
    """How full the model's context is."""

    __slots__ = ("total_tokens", "max_tokens", "percentage", "model", "categories", "raw")
    __match_args__ = ("total_tokens", "max_tokens", "percentage", "model", "categories", "raw")
    _keys = ("totalTokens", "maxTokens", "percentage", "model", "categories", "raw")
    total_tokens: int
    """Tokens in use."""
    max_tokens: int
    """Tokens that fit."""
    percentage: float
    """The share in use, from 0 to 100."""
    model: str
    """The model that it is counted for."""
    categories: list[ContextCategory]
    """What the tokens are used for."""
    raw: Any
    """The CLI's whole answer."""

    def __init__(
        self,
        total_tokens: int = 0,
        *,
        max_tokens: int = 0,
        percentage: float = 0,
        model: str = "",
        categories: list[ContextCategory] | None = None,
        raw: Any = None,
    ) -> None:
        self.total_tokens = total_tokens
        self.max_tokens = max_tokens
        self.percentage = percentage
        self.model = model
        self.categories = [] if categories is None else categories
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> ContextUsage:
        self = _new(ContextUsage)
        self.total_tokens = data["totalTokens"]
        self.max_tokens = data["maxTokens"]
        self.percentage = data["percentage"]
        self.model = data["model"]
        self.categories = [ContextCategory._decode(item) for item in data["categories"]]
        self.raw = data["raw"]
        return self


class ContextCategory(Record):
    """One use of the context."""

    __slots__ = ("name", "tokens")
    __match_args__ = ("name", "tokens")
    _keys = ("name", "tokens")
    name: str
    """Such as `Messages`."""
    tokens: int
    """Its tokens."""

    def __init__(
        self,
        name: str = "",
        *,
        tokens: int = 0,
    ) -> None:
        self.name = name
        self.tokens = tokens

    @staticmethod
    def _decode(data: Any) -> ContextCategory:
        self = _new(ContextCategory)
        self.name = data["name"]
        self.tokens = data["tokens"]
        return self


class RewindResult(Record):
    """What a rewind restored, or would restore."""

    __slots__ = ("files_changed", "insertions", "deletions")
    __match_args__ = ("files_changed", "insertions", "deletions")
    _keys = ("filesChanged", "insertions", "deletions")
    files_changed: list[str]
    """The files."""
    insertions: int
    """Lines added by the rewind."""
    deletions: int
    """Lines removed by it."""

    def __init__(
        self,
        files_changed: list[str] | None = None,
        *,
        insertions: int = 0,
        deletions: int = 0,
    ) -> None:
        self.files_changed = [] if files_changed is None else files_changed
        self.insertions = insertions
        self.deletions = deletions

    @staticmethod
    def _decode(data: Any) -> RewindResult:
        self = _new(RewindResult)
        self.files_changed = data["filesChanged"]
        self.insertions = data["insertions"]
        self.deletions = data["deletions"]
        return self


class PlanUsage(Record):
    """How much of a subscription's limits is used."""

    __slots__ = ("plan", "has_limits", "limits", "extra_usage", "raw")
    __match_args__ = ("plan", "has_limits", "limits", "extra_usage", "raw")
    _keys = ("plan", "hasLimits", "limits", "extraUsage", "raw")
    plan: str | None
    """The subscription, such as `max`."""
    has_limits: bool
    """False for an API key or a cloud provider, to which no plan's limits apply."""
    limits: list[PlanLimit]
    """Each limit that the CLI reports. It is empty if the CLI could not fetch them."""
    extra_usage: ExtraUsage | None
    """What is paid for beyond the plan."""
    raw: Any
    """The CLI's whole report."""

    def __init__(
        self,
        plan: str | None = None,
        *,
        has_limits: bool = False,
        limits: list[PlanLimit] | None = None,
        extra_usage: ExtraUsage | None = None,
        raw: Any = None,
    ) -> None:
        self.plan = plan
        self.has_limits = has_limits
        self.limits = [] if limits is None else limits
        self.extra_usage = extra_usage
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> PlanUsage:
        self = _new(PlanUsage)
        self.plan = data.get("plan")
        self.has_limits = data["hasLimits"]
        self.limits = [PlanLimit._decode(item) for item in data["limits"]]
        self.extra_usage = None if data.get("extraUsage") is None else ExtraUsage._decode(data.get("extraUsage"))
        self.raw = data["raw"]
        return self


class PlanLimit(Record):
    """One limit of a subscription."""

    __slots__ = ("name", "model", "used_percent", "resets_at")
    __match_args__ = ("name", "model", "used_percent", "resets_at")
    _keys = ("name", "model", "usedPercent", "resetsAt")
    name: str
    """Such as `five_hour` or `seven_day`. A weekly limit on the one `model` is named `seven_day_model`."""
    model: str | None
    """That model's display name."""
    used_percent: float | None
    """How much is used, from 0 to 100."""
    resets_at: str | None
    """When it resets, in ISO 8601."""

    def __init__(
        self,
        name: str = "",
        *,
        model: str | None = None,
        used_percent: float | None = None,
        resets_at: str | None = None,
    ) -> None:
        self.name = name
        self.model = model
        self.used_percent = used_percent
        self.resets_at = resets_at

    @staticmethod
    def _decode(data: Any) -> PlanLimit:
        self = _new(PlanLimit)
        self.name = data["name"]
        self.model = data.get("model")
        self.used_percent = data.get("usedPercent")
        self.resets_at = data.get("resetsAt")
        return self


class ExtraUsage(Record):
    """Usage that is paid for beyond a subscription."""

    __slots__ = ("is_enabled", "monthly_limit", "used_credits", "used_percent", "currency")
    __match_args__ = ("is_enabled", "monthly_limit", "used_credits", "used_percent", "currency")
    _keys = ("isEnabled", "monthlyLimit", "usedCredits", "usedPercent", "currency")
    is_enabled: bool
    """Whether it is turned on."""
    monthly_limit: float | None
    """The most that a month may use, in the unit of `used_credits`."""
    used_credits: float | None
    """What this month has used, as the CLI reports it."""
    used_percent: float | None
    """How much of the limit that is, from 0 to 100."""
    currency: str | None
    """The currency."""

    def __init__(
        self,
        is_enabled: bool = False,
        *,
        monthly_limit: float | None = None,
        used_credits: float | None = None,
        used_percent: float | None = None,
        currency: str | None = None,
    ) -> None:
        self.is_enabled = is_enabled
        self.monthly_limit = monthly_limit
        self.used_credits = used_credits
        self.used_percent = used_percent
        self.currency = currency

    @staticmethod
    def _decode(data: Any) -> ExtraUsage:
        self = _new(ExtraUsage)
        self.is_enabled = data["isEnabled"]
        self.monthly_limit = data.get("monthlyLimit")
        self.used_credits = data.get("usedCredits")
        self.used_percent = data.get("usedPercent")
        self.currency = data.get("currency")
        return self


class InitializationResult(Record):
    """What the CLI says about itself and the project when it starts."""

    __slots__ = ("version", "commands", "agents", "models", "account", "output_style", "available_output_styles", "raw")
    __match_args__ = ("version", "commands", "agents", "models", "account", "output_style", "available_output_styles", "raw")
    _keys = ("version", "commands", "agents", "models", "account", "outputStyle", "availableOutputStyles", "raw")
    version: str | None
    """The CLI's version. The oldest releases do not name it."""
    commands: list[CommandInfo]
    """The commands and skills on offer."""
    agents: list[AgentInfo]
    """The subagents on offer."""
    models: list[ModelInfo]
    """The models on offer."""
    account: AccountInfo
    """Who is signed in, and who pays."""
    output_style: str
    """The output style in use."""
    available_output_styles: list[str]
    """The output styles on offer."""
    raw: Any
    """The CLI's whole answer."""

    def __init__(
        self,
        version: str | None = None,
        *,
        commands: list[CommandInfo] | None = None,
        agents: list[AgentInfo] | None = None,
        models: list[ModelInfo] | None = None,
        account: AccountInfo | None = None,
        output_style: str = "",
        available_output_styles: list[str] | None = None,
        raw: Any = None,
    ) -> None:
        self.version = version
        self.commands = [] if commands is None else commands
        self.agents = [] if agents is None else agents
        self.models = [] if models is None else models
        self.account = AccountInfo() if account is None else account
        self.output_style = output_style
        self.available_output_styles = [] if available_output_styles is None else available_output_styles
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> InitializationResult:
        self = _new(InitializationResult)
        self.version = data.get("version")
        self.commands = [CommandInfo._decode(item) for item in data["commands"]]
        self.agents = [AgentInfo._decode(item) for item in data["agents"]]
        self.models = [ModelInfo._decode(item) for item in data["models"]]
        self.account = AccountInfo._decode(data["account"])
        self.output_style = data["outputStyle"]
        self.available_output_styles = data["availableOutputStyles"]
        self.raw = data["raw"]
        return self


class ReloadedPlugins(Record):
    """What is available after the plugins have been reloaded."""

    __slots__ = ("plugins", "commands", "agents", "mcp_servers", "error_count")
    __match_args__ = ("plugins", "commands", "agents", "mcp_servers", "error_count")
    _keys = ("plugins", "commands", "agents", "mcpServers", "errorCount")
    plugins: list[LoadedPlugin]
    """The plugins, built-in ones included."""
    commands: list[CommandInfo]
    """The commands and skills."""
    agents: list[AgentInfo]
    """The subagents."""
    mcp_servers: list[McpServerStatus]
    """The MCP servers."""
    error_count: int
    """How many errors occurred while the CLI loaded them."""

    def __init__(
        self,
        plugins: list[LoadedPlugin] | None = None,
        *,
        commands: list[CommandInfo] | None = None,
        agents: list[AgentInfo] | None = None,
        mcp_servers: list[McpServerStatus] | None = None,
        error_count: int = 0,
    ) -> None:
        self.plugins = [] if plugins is None else plugins
        self.commands = [] if commands is None else commands
        self.agents = [] if agents is None else agents
        self.mcp_servers = [] if mcp_servers is None else mcp_servers
        self.error_count = error_count

    @staticmethod
    def _decode(data: Any) -> ReloadedPlugins:
        self = _new(ReloadedPlugins)
        self.plugins = [LoadedPlugin._decode(item) for item in data["plugins"]]
        self.commands = [CommandInfo._decode(item) for item in data["commands"]]
        self.agents = [AgentInfo._decode(item) for item in data["agents"]]
        self.mcp_servers = [McpServerStatus._decode(item) for item in data["mcpServers"]]
        self.error_count = data["errorCount"]
        return self


class LoadedPlugin(Record):
    """A plugin that the CLI has loaded."""

    __slots__ = ("name", "source", "version", "location")
    __match_args__ = ("name", "source", "version", "location")
    _keys = ("name", "source", "version", "location")
    name: str
    """Its name."""
    source: str | None
    """Its name together with where it comes from, as in `greeter@market`."""
    version: str | None
    """Its version."""
    location: str
    """Its directory, or `builtin`."""

    def __init__(
        self,
        name: str = "",
        *,
        source: str | None = None,
        version: str | None = None,
        location: str = "",
    ) -> None:
        self.name = name
        self.source = source
        self.version = version
        self.location = location

    @staticmethod
    def _decode(data: Any) -> LoadedPlugin:
        self = _new(LoadedPlugin)
        self.name = data["name"]
        self.source = data.get("source")
        self.version = data.get("version")
        self.location = data["location"]
        return self


class McpResourceContent(Record):
    """One part of an MCP resource. It comes from the server, so do not trust it."""

    __slots__ = ("uri", "mime_type", "text", "blob", "meta")
    __match_args__ = ("uri", "mime_type", "text", "blob", "meta")
    _keys = ("uri", "mimeType", "text", "blob", "meta")
    uri: str
    """Its address."""
    mime_type: str | None
    """Its media type."""
    text: str | None
    """The content, if it is text."""
    blob: str | None
    """The content in base64, if it is not."""
    meta: dict[str, Any] | None
    """What the server adds about it."""

    def __init__(
        self,
        uri: str = "",
        *,
        mime_type: str | None = None,
        text: str | None = None,
        blob: str | None = None,
        meta: dict[str, Any] | None = None,
    ) -> None:
        self.uri = uri
        self.mime_type = mime_type
        self.text = text
        self.blob = blob
        self.meta = meta

    @staticmethod
    def _decode(data: Any) -> McpResourceContent:
        self = _new(McpResourceContent)
        self.uri = data["uri"]
        self.mime_type = data.get("mimeType")
        self.text = data.get("text")
        self.blob = data.get("blob")
        self.meta = data.get("meta")
        return self


class BudgetStatus(Record):
    """What a client has spent, in dollars."""

    __slots__ = ("limit", "spent", "reserved", "overshoot")
    __match_args__ = ("limit", "spent", "reserved", "overshoot")
    _keys = ("limit", "spent", "reserved", "overshoot")
    limit: float | None
    """The client's `budget`."""
    spent: float
    """The cost of the turns that have ended."""
    reserved: float
    """What is set aside for running turns."""
    overshoot: float
    """How far `spent` is past the limit."""

    def __init__(
        self,
        limit: float | None = None,
        *,
        spent: float = 0,
        reserved: float = 0,
        overshoot: float = 0,
    ) -> None:
        self.limit = limit
        self.spent = spent
        self.reserved = reserved
        self.overshoot = overshoot

    @staticmethod
    def _decode(data: Any) -> BudgetStatus:
        self = _new(BudgetStatus)
        self.limit = data.get("limit")
        self.spent = data["spent"]
        self.reserved = data["reserved"]
        self.overshoot = data["overshoot"]
        return self


class TelemetryRecord(Record):
    """A span that has ended, or a warning. It holds prompts, answers and tool arguments only with `trace_content`."""

    __slots__ = ("kind", "message", "duration_ms", "attributes", "name", "start_time", "trace_id", "span_id", "parent_span_id")
    __match_args__ = ("kind", "message", "duration_ms", "attributes", "name", "start_time", "trace_id", "span_id", "parent_span_id")
    _keys = ("kind", "message", "durationMs", "attributes", "name", "startTime", "traceId", "spanId", "parentSpanId")
    kind: TelemetryKind
    """What it is about."""
    message: str
    """One line for a log."""
    duration_ms: float | None
    """How long it took, in milliseconds."""
    attributes: dict[str, Any]
    """Values under OpenTelemetry's names, such as `gen_ai.usage.input_tokens`."""
    name: str | None
    """The span's name, such as `execute_tool Bash`."""
    start_time: str | None
    """When it began, in ISO 8601."""
    trace_id: str | None
    """32 hexadecimal digits, which all the spans of a turn share."""
    span_id: str | None
    """16 hexadecimal digits."""
    parent_span_id: str | None
    """The span that this one is part of. For a turn, it is the one that the option `traceparent` names."""

    def __init__(
        self,
        kind: TelemetryKind,
        *,
        message: str = "",
        duration_ms: float | None = None,
        attributes: dict[str, Any] | None = None,
        name: str | None = None,
        start_time: str | None = None,
        trace_id: str | None = None,
        span_id: str | None = None,
        parent_span_id: str | None = None,
    ) -> None:
        self.kind = kind
        self.message = message
        self.duration_ms = duration_ms
        self.attributes = {} if attributes is None else attributes
        self.name = name
        self.start_time = start_time
        self.trace_id = trace_id
        self.span_id = span_id
        self.parent_span_id = parent_span_id

    @staticmethod
    def _decode(data: Any) -> TelemetryRecord:
        self = _new(TelemetryRecord)
        self.kind = data["kind"]
        self.message = data["message"]
        self.duration_ms = data.get("durationMs")
        self.attributes = data["attributes"]
        self.name = data.get("name")
        self.start_time = data.get("startTime")
        self.trace_id = data.get("traceId")
        self.span_id = data.get("spanId")
        self.parent_span_id = data.get("parentSpanId")
        return self


class TerminalInfo(Record):
    """A terminal as it is now."""

    __slots__ = ("id", "session_id", "pid", "cwd", "model", "status", "failure", "columns", "rows", "created_at")
    __match_args__ = ("id", "session_id", "pid", "cwd", "model", "status", "failure", "columns", "rows", "created_at")
    _keys = ("id", "sessionId", "pid", "cwd", "model", "status", "failure", "columns", "rows", "createdAt")
    id: str
    """The terminal's id, which never changes."""
    session_id: str | None
    """The conversation's id, once it is known. `/clear` changes it."""
    pid: int | None
    """The CLI's process id, while it runs."""
    cwd: str
    """The directory that it was started in, with symlinks resolved."""
    model: str | None
    """The `model` that it was started with."""
    status: TerminalStatus
    """What it is doing."""
    failure: StartupFailure | None
    """The cause, if the status is `failed`."""
    columns: int
    """The screen's width."""
    rows: int
    """The screen's height."""
    created_at: str
    """When it was created, in ISO 8601."""

    def __init__(
        self,
        id: str = "",
        *,
        session_id: str | None = None,
        pid: int | None = None,
        cwd: str = "",
        model: str | None = None,
        status: TerminalStatus,
        failure: StartupFailure | None = None,
        columns: int = 0,
        rows: int = 0,
        created_at: str = "",
    ) -> None:
        self.id = id
        self.session_id = session_id
        self.pid = pid
        self.cwd = cwd
        self.model = model
        self.status = status
        self.failure = failure
        self.columns = columns
        self.rows = rows
        self.created_at = created_at

    @staticmethod
    def _decode(data: Any) -> TerminalInfo:
        self = _new(TerminalInfo)
        self.id = data["id"]
        self.session_id = data.get("sessionId")
        self.pid = data.get("pid")
        self.cwd = data["cwd"]
        self.model = data.get("model")
        self.status = data["status"]
        self.failure = data.get("failure")
        self.columns = data["columns"]
        self.rows = data["rows"]
        self.created_at = data["createdAt"]
        return self


class TerminalEvent(Record):
    """An event of one of a harness's terminals."""

    __slots__ = ("id", "event")
    __match_args__ = ("id", "event")
    _keys = ("id", "event")
    id: str
    """The terminal's id."""
    event: Event
    """What happened."""

    def __init__(
        self,
        id: str = "",
        *,
        event: Event,
    ) -> None:
        self.id = id
        self.event = event

    @staticmethod
    def _decode(data: Any) -> TerminalEvent:
        self = _new(TerminalEvent)
        self.id = data["id"]
        self.event = decode_event(data["event"])
        return self


class ModelRequest(Record):
    """A request that the scripted model received."""

    __slots__ = ("prompt", "model", "system", "tools", "refusal", "body")
    __match_args__ = ("prompt", "model", "system", "tools", "refusal", "body")
    _keys = ("prompt", "model", "system", "tools", "refusal", "body")
    prompt: str
    """The latest user text, without what the CLI added to it."""
    model: str
    """The requested model."""
    system: str
    """The system prompt."""
    tools: list[str]
    """The names of the offered tools."""
    refusal: str | None
    """Why it got no reply from the script: the API would refuse it, no reply matches, or a tool is not offered."""
    body: Any
    """The whole request."""

    def __init__(
        self,
        prompt: str = "",
        *,
        model: str = "",
        system: str = "",
        tools: list[str] | None = None,
        refusal: str | None = None,
        body: Any = None,
    ) -> None:
        self.prompt = prompt
        self.model = model
        self.system = system
        self.tools = [] if tools is None else tools
        self.refusal = refusal
        self.body = body

    @staticmethod
    def _decode(data: Any) -> ModelRequest:
        self = _new(ModelRequest)
        self.prompt = data["prompt"]
        self.model = data["model"]
        self.system = data["system"]
        self.tools = data["tools"]
        self.refusal = data.get("refusal")
        self.body = data["body"]
        return self


class SubcommandOutput(Record):
    """What a subcommand printed."""

    __slots__ = ("stdout", "stderr", "exit_code")
    __match_args__ = ("stdout", "stderr", "exit_code")
    _keys = ("stdout", "stderr", "exitCode")
    stdout: str
    """Its standard output."""
    stderr: str
    """The last 8 KB of its standard error."""
    exit_code: int
    """Its exit code."""

    def __init__(
        self,
        stdout: str = "",
        *,
        stderr: str = "",
        exit_code: int = 0,
    ) -> None:
        self.stdout = stdout
        self.stderr = stderr
        self.exit_code = exit_code

    @staticmethod
    def _decode(data: Any) -> SubcommandOutput:
        self = _new(SubcommandOutput)
        self.stdout = data["stdout"]
        self.stderr = data["stderr"]
        self.exit_code = data["exitCode"]
        return self


class VersionInfo(Record):
    """The CLI's version."""

    __slots__ = ("version", "major", "minor", "patch", "supported", "oldest_supported", "executable")
    __match_args__ = ("version", "major", "minor", "patch", "supported", "oldest_supported", "executable")
    _keys = ("version", "major", "minor", "patch", "supported", "oldestSupported", "executable")
    version: str
    """Such as `2.1.358`."""
    major: int
    """Its first number."""
    minor: int
    """Its second number."""
    patch: int
    """Its third number."""
    supported: bool
    """Whether Towline can hold conversations with it."""
    oldest_supported: str
    """The oldest version that Towline supports."""
    executable: str
    """The CLI that was asked."""

    def __init__(
        self,
        version: str = "",
        *,
        major: int = 0,
        minor: int = 0,
        patch: int = 0,
        supported: bool = False,
        oldest_supported: str = "",
        executable: str = "",
    ) -> None:
        self.version = version
        self.major = major
        self.minor = minor
        self.patch = patch
        self.supported = supported
        self.oldest_supported = oldest_supported
        self.executable = executable

    @staticmethod
    def _decode(data: Any) -> VersionInfo:
        self = _new(VersionInfo)
        self.version = data["version"]
        self.major = data["major"]
        self.minor = data["minor"]
        self.patch = data["patch"]
        self.supported = data["supported"]
        self.oldest_supported = data["oldestSupported"]
        self.executable = data["executable"]
        return self


class AuthStatus(Record):
    """Whether the CLI has credentials. They are not checked against the API."""

    __slots__ = ("logged_in", "auth_method", "api_provider", "api_key_source", "email", "org_name", "subscription_type", "raw")
    __match_args__ = ("logged_in", "auth_method", "api_provider", "api_key_source", "email", "org_name", "subscription_type", "raw")
    _keys = ("loggedIn", "authMethod", "apiProvider", "apiKeySource", "email", "orgName", "subscriptionType", "raw")
    logged_in: bool
    """Whether it has any."""
    auth_method: str
    """Such as `claude.ai`, `api_key`, `oauth_token` or `none`."""
    api_provider: str | None
    """`firstParty`, or a provider such as `bedrock`."""
    api_key_source: str | None
    """Where the API key comes from, such as `ANTHROPIC_API_KEY`."""
    email: str | None
    """The account's email address."""
    org_name: str | None
    """The account's organisation."""
    subscription_type: str | None
    """The subscription, such as `max`."""
    raw: Any
    """The CLI's whole answer."""

    def __init__(
        self,
        logged_in: bool = False,
        *,
        auth_method: str = "",
        api_provider: str | None = None,
        api_key_source: str | None = None,
        email: str | None = None,
        org_name: str | None = None,
        subscription_type: str | None = None,
        raw: Any = None,
    ) -> None:
        self.logged_in = logged_in
        self.auth_method = auth_method
        self.api_provider = api_provider
        self.api_key_source = api_key_source
        self.email = email
        self.org_name = org_name
        self.subscription_type = subscription_type
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> AuthStatus:
        self = _new(AuthStatus)
        self.logged_in = data["loggedIn"]
        self.auth_method = data["authMethod"]
        self.api_provider = data.get("apiProvider")
        self.api_key_source = data.get("apiKeySource")
        self.email = data.get("email")
        self.org_name = data.get("orgName")
        self.subscription_type = data.get("subscriptionType")
        self.raw = data["raw"]
        return self


class DoctorReport(Record):
    """The CLI's check of its own installation."""

    __slots__ = ("details", "issues", "text")
    __match_args__ = ("details", "issues", "text")
    _keys = ("details", "issues", "text")
    details: dict[str, str]
    """The facts at the top of the report, by their labels, such as `Platform`."""
    issues: list[DoctorIssue]
    """The installation's faults and the invalid settings."""
    text: str
    """The whole report."""

    def __init__(
        self,
        details: dict[str, str] | None = None,
        *,
        issues: list[DoctorIssue] | None = None,
        text: str = "",
    ) -> None:
        self.details = {} if details is None else details
        self.issues = [] if issues is None else issues
        self.text = text

    @staticmethod
    def _decode(data: Any) -> DoctorReport:
        self = _new(DoctorReport)
        self.details = data["details"]
        self.issues = [DoctorIssue._decode(item) for item in data["issues"]]
        self.text = data["text"]
        return self


class DoctorIssue(Record):
    """A fault that the CLI found."""

    __slots__ = ("message", "fix")
    __match_args__ = ("message", "fix")
    _keys = ("message", "fix")
    message: str
    """What is wrong."""
    fix: str | None
    """What to do about it."""

    def __init__(
        self,
        message: str = "",
        *,
        fix: str | None = None,
    ) -> None:
        self.message = message
        self.fix = fix

    @staticmethod
    def _decode(data: Any) -> DoctorIssue:
        self = _new(DoctorIssue)
        self.message = data["message"]
        self.fix = data.get("fix")
        return self


class RunningAgent(Record):
    """A background agent, or another Claude Code that is running."""

    __slots__ = ("kind", "id", "session_id", "name", "cwd", "pid", "status", "state", "started_at", "raw")
    __match_args__ = ("kind", "id", "session_id", "name", "cwd", "pid", "status", "state", "started_at", "raw")
    _keys = ("kind", "id", "sessionId", "name", "cwd", "pid", "status", "state", "startedAt", "raw")
    kind: str
    """`background`, or `interactive` for any other."""
    id: str | None
    """A background agent's short id, for `claude attach` and `claude stop`."""
    session_id: str | None
    """Its conversation's id."""
    name: str | None
    """Its display name."""
    cwd: str
    """Its working directory."""
    pid: int | None
    """Its process, while it has one."""
    status: str | None
    """What the process is doing, such as `idle`."""
    state: str | None
    """The progress of a background agent's work, such as `blocked`."""
    started_at: float | None
    """When it started, in milliseconds since 1970."""
    raw: Any
    """The CLI's whole entry."""

    def __init__(
        self,
        kind: str = "",
        *,
        id: str | None = None,
        session_id: str | None = None,
        name: str | None = None,
        cwd: str = "",
        pid: int | None = None,
        status: str | None = None,
        state: str | None = None,
        started_at: float | None = None,
        raw: Any = None,
    ) -> None:
        self.kind = kind
        self.id = id
        self.session_id = session_id
        self.name = name
        self.cwd = cwd
        self.pid = pid
        self.status = status
        self.state = state
        self.started_at = started_at
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> RunningAgent:
        self = _new(RunningAgent)
        self.kind = data["kind"]
        self.id = data.get("id")
        self.session_id = data.get("sessionId")
        self.name = data.get("name")
        self.cwd = data["cwd"]
        self.pid = data.get("pid")
        self.status = data.get("status")
        self.state = data.get("state")
        self.started_at = data.get("startedAt")
        self.raw = data["raw"]
        return self


class McpServerSummary(Record):
    """A configured MCP server, as the CLI lists it."""

    __slots__ = ("name", "target", "transport", "status", "detail")
    __match_args__ = ("name", "target", "transport", "status", "detail")
    _keys = ("name", "target", "transport", "status", "detail")
    name: str
    """Its name."""
    target: str
    """Its command line or its URL."""
    transport: str
    """`stdio`, `http`, `sse` or another transport."""
    status: str
    """`connected`, `failed`, `needs-auth`, `needs-approval`, `not-checked`, `disabled` or `unknown`."""
    detail: str
    """The status in the CLI's words, with its reason."""

    def __init__(
        self,
        name: str = "",
        *,
        target: str = "",
        transport: str = "",
        status: str = "",
        detail: str = "",
    ) -> None:
        self.name = name
        self.target = target
        self.transport = transport
        self.status = status
        self.detail = detail

    @staticmethod
    def _decode(data: Any) -> McpServerSummary:
        self = _new(McpServerSummary)
        self.name = data["name"]
        self.target = data["target"]
        self.transport = data["transport"]
        self.status = data["status"]
        self.detail = data["detail"]
        return self


class McpServerDetails(Record):
    """One configured MCP server. In `env` and `headers`, the CLI masks only the values that it considers secret."""

    __slots__ = ("name", "scope", "transport", "status", "detail", "command", "args", "env", "url", "headers")
    __match_args__ = ("name", "scope", "transport", "status", "detail", "command", "args", "env", "url", "headers")
    _keys = ("name", "scope", "transport", "status", "detail", "command", "args", "env", "url", "headers")
    name: str
    """Its name."""
    scope: str
    """`user`, `project`, `local` or another source."""
    transport: str
    """`stdio`, `http`, `sse` or another transport."""
    status: str
    """`connected`, `failed`, `needs-auth`, `needs-approval`, `not-checked`, `disabled` or `unknown`."""
    detail: str
    """The status in the CLI's words, with its reason."""
    command: str | None
    """The program to start."""
    args: str | None
    """Its arguments, which the CLI joins with spaces."""
    env: dict[str, str]
    """Its environment variables."""
    url: str | None
    """The address to call."""
    headers: dict[str, str]
    """Headers for each call."""

    def __init__(
        self,
        name: str = "",
        *,
        scope: str = "",
        transport: str = "",
        status: str = "",
        detail: str = "",
        command: str | None = None,
        args: str | None = None,
        env: dict[str, str] | None = None,
        url: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        self.name = name
        self.scope = scope
        self.transport = transport
        self.status = status
        self.detail = detail
        self.command = command
        self.args = args
        self.env = {} if env is None else env
        self.url = url
        self.headers = {} if headers is None else headers

    @staticmethod
    def _decode(data: Any) -> McpServerDetails:
        self = _new(McpServerDetails)
        self.name = data["name"]
        self.scope = data["scope"]
        self.transport = data["transport"]
        self.status = data["status"]
        self.detail = data["detail"]
        self.command = data.get("command")
        self.args = data.get("args")
        self.env = data["env"]
        self.url = data.get("url")
        self.headers = data["headers"]
        return self


class InstalledPlugin(Record):
    """An installed plugin."""

    __slots__ = ("id", "version", "scope", "enabled", "install_path", "raw")
    __match_args__ = ("id", "version", "scope", "enabled", "install_path", "raw")
    _keys = ("id", "version", "scope", "enabled", "installPath", "raw")
    id: str
    """`name@marketplace`. The CLI's own plugins end in `@builtin`."""
    version: str
    """Its version."""
    scope: str
    """Where it is installed, such as `user`, `project` or `local`."""
    enabled: bool
    """Whether it is loaded."""
    install_path: str | None
    """Its directory."""
    raw: Any
    """The CLI's whole entry."""

    def __init__(
        self,
        id: str = "",
        *,
        version: str = "",
        scope: str = "",
        enabled: bool = False,
        install_path: str | None = None,
        raw: Any = None,
    ) -> None:
        self.id = id
        self.version = version
        self.scope = scope
        self.enabled = enabled
        self.install_path = install_path
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> InstalledPlugin:
        self = _new(InstalledPlugin)
        self.id = data["id"]
        self.version = data["version"]
        self.scope = data["scope"]
        self.enabled = data["enabled"]
        self.install_path = data.get("installPath")
        self.raw = data["raw"]
        return self


class AvailablePlugin(Record):
    """A plugin that a marketplace offers and that is not installed."""

    __slots__ = ("id", "name", "marketplace", "description", "version", "raw")
    __match_args__ = ("id", "name", "marketplace", "description", "version", "raw")
    _keys = ("id", "name", "marketplace", "description", "version", "raw")
    id: str
    """`name@marketplace`."""
    name: str
    """Its name."""
    marketplace: str
    """The marketplace's name."""
    description: str | None
    """What it does."""
    version: str | None
    """Its version."""
    raw: Any
    """The CLI's whole entry."""

    def __init__(
        self,
        id: str = "",
        *,
        name: str = "",
        marketplace: str = "",
        description: str | None = None,
        version: str | None = None,
        raw: Any = None,
    ) -> None:
        self.id = id
        self.name = name
        self.marketplace = marketplace
        self.description = description
        self.version = version
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> AvailablePlugin:
        self = _new(AvailablePlugin)
        self.id = data["id"]
        self.name = data["name"]
        self.marketplace = data["marketplace"]
        self.description = data.get("description")
        self.version = data.get("version")
        self.raw = data["raw"]
        return self


class PluginChange(Record):
    """What was done to a plugin."""

    __slots__ = ("plugin", "scope", "message", "old_version", "new_version", "raw")
    __match_args__ = ("plugin", "scope", "message", "old_version", "new_version", "raw")
    _keys = ("plugin", "scope", "message", "oldVersion", "newVersion", "raw")
    plugin: str
    """The plugin."""
    scope: str | None
    """The scope that was changed, such as `user`, `project` or `local`."""
    message: str
    """The CLI's description of the change."""
    old_version: str | None
    """The version before an update."""
    new_version: str | None
    """The version after an update."""
    raw: Any
    """The CLI's whole answer."""

    def __init__(
        self,
        plugin: str = "",
        *,
        scope: str | None = None,
        message: str = "",
        old_version: str | None = None,
        new_version: str | None = None,
        raw: Any = None,
    ) -> None:
        self.plugin = plugin
        self.scope = scope
        self.message = message
        self.old_version = old_version
        self.new_version = new_version
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> PluginChange:
        self = _new(PluginChange)
        self.plugin = data["plugin"]
        self.scope = data.get("scope")
        self.message = data["message"]
        self.old_version = data.get("oldVersion")
        self.new_version = data.get("newVersion")
        self.raw = data["raw"]
        return self


class PluginValidation(Record):
    """The CLI's check of a plugin or a marketplace."""

    __slots__ = ("valid", "errors", "warnings", "raw")
    __match_args__ = ("valid", "errors", "warnings", "raw")
    _keys = ("valid", "errors", "warnings", "raw")
    valid: bool
    """Whether it passed."""
    errors: list[PluginFinding]
    """What stops it from loading."""
    warnings: list[PluginFinding]
    """What could be better."""
    raw: Any
    """The CLI's whole answer."""

    def __init__(
        self,
        valid: bool = False,
        *,
        errors: list[PluginFinding] | None = None,
        warnings: list[PluginFinding] | None = None,
        raw: Any = None,
    ) -> None:
        self.valid = valid
        self.errors = [] if errors is None else errors
        self.warnings = [] if warnings is None else warnings
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> PluginValidation:
        self = _new(PluginValidation)
        self.valid = data["valid"]
        self.errors = [PluginFinding._decode(item) for item in data["errors"]]
        self.warnings = [PluginFinding._decode(item) for item in data["warnings"]]
        self.raw = data["raw"]
        return self


class PluginFinding(Record):
    """One finding of a plugin's check."""

    __slots__ = ("file", "path", "message")
    __match_args__ = ("file", "path", "message")
    _keys = ("file", "path", "message")
    file: str
    """The file."""
    path: str
    """The field in that file."""
    message: str
    """What is wrong."""

    def __init__(
        self,
        file: str = "",
        *,
        path: str = "",
        message: str = "",
    ) -> None:
        self.file = file
        self.path = path
        self.message = message

    @staticmethod
    def _decode(data: Any) -> PluginFinding:
        self = _new(PluginFinding)
        self.file = data["file"]
        self.path = data["path"]
        self.message = data["message"]
        return self


class Marketplace(Record):
    """A configured marketplace."""

    __slots__ = ("name", "source", "path", "repo", "url", "install_location", "raw")
    __match_args__ = ("name", "source", "path", "repo", "url", "install_location", "raw")
    _keys = ("name", "source", "path", "repo", "url", "installLocation", "raw")
    name: str
    """Its name, which follows the `@` in a plugin's id."""
    source: str
    """The kind of source, such as `directory`, `github`, `git` or `url`."""
    path: str | None
    """The source's path, for a directory or a file."""
    repo: str | None
    """The source's `owner/name`, for GitHub."""
    url: str | None
    """The source's address."""
    install_location: str | None
    """Where its copy is kept."""
    raw: Any
    """The CLI's whole entry."""

    def __init__(
        self,
        name: str = "",
        *,
        source: str = "",
        path: str | None = None,
        repo: str | None = None,
        url: str | None = None,
        install_location: str | None = None,
        raw: Any = None,
    ) -> None:
        self.name = name
        self.source = source
        self.path = path
        self.repo = repo
        self.url = url
        self.install_location = install_location
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> Marketplace:
        self = _new(Marketplace)
        self.name = data["name"]
        self.source = data["source"]
        self.path = data.get("path")
        self.repo = data.get("repo")
        self.url = data.get("url")
        self.install_location = data.get("installLocation")
        self.raw = data["raw"]
        return self


class ProjectInfo(Record):
    """A working directory that has sessions."""

    __slots__ = ("path", "session_count", "modified_at")
    __match_args__ = ("path", "session_count", "modified_at")
    _keys = ("path", "sessionCount", "modifiedAt")
    path: str
    """The directory, as its sessions recorded it."""
    session_count: int
    """How many sessions it has."""
    modified_at: str
    """When a session of it was last written, in ISO 8601."""

    def __init__(
        self,
        path: str = "",
        *,
        session_count: int = 0,
        modified_at: str = "",
    ) -> None:
        self.path = path
        self.session_count = session_count
        self.modified_at = modified_at

    @staticmethod
    def _decode(data: Any) -> ProjectInfo:
        self = _new(ProjectInfo)
        self.path = data["path"]
        self.session_count = data["sessionCount"]
        self.modified_at = data["modifiedAt"]
        return self


class SessionInfo(Record):
    """A summary of one stored session."""

    __slots__ = ("session_id", "cwd", "title", "custom_title", "first_prompt", "tag", "git_branch", "created_at", "modified_at", "cost", "path", "size_bytes", "problems")
    __match_args__ = ("session_id", "cwd", "title", "custom_title", "first_prompt", "tag", "git_branch", "created_at", "modified_at", "cost", "path", "size_bytes", "problems")
    _keys = ("sessionId", "cwd", "title", "customTitle", "firstPrompt", "tag", "gitBranch", "createdAt", "modifiedAt", "cost", "path", "sizeBytes", "problems")
    session_id: str
    """Its id, for `resume`."""
    cwd: str | None
    """The directory that it belongs to."""
    title: str
    """A name to show: the custom title, else Claude's, else the last prompt, a summary or the first prompt."""
    custom_title: str | None
    """The title that a person gave it."""
    first_prompt: str | None
    """The first 200 characters of the first thing that a person asked."""
    tag: str | None
    """Its tag."""
    git_branch: str | None
    """The git branch that it was last on."""
    created_at: str | None
    """The time of its first entry, in ISO 8601."""
    modified_at: str
    """When its file was last written, in ISO 8601."""
    cost: float | None
    """The running total in dollars, where the CLI recorded one and did not guess it. A fork by the CLI includes its origin's."""
    path: str
    """The path of its transcript. In a session store, it is the prefix of its keys."""
    size_bytes: int
    """The transcript's size."""
    problems: list[HistoryProblem]
    """The problems in the parts of the transcript that were read."""

    def __init__(
        self,
        session_id: str = "",
        *,
        cwd: str | None = None,
        title: str = "",
        custom_title: str | None = None,
        first_prompt: str | None = None,
        tag: str | None = None,
        git_branch: str | None = None,
        created_at: str | None = None,
        modified_at: str = "",
        cost: float | None = None,
        path: str = "",
        size_bytes: int = 0,
        problems: list[HistoryProblem] | None = None,
    ) -> None:
        self.session_id = session_id
        self.cwd = cwd
        self.title = title
        self.custom_title = custom_title
        self.first_prompt = first_prompt
        self.tag = tag
        self.git_branch = git_branch
        self.created_at = created_at
        self.modified_at = modified_at
        self.cost = cost
        self.path = path
        self.size_bytes = size_bytes
        self.problems = [] if problems is None else problems

    @staticmethod
    def _decode(data: Any) -> SessionInfo:
        self = _new(SessionInfo)
        self.session_id = data["sessionId"]
        self.cwd = data.get("cwd")
        self.title = data["title"]
        self.custom_title = data.get("customTitle")
        self.first_prompt = data.get("firstPrompt")
        self.tag = data.get("tag")
        self.git_branch = data.get("gitBranch")
        self.created_at = data.get("createdAt")
        self.modified_at = data["modifiedAt"]
        self.cost = data.get("cost")
        self.path = data["path"]
        self.size_bytes = data["sizeBytes"]
        self.problems = [HistoryProblem._decode(item) for item in data["problems"]]
        return self


class HistoryProblem(Record):
    """A problem in stored history, which the read skipped."""

    __slots__ = ("kind", "path", "line", "message")
    __match_args__ = ("kind", "path", "line", "message")
    _keys = ("kind", "path", "line", "message")
    kind: HistoryProblemKind
    """What kind it is."""
    path: str
    """The file or folder."""
    line: int | None
    """The line, counted from 1."""
    message: str
    """What is wrong."""

    def __init__(
        self,
        kind: HistoryProblemKind,
        *,
        path: str = "",
        line: int | None = None,
        message: str = "",
    ) -> None:
        self.kind = kind
        self.path = path
        self.line = line
        self.message = message

    @staticmethod
    def _decode(data: Any) -> HistoryProblem:
        self = _new(HistoryProblem)
        self.kind = data["kind"]
        self.path = data["path"]
        self.line = data.get("line")
        self.message = data["message"]
        return self


class SessionMessage(Record):
    """One line of a transcript."""

    __slots__ = ("type", "uuid", "parent_uuid", "timestamp", "content", "author", "model", "message_id", "usage", "subtype", "is_meta", "is_compact_summary", "is_api_error", "agent_id", "parent_tool_use_id", "raw")
    __match_args__ = ("type", "uuid", "parent_uuid", "timestamp", "content", "author", "model", "message_id", "usage", "subtype", "is_meta", "is_compact_summary", "is_api_error", "agent_id", "parent_tool_use_id", "raw")
    _keys = ("type", "uuid", "parentUuid", "timestamp", "content", "author", "model", "messageId", "usage", "subtype", "isMeta", "isCompactSummary", "isApiError", "agentId", "parentToolUseId", "raw")
    type: SessionMessageType
    """What it holds."""
    uuid: str
    """Its id in the transcript. Empty for an entry that has none."""
    parent_uuid: str | None
    """The entry that it follows, which may be of a type that was left out."""
    timestamp: str | None
    """When it was written, in ISO 8601."""
    content: list[Block]
    """Its blocks. An image's `data` is empty unless `images` is set."""
    author: Author | None
    """Who wrote a message of the type `user`."""
    model: str | None
    """The model that wrote it."""
    message_id: str | None
    """The API's id for the reply. The lines of one reply share it."""
    usage: Usage | None
    """The whole reply's tokens so far. Each of its lines repeats them, so add them up with `get_usage`."""
    subtype: str | None
    """The CLI's own name for the kind of notice, attachment or record, such as `compact_boundary`."""
    is_meta: bool | None
    """True for text that the CLI added and does not show."""
    is_compact_summary: bool | None
    """True for the summary that a compaction left."""
    is_api_error: bool | None
    """True for a reply that reports a failed request."""
    agent_id: str | None
    """The subagent that it belongs to."""
    parent_tool_use_id: str | None
    """The call that started that subagent."""
    raw: Any
    """The line as the CLI wrote it. Users, assistants and tool results have it only if `raw` is set."""

    def __init__(
        self,
        type: SessionMessageType,
        *,
        uuid: str = "",
        parent_uuid: str | None = None,
        timestamp: str | None = None,
        content: list[Block] | None = None,
        author: Author | None = None,
        model: str | None = None,
        message_id: str | None = None,
        usage: Usage | None = None,
        subtype: str | None = None,
        is_meta: bool | None = None,
        is_compact_summary: bool | None = None,
        is_api_error: bool | None = None,
        agent_id: str | None = None,
        parent_tool_use_id: str | None = None,
        raw: Any = None,
    ) -> None:
        self.type = type
        self.uuid = uuid
        self.parent_uuid = parent_uuid
        self.timestamp = timestamp
        self.content = [] if content is None else content
        self.author = author
        self.model = model
        self.message_id = message_id
        self.usage = usage
        self.subtype = subtype
        self.is_meta = is_meta
        self.is_compact_summary = is_compact_summary
        self.is_api_error = is_api_error
        self.agent_id = agent_id
        self.parent_tool_use_id = parent_tool_use_id
        self.raw = raw

    @staticmethod
    def _decode(data: Any) -> SessionMessage:
        self = _new(SessionMessage)
        self.type = data["type"]
        self.uuid = data["uuid"]
        self.parent_uuid = data.get("parentUuid")
        self.timestamp = data.get("timestamp")
        self.content = [decode_block(item) for item in data["content"]]
        self.author = data.get("author")
        self.model = data.get("model")
        self.message_id = data.get("messageId")
        self.usage = None if data.get("usage") is None else Usage._decode(data.get("usage"))
        self.subtype = data.get("subtype")
        self.is_meta = data.get("isMeta")
        self.is_compact_summary = data.get("isCompactSummary")
        self.is_api_error = data.get("isApiError")
        self.agent_id = data.get("agentId")
        self.parent_tool_use_id = data.get("parentToolUseId")
        self.raw = data.get("raw")
        return self


class SessionToolCall(Record):
    """A stored tool call with its result."""

    __slots__ = ("tool_use_id", "tool_name", "tool_input", "result", "call_uuid", "result_uuid", "called_at", "returned_at", "agent_id")
    __match_args__ = ("tool_use_id", "tool_name", "tool_input", "result", "call_uuid", "result_uuid", "called_at", "returned_at", "agent_id")
    _keys = ("toolUseId", "toolName", "toolInput", "result", "callUuid", "resultUuid", "calledAt", "returnedAt", "agentId")
    tool_use_id: str
    """The call's id."""
    tool_name: str
    """The tool's name. Empty for a result whose call is not in the view."""
    tool_input: Any
    """Its arguments."""
    result: ToolResultBlock | None
    """What it returned. Absent if it never did."""
    call_uuid: str | None
    """The message that holds the call."""
    result_uuid: str | None
    """The message that holds the result."""
    called_at: str | None
    """When it was called, in ISO 8601."""
    returned_at: str | None
    """When it returned, in ISO 8601."""
    agent_id: str | None
    """The subagent that called it."""

    def __init__(
        self,
        tool_use_id: str = "",
        *,
        tool_name: str = "",
        tool_input: Any = None,
        result: ToolResultBlock | None = None,
        call_uuid: str | None = None,
        result_uuid: str | None = None,
        called_at: str | None = None,
        returned_at: str | None = None,
        agent_id: str | None = None,
    ) -> None:
        self.tool_use_id = tool_use_id
        self.tool_name = tool_name
        self.tool_input = tool_input
        self.result = result
        self.call_uuid = call_uuid
        self.result_uuid = result_uuid
        self.called_at = called_at
        self.returned_at = returned_at
        self.agent_id = agent_id

    @staticmethod
    def _decode(data: Any) -> SessionToolCall:
        self = _new(SessionToolCall)
        self.tool_use_id = data["toolUseId"]
        self.tool_name = data["toolName"]
        self.tool_input = data["toolInput"]
        self.result = None if data.get("result") is None else ToolResultBlock._decode(data.get("result"))
        self.call_uuid = data.get("callUuid")
        self.result_uuid = data.get("resultUuid")
        self.called_at = data.get("calledAt")
        self.returned_at = data.get("returnedAt")
        self.agent_id = data.get("agentId")
        return self


class SubagentInfo(Record):
    """A subagent that ran in a stored session."""

    __slots__ = ("agent_id", "agent_type", "description", "prompt", "tool_use_id", "parent_agent_id", "model", "started_at", "usage", "children")
    __match_args__ = ("agent_id", "agent_type", "description", "prompt", "tool_use_id", "parent_agent_id", "model", "started_at", "usage", "children")
    _keys = ("agentId", "agentType", "description", "prompt", "toolUseId", "parentAgentId", "model", "startedAt", "usage", "children")
    agent_id: str
    """Its id, for `get_subagent_messages`."""
    agent_type: str | None
    """Its type, such as `general-purpose`."""
    description: str | None
    """The caller's short description of its task."""
    prompt: str | None
    """What it was asked."""
    tool_use_id: str | None
    """The call that started it. Absent for a run that the CLI started itself."""
    parent_agent_id: str | None
    """The subagent that made that call."""
    model: str | None
    """The model of its last reply."""
    started_at: str | None
    """The time of its first entry, in ISO 8601."""
    usage: Usage
    """Its own tokens, without its children's."""
    children: list[SubagentInfo]
    """The subagents that it started."""

    def __init__(
        self,
        agent_id: str = "",
        *,
        agent_type: str | None = None,
        description: str | None = None,
        prompt: str | None = None,
        tool_use_id: str | None = None,
        parent_agent_id: str | None = None,
        model: str | None = None,
        started_at: str | None = None,
        usage: Usage | None = None,
        children: list[SubagentInfo] | None = None,
    ) -> None:
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.description = description
        self.prompt = prompt
        self.tool_use_id = tool_use_id
        self.parent_agent_id = parent_agent_id
        self.model = model
        self.started_at = started_at
        self.usage = Usage() if usage is None else usage
        self.children = [] if children is None else children

    @staticmethod
    def _decode(data: Any) -> SubagentInfo:
        self = _new(SubagentInfo)
        self.agent_id = data["agentId"]
        self.agent_type = data.get("agentType")
        self.description = data.get("description")
        self.prompt = data.get("prompt")
        self.tool_use_id = data.get("toolUseId")
        self.parent_agent_id = data.get("parentAgentId")
        self.model = data.get("model")
        self.started_at = data.get("startedAt")
        self.usage = Usage._decode(data["usage"])
        self.children = [SubagentInfo._decode(item) for item in data["children"]]
        return self


class UsageReport(Record):
    """Stored usage, with each reply counted once."""

    __slots__ = ("total", "by_day", "by_project", "by_session", "by_model", "problems")
    __match_args__ = ("total", "by_day", "by_project", "by_session", "by_model", "problems")
    _keys = ("total", "byDay", "byProject", "bySession", "byModel", "problems")
    total: UsageTotals
    """Everything."""
    by_day: dict[str, UsageTotals]
    """By day, such as `2026-05-17`."""
    by_project: dict[str, UsageTotals]
    """By the session's directory."""
    by_session: dict[str, UsageTotals]
    """By session id, subagents included."""
    by_model: dict[str, UsageTotals]
    """By model."""
    problems: list[HistoryProblem]
    """What could not be read."""

    def __init__(
        self,
        total: UsageTotals | None = None,
        *,
        by_day: dict[str, UsageTotals] | None = None,
        by_project: dict[str, UsageTotals] | None = None,
        by_session: dict[str, UsageTotals] | None = None,
        by_model: dict[str, UsageTotals] | None = None,
        problems: list[HistoryProblem] | None = None,
    ) -> None:
        self.total = UsageTotals() if total is None else total
        self.by_day = {} if by_day is None else by_day
        self.by_project = {} if by_project is None else by_project
        self.by_session = {} if by_session is None else by_session
        self.by_model = {} if by_model is None else by_model
        self.problems = [] if problems is None else problems

    @staticmethod
    def _decode(data: Any) -> UsageReport:
        self = _new(UsageReport)
        self.total = UsageTotals._decode(data["total"])
        self.by_day = {key: UsageTotals._decode(item) for key, item in data["byDay"].items()}
        self.by_project = {key: UsageTotals._decode(item) for key, item in data["byProject"].items()}
        self.by_session = {key: UsageTotals._decode(item) for key, item in data["bySession"].items()}
        self.by_model = {key: UsageTotals._decode(item) for key, item in data["byModel"].items()}
        self.problems = [HistoryProblem._decode(item) for item in data["problems"]]
        return self


class UsageTotals(Record):
    """The tokens and dollars of some replies."""

    __slots__ = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "replies", "cost", "estimated_cost", "unpriced_replies")
    __match_args__ = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "replies", "cost", "estimated_cost", "unpriced_replies")
    _keys = ("inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "replies", "cost", "estimatedCost", "unpricedReplies")
    input_tokens: int
    """Input that was not cached."""
    output_tokens: int
    """Output, thinking included."""
    cache_creation_input_tokens: int
    """Input written to the cache."""
    cache_read_input_tokens: int
    """Input read from the cache."""
    replies: int
    """How many replies there were."""
    cost: float | None
    """Dollars: those that the CLI recorded, and `estimated_cost`. Absent if nothing has a price."""
    estimated_cost: float | None
    """The part of `cost` that the CLI did not record, from a table of prices. Absent if there is none."""
    unpriced_replies: int
    """How many replies have no recorded cost and no price. If there are any, `cost` is too low."""

    def __init__(
        self,
        input_tokens: int = 0,
        *,
        output_tokens: int = 0,
        cache_creation_input_tokens: int = 0,
        cache_read_input_tokens: int = 0,
        replies: int = 0,
        cost: float | None = None,
        estimated_cost: float | None = None,
        unpriced_replies: int = 0,
    ) -> None:
        self.input_tokens = input_tokens
        self.output_tokens = output_tokens
        self.cache_creation_input_tokens = cache_creation_input_tokens
        self.cache_read_input_tokens = cache_read_input_tokens
        self.replies = replies
        self.cost = cost
        self.estimated_cost = estimated_cost
        self.unpriced_replies = unpriced_replies

    @staticmethod
    def _decode(data: Any) -> UsageTotals:
        self = _new(UsageTotals)
        self.input_tokens = data["inputTokens"]
        self.output_tokens = data["outputTokens"]
        self.cache_creation_input_tokens = data["cacheCreationInputTokens"]
        self.cache_read_input_tokens = data["cacheReadInputTokens"]
        self.replies = data["replies"]
        self.cost = data.get("cost")
        self.estimated_cost = data.get("estimatedCost")
        self.unpriced_replies = data["unpricedReplies"]
        return self


class SearchHit(Record):
    """A stored message that matches a search."""

    __slots__ = ("session_id", "cwd", "agent_id", "uuid", "type", "timestamp", "snippet")
    __match_args__ = ("session_id", "cwd", "agent_id", "uuid", "type", "timestamp", "snippet")
    _keys = ("sessionId", "cwd", "agentId", "uuid", "type", "timestamp", "snippet")
    session_id: str
    """Its session."""
    cwd: str | None
    """The session's directory."""
    agent_id: str | None
    """The subagent that it belongs to."""
    uuid: str
    """Its id, for `get_session_message`."""
    type: SessionMessageType
    """What it holds."""
    timestamp: str | None
    """When it was written, in ISO 8601."""
    snippet: str
    """The first match, with up to 80 characters on each side."""

    def __init__(
        self,
        session_id: str = "",
        *,
        cwd: str | None = None,
        agent_id: str | None = None,
        uuid: str = "",
        type: SessionMessageType,
        timestamp: str | None = None,
        snippet: str = "",
    ) -> None:
        self.session_id = session_id
        self.cwd = cwd
        self.agent_id = agent_id
        self.uuid = uuid
        self.type = type
        self.timestamp = timestamp
        self.snippet = snippet

    @staticmethod
    def _decode(data: Any) -> SearchHit:
        self = _new(SearchHit)
        self.session_id = data["sessionId"]
        self.cwd = data.get("cwd")
        self.agent_id = data.get("agentId")
        self.uuid = data["uuid"]
        self.type = data["type"]
        self.timestamp = data.get("timestamp")
        self.snippet = data["snippet"]
        return self


class Timeline(Record):
    """A conversation as a chat window shows it. A live one and a stored one have the same items, with the same ids."""

    __slots__ = ("session_id", "items", "has_earlier", "requests", "queued", "status", "todos", "changed_files", "cost", "context_tokens", "problems")
    __match_args__ = ("session_id", "items", "has_earlier", "requests", "queued", "status", "todos", "changed_files", "cost", "context_tokens", "problems")
    _keys = ("sessionId", "items", "hasEarlier", "requests", "queued", "status", "todos", "changedFiles", "cost", "contextTokens", "problems")
    session_id: str | None
    """The conversation's id, once it is known."""
    items: list[TimelineItem]
    """What has happened, oldest first."""
    has_earlier: bool
    """Whether `limit` left out earlier items. Pass the first item's id as `before` to get them."""
    requests: list[PendingRequest]
    """The approvals, questions and plans that wait for an answer."""
    queued: list[UserItem]
    """The prompts that have been sent and have not started."""
    status: TimelineStatus
    """Whether Claude is at work."""
    todos: list[Todo]
    """Claude's todo list."""
    changed_files: list[str]
    """The files that the editing tools have changed, in the order of their first change."""
    cost: float | None
    """The conversation's cost in dollars, where it is known."""
    context_tokens: int | None
    """The tokens that the model read for its latest reply, or that a compaction has left since."""
    problems: list[HistoryProblem]
    """The damage that was met in the transcript."""

    def __init__(
        self,
        session_id: str | None = None,
        *,
        items: list[TimelineItem] | None = None,
        has_earlier: bool = False,
        requests: list[PendingRequest] | None = None,
        queued: list[UserItem] | None = None,
        status: TimelineStatus,
        todos: list[Todo] | None = None,
        changed_files: list[str] | None = None,
        cost: float | None = None,
        context_tokens: int | None = None,
        problems: list[HistoryProblem] | None = None,
    ) -> None:
        self.session_id = session_id
        self.items = [] if items is None else items
        self.has_earlier = has_earlier
        self.requests = [] if requests is None else requests
        self.queued = [] if queued is None else queued
        self.status = status
        self.todos = [] if todos is None else todos
        self.changed_files = [] if changed_files is None else changed_files
        self.cost = cost
        self.context_tokens = context_tokens
        self.problems = [] if problems is None else problems

    @staticmethod
    def _decode(data: Any) -> Timeline:
        self = _new(Timeline)
        self.session_id = data.get("sessionId")
        self.items = [decode_timeline_item(item) for item in data["items"]]
        self.has_earlier = data["hasEarlier"]
        self.requests = [decode_pending_request(item) for item in data["requests"]]
        self.queued = [UserItem._decode(item) for item in data["queued"]]
        self.status = data["status"]
        self.todos = [Todo._decode(item) for item in data["todos"]]
        self.changed_files = data["changedFiles"]
        self.cost = data.get("cost")
        self.context_tokens = data.get("contextTokens")
        self.problems = [HistoryProblem._decode(item) for item in data["problems"]]
        return self


class ItemAttachment(Record):
    """An image or a document of a prompt."""

    __slots__ = ("media_type",)
    __match_args__ = ("media_type",)
    _keys = ("mediaType",)
    media_type: str
    """Such as `image/png`."""

    def __init__(
        self,
        media_type: str = "",
    ) -> None:
        self.media_type = media_type

    @staticmethod
    def _decode(data: Any) -> ItemAttachment:
        self = _new(ItemAttachment)
        self.media_type = data["mediaType"]
        return self


class UserItem(Record):
    """What a person or the host sent."""

    __slots__ = ("id", "text", "attachments")
    __match_args__ = ("id", "text", "attachments")
    _keys = ("id", "text", "attachments")
    _tag = ("type", "user")
    type: ClassVar[Literal["user"]] = "user"
    id: str
    """The prompt's UUID."""
    text: str
    """The prompt."""
    attachments: list[ItemAttachment]
    """The images and documents that came with it. `get_session_message` gives their bytes."""

    def __init__(
        self,
        id: str = "",
        *,
        text: str = "",
        attachments: list[ItemAttachment] | None = None,
    ) -> None:
        self.id = id
        self.text = text
        self.attachments = [] if attachments is None else attachments

    @staticmethod
    def _decode(data: Any) -> UserItem:
        self = _new(UserItem)
        self.id = data["id"]
        self.text = data["text"]
        self.attachments = [ItemAttachment._decode(item) for item in data["attachments"]]
        return self


class TextItem(Record):
    """What Claude said. A reply that was cut short and continued is one item."""

    __slots__ = ("id", "text")
    __match_args__ = ("id", "text")
    _keys = ("id", "text")
    _tag = ("type", "text")
    type: ClassVar[Literal["text"]] = "text"
    id: str
    """The `item_id` of its `text` events."""
    text: str
    """The text, usually Markdown."""

    def __init__(
        self,
        id: str = "",
        *,
        text: str = "",
    ) -> None:
        self.id = id
        self.text = text

    @staticmethod
    def _decode(data: Any) -> TextItem:
        self = _new(TextItem)
        self.id = data["id"]
        self.text = data["text"]
        return self


class ThinkingItem(Record):
    """The model's reasoning."""

    __slots__ = ("id", "text")
    __match_args__ = ("id", "text")
    _keys = ("id", "text")
    _tag = ("type", "thinking")
    type: ClassVar[Literal["thinking"]] = "thinking"
    id: str
    """The `item_id` of its `thinking` events."""
    text: str
    """The reasoning."""

    def __init__(
        self,
        id: str = "",
        *,
        text: str = "",
    ) -> None:
        self.id = id
        self.text = text

    @staticmethod
    def _decode(data: Any) -> ThinkingItem:
        self = _new(ThinkingItem)
        self.id = data["id"]
        self.text = data["text"]
        return self


class ToolItem(Record):
    """A tool call with its result."""

    __slots__ = ("id", "tool_name", "title", "kind", "status", "input", "partial_input", "output", "paths", "diff", "children")
    __match_args__ = ("id", "tool_name", "title", "kind", "status", "input", "partial_input", "output", "paths", "diff", "children")
    _keys = ("id", "toolName", "title", "kind", "status", "input", "partialInput", "output", "paths", "diff", "children")
    _tag = ("type", "tool")
    type: ClassVar[Literal["tool"]] = "tool"
    id: str
    """The call's `tool_use_id`."""
    tool_name: str
    """The tool's name."""
    title: str
    """One line that says what the call does, such as `Edit main.rs`."""
    kind: ToolKind
    """The kind of work, for choosing an icon."""
    status: ToolStatus
    """How far it has come."""
    input: Any
    """Its arguments. Null while the model is still writing them."""
    partial_input: str | None
    """The JSON of its arguments so far, while the model is writing them."""
    output: str | None
    """What it returned, or why it was denied. For a subagent, its report."""
    paths: list[str]
    """The files or folders that it names."""
    diff: str | None
    """For an edit or a write: the change as a unified diff. Before the call has run, it is the proposed change."""
    children: list[TimelineItem]
    """The items of the subagent that it started."""

    def __init__(
        self,
        id: str = "",
        *,
        tool_name: str = "",
        title: str = "",
        kind: ToolKind,
        status: ToolStatus,
        input: Any = None,
        partial_input: str | None = None,
        output: str | None = None,
        paths: list[str] | None = None,
        diff: str | None = None,
        children: list[TimelineItem] | None = None,
    ) -> None:
        self.id = id
        self.tool_name = tool_name
        self.title = title
        self.kind = kind
        self.status = status
        self.input = input
        self.partial_input = partial_input
        self.output = output
        self.paths = [] if paths is None else paths
        self.diff = diff
        self.children = [] if children is None else children

    @staticmethod
    def _decode(data: Any) -> ToolItem:
        self = _new(ToolItem)
        self.id = data["id"]
        self.tool_name = data["toolName"]
        self.title = data["title"]
        self.kind = data["kind"]
        self.status = data["status"]
        self.input = data["input"]
        self.partial_input = data.get("partialInput")
        self.output = data.get("output")
        self.paths = data["paths"]
        self.diff = data.get("diff")
        self.children = [decode_timeline_item(item) for item in data["children"]]
        return self


class NoticeItem(Record):
    """Something that neither side said."""

    __slots__ = ("id", "kind", "text", "output")
    __match_args__ = ("id", "kind", "text", "output")
    _keys = ("id", "kind", "text", "output")
    _tag = ("type", "notice")
    type: ClassVar[Literal["notice"]] = "notice"
    id: str
    """Its id."""
    kind: NoticeKind
    """What happened."""
    text: str
    """What to show. For a command, the command as it was typed."""
    output: str | None
    """What a command printed, or the summary that a compaction left."""

    def __init__(
        self,
        id: str = "",
        *,
        kind: NoticeKind,
        text: str = "",
        output: str | None = None,
    ) -> None:
        self.id = id
        self.kind = kind
        self.text = text
        self.output = output

    @staticmethod
    def _decode(data: Any) -> NoticeItem:
        self = _new(NoticeItem)
        self.id = data["id"]
        self.kind = data["kind"]
        self.text = data["text"]
        self.output = data.get("output")
        return self


class Todo(Record):
    """One entry of Claude's todo list."""

    __slots__ = ("text", "status")
    __match_args__ = ("text", "status")
    _keys = ("text", "status")
    text: str
    """What is to be done."""
    status: TodoStatus
    """How far it has come."""

    def __init__(
        self,
        text: str = "",
        *,
        status: TodoStatus,
    ) -> None:
        self.text = text
        self.status = status

    @staticmethod
    def _decode(data: Any) -> Todo:
        self = _new(Todo)
        self.text = data["text"]
        self.status = data["status"]
        return self


class SnapshotChange(Record):
    """Replaces the whole timeline. It comes first, and again when the conversation is cleared, rewound or reloaded."""

    __slots__ = ("timeline",)
    __match_args__ = ("timeline",)
    _keys = ("timeline",)
    _tag = ("type", "snapshot")
    type: ClassVar[Literal["snapshot"]] = "snapshot"
    timeline: Timeline
    """The timeline."""

    def __init__(
        self,
        timeline: Timeline,
    ) -> None:
        self.timeline = timeline

    @staticmethod
    def _decode(data: Any) -> SnapshotChange:
        self = _new(SnapshotChange)
        self.timeline = Timeline._decode(data["timeline"])
        return self


class AddChange(Record):
    """Puts an item after the others."""

    __slots__ = ("item", "parent_id")
    __match_args__ = ("item", "parent_id")
    _keys = ("item", "parentId")
    _tag = ("type", "add")
    type: ClassVar[Literal["add"]] = "add"
    item: TimelineItem
    """The item."""
    parent_id: str | None
    """The tool call to whose `children` it belongs, if it is a subagent's."""

    def __init__(
        self,
        item: TimelineItem,
        *,
        parent_id: str | None = None,
    ) -> None:
        self.item = item
        self.parent_id = parent_id

    @staticmethod
    def _decode(data: Any) -> AddChange:
        self = _new(AddChange)
        self.item = decode_timeline_item(data["item"])
        self.parent_id = data.get("parentId")
        return self


class UpdateChange(Record):
    """Replaces the item that has the same id. A tool keeps the `children` that it has, which this does not repeat."""

    __slots__ = ("item",)
    __match_args__ = ("item",)
    _keys = ("item",)
    _tag = ("type", "update")
    type: ClassVar[Literal["update"]] = "update"
    item: TimelineItem
    """The item."""

    def __init__(
        self,
        item: TimelineItem,
    ) -> None:
        self.item = item

    @staticmethod
    def _decode(data: Any) -> UpdateChange:
        self = _new(UpdateChange)
        self.item = decode_timeline_item(data["item"])
        return self


class AppendChange(Record):
    """Adds to an item's `text`, or to a tool's `partial_input`."""

    __slots__ = ("id", "text")
    __match_args__ = ("id", "text")
    _keys = ("id", "text")
    _tag = ("type", "append")
    type: ClassVar[Literal["append"]] = "append"
    id: str
    """The item's id."""
    text: str
    """What to add."""

    def __init__(
        self,
        id: str = "",
        *,
        text: str = "",
    ) -> None:
        self.id = id
        self.text = text

    @staticmethod
    def _decode(data: Any) -> AppendChange:
        self = _new(AppendChange)
        self.id = data["id"]
        self.text = data["text"]
        return self


class RemoveChange(Record):
    """Removes an item that the CLI has taken back, such as the text of a reply that broke off."""

    __slots__ = ("id",)
    __match_args__ = ("id",)
    _keys = ("id",)
    _tag = ("type", "remove")
    type: ClassVar[Literal["remove"]] = "remove"
    id: str
    """The item's id."""

    def __init__(
        self,
        id: str = "",
    ) -> None:
        self.id = id

    @staticmethod
    def _decode(data: Any) -> RemoveChange:
        self = _new(RemoveChange)
        self.id = data["id"]
        return self


class StateChange(Record):
    """Replaces the fields of the timeline that it has. The others are unchanged."""

    __slots__ = ("session_id", "requests", "queued", "status", "todos", "changed_files", "cost", "context_tokens")
    __match_args__ = ("session_id", "requests", "queued", "status", "todos", "changed_files", "cost", "context_tokens")
    _keys = ("sessionId", "requests", "queued", "status", "todos", "changedFiles", "cost", "contextTokens")
    _tag = ("type", "state")
    type: ClassVar[Literal["state"]] = "state"
    session_id: str | None
    """The conversation's id."""
    requests: list[PendingRequest] | None
    """The open requests."""
    queued: list[UserItem] | None
    """The prompts that have not started."""
    status: TimelineStatus | None
    """Whether Claude is at work."""
    todos: list[Todo] | None
    """The todo list."""
    changed_files: list[str] | None
    """The changed files."""
    cost: float | None
    """The conversation's cost."""
    context_tokens: int | None
    """The size of the context."""

    def __init__(
        self,
        session_id: str | None = None,
        *,
        requests: list[PendingRequest] | None = None,
        queued: list[UserItem] | None = None,
        status: TimelineStatus | None = None,
        todos: list[Todo] | None = None,
        changed_files: list[str] | None = None,
        cost: float | None = None,
        context_tokens: int | None = None,
    ) -> None:
        self.session_id = session_id
        self.requests = requests
        self.queued = queued
        self.status = status
        self.todos = todos
        self.changed_files = changed_files
        self.cost = cost
        self.context_tokens = context_tokens

    @staticmethod
    def _decode(data: Any) -> StateChange:
        self = _new(StateChange)
        self.session_id = data.get("sessionId")
        self.requests = None if data.get("requests") is None else [decode_pending_request(item) for item in data.get("requests")]
        self.queued = None if data.get("queued") is None else [UserItem._decode(item) for item in data.get("queued")]
        self.status = data.get("status")
        self.todos = None if data.get("todos") is None else [Todo._decode(item) for item in data.get("todos")]
        self.changed_files = data.get("changedFiles")
        self.cost = data.get("cost")
        self.context_tokens = data.get("contextTokens")
        return self


Decision: TypeAlias = (
    Allow
    | Deny
    | Defer
)
"""The answer to a permission request, a question, a plan or an elicitation."""

DECISION_DECODERS: Final[dict[str, Callable[[Any], Decision]]] = {
    "allow": Allow._decode,
    "deny": Deny._decode,
    "defer": Defer._decode,
}


def decode_decision(data: Any) -> Decision:
    return DECISION_DECODERS[data["behavior"]](data)


TimelineItem: TypeAlias = (
    UserItem
    | TextItem
    | ThinkingItem
    | ToolItem
    | NoticeItem
)
"""One entry of a timeline. Its `id` never changes, and no other item or child has it."""

TIMELINE_ITEM_DECODERS: Final[dict[str, Callable[[Any], TimelineItem]]] = {
    "user": UserItem._decode,
    "text": TextItem._decode,
    "thinking": ThinkingItem._decode,
    "tool": ToolItem._decode,
    "notice": NoticeItem._decode,
}


def decode_timeline_item(data: Any) -> TimelineItem:
    return TIMELINE_ITEM_DECODERS[data["type"]](data)


TimelineChange: TypeAlias = (
    SnapshotChange
    | AddChange
    | UpdateChange
    | AppendChange
    | RemoveChange
    | StateChange
)
"""One step of `watch()`. Ignore a change that names an item which you do not hold."""

TIMELINE_CHANGE_DECODERS: Final[dict[str, Callable[[Any], TimelineChange]]] = {
    "snapshot": SnapshotChange._decode,
    "add": AddChange._decode,
    "update": UpdateChange._decode,
    "append": AppendChange._decode,
    "remove": RemoveChange._decode,
    "state": StateChange._decode,
}


def decode_timeline_change(data: Any) -> TimelineChange:
    return TIMELINE_CHANGE_DECODERS[data["type"]](data)

# Written by `cargo xtask generate` from the core's types. Do not edit.
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Literal, TypeAlias, TypedDict

from .._record import ErrorRecord, Record, Structured

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from datetime import timedelta

    from typing_extensions import Required

    from .._store_protocol import SessionStore

_new = object.__new__


class PreToolUseInput(Record):
    """Before a tool runs, whether or not it needs permission."""

    __slots__ = ("tool_name", "tool_input", "tool_use_id", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_name", "tool_input", "tool_use_id", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_name", "tool_input", "tool_use_id", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PreToolUse")
    hook_event_name: ClassVar[Literal["PreToolUse"]] = "PreToolUse"
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        tool_use_id: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_use_id = tool_use_id
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PreToolUseInput:
        self = _new(PreToolUseInput)
        self.tool_name = data["tool_name"]
        self.tool_input = data["tool_input"]
        self.tool_use_id = data["tool_use_id"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PostToolUseInput(Record):
    """After a tool has succeeded."""

    __slots__ = ("tool_name", "tool_input", "tool_response", "tool_use_id", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_name", "tool_input", "tool_response", "tool_use_id", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_name", "tool_input", "tool_response", "tool_use_id", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PostToolUse")
    hook_event_name: ClassVar[Literal["PostToolUse"]] = "PostToolUse"
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_response: Any
    """What it returned."""
    tool_use_id: str
    """The call's id."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        tool_response: Any = None,
        tool_use_id: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_response = tool_response
        self.tool_use_id = tool_use_id
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PostToolUseInput:
        self = _new(PostToolUseInput)
        self.tool_name = data["tool_name"]
        self.tool_input = data["tool_input"]
        self.tool_response = data["tool_response"]
        self.tool_use_id = data["tool_use_id"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PostToolUseFailureInput(Record):
    """After a tool has failed."""

    __slots__ = ("tool_name", "tool_input", "tool_use_id", "error", "is_interrupt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_name", "tool_input", "tool_use_id", "error", "is_interrupt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_name", "tool_input", "tool_use_id", "error", "is_interrupt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PostToolUseFailure")
    hook_event_name: ClassVar[Literal["PostToolUseFailure"]] = "PostToolUseFailure"
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    error: str
    """What went wrong."""
    is_interrupt: bool
    """Whether an interrupt caused it."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        tool_use_id: str = "",
        error: str = "",
        is_interrupt: bool = False,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_use_id = tool_use_id
        self.error = error
        self.is_interrupt = is_interrupt
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PostToolUseFailureInput:
        self = _new(PostToolUseFailureInput)
        self.tool_name = data["tool_name"]
        self.tool_input = data["tool_input"]
        self.tool_use_id = data["tool_use_id"]
        self.error = data["error"]
        self.is_interrupt = data["is_interrupt"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PostToolBatchInput(Record):
    """After all the calls of one reply."""

    __slots__ = ("tool_calls", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_calls", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_calls", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PostToolBatch")
    hook_event_name: ClassVar[Literal["PostToolBatch"]] = "PostToolBatch"
    tool_calls: list[Any]
    """Each call, with its result."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_calls: list[Any] | None = None,
        *,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_calls = [] if tool_calls is None else tool_calls
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PostToolBatchInput:
        self = _new(PostToolBatchInput)
        self.tool_calls = data["tool_calls"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PermissionRequestInput(Record):
    """When a call is about to ask for permission."""

    __slots__ = ("tool_name", "tool_input", "permission_suggestions", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_name", "tool_input", "permission_suggestions", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_name", "tool_input", "permission_suggestions", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PermissionRequest")
    hook_event_name: ClassVar[Literal["PermissionRequest"]] = "PermissionRequest"
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    permission_suggestions: list[Any]
    """What a grant could add."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        permission_suggestions: list[Any] | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.permission_suggestions = [] if permission_suggestions is None else permission_suggestions
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PermissionRequestInput:
        self = _new(PermissionRequestInput)
        self.tool_name = data["tool_name"]
        self.tool_input = data["tool_input"]
        self.permission_suggestions = data["permission_suggestions"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PermissionDeniedInput(Record):
    """When the mode `auto` has denied a call."""

    __slots__ = ("tool_name", "tool_input", "tool_use_id", "reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_name", "tool_input", "tool_use_id", "reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_name", "tool_input", "tool_use_id", "reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PermissionDenied")
    hook_event_name: ClassVar[Literal["PermissionDenied"]] = "PermissionDenied"
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    reason: str
    """Why."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        tool_use_id: str = "",
        reason: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_use_id = tool_use_id
        self.reason = reason
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PermissionDeniedInput:
        self = _new(PermissionDeniedInput)
        self.tool_name = data["tool_name"]
        self.tool_input = data["tool_input"]
        self.tool_use_id = data["tool_use_id"]
        self.reason = data["reason"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PreSkillShellCommandInput(Record):
    """Before a skill runs a shell command of its own."""

    __slots__ = ("tool_name", "tool_input", "tool_use_id", "command_name", "invoked_by", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("tool_name", "tool_input", "tool_use_id", "command_name", "invoked_by", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("tool_name", "tool_input", "tool_use_id", "command_name", "invoked_by", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PreSkillShellCommand")
    hook_event_name: ClassVar[Literal["PreSkillShellCommand"]] = "PreSkillShellCommand"
    tool_name: str
    """The tool's name."""
    tool_input: dict[str, Any]
    """Its arguments."""
    tool_use_id: str
    """The call's id."""
    command_name: str
    """The command's name."""
    invoked_by: str
    """Who ran the skill."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        tool_name: str = "",
        *,
        tool_input: dict[str, Any] | None = None,
        tool_use_id: str = "",
        command_name: str = "",
        invoked_by: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.tool_input = {} if tool_input is None else tool_input
        self.tool_use_id = tool_use_id
        self.command_name = command_name
        self.invoked_by = invoked_by
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PreSkillShellCommandInput:
        self = _new(PreSkillShellCommandInput)
        self.tool_name = data["tool_name"]
        self.tool_input = data["tool_input"]
        self.tool_use_id = data["tool_use_id"]
        self.command_name = data["command_name"]
        self.invoked_by = data["invoked_by"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class UserPromptSubmitInput(Record):
    """Before a prompt reaches the model."""

    __slots__ = ("prompt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("prompt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("prompt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "UserPromptSubmit")
    hook_event_name: ClassVar[Literal["UserPromptSubmit"]] = "UserPromptSubmit"
    prompt: str
    """The prompt."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        prompt: str = "",
        *,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.prompt = prompt
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> UserPromptSubmitInput:
        self = _new(UserPromptSubmitInput)
        self.prompt = data["prompt"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class UserPromptExpansionInput(Record):
    """When a command is expanded into a prompt."""

    __slots__ = ("expansion_type", "command_name", "command_args", "prompt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("expansion_type", "command_name", "command_args", "prompt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("expansion_type", "command_name", "command_args", "prompt", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "UserPromptExpansion")
    hook_event_name: ClassVar[Literal["UserPromptExpansion"]] = "UserPromptExpansion"
    expansion_type: str
    """The kind of command, such as `slash_command` or `mcp_prompt`."""
    command_name: str
    """The command's name."""
    command_args: str
    """Its arguments."""
    prompt: str
    """The prompt."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        expansion_type: str = "",
        *,
        command_name: str = "",
        command_args: str = "",
        prompt: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.expansion_type = expansion_type
        self.command_name = command_name
        self.command_args = command_args
        self.prompt = prompt
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> UserPromptExpansionInput:
        self = _new(UserPromptExpansionInput)
        self.expansion_type = data["expansion_type"]
        self.command_name = data["command_name"]
        self.command_args = data["command_args"]
        self.prompt = data["prompt"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class MessageDisplayInput(Record):
    """When a piece of the reply is about to be shown."""

    __slots__ = ("turn_id", "message_id", "index", "delta", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("turn_id", "message_id", "index", "delta", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("turn_id", "message_id", "index", "delta", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "MessageDisplay")
    hook_event_name: ClassVar[Literal["MessageDisplay"]] = "MessageDisplay"
    turn_id: str
    """The turn's id."""
    message_id: str
    """The reply's id."""
    index: int
    """The piece's place in the reply."""
    delta: str
    """The piece's text."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        turn_id: str = "",
        *,
        message_id: str = "",
        index: int = 0,
        delta: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.turn_id = turn_id
        self.message_id = message_id
        self.index = index
        self.delta = delta
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> MessageDisplayInput:
        self = _new(MessageDisplayInput)
        self.turn_id = data["turn_id"]
        self.message_id = data["message_id"]
        self.index = data["index"]
        self.delta = data["delta"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class NotificationInput(Record):
    """When the terminal UI would notify the user."""

    __slots__ = ("message", "title", "notification_type", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("message", "title", "notification_type", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("message", "title", "notification_type", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "Notification")
    hook_event_name: ClassVar[Literal["Notification"]] = "Notification"
    message: str
    """Its text."""
    title: str | None
    """Its heading."""
    notification_type: str
    """Its kind."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        message: str = "",
        *,
        title: str | None = None,
        notification_type: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.message = message
        self.title = title
        self.notification_type = notification_type
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> NotificationInput:
        self = _new(NotificationInput)
        self.message = data["message"]
        self.title = data.get("title")
        self.notification_type = data["notification_type"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class StopInput(Record):
    """When Claude is about to end its turn."""

    __slots__ = ("stop_hook_active", "last_assistant_message", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("stop_hook_active", "last_assistant_message", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("stop_hook_active", "last_assistant_message", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "Stop")
    hook_event_name: ClassVar[Literal["Stop"]] = "Stop"
    stop_hook_active: bool
    """Whether a hook has already made it go on."""
    last_assistant_message: str | None
    """The text of the last reply."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        stop_hook_active: bool = False,
        *,
        last_assistant_message: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.stop_hook_active = stop_hook_active
        self.last_assistant_message = last_assistant_message
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> StopInput:
        self = _new(StopInput)
        self.stop_hook_active = data["stop_hook_active"]
        self.last_assistant_message = data.get("last_assistant_message")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class StopFailureInput(Record):
    """When an API error ends the turn."""

    __slots__ = ("error", "error_details", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("error", "error_details", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("error", "error_details", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "StopFailure")
    hook_event_name: ClassVar[Literal["StopFailure"]] = "StopFailure"
    error: str
    """What went wrong."""
    error_details: str | None
    """More about it."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        error: str = "",
        *,
        error_details: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.error = error
        self.error_details = error_details
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> StopFailureInput:
        self = _new(StopFailureInput)
        self.error = data["error"]
        self.error_details = data.get("error_details")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class InterruptInput(Record):
    """When the turn is interrupted."""

    __slots__ = ("source", "reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("source", "reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("source", "reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "Interrupt")
    hook_event_name: ClassVar[Literal["Interrupt"]] = "Interrupt"
    source: str
    """What caused it, such as `user`, `session` or `system`."""
    reason: str
    """Why."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        source: str = "",
        *,
        reason: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.source = source
        self.reason = reason
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> InterruptInput:
        self = _new(InterruptInput)
        self.source = data["source"]
        self.reason = data["reason"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class SubagentStartInput(Record):
    """When a subagent starts."""

    __slots__ = ("session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "SubagentStart")
    hook_event_name: ClassVar[Literal["SubagentStart"]] = "SubagentStart"
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        session_id: str = "",
        *,
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> SubagentStartInput:
        self = _new(SubagentStartInput)
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class SubagentStopInput(Record):
    """When a subagent is about to end."""

    __slots__ = ("stop_hook_active", "agent_transcript_path", "last_assistant_message", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("stop_hook_active", "agent_transcript_path", "last_assistant_message", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("stop_hook_active", "agent_transcript_path", "last_assistant_message", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "SubagentStop")
    hook_event_name: ClassVar[Literal["SubagentStop"]] = "SubagentStop"
    stop_hook_active: bool
    """Whether a hook has already made it go on."""
    agent_transcript_path: str
    """The subagent's transcript."""
    last_assistant_message: str | None
    """The text of the last reply."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        stop_hook_active: bool = False,
        *,
        agent_transcript_path: str = "",
        last_assistant_message: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.stop_hook_active = stop_hook_active
        self.agent_transcript_path = agent_transcript_path
        self.last_assistant_message = last_assistant_message
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> SubagentStopInput:
        self = _new(SubagentStopInput)
        self.stop_hook_active = data["stop_hook_active"]
        self.agent_transcript_path = data["agent_transcript_path"]
        self.last_assistant_message = data.get("last_assistant_message")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class SessionStartInput(Record):
    """When a conversation starts over, as after `/clear` or `/compact`."""

    __slots__ = ("source", "model", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("source", "model", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("source", "model", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "SessionStart")
    hook_event_name: ClassVar[Literal["SessionStart"]] = "SessionStart"
    source: str
    """What caused it, such as `startup`, `resume`, `clear`, `compact` or `fork`."""
    model: str | None
    """The model."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        source: str = "",
        *,
        model: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.source = source
        self.model = model
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> SessionStartInput:
        self = _new(SessionStartInput)
        self.source = data["source"]
        self.model = data.get("model")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class SessionEndInput(Record):
    """When a conversation ends by `/clear`."""

    __slots__ = ("reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "SessionEnd")
    hook_event_name: ClassVar[Literal["SessionEnd"]] = "SessionEnd"
    reason: str
    """Why."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        reason: str = "",
        *,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.reason = reason
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> SessionEndInput:
        self = _new(SessionEndInput)
        self.reason = data["reason"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class SetupInput(Record):
    """When the CLI runs a repository's set-up."""

    __slots__ = ("trigger", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("trigger", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("trigger", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "Setup")
    hook_event_name: ClassVar[Literal["Setup"]] = "Setup"
    trigger: str
    """What caused it, such as `init` or `maintenance`."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        trigger: str = "",
        *,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.trigger = trigger
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> SetupInput:
        self = _new(SetupInput)
        self.trigger = data["trigger"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PreCompactInput(Record):
    """Before a compaction."""

    __slots__ = ("trigger", "custom_instructions", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("trigger", "custom_instructions", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("trigger", "custom_instructions", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PreCompact")
    hook_event_name: ClassVar[Literal["PreCompact"]] = "PreCompact"
    trigger: str
    """What caused it, such as `manual` or `auto`."""
    custom_instructions: str | None
    """What the summary is asked to keep."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        trigger: str = "",
        *,
        custom_instructions: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.trigger = trigger
        self.custom_instructions = custom_instructions
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PreCompactInput:
        self = _new(PreCompactInput)
        self.trigger = data["trigger"]
        self.custom_instructions = data.get("custom_instructions")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PostCompactInput(Record):
    """After a compaction."""

    __slots__ = ("trigger", "compact_summary", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("trigger", "compact_summary", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("trigger", "compact_summary", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PostCompact")
    hook_event_name: ClassVar[Literal["PostCompact"]] = "PostCompact"
    trigger: str
    """What caused it, such as `manual` or `auto`."""
    compact_summary: str
    """The summary."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        trigger: str = "",
        *,
        compact_summary: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.trigger = trigger
        self.compact_summary = compact_summary
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PostCompactInput:
        self = _new(PostCompactInput)
        self.trigger = data["trigger"]
        self.compact_summary = data["compact_summary"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PreModelSwitchInput(Record):
    """Before the model is changed."""

    __slots__ = ("from_model", "to_model", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("from_model", "to_model", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("from_model", "to_model", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PreModelSwitch")
    hook_event_name: ClassVar[Literal["PreModelSwitch"]] = "PreModelSwitch"
    from_model: str
    """The model before."""
    to_model: str
    """The model after."""
    source: str
    """What caused it, such as `command`, `picker` or `sdk`."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        from_model: str = "",
        *,
        to_model: str = "",
        source: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.from_model = from_model
        self.to_model = to_model
        self.source = source
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PreModelSwitchInput:
        self = _new(PreModelSwitchInput)
        self.from_model = data["from_model"]
        self.to_model = data["to_model"]
        self.source = data["source"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class PostModelSwitchInput(Record):
    """After the model was changed."""

    __slots__ = ("from_model", "to_model", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("from_model", "to_model", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("from_model", "to_model", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "PostModelSwitch")
    hook_event_name: ClassVar[Literal["PostModelSwitch"]] = "PostModelSwitch"
    from_model: str
    """The model before."""
    to_model: str
    """The model after."""
    source: str
    """What caused it, such as `command`, `picker`, `sdk`, `auto` or `resume`."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        from_model: str = "",
        *,
        to_model: str = "",
        source: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.from_model = from_model
        self.to_model = to_model
        self.source = source
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> PostModelSwitchInput:
        self = _new(PostModelSwitchInput)
        self.from_model = data["from_model"]
        self.to_model = data["to_model"]
        self.source = data["source"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class TeammateIdleInput(Record):
    """When a teammate runs out of work."""

    __slots__ = ("teammate_name", "team_name", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("teammate_name", "team_name", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("teammate_name", "team_name", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "TeammateIdle")
    hook_event_name: ClassVar[Literal["TeammateIdle"]] = "TeammateIdle"
    teammate_name: str
    """The teammate."""
    team_name: str
    """Its team."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        teammate_name: str = "",
        *,
        team_name: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.teammate_name = teammate_name
        self.team_name = team_name
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> TeammateIdleInput:
        self = _new(TeammateIdleInput)
        self.teammate_name = data["teammate_name"]
        self.team_name = data["team_name"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class TaskCreatedInput(Record):
    """When an entry is added to the task list."""

    __slots__ = ("task_id", "task_subject", "task_description", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("task_id", "task_subject", "task_description", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("task_id", "task_subject", "task_description", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "TaskCreated")
    hook_event_name: ClassVar[Literal["TaskCreated"]] = "TaskCreated"
    task_id: str
    """The entry's id."""
    task_subject: str
    """Its title."""
    task_description: str | None
    """Its details."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        task_id: str = "",
        *,
        task_subject: str = "",
        task_description: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.task_id = task_id
        self.task_subject = task_subject
        self.task_description = task_description
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> TaskCreatedInput:
        self = _new(TaskCreatedInput)
        self.task_id = data["task_id"]
        self.task_subject = data["task_subject"]
        self.task_description = data.get("task_description")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class TaskCompletedInput(Record):
    """When an entry of the task list is marked done."""

    __slots__ = ("task_id", "task_subject", "task_description", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("task_id", "task_subject", "task_description", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("task_id", "task_subject", "task_description", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "TaskCompleted")
    hook_event_name: ClassVar[Literal["TaskCompleted"]] = "TaskCompleted"
    task_id: str
    """The entry's id."""
    task_subject: str
    """Its title."""
    task_description: str | None
    """Its details."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        task_id: str = "",
        *,
        task_subject: str = "",
        task_description: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.task_id = task_id
        self.task_subject = task_subject
        self.task_description = task_description
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> TaskCompletedInput:
        self = _new(TaskCompletedInput)
        self.task_id = data["task_id"]
        self.task_subject = data["task_subject"]
        self.task_description = data.get("task_description")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class ElicitationInput(Record):
    """When an MCP server asks the user for something."""

    __slots__ = ("mcp_server_name", "message", "url", "requested_schema", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("mcp_server_name", "message", "url", "requested_schema", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("mcp_server_name", "message", "url", "requested_schema", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "Elicitation")
    hook_event_name: ClassVar[Literal["Elicitation"]] = "Elicitation"
    mcp_server_name: str
    """The server's name."""
    message: str
    """Its text."""
    url: str | None
    """An address for the user to open."""
    requested_schema: Any
    """The JSON Schema of the form."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        mcp_server_name: str = "",
        *,
        message: str = "",
        url: str | None = None,
        requested_schema: Any = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.mcp_server_name = mcp_server_name
        self.message = message
        self.url = url
        self.requested_schema = requested_schema
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> ElicitationInput:
        self = _new(ElicitationInput)
        self.mcp_server_name = data["mcp_server_name"]
        self.message = data["message"]
        self.url = data.get("url")
        self.requested_schema = data.get("requested_schema")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class ElicitationResultInput(Record):
    """When that request has been answered."""

    __slots__ = ("mcp_server_name", "action", "content", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("mcp_server_name", "action", "content", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("mcp_server_name", "action", "content", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "ElicitationResult")
    hook_event_name: ClassVar[Literal["ElicitationResult"]] = "ElicitationResult"
    mcp_server_name: str
    """The server's name."""
    action: str
    """`accept`, `decline` or `cancel`."""
    content: Any
    """The form's values."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        mcp_server_name: str = "",
        *,
        action: str = "",
        content: Any = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.mcp_server_name = mcp_server_name
        self.action = action
        self.content = content
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> ElicitationResultInput:
        self = _new(ElicitationResultInput)
        self.mcp_server_name = data["mcp_server_name"]
        self.action = data["action"]
        self.content = data.get("content")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class ConfigChangeInput(Record):
    """When a settings file or a skill changes."""

    __slots__ = ("source", "file_path", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("source", "file_path", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("source", "file_path", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "ConfigChange")
    hook_event_name: ClassVar[Literal["ConfigChange"]] = "ConfigChange"
    source: str
    """What caused it, such as `user_settings`, `project_settings`, `local_settings`, `policy_settings` or `skills`."""
    file_path: str | None
    """The file."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        source: str = "",
        *,
        file_path: str | None = None,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.source = source
        self.file_path = file_path
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> ConfigChangeInput:
        self = _new(ConfigChangeInput)
        self.source = data["source"]
        self.file_path = data.get("file_path")
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class InstructionsLoadedInput(Record):
    """When a CLAUDE.md or a rules file is loaded."""

    __slots__ = ("file_path", "memory_type", "load_reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("file_path", "memory_type", "load_reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("file_path", "memory_type", "load_reason", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "InstructionsLoaded")
    hook_event_name: ClassVar[Literal["InstructionsLoaded"]] = "InstructionsLoaded"
    file_path: str
    """The file."""
    memory_type: str
    """Whose instructions they are, such as `User`, `Project`, `Local` or `Managed`."""
    load_reason: str
    """Why they were loaded."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        file_path: str = "",
        *,
        memory_type: str = "",
        load_reason: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.file_path = file_path
        self.memory_type = memory_type
        self.load_reason = load_reason
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> InstructionsLoadedInput:
        self = _new(InstructionsLoadedInput)
        self.file_path = data["file_path"]
        self.memory_type = data["memory_type"]
        self.load_reason = data["load_reason"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class WorktreeCreateInput(Record):
    """When a worktree is wanted. The hook makes it."""

    __slots__ = ("name", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("name", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("name", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "WorktreeCreate")
    hook_event_name: ClassVar[Literal["WorktreeCreate"]] = "WorktreeCreate"
    name: str
    """The worktree's name."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        name: str = "",
        *,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> WorktreeCreateInput:
        self = _new(WorktreeCreateInput)
        self.name = data["name"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class WorktreeRemoveInput(Record):
    """When a worktree is to be removed."""

    __slots__ = ("worktree_path", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("worktree_path", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("worktree_path", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "WorktreeRemove")
    hook_event_name: ClassVar[Literal["WorktreeRemove"]] = "WorktreeRemove"
    worktree_path: str
    """Its directory."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        worktree_path: str = "",
        *,
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.worktree_path = worktree_path
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> WorktreeRemoveInput:
        self = _new(WorktreeRemoveInput)
        self.worktree_path = data["worktree_path"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class CwdChangedInput(Record):
    """When the working directory changes."""

    __slots__ = ("old_cwd", "new_cwd", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("old_cwd", "new_cwd", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("old_cwd", "new_cwd", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "CwdChanged")
    hook_event_name: ClassVar[Literal["CwdChanged"]] = "CwdChanged"
    old_cwd: str
    """The directory before."""
    new_cwd: str
    """The directory after."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        old_cwd: str = "",
        *,
        new_cwd: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.old_cwd = old_cwd
        self.new_cwd = new_cwd
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> CwdChangedInput:
        self = _new(CwdChangedInput)
        self.old_cwd = data["old_cwd"]
        self.new_cwd = data["new_cwd"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class FileChangedInput(Record):
    """When a watched file changes."""

    __slots__ = ("file_path", "event", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("file_path", "event", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("file_path", "event", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "FileChanged")
    hook_event_name: ClassVar[Literal["FileChanged"]] = "FileChanged"
    file_path: str
    """The file."""
    event: str
    """What happened to it, such as `change`, `add` or `unlink`."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        file_path: str = "",
        *,
        event: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.file_path = file_path
        self.event = event
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> FileChangedInput:
        self = _new(FileChangedInput)
        self.file_path = data["file_path"]
        self.event = data["event"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


class DirectoryAddedInput(Record):
    """When a working directory is added."""

    __slots__ = ("directory", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    __match_args__ = ("directory", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _keys = ("directory", "source", "session_id", "transcript_path", "cwd", "permission_mode", "agent_id", "agent_type", "raw")
    _tag = ("hook_event_name", "DirectoryAdded")
    hook_event_name: ClassVar[Literal["DirectoryAdded"]] = "DirectoryAdded"
    directory: str
    """The directory."""
    source: str
    """What caused it, such as `slash_command` or `register_repo_root`."""
    session_id: str
    """The conversation's id."""
    transcript_path: str
    """The transcript's file."""
    cwd: str
    """The working directory."""
    permission_mode: str | None
    """The permission mode."""
    agent_id: str | None
    """The subagent that the event is about or happens in."""
    agent_type: str | None
    """That subagent's kind."""
    raw: dict[str, Any]
    """Everything that the CLI sent."""

    def __init__(
        self,
        directory: str = "",
        *,
        source: str = "",
        session_id: str = "",
        transcript_path: str = "",
        cwd: str = "",
        permission_mode: str | None = None,
        agent_id: str | None = None,
        agent_type: str | None = None,
        raw: dict[str, Any] | None = None,
    ) -> None:
        self.directory = directory
        self.source = source
        self.session_id = session_id
        self.transcript_path = transcript_path
        self.cwd = cwd
        self.permission_mode = permission_mode
        self.agent_id = agent_id
        self.agent_type = agent_type
        self.raw = {} if raw is None else raw

    @staticmethod
    def _decode(data: Any) -> DirectoryAddedInput:
        self = _new(DirectoryAddedInput)
        self.directory = data["directory"]
        self.source = data["source"]
        self.session_id = data["session_id"]
        self.transcript_path = data["transcript_path"]
        self.cwd = data["cwd"]
        self.permission_mode = data.get("permission_mode")
        self.agent_id = data.get("agent_id")
        self.agent_type = data.get("agent_type")
        self.raw = data["raw"]
        return self


HookInput: TypeAlias = (
    PreToolUseInput
    | PostToolUseInput
    | PostToolUseFailureInput
    | PostToolBatchInput
    | PermissionRequestInput
    | PermissionDeniedInput
    | PreSkillShellCommandInput
    | UserPromptSubmitInput
    | UserPromptExpansionInput
    | MessageDisplayInput
    | NotificationInput
    | StopInput
    | StopFailureInput
    | InterruptInput
    | SubagentStartInput
    | SubagentStopInput
    | SessionStartInput
    | SessionEndInput
    | SetupInput
    | PreCompactInput
    | PostCompactInput
    | PreModelSwitchInput
    | PostModelSwitchInput
    | TeammateIdleInput
    | TaskCreatedInput
    | TaskCompletedInput
    | ElicitationInput
    | ElicitationResultInput
    | ConfigChangeInput
    | InstructionsLoadedInput
    | WorktreeCreateInput
    | WorktreeRemoveInput
    | CwdChangedInput
    | FileChangedInput
    | DirectoryAddedInput
)
"""What a hook callback is told."""

HOOK_INPUT_DECODERS: Final[dict[str, Callable[[Any], HookInput]]] = {
    "PreToolUse": PreToolUseInput._decode,
    "PostToolUse": PostToolUseInput._decode,
    "PostToolUseFailure": PostToolUseFailureInput._decode,
    "PostToolBatch": PostToolBatchInput._decode,
    "PermissionRequest": PermissionRequestInput._decode,
    "PermissionDenied": PermissionDeniedInput._decode,
    "PreSkillShellCommand": PreSkillShellCommandInput._decode,
    "UserPromptSubmit": UserPromptSubmitInput._decode,
    "UserPromptExpansion": UserPromptExpansionInput._decode,
    "MessageDisplay": MessageDisplayInput._decode,
    "Notification": NotificationInput._decode,
    "Stop": StopInput._decode,
    "StopFailure": StopFailureInput._decode,
    "Interrupt": InterruptInput._decode,
    "SubagentStart": SubagentStartInput._decode,
    "SubagentStop": SubagentStopInput._decode,
    "SessionStart": SessionStartInput._decode,
    "SessionEnd": SessionEndInput._decode,
    "Setup": SetupInput._decode,
    "PreCompact": PreCompactInput._decode,
    "PostCompact": PostCompactInput._decode,
    "PreModelSwitch": PreModelSwitchInput._decode,
    "PostModelSwitch": PostModelSwitchInput._decode,
    "TeammateIdle": TeammateIdleInput._decode,
    "TaskCreated": TaskCreatedInput._decode,
    "TaskCompleted": TaskCompletedInput._decode,
    "Elicitation": ElicitationInput._decode,
    "ElicitationResult": ElicitationResultInput._decode,
    "ConfigChange": ConfigChangeInput._decode,
    "InstructionsLoaded": InstructionsLoadedInput._decode,
    "WorktreeCreate": WorktreeCreateInput._decode,
    "WorktreeRemove": WorktreeRemoveInput._decode,
    "CwdChanged": CwdChangedInput._decode,
    "FileChanged": FileChangedInput._decode,
    "DirectoryAdded": DirectoryAddedInput._decode,
}


def decode_hook_input(data: Any) -> HookInput:
    return HOOK_INPUT_DECODERS[data["hook_event_name"]](data)

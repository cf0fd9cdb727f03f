"""The options whose Python form is more than JSON. The rest are generated."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

from ._generated import DataOptions

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Mapping, Sequence
    from datetime import timedelta
    from subprocess import Popen

    from typing_extensions import Required

    from ._context import CallContext, PermissionContext
    from ._generated import (
        Attachment,
        Decision,
        Execution,
        HookEvent,
        HookOutput,
        McpServer,
        QueryResult,
        StrPath,
    )
    from ._spawn import SpawnOptions
    from ._tools import SdkMcpServer

    CanUseTool = Callable[[str, dict[str, Any], PermissionContext], Decision | Awaitable[Decision]]
    # The input is `Any` so that a hook can declare its own event's class, such as `PreToolUseInput`.
    Hook = Callable[[Any, CallContext], HookOutput | Awaitable[HookOutput | None] | None]
    Executor = Callable[[Execution, CallContext], QueryResult | Awaitable[QueryResult]]


class HookMatcher(TypedDict, total=False):
    """Functions for one hook event."""

    hooks: Required[Sequence[Hook]]
    """Each is called with the event's input and a `CallContext`."""
    matcher: str | None
    """Only where the tool's name, or what else the event matches on, fits this pattern."""
    timeout: float | timedelta | None
    """The time limit for one call, in seconds."""


class OptionsWithoutSchema(DataOptions, total=False):
    """`schema` is a parameter of its own wherever it gives the result's type."""

    attachments: Sequence[StrPath | bytes | Attachment] | None
    """Images and PDFs sent with the prompt, each as a path or as bytes."""
    mcp_servers: Mapping[str, McpServer | SdkMcpServer] | None
    """MCP servers by name, in-process ones included. One that fails to connect is an error."""
    can_use_tool: CanUseTool | None
    """Decides each call that would ask for permission, and each call of a function that is not allowed by name."""
    hook_callbacks: Mapping[HookEvent, Sequence[Hook | HookMatcher]] | None
    """Functions to run at hook events."""
    functions: Sequence[Callable[..., Any]] | None
    """Functions that Claude may call as tools."""
    stderr: Callable[[str], object] | None
    """Receives each line that the CLI writes to its standard error, without the line break."""
    spawn: Callable[[SpawnOptions], Popen[bytes]] | None
    """Starts the CLI in place of Towline, with its stdin and stdout piped."""
    executor: Executor | None
    """Answers prompts in place of the CLI, so that no process is started."""


class Options(OptionsWithoutSchema, total=False):
    """How to run Claude Code. With nothing set, Towline behaves like `claude -p`.

    A call's options replace the client's field by field, for that call alone. `env` is merged, and guards add up.
    """

    schema: type[Any] | Mapping[str, Any] | None
    """A type, or a JSON Schema, that the answer must meet. The value arrives in the result's `structured`."""

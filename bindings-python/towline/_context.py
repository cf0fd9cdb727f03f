"""What a callback knows about its call."""

from __future__ import annotations

import threading
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._channel import Channel
    from ._generated import Event, PermissionRequest


class CallContext:
    """Passed to guards, hooks and executors, and to a tool that has a parameter of this type."""

    session_id: str | None
    """The conversation's id, once it has one."""
    tool_use_id: str | None
    """The tool call that this is about."""
    cancellation: threading.Event
    """Set once nobody waits for the answer. An async callback's task is cancelled as well."""

    def __init__(self, host: Channel, call: dict[str, Any]) -> None:
        self.session_id = call.get("sessionId")
        self.tool_use_id = call.get("toolUseId")
        self.cancellation = threading.Event()
        self._host = host
        self._request: int = call["request"]
        self._conversation: int | None = call["conversation"]

    @property
    def cancelled(self) -> bool:
        """Whether nobody waits for the answer any more."""
        return self.cancellation.is_set()

    def emit(self, event: Event) -> None:
        """For an executor: adds an event to the turn's stream."""
        self._host.call("emit", request=self._request, event=event)


class PermissionContext(CallContext):
    """Passed to `can_use_tool`."""

    request: PermissionRequest
    """The whole request, with why the CLI asks and which subagent calls."""


class ToolError(Exception):
    """A tool's failure whose message the model may read. Of any other exception it learns only that the tool failed."""


running: ContextVar[CallContext | None] = ContextVar("towline.running", default=None)

# Set while a blocking function opens its request, whose callbacks must not wait for the loop that it blocks.
is_blocking = ContextVar("is_blocking", default=False)


def caller() -> int | None:
    """The conversation that waits for the running code, which lets the core keep nested work from deadlock."""
    context = running.get()
    return context._conversation if context else None

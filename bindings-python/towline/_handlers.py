"""Calling the handlers that `on` was given."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Awaitable, Coroutine
from typing import TYPE_CHECKING

from ._generated import AbortError
from ._log import logging_failure
from ._wire import invalid

if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable, Iterable

    from ._feed import Reader

    Calls = Reader[Iterable[Callable[[], object]]]

# A loop holds its tasks only weakly.
_tasks: set[asyncio.Task[None]] = set()


async def finish_call(outcome: object) -> None:
    """Finishes the call of a handler that may be async."""
    if isinstance(outcome, Awaitable):
        await outcome


def refuse_coroutine(field: str, outcome: object) -> None:
    """A blocking handle calls handlers in the caller's thread, where a coroutine would never run."""
    if isinstance(outcome, Coroutine):
        outcome.close()
        raise invalid(field, "an async handler needs `AsyncClaude`")


def deliver_on_thread(batches: Calls, whose: str) -> None:
    def deliver() -> None:
        with contextlib.suppress(AbortError):
            for calls in batches:
                for call in calls:
                    with logging_failure(f"A handler of {whose}"):
                        refuse_coroutine("handler", call())

    threading.Thread(target=deliver, name="towline-handlers", daemon=True).start()


def deliver_in_task(batches: Calls, whose: str) -> asyncio.Task[None]:
    import asyncio

    async def deliver() -> None:
        with contextlib.suppress(AbortError):
            async for calls in batches:
                for call in calls:
                    with logging_failure(f"A handler of {whose}"):
                        await finish_call(call())

    task = asyncio.get_running_loop().create_task(deliver())
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
    return task

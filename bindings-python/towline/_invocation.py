"""Runs one call of one of the user's functions, on the right thread or loop, and answers the core."""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, Protocol

from ._context import CallContext, ToolError, running
from ._generated import TowlineError
from ._log import logger

if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable

    from ._channel import Channel
    from ._crew import Crew


class Callback:
    """One of the user's functions, with how its input and its answer cross."""

    def __init__(
        self,
        start: Callable[[Any, Any], Any],
        *,
        finish: Callable[[Any], Any] | None = None,
        may_block: bool = False,
        logged_as: str | None = None,
        context_type: type[CallContext] = CallContext,
    ) -> None:
        self.start = start
        self.finish = finish
        self.may_block = may_block
        # The name in the log, for a function whose failure does not fail the turn.
        self.logged_as = logged_as
        self.context_type = context_type


class CallSite:
    """Where a call was made. The callbacks that serve it see these context variables, and run on this loop."""

    def __init__(self, variables: contextvars.Context, loop: asyncio.AbstractEventLoop | None) -> None:
        self.variables = variables
        self.loop = loop


# For work that serves no call, such as starting a spare.
NO_CALL_SITE = CallSite(contextvars.Context(), None)


class Owner(Protocol):
    """What holds the functions and the contexts of a call, by their numbers."""

    callbacks: dict[int, Callback]
    call_sites: dict[int, CallSite]

    def loop(self, call_site: CallSite) -> asyncio.AbstractEventLoop | None:
        """Where a callback runs."""

    def remember(self, request: int, exception: BaseException) -> None:
        """Keeps an exception for the error that will name it as its cause."""


class Invocation:
    def __init__(
        self,
        host: Channel,
        call: dict[str, Any],
        callback: Callback,
        call_site: CallSite,
        owner: Owner,
        ended: Callable[[], object],
    ) -> None:
        self._host = host
        self._input = call.get("input")
        self._callback = callback
        self._owner = owner
        self._ended = ended
        self._context = callback.context_type(host, call)
        self._variables = call_site.variables.copy()
        self._loop = owner.loop(call_site)
        self._task: asyncio.Task[Any] | None = None

    def begin(self, crew: Crew) -> None:
        variables = self._variables
        variables.run(running.set, self._context)
        try:
            if self._loop and not self._callback.may_block:
                self._loop.call_soon_threadsafe(self._run, context=variables)
            else:
                crew.run(lambda: variables.run(self._run))
        except RuntimeError as problem:  # The loop has just closed, or no thread can start.
            self._fail(problem)

    def cancel(self) -> None:
        self._context.cancellation.set()
        if task := self._task:
            with contextlib.suppress(RuntimeError):  # Its loop has closed.
                task.get_loop().call_soon_threadsafe(task.cancel)

    def _run(self) -> None:
        try:
            answer = self._callback.start(self._input, self._context)
            if not isinstance(answer, Awaitable):
                self._succeed(answer)
            elif self._loop and not self._callback.may_block:
                self._start_task(answer)
            elif self._loop:
                self._loop.call_soon_threadsafe(self._start_task, answer)
            else:
                import asyncio

                asyncio.run(self._run_alone(answer))
        except BaseException as problem:
            self._fail(problem)
            if isinstance(problem, KeyboardInterrupt | SystemExit):
                raise

    async def _run_alone(self, answer: Awaitable[Any]) -> None:
        import asyncio

        await asyncio.wait([self._start_task(answer)])

    def _start_task(self, answer: Awaitable[Any]) -> asyncio.Task[Any]:
        import asyncio

        task = self._task = asyncio.ensure_future(answer)
        task.add_done_callback(self._settle)
        if self._context.cancelled:
            task.cancel()
        return task

    def _settle(self, task: asyncio.Task[Any]) -> None:
        self._task = None
        try:
            self._succeed(task.result())
        except BaseException as problem:
            self._fail(problem)

    def _succeed(self, answer: Any) -> None:
        finish = self._callback.finish
        self._host.call("respond", request=self._context._request, value=finish(answer) if finish else answer)
        self._end()

    def _fail(self, problem: BaseException) -> None:
        request = self._context._request
        logged_as = self._callback.logged_as
        for_model = isinstance(problem, ToolError)
        if not for_model and not self._context.cancelled:
            self._owner.remember(request, problem)
        # Cancellation is how an async tool is meant to end early.
        if logged_as and not for_model and isinstance(problem, Exception):
            logger().error("%s failed", logged_as, exc_info=problem)
        with contextlib.suppress(TowlineError):  # The client has gone.
            self._host.call("respond", request=request, error=_describe(problem), forModel=for_model)
        self._end()

    def _end(self) -> None:
        # Work that the callback left running is no longer waited for by its conversation.
        self._context._conversation = None
        self._ended()


def _describe(problem: BaseException) -> str:
    import traceback

    text = (
        str(problem) if isinstance(problem, ToolError) else "".join(traceback.format_exception_only(problem))
    )
    return text.strip().encode(errors="replace").decode()

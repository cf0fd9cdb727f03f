"""A prompt that repeats."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, overload

from ._dual import Answer, Async, Blocking, Handle, dual, nothing
from ._feed import Reader
from ._generated import Tick
from ._handlers import deliver_in_task, deliver_on_thread
from ._record import Structured
from ._wire import invalid

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable, Iterator

    from typing_extensions import Self

    from ._feed import Feed
    from ._generated import QueryResult, TowlineError
    from ._handlers import Calls


class _Job(Handle, Generic[Structured]):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._handlers: list[tuple[str, Callable[[Any], object]]] = []

    @overload
    def on(self, kind: Literal["result"], handler: Callable[[QueryResult[Structured]], object]) -> Self: ...
    @overload
    def on(self, kind: Literal["error"], handler: Callable[[TowlineError], object]) -> Self: ...
    @overload
    def on(self, kind: Literal["tick"], handler: Callable[[Tick[Structured]], object]) -> Self: ...
    def on(self, kind: str, handler: Callable[[Any], object]) -> Self:
        """Calls `handler` in the background. From then on the job runs until it or its client is stopped."""
        if kind not in ("result", "error", "tick"):
            raise invalid("kind", f"expected 'result', 'error' or 'tick', not {kind!r}")
        self._handlers.append((kind, handler))
        if len(self._handlers) == 1:
            self._deliver_in_background()
        return self

    @dual
    def stop(self) -> Answer[None]:
        """Ends the job and any run of it, and returns when the process has exited."""
        return nothing(self._feed.open("close"))

    def _deliver_in_background(self) -> None:
        raise NotImplementedError

    def _tick(self, data: Any) -> Tick:
        assert self._feed.scope
        return self._feed.scope.complete(Tick._decode(data))

    def _own_ticks(self) -> Reader[Tick]:
        if self._handlers:
            raise invalid("job", "its ticks go to the handlers given to `on`; use `on('tick', ...)`")
        return Reader(self._feed, self._tick)

    def _calls(self) -> Calls:
        def calls(data: Any) -> list[Callable[[], object]]:
            tick = self._tick(data)
            values = {"tick": tick, "result": tick.result, "error": tick.error}
            return [partial(run, values[kind]) for kind, run in self._handlers if values[kind] is not None]

        return Reader(self._feed, calls)


class ScheduledJob(_Job[Structured], Blocking):
    """Iterate its ticks, or give `on` a handler. Dropping a job that has no handler stops it."""

    def __iter__(self) -> Iterator[Tick[Structured]]:
        return self._own_ticks()

    def _deliver_in_background(self) -> None:
        deliver_on_thread(self._calls(), "a scheduled job")


class AsyncScheduledJob(_Job[Structured], Async):
    """Iterate its ticks, or give `on` a handler. Dropping a job that has no handler stops it."""

    def __aiter__(self) -> AsyncIterator[Tick[Structured]]:
        return self._own_ticks()

    def _deliver_in_background(self) -> None:
        task = deliver_in_task(self._calls(), "a scheduled job")
        # If the loop is ending, nobody would see the answers that the job goes on paying for.
        task.add_done_callback(lambda _: self._feed.stop("release"))

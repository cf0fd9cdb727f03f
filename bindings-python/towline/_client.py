"""The two clients."""

from __future__ import annotations

from collections.abc import AsyncIterable
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _generated as types
from ._batch import AsyncBatch, Batch, in_order, start_async_stream, start_batch, start_stream
from ._call import open_client, start
from ._chat import AsyncChatHandle, ChatHandle
from ._commands import AsyncCommands, Commands
from ._dual import Answer, Handle, dual, nothing
from ._handlers import finish_call, refuse_coroutine
from ._schedule import AsyncScheduledJob, ScheduledJob
from ._session import AsyncPrompts, AsyncSession, Prompts, Session, with_schema
from ._wire import milliseconds

if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Iterable, Mapping
    from datetime import timedelta

    from typing_extensions import Unpack

    from ._generated import AgentProcOptions, BatchOutcome, QueryResult, SubcommandOptions
    from ._job import Job
    from ._options import Options, OptionsWithoutSchema
    from ._record import Structured


class _Client(Handle):
    @dual
    def warm(self, **options: Unpack[Options]) -> Answer[None]:
        """Starts a spare process, so that the next prompt with these options does not wait for one."""
        return nothing(start(self._feed, "warm", options))

    @dual
    def agentproc(self, **options: Unpack[AgentProcOptions]) -> Answer[int]:
        """Answers one AgentProc turn on standard input and output, and returns the exit code for it."""
        return Answer(start(self._feed, "agentproc", {}, agent=options), int)

    def budget(self) -> types.BudgetStatus:
        """What the client has spent, against its `budget`."""
        return types.BudgetStatus._decode(self._feed.call("budget"))


class Claude(Prompts, _Client):
    """Runs Claude Code, with these options as the defaults. It is safe to share among threads."""

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__(open_client(options, is_async=False))

    def session(
        self,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> Session[Structured]:
        """A conversation of several turns: a new one, or with `resume` a stored one."""
        return Session(start(self._feed, "session", with_schema(options, schema)))

    def chat(
        self,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> ChatHandle[Structured]:
        """A conversation as a live duplex, in which approvals and questions arrive as events."""
        return ChatHandle(start(self._feed, "chat", with_schema(options, schema)))

    def commands(self, **options: Unpack[SubcommandOptions]) -> Commands:
        """The CLI's subcommands, run with this client's executable, directory and environment."""
        return Commands(self._feed, options)

    @overload
    def parallel(
        self,
        jobs: Iterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: Literal[False] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[BatchOutcome[Structured]], object] | None = None,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> list[QueryResult[Structured]]: ...
    @overload
    def parallel(
        self,
        jobs: Iterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: Literal[True],
        checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[BatchOutcome[Structured]], object] | None = None,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> list[BatchOutcome[Structured]]: ...
    def parallel(
        self,
        jobs: Iterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: bool | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[BatchOutcome], object] | None = None,
        schema: type[Any] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> list[Any]:
        """Runs each prompt as a fresh conversation, and gives the results in input order.

        The first failure cancels the rest and raises, with the results so far in its `results`.
        With `settle`, every prompt runs and gives a `BatchOutcome`.
        With `checkpoint`, that file keeps each result, and a rerun does only what is missing.
        """
        settings = {"concurrency": concurrency, "settle": settle, "checkpoint": checkpoint}
        feed = start_batch(self._feed, jobs, settings, with_schema(options, schema), bool(on_progress))
        with Batch(feed) as batch:
            for outcome in batch:
                if on_progress:
                    refuse_coroutine("on_progress", on_progress(outcome))
        return in_order(feed, settle)

    def parallel_stream(
        self,
        jobs: Iterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: bool | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> Batch[Structured]:
        """Like `parallel`, but gives each outcome as it comes and keeps none. An iterator is read as needed."""
        settings = {"concurrency": concurrency, "settle": settle, "checkpoint": checkpoint}
        return Batch(*start_stream(self._feed, jobs, settings, with_schema(options, schema)))

    def loop(
        self,
        interval: str | float | timedelta,
        prompt: str,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> ScheduledJob[Structured]:
        """Repeats a prompt, each time as a fresh conversation. `interval` is seconds, or text such as `"5m"`."""
        return ScheduledJob(
            start(
                self._feed,
                "loop",
                with_schema(options, schema),
                interval=milliseconds(interval),
                prompt=prompt,
            )
        )


class AsyncClaude(AsyncPrompts, _Client):
    """`Claude` for asyncio. It is safe to share among tasks, and it outlasts any one event loop."""

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__(open_client(options, is_async=True))

    def session(
        self,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncSession[Structured]:
        """A conversation of several turns: a new one, or with `resume` a stored one."""
        return AsyncSession(start(self._feed, "session", with_schema(options, schema)))

    def chat(
        self,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncChatHandle[Structured]:
        """A conversation as a live duplex, in which approvals and questions arrive as events."""
        return AsyncChatHandle(start(self._feed, "chat", with_schema(options, schema)))

    def commands(self, **options: Unpack[SubcommandOptions]) -> AsyncCommands:
        """The CLI's subcommands, run with this client's executable, directory and environment."""
        return AsyncCommands(self._feed, options)

    @overload
    async def parallel(
        self,
        jobs: Iterable[str | Job] | AsyncIterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: Literal[False] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[BatchOutcome[Structured]], object] | None = None,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> list[QueryResult[Structured]]: ...
    @overload
    async def parallel(
        self,
        jobs: Iterable[str | Job] | AsyncIterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: Literal[True],
        checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[BatchOutcome[Structured]], object] | None = None,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> list[BatchOutcome[Structured]]: ...
    async def parallel(
        self,
        jobs: Iterable[str | Job] | AsyncIterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: bool | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        on_progress: Callable[[BatchOutcome], object] | None = None,
        schema: type[Any] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> list[Any]:
        """Runs each prompt as a fresh conversation, and gives the results in input order.

        The first failure cancels the rest and raises, with the results so far in its `results`.
        With `settle`, every prompt runs and gives a `BatchOutcome`.
        With `checkpoint`, that file keeps each result, and a rerun does only what is missing.
        """
        if isinstance(jobs, AsyncIterable):
            jobs = [job async for job in jobs]
        settings = {"concurrency": concurrency, "settle": settle, "checkpoint": checkpoint}
        feed = start_batch(self._feed, jobs, settings, with_schema(options, schema), bool(on_progress))
        async with AsyncBatch(feed) as batch:
            async for outcome in batch:
                if on_progress:
                    await finish_call(on_progress(outcome))
        return in_order(feed, settle)

    def parallel_stream(
        self,
        jobs: Iterable[str | Job] | AsyncIterable[str | Job],
        *,
        concurrency: int | None = None,
        settle: bool | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncBatch[Structured]:
        """Like `parallel`, but gives each outcome as it comes and keeps none. An iterator is read as needed."""
        settings = {"concurrency": concurrency, "settle": settle, "checkpoint": checkpoint}
        return AsyncBatch(*start_async_stream(self._feed, jobs, settings, with_schema(options, schema)))

    def loop(
        self,
        interval: str | float | timedelta,
        prompt: str,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncScheduledJob[Structured]:
        """Repeats a prompt, each time as a fresh conversation. `interval` is seconds, or text such as `"5m"`."""
        return AsyncScheduledJob(
            start(
                self._feed,
                "loop",
                with_schema(options, schema),
                interval=milliseconds(interval),
                prompt=prompt,
            )
        )

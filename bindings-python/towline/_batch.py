"""Many prompts at once."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Generic

from ._call import start
from ._dual import Async, Blocking, Handle
from ._feed import Reader
from ._generated import BatchOutcome, TowlineError
from ._job_source import AsyncIteratorSource, IteratorSource, JobSource
from ._record import Structured
from ._wire import as_list

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Iterator, Mapping

    from ._feed import Feed
    from ._job import Job


def start_batch(
    client: Feed,
    jobs: Iterable[str | Job],
    batch: Mapping[str, Any],
    options: Mapping[str, Any],
    progress: bool,
) -> Feed:
    return start(client, "parallel", options, jobs=as_list("jobs", jobs), batch=batch, progress=progress)


def start_stream(
    client: Feed, jobs: Iterable[str | Job], batch: Mapping[str, Any], options: Mapping[str, Any]
) -> tuple[Feed, JobSource]:
    """A collection is in memory already, so all of it is checked before anything is spent."""
    if isinstance(jobs, Collection) or not isinstance(jobs, Iterable):
        return start(client, "parallelStream", options, jobs=as_list("jobs", jobs), batch=batch), JobSource()
    iterator = iter(jobs)
    feed = start(client, "parallelStream", options, batch=batch)
    return feed, IteratorSource(feed, iterator)


def start_async_stream(
    client: Feed,
    jobs: Iterable[str | Job] | AsyncIterable[str | Job],
    batch: Mapping[str, Any],
    options: Mapping[str, Any],
) -> tuple[Feed, JobSource]:
    if not isinstance(jobs, AsyncIterable):
        return start_stream(client, jobs, batch, options)
    iterator = aiter(jobs)
    feed = start(client, "parallelStream", options, batch=batch)
    return feed, AsyncIteratorSource(feed, iterator)


def _outcome(feed: Feed, data: Any) -> BatchOutcome:
    assert feed.scope
    return feed.scope.complete(BatchOutcome._decode(data))


def in_order(feed: Feed, settle: bool | None) -> list[Any]:
    """What `parallel` returns, once its feed has ended."""
    ended = [_outcome(feed, data) for data in feed.outcome()]
    return ended if settle else [outcome.result for outcome in ended]


class _Outcomes(Reader[BatchOutcome]):
    """Reading an outcome lets the source take another job."""

    def __init__(self, feed: Feed, source: JobSource) -> None:
        def decode(data: Any) -> BatchOutcome:
            source.note_outcome()
            outcome = _outcome(feed, data)
            if feed.scope and source.is_streamed:
                feed.scope.job_parsers.pop(outcome.index, None)
            return outcome

        super().__init__(feed, decode, leave="cancel")
        self._source = source

    def __next__(self) -> BatchOutcome:
        self._fill()
        try:
            return super().__next__()
        except StopIteration:
            if not self._source.failure:
                raise
        raise self._source.failure

    async def __anext__(self) -> BatchOutcome:
        self._fill()
        try:
            return await super().__anext__()
        except StopAsyncIteration:
            if not self._source.failure:
                raise
        raise self._source.failure

    def _fill(self) -> None:
        try:
            self._source.fill()
        except BaseException:
            self._depart()
            raise

    def _depart(self) -> None:
        super()._depart()
        self._source.close()

    __del__ = _depart


class _Batch(Handle):
    def __init__(self, feed: Feed, source: JobSource | None = None) -> None:
        super().__init__(feed)
        self._source = source or JobSource()

    def _cancel(self) -> None:
        self._feed.stop("cancel")
        self._source.close()


class Batch(_Batch, Blocking, Generic[Structured]):
    """Outcomes as they come. Leaving a loop over it early cancels the rest."""

    def __iter__(self) -> Iterator[BatchOutcome[Structured]]:
        return _Outcomes(self._feed, self._source)

    def _exit(self) -> None:
        self._cancel()
        with contextlib.suppress(TowlineError):
            self._feed.value()


class AsyncBatch(_Batch, Async, Generic[Structured]):
    """Outcomes as they come. Leaving a loop over it early cancels the rest."""

    def __aiter__(self) -> AsyncIterator[BatchOutcome[Structured]]:
        return _Outcomes(self._feed, self._source)

    async def _exit(self) -> None:
        self._cancel()
        with contextlib.suppress(TowlineError):
            await self._feed.value_async()

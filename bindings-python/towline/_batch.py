"""Many prompts at once."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

from ._call import start
from ._dual import Async, Blocking
from ._feed import Reader
from ._generated import BatchOutcome, TowlineError
from ._wire import as_list

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Iterable, Iterator, Mapping

    from ._feed import Feed
    from ._job import Job


def start_batch(
    client: Feed,
    method: str,
    jobs: Iterable[str | Job],
    concurrency: int | None,
    settle: bool | None,
    options: Mapping[str, Any],
    **params: Any,
) -> Feed:
    batch = {"concurrency": concurrency, "settle": settle}
    return start(client, method, options, jobs=as_list("jobs", jobs), batch=batch, **params)


def _outcome(feed: Feed, data: Any) -> BatchOutcome:
    assert feed.scope
    return feed.scope.complete(BatchOutcome._decode(data))


def outcomes(feed: Feed) -> Reader[BatchOutcome]:
    return Reader(feed, lambda data: _outcome(feed, data), leave="cancel")


def in_order(feed: Feed, settle: bool | None) -> list[Any]:
    """What `parallel` returns, once its feed has ended."""
    ended = [_outcome(feed, data) for data in feed.outcome()]
    return ended if settle else [outcome.result for outcome in ended]


class Batch(Blocking):
    """Outcomes as they come. Leaving a loop over it early cancels the rest."""

    def __iter__(self) -> Iterator[BatchOutcome]:
        return outcomes(self._feed)

    def _exit(self) -> None:
        self._feed.stop("cancel")
        with contextlib.suppress(TowlineError):
            self._feed.value()


class AsyncBatch(Async):
    """Outcomes as they come. Leaving a loop over it early cancels the rest."""

    def __aiter__(self) -> AsyncIterator[BatchOutcome]:
        return outcomes(self._feed)

    async def _exit(self) -> None:
        self._feed.stop("cancel")
        with contextlib.suppress(TowlineError):
            await self._feed.value_async()

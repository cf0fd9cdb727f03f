"""The activity that runs one turn, and keeps Temporal informed meanwhile."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any

from temporalio import activity
from temporalio.exceptions import CancelledError

from .._client import AsyncClaude
from .._wire import invalid
from ._attempt import Attempt, Worker, refuse_options
from ._data import ACTIVITY, Turn, TurnResult
from ._failures import TOOLS, Failure
from ._heartbeat import Heartbeat, Verdict
from ._store import PatientStore

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from .._options import Options
    from ._attempt import OptionsFor

_HEARTBEAT_SECONDS = 2.0


class TurnActivity:
    """Runs turns for a Temporal worker: pass `run` among its `activities`.

    The options are those of `AsyncClaude`, and stay on the worker. Every worker needs the same `session_store`.
    `options_for` gets each `Turn`, with its `session_id` filled in, and gives more options for that conversation.
    """

    def __init__(self, *, options_for: OptionsFor | None = None, **options: Unpack[Options]) -> None:
        if (given := options.get("session_store")) is None:
            raise invalid("session_store", "is required, so that another worker can take over")
        refuse_options(options)
        store = options["session_store"] = PatientStore(given)
        self._worker = Worker(AsyncClaude(**options), options, options_for, store)

    @activity.defn(name=ACTIVITY)
    async def run(self, turn: Turn) -> TurnResult:
        """Runs the turn, unless an earlier attempt has. Cancelling the activity interrupts it."""
        heartbeat = Heartbeat()
        attempt = Attempt(self._worker, turn, heartbeat)
        work = asyncio.ensure_future(attempt.run())
        watching = asyncio.ensure_future(_watch(heartbeat, attempt))
        try:
            cancellation = await _wait_for(work, attempt)
        finally:
            watching.cancel()
        if not cancellation:
            # The SDK drops a result that it cannot deliver within seconds.
            await _wait_for(asyncio.ensure_future(heartbeat.ask()), attempt, can_be_left=True)

        ending = work.result()
        is_interrupted = ending is None or (isinstance(ending, TurnResult) and ending.interrupted)
        if attempt.is_cancelled and is_interrupted and not (ending and turn.result_on_cancel):
            facts = {TOOLS: attempt.tools_may_have_run}
            await heartbeat.report_cancellation(facts)
            raise cancellation or CancelledError("The turn was cancelled", facts)
        if ending is None:
            ending = Failure("AbortError", "The attempt was stopped", is_retryable=True)
        if isinstance(ending, Failure):
            raise ending.to_error(tools_may_have_run=attempt.tools_may_have_run)
        return ending

    async def close(self) -> None:
        """Ends the CLI processes."""
        await self._worker.claude.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _interval() -> float:
    limit = activity.info().heartbeat_timeout
    return min(limit.total_seconds() / 3, _HEARTBEAT_SECONDS) if limit else _HEARTBEAT_SECONDS


async def _watch(heartbeat: Heartbeat, attempt: Attempt) -> None:
    while True:
        await asyncio.sleep(_interval())
        attempt.obey(await heartbeat.ask())


async def _wait_for(
    work: asyncio.Future[Any], attempt: Attempt, *, can_be_left: bool = False
) -> asyncio.CancelledError | None:
    """Gives the SDK's cancellation if one came meanwhile."""
    cancellation = None
    while not work.done():
        # The SDK has a timer of its own, which only these reset.
        activity.heartbeat()
        try:
            await asyncio.wait([work], timeout=_interval())
        except asyncio.CancelledError as cancelled:
            cancellation = cancelled
            if can_be_left:
                work.cancel()
                break
            details = activity.cancellation_details()
            attempt.obey(Verdict.CANCELLED if details and details.cancel_requested else Verdict.DROPPED)
    return cancellation

"""The workflow for a batch of turns."""

import asyncio
from dataclasses import fields, replace
from typing import Any, get_type_hints

from temporalio import workflow
from temporalio.converter import value_to_type
from temporalio.exceptions import ActivityError, ApplicationError

from ._data import Batch, Outcome, Policy, Turn
from ._failures import refusal, tools_may_have_run
from ._turn import check_policy, execute_turn, require

# A turn adds about six events to a history, and Temporal warns at 10,240.
_MOST_TURNS = 1000
# Temporal refuses a payload of 2 MB, and a batch's outcomes are one.
_BATCH_BYTES = 1_900_000
_OUTCOME_BYTES = 500
_MESSAGE_LENGTH = 300
_TURN_TYPES = get_type_hints(Turn)
_NOT_BEGUN = Outcome(
    error="CancelledError",
    message="The batch was cancelled before this turn. No tool has run.",
    tools_may_have_run=False,
)


# An input that cannot be decoded fails the workflow. By default Temporal would try it again for ever.
@workflow.defn(name="towline.batch", failure_exception_types=[TypeError, ValueError])
class BatchWorkflow:
    """Runs up to 1,000 turns, a few at a time, and gives an outcome for each in input order.

    If it is cancelled, it interrupts its turns and still gives the outcomes.
    """

    @workflow.run
    async def run(self, batch: Batch) -> list[Outcome]:
        require(batch.concurrency > 0, "concurrency", "must be more than 0")
        require(len(batch.turns) <= _MOST_TURNS, "turns", f"a batch holds {_MOST_TURNS}; start several")
        check_policy(batch.policy)
        outcomes = [_NOT_BEGUN] * len(batch.turns)
        waiting = []
        for index, given in enumerate(batch.turns):
            try:
                waiting.append((index, _read_turn(given)))
            except ApplicationError as error:
                outcomes[index] = _failed(error)
        repeats = _take_repeats(waiting)
        resumed = [turn.resume for _, turn in waiting if turn.resume]
        require(len(resumed) == len(set(resumed)), "turns", "two of them resume the same conversation")
        share = _BATCH_BYTES // max(len(batch.turns), 1) - _OUTCOME_BYTES

        async def work() -> None:
            while waiting:
                index, turn = waiting.pop(0)
                outcomes[index] = await _settle(
                    replace(turn, inline_bytes=min(turn.inline_bytes, share)), batch.policy
                )

        lanes = [asyncio.create_task(work()) for _ in waiting[: batch.concurrency]]
        try:
            await asyncio.shield(asyncio.gather(*lanes))
        except asyncio.CancelledError:
            # A turn that ends before it hears of the cancellation would let its lane go on.
            waiting.clear()
            for lane in lanes:
                lane.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)
        for index, first in repeats.items():
            outcomes[index] = outcomes[first]
        return outcomes


def _take_repeats(waiting: list[tuple[int, Turn]]) -> dict[int, int]:
    """Removes the turns that share their `id` and prompt with an earlier one. Gives that one's index for each."""
    firsts: dict[tuple[str, str, str | None], int] = {}
    repeats = {}
    for index, turn in waiting:
        if turn.id and (first := firsts.setdefault((turn.id, turn.prompt, turn.input), index)) != index:
            repeats[index] = first
    waiting[:] = [(index, turn) for index, turn in waiting if index not in repeats]
    return repeats


def _read_turn(given: Any) -> Turn:
    require(isinstance(given, dict), "turns", "each must be a `Turn`")
    require("prompt" in given, "prompt", "is required")
    values = {}
    for name, value in given.items():
        require(name in {field.name for field in fields(Turn)}, "turns", f"a `Turn` has no field {name!a}")
        try:
            values[name] = value_to_type(_TURN_TYPES[name], value)
        except (TypeError, ValueError):
            raise refusal(name, f"cannot be of the type {type(value).__name__}") from None
    return Turn(**values)


async def _settle(turn: Turn, policy: Policy) -> Outcome:
    try:
        return Outcome(result=await execute_turn(turn, policy))
    except ActivityError as error:
        return _failed(error.cause or error)


def _failed(error: BaseException) -> Outcome:
    kind = error.type if isinstance(error, ApplicationError) else None
    return Outcome(
        error=kind or type(error).__name__,
        message=getattr(error, "message", "")[:_MESSAGE_LENGTH],
        tools_may_have_run=tools_may_have_run(error),
    )

"""The workflow for a long conversation.

Temporal allows a workflow 10 updates in flight. So `submit` returns at once, and only the callers whose turns are
running wait in `result`. The others are told their place in the queue, and ask again.
"""

import asyncio
import uuid
from dataclasses import dataclass, replace
from typing import Any

from google.protobuf.json_format import MessageToJson
from temporalio import workflow
from temporalio.api.failure.v1 import Failure
from temporalio.converter import DataConverter
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError, FailureError

from ._data import Conversation, Ending, Turn, TurnResult, Waiting
from ._failures import TOOLS, facts_of
from ._turn import check_policy, execute_turn, require

CONTINUING = "ContinuingAsNew"
QUEUED = "Queued"


@dataclass
class _Entry:
    turn: Turn
    result: TurnResult | None = None
    error: FailureError | None = None

    @property
    def has_ended(self) -> bool:
        return bool(self.result or self.error)


# An input that cannot be decoded fails the workflow. By default Temporal would try it again for ever.
@workflow.defn(name="towline.conversation", failure_exception_types=[TypeError, ValueError])
class ConversationWorkflow:
    """One conversation, for as long as it lasts. `towline.temporal.ask` sends it a prompt, and prompts queue."""

    @workflow.init
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._own_id = str(uuid.uuid5(uuid.NAMESPACE_OID, workflow.info().first_execution_run_id))
        self._session_id = conversation.session_id or self._own_id
        self._waiting = conversation.waiting
        self._entries: dict[str, _Entry] = {}
        self._queue: list[_Entry] = []
        self._running: asyncio.Task[TurnResult] | None = None
        self._current: _Entry | None = None
        self._is_ended = False
        self._is_cancelled = False

    @workflow.run
    async def run(self, conversation: Conversation) -> str | None:
        """Gives the session's id after `end`."""
        require(conversation.turns_per_run > 0, "turns_per_run", "must be more than 0")
        check_policy(conversation.policy)
        turns = asyncio.create_task(self._run_turns())
        try:
            await asyncio.shield(turns)
        except asyncio.CancelledError:
            self._is_ended = self._is_cancelled = True
            self.interrupt()
            await turns
            raise
        if not self._is_ended:
            workflow.continue_as_new(
                replace(conversation, session_id=self._session_id, waiting=self._waiting)
            )
        return self._session_id

    async def _run_turns(self) -> None:
        while True:
            await workflow.wait_condition(lambda: self._next() is not None or self._is_over())
            if (entry := self._next()) is None:
                return
            self._current = entry
            await self._run_turn(entry)
            self._current = None
            if entry.has_ended:
                self._queue = [other for other in self._queue if other is not entry]

    def _next(self) -> _Entry | None:
        """Answers go first, and prompts wait while a request is open."""
        answers = [entry for entry in self._queue if entry.turn.answer]
        may_prompt = self._waiting is None or self._is_cancelled
        return next(iter(answers or (self._queue if may_prompt else [])), None)

    def _is_over(self) -> bool:
        return (self._is_ended or self._is_full()) and not self._queue and workflow.all_handlers_finished()

    def _is_full(self) -> bool:
        is_suggested = bool(self._entries) and workflow.info().is_continue_as_new_suggested()
        return is_suggested or len(self._entries) >= self._conversation.turns_per_run

    async def _run_turn(self, entry: _Entry) -> None:
        if self._is_cancelled:
            entry.error = CancelledError("The conversation was cancelled. No tool has run.", {TOOLS: False})
            return
        turn = self._complete(entry.turn)
        self._running = asyncio.create_task(execute_turn(turn, self._conversation.policy))
        try:
            entry.result = await self._running
        except asyncio.CancelledError:
            entry.error = CancelledError("The turn was interrupted. No tool has run.", {TOOLS: False})
        except ActivityError as error:
            requests = facts_of(error).get("pending")
            if requests is not None:
                self._wait_for(requests, turn if turn.answer else Turn(""))
            # A prompt that met a request which this workflow had not heard of stays in the queue.
            if turn.answer or not requests:
                entry.error = error
        else:
            self._session_id = entry.result.session_id or self._session_id
            self._wait_for(entry.result.pending, turn)

    def _complete(self, turn: Turn) -> Turn:
        if turn.answer and self._waiting:
            turn = replace(self._waiting.turn, answer=turn.answer, id=turn.id)
        is_own = self._session_id == self._own_id
        return replace(
            turn,
            resume=None if is_own else self._session_id,
            session_id=self._session_id if is_own else None,
            context=self._conversation.context,
            result_on_cancel=True,
        )

    def _wait_for(self, requests: list[dict[str, Any]], turn: Turn) -> None:
        self._waiting = Waiting(replace(turn, prompt="", input=None), requests) if requests else None

    @workflow.update
    def submit(self, turn: Turn) -> str:
        """Puts a turn in the queue. `result` takes this update's id. Gives the id of the run that has the turn."""
        self._enqueue(turn)
        return workflow.info().run_id

    @workflow.update
    async def ask(self, turn: Turn) -> TurnResult:
        """Runs a turn after those that came before it. `towline.temporal.ask` has no limit on callers, as this has."""
        return await self._result_of(self._enqueue(turn))

    @submit.validator
    def _admit(self, turn: Turn) -> None:
        for name in ("resume", "session_id", "context"):
            require(getattr(turn, name) is None, name, "is the conversation's, so a turn cannot set it")
        # The prompts in the queue may be waiting for this answer.
        if turn.answer and self._queue and not self._is_cancelled:
            return
        require(not self._is_ended, "prompt", "the conversation has ended")
        if self._is_full():
            # Otherwise steady prompts would keep the queue from ever emptying.
            raise ApplicationError("The workflow is about to continue as new; ask again", type=CONTINUING)

    @ask.validator
    def _admit_and_wait(self, turn: Turn) -> None:
        self._admit(turn)

    def _enqueue(self, turn: Turn) -> _Entry:
        update = workflow.current_update_info()
        assert update
        # Temporal knows a repeated update only within one run.
        name = f"{workflow.info().first_execution_run_id}/{turn.id or update.id}"
        entry = self._entries[update.id] = _Entry(replace(turn, id=name))
        self._queue.append(entry)
        return entry

    @workflow.update
    async def result(self, submission: str) -> TurnResult:
        """Waits for the result of a turn that has begun."""
        return await self._result_of(self._entries[submission])

    @result.validator
    def _check_has_begun(self, submission: str) -> None:
        entry = self._entries.get(submission)
        require(entry is not None, "submission", "this run has no such turn")
        if entry is not self._current and entry is not self._next():
            for place, other in enumerate(self._queue, 1):
                if other is entry:
                    raise ApplicationError("The turn is in the queue", place, type=QUEUED)

    async def _result_of(self, entry: _Entry) -> TurnResult:
        await workflow.wait_condition(lambda: entry.has_ended)
        if entry.error:
            raise entry.error
        assert entry.result
        return entry.result

    @workflow.query
    def ending(self, submission: str) -> Ending:
        """How a turn ended, for a caller who finds that the run has closed. It is empty if the turn has not."""
        entry = self._entries[submission]
        if entry.error is None:
            return Ending(result=entry.result)
        failure = Failure()
        converter = DataConverter.default
        converter.failure_converter.to_failure(entry.error, converter.payload_converter, failure)
        return Ending(failure=MessageToJson(failure))

    @workflow.query
    def pending(self) -> list[dict[str, Any]]:
        """The approvals, questions and plans that wait for `towline.temporal.resolve`."""
        return self._waiting.requests if self._waiting else []

    @workflow.query
    def session_id(self) -> str | None:
        """The conversation's id in the session store, which is known before its first turn."""
        return self._session_id

    @workflow.signal
    def interrupt(self) -> None:
        """Interrupts the running turn, if there is one."""
        if self._running:
            self._running.cancel()

    @workflow.signal
    def end(self) -> None:
        """Completes the workflow once the prompts that it has accepted are answered."""
        self._is_ended = True

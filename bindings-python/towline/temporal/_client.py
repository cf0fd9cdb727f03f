"""For the code that starts workflows and reads their results."""

from __future__ import annotations

import asyncio
import json
import uuid
import weakref
from typing import TYPE_CHECKING, Any, TypeVar

from google.protobuf.json_format import Parse
from temporalio.api.failure.v1 import Failure
from temporalio.client import WorkflowUpdateFailedError, WorkflowUpdateRPCTimeoutOrCancelledError
from temporalio.converter import DataConverter
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from .._generated import Allow, Deny, HistoryError, decode_pending_request
from .._json import plain
from .._wire import invalid
from ._conversation import CONTINUING, QUEUED, ConversationWorkflow
from ._data import Answer, Turn, TurnResult
from ._store import PatientStore

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Mapping

    from temporalio.client import WorkflowHandle

    from .._generated import PendingRequest
    from .._store_protocol import SessionStore

T = TypeVar("T")

_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 10.0
_PASSING_FAULTS = {
    RPCStatusCode.ABORTED,
    RPCStatusCode.CANCELLED,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.INTERNAL,
    RPCStatusCode.RESOURCE_EXHAUSTED,
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.UNKNOWN,
}
# One lock for each event loop and conversation, so that prompts keep the order of the calls.
_submitting: weakref.WeakValueDictionary[tuple[int, str], asyncio.Lock] = weakref.WeakValueDictionary()


async def ask(conversation: WorkflowHandle[Any, Any], turn: str | Turn) -> TurnResult:
    """Sends a prompt to a `ConversationWorkflow` and waits for the answer, also while Temporal is out of reach."""
    submission = str(uuid.uuid4())
    key = (id(asyncio.get_running_loop()), conversation.id)
    async with _submitting.setdefault(key, asyncio.Lock()):
        run_id = await _submit(conversation, Turn(turn) if isinstance(turn, str) else turn, submission)
    return await _result(conversation, run_id, submission)


async def pending(conversation: WorkflowHandle[Any, Any]) -> list[PendingRequest]:
    """The approvals, questions and plans that a conversation waits for."""
    requests = await _through_outages(lambda: conversation.query(ConversationWorkflow.pending))
    return [decode_pending_request(request) for request in requests]


async def resolve(
    conversation: WorkflowHandle[Any, Any],
    request: PendingRequest | Mapping[str, Any] | str,
    decision: Allow | Deny,
) -> TurnResult:
    """Answers one of a conversation's pending requests, or its `request_id`, and gives the rest of its turn."""
    if not isinstance(decision, Allow | Deny):
        raise invalid("decision", "must be `Allow()` or `Deny(message)`")
    request_id = request if isinstance(request, str) else plain(request)["requestId"]
    submission = str(uuid.uuid4())
    run_id = await _submit(conversation, Turn("", answer=Answer(request_id, plain(decision))), submission)
    return await _result(conversation, run_id, submission)


async def load_result(result: TurnResult, session_store: SessionStore) -> TurnResult:
    """The result with its `text` and `structured`, from the store if they were too large for workflow history."""
    if result.key is None:
        return result
    if (kept := await PatientStore(session_store).read(result.key)) is None:
        raise HistoryError(f"{result.key} is not in the session store", session_id=result.session_id)
    return TurnResult(**json.loads(kept)["result"])


async def _submit(conversation: WorkflowHandle[Any, Any], turn: Turn, submission: str) -> str:
    while True:
        try:
            return await _through_outages(
                lambda: conversation.execute_update(ConversationWorkflow.submit, turn, id=submission)
            )
        except WorkflowUpdateFailedError as error:
            if not _is_of_type(error, CONTINUING):
                raise
        await asyncio.sleep(_PAUSE_SECONDS)


async def _result(conversation: WorkflowHandle[Any, Any], run_id: str, submission: str) -> TurnResult:
    # A handle does not offer its client in any other way.
    run = conversation._client.get_workflow_handle(conversation.id, run_id=run_id)
    while True:
        try:
            return await _through_outages(
                lambda: run.execute_update(ConversationWorkflow.result, submission, id=f"{submission}/result")
            )
        except WorkflowUpdateFailedError as error:
            if not _is_of_type(error, QUEUED):
                raise
            assert isinstance(error.cause, ApplicationError)
            await asyncio.sleep(min(_PAUSE_SECONDS * error.cause.details[0], _LONGEST_PAUSE_SECONDS))
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return await _result_of_closed_run(run, submission)


async def _result_of_closed_run(run: WorkflowHandle[Any, Any], submission: str) -> TurnResult:
    ending = await _through_outages(lambda: run.query(ConversationWorkflow.ending, submission))
    if ending.result:
        return ending.result
    if ending.failure is None:
        message = "The workflow was terminated before the turn ended. A tool may have run."
        raise WorkflowUpdateFailedError(ApplicationError(message, type="AbortError", non_retryable=True))
    converter = DataConverter.default
    failure = Parse(ending.failure, Failure())
    raise WorkflowUpdateFailedError(
        converter.failure_converter.from_failure(failure, converter.payload_converter)
    )


def _is_of_type(error: WorkflowUpdateFailedError, name: str) -> bool:
    return isinstance(error.cause, ApplicationError) and error.cause.type == name


async def _through_outages(call: Callable[[], Awaitable[T]]) -> T:
    """Each call has an id of its own or changes nothing, so it is safe to repeat."""
    while True:
        try:
            return await call()
        except WorkflowUpdateRPCTimeoutOrCancelledError as error:
            # The SDK reports the caller's own cancellation in this way too.
            if isinstance(error.__cause__, asyncio.CancelledError):
                raise error.__cause__ from None
        except RPCError as error:
            if error.status not in _PASSING_FAULTS:
                raise
        await asyncio.sleep(_PAUSE_SECONDS)

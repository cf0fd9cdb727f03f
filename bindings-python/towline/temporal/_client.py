"""For the code that starts workflows and reads their results."""

from __future__ import annotations

import asyncio
import json
import uuid
from typing import TYPE_CHECKING, Any

from temporalio.client import WorkflowUpdateFailedError
from temporalio.exceptions import ApplicationError

from .._generated import HistoryError
from ._data import Turn, TurnResult
from ._ledger import call
from ._workflows import CONTINUING, ConversationWorkflow

if TYPE_CHECKING:
    from temporalio.client import WorkflowHandle

    from .._store_protocol import SessionStore

_PAUSE_SECONDS = 0.25


async def ask(conversation: WorkflowHandle[Any, Any], turn: str | Turn) -> TurnResult:
    """Sends a prompt to a `ConversationWorkflow` and waits for the answer, also while it continues as new."""
    turn, update_id = Turn(turn) if isinstance(turn, str) else turn, str(uuid.uuid4())
    while True:
        try:
            return await conversation.execute_update(ConversationWorkflow.ask, turn, id=update_id)
        except WorkflowUpdateFailedError as error:
            if not (isinstance(error.cause, ApplicationError) and error.cause.type == CONTINUING):
                raise
        await asyncio.sleep(_PAUSE_SECONDS)


async def load_result(result: TurnResult, session_store: SessionStore) -> TurnResult:
    """The result with its `text` and `structured`, from the store if they were too large for workflow history."""
    if result.key is None:
        return result
    if (end := await call(session_store, "read", result.key)) is None:
        raise HistoryError(f"{result.key} is not in the session store", session_id=result.session_id)
    return TurnResult(**json.loads(end)["result"])

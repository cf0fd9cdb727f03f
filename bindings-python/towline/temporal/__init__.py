"""Turns as Temporal activities, with workflows for a batch and for a conversation. It needs the extra `temporal`."""

try:
    from temporalio.worker.workflow_sandbox import SandboxRestrictions
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "towline.temporal needs temporalio: install towline[temporal]", name=missing.name
    ) from missing

from ._activity import TurnActivity
from ._batch import BatchWorkflow
from ._client import ask, load_result, pending, resolve
from ._conversation import ConversationWorkflow
from ._data import Answer, Batch, Conversation, Outcome, Policy, Turn, TurnResult
from ._failures import tools_may_have_run
from ._turn import execute_turn

# The sandbox would otherwise import Towline again for every workflow run, the native module included.
SandboxRestrictions.default.passthrough_modules.add("towline")

__all__ = [
    "Answer",
    "Batch",
    "BatchWorkflow",
    "Conversation",
    "ConversationWorkflow",
    "Outcome",
    "Policy",
    "Turn",
    "TurnActivity",
    "TurnResult",
    "ask",
    "execute_turn",
    "load_result",
    "pending",
    "resolve",
    "tools_may_have_run",
]

"""What goes into workflow history. No field is meant for a secret."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

ACTIVITY = "towline.turn"


@dataclass(frozen=True)
class Answer:
    """A decision on an open request. `towline.temporal.resolve` makes one."""

    request_id: str
    decision: dict[str, Any]
    """An `Allow` or a `Deny`, as JSON."""


@dataclass(frozen=True)
class Turn:
    """One prompt. The options that it sets replace the worker's, and all others live on the worker."""

    prompt: str
    resume: str | None = None
    """The id of the stored conversation to go on with."""
    input: str | None = None
    """Data sent after the prompt."""
    schema: dict[str, Any] | None = None
    """A JSON Schema that the answer must meet."""
    model: str | None = None
    max_turns: int | None = None
    max_budget: float | None = None
    retry_after_tools: bool | None = None
    """Declares that the turn is safe to repeat even though a tool has run in it."""
    id: str | None = None
    """Under one workflow id, turns with the same `id` and prompt run once and share the result."""
    result_on_cancel: bool = False
    """Whether a cancelled activity gives its result, with `interrupted` and the partial text, and does not raise."""
    inline_bytes: int = 256_000
    """An answer that is larger than this, as JSON, stays in the store."""
    session_id: str | None = None
    """In place of `resume`: the UUID of a conversation that is created if it does not exist."""
    context: dict[str, Any] | None = None
    """Your own JSON data, for the worker's `options_for`."""
    answer: Answer | None = None
    """In place of the prompt: answers an open request, and runs the rest of its turn."""


@dataclass(frozen=True)
class TurnResult:
    """The answer to one prompt."""

    text: str | None
    """None if the answer is too large for workflow history, as is `structured`. `load_result` fetches both."""
    session_id: str
    """Empty if the turn was interrupted before a conversation began."""
    structured: Any = None
    cost: float | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    denials: int = 0
    """How many tool calls were not allowed."""
    interrupted: bool = False
    key: str | None = None
    """Where the store has the answer, if it is not here."""
    pending: list[dict[str, Any]] = field(default_factory=list)
    """The requests that the turn waits for, as their `to_dict` gives them."""


@dataclass(frozen=True)
class Policy:
    """Temporal's limits for each turn. Times are in seconds."""

    timeout: float = 3600
    """For one attempt."""
    heartbeat_timeout: float = 60
    """How long a worker may be silent, or Temporal out of reach, before the worker counts as dead."""
    attempts: int = 5


if TYPE_CHECKING:
    BatchTurn = Turn
else:
    # Temporal decodes an argument by its annotations, and one malformed turn would then stop its whole batch.
    BatchTurn = Any


@dataclass(frozen=True)
class Batch:
    """The input of `BatchWorkflow`."""

    turns: list[BatchTurn]
    concurrency: int = 4
    policy: Policy = field(default_factory=Policy)


@dataclass(frozen=True)
class Outcome:
    """How one turn of a batch ended: with a result, or with an error's type and message."""

    result: TurnResult | None = None
    error: str | None = None
    message: str | None = None
    tools_may_have_run: bool | None = None
    """For an error: whether sending the turn again could run a tool twice."""


@dataclass(frozen=True)
class Waiting:
    """A turn that waits for answers."""

    turn: Turn
    """Its options, which the rest of it has too."""
    requests: list[dict[str, Any]]


@dataclass(frozen=True)
class Conversation:
    """The input of `ConversationWorkflow`."""

    session_id: str | None = None
    """A stored conversation to go on with."""
    policy: Policy = field(default_factory=Policy)
    turns_per_run: int = 200
    """The workflow continues as new after this many turns, or sooner if Temporal suggests it."""
    context: dict[str, Any] | None = None
    """Your own JSON data, which each turn brings to the worker's `options_for`."""
    waiting: Waiting | None = None
    """The workflow sets this when it continues as new."""


@dataclass(frozen=True)
class Ending:
    """How a conversation's turn ended, in a form that a query can give."""

    result: TurnResult | None = None
    failure: str | None = None
    """Temporal's `Failure` message, as JSON."""

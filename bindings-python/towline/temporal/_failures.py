"""Errors as Temporal's failures. Only Towline's own words go into history; the rest stays in the worker's log."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from temporalio.exceptions import ApplicationError, CancelledError

from .._generated import LimitError, SessionBusyError, SessionNotFoundError, TowlineError, ValidationError
from ._data import Turn
from ._store import StoreError

TOOLS = "tools_may_have_run"
_FACTS = ("field", "code", "status", "resets_at", "exit_code", "signal", "timeout_ms", "cost")
_OWN_WORDS = (LimitError, SessionBusyError, SessionNotFoundError, StoreError)
_INPUT_FIELDS = {*Turn.__dataclass_fields__, "request_id", "decision"}
# The core does not repeat a turn after these, since it may have run. Its `turn_key` makes that safe here.
_RETRYABLE_CODES = ("store_failed", "not_written", "claimed", "claim_lost")


@dataclass(frozen=True)
class Failure:
    """What history may know of an error."""

    type: str
    message: str
    is_retryable: bool = False
    facts: dict[str, Any] = field(default_factory=dict)

    def to_error(self, *, tools_may_have_run: bool) -> ApplicationError:
        wait = self.facts.get("resets_at", 0) - time.time()
        return ApplicationError(
            f"{self.message.rstrip('.')}. {'A tool may have run' if tools_may_have_run else 'No tool has run'}.",
            {**self.facts, TOOLS: tools_may_have_run},
            type=self.type,
            non_retryable=not self.is_retryable,
            next_retry_delay=timedelta(seconds=wait) if wait > 0 else None,
        )


def facts_of(error: BaseException | None) -> dict[str, Any]:
    """The facts of the first failure in a chain of causes that has any."""
    while error:
        details = error.details if isinstance(error, ApplicationError | CancelledError) else ()
        if details and isinstance(details[0], dict):
            return details[0]
        error = error.__cause__
    return {}


def tools_may_have_run(error: BaseException) -> bool:
    """For what `ask`, `resolve` or `execute_turn` raised: whether sending the turn again could run a tool twice."""
    return bool(facts_of(error).get(TOOLS, True))


def refusal(field: str, problem: str) -> ApplicationError:
    """Bad input, which was refused before anything ran."""
    failure = Failure("ValidationError", f"`{field}`: {problem}", facts={"field": field})
    return failure.to_error(tools_may_have_run=False)


def tools_already_ran(cause: str, facts: dict[str, Any]) -> Failure:
    message = f"An attempt {cause}, and the turn is not repeated. A prompt would be, with `retry_after_tools`"
    return Failure("ToolsAlreadyRanError", message, facts=facts)


def describe(error: BaseException) -> Failure:
    """The CLI, the API, a callback or a store may quote a credential, so their messages are left out."""
    facts = {}
    if isinstance(error, TowlineError):
        facts = {name: value for name in _FACTS if (value := getattr(error, name)) is not None}
    if facts.get("code") == "tools_already_ran":
        return tools_already_ran("did not finish", facts)
    if facts.get("code") == "store_failed":
        error = error.__cause__ if isinstance(error.__cause__, StoreError) else StoreError(StoreError.__doc__)
    is_about_input = isinstance(error, ValidationError) and error.field in _INPUT_FIELDS
    if isinstance(error, _OWN_WORDS) or is_about_input:
        # A second line would say why the turn was not stored either, in the store's own words.
        message = str(error).partition("\n")[0]
    else:
        summary = type(error).__doc__ if isinstance(error, TowlineError) else "The activity failed."
        named = "".join(f" {name}={value}" for name, value in facts.items() if name != "cost")
        message = f"{summary}{named} (the worker's log has more)"
    is_retryable = (
        isinstance(error, StoreError)
        or facts.get("code") in _RETRYABLE_CODES
        or bool(getattr(error, "transient", False))
    )
    return Failure(type(error).__name__, message, is_retryable, facts)

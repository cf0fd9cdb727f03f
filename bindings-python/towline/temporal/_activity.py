"""The activity that runs one turn."""

from __future__ import annotations

import asyncio
import json
import os
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from temporalio import activity

from .._client import AsyncClaude
from .._generated import TowlineError
from .._history import get_session_messages_async
from .._json import plain
from .._wire import invalid
from ._data import ACTIVITY, Turn, TurnResult
from ._failures import Failure, describe, tools_already_ran
from ._ledger import Ledger
from ._secrets import Secrets

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from .._context import CallContext
    from .._generated import PreToolUseInput, QueryResult
    from .._options import Options
    from .._turn import AsyncStreamHandle

_HEARTBEAT_SECONDS = 1.0
# It only hands over a typed answer, so it is safe to repeat.
_ANSWER_TOOL = "StructuredOutput"
_OPTIONS_WITH_SECRETS = ("env", "settings", "managed_settings", "mcp_servers", "agents")
_OPTIONS_OF_TURN = ("resume", "input", "schema", "model", "max_turns", "max_budget")
_REFUSED = {
    "retries": "Temporal repeats a turn; set `Policy.attempts`",
    **dict.fromkeys(
        ("resume", "session_id", "fork", "resume_session_at"), "each `Turn` names its conversation"
    ),
}


class TurnActivity:
    """Runs turns for a Temporal worker: pass `run` among its `activities`.

    The options are those of `AsyncClaude`, and stay on the worker. Every worker needs the same `session_store`.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        if (store := options.get("session_store")) is None:
            raise invalid("session_store", "is required, so that another worker can take over")
        for name, reason in _REFUSED.items():
            if options.get(name):
                raise invalid(name, f"cannot be set on a worker: {reason}")
        self._store = store
        self._options = options
        self._claude = AsyncClaude(**options)

    @activity.defn(name=ACTIVITY)
    async def run(self, turn: Turn) -> TurnResult:
        """Runs the turn, unless an earlier attempt has. Cancelling the activity interrupts it."""
        info = activity.info()
        call = [turn.id] if turn.id else [info.workflow_run_id or info.activity_run_id, info.activity_id]
        ledger = Ledger(self._store, [info.namespace, info.workflow_id, *call, turn.prompt, turn.input])
        attempt = _Attempt(self._claude, self._options, turn, ledger)
        work = asyncio.ensure_future(attempt.run())
        limit = info.heartbeat_timeout.total_seconds() / 3 if info.heartbeat_timeout else _HEARTBEAT_SECONDS
        cancellation = None
        while not work.done():
            activity.heartbeat()
            try:
                await asyncio.wait([work], timeout=min(limit, _HEARTBEAT_SECONDS))
            except asyncio.CancelledError as cancelled:
                cancellation = cancelled
                details = activity.cancellation_details()
                attempt.interrupt(is_final=bool(details and details.cancel_requested))
        ending = work.result()
        if cancellation and (ending is None or (attempt.is_cancelled and not turn.result_on_cancel)):
            raise cancellation
        if isinstance(ending, Failure):
            raise ending.to_error()
        assert ending
        return ending

    async def close(self) -> None:
        """Ends the CLI processes."""
        await self._claude.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class _Attempt:
    def __init__(self, claude: AsyncClaude, options: Options, turn: Turn, ledger: Ledger) -> None:
        self._claude = claude
        self._turn = turn
        self._ledger = ledger
        self._secrets = Secrets(os.environ, {name: options.get(name) for name in _OPTIONS_WITH_SECRETS})
        declared = turn.retry_after_tools
        self._may_repeat_tools = options.get("retry_after_tools") if declared is None else declared
        self._stream: AsyncStreamHandle[Any] | None = None
        self._is_interrupted = False
        self.is_cancelled = False

    def interrupt(self, *, is_final: bool) -> None:
        """A workflow's cancellation is final. After a worker's shutdown or a timeout, Temporal tries again."""
        self._is_interrupted = True
        self.is_cancelled |= is_final
        if self._stream:
            self._stream.interrupt()

    async def run(self) -> TurnResult | Failure | None:
        """Gives None if it was interrupted and left nothing behind."""
        try:
            outcome = await self._ledger.begin()
            if outcome is None and self._ledger.tools_ran_before and not self._may_repeat_tools:
                return tools_already_ran("was lost", {})
            if outcome is None:
                return await self._converse()
            return self._ending(outcome)
        except Exception as error:
            return self._report(error)

    async def _converse(self) -> TurnResult | Failure | None:
        options = await self._call_options()
        if self._is_interrupted:
            return None
        self._stream = self._claude.stream(self._turn.prompt, **options)
        try:
            result = await self._stream.done()
        except TowlineError as error:
            failure = self._report(error)
            if failure.is_retryable and self._can_be_repeated():
                return failure
            if failure.is_retryable:
                failure = tools_already_ran(f"failed with {failure.type}", failure.facts)
            return await self._fail(failure, error.session_id)
        if result.interrupted and self._is_interrupted and not self.is_cancelled:
            if self._can_be_repeated():
                return None
            return await self._fail(tools_already_ran("was stopped", {}), result.session_id)
        if not self._turn.resume and not self._ledger.staging.written:
            # It was interrupted before there was a conversation to resume.
            result.session_id = ""
        return await self._commit({"result": self._secrets.remove_from(asdict(_summary(result)))})

    def _can_be_repeated(self) -> bool:
        return bool(self._may_repeat_tools) or not self._ledger.tools_ran

    async def _call_options(self) -> dict[str, Any]:
        options = {name: getattr(self._turn, name) for name in _OPTIONS_OF_TURN}
        staging = self._ledger.staging
        if self._turn.resume and self._ledger.is_retry:
            # This machine's own copy may end with an earlier attempt's prompt, which the store never took.
            messages = await get_session_messages_async(
                self._turn.resume, session_store=staging, view="context", include_meta=True
            )
            options["resume_session_at"] = messages[-1].uuid if messages else None
        return {**options, "hook_callbacks": {"PreToolUse": [self._guard]}, "session_store": staging}

    async def _guard(self, call: PreToolUseInput, _: CallContext) -> None:
        """If this raises, the core blocks the tool and ends the turn."""
        if call.tool_name != _ANSWER_TOOL:
            await self._ledger.admit_tool()

    def _report(self, error: Exception) -> Failure:
        stderr = getattr(error, "stderr", None)
        activity.logger.warning("The turn failed%s", f": {stderr}" if stderr else "", exc_info=error)
        return Failure(**self._secrets.remove_from(describe(error).to_dict()))

    async def _fail(self, failure: Failure, session_id: str | None) -> TurnResult | Failure:
        if self._ledger.staging.written:
            failure = replace(failure, facts={**failure.facts, "session_id": session_id})
        return await self._commit({"failure": failure.to_dict()})

    async def _commit(self, outcome: dict[str, Any]) -> TurnResult | Failure:
        await self._ledger.commit(outcome)
        return self._ending(outcome)

    def _ending(self, outcome: dict[str, Any]) -> TurnResult | Failure:
        if "failure" in outcome:
            return Failure(**outcome["failure"])
        result = TurnResult(**outcome["result"])
        if len(json.dumps([result.text, result.structured])) <= self._turn.inline_bytes:
            return result
        return replace(result, text=None, structured=None, key=self._ledger.end_key)


def _summary(result: QueryResult[Any]) -> TurnResult:
    return TurnResult(
        text=result.text,
        session_id=result.session_id,
        structured=plain(result.structured),
        cost=result.cost,
        input_tokens=result.usage.input_tokens,
        output_tokens=result.usage.output_tokens,
        denials=len(result.permission_denials),
        interrupted=result.interrupted,
    )

"""One attempt at a turn. The core's `turn_key` and claims see to it that at most one takes effect."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
import os
import uuid
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from temporalio import activity

from .._generated import ApiError, LimitError, OutputError, SessionBusyError, TowlineError
from .._json import plain
from .._wire import invalid
from ._data import Turn, TurnResult
from ._failures import Failure, describe, tools_already_ran
from ._heartbeat import Heartbeat, Verdict
from ._secrets import Secrets

if TYPE_CHECKING:
    from .._client import AsyncClaude
    from .._context import CallContext
    from .._generated import PreToolUseInput, QueryResult
    from .._options import Options
    from .._session import AsyncSession
    from ._store import PatientStore

OptionsFor = Callable[[Turn], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]

# It only hands over a typed answer, so it is safe to repeat.
_ANSWER_TOOL = "StructuredOutput"
_OPTIONS_WITH_SECRETS = ("env", "settings", "managed_settings", "mcp_servers", "agents")
_OPTIONS_OF_TURN = ("model", "max_turns", "max_budget", "retry_after_tools")
_REFUSED = {
    "retries": "Temporal repeats a turn; set `Policy.attempts`",
    **dict.fromkeys(
        ("resume", "session_id", "session_key", "turn_key", "fork", "resume_session_at"),
        "each `Turn` names its conversation",
    ),
}
_REQUEST_NAMES = ("type", "requestId", "toolName")
_STOPPED = {"decision": "block", "reason": "The turn was stopped."}


def refuse_options(options: Mapping[str, Any]) -> None:
    for name, reason in _REFUSED.items():
        if options.get(name):
            raise invalid(name, f"cannot be set on a worker: {reason}")


@dataclass(frozen=True)
class Worker:
    """What all attempts on one worker share."""

    claude: AsyncClaude
    options: Options
    options_for: OptionsFor | None
    store: PatientStore


class Attempt:
    def __init__(self, worker: Worker, turn: Turn, heartbeat: Heartbeat) -> None:
        info = activity.info()
        call = [turn.id] if turn.id else [info.workflow_run_id or info.activity_run_id, info.activity_id]
        answer = turn.answer and asdict(turn.answer)
        identity = json.dumps([info.namespace, info.workflow_id, *call, turn.prompt, turn.input, answer])
        self._key = str(uuid.uuid5(uuid.NAMESPACE_OID, identity))
        self._session_id = turn.resume or turn.session_id or self._key
        self._worker = worker
        self._turn = turn
        self._heartbeat = heartbeat
        self._options: dict[str, Any] = {}
        self._session: AsyncSession | None = None
        self._has_run_tools = False
        self._may_follow_tools = info.attempt > 1
        self._is_stopped = False
        self.is_cancelled = False

    @property
    def tools_may_have_run(self) -> bool:
        """In this attempt or an earlier one."""
        return self._has_run_tools or self._may_follow_tools

    def obey(self, verdict: Verdict) -> None:
        if verdict is Verdict.WANTED:
            return
        self._is_stopped = True
        self.is_cancelled |= verdict is Verdict.CANCELLED
        if self._session:
            self._session.interrupt()

    async def run(self) -> TurnResult | Failure | None:
        """Gives None if it was stopped, and may be repeated."""
        try:
            self._options = await self._conversation_options()
            async with self._worker.claude.session(**self._options) as session:
                return await self._converse(session)
        except Exception as error:
            return self._report(error)

    async def _conversation_options(self) -> dict[str, Any]:
        turn = self._turn
        if turn.resume and turn.session_id:
            raise invalid("session_id", "cannot be used with `resume`")
        try:
            # `options_for` may make a path of it.
            is_uuid = str(uuid.UUID(self._session_id)) == self._session_id.lower()
        except ValueError:
            is_uuid = False
        origin = "resume" if turn.resume else "session_id"
        if not is_uuid:
            raise invalid(origin, "must be a session's id, a UUID with hyphens")
        options = await self._chosen_options()
        options |= {name: value for name in _OPTIONS_OF_TURN if (value := getattr(turn, name)) is not None}
        hooks = options.get("hook_callbacks") or {}
        options["hook_callbacks"] = {**hooks, "PreToolUse": [*hooks.get("PreToolUse", ()), self._guard]}
        return {**options, origin: self._session_id, "turn_key": self._key}

    async def _chosen_options(self) -> dict[str, Any]:
        choose = self._worker.options_for
        if choose is None:
            return {}
        chosen = await asyncio.to_thread(choose, replace(self._turn, session_id=self._session_id.lower()))
        options = dict(await chosen if inspect.isawaitable(chosen) else chosen)
        refuse_options(options)
        if "session_store" in options:
            raise invalid("session_store", "is the same for all of a worker's conversations")
        return options

    async def _converse(self, session: AsyncSession) -> TurnResult | Failure | None:
        if self._is_stopped:
            return None
        self._session = session
        try:
            result = await self._send(session)
        except TowlineError as error:
            return await self._fail(session, error)
        finally:
            self._session = None
        if result.interrupted and self._is_stopped and not self.is_cancelled:
            return None if self._can_be_repeated() else tools_already_ran("was stopped", {})
        if result.pending or (result.interrupted and self._turn.answer):
            # A stored result's requests may have been answered since, and an interrupted answer may not have arrived.
            result.pending = await session.pending()
        return await self._summarise(result)

    async def _send(self, session: AsyncSession) -> QueryResult[Any]:
        turn = self._turn
        if turn.answer:
            decision: Any = turn.answer.decision
            return await session.resolve(turn.answer.request_id, decision, schema=turn.schema)
        return await session.query(turn.prompt, input=turn.input, schema=turn.schema)

    async def _guard(self, call: PreToolUseInput, _: CallContext) -> Any:
        """A tool starts only after Temporal has said that this attempt is still wanted."""
        if call.tool_name == _ANSWER_TOOL:
            return None
        self.obey(await self._heartbeat.ask())
        if self._is_stopped:
            return _STOPPED
        self._has_run_tools = True
        return None

    def _may_repeat_tools(self) -> bool:
        is_declared = self._options.get("retry_after_tools", self._worker.options.get("retry_after_tools"))
        # An approved call runs once, whatever is declared.
        return bool(is_declared) and not self._turn.answer

    def _can_be_repeated(self) -> bool:
        return self._may_repeat_tools() or not self._has_run_tools

    async def _fail(self, session: AsyncSession, error: TowlineError) -> Failure:
        failure = self._report(error)
        if isinstance(error, ApiError | LimitError | OutputError) and not self._may_repeat_tools():
            # The core lets a turn reach the model only if no earlier attempt has run a tool.
            self._may_follow_tools = False
        self._may_follow_tools |= error.code == "tools_already_ran"
        # The store may have taken the finished turn although the call failed, which the next attempt finds out.
        if failure.is_retryable and not self._can_be_repeated() and error.code != "store_failed":
            failure = tools_already_ran(f"failed with {failure.type}", failure.facts)
        facts = {**failure.facts, "session_id": self._session_id}
        if not failure.is_retryable and (self._turn.answer or isinstance(error, SessionBusyError)):
            with contextlib.suppress(TowlineError):
                facts["pending"] = self._without_secrets(plain(await session.pending()))
        return replace(failure, facts=facts)

    def _report(self, error: Exception) -> Failure:
        stderr = getattr(error, "stderr", None)
        activity.logger.warning("The turn failed%s", f": {stderr}" if stderr else "", exc_info=error)
        return Failure(**self._without_secrets(asdict(describe(error))))

    def _without_secrets(self, data: Any) -> Any:
        sources: list[Mapping[str, Any]] = [self._worker.options, self._options]
        given = ({name: options.get(name) for name in _OPTIONS_WITH_SECRETS} for options in sources)
        return Secrets(os.environ, *given).remove_from(data)

    async def _summarise(self, result: QueryResult[Any]) -> TurnResult:
        summary = TurnResult(
            text=self._without_secrets(result.text),
            session_id=result.session_id if result.num_turns or not result.interrupted else "",
            structured=self._without_secrets(plain(result.structured)),
            cost=result.cost,
            input_tokens=result.usage.input_tokens,
            output_tokens=result.usage.output_tokens,
            denials=len(result.permission_denials),
            interrupted=result.interrupted,
            pending=self._without_secrets(plain(result.pending)),
        )
        if self._fits([summary.text, summary.structured, *summary.pending]):
            return summary
        key = await self._store_answer(summary)
        pending = summary.pending
        if not self._fits(pending):
            pending = [{name: each[name] for name in _REQUEST_NAMES if name in each} for each in pending]
        return replace(summary, text=None, structured=None, key=key, pending=pending)

    def _fits(self, data: object) -> bool:
        return len(json.dumps(data)) <= self._turn.inline_bytes

    async def _store_answer(self, summary: TurnResult) -> str:
        """It lies among the session's keys, so `delete_session` removes it too."""
        store = self._worker.store
        prefix = f"sessions/{self._session_id.lower()}/"
        key = f"{prefix}answers/{uuid.uuid4()}.json"
        await store.create(key, json.dumps({"result": asdict(summary)}))
        if await store.read(f"{prefix}deleted.json") is not None:
            await store.delete(key)
        return key

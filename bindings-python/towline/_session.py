"""Handles that take prompts: clients and sessions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, overload

from . import _generated as types
from ._call import start
from ._controls import Closable, Controls, Requests
from ._dual import Answer, Async, Blocking, dual
from ._history import Listing, listing
from ._record import Inherited
from ._timeline import HasTimeline
from ._turn import AsyncStreamHandle, StreamHandle, read_result

if TYPE_CHECKING:
    from collections.abc import Mapping

    from typing_extensions import Unpack

    from ._feed import Feed
    from ._generated import Decision, PendingRequest, QueryResult, SessionMessage, SessionMessagesOptions
    from ._options import OptionsWithoutSchema
    from ._record import Structured


class _Prompts(Controls, Closable):
    _is_conversation: ClassVar[bool] = False

    def _prompt(self, method: str, prompt: str, schema: object, options: Mapping[str, Any]) -> Feed:
        return start(
            self._feed, method, with_schema(options, schema), kept=self._is_conversation, prompt=prompt
        )


def with_schema(options: Mapping[str, Any], schema: object) -> Mapping[str, Any]:
    return options if schema is None else {**options, "schema": schema}


class Prompts(_Prompts, Blocking):
    def query(
        self,
        prompt: str,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> QueryResult[Structured]:
        """Sends a prompt and waits for the answer. On a client, each query is a fresh conversation."""
        turn = self._prompt("query", prompt, schema, options)
        return read_result(turn, turn.value())

    def stream(
        self,
        prompt: str,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> StreamHandle[Structured]:
        """Sends a prompt, and gives its events as they happen."""
        return StreamHandle(self._prompt("stream", prompt, schema, options))


class AsyncPrompts(_Prompts, Async):
    async def query(
        self,
        prompt: str,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> QueryResult[Structured]:
        """Sends a prompt and waits for the answer. On a client, each query is a fresh conversation."""
        turn = self._prompt("query", prompt, schema, options)
        return read_result(turn, await turn.value_async())

    def stream(
        self,
        prompt: str,
        *,
        schema: type[Structured] | Mapping[str, Any] | None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncStreamHandle[Structured]:
        """Sends a prompt, and gives its events as they happen."""
        return AsyncStreamHandle(self._prompt("stream", prompt, schema, options))


class _Stored(Requests, HasTimeline):
    def _resolve(
        self, request: PendingRequest | str, decision: Decision, schema: object, options: Mapping[str, Any]
    ) -> Feed:
        request_id = getattr(request, "request_id", request)
        given = with_schema(options, schema)
        return start(self._feed, "resolve", given, kept=True, requestId=request_id, decision=decision)

    @dual
    def history(self, **options: Unpack[SessionMessagesOptions]) -> Answer[Listing[SessionMessage]]:
        """The conversation's stored messages, from before it was resumed too. It starts no process."""
        return listing(self._feed.open("history", options=options), types.SessionMessage._decode)

    @dual
    def resume_command(self) -> Answer[str]:
        """The POSIX shell command that opens the conversation in a terminal. Close the session first."""
        return Answer(self._feed.open("resumeCommand"), str)


class Session(Prompts, _Stored, Generic[Inherited]):
    """Turns in one conversation. Prompts from several threads queue."""

    _is_conversation = True

    @overload
    def resolve(
        self,
        request: PendingRequest | str,
        decision: Decision,
        *,
        schema: None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> QueryResult[Inherited]: ...
    @overload
    def resolve(
        self,
        request: PendingRequest | str,
        decision: Decision,
        *,
        schema: type[Structured] | Mapping[str, Any] | None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> QueryResult[Structured]: ...
    def resolve(
        self, request: PendingRequest | str, decision: Decision, *, schema: object = None, **options: Any
    ) -> Any:
        """Answers an open request, or its `request_id`, and gives the result of the rest of its turn."""
        turn = self._resolve(request, decision, schema, options)
        return read_result(turn, turn.value())

    if TYPE_CHECKING:
        # A turn with no schema of its own has the session's.
        @overload  # type: ignore[override]
        def query(
            self, prompt: str, *, schema: None = None, **options: Unpack[OptionsWithoutSchema]
        ) -> QueryResult[Inherited]: ...
        @overload
        def query(
            self,
            prompt: str,
            *,
            schema: type[Structured] | Mapping[str, Any] | None,
            **options: Unpack[OptionsWithoutSchema],
        ) -> QueryResult[Structured]: ...
        def query(self, prompt: str, *, schema: object = None, **options: Any) -> Any: ...

        @overload  # type: ignore[override]
        def stream(
            self, prompt: str, *, schema: None = None, **options: Unpack[OptionsWithoutSchema]
        ) -> StreamHandle[Inherited]: ...
        @overload
        def stream(
            self,
            prompt: str,
            *,
            schema: type[Structured] | Mapping[str, Any] | None,
            **options: Unpack[OptionsWithoutSchema],
        ) -> StreamHandle[Structured]: ...
        def stream(self, prompt: str, *, schema: object = None, **options: Any) -> Any: ...


class AsyncSession(AsyncPrompts, _Stored, Generic[Inherited]):
    """Turns in one conversation. Prompts from several tasks queue."""

    _is_conversation = True

    @overload
    async def resolve(
        self,
        request: PendingRequest | str,
        decision: Decision,
        *,
        schema: None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> QueryResult[Inherited]: ...
    @overload
    async def resolve(
        self,
        request: PendingRequest | str,
        decision: Decision,
        *,
        schema: type[Structured] | Mapping[str, Any] | None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> QueryResult[Structured]: ...
    async def resolve(
        self, request: PendingRequest | str, decision: Decision, *, schema: object = None, **options: Any
    ) -> Any:
        """Answers an open request, or its `request_id`, and gives the result of the rest of its turn."""
        turn = self._resolve(request, decision, schema, options)
        return read_result(turn, await turn.value_async())

    if TYPE_CHECKING:
        # A turn with no schema of its own has the session's.
        @overload  # type: ignore[override]
        async def query(
            self, prompt: str, *, schema: None = None, **options: Unpack[OptionsWithoutSchema]
        ) -> QueryResult[Inherited]: ...
        @overload
        async def query(
            self,
            prompt: str,
            *,
            schema: type[Structured] | Mapping[str, Any] | None,
            **options: Unpack[OptionsWithoutSchema],
        ) -> QueryResult[Structured]: ...
        async def query(self, prompt: str, *, schema: object = None, **options: Any) -> Any: ...

        @overload  # type: ignore[override]
        def stream(
            self, prompt: str, *, schema: None = None, **options: Unpack[OptionsWithoutSchema]
        ) -> AsyncStreamHandle[Inherited]: ...
        @overload
        def stream(
            self,
            prompt: str,
            *,
            schema: type[Structured] | Mapping[str, Any] | None,
            **options: Unpack[OptionsWithoutSchema],
        ) -> AsyncStreamHandle[Structured]: ...
        def stream(self, prompt: str, *, schema: object = None, **options: Any) -> Any: ...

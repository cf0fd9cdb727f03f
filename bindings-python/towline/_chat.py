"""A conversation as a live duplex."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, overload

from . import _generated as types
from ._call import start
from ._controls import Closable, Requests
from ._dual import Answer, Async, Blocking, Handle, dual
from ._feed import Loop, Reader
from ._record import Inherited
from ._session import with_schema
from ._timeline import HasTimeline
from ._turn import AsyncChatTurn, ChatTurn

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Iterator
    from typing import TypeAlias

    from typing_extensions import Unpack

    from ._feed import Feed
    from ._generated import (
        ApprovalEvent,
        Decision,
        Delivery,
        ElicitationEvent,
        Event,
        Grant,
        PermissionMode,
        PlanEvent,
        QuestionEvent,
    )
    from ._options import OptionsWithoutSchema
    from ._record import Structured

    Request: TypeAlias = ApprovalEvent | QuestionEvent | PlanEvent | ElicitationEvent | str


def event_reader(feed: Feed, kind: type[Reader[Event]] = Reader) -> Reader[Event]:
    scope = feed.scope
    assert scope

    def decode(data: Any) -> Event:
        event = types.decode_event(data)
        if event.type in ("result", "error"):
            # Nothing has checked the answer of a turn that Claude began itself. If it does not fit, it stays JSON.
            with contextlib.suppress(TypeError, ValueError):
                scope.complete(event)
        return event

    return kind(feed, decode)


class Answering(Handle):
    def answer(self, request: Request, answer: Decision | Mapping[str, Any]) -> bool:
        """Answers an event, or its `request_id`, from any thread. False means that it no longer waits.

        A dict holds the chosen label or labels by question, or for an `ElicitationEvent` the form's values.
        An answer that could not take effect raises, and the request stays open.
        """
        given = {"answer" if isinstance(answer, Mapping) else "decision": answer}
        return bool(self._feed.call("answer", requestId=getattr(request, "request_id", request), **given))

    def allow(
        self,
        request: Request,
        *,
        updated_input: Mapping[str, Any] | None = None,
        grant: Grant | None = None,
        permission_mode: PermissionMode | None = None,
    ) -> bool:
        """Says yes to a call or a plan. `grant` also allows calls like this one from now on."""
        return self.answer(request, types.Allow(updated_input, grant=grant, permission_mode=permission_mode))

    def deny(self, request: Request, message: str | None = None, *, interrupt: bool | None = None) -> bool:
        """Says no, with a reason for the model. `interrupt` ends the turn as well."""
        return self.answer(request, types.Deny(message, interrupt=interrupt))


class _Chat(Answering, HasTimeline, Requests, Closable):
    def _send(
        self, prompt: str, delivery: Delivery | None, schema: object, options: Mapping[str, Any]
    ) -> Feed:
        when: dict[str, Any] = {} if delivery is None else {"delivery": delivery}
        return start(self._feed, "send", with_schema(options, schema), kept=True, prompt=prompt, **when)

    def ui_message_stream(
        self, body: Mapping[str, Any] | None = None, **options: Unpack[OptionsWithoutSchema]
    ) -> Reader[str]:
        """Answers what the AI SDK's `useChat` has posted, as the body of a `text/event-stream` response.

        With no `body`, it gives the latest turn from its start, for a page that reconnects. Leaving the stream early
        interrupts the turn, unless a page reconnects within `reconnect_timeout`.
        """
        return Reader(
            start(self._feed, "uiMessageStream", options, kept=True, body=body), str, leave="release"
        )

    @dual
    def ui_messages(self) -> Answer[list[dict[str, Any]]]:
        """The conversation as the `messages` that `useChat` starts from."""
        return Answer(self._feed.open("uiMessages"), list)


class ChatHandle(_Chat, Blocking, Generic[Inherited]):
    """Send at any time, and read all events in one stream.

    A new loop goes on where the last one stopped. For two loops at once, use `subscribe`.
    """

    def __iter__(self) -> Iterator[Event]:
        return event_reader(self._feed, Loop)

    def subscribe(self) -> Iterator[Event]:
        """Another reader, which sees every event from now on."""
        return event_reader(self._feed.open("subscribe"), Loop)

    @overload
    def send(
        self,
        prompt: str,
        *,
        delivery: Delivery | None = None,
        schema: None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> ChatTurn[Inherited]: ...
    @overload
    def send(
        self,
        prompt: str,
        *,
        delivery: Delivery | None = None,
        schema: type[Structured] | Mapping[str, Any] | None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> ChatTurn[Structured]: ...
    def send(
        self,
        prompt: str,
        *,
        delivery: Delivery | None = None,
        schema: object = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> ChatTurn[Any]:
        """Sends a message without waiting. The turn goes on whether or not its handle is kept."""
        return ChatTurn(self._send(prompt, delivery, schema, options))


class AsyncChatHandle(_Chat, Async, Generic[Inherited]):
    """Send at any time, and read all events in one stream.

    A new loop goes on where the last one stopped. For two loops at once, use `subscribe`.
    """

    def __aiter__(self) -> AsyncIterator[Event]:
        return event_reader(self._feed, Loop)

    def subscribe(self) -> AsyncIterator[Event]:
        """Another reader, which sees every event from now on."""
        return event_reader(self._feed.open("subscribe"), Loop)

    @overload
    def send(
        self,
        prompt: str,
        *,
        delivery: Delivery | None = None,
        schema: None = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncChatTurn[Inherited]: ...
    @overload
    def send(
        self,
        prompt: str,
        *,
        delivery: Delivery | None = None,
        schema: type[Structured] | Mapping[str, Any] | None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncChatTurn[Structured]: ...
    def send(
        self,
        prompt: str,
        *,
        delivery: Delivery | None = None,
        schema: object = None,
        **options: Unpack[OptionsWithoutSchema],
    ) -> AsyncChatTurn[Any]:
        """Sends a message without waiting. The turn goes on whether or not its handle is kept."""
        return AsyncChatTurn(self._send(prompt, delivery, schema, options))

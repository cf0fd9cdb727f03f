"""The interactive UI on a pseudo-terminal."""

from __future__ import annotations

import binascii
import contextlib
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, overload

from ._call import open_client, start
from ._chat import Answering, event_reader
from ._controls import Closable
from ._dual import Answer, Async, Blocking, dual, many, nothing
from ._feed import Reader
from ._generated import (
    QueryResult,
    SessionNotFoundError,
    TerminalEvent,
    TerminalInfo,
    TerminalOptions,
    TerminalStatusEvent,
    decode_event,
)
from ._handlers import deliver_in_task, deliver_on_thread
from ._options import Options
from ._timeline import HasTimeline
from ._wire import base64, with_durations

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable, Iterator, Sequence

    from typing_extensions import Self, Unpack

    from ._feed import Feed
    from ._generated import Event, StartupFailure, StrPath, TerminalPromptOptions, TerminalStatus

    class SessionOptions(Options, TerminalOptions, total=False):
        """The usual options, and a terminal's own."""


class TerminalBlob(NamedTuple):
    """The bytes of an image or a document."""

    media_type: str
    data: bytes


def _blob(found: Any) -> TerminalBlob | None:
    return TerminalBlob(found["mediaType"], binascii.a2b_base64(found["data"])) if found else None


class _Session(Answering, HasTimeline):
    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._events: Feed | None = None

    @property
    def info(self) -> TerminalInfo:
        """Its conversation's id, its size, why it failed and more."""
        return TerminalInfo._decode(self._feed.call("info"))

    @property
    def id(self) -> str:
        """The terminal's id, which never changes."""
        return self.info.id

    @property
    def status(self) -> TerminalStatus:
        """What it is doing."""
        return self.info.status

    @dual
    def ready(self) -> Answer[None]:
        """Waits for the input box, or raises the reason why there is none. A prompt does this by itself."""
        return nothing(self._feed.open("ready"))

    @dual
    def send_prompt(self, prompt: str, **options: Unpack[TerminalPromptOptions]) -> Answer[None]:
        """Returns when the UI has taken the prompt. While a picker is open, it raises `PickerOpenError`."""
        given = with_durations("TerminalPromptOptions", options)
        return nothing(self._feed.open("sendPrompt", prompt=prompt, options=given))

    @dual
    def query(self, prompt: str, **options: Unpack[TerminalPromptOptions]) -> Answer[QueryResult]:
        """Sends a prompt and waits for its turn's result. Cancelling the wait interrupts the turn."""
        given = with_durations("TerminalPromptOptions", options)
        return Answer(self._feed.open("query", prompt=prompt, options=given), QueryResult._decode)

    @dual
    def transcript(self) -> Answer[list[Event]]:
        """The events of the conversation on the screen, read again from its transcript."""
        return many(self._feed.open("transcript"), decode_event)

    @dual
    def blob(self, blob_id: str) -> Answer[TerminalBlob | None]:
        """The image or document that an event referred to."""
        return Answer(self._feed.open("blob", blobId=blob_id), _blob)

    @dual
    def kill(self) -> Answer[None]:
        """Ends the CLI and all that it started, and takes the terminal off its harness's list."""
        return nothing(self._feed.open("close"))

    def interrupt(self) -> None:
        """Cuts the running turn short, and gets back to the input box from any picker or view."""
        self._feed.call("interrupt")

    def screen(self) -> str:
        """The screen as text."""
        return str(self._feed.call("screen"))

    def write(self, data: bytes | str) -> None:
        """Writes a person's keys. They can answer a picker, unless `can_use_tool` decides it."""
        self._feed.call("write", data=base64(data.encode() if isinstance(data, str) else data))

    def resize(self, columns: int, rows: int) -> None:
        """Changes the screen's size."""
        self._feed.call("resize", columns=columns, rows=rows)

    def _reader(self) -> Reader[Event]:
        self._events = self._events or self._feed.open("events")
        return event_reader(self._events)

    def _output(self) -> Reader[bytes]:
        return Reader(self._feed.open("output"), binascii.a2b_base64)


class TerminalSession(_Session, Blocking):
    """One interactive Claude Code. Iterate it for its events; a new loop goes on where the last stopped."""

    def __iter__(self) -> Iterator[Event]:
        return self._reader()

    def subscribe(self) -> Iterator[Event]:
        """Another reader, which sees every event from now on."""
        return event_reader(self._feed.open("subscribe"))

    def output(self) -> Iterator[bytes]:
        """The raw output, for a terminal widget. The first bytes redraw the screen as it is."""
        return self._output()


class AsyncTerminalSession(_Session, Async):
    """One interactive Claude Code. Iterate it for its events; a new loop goes on where the last stopped."""

    def __aiter__(self) -> AsyncIterator[Event]:
        return self._reader()

    def subscribe(self) -> AsyncIterator[Event]:
        """Another reader, which sees every event from now on."""
        return event_reader(self._feed.open("subscribe"))

    def output(self) -> AsyncIterator[bytes]:
        """The raw output, for a terminal widget. The first bytes redraw the screen as it is."""
        return self._output()


S = TypeVar("S", bound=_Session)


class _Harness(Closable, Generic[S]):
    _session: type[S]

    def __init__(self, allowed_roots: Sequence[StrPath] | None = None, **options: Unpack[Options]) -> None:
        """Terminals may start only inside `allowed_roots`, if it is given. `options` are their defaults."""
        is_async = isinstance(self, Async)
        super().__init__(
            open_client(options, is_async=is_async, method="terminalHarness", allowedRoots=allowed_roots)
        )

    def create_session(self, **options: Unpack[SessionOptions]) -> S:
        """Starts a terminal in `cwd`, and returns while it is `starting`."""
        usual: dict[str, Any] = dict(options)
        own = {name: usual.pop(name) for name in options if name in TerminalOptions.__annotations__}
        return self._session(start(self._feed, "createSession", usual, kept=True, terminal=own))

    def get(self, id: str) -> S | None:
        """The terminal with this id, unless it has been killed."""
        with contextlib.suppress(SessionNotFoundError):
            return self._session(self._feed.open("get", id=id))
        return None

    def list(self) -> Sequence[S]:
        """The terminals that have not been killed, oldest first."""
        return [session for id in self._feed.call("list") if (session := self.get(id))]

    @overload
    def on(self, topic: Literal["chat"], listener: Callable[[str, Event], object]) -> Self: ...
    @overload
    def on(
        self,
        topic: Literal["status"],
        listener: Callable[[str, TerminalStatus, StartupFailure | None], object],
    ) -> Self: ...
    def on(self, topic: str, listener: Callable[..., object]) -> Self:
        """Calls `listener` in the background for every terminal, with its id, until the harness is closed."""
        deliver = deliver_in_task if isinstance(self, Async) else deliver_on_thread
        heard = self._feed.open("listen", topic=topic)
        deliver(Reader(heard, lambda data: [partial(listener, *self._arguments(data))]), "a terminal harness")
        return self

    def _arguments(self, data: Any) -> tuple[object, ...]:
        heard = TerminalEvent._decode(data)
        if isinstance(heard.event, TerminalStatusEvent):
            return heard.id, heard.event.status, heard.event.failure
        assert self._feed.scope
        return heard.id, self._feed.scope.complete(heard.event)


class TerminalHarness(_Harness[TerminalSession], Blocking):
    """Runs the interactive Claude Code UI on pseudo-terminals. Each listener runs on a thread of its own."""

    _session = TerminalSession


class AsyncTerminalHarness(_Harness[AsyncTerminalSession], Async):
    """`TerminalHarness` for asyncio. Each listener runs in a task of its own, and may be a coroutine."""

    _session = AsyncTerminalSession

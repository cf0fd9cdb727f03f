"""What stays in Python when options cross: functions, the type of the answer, loops and exceptions."""

from __future__ import annotations

import contextvars
import sys
import weakref
from collections import OrderedDict, deque
from typing import TYPE_CHECKING, Any, TypeVar

from ._context import is_blocking
from ._generated import BatchOutcome, ErrorEvent, QueryResult, Tick, TowlineError
from ._host import Host
from ._invocation import CallSite

if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable

    from ._channel import Channel
    from ._invocation import Callback

    Parser = Callable[[Any], Any]

T = TypeVar("T")

# Exceptions wait here for the errors that name them. Some are never named, and a traceback holds much.
_MOST_EXCEPTIONS = 1024
# A chat's reader may come to a result long after its turn. Only one that is further behind gets plain JSON.
_MOST_TURN_PARSERS = 1024


class _Client:
    def __init__(self, host: Channel, is_async: bool, has_telemetry: bool) -> None:
        self.has_telemetry = has_telemetry
        self.host = Host(host)
        self.is_async = is_async
        self.loops: tuple[asyncio.AbstractEventLoop, ...] = ()
        self.exceptions: OrderedDict[int, BaseException] = OrderedDict()
        self.parsers: weakref.WeakValueDictionary[int, Parser] = weakref.WeakValueDictionary()


class Scope:
    """The Python side of one call's options. The feed that the call opened owns it."""

    def __init__(self, client: _Client, keeper: Scope | None = None) -> None:
        self._client = client
        self._keeper = keeper
        self._loop = _running_loop() if client.is_async else None
        self.host = client.host
        self.has_telemetry = client.has_telemetry
        self.callbacks: dict[int, Callback] = {}
        self.call_sites: dict[int, CallSite] = {}
        self.numbers: list[int] = []
        # These keep a parser for as long as a result may name it.
        self.parser: Parser | None = None
        self.job_parsers: dict[int, Parser | None] = {}
        self.turn_parsers: deque[Parser] = deque(maxlen=_MOST_TURN_PARSERS)

    @staticmethod
    def for_client(host: Channel, is_async: bool, *, has_telemetry: bool) -> Scope:
        return Scope(_Client(host, is_async, has_telemetry))

    def child(self, *, kept: bool) -> Scope:
        """With `kept`, this scope holds the child's functions: a conversation may call them after their turn."""
        return Scope(self._client, self if kept else None)

    def register(self, callback: Callback) -> int:
        owner = self._keeper or self
        number = self.host.assign(owner)
        owner.callbacks[number] = callback
        self.numbers.append(number)
        return number

    def register_parser(self, parser: Parser) -> int:
        """Gives the number by which the core names the parser in each result that it is for."""
        self.parser = parser
        self._client.parsers[id(parser)] = parser
        return id(parser)

    def register_call_site(self) -> int:
        """Records the context of the code that is running now, for the callbacks that will serve its call."""
        variables = contextvars.copy_context()
        variables.run(is_blocking.set, False)
        owner = self._keeper or self
        number = self.host.assign(owner)
        owner.call_sites[number] = CallSite(variables, self._loop)
        self.numbers.append(number)
        return number

    def discard(self) -> None:
        """For a call that the core never accepted."""
        for number in self.numbers:
            self.host.release(number)

    def attend(self) -> None:
        """Gets ready to answer the core from this process and this loop."""
        client = self._client
        self.host.start()
        if client.is_async and (loop := _running_loop()) and client.loops[:1] != (loop,):
            client.loops = (loop, *(old for old in client.loops if old is not loop and not old.is_closed()))

    def loop(self, call_site: CallSite) -> asyncio.AbstractEventLoop | None:
        """Where a callback runs: its call's loop, or else the one that passed it or used the client last."""
        loops = [
            loop
            for loop in (call_site.loop, self._loop, *self._client.loops)
            if loop and not loop.is_closed()
        ]
        return max(loops, key=lambda loop: loop.is_running(), default=None)

    def remember(self, request: int, exception: BaseException) -> None:
        exceptions = self._client.exceptions
        exceptions[request] = exception
        if len(exceptions) > _MOST_EXCEPTIONS:
            exceptions.popitem(last=False)

    def complete(self, value: T) -> T:
        """Gives a decoded result its typed answer, and a decoded error its cause."""
        if isinstance(value, QueryResult):
            if value._schema_id and (parse := self._client.parsers.get(value._schema_id)):
                value.structured = parse(value.structured)
        elif isinstance(value, ErrorEvent):
            self.complete(value.error)
        elif isinstance(value, BatchOutcome | Tick):
            self.complete(value.result or value.error)
        elif isinstance(value, TowlineError):
            if value._cause_id is not None:
                value.__cause__ = self._client.exceptions.get(value._cause_id)
            for outcome in value.results or ():
                self.complete(outcome)
        return value


def _running_loop() -> asyncio.AbstractEventLoop | None:
    if "asyncio" not in sys.modules:
        return None
    import asyncio

    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None

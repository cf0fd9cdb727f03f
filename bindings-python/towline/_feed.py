"""The core's one kind of handle: a feed of items with one end. Every public handle wraps one."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._channel import Channel
from ._generated import decode_error
from ._native import Handle, Refusal
from ._wire import encode

if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine, Iterable

    from ._scope import Scope

    Take = Callable[[Iterable[Any]], None]

T = TypeVar("T")


class Feed(Channel):
    """A feed keeps alive the feed that opened it, and the functions that were passed to it."""

    def __init__(self, handle: Handle, parent: Feed | None = None, scope: Scope | None = None) -> None:
        super().__init__(handle)
        self._parent = parent
        self.scope = scope

    def open(self, method: str, scope: Scope | None = None, /, **params: Any) -> Feed:
        scope = scope or self.scope
        if scope:
            scope.attend()
        try:
            return Feed(self._handle.open(method, encode(params)), self, scope)
        except Refusal as refusal:
            raise decode_error(json.loads(refusal.args[0])) from None

    async def wait_async(self) -> bool:
        from ._bell import wait

        if self.scope:
            self.scope.attend()
        while not self.items and self._end is None:
            await wait(self._handle)
            self._poll()
        return bool(self.items)

    def outcome(self) -> Any:
        """After the end: the value, or the error raised."""
        assert self._end is not None
        if "error" in self._end:
            error = decode_error(self._end["error"])
            raise self.scope.complete(error) if self.scope else error
        return self._end.get("value")

    def value(self, abandon: str = "release", take: Take | None = None) -> Any:
        """Waits for a single answer. If Ctrl-C ends the wait, it makes the call named `abandon`."""
        try:
            while self.wait():
                if take:
                    take(self.items)
                self.items.clear()
        except BaseException:
            self.stop(abandon)
            raise
        return self.outcome()

    async def value_async(self, abandon: str = "release", take: Take | None = None) -> Any:
        try:
            while await self.wait_async():
                if take:
                    take(self.items)
                self.items.clear()
        except BaseException:
            self.stop(abandon)
            raise
        return self.outcome()


root = Feed(Handle.root())


class Reader(Generic[T]):
    """An iterator over a feed's items, for `for` and `async for`.

    With `leave`, dropping it before the end makes that call. It is a class because an async generator would
    learn of a `break` only on a later round of the loop, when the next prompt may already have been sent.
    """

    def __init__(self, feed: Feed, decode: Callable[[Any], T], leave: str | None = None) -> None:
        self._feed = feed
        self._decode = decode
        self._leave = leave

    def __iter__(self) -> Reader[T]:
        return self

    def __aiter__(self) -> Reader[T]:
        return self

    def __next__(self) -> T:
        feed = self._feed
        try:
            while feed.items or feed.wait():
                try:
                    item = feed.items.popleft()
                except IndexError:  # Another thread took it.
                    continue
                return self._decode(item)
        except BaseException:
            self._depart()
            raise
        self._depart()
        feed.outcome()
        raise StopIteration

    async def __anext__(self) -> T:
        feed = self._feed
        try:
            if feed.items or await feed.wait_async():
                return self._decode(feed.items.popleft())
        except BaseException:
            self._depart()
            raise
        self._depart()
        feed.outcome()
        raise StopAsyncIteration

    def _depart(self) -> None:
        if self._leave and not self._feed.ended:
            self._feed.stop(self._leave)

    __del__ = _depart


class Loop(Reader[T]):
    """A reader of events that go on without it, such as a chat's.

    While it lasts it sets their pace, and a second one raises. Once it is dropped or cancelled, nothing waits for it.
    """

    _is_reading = False

    def __next__(self) -> T:
        if not self._is_reading:
            self._begin()
        return super().__next__()

    def __anext__(self) -> Coroutine[Any, Any, T]:
        if not self._is_reading:
            self._begin()
        return super().__anext__()

    def _begin(self) -> None:
        self._feed.call("beginLoop")
        self._is_reading = True

    def _depart(self) -> None:
        if self._is_reading:
            self._is_reading = False
            self._feed.stop("endLoop")

    __del__ = _depart

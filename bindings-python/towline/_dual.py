"""Lets one definition be a blocking method of the blocking handles and a coroutine of the async ones."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine
    from types import TracebackType

    from typing_extensions import Self

    from ._feed import Feed

P = ParamSpec("P")
T = TypeVar("T")


class Handle:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed


class Blocking(Handle):
    """Leaving a `with` block ends the handle's work, and waits for that."""

    def _exit(self) -> None:
        self._feed.open("close").value()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._exit()


class Async(Handle):
    """Leaving an `async with` block ends the handle's work, and waits for that."""

    async def _exit(self) -> None:
        await self._feed.open("close").value_async()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        await self._exit()


class Answer(Generic[T]):
    """A request's feed, and how to read its value."""

    def __init__(self, feed: Feed, decode: Callable[[Any], T]) -> None:
        self.feed = feed
        self.decode = decode


def nothing(feed: Feed) -> Answer[None]:
    return Answer(feed, lambda _: None)


def many(feed: Feed, decode: Callable[[Any], T]) -> Answer[list[T]]:
    return Answer(feed, lambda items: [decode(item) for item in items])


class dual(Generic[P, T]):
    """Decorates a method that opens a request and returns its `Answer`."""

    def __init__(self, method: Callable[Concatenate[Any, P], Answer[T]]) -> None:
        @functools.wraps(method)
        def blocking(handle: Handle, /, *args: P.args, **kwargs: P.kwargs) -> T:
            answer = method(handle, *args, **kwargs)
            return answer.decode(answer.feed.value())

        @functools.wraps(method)
        async def awaitable(handle: Handle, /, *args: P.args, **kwargs: P.kwargs) -> T:
            answer = method(handle, *args, **kwargs)
            return answer.decode(await answer.feed.value_async())

        self._blocking = blocking
        self._awaitable = awaitable

    @overload
    def __get__(self, handle: Async, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, handle: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, handle: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, handle: Handle | None, owner: type) -> Any:
        function = self._awaitable if issubclass(owner, Async) else self._blocking
        return function.__get__(handle, owner)

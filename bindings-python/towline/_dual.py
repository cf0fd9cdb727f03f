"""Lets one definition be a blocking method of the blocking handles and a coroutine of the async ones."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._context import is_blocking

if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine
    from types import TracebackType

    from typing_extensions import Self

    from ._feed import Feed, Take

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
    """A request's feed, how to read its value, and what to do with each batch of its items."""

    def __init__(self, feed: Feed, decode: Callable[[Any], T], take: Take | None = None) -> None:
        self.feed = feed
        self.decode = decode
        self.take = take


def nothing(feed: Feed) -> Answer[None]:
    return Answer(feed, lambda _: None)


def many(feed: Feed, decode: Callable[[Any], T]) -> Answer[list[T]]:
    return Answer(feed, lambda items: [decode(item) for item in items])


def twins(request: Callable[P, Answer[T]]) -> tuple[Callable[P, T], Callable[P, Coroutine[Any, Any, T]]]:
    """A blocking function and a coroutine function, from one that opens a request."""

    @functools.wraps(request)
    def blocking(*args: P.args, **kwargs: P.kwargs) -> T:
        token = is_blocking.set(True)
        try:
            answer = request(*args, **kwargs)
        finally:
            is_blocking.reset(token)
        return answer.decode(answer.feed.value(take=answer.take))

    @functools.wraps(request)
    async def awaitable(*args: P.args, **kwargs: P.kwargs) -> T:
        answer = request(*args, **kwargs)
        return answer.decode(await answer.feed.value_async(take=answer.take))

    if request.__name__.startswith("_"):
        blocking.__name__ = blocking.__qualname__ = request.__name__[1:]
        awaitable.__name__ = awaitable.__qualname__ = f"{blocking.__name__}_async"
    return blocking, awaitable


class dual(Generic[P, T]):
    """Decorates a method that opens a request and returns its `Answer`."""

    def __init__(self, method: Callable[Concatenate[Any, P], Answer[T]]) -> None:
        self._blocking, self._awaitable = twins(method)

    @overload
    def __get__(self, handle: Async, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, handle: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, handle: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, handle: Handle | None, owner: type) -> Any:
        function = self._awaitable if issubclass(owner, Async) else self._blocking
        return function.__get__(handle, owner)

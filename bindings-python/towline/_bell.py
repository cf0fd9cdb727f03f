"""Waiting for a handle on an event loop. Only async code imports this, and with it asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import socket
import sys
import weakref

from ._generated import ValidationError
from ._native import Bell, Handle


class _Listener:
    """Wakes one loop's waiters. The loop owns it, so it goes when the loop closes."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._socket, writer = socket.socketpair()
        self._socket.setblocking(False)
        weakref.finalize(self, self._socket.close).atexit = False
        self._bell = Bell(writer.detach())
        self._waiters: dict[int, set[asyncio.Future[None]]] = {}
        self._task: asyncio.Task[None] | None = None
        # An empty context, or the reader would keep the first waiter's variables alive.
        context = contextvars.Context()
        try:
            context.run(loop.add_reader, self._socket, self._read)
        except NotImplementedError:
            self._task = context.run(loop.create_task, self._receive())

    @property
    def listening(self) -> bool:
        return self._task is None or not self._task.done()

    def _read(self) -> None:
        try:
            with contextlib.suppress(BlockingIOError):
                self._socket.recv(64)
            self._wake()
        except BaseException:
            # After Ctrl-C the byte is gone, and the bell writes no other until it has been heard.
            self._settle([*self._bell.take(), *self._waiters])
            raise

    async def _receive(self) -> None:
        """For a loop that cannot watch sockets, such as the default one on Windows."""
        try:
            while await asyncio.get_running_loop().sock_recv(self._socket, 64):
                self._wake()
        finally:
            self._socket.close()
            self._settle(list(self._waiters))

    def _wake(self) -> None:
        self._settle(self._bell.take())

    def _settle(self, tokens: list[int]) -> None:
        for token in tokens:
            for waiter in self._waiters.get(token, ()):
                if not waiter.done():
                    waiter.set_result(None)

    async def wait(self, loop: asyncio.AbstractEventLoop, handle: Handle) -> None:
        token = id(handle)
        if handle.ready(self._bell, token):
            # Other tasks get their turn between the batches of a flood.
            return await asyncio.sleep(0)
        waiter, waiters = loop.create_future(), self._waiters.setdefault(token, set())
        waiters.add(waiter)
        try:
            await waiter
        finally:
            waiters.remove(waiter)
            if not waiters:
                del self._waiters[token]


_listeners: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, weakref.ref[_Listener]]
_listeners = weakref.WeakKeyDictionary()


def _running_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        other = "trio" if "trio" in sys.modules else "another event loop"
        advice = "`trio.to_thread.run_sync`" if other == "trio" else "a thread"
        message = (
            f"Towline's async calls need asyncio, and do not run on {other}. Use `Claude` through {advice}."
        )
        raise ValidationError(message) from None


async def wait(handle: Handle) -> None:
    """Returns when the handle may have something to drain."""
    loop = _running_loop()
    known = _listeners.get(loop)
    listener = known() if known else None
    if listener is None or not listener.listening:
        listener = _Listener(loop)
        _listeners[loop] = weakref.ref(listener)
    await listener.wait(loop, handle)

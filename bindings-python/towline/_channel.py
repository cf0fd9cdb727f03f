"""Calls on one of the core's handles, and blocking reads of its items."""

from __future__ import annotations

import json
import sys
import threading
from collections import deque
from typing import Any

from ._generated import decode_error
from ._native import Bell, Handle, Refusal
from ._wire import encode

# Python runs signal handlers only in the main thread, and only between two native calls.
_SIGNAL_CHECK_MS = 20
_LONG_WAIT_MS = 3_600_000


class Channel:
    """All that the code which runs callbacks needs of a feed."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._end: dict[str, Any] | None = None
        self._draining = threading.Lock()
        self.items: deque[Any] = deque()

    def call(self, method: str, **params: Any) -> Any:
        try:
            return json.loads(self._handle.call(method, encode(params)))
        except Refusal as refusal:
            raise decode_error(json.loads(refusal.args[0])) from None

    def _poll(self) -> bool | None:
        """True if there is an item, False at the end, and None if neither has come yet."""
        with self._draining:
            if not self.items and self._end is None and (batch := self._handle.drain()):
                content, texts = batch
                items = content["items"]
                if (item_id := content.get("textItem")) is not None:
                    items = [{"type": "text", "text": text, "itemId": item_id} for text in items]
                for (item, block), text in zip(content["apart"], texts, strict=True):
                    holder = items[item] if block is None else items[item]["content"][block]
                    holder["output" if holder["type"] == "tool" else "text"] = text
                self.items.extend(items)
                self._end = content.get("end")
            if self.items:
                return True
            return None if self._end is None else False

    def wait(self) -> bool:
        """Blocks until there is an item, or gives False at the end."""
        while (found := self._poll()) is None:
            if _threads_are_greenlets():
                _wait_in_turn(self._handle)
            else:
                main = threading.current_thread() is threading.main_thread()
                self._handle.wait(_SIGNAL_CHECK_MS if main else _LONG_WAIT_MS)
        return found

    def forget_reader(self) -> None:
        """For a forked child, where the parent's reading thread may have stopped halfway."""
        self._draining = threading.Lock()
        self.items.clear()
        # The core drops the parent's items at the first look, which must come before any of the child's.
        self._handle.wait(0)

    @property
    def ended(self) -> bool:
        return self._end is not None

    def stop(self, method: str) -> None:
        """For clean-up, where a handle that is released or from before a fork has nothing left to stop."""
        try:  # noqa: SIM105 (this also runs while the interpreter is being torn down)
            self._handle.call(method, b"{}")
        except Refusal:
            pass


def _threads_are_greenlets() -> bool:
    monkey = sys.modules.get("gevent.monkey")
    return monkey is not None and monkey.is_module_patched("threading")


def _wait_in_turn(handle: Handle) -> None:
    """A native wait would stop every greenlet, and a wait on one of gevent's sockets lets them run."""
    import importlib

    reader, writer = importlib.import_module("gevent.socket").socketpair()
    with reader:
        bell = Bell(writer.detach())
        if not handle.ready(bell, 0):
            reader.recv(1)

"""Takes the core's requests for one client and hands each to the function that it names."""

from __future__ import annotations

import itertools
import os
import threading
import weakref
from typing import TYPE_CHECKING, Any

from ._crew import Crew
from ._invocation import NO_CALL_SITE, CallSite, Invocation
from ._log import log_telemetry, logger
from ._tracing import Tracer

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._channel import Channel
    from ._invocation import Owner

# These have no owner, because a client's last records come after the client has gone.
TELEMETRY = 0
TRACER = 1


class Host:
    """Its thread holds the user's functions weakly, so a function that refers to its client does not keep it alive."""

    def __init__(self, feed: Channel) -> None:
        self.feed = feed
        self.needed = False
        self._numbers = itertools.count(TRACER + 1)
        self._owners: weakref.WeakValueDictionary[int, Owner] = weakref.WeakValueDictionary()
        self._running: dict[int, Invocation] = {}
        self._crew = Crew()
        self._tracer = Tracer()
        self._threads: dict[int, threading.Thread] = {}

    def assign(self, owner: Owner) -> int:
        number = next(self._numbers)
        self._owners[number] = owner
        self.needed = True
        return number

    def release(self, number: int) -> None:
        if owner := self._owners.pop(number, None):
            owner.callbacks.pop(number, None)
            owner.call_sites.pop(number, None)

    def start(self) -> None:
        """Makes sure of the thread, which a forked child lacks. It takes no lock, which a fork could leave held."""
        process = os.getpid()
        if self.needed and process not in self._threads:
            thread = threading.Thread(target=self._pump, name="towline-host", daemon=True)
            if self._threads.setdefault(process, thread) is thread:
                self._running, self._crew = {}, Crew()
                self.feed.forget_reader()
                try:
                    thread.start()
                except RuntimeError:
                    del self._threads[process]
                    raise

    def _pump(self) -> None:
        while self.feed.wait():
            try:
                self._dispatch(self.feed.items.popleft())
            except Exception:
                logger().exception("A request from the core could not be handled")
        for invocation in list(self._running.values()):
            invocation.cancel()

    def _dispatch(self, item: dict[str, Any]) -> None:
        if item["type"] == "release":
            self.release(item["callback"])
        elif item["type"] == "cancel":
            if invocation := self._running.get(item["request"]):
                invocation.cancel()
        elif item["callback"] == TELEMETRY:
            self._report(item, log_telemetry)
        elif item["callback"] == TRACER:
            self._report(item, self._tracer.apply)
        else:
            self._invoke(item)

    def _report(self, call: dict[str, Any], receive: Callable[[Any], str | None]) -> None:
        """Runs on this thread, so that spans and records keep their order."""
        answer = None
        try:
            answer = self._call_site(call).variables.copy().run(receive, call["input"])
        finally:
            self.feed.call("respond", request=call["request"], value=answer)

    def _call_site(self, call: dict[str, Any]) -> CallSite:
        number = call.get("context", -1)
        owner = self._owners.get(number)
        return owner.call_sites.get(number, NO_CALL_SITE) if owner else NO_CALL_SITE

    def _invoke(self, call: dict[str, Any]) -> None:
        request, running = call["request"], self._running
        owner = self._owners.get(call["callback"])
        if owner is None:
            self.feed.call(
                "respond", request=request, error="the handle that it was passed to has been dropped"
            )
            return
        callback = owner.callbacks[call["callback"]]
        call_site = self._tracer.within(call.get("span"), self._call_site(call))
        invocation = Invocation(
            self.feed, call, callback, call_site, owner, lambda: running.pop(request, None)
        )
        running[request] = invocation
        invocation.begin(self._crew)

"""Threads for the user's blocking functions."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

# Calls come in bursts, and starting a thread costs more than the rest of a call.
_LINGER_SECONDS = 0.1


class Crew:
    """No call waits for another, since a bounded pool would deadlock on nested work. No thread delays the exit."""

    def __init__(self) -> None:
        self._idle: list[_Hand] = []

    def run(self, work: Callable[[], object]) -> None:
        try:
            hand = self._idle.pop()
        except IndexError:
            hand = _Hand()
            threading.Thread(target=self._serve, args=[hand], name="towline-call", daemon=True).start()
        hand.work.append(work)
        hand.has_work.release()

    def _serve(self, hand: _Hand) -> None:
        while True:
            if hand.has_work.acquire(timeout=_LINGER_SECONDS):
                hand.work.pop()()
                self._idle.append(hand)
                continue
            try:
                return self._idle.remove(hand)
            except ValueError:  # It has just been taken.
                continue


class _Hand:
    def __init__(self) -> None:
        self.work: list[Callable[[], object]] = []
        self.has_work = threading.Lock()
        self.has_work.acquire()

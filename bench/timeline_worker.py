"""Reads one conversation in one way, and prints what it cost. `timeline` runs it."""

import json
import sys
import time
from collections.abc import Callable

import towline

reading, *arguments = sys.argv[1:]


def live(earlier: str, prompt: str) -> Callable[[], int]:
    """Only the second prompt is timed. The answer is the length of its text and of its tools' output."""
    chat = towline.Claude(no_session_persistence=True).chat()

    def from_events() -> int:
        wanted = (towline.TextEvent, towline.ToolResultEvent)
        return sum(len(event.text) for event in chat.send(prompt) if isinstance(event, wanted))

    def from_changes() -> int:
        chat.send(prompt)
        length = 0
        for change in changes:
            item = change.get("item", change)
            if item["type"] != "user":
                length += len(item.get("text") or item.get("output") or "")
            if change.get("status") == "idle":
                break
        return length

    if reading == "events":
        chat.send(earlier).done()
        return from_events
    chat.timeline()
    chat.send(earlier).done()
    changes = chat.watch(limit=1)
    next(changes)
    return from_changes


def stored(session_id: str) -> Callable[[], bool]:
    if reading == "messages":
        return lambda: len(towline.get_session_messages(session_id)) >= 50
    return lambda: len(towline.get_timeline(session_id, limit=50 if reading == "page" else None).items) >= 50


work = live(*arguments) if reading in ("watch", "events") else stored(*arguments)
start = time.perf_counter()
cpu_start = time.process_time()
answer = work()
report = {"ms": (time.perf_counter() - start) * 1000, "cpu_ms": (time.process_time() - cpu_start) * 1000}
with open("/proc/self/status") as status:
    megabytes = next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
json.dump({**report, "megabytes": megabytes, "answer": answer}, sys.stdout)

"""Does one piece of history work with one Python library, and prints what it cost. `history` runs it."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

library, work, *session_ids = sys.argv[1:]
module = importlib.import_module(library)
view = {"view": "context"} if library == "towline" else {}
seconds = cpu_seconds = 0.0


def timed(function: Callable[..., Any], *arguments: str, **options: Any) -> Any:
    global seconds, cpu_seconds
    start, cpu_start = time.perf_counter(), time.process_time()
    result = function(*arguments, **options)
    seconds += time.perf_counter() - start
    cpu_seconds += time.process_time() - cpu_start
    return result


answer: list[Any]
if work == "usage":
    total = timed(module.get_usage).total
    answer = [
        total.input_tokens,
        total.output_tokens,
        total.cache_creation_input_tokens,
        total.cache_read_input_tokens,
    ]
elif work == "read":
    answer = [
        " ".join(message.uuid for message in timed(module.get_session_messages, session_id, **view))
        for session_id in session_ids
    ]
else:
    answer = [info.session_id for info in timed(module.list_sessions, limit=20 if work == "newest" else None)]

# What the parent is told of the peak would start from its own.
with open("/proc/self/status") as status:
    megabytes = next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
report = {"ms": seconds * 1000, "cpu_ms": cpu_seconds * 1000, "megabytes": megabytes}
json.dump({**report, "answer": answer}, sys.stdout)

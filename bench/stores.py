"""What a session store on a local disk adds to a turn, and whether that grows with the conversation."""

import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from lab import PLACE, number, row, sealed

from towline import Claude, DirectoryStore, Session

COLUMNS = ["Work", "Time, with a store / without", "Added", "Host CPU added", "Host's reads added"]
WORK = {
    "turn": "A turn on an open session",
    "long": "A session of 2,000 turns",
}
TURNS = {"turn": 100, "long": 2000}
SAMPLE = 100


def bytes_read() -> int:
    return int(Path("/proc/self/io").read_text().split()[1])


def timed(session: Session[Any], prompt: str) -> list[float]:
    """Milliseconds, milliseconds of CPU, and kilobytes read."""
    before = [time.perf_counter() * 1000, time.process_time() * 1000, bytes_read() / 1000]
    session.query(prompt)
    after = [time.perf_counter() * 1000, time.process_time() * 1000, bytes_read() / 1000]
    return [end - start for start, end in zip(before, after, strict=True)]


def run(turns: int) -> list[list[list[float]]]:
    """For each turn, the figures with a store and without. The two sessions take turns, so both see the same load."""
    # The homes are in memory, and the store has to be on a disk.
    with sealed() as (cwd, env), tempfile.TemporaryDirectory(dir=PLACE) as disk:
        options: dict[str, Any] = {"cwd": cwd, "env": env, "inherit_env": False, "spares": 0}
        with Claude(**options, executable=os.environ["CLAUDE_CLI"]) as claude:
            sessions = [claude.session(session_store=DirectoryStore(disk)), claude.session()]
            return [[timed(session, f"prompt {index}") for session in sessions] for index in range(turns)]


def report(title: str, turns: list[list[list[float]]]) -> None:
    stored, plain = (statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
    added = [statistics.median(ours[kind] - other[kind] for ours, other in turns) for kind in range(3)]
    figures = [f"{number(value)} {unit}" for value, unit in zip(added, ["ms", "ms", "KB"], strict=True)]
    row(title, f"{number(stored)} / {number(plain)} ms", *figures)


def compare(work: str, rounds: int) -> None:
    if work == "turn":
        report(WORK[work], [turn for _ in range(rounds) for turn in run(TURNS[work])[2:]])
        return
    turns = run(TURNS[work])
    report(f"{WORK[work]}: the first {SAMPLE}", turns[:SAMPLE])
    report(f"{WORK[work]}: the last {SAMPLE}", turns[-SAMPLE:])

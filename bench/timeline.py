"""The timeline beside the plainer way to the same conversation: its events, or its messages."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from lab import BENCH, PLACE, Report, corpus, medians, number, row, run_whole, sealed

COLUMNS = ["Work", "Language", "Beside", "Time", "CPU", "Peak memory"]
# The title, what it is compared with, and the worker's arguments: what is read, and the replayed prompts.
WORK = {
    "deltas": ("Watch 200,000 text deltas", "events", ["watch", "CONVERSATION 0", "REPLY 200000"]),
    "long": ("The same after 10,000 items", "events", ["watch", "CONVERSATION 10000", "REPLY 200000"]),
    "items": ("Watch 10,000 tool calls", "events", ["watch", "CONVERSATION 0", "CONVERSATION 10000"]),
    "stored": ("The timeline of a 100 MB session", "messages", ["timeline"]),
    "page": ("Its last 50 items", "messages", ["page"]),
}
WORKERS: dict[str, list[Any]] = {
    "Python": [sys.executable, BENCH / "timeline_worker.py"],
    "Node": ["node", PLACE / "timeline_worker.mjs"],
}
UNITS = {"ms": "ms", "cpu_ms": "ms", "megabytes": "MB"}


def run(language: str, reading: str, prompts: list[str]) -> Report:
    if prompts:
        with sealed(replays=True) as (cwd, env):
            _, output = run_whole([*WORKERS[language], reading, *prompts], cwd, env)
    else:
        path, manifest = corpus("flat")
        with tempfile.TemporaryDirectory() as home:
            env = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_CONFIG_DIR": str(path)}
            command = [*WORKERS[language], reading, manifest["big_session"]["id"]]
            _, output = run_whole(command, Path(home), env)
    report: Report = json.loads(output)
    return report


def compare(work: str, rounds: int) -> None:
    title, baseline, (reading, *prompts) = WORK[work]
    contenders = [(language, way) for language in WORKERS for way in (reading, baseline)]
    found = medians(title, contenders, rounds, lambda contender: run(*contender, prompts))
    for language in WORKERS:
        ours = found[language, reading]
        plain = found[language, baseline]
        cells = [f"{number(ours[key])} / {number(plain[key])} {unit}" for key, unit in UNITS.items()]
        row(title, language, baseline, *cells)

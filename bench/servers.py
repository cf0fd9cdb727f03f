"""The calls that a server makes on one client, each language beside its own official SDK."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from lab import BENCH, PLACE, Report, medians, number, row, sealed

from towline.testing import ScriptedModel

COLUMNS = ["Work", "Language", "Measure", "Towline / official"]
WORK = {
    "same": "The same options again",
    "resume": "Resuming one of two recent conversations",
    "cwd": "A different `cwd` each time",
    "prompt": "A different system prompt each time",
    "varied": "A different model, schema and tool closure each time",
    "key": "A new `session_key` each time",
    "chat": "A new chat, from `send` to its first text",
    "burst": "Bursts of 8 calls, 3 s apart",
    "mixed": "200 users, arriving at random",
}
# A report's key, its title and its unit.
MEDIAN = [("median", "Median time", "ms")]
MEASURES = {
    "burst": [("p95", "95th percentile", "ms")],
    "mixed": [
        ("median", "Median time to first text", "ms"),
        ("p99", "99th percentile time to first text", "ms"),
        ("rate", "Turns a second", "/s"),
        ("megabytes", "Peak memory of host and CLIs", "MB"),
    ],
}
WORKERS = {
    "Python": [sys.executable, BENCH / "servers_worker.py"],
    "Node": ["node", PLACE / "servers_worker.mjs"],
}
USERS = 200
ARRIVAL_SECONDS = 20
# More than the official SDKs can serve on two cores. No library can show a higher rate than this.
ARRIVALS_A_SECOND = 15
REPLIES: list[Any] = [
    {"when": "typed", "tools": [{"name": "StructuredOutput", "input": {"n": 1}}], "repeat": True},
    {"text": "re: {prompt}", "repeat": True},
]


def arrivals() -> list[tuple[float, int]]:
    """When each turn of the mixed load arrives, and whose it is. Some users are busier than others."""
    dice = random.Random(7)
    count = ARRIVAL_SECONDS * ARRIVALS_A_SECOND
    times = sorted(dice.uniform(0, ARRIVAL_SECONDS) for _ in range(count))
    users = dice.choices(range(USERS), weights=[rank**-0.5 for rank in range(1, USERS + 1)], k=count)
    return list(zip(times, users, strict=True))


def tree_megabytes(pid: int) -> float:
    """The memory of a process and its descendants, with shared pages counted once."""
    process = Path(f"/proc/{pid}")
    try:
        lines = (process / "smaps_rollup").read_text().splitlines()
        children = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    except OSError:  # It has just ended.
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
    return own + sum(tree_megabytes(int(child)) for child in children)


def run(work: str, language: str, library: str) -> Report:
    command = [*WORKERS[language], library, work, json.dumps(arrivals())]
    peak = 0.0
    with sealed() as (cwd, env), ScriptedModel(REPLIES) as model, tempfile.TemporaryFile() as output:
        # The usual model cannot give a typed answer.
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"):
            env[name] = model.options["env"][name]
        for user in range(USERS):
            (cwd / f"user-{user}").mkdir()
        with subprocess.Popen(command, cwd=cwd, env=env, stdout=output) as worker:
            while work == "mixed" and worker.poll() is None:
                peak = max(peak, tree_megabytes(worker.pid))
                time.sleep(1)
        if worker.returncode:
            sys.exit(f"{library} in {language} failed at {work}")
        output.seek(0)
        found = json.load(output)
    percentiles = statistics.quantiles(found["times"], n=100, method="inclusive")
    return {
        "median": statistics.median(found["times"]),
        "p95": percentiles[94],
        "p99": percentiles[98],
        "rate": len(found["times"]) / found["seconds"],
        "megabytes": peak,
        "answer": found["answers"],
    }


def compare(work: str, rounds: int) -> None:
    contenders = [(language, library) for language in WORKERS for library in ("towline", "official")]
    found = medians(WORK[work], contenders, rounds, lambda contender: run(work, *contender))
    for language in WORKERS:
        for key, title, unit in MEASURES.get(work, MEDIAN):
            ours = found[language, "towline"][key]
            theirs = found[language, "official"][key]
            gain = ours / theirs if key == "rate" else theirs / ours
            row(WORK[work], language, title, f"{number(ours)} / {number(theirs)} {unit} ({gain:.1f}x)")

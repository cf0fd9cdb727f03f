"""Runs each piece of work through each library in turn, every time in a new process, and prints medians and ratios."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from towline.testing import ScriptedModel

BENCH = Path(__file__).resolve().parent
PLACE = BENCH.parent / ".cache" / "bench"
WORK = {
    "import": "Import",
    "first": "First query of a new process, import included",
    "repeated": "A repeated one-shot query, one second apart",
    "turn": "A turn on an open session",
    "batch": "40 one-shots, 4 at a time",
    "deltas": "200,000 text deltas",
    "results": "2,000 tool results of 50 KB",
}
REPLAYED = {"deltas", "results"}
HAS_RAW_DRIVER = {"first", "turn"}
WORKERS = {
    "Python": [sys.executable, BENCH / "turns_worker.py"],
    "Node": ["node", PLACE / "turns_worker.mjs"],
}


def run(language: str, library: str, work: str) -> dict[str, Any]:
    with ScriptedModel([{"text": "re: {prompt}", "repeat": True}]) as model:
        cli = BENCH / "replay_cli.py" if work in REPLAYED else os.environ["CLAUDE_CLI"]
        env = {name: value for name, value in model.options["env"].items() if value is not None}
        env |= {"CLAUDE_CLI": str(cli), "PATH": f"{Path(sys.executable).parent}:{env['PATH']}"}
        # The CLI's first start in a home sets that home up, which is no library's cost.
        warm_up = [os.environ["CLAUDE_CLI"], "--print", "hi"]
        subprocess.run(
            warm_up, cwd=model.cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
        printed = subprocess.check_output([*WORKERS[language], library, work], cwd=model.cwd, env=env)
        # A CLI that is still exiting must not slow the next run.
        time.sleep(0.3)
    measured: dict[str, Any] = json.loads(printed)
    return measured


def compare(work: str, rounds: int) -> None:
    contenders = [(language, library) for language in WORKERS for library in ("towline", "official")]
    contenders += [("Python", "raw")] * (work in HAS_RAW_DRIVER)
    runs: dict[tuple[str, str], list[dict[str, Any]]] = {contender: [] for contender in contenders}
    for _ in range(rounds):
        for contender in contenders:
            runs[contender].append(run(*contender, work))
    answers = {contender: {json.dumps(one["answer"]) for one in many} for contender, many in runs.items()}
    if len(set().union(*answers.values())) != 1:
        sys.exit(f"The libraries disagree on {work}: {answers}")

    def median(language: str, library: str, key: str) -> float:
        return float(statistics.median(one[key] for one in runs[language, library]))

    for language in WORKERS:
        cells = [WORK[work], language]
        for key, unit in (("ms", "ms"), ("cpu_ms", "ms"), ("megabytes", "MB")):
            ours, theirs = median(language, "towline", key), median(language, "official", key)
            digits = int(ours < 20)
            cells.append(f"{ours:,.{digits}f} / {theirs:,.{digits}f} {unit} ({theirs / ours:.1f}x)")
        print(f"| {' | '.join(cells)} |", flush=True)
    if work in HAS_RAW_DRIVER:
        print(f"| {WORK[work]} | Raw driver | {median('Python', 'raw', 'ms'):,.1f} ms | | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of: {', '.join(WORK)}")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    # Node finds packages from where a script lies.
    shutil.copy(BENCH / "turns_worker.mjs", PLACE)
    print("| Work | Language | Time, Towline / official | Host CPU | Peak memory |\n|---|---|---|---|---|")
    for work in arguments.work or WORK:
        compare(work, arguments.rounds)


main()

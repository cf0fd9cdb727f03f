"""Measures the history reader from Python and Node beside the official SDKs and ccusage.

Every run is a fresh process with a warm file cache, and only the calls are timed. ccusage is a command, so its whole
process is. The first use writes 700 MB of transcripts to .cache/bench.
It fails if Towline's answers differ from the TypeScript SDK's or from the corpus's true totals.
"""

import argparse
import hashlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
PLACE = BENCH.parent / ".cache" / "bench"
TOKENS = ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
CCUSAGE_TOKENS = ["inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"]
OURS = ["Towline, Python", "Towline, Node"]
SDKS = ["TypeScript SDK", "Python SDK"]


@dataclass
class Work:
    name: str
    title: str
    target: int
    corpus: Path
    arguments: list[str]
    peers: list[str]
    # By default the first peer's answer is the right one.
    answer: list[int] | None = None


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: float
    answer: str


def corpus(name: str, *arguments: str) -> tuple[Path, Any]:
    path = PLACE / f"corpus-{name}"
    if not (path / "manifest.json").exists():
        shutil.rmtree(path, ignore_errors=True)
        subprocess.run([sys.executable, BENCH / "make_corpus.py", path, *arguments], check=True)
    return path, json.loads((path / "manifest.json").read_text())


def plan() -> list[Work]:
    mixed, manifest = corpus("mixed")
    flat, flat_manifest = corpus("flat", "--sessions=0", "--compact-mb=0")
    big, flat_big = manifest["big_session"]["id"], flat_manifest["big_session"]["id"]
    others = sorted(path.stem for path in mixed.glob("projects/*/*.jsonl") if path.stem != big)
    totals = [manifest["totals"][name] for name in TOKENS]
    return [
        Work("list", "List 2,001 sessions", 5, mixed, ["list"], SDKS),
        Work("newest", "List the newest 20", 4, mixed, ["newest"], SDKS),
        Work("many", "Read 2,000 sessions (context)", 3, mixed, ["read", *others], SDKS),
        Work("flat", "Read one 100 MB session, never compacted", 2, flat, ["read", flat_big], SDKS),
        Work("compacted", "The same when compacted (context)", 2, mixed, ["read", big], SDKS),
        Work("usage", "Usage over 600 MB", 2, mixed, ["usage"], ["ccusage"], totals),
    ]


def measure(library: str, work: Work, home: str) -> Run:
    python = [sys.executable, BENCH / "history_worker.py"]
    node = ["node", PLACE / "history_worker.mjs"]
    commands: dict[str, list[Any]] = {
        "Towline, Python": [*python, "towline", *work.arguments],
        "Towline, Node": [*node, "towline", *work.arguments],
        "Python SDK": [*python, "claude_agent_sdk", *work.arguments],
        "TypeScript SDK": [*node, "@anthropic-ai/claude-agent-sdk", *work.arguments],
        "ccusage": [PLACE / "node_modules" / ".bin" / "ccusage", "claude", "daily", "--json", "--offline"],
    }
    env = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_CONFIG_DIR": str(work.corpus)}
    start = time.perf_counter()
    with subprocess.Popen(commands[library], cwd=home, env=env, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{library} failed at: {work.title}")
    report = json.loads(output)
    if library != "ccusage":
        return Run(**report | {"answer": digest(report["answer"])})
    totals = [report["totals"][name] for name in CCUSAGE_TOKENS]
    return Run(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak(used), digest(totals))


def digest(answer: list[Any]) -> str:
    """Keeps this process small, since a child's peak memory starts from its parent's."""
    if not any(answer):
        sys.exit("a library found nothing in the corpus")
    return hashlib.sha256(json.dumps(answer).encode()).hexdigest()


def peak(used: resource.struct_rusage) -> int:
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def compare(work: Work, rounds: int, home: str) -> bool:
    """Prints one table, and tells whether Towline's answers were right."""
    runs: dict[str, list[Run]] = {library: [] for library in OURS + work.peers}
    # Libraries take turns, so that a busy moment does not fall on one alone.
    for _ in range(rounds):
        for library, results in runs.items():
            results.append(measure(library, work, home))

    def median(library: str, field: str) -> float:
        return float(statistics.median(getattr(result, field) for result in runs[library]))

    fastest = min(work.peers, key=lambda peer: median(peer, "seconds"))
    answer = digest(work.answer) if work.answer else runs[work.peers[0]][0].answer
    agrees = {
        library: all(result.answer == answer for result in results) for library, results in runs.items()
    }
    print(f"\n{work.title}: target {work.target} times the speed of the fastest peer ({fastest})")
    print(f"{'':16}{'ms':>9}{'speed':>8}{'CPU ms':>9}{'speed':>8}{'peak MB':>9}{'share':>8}  answer")
    for library in runs:
        wall, cpu, memory = (median(library, field) for field in ("seconds", "cpu_seconds", "peak_bytes"))
        print(
            f"{library:16}{wall * 1e3:9.1f}{median(fastest, 'seconds') / wall:7.1f}x"
            f"{cpu * 1e3:9.1f}{median(fastest, 'cpu_seconds') / cpu:7.1f}x"
            f"{memory / 1e6:9.0f}{memory / median(fastest, 'peak_bytes'):8.0%}"
            f"  {'same' if agrees[library] else 'DIFFERS'}",
            flush=True,
        )
    return all(agrees[library] for library in OURS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "only", nargs="*", help="list, newest, many, flat, compacted or usage; all by default"
    )
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    # Node finds packages from the place of the importing file.
    shutil.copy(BENCH / "history_worker.mjs", PLACE)
    works = plan()
    if unknown := set(options.only) - {work.name for work in works}:
        parser.error(f"there is no work called {', '.join(sorted(unknown))}")
    chosen = [work for work in works if work.name in options.only or not options.only]
    with tempfile.TemporaryDirectory() as home:
        right = [compare(work, options.rounds, home) for work in chosen]
    if not all(right):
        sys.exit("Towline gave a wrong answer")


if __name__ == "__main__":
    main()

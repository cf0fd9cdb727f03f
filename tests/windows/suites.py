"""Run the suites under Wine. `run` has built and installed what they need, and starts this where `wine` is on PATH."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "tests/scenarios"))

from referee.wine import COMMANDS, PLACE, under_wine  # noqa: E402

Command = list[str | Path]


def listed(file: str, suite: str) -> list[str]:
    """The lines of a file's section `[suite]`."""
    sections = re.split(r"^\[(.+)\]$", (HERE / file).read_text(), flags=re.MULTILINE)
    lines = dict(zip(sections[1::2], sections[2::2], strict=True)).get(suite, "").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def rust(everything: bool) -> list[Command]:
    skips = [f"--skip={name}" for name in listed("left-out.txt", "rust")]
    sample = [] if everything else listed("sample.txt", "rust")
    return [
        under_wine("test-library", "--test-threads=3", *skips, *sample),
        under_wine("test-history", "--test-threads=2", *skips),
        under_wine("test-towline", "--quiet", *skips),
    ]


def scenarios(everything: bool) -> list[Command]:
    def names(host: str) -> list[str]:
        files = sorted((ROOT / "tests/scenarios").rglob("*.json"))
        left_out = listed("left-out.txt", "scenarios")
        possible = [file.name for file in files if file.stem not in left_out]
        return possible if everything else listed("sample.txt", f"scenarios {host}")

    return [[sys.executable, "tests/scenarios/play.py", "--wine", host, *names(host)] for host in COMMANDS]


def python(everything: bool) -> list[Command]:
    skips = [f"--deselect=tests/python/{name}" for name in listed("left-out.txt", "python")]
    sample = [] if everything else [f"tests/python/{name}" for name in listed("sample.txt", "python")]
    options = ["--quiet", "--tb=short", "-p", "no:cacheprovider"]
    return [under_wine("python", "-m", "pytest", *options, *skips, *sample, PYTHONUTF8="1")]


def node(everything: bool) -> list[Command]:
    skips = [f"--test-skip-pattern={name}" for name in listed("left-out.txt", "node")]
    files = [
        f"tests/node/{name}" for name in (["*.test.mjs"] if everything else listed("sample.txt", "node"))
    ]
    return [under_wine("node", "--test", "--test-reporter=spec", "--test-concurrency=2", *skips, *files)]


SUITES = {"rust": rust, "scenarios": scenarios, "python": python, "node": node}


def passes(command: Command) -> bool:
    began = time.monotonic()
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(f"{ran.stdout.decode(errors='replace')}--- {time.monotonic() - began:.0f} s\n", flush=True)
    return ran.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("suites", nargs="*", choices=SUITES)
    given = parser.parse_args()
    chosen = given.suites or list(SUITES)
    commands = [command for suite in chosen for command in SUITES[suite](given.all)]
    # Where the CLI looks for the Bash of Git for Windows.
    git = Path(os.environ["WINEPREFIX"], "drive_c/Program Files/Git/bin")
    git.mkdir(parents=True, exist_ok=True)
    shutil.copy(PLACE / "bin/bash.exe", git)
    # Wine's own processes start here, so that no scenario takes them for its host's.
    subprocess.run(["wineserver", "--persistent"], check=True)
    try:
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True)
        with ThreadPoolExecutor(2) as threads:
            outcomes = list(threads.map(passes, commands))
        if "rust" in chosen:
            outcomes.append(passes(under_wine("test-library", "--ignored", "windows::")))
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)
    sys.exit(0 if all(outcomes) else f"{outcomes.count(False)} of the suites failed under Wine.")


if __name__ == "__main__":
    main()

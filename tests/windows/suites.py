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
LOGS = ROOT / ".cache/logs"
sys.path.insert(0, str(ROOT / "tests/scenarios"))

from referee.wine import COMMANDS, PLACE, PROJECT, under_wine, windows_path  # noqa: E402

Command = list[str | Path]


def listed(file: str, suite: str) -> list[str]:
    """The lines of a file's section `[suite]`."""
    sections = re.split(r"^\[(.+)\]$", (HERE / file).read_text(), flags=re.MULTILINE)
    lines = dict(zip(sections[1::2], sections[2::2], strict=True)).get(suite, "").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def rust(everything: bool) -> dict[str, Command]:
    skips = [f"--skip={name}" for name in listed("left-out.txt", "rust")]
    sample = [] if everything else listed("sample.txt", "rust")
    slow = [] if everything else [f"--skip={name}" for name in listed("sample.txt", "slow")]
    return {
        "library": under_wine("test-library", "--test-threads=3", *skips, *sample),
        "cli": under_wine("test-cli", "--test-threads=2", *skips, *sample),
        "history": under_wine("test-history", "--quiet", *skips, *slow),
        "unit": under_wine("test-towline", "--quiet", *skips, *slow),
    }


def scenarios(everything: bool) -> dict[str, Command]:
    def names(host: str) -> list[str]:
        return [] if everything else listed("sample.txt", f"scenarios {host}")

    play = [sys.executable, "tests/scenarios/play.py", "--wine"]
    return {f"scenarios-{host}": [*play, host, *names(host)] for host in COMMANDS}


def python(everything: bool) -> dict[str, Command]:
    skips = [f"--deselect=tests/python/{name}" for name in listed("left-out.txt", "python")]
    sample = [] if everything else [f"tests/python/{name}" for name in listed("sample.txt", "python")]
    options = ["--verbose", "--tb=short", "-o", "cache_dir=.cache/windows/pytest", "-o", "pythonpath="]
    if everything:
        # On Windows a test that times out ends its process. With workers, the other tests still run.
        options.append("--numprocesses=2")
    return {"python": under_wine("python", "-m", "pytest", *options, *skips, *sample, PYTHONUTF8="1")}


def node(everything: bool) -> dict[str, Command]:
    skips = [f"--test-skip-pattern={name}" for name in listed("left-out.txt", "node")]
    sample = [] if everything else listed("sample.txt", "node")
    files = sorted(ROOT.glob("tests/node/*.test.mjs"))
    files = [file for file in files if file.name not in listed("left-out.txt", "node files")]
    files = [file for file in files if everything or any(name in file.read_text() for name in sample)]
    options = ["--test", "--test-reporter=spec", *skips, *(f"--test-name-pattern={name}" for name in sample)]
    copies = [(PROJECT / "tests" / file.name).relative_to(ROOT) for file in files]
    return {"node": under_wine("node", *options, *copies, TOWLINE_TEST_CHECKOUT=windows_path(ROOT))}


def install_wheel() -> Command:
    (wheel,) = PLACE.glob("dist/towline-*-cp310-abi3-win_amd64.whl")
    # The pip that comes inside Python, which runs without being installed itself.
    (pip,) = PLACE.glob("programs/Lib/ensurepip/_bundled/pip-*.whl")
    install = ["install", "--no-index", "--force-reinstall", "--no-compile", "--no-warn-script-location"]
    return under_wine("python", windows_path(pip / "pip"), *install, windows_path(wheel))


def install_tarballs() -> Command:
    """Also copies the tests into the project, where `towline` is the installed package and not the checkout."""
    shutil.rmtree(PROJECT, ignore_errors=True)
    shutil.copytree(ROOT / "tests/node", PROJECT / "tests")
    (PROJECT / "package.json").write_text('{"private": true}')
    install = ["install", "--offline", "--no-audit", "--no-fund", "--prefix", windows_path(PROJECT)]
    npm = windows_path(PLACE / "programs/node_modules/npm/bin/npm-cli.js")
    return under_wine("node", npm, *install, *map(windows_path, PLACE.glob("dist/*.tgz")))


def installed_commands() -> dict[str, Command]:
    """The launchers that pip and npm write for the `towline` command."""
    return {
        "python-command": under_wine(windows_path(PLACE / "programs/Scripts/towline.exe"), "--version"),
        "node-command": under_wine(
            "cmd", "/c", windows_path(PROJECT / "node_modules/.bin/towline.cmd"), "--version"
        ),
    }


SUITES = {"rust": rust, "scenarios": scenarios, "python": python, "node": node}


def passes(name: str, command: Command, seconds: int = 600) -> bool:
    """Runs one suite. A suite that hangs is ended after that many seconds, and fails."""
    began = time.monotonic()
    log = LOGS / f"windows-{name}"
    log.parent.mkdir(exist_ok=True)
    limited = ["timeout", "--verbose", "--kill-after=5", str(seconds), *command]
    with log.open("wb") as output:
        ran = subprocess.run(limited, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    print(f"{log.read_text(errors='replace')}--- {name} took {time.monotonic() - began:.0f} s\n", flush=True)
    return ran.returncode == 0


def run_all(commands: dict[str, Command], seconds: int) -> dict[str, bool]:
    """The core's tests need no package, so they run while the packages are installed."""
    # More than there are cores, because the scenarios mostly wait for idle threads to end.
    with ThreadPoolExecutor(4) as threads:
        pip = threads.submit(passes, "pip", install_wheel())
        npm = threads.submit(passes, "npm", install_tarballs())

        def run(name: str) -> bool:
            if "python" in name and not pip.result():
                return False
            if "node" in name and not npm.result():
                return False
            return passes(name, commands[name], seconds)

        passed = dict(zip(commands, threads.map(run, commands), strict=True))
        return {"pip": pip.result(), "npm": npm.result(), **passed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("suites", nargs="*", choices=SUITES)
    given = parser.parse_args()
    chosen = given.suites or list(SUITES)
    commands = {name: command for suite in chosen for name, command in SUITES[suite](given.all).items()}
    # Where the CLI looks for the Bash of Git for Windows.
    git = Path(os.environ["WINEPREFIX"], "drive_c/Program Files/Git/bin")
    git.mkdir(parents=True, exist_ok=True)
    shutil.copy(PLACE / "bin/bash.exe", git)
    # Wine's own processes start here, so that no scenario takes them for its host's.
    subprocess.run(["wineserver", "--persistent"], check=True)
    try:
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True)
        passed = run_all(commands | installed_commands(), seconds=3600 if given.all else 600)
        if "rust" in chosen:
            passed["alone"] = passes("alone", under_wine("test-library", "--ignored", "windows::"))
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)
    if "rust" in chosen:
        # A filter that matches no test is no error to Rust's test runner.
        ran = "".join((LOGS / f"windows-{name}").read_text(errors="replace") for name in ["library", "cli"])
        passed |= {name: False for name in listed("sample.txt", "rust") if name not in ran}
    if failed := [name for name in passed if not passed[name]]:
        sys.exit(f"Failed under Wine: {' '.join(failed)}")


if __name__ == "__main__":
    main()

"""A host: a small program in one language that uses Towline as it is told. README.md has the messages."""

import functools
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import ClassVar

from . import census

ROOT = Path(__file__).resolve().parents[3]
FAULTY_CLI = ROOT / "tests/fixtures/faulty_cli.py"


def output_of(*command):
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def rust():
    # The same packages as in tests/rust/run, or Cargo would choose other features and build again.
    packages = ["--package=towline", "--package=towline-snippets", "--package=xtask"]
    build = ["cargo", "test", "--quiet", "--locked", "--no-run", "--test=library", "--message-format=json"]
    built = map(json.loads, output_of(*build, *packages, "--features=towline/boundary").splitlines())
    program = next(item["executable"] for item in built if item.get("target", {}).get("name") == "library")
    return [program, "--exact", "scenario_host::serve", "--ignored", "--nocapture"]


PYTHON = [sys.executable, "-X", "faulthandler", ROOT / "tests/python/scenario_host.py"]
NODE = ["--expose-gc", ROOT / "tests/node/scenario-host.mjs"]
SWIFT = [ROOT / ".build/debug/TowlinePackageTests.xctest", "--testing-library", "swift-testing"]
COMMANDS = {
    "rust": rust,
    "python": lambda: [*PYTHON, "Claude"],
    "python-async": lambda: [*PYTHON, "AsyncClaude"],
    "node": lambda: [output_of("node", "--print", "process.execPath"), *NODE],
    "bun": lambda: [output_of("tools/install-bun"), *NODE],
    "swift": lambda: [*SWIFT, "--filter", "ScenarioHost"],
}


class Host:
    is_windows = False
    faulty_cli = str(FAULTY_CLI)
    MARKERS: ClassVar = {
        "SCENARIO_HOST": "1",
        # As if the host itself ran under Claude Code.
        "CLAUDECODE": "1",
        "CLAUDE_CODE_SESSION_ID": "parent",
    }

    def __init__(self, command):
        self.folder = Path(tempfile.mkdtemp(prefix="scenarios-")).resolve()
        for name in ["bin", "tmp", "home/.local/bin"]:
            (self.folder / name).mkdir(parents=True)
        command, environment = self.prepare(command)
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=self.folder, env=environment, stdin=pipe, stdout=pipe)
        self.find_own_processes()
        self._ids, self._waiting, self._sending = itertools.count(), {}, threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    @functools.cached_property
    def real_cli(self):
        return output_of("tools/install-cli")

    @property
    def bare_path(self):
        """A PATH on which the faulty CLI can run, and that could not hold the user's own CLI."""
        return str(self.folder / "bin")

    def prepare(self, command):
        """Fills the folder, and gives the host's command line and environment."""
        (self.folder / "bin/python3").symlink_to(os.path.realpath(sys.executable))
        # Where the native installer puts the CLI, which is the first place that discovery tries after PATH.
        (self.folder / "home/.local/bin/claude").symlink_to(FAULTY_CLI)
        environment = {
            "HOME": self.folder / "home",
            "TMPDIR": self.folder / "tmp",
            "PATH": f"{self.folder}/bin:/usr/bin:/bin",
            "PYTHONPATH": ROOT / "bindings-python",
        }
        return command, environment | self.MARKERS

    def find_own_processes(self):
        self.pid = self.process.pid

    def local_path(self, path):
        """A path of the host's, as the referee can open it."""
        return path

    def kill(self):
        census.kill([self.pid])
        self.process.wait()

    def _listen(self):
        with self.process.stdout as lines:
            # A host that lives in a test framework shares its output.
            for reply in (json.loads(line) for line in lines if line.startswith(b"{")):
                self._waiting.pop(reply.pop("id")).set_result(reply)
        for waiting in list(self._waiting.values()):
            waiting.set_exception(AssertionError(f"the host ended with code {self.process.wait()}"))

    def send(self, do, **fields):
        """The reply to come. Its `id` names a turn to `cancel`."""
        reply = Future()
        with self._sending:
            reply.id = next(self._ids)
            self._waiting[reply.id] = reply
            self.process.stdin.write(json.dumps({"id": reply.id, "do": do, **fields}).encode() + b"\n")
            self.process.stdin.flush()
        return reply

    def ask(self, do, **fields):
        return self.send(do, **fields).result(census.PATIENCE)

    def processes(self):
        return census.descendants([self.pid])

    def settle(self):
        """Notes what the host keeps for good. Towline's runtime starts on first use, so one turn comes first."""
        model = self.ask("model", script=[])
        self.spare_threads = model.get("spareThreads", 0)
        options = {"cwd": model["cwd"], "env": model["env"], "inheritEnv": False}
        self.ask("client", options={**options, "executable": self.faulty_cli}, guard="allow")
        # The stall makes the host's language set up its timers.
        outcome = self.ask("turn", prompt="hi", stream=True, interruptAt="result", stallMs=1)
        assert outcome.get("text") == "echo: hi", outcome
        self.ask("close")
        self.note_held()

    def note_held(self):
        held = None
        while held != (held := (census.descriptors(self.pid), len(census.threads(self.pid)))):
            time.sleep(0.2)
        self.descriptors, self.threads = held

    def newly_held(self):
        threads = census.threads(self.pid)
        return {
            "descriptors": census.descriptors(self.pid) - self.descriptors,
            "threads": threads if len(threads) > self.threads + self.spare_threads else None,
        }

    def leftovers(self):
        found = {"processes": self.processes(), "files": os.listdir(self.folder / "tmp"), **self.newly_held()}
        return {kind: left for kind, left in found.items() if left}

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        census.wait_until_none(lambda: census.kill(left := census.descendants()) or left, "cannot kill")
        shutil.rmtree(self.folder)

"""Hosts that are Windows programs. Under Wine each is a process of Linux too, so the same census sees it."""

import os
import re
import shutil
import subprocess
from collections import Counter

from . import census
from .host import ROOT, Host

# What tests/windows has installed and built.
PLACE = ROOT / ".cache/windows"
# The npm project that has the packages and a copy of the Node tests.
PROJECT = PLACE / "project"
POOL_THREAD = "wine_threadpool"
# How `handles` shows it: a file without a name, with only the right to wait for it.
SOCKET_WATCHER = "file 0x100000"
PROGRAMS = [PLACE / "bin", PLACE / "programs", PLACE / "programs/Library/usr/bin"]


def windows_path(path):
    """Wine shows all of Linux as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def under_wine(*command, **variables):
    """The command line that runs a Windows program with the stage's programs on PATH."""
    variables = {
        "PATH": ";".join([*map(windows_path, PROGRAMS), r"C:\windows\system32"]),
        "CLAUDE_CLI": windows_path(PLACE / "claude.exe"),
        **variables,
    }
    settings = [f"{name}={value}" for name, value in variables.items()]
    return ["wine", PLACE / "bin/relay.exe", *settings, *command]


PYTHON = ["python", "-X", "utf8", windows_path(ROOT / "tests/python/scenario_host.py")]
COMMANDS = {
    "rust": ["test-library", "--exact", "scenario_host::serve", "--ignored", "--nocapture"],
    "python": [*PYTHON, "Claude"],
    "python-async": [*PYTHON, "AsyncClaude"],
    "node": ["node", "--expose-gc", windows_path(PROJECT / "tests/scenario-host.mjs")],
}


class WineHost(Host):
    is_windows = True
    real_cli = windows_path(PLACE / "claude.exe")
    faulty_cli = windows_path(PLACE / "bin/faulty_cli.exe")
    bare_path = windows_path(PLACE / "programs")

    def prepare(self, command):
        installed = self.folder / "home/.local/bin/claude"
        for suffix in [".exe", ".py"]:
            shutil.copy(PLACE / f"bin/faulty_cli{suffix}", installed.with_suffix(suffix))
        self._program = command[0]
        temporary = windows_path(self.folder / "tmp")
        places = {"USERPROFILE": windows_path(self.folder / "home"), "TEMP": temporary, "TMP": temporary}
        # With CLAUDE_CLI, no scenario could leave the CLI for Towline to find.
        command = under_wine(*command, CLAUDE_CLI="", **places, **self.MARKERS)
        return command, os.environ | {"RELAY_PID_FILE": windows_path(self.folder / "pid")}

    def find_own_processes(self):
        """The host is the child of the relay, and either may have a console."""

        def hosts():
            return [pid for pid, line in self._all().items() if line.startswith(f"{self._program} ")]

        census.wait_until_none(lambda: not hosts(), "the host never started")
        self.pid = hosts()[0]
        self._own = list(self._all())

    def _all(self):
        """With each program under its bare name, as a shell command would give it."""
        found = census.descendants([self.process.pid])
        return {pid: re.sub(r"^(\S*\\)?([\w-]+)\.exe", r"\2", line) for pid, line in found.items()}

    def processes(self):
        return {pid: line for pid, line in self._all().items() if pid not in self._own}

    def note_held(self):
        super().note_held()
        self._thread_ids = set(census.named_threads(self.pid))
        self._handles = self._count_handles()

    def newly_held(self):
        """Linux's descriptors show little here. Wine keeps pipes in its server, and gives each thread four."""
        threads = census.named_threads(self.pid)
        new_threads = [name for thread, name in threads.items() if thread not in self._thread_ids]
        # Node waits for its input on a thread of the system's pool, which need not be the one that it began with.
        if self._program == "node" and list(threads.values()).count(POOL_THREAD) == 1:
            new_threads = [name for name in new_threads if name != POOL_THREAD]
        new_descriptors = census.descriptors(self.pid) - self.descriptors
        held = {
            "threads": new_threads,
            "descriptors": {target for _, target in new_descriptors if not target.startswith("pipe:")},
        }
        # This starts a process, so it comes last.
        return held if any(held.values()) else {"handles": self._count_handles() - self._handles}

    def _count_handles(self):
        """How many files (with pipes and sockets), processes and jobs the host has open, as Windows reports them."""
        command = ["wine", PLACE / "bin/handles.exe", (self.folder / "pid").read_text()]
        listed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        counts = Counter(line.strip() for line in listed.splitlines())
        assert listed.count("file ") >= 3, f"the host's standard streams are not among {counts}"
        # Tokio watches its sockets through one handle, which it closes only at the event after the last socket.
        return counts - Counter([SOCKET_WATCHER])

    def local_path(self, path):
        return path.removeprefix("Z:").replace("\\", "/")

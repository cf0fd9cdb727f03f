"""Hosts that are Windows programs. Under Wine each is a process of Linux too, so the same census sees it."""

import os
import re
import shutil

from . import census
from .host import ROOT, Host

# What tests/windows has installed and built.
PLACE = ROOT / ".cache/windows"
PROGRAMS = [PLACE / "bin", PLACE / "programs", PLACE / "programs/Library/usr/bin"]


def windows_path(path):
    """Wine shows all of Linux as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def under_wine(*command, **variables):
    """The command line that runs a Windows program with the stage's programs on PATH."""
    variables = {
        "PATH": ";".join([*map(windows_path, PROGRAMS), r"C:\windows\system32"]),
        "CLAUDE_CLI": windows_path(PLACE / "claude.exe"),
        "PYTHONPATH": windows_path(ROOT / "bindings-python"),
        **variables,
    }
    settings = [f"{name}={value}" for name, value in variables.items()]
    return ["wine", PLACE / "bin/relay.exe", *settings, *command]


PYTHON = ["python", "-X", "utf8", windows_path(ROOT / "tests/python/scenario_host.py")]
COMMANDS = {
    "rust": ["test-library", "--exact", "scenario_host::serve", "--ignored", "--nocapture"],
    "python": [*PYTHON, "Claude"],
    "python-async": [*PYTHON, "AsyncClaude"],
    "node": ["node", "--expose-gc", windows_path(ROOT / "tests/node/scenario-host.mjs")],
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
        return under_wine(*command, CLAUDE_CLI="", **places, **self.MARKERS), os.environ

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

    def local_path(self, path):
        return path.removeprefix("Z:").replace("\\", "/")

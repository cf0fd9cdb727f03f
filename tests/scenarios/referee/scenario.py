"""One scenario on one host."""

import json
import time
from pathlib import Path

from . import census, expectations, mcp

TURN_KEYS = {"prompt", "options", "stream", "session", "sessionOptions", "interruptAt", "leaveAt", "stallMs"}
OTHER_KEYS = {
    "do",
    "resume",
    "times",
    "together",
    "writes",
    "afterFile",
    "during",
    "measure",
    "expect",
    "expectOnWindows",
}


def load(path):
    def expand(value):
        return value["$text"] * value["$times"] if "$text" in value else value

    return json.loads(path.read_text(encoding="utf-8").replace("{mcp}", mcp.address()), object_hook=expand)


class Play:
    def __init__(self, host, scenario):
        self.host, self.scenario, self.outcomes, self.figures = host, scenario, [], []
        model = host.ask("model", script=scenario.get("script", []))
        self.cwd = Path(host.local_path(model["cwd"]))
        for name, text in scenario.get("files", {}).items():
            (self.cwd / name).write_text(text, encoding="utf-8")
        given = scenario.get("options", {})
        options = {
            "cwd": model["cwd"],
            "inheritEnv": False,
            **given,
            "env": model["env"] | given.get("env", {}),
        }
        match scenario.get("cli"):
            case "discovered":
                options["env"]["PATH"] = host.bare_path
            case kind:
                options["executable"] = {None: host.real_cli, "faulty": host.faulty_cli}[kind]
        host.ask("client", options=options, guard=scenario.get("guard"))
        census.reset_peak(host.pid)
        self._resident = census.megabytes(host.pid)

    def growth(self):
        return census.megabytes(self.host.pid, "VmHWM") - self._resident

    def run(self):
        """Raises unless every step does as expected and nothing is left."""
        running = []
        for step in self.scenario["steps"]:
            assert step.keys() <= TURN_KEYS | OTHER_KEYS, f"unknown key in {step}"
            if name := step.get("writes"):
                (self.cwd / name).touch()
            if name := step.get("afterFile"):
                census.wait_until_none(lambda name=name: not (self.cwd / name).exists(), f"{name} is missing")
            running.append((step, self._start(step), time.monotonic()))
            if not step.get("together"):
                for started in running:
                    self._finish(*started)
                running.clear()
        assert not running
        if self.host.process.poll() is None:
            self.host.ask("close")
            census.wait_until_none(self.host.leftovers, "left behind")

    def _start(self, step):
        if "do" in step:
            assert self.host.processes(), "there is no process to end"
            return [self.host.send(step["do"])]
        turn = {key: step[key] for key in step.keys() & TURN_KEYS}
        if "resume" in step:
            resume = self.outcomes[step["resume"]]["sessionId"]
            turn["sessionOptions"] = {"resume": resume, **turn.get("sessionOptions", {})}
        if "times" in step:
            return [self.host.send("turn", **turn, session=str(index)) for index in range(step["times"])]
        return [self.host.send("turn", **turn)]

    def _finish(self, step, replies, since):
        if during := step.get("during"):
            since = self._disturb(during["command"], during["do"], replies[0])
        if step.get("do") == "drop":
            census.wait_until_none(lambda: self.host.ask("drop") or self.host.processes(), "still running")
        for reply in [] if during else replies:
            reply.result(census.PATIENCE * (10 if self.scenario.get("heavy") else 2))
        if step.get("measure"):
            self.figures.append(f"{time.monotonic() - since:.2f} s")
        expect = step.get("expect", {})
        if self.host.is_windows:
            expect = step.get("expectOnWindows", expect)
        if "growsAtMostMb" in expect:
            self.figures.append(f"+{self.growth():.0f} MB")
        if self.host.process.poll() is None:
            for reply in replies:
                expectations.check(expect, reply.result(census.PATIENCE), self)
            self.outcomes.append(replies[-1].result())

    def _disturb(self, command, action, reply):
        """Acts once `command` runs, and waits until it is gone. Returns when it acted."""

        def running():
            return [pid for pid, line in self.host.processes().items() if line.startswith(command)]

        census.wait_until_none(lambda: not running(), f"{command} never ran")
        acted = time.monotonic()
        match action:
            case "cancel":
                self.host.ask("cancel", turn=reply.id)
            case "killCli":
                census.kill(pid for pid, line in self.host.processes().items() if "--input-format" in line)
            case "killHost":
                self.host.kill()
                census.wait_until_none(self.host.processes, "outlived the host")
        census.wait_until_none(running, f"{command} goes on")
        return acted

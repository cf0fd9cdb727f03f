"""Starting the CLI with a function of your own, and reading its standard error."""

import subprocess

import pytest
from support import ECHO, eventually, got

from towline import CallbackError, Claude, CliExecutionError


def start(options, script='exec "$@"', **changes):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = ["sh", "-c", script, "sh", options.command, *options.args]
    return subprocess.Popen(command, cwd=options.cwd, env=options.env, **(pipes | changes))


async def test_a_custom_spawn_serves_a_turn_and_is_ended(model, connect):
    model.add(ECHO)
    started = []
    lines = []

    def spawn(options):
        started.append(start(options, 'echo starting >&2; exec "$@"'))
        return started[-1]

    claude = connect(spawn=spawn, stderr=lines.append)
    prompt = "é" * 100_000
    assert (await got(claude.query(prompt))).text == prompt
    await eventually(lambda: "starting" in lines)
    await got(claude.close())
    assert [process.poll() is not None for process in started] == [True]


def test_a_custom_spawn_that_fails_is_explained(sealed):
    with pytest.raises(CliExecutionError, match=r"SIGKILL.*no such container"):
        Claude(**sealed).query(
            "Go", spawn=lambda options: start(options, "echo no such container >&2; kill -9 $$")
        )
    with pytest.raises(CallbackError, match=r"must return a `subprocess\.Popen`, not None"):
        Claude(**sealed).query("Go", spawn=lambda options: None)

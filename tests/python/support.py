"""What the tests share."""

import asyncio
import base64
import contextlib
import inspect
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import towline

ROOT = Path(__file__).parents[2]
# A KeyError here is deliberate: without it, discovery could find the developer's own CLI.
CLI = os.environ["CLAUDE_CLI"]
FAULTY_CLI = ROOT / "tests/fixtures/faulty_cli.py"
if sys.platform == "win32":
    # Windows cannot start a script, so tests/windows puts a program of its name on PATH.
    FAULTY_CLI = Path(shutil.which("faulty_cli"))

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)

SLOW = {"when": "count", "text": "one " * 60, "word_delay_ms": 5000, "repeat": True}
ECHO = {"after_tool": False, "text": "{prompt}", "repeat": True}
REPORT = {"after_tool": True, "text": "{result}", "repeat": True}


def call(name, /, **arguments):
    return {"after_tool": False, "tools": [{"name": name, "input": arguments}]}


def use(function, /, **arguments):
    return call(f"mcp__functions__{function}", **arguments)


def write(model):
    """A call that needs permission."""
    return call("Write", file_path=str(model.cwd / "note.txt"), content="written")


async def got(value):
    """Lets one test drive both clients."""
    return await value if inspect.isawaitable(value) else value


async def collect(source, until=None):
    """Reads a blocking or an async iterable. With `until`, it breaks after the first event of that type."""
    items = []
    if hasattr(source, "__aiter__"):
        async for item in source:
            items.append(item)
            if until and item.type == until:
                break
    else:
        for item in source:
            items.append(item)
            if until and item.type == until:
                break
    return items


async def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.02)


def processes_in(directory):
    """The processes that work in a directory."""
    if sys.platform != "linux":
        command = ["lsof", "-t", "-a", "-d", "cwd", str(directory)]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()
    target = os.path.realpath(directory)
    return [process.name for process in Path("/proc").glob("[0-9]*") if _cwd(process) == target]


def processes_of(model):
    """A scripted model's CLIs. A spare waits outside the model's directory, so it is known by its home."""
    if sys.platform == "win32":
        return _windows_processes(model.options["env"]["HOME"])
    home = f"HOME={model.options['env']['HOME']}".encode()
    at_home = [process.name for process in Path("/proc").glob("[0-9]*") if home in _environment(process)]
    return {*processes_in(model.cwd), *at_home}


def _windows_processes(home):
    """Under Wine, reading the environment of a process that is being killed can hang. So a child reads them."""
    command = [sys.executable, ROOT / "tests/windows/processes_with_home.py", home]
    for _ in range(3):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return set(subprocess.check_output(command, stdin=subprocess.DEVNULL, timeout=15).split())
    raise AssertionError("the processes could not be listed")


def _environment(process):
    try:
        return (process / "environ").read_bytes().split(b"\0")
    except OSError:
        return []


def _cwd(process):
    try:
        return os.readlink(process / "cwd")
    except OSError:
        return None


def start_python(model, source):
    """A program whose whole environment is the model's, so that a plain `Claude()` in it is sealed."""
    env = {name: value for name, value in model.options["env"].items() if value is not None}
    env |= {"CLAUDE_CLI": CLI, "PYTHONPATH": str(Path(towline.__file__).parents[1])}
    if sys.platform == "win32":
        env |= {"SYSTEMROOT": os.environ["SYSTEMROOT"], "TEMP": env["TMPDIR"], "PYTHONUTF8": "1"}
    command = [sys.executable, "-W", "default", "-X", "faulthandler", "-c", textwrap.dedent(source)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=model.cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def finish(process):
    """The output of a program that must end well and complain of nothing."""
    with process:
        try:
            output, errors = process.communicate(timeout=100)
        finally:
            process.kill()
    assert (process.returncode, errors) == (0, ""), errors
    return output


def run_python(model, source):
    return finish(start_python(model, source))

"""A CLI that the user's own function starts, such as in a container."""

from __future__ import annotations

import atexit
import contextlib
import signal
import socket
import subprocess
import threading
from collections.abc import Coroutine
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from ._json import describe

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._context import CallContext

# From SIGTERM to SIGKILL. The core has already asked the CLI to end, and waits two seconds for this.
_GRACE_SECONDS = 1.5
_CHUNK_BYTES = 64 << 10


class SpawnOptions(NamedTuple):
    """The process that Towline wants started."""

    command: str
    """The CLI."""
    args: list[str]
    """Its arguments."""
    cwd: str
    """Its working directory."""
    env: dict[str, str]
    """Its whole environment."""


def run_process(spawn: Callable[[SpawnOptions], Any], request: dict[str, Any], context: CallContext) -> Any:
    """Starts the process, joins it to the core's sockets, and gives how it ended."""
    process = _checked(
        spawn(SpawnOptions(request["command"], request["args"], request["cwd"], request["env"]))
    )
    atexit.register(process.terminate)
    try:
        _join(process, request["stdioSocket"], request["stderrSocket"])
        _in_background(_stop_when_cancelled, process, context.cancellation)
        code = process.wait()
    except BaseException:
        _stop(process)
        raise
    finally:
        atexit.unregister(process.terminate)
    # This lets the thread that waits for it end.
    context.cancellation.set()
    return {"exitCode": code} if code >= 0 else {"signal": _signal_name(-code)}


def _checked(process: Any) -> subprocess.Popen[bytes]:
    if isinstance(process, Coroutine):
        process.close()
        raise TypeError("`spawn` must be a plain function, because a process can outlast an event loop")
    if not isinstance(process, subprocess.Popen):
        raise TypeError(f"`spawn` must return a `subprocess.Popen`, not {describe(process)}")
    if not process.stdin or not process.stdout or getattr(process, "text_mode", False):
        _stop(process)
        raise TypeError(
            "`spawn` must start the process with `stdin=PIPE` and `stdout=PIPE`, and without `text`"
        )
    return process


def _join(process: subprocess.Popen[bytes], stdio_path: str, stderr_path: str) -> None:
    stdio = socket.socket(socket.AF_UNIX)
    errors = socket.socket(socket.AF_UNIX)
    with stdio, errors:
        stdio.connect(stdio_path)
        errors.connect(stderr_path)
        # Each thread closes its own copy of the socket.
        _in_background(_copy_input, stdio.dup(), process.stdin)
        _in_background(_copy_output, process.stdout, stdio.dup())
        if process.stderr:
            _in_background(_copy_output, process.stderr, errors.dup())


def _copy_input(source: socket.socket, pipe: IO[bytes]) -> None:
    # A broken pipe means that one side has ended, which the exit or the core reports.
    with contextlib.suppress(OSError), source, pipe:
        while chunk := source.recv(_CHUNK_BYTES):
            # An unbuffered pipe may take only a part.
            while chunk:
                chunk = chunk[pipe.write(chunk) :]
            pipe.flush()


def _copy_output(pipe: IO[bytes], target: socket.socket) -> None:
    read = getattr(pipe, "read1", pipe.read)
    with contextlib.suppress(OSError), pipe, target:
        while chunk := read(_CHUNK_BYTES):
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)


def _stop_when_cancelled(process: subprocess.Popen[bytes], cancellation: threading.Event) -> None:
    cancellation.wait()
    _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:  # A real-time signal has no name.
        return str(number)


def _in_background(work: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=work, args=arguments, name="towline-spawn", daemon=True).start()

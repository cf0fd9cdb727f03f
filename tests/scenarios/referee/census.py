"""What a host holds and what it has started, as Linux reports it."""

import contextlib
import ctypes
import os
import signal
import sys
import time
from pathlib import Path

# Generous, because only a failure uses it up.
PATIENCE = 60
PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """Keeps every process that a host starts among our descendants, however it detaches itself."""
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    # So that the `finally` that ends them also runs when we are told to stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))


def wait_until_none(find, complaint):
    deadline = time.monotonic() + PATIENCE
    while found := find():
        assert time.monotonic() < deadline, f"{complaint}: {found}"
        time.sleep(0.05)


def read(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def descendants(hosts=()):
    """The command lines of our descendants but `hosts`, by id. A zombie counts unless it is ours to reap."""
    children = {}
    for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        if status := read(pid, "stat").rpartition(") ")[2].split():
            state, parent = status[0], int(status[1])
            if (state, parent) != ("Z", os.getpid()):
                children.setdefault(parent, []).append(pid)
            elif pid not in hosts:
                os.waitpid(pid, os.WNOHANG)
    found = list(children.get(os.getpid(), ()))
    for pid in found:
        found += children.get(pid, ())
    return {pid: read(pid, "cmdline").replace("\0", " ") for pid in found if pid not in hosts}


def kill(pids):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def descriptors(pid):
    found = set()
    for entry in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            found.add((entry.name, os.readlink(entry)))
    return found


def named_threads(pid):
    return {thread: read(pid, f"task/{thread}/comm").strip() for thread in os.listdir(f"/proc/{pid}/task")}


def threads(pid):
    return list(named_threads(pid).values())


def megabytes(pid, field="VmRSS"):
    return int(read(pid, "status").partition(f"{field}:")[2].split()[0]) / 1024


def reset_peak(pid):
    """`VmHWM` starts again from what is resident now."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")

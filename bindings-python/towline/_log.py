"""The `towline` logger. `logging` is imported only when there is something to say."""

from __future__ import annotations

import contextlib
import sys
from typing import TYPE_CHECKING, Any

from . import _generated as types

if TYPE_CHECKING:
    import logging
    from collections.abc import Iterator


def logger() -> logging.Logger:
    import logging

    return logging.getLogger("towline")


@contextlib.contextmanager
def logging_failure(of: str) -> Iterator[None]:
    """For the caller's code that runs in the background, where nobody could catch its exception."""
    try:
        yield
    except Exception:
        logger().exception(f"{of} failed")


def is_heard() -> bool:
    """Whether a handler would receive any telemetry."""
    if "logging" not in sys.modules:
        return False
    import logging

    return logger().hasHandlers() and logger().isEnabledFor(logging.WARNING)


def log_telemetry(data: Any) -> None:
    record = types.TelemetryRecord._decode(data)
    log = logger().warning if record.kind == "warning" else logger().info
    log("%s", record.message, extra={"telemetry": record})

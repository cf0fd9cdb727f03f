"""The `towline` logger. `logging` is imported only when there is something to say."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ._generated import TelemetryRecord

if TYPE_CHECKING:
    import logging


def logger() -> logging.Logger:
    import logging

    return logging.getLogger("towline")


def is_heard() -> bool:
    """Whether a handler would receive any telemetry."""
    if "logging" not in sys.modules:
        return False
    import logging

    return logger().hasHandlers() and logger().isEnabledFor(logging.WARNING)


def log_telemetry(data: Any) -> None:
    record = TelemetryRecord._decode(data)
    log = logger().warning if record.kind == "warning" else logger().info
    log("%s", record.message, extra={"telemetry": record})

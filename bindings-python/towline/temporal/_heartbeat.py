"""Asks Temporal whether an attempt is still wanted.

The SDK holds heartbeats back for most of their timeout, and a worker hears of a cancellation only in the answer to one.
So these go straight to the server.
"""

from __future__ import annotations

import asyncio
import enum
from datetime import timedelta

from temporalio import activity
from temporalio.client import AsyncActivityCancelledError
from temporalio.service import RPCError, RPCStatusCode

_CALL_LIMIT = timedelta(seconds=5)
_RETRY_SECONDS = 0.5


class Verdict(enum.Enum):
    WANTED = enum.auto()
    CANCELLED = enum.auto()
    """The workflow has cancelled the turn, which is final."""
    DROPPED = enum.auto()
    """The attempt has timed out or was paused, or its worker is shutting down. Temporal may try again."""


class Heartbeat:
    def __init__(self) -> None:
        info = activity.info()
        try:
            client = None if info.is_local else activity.client()
        except RuntimeError:
            # A test's `ActivityEnvironment` has no server.
            client = None
        self._handle = client.get_async_activity_handle(task_token=info.task_token) if client else None

    async def ask(self) -> Verdict:
        """Waits for as long as the server is out of reach."""
        while self._handle:
            try:
                await self._handle.heartbeat(rpc_timeout=_CALL_LIMIT)
            except AsyncActivityCancelledError as stopped:
                is_final = stopped.details and stopped.details.cancel_requested
                return Verdict.CANCELLED if is_final else Verdict.DROPPED
            except RPCError as error:
                if error.status == RPCStatusCode.NOT_FOUND:
                    return Verdict.DROPPED
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                break
        return Verdict.WANTED

    async def report_cancellation(self, details: object) -> None:
        """Ends the activity as cancelled, which the SDK would not do before it has heard of the cancellation itself."""
        if self._handle:
            await self._handle.report_cancellation(details)
            activity.raise_complete_async()

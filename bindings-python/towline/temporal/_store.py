"""The session store as a worker uses it: patient through an outage."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from .._generated import ValidationError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._store_protocol import SessionStore

# The core gives up on a call after 60 seconds.
PATIENCE_SECONDS = 45.0
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 2.0


class StoreError(Exception):
    """The session store raised or did not answer."""


class PatientStore:
    """Repeats a call that raises. The core recognises its own write if an earlier try had got through."""

    def __init__(self, store: SessionStore) -> None:
        self._store = store

    async def create(self, key: str, value: str, /) -> bool:
        is_created: bool = await self._call("create", key, value)
        return is_created

    async def read(self, key: str, /) -> str | None:
        value: str | None = await self._call("read", key)
        return value

    async def list(self, prefix: str, /) -> Sequence[str]:
        keys: Sequence[str] = await self._call("list", prefix)
        return keys

    async def delete(self, key: str, /) -> None:
        await self._call("delete", key)

    async def _call(self, method: str, key: str, *value: str) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                answer = await asyncio.to_thread(getattr(self._store, method), key, *value)
                return await answer if isinstance(answer, Awaitable) else answer
            except Exception as cause:
                if isinstance(cause, ValidationError) or time.monotonic() > deadline:
                    raise StoreError(f"The session store's {method}({key}) failed") from cause
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

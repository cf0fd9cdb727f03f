"""The attempts at one turn, recorded in the session store so that at most one of them takes effect.

Heartbeats cannot do this: they are throttled, and say nothing of an attempt that is still alive. Under
`temporal/<turn>/<attempt>/`, each key is written once, so an attempt and its successor agree on who came first:

- `began` gives the attempt its number.
- `tools` is written by the attempt before its first tool, or by a successor, which forbids tools.
- `end` is the attempt's outcome, or is written by a successor, which discards the attempt.
- `staged/<n>` holds the turn's session records from just before `end` until they are under `sessions/`.
"""

from __future__ import annotations

import asyncio
import hashlib
import itertools
import json
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from .._generated import SessionBusyError

if TYPE_CHECKING:
    from collections.abc import Sequence, Sized

    from .._store_protocol import SessionStore

_CALL_LIMIT = 60
_USED, _SUPERSEDED = "used", "superseded"


class StoreError(Exception):
    """The session store raised or did not answer."""


class SupersededError(Exception):
    """A later attempt has taken over this turn."""


async def call(store: SessionStore, method: str, *arguments: str) -> Any:
    """Calls a store whose methods may be plain or async."""

    async def answer() -> Any:
        value = await asyncio.to_thread(getattr(store, method), *arguments)
        return await value if isinstance(value, Awaitable) else value

    try:
        return await asyncio.wait_for(answer(), _CALL_LIMIT)
    except Exception as cause:
        raise StoreError(f"The session store's {method}({arguments[0]}) failed") from cause


async def _settle(store: SessionStore, key: str, value: str) -> str:
    """Offers a value for the key, and gives the one that it has."""
    kept: str | None = value if await call(store, "create", key, value) else await call(store, "read", key)
    if kept is None:
        raise StoreError(f"The session store refused to create {key}, and does not have it")
    return kept


class Staging:
    """The store as one attempt's CLI sees it. Writes stay here until the attempt is committed."""

    def __init__(self, store: SessionStore) -> None:
        self._store = store
        self.written: dict[str, str] = {}

    async def create(self, key: str, value: str, /) -> bool:
        if await self.read(key) is not None:
            return False
        self.written[key] = value
        return True

    async def read(self, key: str, /) -> str | None:
        return self.written[key] if key in self.written else await call(self._store, "read", key)

    async def list(self, prefix: str, /) -> Sequence[str]:
        stored = await call(self._store, "list", prefix)
        return [*{*stored, *(key for key in self.written if key.startswith(prefix))}]

    async def delete(self, key: str, /) -> None:
        self.written.pop(key, None)


class Ledger:
    """One attempt's view of a turn, which `identity` tells from every other."""

    def __init__(self, store: SessionStore, identity: Sequence[str | None]) -> None:
        self._store = store
        self._turn = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
        self._attempt = 0
        self.staging = Staging(store)
        self.tools_ran_before = False
        self.tools_ran = False

    @property
    def is_retry(self) -> bool:
        return self._attempt > 1

    @property
    def end_key(self) -> str:
        """Where the turn's outcome is, once there is one."""
        return self._key("end")

    def _key(self, name: str) -> str:
        return f"temporal/{self._turn}/{self._attempt}/{name}"

    async def begin(self) -> dict[str, Any] | None:
        """Shuts out every earlier attempt. If one of them had ended, completes it and gives its outcome."""
        for self._attempt in itertools.count(1):
            if await call(self._store, "create", self._key("began"), "began"):
                break
            self.tools_ran_before |= await _settle(self._store, self._key("tools"), _SUPERSEDED) == _USED
            if (end := await _settle(self._store, self.end_key, _SUPERSEDED)) != _SUPERSEDED:
                outcome: dict[str, Any] = json.loads(end)
                staged = [await call(self._store, "read", key) for key in self._staged(outcome["records"])]
                # They are removed only after all have been published.
                if None not in staged:
                    await self._publish(dict(zip(outcome["records"], staged, strict=True)))
                return outcome
            await self._unstage(await call(self._store, "list", self._key("staged/")))
        return None

    async def admit_tool(self) -> None:
        """Returns only when a later attempt is sure to learn that a tool may have run."""
        if self.tools_ran:
            is_current = await call(self._store, "read", self.end_key) is None
        else:
            is_current = self.tools_ran = await _settle(self._store, self._key("tools"), _USED) == _USED
        if not is_current:
            raise SupersededError(SupersededError.__doc__)

    async def commit(self, outcome: dict[str, Any]) -> None:
        """Makes this attempt the turn: records its outcome, and then adds its messages to the conversation."""
        records = dict(self.staging.written)
        for key, value in zip(self._staged(records), records.values(), strict=True):
            await call(self._store, "create", key, value)
        end = json.dumps({"format": 1, **outcome, "records": [*records]})
        if await _settle(self._store, self.end_key, end) == _SUPERSEDED:
            await self._unstage(self._staged(records))
            raise SupersededError(SupersededError.__doc__)
        await self._publish(records)

    def _staged(self, records: Sized) -> list[str]:
        return [self._key(f"staged/{index}") for index in range(len(records))]

    async def _publish(self, records: dict[str, str]) -> None:
        for key, value in records.items():
            if await _settle(self._store, key, value) != value:
                raise SessionBusyError(
                    "the session was changed by another writer, so this turn is not stored"
                )
        await self._unstage(self._staged(records))

    async def _unstage(self, keys: Sequence[str]) -> None:
        for key in keys:
            await call(self._store, "delete", key)

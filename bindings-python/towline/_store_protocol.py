"""What a session store has to offer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from collections.abc import Awaitable, Sequence


class SessionStore(Protocol):
    """Text values under keys, each written once. Towline decides the keys and the values.

    A plain method runs on a thread of its own, and an async one on the caller's loop. Several may run at once.
    `towline.testing.check_session_store` tests an implementation.
    """

    def create(self, key: str, value: str, /) -> bool | Awaitable[bool]:
        """Stores the value durably and gives True, unless the key exists. Of callers that race, exactly one wins."""

    def read(self, key: str, /) -> str | Awaitable[str | None] | None:
        """The key's value, if it exists."""

    def list(self, prefix: str, /) -> Sequence[str] | Awaitable[Sequence[str]]:
        """Every key that starts with the prefix, in any order. The prefix ends with `/`."""

    def delete(self, key: str, /) -> Awaitable[None] | None:
        """Removes the key, if it exists."""

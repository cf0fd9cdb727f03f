"""The session store that comes with Towline."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._feed import root

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._generated import StrPath


class DirectoryStore:
    """A session store in a directory, such as a volume that several machines mount."""

    def __init__(self, path: StrPath) -> None:
        self._feed = root.open("directoryStore", path=path)

    def create(self, key: str, value: str, /) -> bool:
        """Stores the value durably and gives True, unless the key exists."""
        return bool(self._feed.open("create", args=[key, value]).value())

    def read(self, key: str, /) -> str | None:
        """The key's value, if it exists."""
        value: str | None = self._feed.open("read", args=[key]).value()
        return value

    def list(self, prefix: str, /) -> Sequence[str]:
        """Every key that starts with the prefix, which ends with `/`."""
        keys: Sequence[str] = self._feed.open("list", args=[prefix]).value()
        return keys

    def delete(self, key: str, /) -> None:
        """Removes the key, if it exists."""
        self._feed.open("delete", args=[key]).value()

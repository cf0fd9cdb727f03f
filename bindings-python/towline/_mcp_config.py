"""The builder for `.mcp.json`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._feed import root

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._generated import McpServer, StrPath


class McpConfig:
    """Builds a `.mcp.json`, or with `path` edits one. Whatever else the file holds is kept."""

    def __init__(self, path: StrPath | None = None) -> None:
        self._feed = root.open("mcpConfig", path=path)

    def add(self, name: str, **server: Unpack[McpServer]) -> Self:
        """Adds a server, or replaces the one of that name."""
        self._feed.call("add", name=name, server=server)
        return self

    def remove(self, name: str) -> Self:
        """Removes a server, if it is there."""
        self._feed.call("remove", name=name)
        return self

    def to_dict(self) -> dict[str, Any]:
        """The whole document."""
        document: dict[str, Any] = self._feed.call("json")
        return document

    def save(self, path: StrPath) -> None:
        """Writes the file in one step. A new file is readable by its owner alone, since it may hold secrets."""
        self._feed.call("save", path=path)

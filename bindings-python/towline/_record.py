"""What the generated classes share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Structured = TypeVar("Structured", default=Any)
else:
    from typing import TypeVar

    Structured = TypeVar("Structured")


class Record:
    """A value that compares, prints, pickles and matches by its fields."""

    __slots__: tuple[str, ...] = ()
    _keys: ClassVar[tuple[str, ...]] = ()
    _tag: ClassVar[tuple[str, str] | None] = None

    def _items(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in getattr(self, "__match_args__", ())]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or type(other) is not type(self):
            return NotImplemented
        return self._items() == other._items()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._items() if value is not None)
        return f"{type(self).__name__}({fields})"

    def to_dict(self) -> dict[str, Any]:
        """The value as JSON data, with camelCase keys: ready for `json.dumps` or a web socket."""
        from ._wire import plain

        data: dict[str, Any] = plain(self)
        return data

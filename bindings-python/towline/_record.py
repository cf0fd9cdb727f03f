"""What the generated classes share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from ._json import HasJsonForm, plain

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Structured = TypeVar("Structured", default=Any)
    # The type that a session or a chat was given, for the turns that bring none.
    Inherited = TypeVar("Inherited", default=Any)
else:
    from typing import TypeVar

    Structured = TypeVar("Structured")
    Inherited = TypeVar("Inherited")


def tagged(tag: tuple[str, str] | None, fields: dict[str, Any]) -> dict[str, Any]:
    """A union's tag, and the fields that are set."""
    return dict([tag] if tag else []) | {key: value for key, value in fields.items() if value is not None}


class Record(HasJsonForm):
    """A value that compares, prints, pickles and matches by its fields."""

    __slots__: tuple[str, ...] = ()
    _keys: ClassVar[tuple[str, ...]] = ()
    _tag: ClassVar[tuple[str, str] | None] = None

    def _items(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in getattr(self, "__match_args__", ())]

    def _json_form(self) -> dict[str, Any]:
        fields = {key: value for key, (_, value) in zip(self._keys, self._items(), strict=True)}
        return tagged(self._tag, fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or type(other) is not type(self):
            return NotImplemented
        return self._items() == other._items()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._items() if value is not None)
        return f"{type(self).__name__}({fields})"

    def to_dict(self) -> dict[str, Any]:
        """The value as JSON data, with camelCase keys: ready for `json.dumps` or a web socket."""
        data: dict[str, Any] = plain(self)
        return data


class ErrorRecord(HasJsonForm):
    """What the generated errors share."""

    __slots__ = ()
    _keys: ClassVar[tuple[str, ...]]
    _fields: ClassVar[tuple[str, ...]]
    kind: ClassVar[str]

    def _json_form(self) -> dict[str, Any]:
        fields = {key: getattr(self, name) for key, name in zip(self._keys, self._fields, strict=True)}
        return tagged(("kind", self.kind), fields)

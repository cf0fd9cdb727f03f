"""Python's values as JSON."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any


class HasJsonForm:
    """The base of Towline's own classes that cross to the core."""

    __slots__: tuple[str, ...] = ()

    def _json_form(self) -> dict[str, Any]:
        raise NotImplementedError


def describe(value: object) -> str:
    """What a value is, for an error. It leaves out the content, which may be secret."""
    if value is None or isinstance(value, bool | float):
        return repr(value)
    if isinstance(value, type):
        return f"the class {value.__name__}"
    if callable(value):
        return "a function"
    name = type(value).__name__
    if isinstance(value, bytes):
        return name
    return f"an {name}" if name[0] in "aeiouAEIO" else f"a {name}"


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without the import: there are no instances of a class whose module is not loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def simplify(value: Any) -> Any:
    if isinstance(value, HasJsonForm):
        return value._json_form()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set) or is_instance(value, "collections", "deque"):
        return list(value)
    if is_instance(value, "pydantic", "BaseModel"):
        return value.model_dump(mode="json")
    if is_instance(value, "datetime", "date") or is_instance(value, "datetime", "time"):
        return value.isoformat()
    if is_instance(value, "uuid", "UUID") or is_instance(value, "decimal", "Decimal"):
        return str(value)
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"expected JSON data, such as a dict, a list or a dataclass, not {describe(value)}")


# Non-ASCII text stays as it is, so that a lone surrogate is found here and its field can be named.
_to_text = json.JSONEncoder(
    default=simplify, allow_nan=False, ensure_ascii=False, separators=(",", ":")
).encode


# For a model to read, so NaN and Infinity are written as `json.dumps` writes them.
result_text = json.JSONEncoder(default=simplify, ensure_ascii=False, separators=(",", ":")).encode


def to_bytes(value: Any) -> bytes:
    return _to_text(value).encode()


def plain(value: Any) -> Any:
    """The value as nothing but dicts, lists and scalars."""
    return json.loads(_to_text(value))

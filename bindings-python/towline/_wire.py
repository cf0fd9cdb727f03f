"""The parameters of a call, as the core reads them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._generated import DURATIONS, ValidationError
from ._json import describe, is_instance, simplify, to_bytes


def invalid(field: str, problem: str) -> ValidationError:
    """For what only Python can get wrong. The core checks everything else."""
    return ValidationError(f"`{field}`: {problem}", field=field)


def encode(params: Mapping[str, Any]) -> bytes:
    """A value with no JSON form is described to the core, which knows what belongs in its place."""
    try:
        return to_bytes(params)
    except (TypeError, ValueError, RecursionError):
        return to_bytes(_without_unsendable(params))


def _without_unsendable(params: Mapping[str, Any]) -> dict[str, Any]:
    sendable = dict(params)
    unsendable = {}
    for name, value in params.items():
        if not (problem := _problem_with(value)):
            continue
        if isinstance(problem, RecursionError):
            raise invalid(_culprit(name, value), "it is nested too deeply") from None
        if isinstance(problem, UnicodeError) or "Circular" in str(problem):
            raise invalid(_culprit(name, value), str(problem)) from None
        sendable[name] = None
        unsendable[name] = _find_unsendable(value, [])
    return {**sendable, "unsendable": unsendable}


def _problem_with(value: Any) -> Exception | None:
    try:
        to_bytes(value)
    except (TypeError, ValueError, RecursionError) as problem:
        return problem
    return None


def _culprit(name: str, value: Any) -> str:
    """The user passed each of the `options` by itself."""
    if name == "options":
        name = next((key for key, option in value.items() if _problem_with(option)), name)
    return _keyword(name)


def _find_unsendable(value: Any, path: list[str | int]) -> dict[str, Any]:
    if not isinstance(value, dict | list | tuple):
        try:
            return _find_unsendable(simplify(value), path)
        except TypeError:
            return {"path": path, "given": describe(value)}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    for key, part in parts:
        if not isinstance(key, str | int):
            break
        if _problem_with(part):
            return _find_unsendable(part, [*path, key])
    return {"path": path, "given": "a dict whose keys are not strings"}


def refuse_path(field: str, value: object) -> None:
    """A path would cross as its own text, and Claude would never see the file."""
    if isinstance(value, os.PathLike):
        advice = f"`{field}_file`" if field.endswith("system_prompt") else "`path.read_text()`"
        raise invalid(field, f"expected text, not a path. For the file's content, use {advice}.")


def _keyword(key: str) -> str:
    return next((name for names in DURATIONS.values() for name in names if names[name] == key), key)


def milliseconds(duration: Any) -> Any:
    """From seconds or a timedelta. Anything else is left for the core to read or refuse."""
    if is_instance(duration, "datetime", "timedelta"):
        duration = duration.total_seconds()
    return (
        duration * 1000 if isinstance(duration, int | float) and not isinstance(duration, bool) else duration
    )


def with_durations(type_name: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a generated input type's fields, with its durations as they cross."""
    converted = dict(fields)
    for name, key in DURATIONS[type_name].items():
        if name in converted:
            converted[key] = milliseconds(converted.pop(name))
    return converted


def base64(data: bytes | bytearray | memoryview) -> str:
    import binascii

    return binascii.b2a_base64(data, newline=False).decode()


def as_list(field: str, values: Any) -> list[Any]:
    """Refuses one string or one dict, which Python would take apart without a word."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise invalid(field, f"expected a list, not {describe(values)}")
    return list(values)


def as_dict(field: str, values: Any) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise invalid(field, f"expected a dict, not {describe(values)}")
    return dict(values)

"""Type hints as JSON Schema, and JSON back as instances. Only tools and typed answers import this."""

from __future__ import annotations

import collections.abc as abc
import contextvars
import dataclasses
import datetime
import decimal
import enum
import functools
import inspect
import json
import pathlib
import sys
import types
import typing
import uuid
from typing import Any, NamedTuple

from ._context import CallContext
from ._json import plain
from ._wire import invalid

Schema = dict[str, Any]
Build = abc.Callable[[Any], Any]


class Shape(NamedTuple):
    """The core checks a value against `schema`. `build` checks only enough to pick the member of a union."""

    schema: Schema
    build: Build

    def problem_with(self, value: Any) -> str | None:
        """What the type's own validators have against the value."""
        try:
            self.build(value)
        except (TypeError, ValueError) as problem:
            return str(problem)
        return None


class Member(NamedTuple):
    hint: Any
    required: bool
    default: Any = None


def shape_of(hint: Any, field: str) -> Shape:
    try:
        return _document(lambda reader: reader.read(hint))
    except (TypeError, NameError) as problem:
        raise invalid(field, str(problem)) from None


def _document(read: abc.Callable[[_Reader], Shape]) -> Shape:
    """A whole schema. Which classes are shared is known only after a first reading."""
    try:
        reader = _Reader(set())
        shape = read(reader)
        if reader.shared:
            reader = _Reader(reader.shared)
            shape = read(reader)
        schema = reader.complete(shape.schema)
    except RecursionError:
        raise TypeError("the type is nested too deeply") from None

    def build(value: Any) -> Any:
        token = _union_outcomes.set({})
        try:
            return shape.build(value)
        finally:
            _union_outcomes.reset(token)

    return Shape(schema, build)


class Signature:
    """A function as the model sees it."""

    def __init__(self, function: Any, schema: abc.Mapping[str, Any] | None) -> None:
        target = function.func if isinstance(function, functools.partial) else function
        self.name: str = getattr(target, "__name__", type(target).__name__)
        self.description = inspect.getdoc(target) or ""
        self.is_async = inspect.iscoroutinefunction(function)
        self._context_names: list[str] = []
        try:
            members = self._members(function, target)
            if schema is None:
                self.schema, self._build = _document(lambda reader: reader.object(members, dict))
            else:
                self.schema, self._build = dict(schema), dict
        except (TypeError, NameError, ValueError) as problem:
            raise invalid(f"functions.{self.name}", str(problem)) from None

    def _members(self, function: Any, target: Any) -> dict[str, Member]:
        bound = function.keywords if isinstance(function, functools.partial) else {}
        namespace = getattr(
            inspect.unwrap(target if inspect.isroutine(target) else target.__call__), "__globals__", {}
        )
        members = {}
        for name, parameter in inspect.signature(function).parameters.items():
            if parameter.kind is parameter.POSITIONAL_ONLY:
                raise TypeError(f"the parameter `{name}` cannot be passed by name")
            if name in bound or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            hint = (
                Any if parameter.annotation is parameter.empty else _resolve(parameter.annotation, namespace)
            )
            if hint is CallContext:
                self._context_names.append(name)
            else:
                required = parameter.default is parameter.empty
                members[name] = Member(hint, required, None if required else parameter.default)
        return members

    def keywords(self, arguments: dict[str, Any], context: CallContext) -> dict[str, Any]:
        return {**self._build(arguments), **dict.fromkeys(self._context_names, context)}


def _resolve(annotation: Any, namespace: dict[str, Any]) -> Any:
    """One hint at a time, so that a return type which exists only for type checkers does no harm."""
    holder = types.SimpleNamespace(__annotations__={"hint": annotation})
    return typing.get_type_hints(holder, namespace, include_extras=True)["hint"]


def _expect(value: Any, kind: type[Any]) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


def _integer(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else _expect(value, int)


def _decimal(value: Any) -> decimal.Decimal:
    try:
        return decimal.Decimal(str(value))
    except decimal.InvalidOperation:
        raise ValueError(f"{value!r} is not a number") from None


def _text(parse: abc.Callable[[str], Any], **schema: str) -> Shape:
    return Shape({"type": "string", **schema}, lambda value: parse(_expect(value, str)))


_SCALARS: dict[Any, Shape] = {
    Any: Shape({}, lambda value: value),
    object: Shape({}, lambda value: value),
    type(None): Shape({"type": "null"}, lambda value: _expect(value, type(None))),
    bool: Shape({"type": "boolean"}, lambda value: _expect(value, bool)),
    int: Shape({"type": "integer"}, _integer),
    float: Shape(
        {"type": "number"}, lambda value: value if isinstance(value, float) else float(_expect(value, int))
    ),
    decimal.Decimal: Shape({"type": ["number", "string"]}, _decimal),
    str: _text(str),
    pathlib.Path: _text(pathlib.Path),
    uuid.UUID: _text(uuid.UUID, format="uuid"),
    datetime.date: _text(datetime.date.fromisoformat, format="date"),
    # Python 3.10 does not read the Z.
    datetime.time: _text(
        lambda text: datetime.time.fromisoformat(text.replace("Z", "+00:00")), format="time"
    ),
    datetime.datetime: _text(
        lambda text: datetime.datetime.fromisoformat(text.replace("Z", "+00:00")), format="date-time"
    ),
}
_COLLECTIONS: dict[Any, type[Any]] = {
    **dict.fromkeys([list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable], list),
    **dict.fromkeys([set, abc.Set, abc.MutableSet], set),
    frozenset: frozenset,
    tuple: tuple,
}


class _Reader:
    """Reads one hint. A class is written in place, unless it is in `shared`: then it goes into `$defs`."""

    def __init__(self, shared: set[Any]) -> None:
        self.shared = shared
        self._definitions: Schema = {}
        self._classes: dict[Any, Shape] = {}
        self._names: dict[Any, str] = {}

    def complete(self, root: Schema) -> Schema:
        schema = dict(root)
        # An answer whose root is not plainly an object would be wrapped in one.
        for _ in self._definitions:
            if "$ref" not in schema:
                break
            schema = self._definitions[schema.pop("$ref").removeprefix("#/$defs/")] | schema
        if self._definitions:
            schema["$defs"] = self._definitions
        text = json.dumps(schema, default=str)
        if '"pattern' in text or '"format"' in text:
            # `build` checks these by Python's rules, which are not JSON Schema's.
            schema["x-host-validated"] = True
        return schema

    def read(self, hint: Any) -> Shape:
        hint = type(None) if hint is None else hint
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if origin is typing.Annotated:
            return self._annotated(hint)
        if getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly"):
            return self.read(arguments[0])
        if origin is typing.Literal:
            return _choice(arguments)
        if origin in (typing.Union, types.UnionType):
            return _union([self.read(member) for member in arguments])
        if isinstance(origin, typing.NewType):
            return self.read(origin.__supertype__)
        if type(origin).__name__ == "TypeAliasType" and not arguments:
            return self._named(origin, lambda: self.read(origin.__value__))
        if not isinstance(origin, type) and origin is not Any:
            raise TypeError(f"expected a type or a JSON Schema, not {hint!r}")
        if origin in _SCALARS:
            return _SCALARS[origin]
        if origin is tuple and arguments and arguments[-1] is not ...:
            return _tuple([self.read(member) for member in arguments])
        if origin in _COLLECTIONS:
            return _array(self.read(arguments[0] if arguments else Any), _COLLECTIONS[origin])
        if origin in (dict, abc.Mapping, abc.MutableMapping):
            key, item = arguments or (str, Any)
            if keys := _key(key):
                return _map(keys, self.read(item))
        if issubclass(origin, enum.Enum):
            return _choice(list(origin))
        if not arguments and not hasattr(origin, "__pydantic_validator__"):
            if dataclasses.is_dataclass(origin):
                return self._named(origin, lambda: self._dataclass(origin))
            if hasattr(origin, "__required_keys__"):
                return self._named(origin, lambda: self._typed_dict(origin))
            if issubclass(origin, tuple) and hasattr(origin, "_fields"):
                return self._named(origin, lambda: self._named_tuple(origin))
        if not arguments:
            return self._named(origin, lambda: self._pydantic(hint))
        return self._pydantic(hint)

    def object(self, members: dict[str, Member], make: abc.Callable[..., Any]) -> Shape:
        shapes = {name: self.read(member.hint) for name, member in members.items()}
        required = [name for name, member in members.items() if member.required]

        def build(value: Any) -> Any:
            if not set(required) <= _expect(value, dict).keys() <= shapes.keys():
                raise TypeError(f"expected the keys {', '.join(shapes)}")
            return make(**{name: shapes[name].build(item) for name, item in value.items()})

        properties = {
            name: shapes[name].schema | _default(member.default) for name, member in members.items()
        }
        return Shape(
            {"type": "object", "properties": properties, "required": required, "additionalProperties": False},
            build,
        )

    def _annotated(self, hint: Any) -> Shape:
        """A string describes the value. Any other note is pydantic's to read, if it is one of pydantic's."""
        base, *notes = typing.get_args(hint)
        constrained = any(type(note).__module__.startswith(("pydantic", "annotated_types")) for note in notes)
        schema, build = self._pydantic(hint) if constrained else self.read(base)
        texts = [note for note in notes if isinstance(note, str)]
        return Shape(schema | {"description": texts[-1]} if texts else schema, build)

    def _named(self, named: Any, read: abc.Callable[[], Shape]) -> Shape:
        if named in self._names:
            self.shared.add(named)
        else:
            self._names[named] = f"{named.__name__}_{len(self._names)}"
            shape = self._classes[named] = read()
            if named not in self.shared:
                return shape
            self._definitions[self._names[named]] = shape.schema
        reference = {"$ref": f"#/$defs/{self._names[named]}"}
        return Shape(reference, lambda value: self._classes[named].build(value))

    def _dataclass(self, kind: Any) -> Shape:
        hints, missing = _hints(kind), dataclasses.MISSING
        members = {
            field.name: Member(
                hints[field.name],
                field.default is missing and field.default_factory is missing,
                None if field.default is missing else field.default,
            )
            for field in dataclasses.fields(kind)
            if field.init
        }
        return _described(self.object(members, kind), kind)

    def _typed_dict(self, kind: Any) -> Shape:
        def required(name: str, hint: Any) -> bool:
            # `__required_keys__` does not see a marker inside a postponed annotation.
            marker = getattr(typing.get_origin(hint), "_name", None)
            return marker == "Required" or (marker != "NotRequired" and name in kind.__required_keys__)

        members = {name: Member(hint, required(name, hint)) for name, hint in _hints(kind).items()}
        return _described(self.object(members, dict), kind)

    def _named_tuple(self, kind: Any) -> Shape:
        hints = _hints(kind)
        members = {name: self.read(hints.get(name, Any)) for name in kind._fields}
        titled = [Shape({"title": name, **shape.schema}, shape.build) for name, shape in members.items()]
        schema, build = _tuple(titled, optional=len(kind._field_defaults))
        return _described(Shape(schema, lambda value: kind(*build(value))), kind)

    def _pydantic(self, hint: Any) -> Shape:
        if "pydantic" not in sys.modules:
            raise TypeError(f"{hint!r} has no JSON Schema")
        import pydantic

        prefix = f"{len(self._definitions)}_" if self._definitions else ""
        try:
            adapter = pydantic.TypeAdapter(hint)
            schema = adapter.json_schema(ref_template=f"#/$defs/{prefix}{{model}}")
        except pydantic.PydanticUserError as problem:
            raise TypeError(f"{hint!r} has no JSON Schema") from problem
        self._definitions |= {prefix + name: part for name, part in schema.pop("$defs", {}).items()}
        # From JSON text, because a strict model takes a date or an enum only from there.
        return Shape(schema, lambda value: adapter.validate_json(json.dumps(value)))


def _hints(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)


def _described(shape: Shape, kind: Any) -> Shape:
    text = vars(kind).get("__doc__")
    if not text or text.startswith(f"{kind.__name__}("):  # A dataclass writes its signature there.
        return shape
    return Shape({"description": inspect.cleandoc(text), **shape.schema}, shape.build)


def _default(value: Any) -> Schema:
    try:
        return {} if value is None else {"default": plain(value)}
    except (TypeError, ValueError):
        return {}


def _choice(members: abc.Sequence[Any]) -> Shape:
    values = plain(list(members))
    kind = {"type": "string"} if all(isinstance(value, str) for value in values) else {}
    return Shape({**kind, "enum": values}, lambda value: members[values.index(value)])


# What each union made of each part of the value that is being built, by their identities. Without it, unions
# that nest would try every member again at every level.
_union_outcomes: contextvars.ContextVar[dict[tuple[int, int], tuple[Any, str | None]]]
_union_outcomes = contextvars.ContextVar("union_outcomes")
_MAX_PROBLEM_LENGTH = 2000


def _union(members: list[Shape]) -> Shape:
    def first_fit(value: Any) -> tuple[Any, str | None]:
        problems = []
        for member in members:
            try:
                return member.build(value), None
            except (TypeError, ValueError) as problem:
                problems.extend(str(problem).split("; or "))
        return None, "; or ".join(dict.fromkeys(problems))[:_MAX_PROBLEM_LENGTH]

    def build(value: Any) -> Any:
        outcomes = _union_outcomes.get() if isinstance(value, dict | list) else {}
        key = (id(members), id(value))
        if key not in outcomes:
            outcomes[key] = first_fit(value)
        built, problem = outcomes[key]
        if problem is not None:
            raise ValueError(problem)
        return built

    return Shape({"anyOf": [member.schema for member in members]}, build)


def _array(item: Shape, make: type[Any]) -> Shape:
    return Shape(
        {"type": "array", "items": item.schema}, lambda value: make(map(item.build, _expect(value, list)))
    )


def _tuple(members: list[Shape], optional: int = 0) -> Shape:
    most = len(members)
    least = most - optional

    def build(value: Any) -> Any:
        if not least <= len(_expect(value, list)) <= most:
            raise ValueError(f"expected {most} items, not {len(value)}")
        return tuple(member.build(item) for member, item in zip(members, value, strict=False))

    schemas = {"prefixItems": [member.schema for member in members]} if members else {}
    return Shape({"type": "array", **schemas, "minItems": least, "maxItems": most}, build)


def _key(hint: Any) -> Shape | None:
    """A dict's key as JSON writes it, which is always a string."""
    if hint is int:
        return _text(int, pattern="^-?[0-9]+$")
    shape = None
    if typing.get_origin(hint) is typing.Literal:
        shape = _choice(typing.get_args(hint))
    elif isinstance(hint, enum.EnumMeta):
        shape = _choice(list(hint))
    elif isinstance(hint, typing.NewType):
        shape = _key(hint.__supertype__)
    elif isinstance(hint, type):
        shape = _SCALARS.get(hint)
    return shape if shape and shape.schema.get("type") == "string" else None


def _map(key: Shape, item: Shape) -> Shape:
    names = {} if key.schema == {"type": "string"} else {"propertyNames": key.schema}
    return Shape(
        {"type": "object", **names, "additionalProperties": item.schema},
        lambda value: {key.build(name): item.build(inner) for name, inner in _expect(value, dict).items()},
    )

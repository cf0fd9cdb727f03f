"""Type hints as JSON Schema, and JSON back as instances."""

import enum
import functools
import json
from dataclasses import dataclass, field, make_dataclass
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, NewType, Optional
from uuid import UUID

import pydantic
import pytest
from hypothesis import HealthCheck, given, settings, strategies
from jsonschema import Draft202012Validator
from typing_extensions import NotRequired, TypedDict

from towline import CallContext, Claude, ValidationError
from towline._json import plain
from towline._schema import Signature, shape_of

UserId = NewType("UserId", int)


class Level(enum.Enum):
    LOW = 1
    HIGH = 2


@dataclass
class Cat:
    kind: Literal["cat"]


@dataclass
class Dog:
    kind: Literal["dog"]


@dataclass
class Tree:
    """A node."""

    pet: Cat | Dog | None
    children: "list[Tree]" = field(default_factory=list)


class Row(TypedDict):
    id: UserId
    tags: "NotRequired[frozenset[str]]"


class Chain(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True)
    day: date
    next: Optional["Chain"] = None


class Point(NamedTuple):
    x: int
    label: str = ""


@dataclass
class Negate:
    argument: "Negate | Root | int"
    name: Literal["negate"]


@dataclass
class Root:
    argument: "Negate | Root | int"
    name: Literal["root"]


def round_trip(hint, value):
    shape, data = shape_of(hint, "schema"), plain(value)
    Draft202012Validator.check_schema(shape.schema)
    Draft202012Validator(shape.schema).validate(data)
    assert shape.build(data) == value


@pytest.mark.parametrize(
    "hint",
    [
        int | str | None,
        list[bool],
        dict[str, Level],
        tuple[int, str],
        tuple[int, ...],
        set[UUID],
        date,
        Cat | Dog,
    ],
)
@settings(
    derandomize=True, max_examples=20, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(data=strategies.data())
def test_any_value_meets_its_schema_and_comes_back(hint, data):
    round_trip(hint, data.draw(strategies.from_type(hint)))


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (Tree, Tree(Dog("dog"), [Tree(None, [Tree(Cat("cat"))])])),
        (list[Row], [{"id": 1}, {"id": 2, "tags": frozenset(["a"])}]),
        (
            tuple[Chain, Tree, Chain],
            (Chain(day=date.min, next=Chain(day=date.max)), Tree(None), Chain(day=date.max)),
        ),
        (dict[str, Any], {"a": [1, None]}),
        (dict[int, dict[Literal["a"], time]], {-1: {"a": time(10, 30)}}),
        (tuple[Point, Point, tuple[Cat, Cat]], (Point(1), Point(2, "b"), (Cat("cat"), Cat("cat")))),
        (tuple[Decimal, float, datetime], (Decimal("0.10"), 1.5, datetime(2020, 1, 2, tzinfo=timezone.utc))),
    ],
)
def test_nested_and_recursive_types_come_back(hint, value):
    round_trip(hint, value)


@pytest.mark.parametrize(
    ("hint", "data"),
    [
        (Tree, {"pet": {"kind": "fish"}}),
        (Tree, {"pet": None, "children": [{}]}),
        (Row, {"id": 1, "other": 2}),
        (tuple[int, str], [1]),
        (Point, []),
        (dict[int, int], {"one": 1}),
        (Annotated[int, pydantic.Field(gt=0)], 0),
    ],
)
def test_a_wrong_value_fails_both_the_schema_and_the_type(hint, data):
    shape = shape_of(hint, "schema")
    assert not Draft202012Validator(shape.schema).is_valid(data)
    assert shape.problem_with(data)


def test_a_recursive_root_is_still_an_object():
    assert shape_of(Tree, "schema").schema["type"] == shape_of(Chain, "schema").schema["type"] == "object"


def chain(length, *names):
    kind = int
    for level in range(length):
        kind = make_dataclass(f"Level{level}", [(name, kind) for name in names])
    return kind


def test_a_shared_class_is_written_once():
    schema = shape_of(chain(40, "left", "right"), "schema").schema
    assert len(schema["$defs"]) == 39 and len(json.dumps(schema)) < 10_000
    assert "$defs" not in shape_of(chain(3, "only"), "schema").schema


@pytest.mark.parametrize("length", [55, 70, 1000])
def test_a_type_past_the_depth_limit_is_refused(sealed, length):
    with pytest.raises(ValidationError, match=r"schema.*(deep|recursion limit)"):
        Claude(**sealed).query("Go", schema=chain(length, "only"))


def test_nested_unions_are_built_in_linear_time():
    def expression(leaf):
        return functools.reduce(lambda inner, _: {"argument": inner, "name": "root"}, range(60), leaf)

    shape = shape_of(Root, "schema")
    assert plain(shape.build(expression(1))) == expression(1)
    assert "expected int, not str" in shape.problem_with(expression("x"))


def test_a_signature_leaves_out_what_the_model_does_not_give():
    def search(database, query: "str", context: CallContext, limit: int = 5, *rest) -> "Unknown":  # noqa: F821
        pass

    signature = Signature(functools.partial(search, database="main"), None)
    assert signature.name == "search"
    assert signature.schema["properties"] == {
        "query": {"type": "string"},
        "limit": {"type": "integer", "default": 5},
    }
    with pytest.raises(ValidationError, match="by name"):
        Signature(len, None)

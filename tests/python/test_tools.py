"""Tools from functions, and typed answers."""

import enum
import json
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pydantic
import pytest
from support import PNG, REPORT, call, collect, got, use

from towline import Claude, Image, Job, OutputError, ToolError, ValidationError, create_sdk_mcp_server, tool


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class Item:
    name: str
    size: Size = Size.SMALL


class Address(TypedDict):
    city: str


class Even(pydantic.BaseModel):
    number: int

    @pydantic.field_validator("number")
    @classmethod
    def is_even(cls, number):
        if number % 2:
            raise ValueError("must be even")
        return number


def answer(**value):
    return {"tools": [{"name": "StructuredOutput", "input": value}]}


async def test_arguments_arrive_as_the_hinted_types(model, connect):
    model.add(
        use("order", items=[{"name": "tea", "size": "large"}], to={"city": "Oslo"}, count={"number": 2}),
        REPORT,
    )
    received = []

    @tool
    def order(items: list[Item], to: Address, count: Even, note: Annotated[str, "For the driver."] = "none"):
        """Places an order."""
        received.append((items, to, count, note))
        return {"first": items[0], "count": count}

    result = await got(connect(functions=[order]).query("Order"))
    assert received == [([Item("tea", Size.LARGE)], {"city": "Oslo"}, Even(number=2), "none")]
    assert json.loads(result.text) == {"first": {"name": "tea", "size": "large"}, "count": {"number": 2}}
    offered = next(
        each for each in model.requests[0].body["tools"] if each["name"] == "mcp__functions__order"
    )
    assert offered["description"] == "Places an order."
    assert offered["input_schema"]["required"] == ["items", "to", "count"]
    assert offered["input_schema"]["properties"]["note"]["description"] == "For the driver."


def test_bad_arguments_go_back_to_the_model_and_the_function_does_not_run(model, sealed):
    model.add(use("halve", value={"number": "two"}), use("halve", value={"number": 3}), REPORT)
    received = []

    def halve(value: Even):
        """Halves."""
        received.append(value)

    with Claude(**sealed, functions=[halve]) as claude:
        assert "integer" in claude.query("Go").text
        assert "must be even" in claude.query("Go").text
    assert not received


async def test_only_a_tool_errors_message_reaches_the_model(model, connect, caplog):
    model.add(use("find", known=True), use("find", known=False), REPORT)
    problem = RuntimeError("password=hunter2")

    def find(known: bool):
        """Fails."""
        raise ToolError("No such order.") if known else problem

    claude = connect(functions=[find])
    assert "No such order." in (await got(claude.query("Go"))).text
    assert not [record for record in caplog.records if record.exc_info]
    events = await collect(claude.stream("Go"))
    (error,) = [event for event in events if event.type == "error"]
    assert error.error.__cause__ is problem and not error.ends_turn and events[-1].type == "result"
    assert [record.exc_info[1] for record in caplog.records if record.exc_info] == [problem]
    assert "hunter2" not in json.dumps([request.body for request in model.requests])


def test_a_value_that_is_not_json_is_a_logged_failure(model, sealed, caplog):
    model.add(use("odd"), REPORT)
    Claude(**sealed).query("Go", functions=[tool(lambda: object(), name="odd", description="Odd.")])
    assert "expected JSON data, such as a dict, a list or a dataclass, not an object" in caplog.text


def test_a_result_is_written_as_json_dumps_writes_it(model, sealed):
    model.add(use("stats"), REPORT)
    stats = tool(lambda: {"mean": float("nan"), "id": 10**25 + 1}, name="stats", description="Counts.")
    text = Claude(**sealed).query("Go", functions=[stats]).text
    assert text == '{"mean":NaN,"id":10000000000000000000000001}'


def test_a_method_returns_an_image_from_an_in_process_server(model, sealed):
    model.add(call("mcp__camera__snap", zoom=2), "Seen.")

    class Camera:
        picture = PNG

        @tool(name="snap", input_schema={"type": "object", "properties": {"zoom": {"type": "integer"}}})
        def take(self, **settings):
            """Takes a picture."""
            return Image(self.picture, f"zoom {settings['zoom']}")

    assert Camera().take(zoom=1).text == "zoom 1"
    Claude(**sealed).query("Go", mcp_servers={"camera": create_sdk_mcp_server([Camera().take])})
    sent = json.dumps(model.requests[-1].body["messages"])
    assert "image/png" in sent and "zoom 2" in sent


def test_a_hint_with_no_schema_names_the_tool(sealed):
    def connect(camera: Image):
        """Cannot be described."""

    with pytest.raises(ValidationError, match=r"functions\.connect.*Image"):
        Claude(**sealed, functions=[connect])


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        (Item, {"name": "tea", "size": "large"}, Item("tea", Size.LARGE)),
        (Address, {"city": "Oslo"}, {"city": "Oslo"}),
        (Even, {"number": 2}, Even(number=2)),
        ({"type": "object", "properties": {"a": {"type": "integer"}}}, {"a": 1}, {"a": 1}),
    ],
)
def test_structured_is_an_instance_of_the_schema(model, sealed, schema, value, expected):
    model.add(answer(**value), REPORT)
    assert Claude(**sealed).query("Go", schema=schema).structured == expected


async def test_a_validator_gets_one_repair_turn(model, connect):
    model.add(
        answer(number=3), {"when": "must be even", **answer(number=4)}, {"repeat": True, **answer(number=5)}
    )
    claude = connect()
    assert (await got(claude.query("Go", schema=Even))).structured == Even(number=4)
    with pytest.raises(OutputError, match="must be even"):
        await got(claude.query("Go", schema=Even))


async def test_the_nearest_schema_gives_the_type(model, connect):
    model.add(
        *(
            {"when": when, "repeat": True, **answer(**value)}
            for when, value in [
                ("even", {"number": 2}),
                ("item", {"name": "tea"}),
            ]
        )
    )
    claude = connect(schema=Even)
    assert (await collect(claude.session().stream("even")))[-1].structured == Even(number=2)
    results = await got(
        claude.parallel(["even", Job("item", schema=Item), Job("item", schema={"type": "object"})])
    )
    assert [result.structured for result in results] == [Even(number=2), Item("tea"), {"name": "tea"}]

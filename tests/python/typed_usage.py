"""Checked by mypy and never run. An ignore that is no longer needed fails the check."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typing_extensions import assert_type

from towline import (
    Allow,
    AsyncClaude,
    BatchOutcome,
    CallContext,
    Claude,
    ContextUsage,
    Decision,
    Deny,
    HookOutput,
    Job,
    PermissionContext,
    PreToolUseInput,
    QueryResult,
    ResultEvent,
    TextEvent,
    ToolUseEvent,
    tool,
)
from towline.testing import ScriptedModel


@dataclass
class Review:
    approve: bool


@tool
def add(a: int, b: int) -> int:
    return a + b


class Shop:
    @tool(read_only=True)
    def price(self, item: str) -> float:
        return len(item)


def policy(tool_name: str, tool_input: dict[str, Any], context: PermissionContext) -> Decision:
    return Deny("no") if tool_name == "Write" else Allow()


async def hook(hook_input: PreToolUseInput, context: CallContext) -> HookOutput:
    return {"decision": "block", "reason": hook_input.tool_name}


def blocking(claude: Claude) -> None:
    Claude(**ScriptedModel(["Hi", {"status": 500}]).options)
    Claude(
        **ScriptedModel([{"text": "Hi", "break_off": {"deltas": 1}}]).options, model="haiku", functions=[add]
    )
    Claude(
        cwd=Path(), functions=[add, Shop().price], can_use_tool=policy, hook_callbacks={"PreToolUse": [hook]}
    )
    assert_type(add(1, 2), int)
    assert_type(Shop().price("tea"), float)
    assert_type(claude.query("x", schema=Review).structured, Review)
    assert_type(claude.query("x", schema={"type": "object"}).structured, Any)
    assert_type(claude.query("x", thinking={"type": "adaptive"}).structured, Any)
    assert_type(claude.session().stream("x", schema=Review).done().structured, Review)
    assert_type(claude.parallel(["x", Job("y", model="z")], schema=Review), list[QueryResult[Review]])
    assert_type(claude.parallel(["x"], settle=True), list[BatchOutcome])
    session = claude.session(schema=Review)
    assert_type(session.query("x").structured, Review)
    assert_type(session.stream("x", model="haiku").done().structured, Review)
    assert_type(session.query("x", schema=int).structured, int)
    assert_type(session.query("x", schema={"type": "object"}).structured, Any)
    assert_type(claude.chat(schema=Review).send("x").done().structured, Review)
    assert_type(claude.parallel(["x"], settle=True, schema=Review)[0].result, QueryResult[Review] | None)
    for outcome in claude.parallel_stream(["x"], schema=Review):
        assert_type(outcome.result, QueryResult[Review] | None)
    for tick in claude.loop("5m", "x", schema=Review):
        assert_type(tick.result, QueryResult[Review] | None)
    assert_type(claude.chat().context_usage(), ContextUsage)
    for event in claude.stream("x").on(TextEvent, lambda event: event.text):
        if event.type == "tool_use":
            assert_type(event, ToolUseEvent)
        match event:
            case TextEvent(text) | ResultEvent(text=text):
                assert_type(text, str)
    claude.query("x", modle="sonnet")  # type: ignore[call-arg]
    claude.query("x", permission_mode="anything")  # type: ignore[arg-type]
    claude.stream("x").on(TextEvent, lambda event: event.tool_name)  # type: ignore[attr-defined]
    claude.set_model(3)  # type: ignore[arg-type]


async def awaited(claude: AsyncClaude) -> None:
    assert_type((await claude.query("x", schema=Review)).structured, Review)
    assert_type((await claude.session(schema=Review).query("x")).structured, Review)
    async for outcome in claude.parallel_stream(["x"], schema=Review):
        assert_type(outcome.result, QueryResult[Review] | None)
    assert_type(await claude.session().context_usage(), ContextUsage)
    assert_type(await claude.chat().send("x").text(), str)
    claude.close()  # type: ignore[unused-coroutine]

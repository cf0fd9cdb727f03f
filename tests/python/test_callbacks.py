"""Guards, hooks and executors, and where callbacks run."""

import asyncio
import contextvars
import threading

import pytest
from support import ECHO, REPORT, call, collect, eventually, got, use, write

from towline import (
    Allow,
    AsyncClaude,
    CallbackError,
    CallContext,
    Claude,
    Deny,
    PreToolUseInput,
    QueryResult,
    TextEvent,
    Usage,
    tool,
)


@pytest.fixture(params=["plain", "async"])
def written_as(request):
    def as_async(function):
        async def wrapper(*arguments):
            await asyncio.sleep(0)
            return function(*arguments)

        return wrapper

    return as_async if request.param == "async" else lambda function: function


async def test_a_guard_denies_or_changes_the_input(model, connect, written_as):
    model.add(write(model), write(model), REPORT)
    asked = []

    def guard(tool_name, tool_input, context):
        asked.append((tool_name, context.request.tool_use_id == context.tool_use_id))
        return Deny("read only") if len(asked) == 1 else Allow({**tool_input, "content": "changed"})

    claude = connect(can_use_tool=written_as(guard))
    assert "read only" in (await got(claude.query("Write"))).text
    assert not (model.cwd / "note.txt").exists()
    await got(claude.query("Write"))
    assert (model.cwd / "note.txt").read_text() == "changed"
    assert asked == [("Write", True)] * 2


@pytest.mark.parametrize("option", ["can_use_tool", "hook_callbacks"])
async def test_a_guard_that_raises_blocks_the_tool_and_is_the_cause(model, connect, written_as, option):
    model.add(write(model), REPORT)
    problem = KeyError("policy")

    @written_as
    def guard(*_):
        raise problem

    options = (
        {"can_use_tool": guard}
        if option == "can_use_tool"
        else {option: {"PreToolUse": [guard]}, "allowed_tools": ["Write"]}
    )
    with pytest.raises(CallbackError, match="policy") as caught:
        await got(connect().query("Write", **options))
    assert caught.value.__cause__ is problem
    assert not (model.cwd / "note.txt").exists()


@pytest.mark.parametrize("answer", [None, True, object()])
def test_a_guard_that_gives_no_decision_fails_closed(model, sealed, answer):
    model.add(write(model), REPORT)
    with pytest.raises(CallbackError):
        Claude(**sealed).query("Write", can_use_tool=lambda *_: answer)
    assert not (model.cwd / "note.txt").exists()


async def test_hooks_get_typed_input_and_answer_in_snake_case(model, connect):
    model.add(call("Bash", command="touch ran"), REPORT)
    seen = []

    def deny(hook_input, context):
        seen.append(hook_input)
        return {
            "hook_specific_output": {"permission_decision": "deny", "permission_decision_reason": "not today"}
        }

    hooks = {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [deny], "timeout": 60},
            {"matcher": "Read", "hooks": [deny]},
        ],
        "UserPromptSubmit": [lambda hook_input, context: seen.append(hook_input.prompt)],
        "Stop": [lambda *_: {"continue_": True}],
    }
    result = await got(connect(hook_callbacks=hooks, allowed_tools=["Bash"]).query("Run"))
    assert "not today" in result.text and not (model.cwd / "ran").exists()
    prompt, before = seen
    assert (
        prompt == "Run"
        and isinstance(before, PreToolUseInput)
        and before.tool_input["command"] == "touch ran"
    )


def test_a_hook_has_a_time_limit_in_seconds(model, sealed):
    model.add(write(model), REPORT)
    hooks = {"PreToolUse": [{"hooks": [lambda _, context: context.cancellation.wait()], "timeout": 0.2}]}
    with pytest.raises(CallbackError):
        Claude(**sealed).query("Write", hook_callbacks=hooks, allowed_tools=["Write"])
    assert not (model.cwd / "note.txt").exists()


async def test_with_the_async_client_only_plain_tools_leave_the_loop(model, sealed):
    model.add(use("plain"), use("awaited"), write(model), REPORT)
    user = contextvars.ContextVar("user")
    places = {}

    def note(name):
        places[name] = (threading.current_thread() is threading.main_thread(), user.get())

    def plain():
        """Blocks."""
        note("plain")

    async def awaited():
        """Awaits."""
        note("awaited")

    user.set("ada")
    claude = AsyncClaude(
        **sealed, functions=[plain, awaited], can_use_tool=lambda *_: note("guard") or Allow()
    )
    for _ in range(3):
        await claude.query("Go")
    assert places == {"plain": (False, "ada"), "awaited": (True, "ada"), "guard": (True, "ada")}


async def test_tools_run_at_the_same_time(model, connect):
    model.add({"tools": [{"name": "mcp__functions__meet", "input": {}}] * 2}, REPORT)
    both = threading.Barrier(2, timeout=60)

    @tool(read_only=True)
    def meet():
        """Waits for the other call."""
        return f"met {both.wait()}"

    text = (await got(connect(functions=[meet]).query("Go"))).text
    assert "met 0" in text and "met 1" in text


@pytest.mark.parametrize("name", ["plain", "awaited"])
async def test_an_interrupt_cancels_a_callback(model, connect, name):
    model.add(use(name))
    steps = []

    def plain(context: CallContext):
        """Waits."""
        steps.append("started")
        context.cancellation.wait()
        steps.append(context.cancelled)

    async def awaited(context: CallContext):
        """Waits."""
        steps.append("started")
        try:
            await asyncio.Event().wait()
        finally:
            steps.append(context.cancelled)

    stream = connect(functions=[plain, awaited]).stream("Go")
    await eventually(lambda: steps)
    stream.interrupt()
    assert (await got(stream.done())).interrupted
    await eventually(lambda: steps == ["started", True])


async def test_a_tool_that_queries_does_not_deadlock_the_process_cap(model, connect):
    model.add({"when": "outer", **use("ask")}, ECHO, REPORT)

    async def ask():
        """Asks again."""
        return (await got(claude.query("inner"))).text

    claude = connect(functions=[ask], max_processes=1)
    assert (await got(claude.query("outer"))).text == "inner"


async def test_an_executor_stands_in_for_the_cli(connect, written_as):
    def execute(execution, context):
        context.emit(TextEvent("piece"))
        return QueryResult(execution.prompt.upper(), usage=Usage(input_tokens=3))

    claude = connect(executor=written_as(execute), executable="/no/such/claude")
    events = await collect(claude.stream("hello"))
    assert [(event.type, event.text) for event in events] == [("text", "piece"), ("result", "HELLO")]
    assert (await got(claude.query("again"))).usage.input_tokens == 3

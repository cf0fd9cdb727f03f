"""Chats and the runtime controls."""

import asyncio
import json
import sys
from dataclasses import dataclass

import pytest
from support import ECHO, REPORT, ROOT, SLOW, call, collect, eventually, got, use, write

from towline import ApprovalEvent, AsyncClaude, Claude, TowlineError, ValidationError, tool

MCP_SERVER = {"command": sys.executable, "args": [ROOT / "tests/python/mcp_server.py"]}


def said(events):
    return "".join(event.text for event in events if event.type == "text")


async def test_a_new_loop_goes_on_where_the_last_one_stopped(model, connect):
    model.add(ECHO)
    chat = connect().chat()
    other = chat.subscribe()
    chat.send("one two three")
    turn = chat.send("four")
    events = await collect(chat, until="text") + await collect(chat, until="result")
    assert said(events) == said(await collect(other, until="result")) == "one two three"
    assert said(await collect(chat, until="result")) == await got(turn.text()) == "four"
    assert chat.session_id == turn.session_id == events[-1].session_id
    await got(chat.close())
    assert "text" not in [event.type for event in await collect(chat)]


async def test_a_sent_message_has_its_id_and_its_own_events(model, connect):
    model.add(ECHO)
    chat = connect().chat()
    first = chat.send("one two")
    second = chat.send("three")
    events = await collect(second)
    assert said(events) == "three"
    assert events[-1].turn_id == second.turn_id != first.turn_id
    assert said(await collect(first)) == "one two"


async def test_a_second_loop_is_refused_until_the_first_is_cancelled(model, sealed):
    model.add(ECHO)
    async with AsyncClaude(**sealed) as claude:
        chat = claude.chat()
        reading = asyncio.create_task(collect(chat))
        await asyncio.sleep(0)
        with pytest.raises(ValidationError, match="subscribe"):
            await collect(chat)
        reading.cancel()
        await asyncio.wait([reading])
        chat.send("again")
        assert said(await collect(chat, until="result")) == "again"


async def test_a_loop_that_was_left_does_not_hold_up_a_long_reply(model, connect):
    long = ("x" * 5000 + " ") * 1000
    model.add({"text": "short"}, {"text": long})
    chat = connect().chat()
    chat.send("Begin")
    await collect(chat, until="result")
    assert await got(chat.send("Go on", timeout=60).text()) == long


async def test_a_tool_that_needs_approval_waits_for_an_answer_that_can_take_effect(model, connect):
    refunds = []

    @tool(needs_approval=True)
    def refund(order: int) -> str:
        """Refund an order."""
        refunds.append(order)
        return "refunded"

    model.add(use("refund", order=1), use("refund", order=2), REPORT)
    claude = connect(functions=[refund])
    assert len((await got(claude.query("Refund"))).permission_denials) == 1
    chat = claude.chat()
    turn = chat.send("Refund")
    request = (await collect(chat, until="approval"))[-1]
    with pytest.raises(ValidationError):
        chat.allow(request, permission_mode="bypassPermissions")
    assert refunds == []
    assert chat.allow(request)
    assert await got(turn.text()) == "refunded"
    assert refunds == [2]


async def test_approvals_are_answered_from_any_thread(model, connect):
    model.add(write(model), write(model), REPORT)
    chat = connect().chat()
    chat.send("Write")
    request = (await collect(chat, until="approval"))[-1]
    assert isinstance(request, ApprovalEvent) and chat.deny(request.request_id, "not now")
    assert "not now" in (await collect(chat, until="result"))[-1].text
    assert not chat.allow(request)
    chat.send("Write")
    request = (await collect(chat, until="approval"))[-1]
    assert await asyncio.to_thread(
        chat.allow, request, updated_input={**request.tool_input, "content": "mine"}
    )
    await collect(chat, until="result")
    assert (model.cwd / "note.txt").read_text() == "mine"


def test_questions_take_a_dict_of_answers(model, sealed):
    options = [{"label": label, "description": label} for label in ["Tea", "Coffee"]]
    question = {"question": "Which?", "header": "Drink", "options": options, "multiSelect": False}
    model.add(call("AskUserQuestion", questions=[question]), REPORT)
    with Claude(**sealed).chat() as chat:
        turn = chat.send("Ask me")
        event = next(event for event in chat if event.type == "question")
        with pytest.raises(ValidationError, match="not one of the questions"):
            chat.answer(event, {"behavior": "deny"})
        chat.answer(event, {event.questions[0].question: ["Coffee", "Tea"]})
        assert "Coffee, Tea" in turn.text()


def test_a_dict_allows_a_call_only_if_it_says_so(model, sealed):
    model.add(write(model), REPORT)
    with Claude(**sealed).chat() as chat:
        turn = chat.send("Write")
        event = next(event for event in chat if event.type == "approval")
        with pytest.raises(ValidationError, match="Allow"):
            chat.answer(event, {"allowed": False})
        assert chat.answer(event, {"behavior": "deny", "message": "not today"})
        assert "not today" in turn.text() and not (model.cwd / "note.txt").exists()


def test_an_elicitation_takes_a_dict_of_values(model, sealed):
    model.add(call("mcp__db__sign_in"), REPORT)
    with Claude(**sealed).chat(mcp_servers={"db": MCP_SERVER}, allowed_tools=["mcp__db"]) as chat:
        turn = chat.send("Sign in")
        chat.answer(next(event.request_id for event in chat if event.type == "elicitation"), {"user": "ada"})
        assert json.loads(turn.text()) == {"action": "accept", "content": {"user": "ada"}}


def test_a_plan_is_approved_with_the_mode_to_go_on_in(model, sealed):
    model.add(call("ExitPlanMode"), {**write(model), "after_tool": True}, "Written.")
    with Claude(**sealed).chat(permission_mode="plan") as chat:
        turn = chat.send("Plan")
        chat.allow(next(event for event in chat if event.type == "plan"), permission_mode="acceptEdits")
        assert turn.text() == "Written." and (model.cwd / "note.txt").exists()


async def test_a_message_can_cut_the_running_turn_short(model, connect):
    model.add(SLOW, ECHO)
    chat = connect().chat()
    first = chat.send("count")
    await collect(chat, until="text")
    second = chat.send("stop", delivery="now")
    assert (await got(first.done())).interrupted and "stop" in await got(second.text())
    with pytest.raises(ValidationError, match="delivery"):
        chat.send("x", delivery="later")


async def test_a_cancelled_read_of_a_chat_loses_nothing(model, sealed):
    model.add({"text": "one two three", "word_delay_ms": 30})
    async with AsyncClaude(**sealed).chat() as chat:
        chat.send("Go")
        reader, events = aiter(chat), []
        while not events or events[-1].type != "result":
            read = asyncio.ensure_future(anext(reader))
            await asyncio.sleep(0.005)
            if not read.cancel():
                events.append(read.result())
    assert said(events) == "one two three" and not events[-1].interrupted


async def test_settings_apply_to_the_next_turn(model, connect):
    model.add(write(model), REPORT, {"text": "{model}", "repeat": True})
    claude = connect(enable_file_checkpointing=True)
    await got(claude.set_permission_mode("acceptEdits"))
    session = claude.session()
    written = await got(session.query("Write"))
    await got(session.set_model("claude-haiku-4-5"))
    await got(session.set_thinking({"type": "disabled"}))
    await got(session.apply_flag_settings({"language": "Klingon"}))
    assert "haiku" in (await got(session.query("Who?"))).text
    assert model.requests[-1].body.get("thinking", {"type": "disabled"})["type"] == "disabled"
    assert "Klingon" in str(await got(session.control("get_settings")))
    assert (await got(session.context_usage())).total_tokens > 0
    assert (await got(session.rewind_files(written.turn_id, dry_run=True))).files_changed
    assert (model.cwd / "note.txt").exists()
    await got(session.rewind_files(written.turn_id))
    assert not (model.cwd / "note.txt").exists()


async def test_mcp_servers_change_at_run_time(model, connect):
    model.add(ECHO)
    session = connect().session()
    await got(session.query("Hi"))

    async def status():
        return {server.name: server.status for server in await got(session.mcp_server_status())}

    await got(session.set_mcp_servers({"db": MCP_SERVER}))
    await got(session.reconnect_mcp_server("db"))
    assert await status() == {"db": "connected"}
    await got(session.toggle_mcp_server("db", False))
    assert (await status()).get("db") != "connected"


async def test_a_chat_stops_its_subagent(model, connect):
    task = {"description": "dig", "prompt": "count", "subagent_type": "general-purpose"}
    model.add({"when": "Delegate", **call("Agent", **task)}, REPORT, {**SLOW, "repeat": False}, ECHO)
    chat = connect().chat()
    chat.send("Delegate")
    started = (await collect(chat, until="task_started"))[-1]
    await eventually(lambda: any(request.prompt == "count" for request in model.requests))
    await got(chat.stop_task(started.task_id))
    assert (await collect(chat, until="task_notification"))[-1].status == "stopped"


async def test_what_the_cli_offers_costs_no_model_call(model, connect):
    claude = connect()
    assert (await got(claude.account_info())).billing in ("apiKey", "provider")
    assert (await got(claude.supported_models()))[0].value
    assert "compact" in [command.name for command in await got(claude.supported_commands())]
    with pytest.raises(TowlineError, match="no_such_request"):
        await got(claude.control("no_such_request"))
    assert not model.requests


def test_each_result_event_has_the_type_that_its_message_asked_for(model, sealed):
    @dataclass
    class Count:
        n: int

    @dataclass
    class Size:
        n: int

    model.add(call("StructuredOutput", n=1), call("StructuredOutput", n=2), REPORT)
    with Claude(**sealed).chat(schema=Count) as chat:
        chat.send("First", schema=Size)
        chat.send("Second")
        answers = (event.structured for event in chat if event.type == "result")
        assert [next(answers), next(answers)] == [Size(1), Count(2)]

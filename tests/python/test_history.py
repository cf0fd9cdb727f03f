import asyncio
import json
import os
import uuid
from datetime import date, datetime, timezone
from pathlib import Path

import pytest
from support import ECHO, REPORT, call, collect, got

import towline
from towline import AbortError, SessionBusyError, SessionNotFoundError, TextBlock, ValidationError

ID = str(uuid.UUID(int=1))


def line(name, parent, text="hello"):
    message = {"role": "user", "content": text}
    entry = {"parentUuid": parent, "type": "user", "uuid": name, "cwd": "/work", "message": message}
    return json.dumps(entry, ensure_ascii=False) + "\n"


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "projects" / "-work" / f"{ID}.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(line("a", None, "café 🙂") + "not json\n" + line("b", "a"), encoding="utf-8")
    return path


@pytest.fixture(params=["", "_async"])
def history(request):
    return lambda name, *arguments, **options: got(
        getattr(towline, name + request.param)(*arguments, **options)
    )


async def test_a_real_session_is_read_and_edited(model, connect, history):
    model.add(
        call("Agent", subagent_type="general-purpose", description="Look", prompt="look around"), REPORT, ECHO
    )
    place = {"config_dir": Path(model.options["env"]["HOME"], ".claude")}
    session = connect().session()
    session_id = (await got(session.query("Delegate it"))).session_id
    assert (await got(session.history()))[0].content == [TextBlock("Delegate it")]
    assert (await got(session.resume_command())).endswith(f"--resume {session_id}")
    with pytest.raises(SessionBusyError):
        await history("delete_session", session_id, **place)
    await got(session.close())

    assert [project.path for project in await history("list_projects", **place)] == [str(model.cwd)]
    assert await history("project_exists", model.cwd, **place)
    [used] = await history("get_tool_calls", session_id, **place)
    [agent] = await history("list_subagents", session_id, **place)
    assert (agent.tool_use_id, agent.description) == (used.tool_use_id, "Look")
    asked = (await history("get_subagent_messages", session_id, agent.agent_id, **place))[0]
    assert (await history("get_session_message", session_id, asked.uuid, **place)).raw["isSidechain"]
    assert (await history("search_sessions", "DELEGATE", **place))[0].session_id == session_id
    usage = await history("get_usage", since=date(2020, 1, 1), **place)
    assert usage.total == usage.by_session[session_id]
    assert usage.total.output_tokens > 0
    assert session_id in await history("get_resume_command", session_id, **place)

    await history("rename_session", session_id, "Mine", **place)
    await history("tag_session", session_id, "keep", **place)
    assert (await history("get_session_info", session_id, **place)).tag == "keep"
    fork = await history("fork_session", session_id, **place)
    await history("delete_session", session_id, **place)
    assert not await history("session_exists", session_id, **place)
    assert [info.title for info in await history("list_sessions", **place)] == [fork.title] == ["Mine (fork)"]


async def test_a_listing_is_a_list_with_problems(transcript, tmp_path, history):
    messages = await history("get_session_messages", ID, config_dir=tmp_path, view="file")
    assert isinstance(messages, list)
    assert [message.content[0].text for message in messages] == ["café 🙂", "hello"]
    assert [(problem.kind, problem.line) for problem in messages.problems] == [("badLine", 2)]
    os.utime(transcript, (0, 0))
    assert await history("list_sessions", config_dir=tmp_path, since=datetime.now(timezone.utc)) == []


async def test_mistakes_are_named(tmp_path, history):
    assert (towline.is_valid_session_id(ID), towline.is_valid_session_id("../x")) == (True, False)
    with pytest.raises(SessionNotFoundError):
        await history("get_session_messages", ID, config_dir=tmp_path)
    with pytest.raises(ValidationError, match="`session_id`"):
        await history("get_session_messages", "../x", config_dir=tmp_path)
    with pytest.raises(ValidationError, match="Did you mean `limit`"):
        await history("list_sessions", config_dir=tmp_path, limt=1)
    with pytest.raises(ValidationError, match="`wait`"):
        towline.follow_session(ID, config_dir=tmp_path, wait=-1)


async def test_iteration_reads_no_further_ahead_than_it_must(transcript, tmp_path):
    transcript.write_text("".join(line(str(n), str(n - 1), "x" * 100_000) for n in range(120)))
    assert len(await collect(towline.iter_session_messages(ID, config_dir=tmp_path))) == 120
    with towline.iter_session_messages(ID, config_dir=tmp_path) as messages:
        assert next(messages).uuid == "0"
        transcript.write_text("")
        assert len(list(messages)) < 100
        assert [problem.kind for problem in messages.problems] == ["unreadable"]


async def test_following_serves_both_loops_and_can_be_closed(transcript, tmp_path):
    assert [m.uuid for m in towline.follow_session(ID, config_dir=tmp_path, idle_timeout=0.01)] == ["a", "b"]
    stream = towline.follow_session(ID, config_dir=tmp_path, from_start=False)
    with transcript.open("a") as file:
        file.write("bad\n" + line("c", "b"))
    assert (await anext(stream)).uuid == "c"
    assert [problem.line for problem in stream.problems] == [4]
    asyncio.get_running_loop().call_soon(stream.close)
    with pytest.raises(AbortError):
        await anext(stream)


async def test_long_texts_arrive_whole_in_a_stream_and_in_history(model, connect):
    long = 'é🙂 "quoted"\n' * 200 + "end"
    (model.cwd / "long.txt").write_bytes(long.encode())
    model.add(call("Bash", command="cat long.txt"), {"thinking": long, "text": long})
    session = connect().session()
    events = await collect(session.stream("Read it"))
    assert [event.text for event in events if event.type == "tool_result"] == [long]
    blocks = [message.content[0] for message in await got(session.history())][2:]
    assert [(block.type, block.text) for block in blocks] == [
        ("tool_result", long),
        ("thinking", long),
        ("text", long),
    ]


async def test_a_long_read_lets_other_tasks_run(transcript, tmp_path):
    transcript.write_text("".join(line(f"m{n}", f"m{n - 1}" if n else None, "x" * 400) for n in range(2000)))
    messages, turns = towline.iter_session_messages(ID, config_dir=tmp_path), []
    await anext(messages)
    await asyncio.sleep(0.5)
    async for _ in messages:
        asyncio.get_running_loop().call_soon(turns.append, None)
        waiting = 2000 - len(turns)
    assert waiting < 1000

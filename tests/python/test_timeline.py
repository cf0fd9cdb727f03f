"""Timelines in Python's idioms."""

import json

import pytest
from support import ECHO, call, collect, got

from towline import TextItem, ToolItem, ValidationError, get_timeline, get_timeline_async


async def test_a_timeline_is_typed_and_its_changes_are_json(model, connect):
    model.add(call("Agent", description="Help", prompt="Run", run_in_background=False))
    model.add(call("Bash", command="echo hi"))
    model.add({"text": "A long report. " * 50 + "Done.", "repeat": True})
    chat = connect().chat()
    changes = chat.watch()
    session_id = (await got(chat.send("go").done())).session_id
    await got(chat.close())

    timeline = await got(chat.timeline())
    _, agent, reply = timeline.items
    assert isinstance(agent, ToolItem) and isinstance(reply, TextItem)
    assert agent.output == reply.text
    assert isinstance(agent.children[0], ToolItem) and agent.children[0].output == "hi"
    assert json.loads(json.dumps(await collect(changes))) == [
        {"type": "snapshot", "timeline": timeline.to_dict()}
    ]

    config_dir = model.config_dir
    page = get_timeline(session_id, config_dir=config_dir, limit=1)
    assert (page.items, page.has_earlier) == ([reply], True)
    assert (await get_timeline_async(session_id, config_dir=config_dir, limit=1)) == page


async def test_text_events_name_their_item_and_bad_options_raise(model, connect):
    model.add(ECHO)
    session = connect().session()
    events = await collect(session.stream("one two three " * 500))
    [item] = (await got(session.timeline(limit=1))).items
    assert item.text == events[-1].text
    assert {event.item_id for event in events if event.type == "text"} == {item.id}
    with pytest.raises(ValidationError, match="before"):
        await got(session.timeline(before="nonesuch"))
    with pytest.raises(ValidationError, match="limit"):
        session.watch(limit=-1)

"""The snippets of docs/scaling.md, on the real servers."""

import asyncio
import signal
import sys

from fleet import RECALL
from support import REPORT, ROOT, call, eventually
from test_snippets import BLOCK

from towline.temporal import Conversation, ConversationWorkflow, ask


async def test_the_snippets_run(fleet, s3):
    fleet.model.add({"when": "Take your time", "text": "drained", "delay_ms": 2000})
    fleet.model.add({**call("Write", file_path="note.txt", content="kelp"), "when": "Note it down"})
    fleet.model.add({**call("mcp__functions__refund", order_id=7), "when": "Refund order 7"})
    fleet.model.add({**REPORT, "when": "Refunded"}, {**REPORT, "when": "note.txt", "repeat": False})
    fleet.model.add({**RECALL, "when": "chapter"}, {**RECALL, "when": "word"}, {**RECALL, "when": "Draft"})
    fleet.model.add({**RECALL, "when": "Shorten"})
    page = (ROOT / "docs/scaling.md").read_text(encoding="utf-8")
    check, worker, client, approval, workflow = [block[2] for block in BLOCK.finditer(page)]

    def start(name, source):
        (fleet.directory / f"{name}_snippet.py").write_text(source)
        return fleet.start(
            name, [sys.executable, fleet.directory / f"{name}_snippet.py"], AWS_ENDPOINT_URL=s3
        )

    async def output(name, source):
        assert await asyncio.to_thread(start(name, source).wait, 300) == 0
        return (fleet.directory / name / "log").read_text()

    await output("check", check)
    process = start("worker", worker)
    answers = await output("client", client)
    assert "> Summarise chapter 3" in answers and "Remember the word kelp > Which word?" in answers
    assert "Draft a note on kelp > Shorten it" in await output("workflow", workflow)
    assert "Refunded order 7" in await output("approval", approval)

    temporal = await fleet.client()
    ours, theirs = [
        await temporal.start_workflow(ConversationWorkflow.run, Conversation(), id=name, task_queue="claude")
        for name in ("ours", "theirs")
    ]
    their_id = (await ask(theirs, "Note it down")).session_id
    (note,) = (fleet.directory / "worker").rglob("note.txt")
    (transcript,) = (fleet.directory / "worker").rglob(f"{their_id}.jsonl")
    reads = [{"name": "Read", "input": {"file_path": str(path)}} for path in (note, transcript)]
    searches = [
        {
            "name": "Grep",
            "input": {"pattern": "k.lp", "path": str(path.parent.parent), "output_mode": "content"},
        }
        for path in (note, transcript)
    ]
    fleet.model.add({"when": "Spy", "after_tool": False, "tools": reads + searches}, REPORT)
    spied = await ask(ours, "Spy")
    assert (spied.denials, "kelp" in spied.text) == (4, False)

    asking = asyncio.create_task(ask(ours, "Take your time"))
    await eventually(lambda: fleet.asked("Take your time"))
    process.send_signal(signal.SIGTERM)
    assert await asyncio.to_thread(process.wait, 300) == 0
    start("worker", worker)
    assert (await asking).text == "drained"

"""Hosts and workers that are killed at random moments. TOWLINE_KILLS sets how often, and TOWLINE_SEED the moments."""

import asyncio
import os
import random
import sys

import pytest
from fleet import WATCHFUL, Fleet
from servers import BUCKET
from support import call, eventually, processes_in
from temporalio.client import WorkflowUpdateFailedError

from towline import get_session_messages, get_tool_calls, list_sessions
from towline.s3 import S3Store
from towline.temporal import ask, tools_may_have_run

KILLS = int(os.environ.get("TOWLINE_KILLS", "3"))
HOST = """
import itertools, sys
from towline import Claude, DirectoryStore
from towline.s3 import S3Store

kind, place, name = sys.argv[1:]
store = S3Store("conversations", place) if kind == "s3" else DirectoryStore(place)
with Claude(session_store=store, allowed_tools=["Bash"], claim_timeout=1) as claude:
    session = claude.session(session_key="ticket")
    for number in itertools.count():
        session.query(f"work {name}-{number}")
        print(f"work {name}-{number}", flush=True)
"""
APPROVER = """
import sys
from towline import Claude, DirectoryStore
from towline.s3 import S3Store

kind, place, key, prompt = sys.argv[1:]
store = S3Store("conversations", place) if kind == "s3" else DirectoryStore(place)
with Claude(session_store=store, permission_mode="default", claim_timeout=1) as claude:
    chat = claude.chat(session_key=key)
    for request in chat.pending():
        chat.allow(request)
    turn = chat.send(prompt)
    for event in turn:
        if event.type == "approval":
            print("asked", key, flush=True)
            chat.allow(event)
"""


@pytest.fixture
def chance():
    return random.Random(os.environ.get("TOWLINE_SEED", "7"))


def script_steps(fleet):
    """Each turn runs up to three commands, which count themselves in a file. Gives a way to read that count."""
    steps = fleet.directory / "steps"
    steps.touch()
    command = f"echo >> {steps}; n=$(wc -l < {steps}); echo step $n $([ $((n % 3)) = 0 ] || echo again)"
    step = {**call("Bash", command=command), "repeat": True}
    fleet.model.add(
        {**step, "when": "work", "after_tool": None},
        {**step, "when": " again", "after_tool": True},
        {"text": "done", "repeat": True},
    )
    return lambda: len(steps.read_text())


def stored_steps(store):
    (session,) = list_sessions(session_store=store)
    results = [
        call.result.text for call in get_tool_calls(session.session_id, session_store=store) if call.result
    ]
    return session.session_id, [int(text.split()[1]) for text in results if text.startswith("step")]


def prompts(session_id, store):
    messages = get_session_messages(session_id, session_store=store)
    blocks = [block for message in messages if message.type == "user" for block in message.content]
    return [block.text for block in blocks if block.type == "text" and block.text.startswith("work")]


async def kill_soon(process, home, steps, chance):
    before = steps()
    await eventually(lambda: steps() > before)
    await asyncio.sleep(chance.uniform(0, 1.5))
    process.kill()
    await eventually(lambda: not processes_in(home))


@pytest.mark.parametrize("kind", ["directory", "s3"])
async def test_a_killed_host_loses_at_most_the_call_in_flight(kind, s3, model, tmp_path, chance):
    with Fleet("", model, tmp_path) as fleet:
        steps = script_steps(fleet)
        store = S3Store(BUCKET, fleet.queue, endpoint_url=s3) if kind == "s3" else fleet.store
        place = fleet.queue if kind == "s3" else tmp_path / "store"
        kept = []
        for kill in range(KILLS):
            home = chance.choice(["one", "other"])
            before = steps()
            host = fleet.start(home, [sys.executable, "-c", HOST, kind, place, kill], AWS_ENDPOINT_URL=s3)
            await kill_soon(host, tmp_path / home, steps, chance)

            session_id, stored = stored_steps(store)
            assert stored[: len(kept)] == kept
            assert set(range(before + 1, steps())) <= set(stored)
            reported = [
                line for line in (tmp_path / home / "log").read_text().splitlines() if line[:4] == "work"
            ]
            assert set(reported) <= set(prompts(session_id, store))
            kept = stored


@pytest.mark.parametrize("kind", ["directory", "s3"])
async def test_an_approved_call_never_runs_twice_through_a_kill(kind, s3, model, tmp_path, chance):
    with Fleet("", model, tmp_path) as fleet:
        runs = tmp_path / "runs"
        command = call("Bash", command=f"echo >> {runs}")
        model.add(
            {**command, "when": "work", "after_tool": False, "repeat": True}, {"text": "done", "repeat": True}
        )
        place = fleet.queue if kind == "s3" else tmp_path / "store"
        for kill in range(KILLS):
            runs.write_text("")
            approver = [sys.executable, "-c", APPROVER, kind, place, f"ticket-{kill}"]
            host = fleet.start("one", [*approver, "work"], AWS_ENDPOINT_URL=s3)
            asked = f"asked ticket-{kill}"
            await eventually(lambda asked=asked: asked in (tmp_path / "one" / "log").read_text())
            await asyncio.sleep(chance.uniform(0, 0.2))
            host.kill()
            await eventually(lambda: not processes_in(tmp_path / "one"))

            successor = fleet.start("other", [*approver, "thanks"], AWS_ENDPOINT_URL=s3)
            assert await asyncio.to_thread(successor.wait) == 0
            # A kill between closing the request and starting its call leaves the call out, and the model is told.
            is_outcome_unknown = "unknown" in str(model.requests[-1].body["messages"])
            assert len(runs.read_text()) in ({0, 1} if is_outcome_unknown else {1})


async def test_killed_workers_answer_each_prompt_once_or_say_that_a_tool_may_have_run(fleet, s3, chance):
    steps = script_steps(fleet)
    conversation = await fleet.conversation(policy=WATCHFUL)
    outcomes, is_over = [], False

    async def keep_asking():
        while not is_over:
            try:
                outcomes.append((await ask(conversation, f"work {len(outcomes)}")).text)
            except WorkflowUpdateFailedError as error:
                outcomes.append((error.cause.cause.type, tools_may_have_run(error)))

    asking = asyncio.create_task(keep_asking())
    for _ in range(KILLS):
        home = chance.choice(["one", "other"])
        await kill_soon(
            fleet.process(home, s3, allowed_tools=["Bash"]), fleet.directory / home, steps, chance
        )
    is_over = True
    fleet.process("last", s3, allowed_tools=["Bash"])
    await asking

    assert set(outcomes) <= {"done", ("ToolsAlreadyRanError", True)}
    store = S3Store(BUCKET, fleet.queue, endpoint_url=s3)
    session_id, stored = stored_steps(store)
    assert steps() - KILLS <= len(stored) == len(set(stored))
    heard = prompts(session_id, store)
    assert heard == sorted(set(heard), key=lambda prompt: int(prompt.split()[1]))
    assert {f"work {index}" for index, outcome in enumerate(outcomes) if outcome == "done"} <= set(heard)

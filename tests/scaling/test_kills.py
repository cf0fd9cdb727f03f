"""Workers in processes of their own, with separate homes, that are killed or frozen."""

import asyncio
import signal

import pytest
from fleet import RECALL, WATCHFUL, attempts
from servers import BUCKET
from support import ECHO, REPORT, call, eventually, processes_in
from temporalio.client import WorkflowUpdateFailedError

from towline.s3 import S3Store
from towline.temporal import Turn, ask

HANG = {"text": "never " * 10, "word_delay_ms": 600_000}


async def test_a_conversation_goes_on_with_its_history_on_another_worker(fleet, s3):
    fleet.model.add({"when": "second", **HANG}, RECALL)
    first = fleet.process("first", s3)
    conversation = await fleet.conversation(policy=WATCHFUL)
    begun = await ask(conversation, "kelp")
    asking = asyncio.create_task(ask(conversation, "second"))
    await eventually(lambda: fleet.asked("second"))
    first.kill()
    fleet.process("other", s3)

    assert (await asking).text == "kelp > second"
    third = await ask(conversation, "third")
    assert (third.text, third.session_id) == ("kelp | second > third", begun.session_id)
    assert [worker for _, worker in await attempts(conversation)] == ["first", "other", "other"]
    store = S3Store(BUCKET, fleet.queue, endpoint_url=s3)
    assert fleet.prompts(begun.session_id, store) == ["kelp", "second", "third"]
    await eventually(lambda: not processes_in(fleet.directory / "first"))


async def test_a_batch_of_100_has_one_result_each_through_a_kill(fleet, s3):
    prompts = [f"prompt {index:03}" for index in range(100)]
    # That turn holds its worker, so the kill is sure to hit one, besides any that happen to be running.
    fleet.model.add({"when": prompts[10], **HANG}, ECHO)
    first = fleet.process("first", s3)
    batch = await fleet.batch(*map(Turn, prompts), policy=WATCHFUL)
    await eventually(lambda: fleet.asked(prompts[10]))
    fleet.process("other", s3)
    await eventually(lambda: list((fleet.directory / "other").glob(".claude/projects/*/*.jsonl")))
    first.kill()

    outcomes = await batch.result()
    assert [outcome.error or outcome.result.text for outcome in outcomes] == prompts
    assert len({outcome.result.session_id for outcome in outcomes}) == 100
    ended = await attempts(batch)
    assert len(ended) == 100
    assert {worker for _, worker in ended} == {"first", "other"}
    assert fleet.asked(prompts[10]) == 2
    store = S3Store(BUCKET, fleet.queue, endpoint_url=s3)
    assert len({key.split("/")[1] for key in store.list("sessions/")}) == 100


@pytest.mark.parametrize("is_safe", [False, True])
async def test_a_turn_killed_in_a_tool_is_repeated_only_if_that_is_safe(fleet, is_safe):
    runs = fleet.directory / "runs"
    command = f"echo ran >> {runs}; [ $(wc -l < {runs}) -gt 1 ] || tail -f /dev/null"
    fleet.model.add({**call("Bash", command=command), "when": "deploy", "repeat": True}, REPORT, RECALL)
    first = fleet.process("first", allowed_tools=["Bash"])
    conversation = await fleet.conversation(policy=WATCHFUL)
    await ask(conversation, "kelp")
    asking = asyncio.create_task(ask(conversation, Turn("deploy", retry_after_tools=is_safe)))
    await eventually(lambda: runs.exists() and runs.read_text())
    first.kill()
    # The same home, whose copy of the conversation has the lost attempt.
    fleet.process("first", allowed_tools=["Bash"])

    if is_safe:
        await asking
        assert (await ask(conversation, "next")).text == "kelp | deploy > next"
    else:
        with pytest.raises(WorkflowUpdateFailedError) as raised:
            await asking
        failure = raised.value.cause.cause
        assert (failure.type, failure.non_retryable) == ("ToolsAlreadyRanError", True)
        assert "retry_after_tools" in failure.message
    assert runs.read_text() == "ran\n" * (1 + is_safe)


async def test_a_frozen_worker_that_wakes_adds_nothing(fleet):
    fleet.model.add({"when": "second", "text": "stale", "delay_ms": 3000}, RECALL)
    # With a free slot, the frozen worker's open poll would be handed the retry as well.
    first = fleet.process("first", slots=1)
    conversation = await fleet.conversation(policy=WATCHFUL)
    session_id = (await ask(conversation, "kelp")).session_id
    asking = asyncio.create_task(ask(conversation, "second"))
    await eventually(lambda: fleet.asked("second"))
    first.send_signal(signal.SIGSTOP)
    other = fleet.process("other")
    await asyncio.wait(
        [asking, asyncio.ensure_future(eventually(lambda: fleet.asked("second") == 2))],
        return_when=asyncio.FIRST_COMPLETED,
    )
    first.send_signal(signal.SIGCONT)
    answer = (await asking).text
    other.kill()

    assert (await ask(conversation, "third")).text == "kelp | second > third"
    assert fleet.prompts(session_id) == ["kelp", "second", "third"]
    # Only on a very slow machine does the first attempt end before the signal.
    assert answer == ("kelp > second" if fleet.asked("second") > 1 else "stale")

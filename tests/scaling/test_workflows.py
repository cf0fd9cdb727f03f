"""The ready workflows, in Temporal's default sandbox."""

import asyncio

import pytest
from fleet import RECALL, attempts
from support import ECHO, REPORT, ROOT, SLOW, call, eventually, processes_in
from temporalio.api.enums.v1 import PendingActivityState
from temporalio.client import WorkflowFailureError, WorkflowHistory, WorkflowUpdateFailedError
from temporalio.exceptions import CancelledError
from temporalio.worker import Replayer

from towline import delete_session, follow_session, get_session_messages, list_sessions
from towline.temporal import (
    BatchWorkflow,
    ConversationWorkflow,
    Policy,
    Turn,
    _client,
    ask,
    load_result,
    tools_may_have_run,
)

CANCEL_REQUESTED = PendingActivityState.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED


async def failure_of(handle):
    with pytest.raises(WorkflowFailureError) as raised:
        await handle.result()
    return raised.value.cause


async def test_a_batch_is_bounded_and_settles_every_turn(fleet):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    fleet.model.add(
        {"when": "bad", "status": 400, "repeat": True},
        {**call("StructuredOutput", n=7), "when": "typed"},
        ECHO,
    )
    async with fleet.worker():
        batch = await fleet.batch(
            Turn("one"), Turn("bad"), Turn("typed", schema=schema), Turn("one"), concurrency=2
        )
        one, bad, typed, again = await batch.result()
    assert (one.result.text, bad.error, typed.result.structured) == ("one", "ApiError", {"n": 7})
    assert (one.result.input_tokens, one.result.cost > 0) == (10, True)
    assert one.result.session_id != again.result.session_id
    assert (bad.tools_may_have_run, one.tools_may_have_run) == (False, None)

    history, under_way = await batch.fetch_history(), [0]
    for event in history.events:
        kind = event.WhichOneof("attributes")
        has_ended = kind.startswith(("activity_task_completed", "activity_task_failed"))
        under_way.append(under_way[-1] + kind.startswith("activity_task_scheduled") - has_ended)
    assert max(under_way) == 2
    await Replayer(workflows=[BatchWorkflow]).replay_workflow(history)


async def test_answers_too_large_for_history_stay_in_the_store(fleet):
    # JSON's escapes make each 240 KB, which one turn may return and nine together may not.
    answer = "é" * 40_000
    fleet.model.add({"when": "long", "text": answer, "repeat": True}, ECHO)
    async with fleet.worker():
        assert (await fleet.settle(Turn("long"))).result.text == answer
        *long, short = await (await fleet.batch(*[Turn("long")] * 9, Turn("short"))).result()
    assert [outcome.result.text for outcome in long] == [None] * 9
    assert (await load_result(long[0].result, fleet.store)).text == answer
    assert (await load_result(short.result, fleet.store)).text == "short"

    for session in list_sessions(session_store=fleet.store):
        delete_session(session.session_id, session_store=fleet.store)
    assert max(path.stat().st_size for path in (fleet.directory / "store").rglob("*.json")) < 500


async def test_a_malformed_turn_fails_alone(fleet):
    fleet.model.add(ECHO)
    malformed = [
        Turn(None),
        Turn("hi", max_turns="3"),
        Turn("\ud800"),
        "hi",
        {"promt": "hi"},
        Turn("hi", schema=[]),
    ]
    async with fleet.worker():
        *failed, good = await (await fleet.batch(*malformed, Turn("good"))).result()
        assert "concurrency" in (await failure_of(await fleet.batch(Turn("hi"), concurrency="two"))).message
    assert [(outcome.error, outcome.tools_may_have_run) for outcome in failed] == [
        ("ValidationError", False)
    ] * 6
    assert ("`max_turns`" in failed[1].message, good.result.text) == (True, "good")


async def test_a_batch_that_cannot_work_fails_at_once(fleet):
    async with fleet.worker():
        for field, batch in [
            ("turns", fleet.batch(*[Turn("hi")] * 1001)),
            ("turns", fleet.batch(*[Turn("hi", resume="same")] * 2)),
            ("concurrency", fleet.batch(Turn("hi"), concurrency=0)),
            ("attempts", fleet.batch(Turn("hi"), policy=Policy(attempts=0))),
        ]:
            assert f"`{field}`" in (await failure_of(await batch)).message
        assert await (await fleet.batch()).result() == []
    assert fleet.model.requests == []


async def test_turns_of_a_batch_with_one_id_run_once(fleet):
    fleet.model.add(ECHO)
    async with fleet.worker():
        one, other = await (await fleet.batch(*[Turn("hi", id="same")] * 2)).result()
    assert (one, one.result.text, fleet.asked("hi")) == (other, "hi", 1)


async def test_a_cancelled_batch_interrupts_its_turn_and_gives_what_had_finished(fleet):
    fleet.model.add(SLOW, ECHO)
    async with fleet.worker():
        batch = await fleet.batch(Turn("first"), Turn("count"), Turn("never"), concurrency=1)
        await eventually(lambda: fleet.asked("count"))
        await batch.cancel()
        first, *cancelled = await batch.result()
        await eventually(lambda: not processes_in(fleet.directory / "home"))
    assert (first.result.text, fleet.asked("never")) == ("first", 0)
    assert [(outcome.error, outcome.tools_may_have_run) for outcome in cancelled] == [
        ("CancelledError", False)
    ] * 2
    latest = list_sessions(session_store=fleet.store)[0].session_id
    assert "interrupted" in get_session_messages(latest, session_store=fleet.store)[-1].content[0].text


async def test_a_conversation_queues_prompts_in_order_and_continues_as_new(fleet):
    prompts = "abcdefghijklmn"
    fleet.model.add({**SLOW, "repeat": False}, RECALL)
    async with fleet.worker():
        conversation = await fleet.conversation(turns_per_run=13)
        asking = asyncio.gather(*(ask(conversation, prompt) for prompt in ["count", *prompts]))
        await eventually(lambda: fleet.asked("count"))
        # More than Temporal's 10 updates are queued behind the running turn.
        while (await fleet.history(conversation)).count(b'"prompt"') < 14:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await conversation.signal(ConversationWorkflow.interrupt)
        _, *results = await asking
        await conversation.signal(ConversationWorkflow.end)
        await conversation.result()
    for index, result in enumerate(results):
        assert result.text == f"{' | '.join(['count', *prompts[:index]])} > {prompts[index]}"
    assert len(await attempts(conversation)) == 2
    first_run = (await fleet.client()).get_workflow_handle(conversation.id, run_id=conversation.result_run_id)
    await Replayer(workflows=[ConversationWorkflow]).replay_workflow(await first_run.fetch_history())


async def test_a_caller_who_returns_after_the_run_has_closed_still_gets_the_ending(fleet):
    fleet.model.add({"when": "bad", "status": 400, "repeat": True}, ECHO)
    async with fleet.worker():
        conversation = await fleet.conversation()
        for prompt in ("good", "bad"):
            run_id = await conversation.execute_update(ConversationWorkflow.submit, Turn(prompt), id=prompt)
        await conversation.signal(ConversationWorkflow.end)
        await conversation.result()
        assert (await _client._result(conversation, run_id, "good")).text == "good"
        with pytest.raises(WorkflowUpdateFailedError) as raised:
            await _client._result(conversation, run_id, "bad")
    assert (raised.value.cause.cause.type, tools_may_have_run(raised.value)) == ("ApiError", False)


async def test_a_conversation_that_an_earlier_release_began_still_replays():
    recorded = (ROOT / "tests/fixtures/store-format-1/conversation-history.json").read_text()
    await Replayer(workflows=[ConversationWorkflow]).replay_workflow(
        WorkflowHistory.from_json("chat", recorded)
    )


async def test_a_running_first_turn_is_followed_through_the_store(fleet):
    fleet.model.add(call("Bash", command="echo found"), {**SLOW, "when": "found"})
    async with fleet.worker(allowed_tools=["Bash"]):
        conversation = await fleet.conversation()
        session_id = await conversation.query(ConversationWorkflow.session_id)
        asking = asyncio.create_task(ask(conversation, "look"))
        async for message in follow_session(session_id, session_store=fleet.store, wait=60):
            if message.content[0].type == "tool_result":
                break
        assert (message.content[0].text, asking.done()) == ("found", False)
        await conversation.signal(ConversationWorkflow.interrupt)
        await asking


@pytest.mark.parametrize("ending", ["interrupt", "timeout"])
async def test_a_turn_that_was_stopped_starts_no_further_tool(fleet, ending):
    stopped = asyncio.Event()

    async def wait() -> str:
        """Returns once the server knows that the turn is over."""
        if ending == "interrupt":
            await conversation.signal(ConversationWorkflow.interrupt)
            await fleet.pending(conversation, lambda activity: activity.state == CANCEL_REQUESTED)
        else:
            await stopped.wait()
        return "waited"

    ran = fleet.directory / "ran"
    touch = {**call("Bash", command=f"touch {ran}"), "after_tool": True, "when": "waited"}
    fleet.model.add(call("mcp__functions__wait"), touch, REPORT)
    async with fleet.worker(functions=[wait], allowed_tools=["Bash"]):
        conversation = await fleet.conversation(
            policy=Policy(timeout=5 if ending == "timeout" else 300, attempts=1)
        )
        if ending == "interrupt":
            assert (await ask(conversation, "go")).interrupted
        else:
            with pytest.raises(WorkflowUpdateFailedError) as raised:
                await ask(conversation, "go")
            stopped.set()
            assert (raised.value.cause.cause.type, tools_may_have_run(raised.value)) == ("TimeoutError", True)
        await eventually(lambda: not processes_in(fleet.directory / "home"))
    assert not ran.exists()


async def test_an_update_that_is_sent_again_to_the_next_run_is_one_turn(fleet):
    fleet.model.add(RECALL)
    async with fleet.worker():
        conversation = await fleet.conversation(turns_per_run=1)
        first, again = [await ask(conversation, Turn("kelp", id="message-1")) for _ in range(2)]
        assert (first, fleet.asked("kelp")) == (again, 1)
        assert (await ask(conversation, "kelp")).text == "kelp > kelp"


async def test_a_conversation_survives_an_interrupt_and_a_failure(fleet):
    fleet.model.add(SLOW, {"when": "bad", "status": 400, "repeat": True}, RECALL)
    async with fleet.worker():
        conversation = await fleet.conversation()
        counting = asyncio.create_task(ask(conversation, "count"))
        await eventually(lambda: fleet.asked("count"))
        await conversation.signal(ConversationWorkflow.interrupt)
        counted = await counting
        assert counted.interrupted
        assert await conversation.query(ConversationWorkflow.session_id) == counted.session_id
        assert (await ask(conversation, "next")).text == "count > next"

        conversation = await fleet.conversation()
        for turn in (Turn("bad"), Turn("hi", resume=counted.session_id)):
            with pytest.raises(WorkflowUpdateFailedError):
                await ask(conversation, turn)
        assert (await ask(conversation, "next")).text == "bad > next"


async def test_cancelling_a_conversation_interrupts_its_turn(fleet):
    fleet.model.add(SLOW)
    async with fleet.worker():
        conversation = await fleet.conversation()
        counting = asyncio.create_task(ask(conversation, "count"))
        await eventually(lambda: fleet.asked("count"))
        await conversation.cancel()
        assert isinstance(await failure_of(conversation), CancelledError)
        assert (await counting).interrupted


async def test_a_worker_that_shuts_down_hands_its_turn_on(fleet):
    fleet.model.add({**SLOW, "repeat": False}, RECALL)
    async with fleet.worker():
        conversation = await fleet.conversation()
        session_id = (await ask(conversation, "kelp")).session_id
        counting = asyncio.create_task(ask(conversation, "count"))
        await eventually(lambda: fleet.asked("count"))
    async with fleet.worker("other"):
        assert (await counting).text == "kelp > count"
    assert fleet.prompts(session_id) == ["kelp", "count"]

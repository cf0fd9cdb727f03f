"""Approvals in a conversation workflow."""

import asyncio

import pytest
from fleet import RECALL
from support import REPORT, use
from temporalio.client import WorkflowUpdateFailedError

from towline import Allow, AsyncClaude, Defer, Deny, tool
from towline.temporal import ConversationWorkflow, Turn, ask, pending, resolve


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def options(fleet, refunds):
    @tool(needs_approval=True)
    def refund(order_id: int) -> str:
        """Pays an order back."""
        refunds.append(order_id)
        return "refunded"

    fleet.model.add({**use("refund", order_id=7), "when": "pay back"}, REPORT, RECALL)
    return {"functions": [refund], "can_use_tool": lambda *_: Defer()}


async def test_a_request_holds_no_worker_and_prompts_wait_for_its_answer(fleet, options, refunds):
    async with fleet.worker(**options):
        # The request has to outlast the workflow's run too.
        conversation = await fleet.conversation(turns_per_run=1)
        (asked,) = (await ask(conversation, Turn("pay back", id="first"))).pending
        assert not (await conversation.describe()).raw_description.pending_activities
    async with fleet.worker("other", **options):
        (request,) = await pending(conversation)
        assert (request.to_dict(), request.tool_input, refunds) == (asked, {"order_id": 7}, [])
        with pytest.raises(WorkflowUpdateFailedError):
            await resolve(conversation, "no such request", Allow())
        later = asyncio.create_task(ask(conversation, "later"))
        answers = await asyncio.gather(
            *(resolve(conversation, request, Allow()) for _ in "ab"), return_exceptions=True
        )
        assert sorted(getattr(answer, "text", "failed") for answer in answers) == ["failed", "refunded"]
        assert ((await later).text, await pending(conversation), refunds) == ("pay back > later", [], [7])
        again = await ask(conversation, Turn("pay back", id="first"))
        assert (again.pending, await pending(conversation)) == ([], [])


async def test_a_request_from_outside_the_workflow_loses_no_prompt(fleet, options, refunds):
    async with AsyncClaude(**fleet.options("app", **options)) as claude:
        session_id = (await claude.query("pay back")).session_id
    async with fleet.worker(**options):
        conversation = await fleet.conversation(session_id=session_id)
        later = asyncio.create_task(ask(conversation, "later"))
        while not (requests := await conversation.query(ConversationWorkflow.pending)):
            assert not later.done(), later
            await asyncio.sleep(0.1)
        assert "too late" in (await resolve(conversation, requests[0], Deny("too late"))).text
        assert ((await later).text, refunds) == ("pay back > later", [])

import asyncio
from dataclasses import dataclass

import pytest
from support import CLI, start_python

from towline import Allow, ApprovalEvent, AsyncClaude, Claude, Defer, DirectoryStore, tool
from towline.testing import ScriptedModel

REFUND = {"tools": [{"name": "mcp__functions__refund", "input": {"order": 7}}], "when": "refund"}
REPORT = {"afterTool": True, "text": "{result}"}

HOST = """
import sys, time
from towline import Claude, DirectoryStore, tool

@tool(needs_approval=True)
def refund(order: int) -> str:
    "Refund an order."
    sys.exit("nobody has approved this")

chat = Claude(functions=[refund]).chat(session_key="ticket", session_store=%s)
chat.send("refund")
print(next(event for event in chat if event.type == "approval").request_id, flush=True)
time.sleep(600)
"""


def refunding(ran):
    @tool(needs_approval=True)
    def refund(order: int) -> str:
        """Refund an order."""
        ran.append(order)
        return f"refunded {order}"

    return [refund]


@pytest.mark.parametrize("has_store", [False, True])
def test_an_approval_survives_a_killed_host(tmp_path, has_store):
    ran = []
    with ScriptedModel([REFUND, REPORT]) as here, ScriptedModel([REPORT]) as there:
        host = start_python(here, HOST % (f"DirectoryStore({str(tmp_path)!r})" if has_store else None))
        request_id = host.stdout.readline().strip()
        host.kill()
        host.communicate()

        model, store = (there, DirectoryStore(tmp_path)) if has_store else (here, None)
        with Claude(**model.options, executable=CLI, functions=refunding(ran), session_store=store) as claude:
            chat = claude.chat(session_key="ticket")
            [request] = chat.pending()
            assert isinstance(request, ApprovalEvent)
            assert (request.request_id, request.tool_input) == (request_id, {"order": 7})
            assert chat.allow(request)
            ending = next(event for event in chat if event.type in ("result", "error"))
            assert (ending.text, ran, chat.pending()) == ("refunded 7", [7], [])


def test_a_deferred_turn_gets_its_typed_answer_when_it_is_resolved():
    @dataclass
    class Receipt:
        is_done: bool

    ran = []
    answer = {"afterTool": True, "tools": [{"name": "StructuredOutput", "input": {"is_done": True}}]}

    async def main(model):
        async with AsyncClaude(**model.options, executable=CLI, functions=refunding(ran)) as claude:
            stopped = await claude.query("refund", schema=Receipt, can_use_tool=lambda *_: Defer())
            session = claude.session(resume=stopped.session_id)
            assert (await session.pending(), stopped.structured, ran) == (stopped.pending, None, [])
            return await session.resolve(stopped.pending[0], Allow({"order": 8}), schema=Receipt)

    with ScriptedModel([REFUND, answer]) as model:
        assert (asyncio.run(main(model)).structured, ran) == (Receipt(is_done=True), [8])

import asyncio
import base64
import subprocess
import sys
from pathlib import Path

import pytest
from support import call, collect, eventually, got

import towline
from towline import (
    AsyncTerminalHarness,
    Deny,
    PickerOpenError,
    StartupError,
    TerminalHarness,
    ValidationError,
)

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def first(terminal, kind):
    return next(event for event in terminal if event.type == kind)


def test_blocking_turns_requests_blobs_and_the_screen(model, sealed):
    Path(model.cwd, "a.png").write_bytes(base64.b64decode(PNG))
    model.add(call("Read", file_path="a.png"), {"text": "A dot."}, call("Bash", command="touch made"))
    model.add({"text": "Made."})
    with TerminalHarness([model.cwd], **sealed) as harness:
        terminal = harness.create_session(trust_workspace=True, columns=90)
        assert terminal.query("look", timeout=60).text == "A dot."
        blob = terminal.blob(first(terminal, "tool_result").extra[0].blob_id)
        assert (blob.media_type, blob.data[:4], terminal.blob("0")) == ("image/png", b"\x89PNG", None)
        assert [event.type for event in terminal.transcript()][-2:] == ["text", "result"]

        terminal.send_prompt("make it")
        approval = first(terminal, "approval")
        with pytest.raises(PickerOpenError) as refusal:
            terminal.send_prompt("1")
        assert (refusal.value.code, terminal.status) == ("picker_open", "waiting")
        assert terminal.allow(approval)
        assert first(terminal, "result").text == "Made." and Path(model.cwd, "made").exists()

        terminal.resize(70, 20)
        terminal.write("zzz")
        assert any(b"z" in chunk and "zzz" in terminal.screen() for chunk in terminal.output())
        assert [other.info.columns for other in harness.list()] == [70]
        terminal.kill()
        assert (harness.get(terminal.id), terminal.status) == (None, "exited")


async def test_async_callbacks_and_cancellation(model, sealed):
    model.add(call("Bash", command="touch made"), {"text": "{result}"})
    model.add({"when": "slow", "text": "never", "delay_ms": 600_000}, {"text": "{prompt}"})

    async def guard(name, arguments, context):
        return Deny(f"no {name}")

    async with AsyncTerminalHarness(**sealed) as harness:
        terminal = harness.get(harness.create_session(trust_workspace=True, can_use_tool=guard).id)
        heard = []
        harness.on("chat", lambda id, event: heard.append((id, event.type)))
        assert "no Bash" in (await terminal.query("make it")).text
        await eventually(lambda: (terminal.id, "result") in heard)
        slow = asyncio.create_task(terminal.query("slow"))
        await eventually(lambda: len(model.requests) == 3)
        slow.cancel()
        assert (await terminal.query("next")).text == "next"
        await terminal.kill()
        results = [event for event in await collect(terminal) if event.type == "result"]
        assert [result.interrupted for result in results] == [False, True, False]


@pytest.mark.parametrize("kind", [TerminalHarness, AsyncTerminalHarness])
async def test_failures_are_named(kind, model, sealed):
    statuses = []
    harness = kind([model.cwd], **sealed).on("status", lambda _, *change: statuses.append(change))
    with pytest.raises(ValidationError, match="outside `allowed_roots`"):
        harness.create_session(cwd="/")
    with pytest.raises(ValidationError, match="`max_turns`"):
        harness.create_session(max_turns=1)
    with pytest.raises(StartupError) as failure:
        await got(harness.create_session().ready())
    assert failure.value.code == "workspace_trust_blocked"
    await eventually(lambda: statuses == [("starting", None), ("failed", "workspace_trust_blocked")])
    await got(harness.close())


def test_importing_towline_does_not_load_the_terminal():
    check = "import sys, towline; sys.exit('towline._terminal' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=Path(towline.__file__).parents[1], check=True)


def test_a_terminal_takes_mcp_servers(model, sealed):
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    model.add({"text": "Here."})
    with TerminalHarness(**sealed) as harness:
        terminal = harness.create_session(trust_workspace=True, mcp_servers={"db": server})
        assert terminal.query("Hello").text == "Here."

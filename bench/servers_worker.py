"""One kind of a server's calls through one library. It prints each call's time and answer."""

import asyncio
import json
import os
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, NamedTuple

CLI = os.environ["CLAUDE_CLI"]
CALLS = 5
# Towline starts spares from the second call on, and a conversation must exist before it is resumed.
UNTIMED = {"resume": 4}
PAUSE_SECONDS = 0.5
# Towline's own default, so that neither library is swamped.
MOST_PROCESSES = 32
MODELS = ["claude-haiku-4-5", "claude-sonnet-4-5"]

# None for a piece of text, and at last the answer with its conversation's id.
Steps = AsyncIterator[tuple[Any, str] | None]


def schema(call: int) -> dict[str, Any]:
    return {"type": "object", "properties": {"n": {"type": "integer", "maximum": call + 1}}}


class Towline:
    def __init__(self) -> None:
        import towline

        self.types = towline
        self.claude = towline.AsyncClaude()

    def varied(self, call: int) -> dict[str, Any]:
        def lookup() -> str:
            """Looks up the user."""
            return str(call)

        return {"schema": schema(call), "functions": [lookup]}

    def keyed(self, call: int) -> dict[str, Any]:
        return {"session_key": f"user {call}"}

    async def ask(self, prompt: str, options: dict[str, Any], streams: bool) -> Steps:
        if streams:
            turn = self.claude.stream(prompt, **options)
            async for event in turn:
                if isinstance(event, self.types.TextEvent):
                    yield None
            result = await turn.done()
        else:
            result = await self.claude.query(prompt, **options)
        yield result.structured or result.text, result.session_id

    async def chat(self, prompt: str) -> Steps:
        async with self.claude.chat() as chat:
            turn = chat.send(prompt)
            async for event in chat:
                if isinstance(event, self.types.TextEvent):
                    yield None
                    break
            result = await turn.done()
            yield result.text, result.session_id


class Official:
    def __init__(self) -> None:
        import claude_agent_sdk

        self.sdk = claude_agent_sdk
        self.places = asyncio.Semaphore(MOST_PROCESSES)

    def varied(self, call: int) -> dict[str, Any]:
        async def lookup(_: Any) -> dict[str, Any]:
            return {"content": [{"type": "text", "text": str(call)}]}

        tool = self.sdk.tool("lookup", "Looks up the user.", {})(lookup)
        return {
            "output_format": {"type": "json_schema", "schema": schema(call)},
            "mcp_servers": {"functions": self.sdk.create_sdk_mcp_server("functions", tools=[tool])},
        }

    def keyed(self, _: int) -> dict[str, Any]:
        return {"session_id": str(uuid.uuid4())}

    async def steps(self, messages: Any) -> Steps:
        async for message in messages:
            if isinstance(message, self.sdk.StreamEvent) and message.event["type"] == "content_block_delta":
                yield None
            elif isinstance(message, self.sdk.ResultMessage):
                yield message.structured_output or message.result, message.session_id

    async def ask(self, prompt: str, options: dict[str, Any], streams: bool) -> Steps:
        given = self.sdk.ClaudeAgentOptions(cli_path=CLI, include_partial_messages=streams, **options)
        async with self.places:
            async for step in self.steps(self.sdk.query(prompt=prompt, options=given)):
                yield step

    async def chat(self, prompt: str) -> Steps:
        options = self.sdk.ClaudeAgentOptions(cli_path=CLI, include_partial_messages=True)
        async with self.sdk.ClaudeSDKClient(options) as client:
            await client.query(prompt)
            async for step in self.steps(client.receive_response()):
                yield step


class Timed(NamedTuple):
    ms: float
    answer: Any
    session_id: str


async def timed(steps: Steps, started: float | None = None) -> Timed:
    """The time ends at the first step, so the CLI's exit is not part of it."""
    started = started or time.perf_counter()
    seen = [(time.perf_counter(), step) async for step in steps]
    last = seen[-1][1]
    assert last
    return Timed((seen[0][0] - started) * 1000, *last)


def folder(user: int) -> str:
    return str(Path(f"user-{user}").resolve())


async def one_by_one(library: Any, work: str) -> list[Timed]:
    untimed = UNTIMED.get(work, 2)
    runs: list[Timed] = []
    for call in range(untimed + CALLS):
        options: dict[str, Any] = {}
        if work == "resume" and call >= 2:
            options = {"resume": runs[call % 2].session_id}
        elif work == "cwd":
            options = {"cwd": folder(call)}
        elif work == "prompt":
            options = {"system_prompt": f"You serve user {call}."}
        elif work == "varied":
            options = {"model": MODELS[call % 2], **library.varied(call)}
        elif work == "key":
            options = library.keyed(call)
        prompt = "typed" if work == "varied" else f"prompt {call}"
        steps = library.chat(prompt) if work == "chat" else library.ask(prompt, options, False)
        runs.append(await timed(steps))
        await asyncio.sleep(PAUSE_SECONDS)
    return runs[untimed:]


async def bursts(library: Any) -> list[Timed]:
    runs: list[Timed] = []
    for burst in range(3):
        await asyncio.sleep(3 if burst else 0)
        runs += await asyncio.gather(*(timed(library.ask(f"prompt {call}", {}, False)) for call in range(8)))
    return runs[8:]


async def mixed(library: Any, arrivals: list[tuple[float, int]]) -> list[Timed]:
    conversations: dict[int, str] = {}
    locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def serve(delay: float, user: int) -> Timed:
        await asyncio.sleep(delay)
        arrived = time.perf_counter()
        async with locks[user]:
            options = {"cwd": folder(user), "resume": conversations.get(user)}
            run = await timed(library.ask(f"user {user}", options, True), arrived)
            conversations[user] = run.session_id
            return run

    return list(await asyncio.gather(*(serve(*arrival) for arrival in arrivals)))


async def main(name: str, work: str, arrivals: str) -> None:
    library: Any = Towline() if name == "towline" else Official()
    started = time.perf_counter()
    if work == "mixed":
        runs = await mixed(library, json.loads(arrivals))
    elif work == "burst":
        runs = await bursts(library)
    else:
        runs = await one_by_one(library, work)
    report = {"times": [run.ms for run in runs], "answers": [run.answer for run in runs]}
    print(json.dumps({**report, "seconds": time.perf_counter() - started}), flush=True)
    os._exit(0)


asyncio.run(main(*sys.argv[1:]))

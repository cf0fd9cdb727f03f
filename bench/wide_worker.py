"""One piece of the wide group's work through one Python interface. It reports on standard error."""

import asyncio
import inspect
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

library, work, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
PROMPTS = {"deltas": "DELTAS {}", "results": "RESULTS {} 50000", "asks": "ASKS {}", "calls": "CALLS {}"}
Work = Callable[[int], Awaitable[Any]]


async def got(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


async def ours() -> Work:
    import towline

    is_async = library == "async"

    def double(n: int) -> str:
        """Doubles a number."""
        return str(2 * n)

    @towline.tool(name="double")
    async def double_async(n: int) -> str:
        """Doubles a number."""
        return str(2 * n)

    options: Any = {
        "asks": {"can_use_tool": lambda *_: towline.Allow()},
        "calls": {"functions": [double_async if is_async else double]},
    }.get(work, {})
    claude: Any = (towline.AsyncClaude if is_async else towline.Claude)(max_processes=100, **options)
    session, kept = claude.session(), []

    async def stream(count: int) -> int:
        turn, wanted = (
            session.stream(PROMPTS[work].format(count)),
            (towline.TextEvent, towline.ToolResultEvent),
        )
        if not is_async:
            return sum(len(event.text) for event in turn if isinstance(event, wanted))
        length = 0
        async for event in turn:
            if isinstance(event, wanted):
                length += len(event.text)
        return length

    async def query(count: int) -> str:
        return str((await got(session.query(PROMPTS[work].format(count)))).text)

    async def controls(count: int) -> int:
        return sum([await got(session.mcp_server_status()) == [] for _ in range(count)])

    async def agentproc(_: int) -> int:
        return int(await got(claude.agentproc()))

    async def history(count: int) -> int:
        suffix = "_async" * is_async
        listed = await got(getattr(towline, f"list_sessions{suffix}")(limit=count))
        read = getattr(towline, f"get_session_messages{suffix}")
        return sum([len(await got(read(info.session_id, view="context"))) for info in listed])

    async def sessions(count: int) -> int:
        if is_async:
            turns = []
            # One in each turn of the loop, as requests reach a server.
            for _ in range(count):
                kept.append(claude.session())
                turns.append(asyncio.ensure_future(kept[-1].query("hi")))
                await asyncio.sleep(0)
            results = await asyncio.gather(*turns)
        else:
            kept.extend(claude.session() for _ in range(count))
            results = list(ThreadPoolExecutor(count).map(lambda one: one.query("hi"), kept))
        return sum(result.text == "re: hi" for result in results)

    async def prompts(count: int) -> int:
        return sum(
            [(await got(session.query(f"prompt {n}"))).text == f"re: prompt {n}" for n in range(count)]
        )

    if work == "terminal":
        claude = (towline.AsyncTerminalHarness if is_async else towline.TerminalHarness)()
        session = claude.create_session(trust_workspace=True)
    named = {"controls": controls, "agentproc": agentproc, "history": history, "sessions": sessions}
    return {**named, "terminal": prompts, "deltas": stream, "results": stream}.get(work, query)


async def official() -> Work:
    import claude_agent_sdk as sdk

    async def allow(*_: Any) -> Any:
        return sdk.PermissionResultAllow()

    @sdk.tool("double", "Doubles a number.", {"n": int})
    async def double(arguments: Any) -> Any:
        return {"content": [{"type": "text", "text": str(2 * arguments["n"])}]}

    servers = {"functions": sdk.create_sdk_mcp_server("functions", tools=[double])}
    client = sdk.ClaudeSDKClient(
        sdk.ClaudeAgentOptions(cli_path=os.environ["CLAUDE_CLI"], can_use_tool=allow, mcp_servers=servers)
    )
    await client.connect()

    async def run(count: int) -> Any:
        if work == "controls":
            return sum([(await client.get_mcp_status())["mcpServers"] == [] for _ in range(count)])
        await client.query(PROMPTS[work].format(count))
        return [message async for message in client.receive_response()][-1].result

    return run


async def watch_loop(report: dict[str, Any]) -> None:
    """Notes the longest that a timer was late, less the time that this thread stood in line for a core."""
    with open("/proc/thread-self/schedstat", "rb", buffering=0) as queue:  # noqa: ASYNC230

        def clock() -> float:
            return time.perf_counter() * 1000 - int(os.pread(queue.fileno(), 100, 0).split()[1]) / 1e6

        while True:
            before = clock()
            try:
                await asyncio.sleep(0.002)
            finally:
                report["stall_ms"] = max(report.get("stall_ms", 0), clock() - before - 2)


async def main() -> None:
    run = await (official() if library == "official" else ours())
    # The process's start is timed elsewhere.
    if work not in ("agentproc", "sessions"):
        await run(1)
    report: dict[str, Any] = {}
    watcher = asyncio.ensure_future(watch_loop(report) if library != "blocking" else asyncio.sleep(0))
    await asyncio.sleep(0)
    started, cpu = time.perf_counter(), time.process_time()
    report["answer"] = await run(size)
    report |= {"ms": (time.perf_counter() - started) * 1000, "cpu_ms": (time.process_time() - cpu) * 1000}
    watcher.cancel()
    await asyncio.wait([watcher])
    if work == "sessions":
        await asyncio.sleep(2)
        cpu = time.process_time()
        await asyncio.sleep(3)
        report["idle_cpu_ms"] = (time.process_time() - cpu) * 1000
    status = Path("/proc/self/status").read_text()  # noqa: ASYNC240
    report["megabytes"] = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    print(json.dumps(report), file=sys.stderr, flush=True)
    os._exit(0)


asyncio.run(main())

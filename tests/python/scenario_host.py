"""Uses `Claude` or `AsyncClaude` as tests/scenarios/play.py tells it to."""

import asyncio
import gc
import inspect
import json
import re
import sys
import threading
import time

import towline
from towline.testing import ScriptedModel

CLIENT = getattr(towline, sys.argv[1])
FAILURE_FIELDS = ["status", "resetsAt", "exitCode", "signal", "stderr", "timeoutMs", "partialText"]


def snake(name):
    return re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)


def keywords(options):
    """Options as a Python user writes them."""
    return {
        snake(key).removesuffix("_ms"): value / 1000 if key.endswith("Ms") else value
        for key, value in (options or {}).items()
    }


def fail(*_):
    raise RuntimeError("on purpose")


GUARDS = {
    None: {},
    "allow": {"can_use_tool": lambda *_: towline.Allow()},
    "failingPermission": {"can_use_tool": fail},
    "failingHook": {"hook_callbacks": {"PreToolUse": [{"hooks": [fail]}]}},
}
printing = threading.Lock()


def reply(message, /, **fields):
    with printing:
        print(json.dumps({"id": message["id"], **fields}), flush=True)


class Turn:
    def __init__(self, message, target):
        self.message, self.seen = message, {"events": [], "streamed": "", "unknown": []}
        prompt, options = message["prompt"], keywords(message.get("options"))
        self.query = lambda: target.query(prompt, **options)
        self.stream = target.stream(prompt, **options) if message.get("stream") else None
        if message.get("interruptAt") == "start":
            self.stream.interrupt()

    def note(self, event):
        """Returns whether this is the event to interrupt at."""
        is_first = event.type not in self.seen["events"]
        self.seen["events"].append(event.type)
        if event.type == "text" and "stallMs" not in self.message:
            self.seen["streamed"] += event.text
        if event.type == "unknown":
            self.seen["unknown"].append(event.raw.get("type"))
        return is_first and event.type == self.message.get("interruptAt")

    def read(self):
        if not self.stream:
            return self.query()
        for event in self.stream:
            if self.note(event):
                time.sleep(self.message.get("stallMs", 0) / 1000)
                self.stream.interrupt()
            if event.type == self.message.get("leaveAt"):
                return None
        return self.stream.done()

    async def read_async(self):
        if not self.stream:
            return await self.query()
        async for event in self.stream:
            if self.note(event):
                await asyncio.sleep(self.message.get("stallMs", 0) / 1000)
                self.stream.interrupt()
            if event.type == self.message.get("leaveAt"):
                return None
        return await self.stream.done()

    def report(self, read):
        try:
            if result := read():
                self.seen |= {"text": result.text, "interrupted": result.interrupted}
                self.seen |= {"sessionId": result.session_id, "inputTokens": result.usage.input_tokens}
        except asyncio.CancelledError:
            self.seen["error"] = "Abort"
        except towline.TowlineError as error:
            self.seen |= {"error": type(error).__name__.removesuffix("Error"), "message": str(error)}
            self.seen |= {field: getattr(error, snake(field)) for field in FAILURE_FIELDS}
            self.seen["cause"] = error.__cause__ and str(error.__cause__)
        reply(self.message, **self.seen)


class Host:
    def __init__(self):
        self.claude, self.model, self.sessions, self.cancels = None, None, {}, {}

    def start(self, message):
        name = message.get("session")
        if name and name not in self.sessions:
            self.sessions[name] = self.claude.session(**keywords(message.get("sessionOptions")))
        turn = Turn(message, self.sessions.get(name, self.claude))

        def finish(read):
            turn.report(read)
            del self.cancels[message["id"]]

        if CLIENT is towline.Claude:
            self.cancels[message["id"]] = lambda: turn.stream.interrupt()
            threading.Thread(target=finish, args=[turn.read]).start()
        else:
            task = asyncio.ensure_future(turn.read_async())
            self.cancels[message["id"]] = task.cancel
            task.add_done_callback(lambda task: finish(task.result))

    async def obey(self, message):
        match message["do"]:
            case "turn":
                return self.start(message)
            case "model":
                self.model = ScriptedModel(message["script"])
                return reply(message, cwd=str(self.model.cwd), env=self.model.options["env"])
            case "requests":
                return reply(message, systems=[request.system for request in self.model.requests])
            case "client":
                self.claude = CLIENT(**keywords(message["options"]), **GUARDS[message["guard"]])
            case "cancel":
                self.cancels.get(message["turn"], lambda: None)()
            case "closeModel":
                self.model.close()
            case "drop" | "close" as ending:
                if ending == "close":
                    if self.claude and inspect.isawaitable(closing := self.claude.close()):
                        await closing
                    self.model.close()
                self.claude, self.sessions = None, {}
                gc.collect()
        reply(message)


def feed(lines, loop):
    for line in sys.stdin.buffer:
        loop.call_soon_threadsafe(lines.feed_data, line)
    loop.call_soon_threadsafe(lines.feed_eof)


async def main():
    host, lines = Host(), asyncio.StreamReader(limit=1 << 30)
    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        # Its event loop cannot watch an inherited pipe.
        threading.Thread(target=feed, args=(lines, loop), daemon=True).start()
    else:
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    async for line in lines:
        await host.obey(json.loads(line))
        # A new task takes its first step before it can be cancelled.
        await asyncio.sleep(0)


asyncio.run(main())

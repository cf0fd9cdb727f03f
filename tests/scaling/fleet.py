"""Workers on one task queue and one scripted model, each with a home of its own."""

import asyncio
import contextlib
import json
import sys
import uuid
from pathlib import Path

import servers
from support import CLI, ROOT
from temporalio.client import Client
from worker import serve

from towline import DirectoryStore, get_session_messages
from towline.temporal import Batch, BatchWorkflow, Conversation, ConversationWorkflow, Policy

RECALL = {"after_tool": False, "text": "{history} > {prompt}", "repeat": True}
# For tests that wait for a dead worker to be noticed.
WATCHFUL = Policy(heartbeat_timeout=6)


class Fleet(contextlib.ExitStack):
    def __init__(self, address, model, directory):
        super().__init__()
        self.address, self.model, self.directory = address, model, directory
        self.queue = str(uuid.uuid4())
        self.store = DirectoryStore(directory / "store")

    def env(self, name):
        """The whole environment of a machine, in which a plain `Claude()` is sealed."""
        home = self.directory / name
        home.mkdir(exist_ok=True)
        return self.model.options["env"] | {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "CLAUDE_CLI": CLI,
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "PYTHONPATH": str(ROOT / "bindings-python"),
            "TEMPORAL_ADDRESS": self.address,
        }

    def options(self, name="home", **options):
        env = self.env(name) | options.pop("env", {})
        sealed = {"executable": CLI, "inherit_env": False, "env": env, "cwd": env["HOME"], "spares": 0}
        return {**sealed, "session_store": self.store, "permission_mode": "default", **options}

    @contextlib.asynccontextmanager
    async def worker(self, name="home", workflows=(), **options):
        """A worker in this process."""
        async with serve(await self.client(), self.queue, self.options(name, **options), workflows) as worker:
            yield worker

    def process(self, name, s3=None, slots=4, **options):
        """A worker in a process of its own, on S3 if there is an address for it."""
        store = {"endpoint_url": s3, "prefix": self.queue} if s3 else str(self.directory / "store")
        plan = {"name": name, "queue": self.queue, "store": store, "slots": slots, "options": options}
        return self.start(name, [sys.executable, Path(__file__).with_name("worker.py"), json.dumps(plan)])

    def start(self, name, command, **env):
        env = self.env(name) | servers.AWS_ENV | env
        return self.enter_context(servers.running(command, self.directory / name, env))

    async def client(self):
        return await Client.connect(self.address)

    async def begin(self, workflow, argument):
        client = await self.client()
        return await client.start_workflow(workflow, argument, id=str(uuid.uuid4()), task_queue=self.queue)

    async def batch(self, *turns, **fields):
        return await self.begin(BatchWorkflow.run, Batch(list(turns), **fields))

    async def settle(self, turn, **fields):
        (outcome,) = await (await self.batch(turn, **fields)).result()
        return outcome

    async def conversation(self, **fields):
        return await self.begin(ConversationWorkflow.run, Conversation(**fields))

    async def pending(self, handle, condition):
        """Waits until the server describes an open activity that meets the condition."""
        while True:
            for activity in (await handle.describe()).raw_description.pending_activities:
                if condition(activity):
                    return activity
            await asyncio.sleep(0.1)

    async def history(self, handle):
        """The bytes of a workflow's history, in which payloads are plain JSON."""
        return b"".join(event.SerializeToString() for event in (await handle.fetch_history()).events)

    def asked(self, prompt):
        """How many requests the model has had in turns with this prompt."""
        return sum(request.prompt == prompt for request in self.model.requests)

    def prompts(self, session_id, store=None):
        """The prompts of the stored conversation."""
        messages = get_session_messages(session_id, session_store=store or self.store)
        return [message.content[0].text for message in messages if message.type == "user"]


async def attempts(handle):
    """For each activity that has ended, its number of attempts and the worker of the last."""
    events = (await handle.fetch_history()).events
    starts = [event.activity_task_started_event_attributes for event in events]
    return [(start.attempt, start.identity) for start in starts if start.attempt]

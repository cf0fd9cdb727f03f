"""The tests' Temporal worker. As a program, it takes a plan in JSON."""

import asyncio
import contextlib
import json
import os
import sys
from datetime import timedelta

from temporalio.client import Client
from temporalio.worker import Worker

from towline import DirectoryStore
from towline.s3 import S3Store
from towline.temporal import BatchWorkflow, ConversationWorkflow, TurnActivity


@contextlib.asynccontextmanager
async def serve(client, queue, options, workflows=(), slots=4):
    async with (
        TurnActivity(**options) as turns,
        Worker(
            client,
            task_queue=queue,
            workflows=[BatchWorkflow, ConversationWorkflow, *workflows],
            activities=[turns.run],
            max_concurrent_activities=slots,
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        ) as worker,
    ):
        yield worker


async def main(name, queue, store, slots, options):
    store = DirectoryStore(store) if isinstance(store, str) else S3Store("conversations", **store)
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"], identity=name)
    options = {"session_store": store, "permission_mode": "default", **options}
    async with serve(client, queue, options, slots=slots):
        await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main(**json.loads(sys.argv[1])))

"""Streamed batches that take their prompts lazily, and checkpoints."""

import asyncio
import itertools
import sqlite3
import weakref
from dataclasses import dataclass

import pytest
from support import call, collect, eventually, got, start_python

from towline import AsyncClaude, CallbackError, Claude, Job, QueryResult, ValidationError


def echo(execution, _):
    return QueryResult(execution.prompt)


def test_an_iterator_is_read_as_needed_on_the_readers_thread_and_its_jobs_are_freed(sealed):
    database = sqlite3.connect(":memory:")
    alive = weakref.WeakSet()
    taken = []

    def jobs():
        for number in itertools.count():
            taken.append(database.execute("select ?", [number]).fetchone())

            def execute(_execution, _context, number=number):
                return QueryResult(str(number))

            alive.add(execute)
            yield Job("which?", executor=execute)

    with Claude(**sealed) as claude, claude.parallel_stream(jobs(), concurrency=2) as batch:
        outcomes = iter(batch)
        for outcome in itertools.islice(outcomes, 200):
            assert outcome.result.text == str(outcome.index)
        assert len(taken) <= 204
        asyncio.run(eventually(lambda: len(alive) < 20))
    database.close()


async def test_an_async_iterator_may_wait_for_outcomes_and_is_stopped_with_the_batch(sealed):
    answers = asyncio.Queue()
    stopped = asyncio.Event()

    async def jobs():
        try:
            yield "x"
            while True:
                yield await answers.get() + "x"
        finally:
            stopped.set()

    async with AsyncClaude(**sealed, executor=echo).parallel_stream(jobs()) as batch:
        async for outcome in batch:
            if outcome.result.text == "xxx":
                break
            answers.put_nowait(outcome.result.text)
    await asyncio.wait_for(stopped.wait(), 60)


async def test_an_iterator_that_raises_or_gives_a_bad_job_fails_the_batch(connect):
    claude = connect(executor=echo)
    with pytest.raises(CallbackError) as caught:
        await collect(claude.parallel_stream((str(1 / number) for number in [1, 0]), settle=True))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(ValidationError, match="modle"):
        await collect(claude.parallel_stream(iter(["a", Job("b", modle="x")])))


@dataclass
class Count:
    n: int


async def test_a_checkpoint_gives_typed_answers_after_a_kill(model, connect):
    answer = {**call("StructuredOutput", n=1), "repeat": True}
    model.add({"when": "second", "text": "late", "delay_ms": 120_000}, answer)
    source = """
        from dataclasses import dataclass
        from towline import Claude

        @dataclass
        class Count:
            n: int

        claude = Claude(permission_mode="default")
        claude.parallel(["first", "second"], schema=Count, concurrency=1, checkpoint="done.jsonl")
    """
    with start_python(model, source) as process:
        try:
            await eventually(lambda: any(request.prompt == "second" for request in model.requests))
        finally:
            process.kill()
    file = model.cwd / "done.jsonl"
    file.write_text(file.read_text() + file.read_text()[:50])
    outcomes = await got(connect().parallel(["second", "first"], schema=Count, settle=True, checkpoint=file))
    assert [(each.restored, each.result.structured) for each in outcomes] == [
        (False, Count(1)),
        (True, Count(1)),
    ]

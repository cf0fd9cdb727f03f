"""Cancellation, Ctrl-C, garbage, exits, forks and event loops."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import (
    ECHO,
    FAULTY_CLI,
    REPORT,
    SLOW,
    eventually,
    finish,
    processes_of,
    run_python,
    start_python,
    use,
)

from towline import AsyncClaude, Claude


def test_the_import_loads_nothing_heavy(model):
    source = """
        import sys, towline
        print(*sorted({"asyncio", "logging", "inspect", "pydantic", "dataclasses", "socket"} & sys.modules.keys()))
        assert [name for name in sys.modules if "_generated." in name] == ["towline._generated.results"]
        from towline import *
        assert {"TextEvent", "Options", "TerminalHarness", "list_sessions"} <= set(dir()) & set(dir(towline))
    """
    assert run_python(model, source) == "\n"


def test_telemetry_starts_when_logging_is_set_up(model):
    model.add(ECHO)
    source = """
        import logging, sys, threading, towline
        claude = towline.Claude()
        claude.query("unheard")
        assert threading.active_count() == 1
        logging.basicConfig(level="INFO", stream=sys.stdout, format="%(name)s")
        claude.query("heard")
    """
    assert "towline" in run_python(model, source)


@pytest.mark.parametrize("method", ["query", "stream"])
async def test_cancelling_a_task_interrupts_its_turn(model, sealed, method):
    model.add(SLOW, ECHO)
    async with AsyncClaude(**sealed).session() as session:
        task = asyncio.create_task(
            session.query("count") if method == "query" else session.stream("count").done()
        )
        await eventually(lambda: model.requests)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert (await session.query("next")).text == "next"


class LoopWithoutReaders(asyncio.SelectorEventLoop):
    def add_reader(self, *_):
        raise NotImplementedError


def test_an_async_client_outlasts_its_loops(model, sealed):
    model.add({"repeat": True, **use("where")}, REPORT)
    loops = []

    async def where():
        """Notes its loop."""
        loops.append(asyncio.get_running_loop())
        return "here"

    async def ask():
        assert (await session.query("Where?")).text == "here"
        assert loops[-1] is asyncio.get_running_loop()

    session = AsyncClaude(**sealed, functions=[where]).session()
    asyncio.run(ask())
    asyncio.run(ask())
    loop = LoopWithoutReaders()
    loop.run_until_complete(ask())
    for task in asyncio.all_tasks(loop):
        task.cancel()
    loop.run_until_complete(session.close())
    for task in asyncio.all_tasks(loop):
        task.cancel()
    loop.run_until_complete(asyncio.sleep(0))
    loop.close()


def test_a_loop_without_readers_keeps_no_callers_variables_and_leaves_no_socket_open(model):
    """Windows' default loop is one of those."""
    model.add(ECHO)
    source = """
        import asyncio, contextvars, gc, weakref, towline
        class Loop(asyncio.SelectorEventLoop):
            def add_reader(self, *_):
                raise NotImplementedError
        class Request:
            pass
        current = contextvars.ContextVar("current")
        async def serve():
            current.set(Request())
            async with towline.AsyncClaude() as claude:
                await claude.query("Hi")
            return weakref.ref(current.get())
        loop = Loop()
        request = loop.run_until_complete(serve())
        while request():
            loop.run_until_complete(asyncio.sleep(0.02))
            gc.collect()
        (listening,) = asyncio.all_tasks(loop)
        listening.cancel()
        loop.run_until_complete(asyncio.wait([listening]))
        loop.close()
    """
    run_python(model, source)


@pytest.mark.parametrize("wait", ["session.query('count')", "[*session.stream('count')]"])
async def test_ctrl_c_interrupts_a_blocking_call_and_the_session_goes_on(model, wait):
    model.add(SLOW, ECHO)
    source = f"""
        import signal, towline
        signal.signal(signal.SIGINT, signal.default_int_handler)
        session = towline.Claude().session()
        try:
            {wait}
        except KeyboardInterrupt:
            print(session.query("next").text)
    """
    program = start_python(model, source)
    await eventually(lambda: model.requests)
    program.send_signal(signal.SIGINT)
    assert finish(program) == "next\n"


async def test_python_exits_cleanly_with_work_in_flight(model):
    """TOWLINE_TEST_EXITS says how many times. Each leaves at another moment."""
    model.add(SLOW, {"repeat": True, **use("hang")})
    source = """
        import asyncio, sys, threading, time, towline
        inside = threading.Event()
        def hang():
            "Never returns."
            inside.set()
            threading.Event().wait()
        def flood():
            for _ in towline.Claude(executable=FAULTY).stream("FAULT flood 100"):
                pass
        threading.Thread(target=flood, daemon=True).start()
        claude = towline.Claude(functions=[hang])
        threading.Thread(target=claude.query, args=["count"], daemon=True).start()
        stream = claude.stream("hang")
        job = claude.loop("1h", "count").on("result", print)
        async def listen():
            async for _ in towline.AsyncClaude(executable=FAULTY).stream("FAULT flood 100"):
                pass
        threading.Thread(target=asyncio.run, args=[listen()], daemon=True).start()
        if MOMENT:
            time.sleep(MOMENT)
            sys.exit()
        reader = iter(claude.stream("count"))
        next(reader)
        async def main():
            chat = towline.AsyncClaude().chat()
            chat.send("count")
            return await anext(aiter(chat)), chat
        kept = asyncio.run(main())
        inside.wait()
    """.replace("FAULTY", repr(str(FAULTY_CLI)))
    for count in range(int(os.environ.get("TOWLINE_TEST_EXITS", 2))):
        run_python(model, source.replace("MOMENT", str(count % 10 * 0.06)))
        await eventually(lambda: not processes_of(model))


def test_threads_share_a_client_and_a_session_without_mixing_answers(model, sealed):
    def talk(name):
        prompts = [f"{name} {count}" for count in range(10)]
        texts = [session.query(prompt).text for prompt in prompts] + [claude.stream(name).text()]
        assert texts == [f"echo: {prompt}" for prompt in [*prompts, name]]

    with Claude(**{**sealed, "executable": FAULTY_CLI}) as claude, ThreadPoolExecutor(8) as threads:
        session = claude.session()
        list(threads.map(talk, "abcdefgh"))


@pytest.mark.skipif(sys.platform != "linux", reason="it takes away a system call of Linux")
def test_a_host_that_takes_over_sigchld_can_still_close_where_there_is_no_pidfd(model):
    source = f"""
        import ctypes, errno, signal, struct, towline
        # A seccomp filter by which pidfd_open fails, as on an old kernel. Other systems have none at all.
        steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 434), (6, 0, 0, 0x50000 | errno.ENOSYS), (6, 0, 0, 0x7FFF0000)]
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        prctl = ctypes.CDLL(None).prctl
        assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack("HP", 4, ctypes.addressof(code)), 0, 0) == 0
        with towline.Claude(executable={str(FAULTY_CLI)!r}) as claude:
            session = claude.session()
            session.query("hi")
            signal.signal(signal.SIGCHLD, lambda *_: None)
            try:
                session.query("FAULT grandchild")
            except towline.CliExecutionError as error:
                print(error.exit_code)
    """
    assert run_python(model, source) == "1\n"


def test_a_forked_child_works_and_leaves_the_parents_session_alone(model):
    model.add(
        {"when": "pid", "repeat": True, **use("pid")}, REPORT, "Noted.", {"text": "{history}", "repeat": True}
    )
    source = """
        import os, sys, warnings, towline
        warnings.filterwarnings("ignore", ".*fork")
        def pid():
            "Which process."
            return str(os.getpid())
        claude = towline.Claude(functions=[pid])
        session = claude.session()
        session.query("first")
        if os.fork() == 0:
            assert claude.query("pid").text == pid()
            try:
                session.query("stolen")
            except towline.TowlineError:
                claude.close()
                sys.exit(0)
            sys.exit("the child used the parent's session")
        assert os.wait()[1] == 0
        print(session.query("second").text)
        assert session.query("pid").text == pid()
    """
    assert run_python(model, source) == "first\n"


async def test_a_dropped_client_goes_even_if_its_tool_refers_to_it(model, sealed):
    model.add(use("fail"), REPORT)

    class Agent:
        def __init__(self):
            self.claude = Claude(**sealed, functions=[self.fail])
            self.session = self.claude.session()

        def fail(self):
            """Leaves a traceback that holds the agent."""
            raise RuntimeError

    logging.disable()  # pytest keeps log records, and with them the traceback.
    try:
        threads = set(threading.enumerate())
        agent = Agent()
        agent.session.query("Go")
    finally:
        logging.disable(logging.NOTSET)
    assert processes_of(model)
    alive = weakref.ref(agent)
    del agent
    await eventually(lambda: gc.collect() >= 0 and alive() is None)
    await eventually(lambda: not processes_of(model) and set(threading.enumerate()) <= threads)


async def test_a_calls_functions_are_let_go_after_the_call(model, sealed):
    model.add(ECHO)

    def unused():
        """Is never called."""

    with Claude(**sealed, spares=0) as claude:
        claude.query("Hi", functions=[unused])
        alive = weakref.ref(unused)
        del unused
        await eventually(lambda: gc.collect() >= 0 and alive() is None)


async def test_dropped_handles_end_their_processes(model, sealed):
    model.add(SLOW)
    claude = Claude(**sealed, spares=0)
    handles = [claude.stream("count"), claude.session().stream("count"), claude.loop("1h", "count")]
    await eventually(lambda: len(model.requests) == 3)
    handles.clear()
    await eventually(lambda: not processes_of(model))


def test_greenlets_run_while_a_call_waits_under_gevent(model):
    model.add(use("release"), REPORT)
    source = """
        from gevent import event, monkey, spawn
        monkey.patch_all()
        import towline
        asked, answered = event.Event(), event.AsyncResult()
        def release():
            "Waits for another greenlet."
            asked.set()
            return answered.get()
        spawn(lambda: asked.wait() and answered.set("from a greenlet"))
        with towline.Claude(functions=[release]) as claude:
            print(claude.query("Go").text)
    """
    assert run_python(model, source) == "from a greenlet\n"


def test_a_loop_still_hears_the_core_after_ctrl_c_fell_on_a_wake_up(model, sealed, monkeypatch):
    from towline import _bell

    def interrupted(_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    model.add(ECHO)
    session = AsyncClaude(**sealed).session()
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        monkeypatch.setattr(_bell._Listener, "_wake", interrupted)
        first = loop.create_task(session.query("first"))
        with pytest.raises(KeyboardInterrupt):
            loop.run_until_complete(first)
        assert loop.run_until_complete(first).text == "first"
        assert loop.run_until_complete(session.query("next")).text == "next"
        loop.run_until_complete(session.close())


def test_running_out_of_descriptors_and_ignoring_sigchld_give_errors_that_say_so(model):
    source = """
        import os, resource, signal, towline
        def attempt(call):
            try:
                call()
            except towline.CliExecutionError as error:
                print(error)
        usual = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, usual[1]))
        os.dup2(0, 2)  # Rust reports the panic there.
        attempt(lambda: towline.Claude().query("hi"))
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        attempt(towline.Claude().commands().version)
    """
    first, second = run_python(model, source).splitlines()
    assert "Too many open files" in first and "ignores SIGCHLD" in second

"""S3 and Temporal out of reach in the middle of a turn, with the default policy."""

import asyncio
import contextlib

from fleet import Fleet, attempts
from servers import BUCKET
from support import REPORT, call

from towline.s3 import S3Store
from towline.temporal import ask

OUTAGE_SECONDS = 20


class Link:
    """Passes connections on to a server, until it is cut."""

    def __init__(self, address):
        self._host, self._port = address.removeprefix("http://").split(":")
        self._writers = set()
        self._is_up = True

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self._drop_connections()

    def cut(self):
        self._is_up = False
        self._drop_connections()
        asyncio.get_running_loop().call_later(OUTAGE_SECONDS, setattr, self, "_is_up", True)

    def _drop_connections(self):
        while self._writers:
            self._writers.pop().transport.abort()

    async def _serve(self, reader, writer):
        if not self._is_up:
            return writer.transport.abort()
        server_reader, server_writer = await asyncio.open_connection(self._host, self._port)
        self._writers |= {writer, server_writer}
        await asyncio.gather(_copy(reader, server_writer), _copy(server_reader, writer))


async def _copy(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


async def converse_through_an_outage(temporal, s3, model, directory, lost):
    calls = []

    async def charge() -> str:
        """Cuts the link at its first call."""
        calls.append(lost)
        if len(calls) == 1:
            links[lost].cut()
        return f"charged {lost} {len(calls)}"

    first = {**call("mcp__functions__charge"), "when": f"pay without {lost}"}
    model.add(
        first, {**first, "after_tool": True, "when": f"charged {lost} 1"}, {**REPORT, "when": f"{lost} 2"}
    )
    directory.mkdir()
    async with Link(temporal) as to_temporal, Link(s3) as to_s3:
        links = {"temporal": to_temporal, "s3": to_s3}
        with Fleet(to_temporal.address, model, directory) as fleet:
            store = S3Store(BUCKET, fleet.queue, endpoint_url=f"http://{to_s3.address}")
            async with fleet.worker(functions=[charge], session_store=store):
                conversation = await fleet.conversation()
                assert (await ask(conversation, f"pay without {lost}")).text == f"charged {lost} 2"
                assert [count for count, _ in await attempts(conversation)] == [1]
    assert len(calls) == 2


async def test_20_seconds_without_s3_or_without_temporal_fail_no_turn(temporal, s3, model, tmp_path):
    await asyncio.gather(
        *(
            converse_through_an_outage(temporal, s3, model, tmp_path / lost, lost)
            for lost in ("s3", "temporal")
        )
    )

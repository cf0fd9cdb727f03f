import asyncio

import pytest
from support import CLI, collect, got

import towline
from towline import Claude, DirectoryStore, HistoryError, ValidationError
from towline.testing import ScriptedModel, check_session_store, check_session_store_async

RECALL = {"text": "{history} > {prompt}", "repeat": True}


class Memory:
    def __init__(self):
        self.values = {}

    def create(self, key, value):
        box = [value]
        return self.values.setdefault(key, box) is box

    def read(self, key):
        return self.values.get(key, [None])[0]

    def list(self, prefix):
        return [key for key in self.values.copy() if key.startswith(prefix)]

    def delete(self, key):
        self.values.pop(key, None)


class AsyncMemory:
    def __init__(self):
        self.inner, self.loops = Memory(), set()

    def __getattr__(self, name):
        async def method(*arguments):
            self.loops.add(asyncio.get_running_loop())
            return getattr(self.inner, name)(*arguments)

        return method


@pytest.mark.parametrize("make", [DirectoryStore, lambda _: AsyncMemory()])
async def test_a_conversation_goes_on_in_another_home(model, connect, tmp_path, make):
    store = make(tmp_path)
    model.add(RECALL)
    first = await got(connect(session_store=store).query("the word is kelp"))
    with ScriptedModel([RECALL]) as other, Claude(**other.options, executable=CLI) as claude:
        assert "kelp" in claude.query("which?", resume=first.session_id, session_store=store).text

    await towline.rename_session_async(first.session_id, "Weeds", session_store=store)
    assert [info.title for info in towline.list_sessions(session_store=store)] == ["Weeds"]
    messages = await collect(towline.iter_session_messages(first.session_id, session_store=store))
    assert [message.type for message in messages] == ["user", "assistant"] * 2


async def test_a_stores_exception_is_the_cause(model, connect):
    class Full(Memory):
        def create(self, key, value):
            raise OSError("no room")

    model.add("Hello")
    with pytest.raises(HistoryError, match="no room") as raised:
        await got(connect(session_store=Full()).query("hi"))
    assert (raised.value.code, raised.value.partial_text) == ("store_failed", "Hello")
    assert isinstance(raised.value.__cause__, OSError)

    home, store = f"{model.options['env']['HOME']}/.claude", Memory()
    with pytest.raises(HistoryError) as again:
        towline.import_session(raised.value.session_id, config_dir=home, session_store=Full())
    assert isinstance(again.value.__cause__, OSError)
    towline.import_session(raised.value.session_id, config_dir=home, session_store=store)
    assert towline.session_exists(raised.value.session_id, session_store=store)
    assert not towline.session_exists(raised.value.session_id, session_store=Memory())


def test_messages_are_imported_from_any_iterable():
    store = Memory()
    messages = [{"role": "user", "content": "kelp"}, {"role": "assistant", "content": "noted"}]
    info = towline.import_messages(iter(messages), session_store=store)
    stored = towline.get_session_messages(info.session_id, session_store=store)
    assert [(each.type, each.content[0].text) for each in stored] == [
        ("user", "kelp"),
        ("assistant", "noted"),
    ]
    with pytest.raises(ValidationError, match="role"):
        towline.import_messages([{"role": "system", "content": "Be brief."}], session_store=store)


async def test_stores_are_checked():
    store = AsyncMemory()
    await check_session_store_async(store)
    assert (store.loops, store.inner.values) == ({asyncio.get_running_loop()}, {})

    class Careless(Memory):
        def create(self, key, value):
            return super().create(key, value) or True

    with pytest.raises(ValidationError, match="false for a key that exists"):
        check_session_store(Careless())
    with pytest.raises(ValidationError, match=r"session_store\.create"):
        Claude(session_store="/a/path")

"""Attempts at one turn that fail or overlap at chosen moments, on the real CLI."""

import asyncio

import pytest
from fleet import RECALL, Fleet
from support import REPORT, call
from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from towline.temporal import Turn, TurnActivity, _store, tools_may_have_run


class Failing:
    """A store that fails to create a value with this text in it. With `keeps`, it stores it first."""

    def __init__(self, store, text, keeps=False):
        self.read, self.list, self.delete = store.read, store.list, store.delete
        self._store, self._text, self._keeps = store, text, keeps

    def create(self, key, value):
        if self._text not in value:
            return self._store.create(key, value)
        if self._keeps:
            self._store.create(key, value)
        raise OSError("the machine is gone")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(_store, "PATIENCE_SECONDS", 0)


@pytest.fixture
def fleet(model, tmp_path):
    with Fleet("", model, tmp_path) as fleet:
        yield fleet


async def attempt(fleet, turn, home="home", **options):
    """Every call is the same activity, so calls with the same prompt are attempts at one turn."""
    async with TurnActivity(**fleet.options(home, allowed_tools=["Bash"], **options)) as turns:
        return await ActivityEnvironment().run(turns.run, turn)


async def failure_of(running):
    with pytest.raises(ApplicationError) as raised:
        await running
    error = raised.value
    assert error.message.endswith("A tool may have run." if tools_may_have_run(error) else "No tool has run.")
    return error.type, not error.non_retryable, tools_may_have_run(error)


def deploy(fleet):
    runs = fleet.directory / "runs"
    runs.touch()
    fleet.model.add({**call("Bash", command=f"echo ran >> {runs}"), "when": "deploy", "repeat": True})
    return lambda: runs.read_text().count("ran")


async def begun(fleet):
    fleet.model.add(RECALL, REPORT)
    return (await attempt(fleet, Turn("kelp"))).session_id


async def test_a_turn_that_temporal_never_heard_of_is_not_run_again(fleet):
    runs, session_id = deploy(fleet), await begun(fleet)
    turn = Turn("deploy", resume=session_id)
    assert await attempt(fleet, turn) == await attempt(fleet, turn, "other")
    assert (runs(), fleet.prompts(session_id)) == (1, ["kelp", "deploy"])


@pytest.mark.parametrize(("home", "is_stored"), [("home", False), ("other", False), ("other", True)])
async def test_a_worker_lost_while_storing_leaves_the_prompt_once(fleet, home, is_stored):
    session_id = await begun(fleet)
    turn = Turn("second", resume=session_id)
    failing = Failing(fleet.store, '"result":{', keeps=is_stored)
    assert await failure_of(attempt(fleet, turn, session_store=failing)) == ("StoreError", True, False)

    assert (await attempt(fleet, turn, home)).text == "kelp > second"
    assert fleet.asked("second") == (1 if is_stored else 2)
    assert (await attempt(fleet, Turn("third", resume=session_id), "third")).text == "kelp | second > third"


async def test_a_failed_attempt_does_not_stay_in_the_conversation(fleet):
    fleet.model.add({"when": "second", "status": 500})
    session_id = await begun(fleet)
    assert await failure_of(attempt(fleet, Turn("second", resume=session_id))) == ("ApiError", True, False)
    assert (await attempt(fleet, Turn("second", resume=session_id))).text == "kelp > second"
    assert (await attempt(fleet, Turn("third", resume=session_id))).text == "kelp | second > third"


@pytest.mark.parametrize("declared_by", [None, "turn", "worker"])
async def test_a_transient_failure_after_a_tool_is_final_unless_declared_safe(fleet, declared_by):
    runs = deploy(fleet)
    fleet.model.add({"after_tool": True, "status": 500}, REPORT)
    turn = Turn("deploy", retry_after_tools=declared_by == "turn" or None)
    options = {"retry_after_tools": declared_by == "worker"}
    if declared_by:
        assert await failure_of(attempt(fleet, turn, **options)) == ("ApiError", True, True)
        await attempt(fleet, turn, **options)
    else:
        for _ in range(2):
            assert await failure_of(attempt(fleet, turn)) == ("ToolsAlreadyRanError", False, True)
    assert runs() == (2 if declared_by else 1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"safe_mode": True},
        {"settings": {"disableAllHooks": True}},
        {"managed_settings": {"disableAllHooks": True}},
    ],
    ids=str,
)
async def test_no_tool_runs_without_its_marker(fleet, options):
    runs = deploy(fleet)
    fleet.model.add(REPORT)
    running = attempt(fleet, Turn("deploy"), session_store=Failing(fleet.store, '"tools":true'), **options)
    assert ((await failure_of(running))[:2], runs()) == (("StoreError", True), 0)
    await attempt(fleet, Turn("deploy"), **options)
    assert runs() == 1


@pytest.mark.parametrize("options", [{"bare": True}, {"env": {"CLAUDE_CODE_SIMPLE": "1"}}], ids=str)
async def test_no_turn_runs_in_the_minimal_mode_which_has_no_hooks(fleet, options):
    assert await failure_of(attempt(fleet, Turn("deploy"), **options)) == ("ValidationError", False, False)
    assert fleet.model.requests == []


async def test_a_superseded_attempts_subagent_runs_no_tool(fleet):
    task = {"description": "work", "prompt": "deploy", "subagent_type": "general-purpose"}
    fleet.model.add({**call("Agent", **task), "when": "delegate"})
    runs, refusals = deploy(fleet), []
    fleet.model.add(REPORT, RECALL)

    async def take_over(*_):
        # The old attempt cancels its callbacks when it ends, which may be before the new one has.
        refusals.append(asyncio.create_task(failure_of(attempt(fleet, Turn("delegate"), "other"))))
        await asyncio.shield(refusals[-1])

    old = attempt(fleet, Turn("delegate"), hook_callbacks={"SubagentStart": [take_over]})
    assert await failure_of(old) == ("ToolsAlreadyRanError", False, True)
    assert (await asyncio.gather(*refusals), runs()) == ([("ToolsAlreadyRanError", False, True)], 0)


async def test_the_workers_own_hooks_still_guard(fleet):
    runs = deploy(fleet)
    fleet.model.add(REPORT)
    hooks = {"PreToolUse": [lambda *_: {"decision": "block", "reason": "not today"}]}
    result = await attempt(fleet, Turn("deploy"), hook_callbacks=hooks)
    assert ("not today" in result.text, runs()) == (True, 0)

import json
import re

import pytest
from support import CLI, ROOT, got

from towline import AsyncClaude, Claude, TowlineError
from towline.testing import ScriptedModel

FILES = sorted((ROOT / "tests/scenarios").glob("*.json"))
assert FILES


def keywords(options):
    """A scenario's options as a Python user writes them."""
    written = {}
    for key, value in options.items():
        name = re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), key)
        written[name.removesuffix("_ms")] = value / 1000 if name.endswith("_ms") else value
    return written


async def take(target, step, seen):
    options = keywords(step.get("options", {}))
    if not step.get("stream"):
        return await got(target.query(step["prompt"], **options))
    stream = target.stream(step["prompt"], **options)

    def leaves(event):
        if event.type == step.get("interruptAt") and all(old.type != event.type for old in seen):
            stream.interrupt()
        seen.append(event)
        return event.type == step.get("leaveAt")

    if hasattr(stream, "__aiter__"):
        async for event in stream:
            if leaves(event):
                return None
    else:
        for event in stream:
            if leaves(event):
                return None
    return await got(stream.done())


def check(expect, outcome, seen, outcomes):
    if isinstance(outcome, TowlineError) and "error" not in expect:
        raise outcome
    types = iter(event.type for event in seen)
    holds = {
        "text": lambda text: outcome.text == text,
        "textContains": lambda text: text in outcome.text,
        "streamed": lambda text: "".join(event.text for event in seen if event.type == "text") == text,
        "events": lambda wanted: all(kind in types for kind in wanted),
        "interrupted": lambda flag: outcome.interrupted is flag,
        "inputTokens": lambda count: outcome.usage.input_tokens == count,
        "sameSessionAs": lambda index: outcome.session_id == outcomes[index].session_id,
        "otherSessionThan": lambda index: outcome.session_id != outcomes[index].session_id,
        "error": lambda kind: type(outcome).__name__ == f"{kind}Error",
        "status": lambda status: outcome.status == status,
        "messageContains": lambda text: text in str(outcome),
    }
    for key, wanted in expect.items():
        assert holds[key](wanted), (
            f"step {len(outcomes)}: {key} is not {wanted!r} in {outcome!r} after {seen}"
        )


@pytest.mark.parametrize("kind", [Claude, AsyncClaude])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
async def test_scenario(path, kind):
    scenario = json.loads(path.read_text(encoding="utf-8"))
    with ScriptedModel(scenario["script"]) as model:
        for name, text in scenario.get("files", {}).items():
            (model.cwd / name).write_text(text, encoding="utf-8")
        claude = kind(**{**model.options, "executable": CLI, **keywords(scenario.get("options", {}))})
        sessions, outcomes = {None: claude}, []
        for step in scenario["steps"]:
            name, seen = step.get("session"), []
            try:
                if name not in sessions:
                    resume = {"resume": outcomes[step["resume"]].session_id} if "resume" in step else {}
                    sessions[name] = claude.session(**resume, **keywords(step.get("sessionOptions", {})))
                outcome = await take(sessions[name], step, seen)
            except TowlineError as error:
                outcome = error
            check(step["expect"], outcome, seen, outcomes)
            outcomes.append(outcome)
        await got(claude.close())

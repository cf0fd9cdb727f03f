"""What `check` runs in each fresh environment, given the expected version."""

import asyncio
import importlib.metadata
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import towline
from towline.testing import ScriptedModel

package = Path(towline.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
assert all("extra" in requirement for requirement in importlib.metadata.requires("towline"))
assert importlib.metadata.version("towline") == towline.__version__ == sys.argv[1]

with ScriptedModel(["Hello.", "One two three.", "{history}", "Async."]) as model:
    options = {**model.options, "executable": os.environ["CLAUDE_CLI"]}
    with towline.Claude(**options) as claude:
        first = claude.query("Greet me")
        assert first.text == "Hello."
        pieces = [event.text for event in claude.stream("Count") if event.type == "text"]
        assert len(pieces) > 1 and "".join(pieces) == "One two three."
        assert claude.session(resume=first.session_id).query("What did I say?").text == "Greet me"
    assert asyncio.run(towline.AsyncClaude(**options).query("And you?")).text == "Async."
print("The installed package ran a query, a stream and a resumed session.")

if os.name == "nt":
    # The rest sends signals.
    sys.exit()
shared = Path(__file__).parents[2] / "fixtures/command"
with ScriptedModel(json.loads((shared / "script.json").read_text())) as model:
    env = {**model.options["env"], "CLAUDE_CLI": os.environ["CLAUDE_CLI"]}
    check = [shared / "check", "python", Path(sys.prefix) / "bin/towline"]
    # A background job ignores SIGINT, and a child would inherit that. It inherits no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    subprocess.run(check, cwd=model.cwd, env=env, stdin=subprocess.DEVNULL, check=True)

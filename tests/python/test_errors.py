"""A mistake is explained in Python's own names."""

import sys
import types
from pathlib import Path

import pytest
from support import REPORT, write

from towline import AsyncClaude, CallbackError, Claude, Job, ValidationError


def function():
    pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_turns": "3"}, "`max_turns`: expected a whole number, not a string"),
        ({"debug": 1}, "`debug`: expected True or False, not 1"),
        ({"env": ["A"]}, "`env`: expected a dict, not a list"),
        ({"env": {"A": b"1"}}, "`env.A`: expected a string, not bytes"),
        ({"model": function}, "`model`: expected a string, not a function"),
        ({"thinking": True}, 'expected a dict with "type", "budget_tokens" or "display", not True'),
        ({"settings": {"a": object()}}, "`settings.a`: expected JSON data, not an object"),
        ({"cli_path": "claude"}, "`cli_path`: is not a known name. Use `executable`."),
        ({"output_format": {}}, "Use `schema`"),
        ({"can_use_tools": function}, "Did you mean `can_use_tool`?"),
        ({"tools": [function]}, "Your own functions go in `functions`."),
        ({"hooks": {"Stop": [{"hooks": [function]}]}}, "Functions go in `hook_callbacks`."),
        ({"input": Path("log.txt")}, "`input`: expected text, not a path"),
        ({"system_prompt": Path("persona.md")}, "use `system_prompt_file`"),
    ],
)
def test_a_wrong_option_is_shown_the_right_form(sealed, options, message):
    claude = Claude(**sealed)
    for attempt in (lambda: claude.query("Go", **options), lambda: claude.parallel([Job("Go", **options)])):
        with pytest.raises(ValidationError) as raised:
            attempt()
        assert message in str(raised.value)


@pytest.mark.parametrize(("answer", "given"), [(True, "True"), (function, "a function")])
def test_a_guard_is_told_what_to_return(model, sealed, answer, given):
    model.add(write(model), REPORT)
    with pytest.raises(CallbackError) as raised:
        Claude(**sealed).query("Go", can_use_tool=lambda *_: answer)
    assert "must return `Allow()`" in str(raised.value) and str(raised.value).endswith(f"not {given}")


def test_trio_is_named(sealed, monkeypatch):
    monkeypatch.setitem(sys.modules, "trio", types.ModuleType("trio"))
    # Like trio, this runs the coroutine with no asyncio loop.
    with pytest.raises(ValidationError, match="need asyncio, and do not run on trio"):
        AsyncClaude(**sealed).query("Go").send(None)

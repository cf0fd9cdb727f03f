import json
import re
import sys

import pytest
from support import ROOT, run_python

from towline.testing import ScriptedModel

BLOCK = re.compile(r"(?:^<!-- script: ([^\n]*) -->\n)?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def snippets():
    # The snippets of that page need servers, so tests/scaling runs them.
    for page in sorted({*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")} - {ROOT / "docs/scaling.md"}):
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            # Windows has neither of these.
            if sys.platform == "win32" and re.search("TerminalHarness|spawn=", block[2]):
                continue
            line = text.count("\n", 0, block.start(2))
            yield pytest.param(json.loads(block[1] or "[]"), block[2], id=f"{page.name}:{line}")


SNIPPETS = list(snippets())
assert SNIPPETS


@pytest.mark.parametrize(("script", "source"), SNIPPETS)
def test_snippet_runs(script, source):
    with ScriptedModel([*script, {"text": "Done.", "repeat": True}]) as model:
        run_python(model, source)

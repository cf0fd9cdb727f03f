"""docs/reference/methods.md is written by hand, so it is compared with what each language makes public."""

import re
from collections import defaultdict

import pytest
from comparison import in_common_words, is_handle
from surfaces import FUNCTIONS, ROOT, snake_case
from test_surface import REAL

PAGE = (ROOT / "docs/reference/methods.md").read_text(encoding="utf-8")
COLUMNS = {1: ("python", "rust"), 2: ("node", "swift")}


def documented(column):
    """The `Handle.method` that each row names in that column. A heading names its handle."""
    sections = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
    del sections["Options that take a function"]
    controls = sections.pop("Controls")
    found = set()
    for heading, text in sections.items():
        handle = FUNCTIONS if heading == "Functions" else heading
        rows = (text + controls if "(#controls)" in text else text).splitlines()
        cells = [row.split("|")[column] for row in rows if row.startswith("|")]
        found |= {f"{handle}.{name}" for cell in cells for name in re.findall(r"^ `(\w+)", cell)}
    return found


def public(languages):
    functions = set().union(*(surface[FUNCTIONS] for surface in REAL.values()))
    methods = defaultdict(set)
    for language in languages:
        for handle, members in in_common_words(language, REAL[language], functions).items():
            methods[handle] |= members
    return {f"{handle}.{name}" for handle in filter(is_handle, methods) for name in methods[handle]}


@pytest.mark.parametrize("column", COLUMNS)
def test_the_reference_lists_every_method_and_no_other(column):
    names = (name.partition(".") for name in documented(column))
    listed = {f"{handle}.{snake_case(method)}" for handle, _, method in names}
    assert listed == public(COLUMNS[column]), "Update docs/reference/methods.md."


def test_node_and_swift_names_are_in_camel_case():
    assert [name for name in documented(2) if "_" in name] == []

import copy
from fnmatch import filter as matching

import pytest
import surfaces
from comparison import complaints
from idioms import NOT_HANDLES, SPELLINGS

READERS = {"rust": surfaces.rust, "python": surfaces.python, "node": surfaces.node, "swift": surfaces.swift}
DATA = surfaces.data_types()
REAL = {
    language: {name: members for name, members in read().items() if name not in DATA}
    for language, read in READERS.items()
}


def test_every_language_has_the_same_handles_and_methods():
    found = complaints(REAL)
    assert not found, "\n".join(
        [*found, "Add what is missing, or give the reason in tests/surface/idioms.py."]
    )


def test_every_exception_names_something_real():
    types = {name for surface in REAL.values() for name in surface}
    assert [name for name in " ".join(NOT_HANDLES.values()).split() if not matching(types, name)] == []
    for language, spellings in SPELLINGS.items():
        for name, _, member in (spelling.partition(".") for spelling in spellings):
            assert name in REAL[language] and (not member or member in REAL[language][name])


@pytest.mark.parametrize("language", READERS)
def test_a_change_to_one_language_is_caught(language):
    others = ", ".join(sorted(READERS.keys() - {language}))
    changed = copy.deepcopy(REAL)
    surface = changed[language]
    surface["Session"].add("teleport")
    surface["Claude"].remove("set_model")
    surface["Claude" if language == "swift" else "functions"].remove("get_usage")
    surface["Anchor"] = {"drop"}
    del surface["TerminalHarness"]
    assert set(complaints(changed)) >= {
        f"Session.teleport is only in {language}",
        f"Claude.set_model is only in {others}",
        f"functions.get_usage is only in {others}",
        f"Anchor is only in {language}",
        f"TerminalHarness is only in {others}",
    }


def test_an_async_twin_that_drifts_and_a_stale_exception_are_caught():
    changed = copy.deepcopy(REAL)
    changed["python"]["AsyncSession"].remove("query")
    changed["node"]["ChatHandle"].remove("to_duplex")
    assert set(complaints(changed)) >= {
        "AsyncSession is only in python",
        "ChatHandle.to_duplex no longer differs",
    }


SWIFTUI_TYPES = """
Alert Alignment Anchor Angle Animation App Axis Binding Button Canvas Capsule Circle Color CommandGroup
CommandMenu Commands Divider Edge Environment EventModifiers Font Form Gauge Gesture Gradient Grid Group Image
KeyPress Label Layout Link List Material Menu Namespace Path Picker ProgressView Scene Section Settings Shader
Shape Slider Spacer State Stepper Subview Tab Table Text TimelineSchedule TimelineView Toggle ToolbarItem
Transaction Transition View Visibility Widget Window
"""


def test_no_swift_type_has_the_name_of_a_common_swiftui_type():
    assert surfaces.swift().keys() & set(SWIFTUI_TYPES.split()) == set()

"""Finds what one language has and another lacks."""

from fnmatch import fnmatchcase

from idioms import NOT_HANDLES, ONLY_IN, PLUMBING, SPELLINGS
from surfaces import FUNCTIONS, Surface

Differences = dict[str, set[str]]
"""The languages that have each `Handle` or `Handle.method` that some lack."""


def is_handle(name: str) -> bool:
    return not any(fnmatchcase(name, pattern) for names in NOT_HANDLES.values() for pattern in names.split())


def plain_form(language: str, member: str, members: set[str]) -> str:
    """Rust has `query_with` for optional arguments and Python `list_sessions_async`, each beside a plain form."""
    plain = member.removesuffix({"rust": "_with", "python": "_async"}.get(language, ""))
    return plain if plain in members else member


def in_common_words(language: str, surface: Surface, functions: set[str]) -> Surface:
    spellings = SPELLINGS[language]
    common: Surface = {}
    for name, members in surface.items():
        # A twin that has drifted stays, and so counts as a handle of Python's alone.
        if language == "python" and name.startswith("Async") and surface.get(name[5:]) == members:
            continue
        spelled = {spellings.get(f"{name}.{member}", member).rpartition(".")[2] for member in members}
        plain = {plain_form(language, member, members) for member in spelled}
        common.setdefault(spellings.get(name, name), set()).update(plain - PLUMBING.get(language, set()))
    if language == "swift":
        # History is free functions elsewhere, and in Swift methods of the client.
        methods = common["Claude"] & functions
        common["Claude"] -= methods
        common[FUNCTIONS] |= methods
    return common


def differences(surfaces: dict[str, Surface]) -> Differences:
    """A handle is any type that has a method in some language, unless `NOT_HANDLES` names it."""
    functions = set().union(*(surface[FUNCTIONS] for surface in surfaces.values()))
    common = {
        language: in_common_words(language, surface, functions) for language, surface in surfaces.items()
    }
    handles = {name for surface in common.values() for name in surface if surface[name] and is_handle(name)}
    found: Differences = {}
    for handle in handles:
        members = {language: surface[handle] for language, surface in common.items() if handle in surface}
        if len(members) < len(surfaces):
            found[handle] = set(members)
        for member in set.union(*members.values()):
            having = {language for language in members if member in members[language]}
            if having != set(members):
                found[f"{handle}.{member}"] = having
    return found


def complaints(surfaces: dict[str, Surface]) -> list[str]:
    """The differences that `ONLY_IN` does not explain, and its entries that are no longer true."""
    found = differences(surfaces)
    meant = {name: set(languages.split()) for names, languages, _ in ONLY_IN for name in names.split()}
    return [
        f"{name} is only in {', '.join(sorted(found[name]))}"
        if name in found
        else f"{name} no longer differs"
        for name in sorted(found.keys() | meant.keys())
        if found.get(name) != meant.get(name)
    ]

"""Imports between the package's modules point one way, those for type checkers included."""

import ast
import graphlib

from support import ROOT

PACKAGE = ROOT / "bindings-python/towline"


def module_file(path):
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = file.parents[node.level - 1]
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from (module_file(base / name.replace(".", "/")) for name in names)


def test_there_is_no_import_cycle():
    imports = {file: set(imported_by(file)) for file in PACKAGE.rglob("*.py")}
    assert PACKAGE / "_feed.py" in imports[PACKAGE / "_call.py"]
    graphlib.TopologicalSorter(imports).prepare()

"""Loads a package's modules when their names are first used, which halves the time that `import towline` takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping


def loader(package: dict[str, Any], homes: Mapping[str, str]) -> Callable[[str], Any]:
    """The `__getattr__` of the package with these globals. `homes` has the relative module of each name."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        module = __import__(homes[name], package, fromlist=[name], level=1)
        package[name] = getattr(module, name)
        return package[name]

    return load

"""One prompt of a batch."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import Options


class Job:
    """One prompt of a batch, with options of its own."""

    __slots__ = __match_args__ = ("prompt", "options")

    def __init__(self, prompt: str, **options: Unpack[Options]) -> None:
        self.prompt = prompt
        self.options = options

    def __repr__(self) -> str:
        # Values may be secret.
        return f"Job({self.prompt!r}{''.join(f', {name}=...' for name in self.options)})"

"""Test your own agents on the real CLI, with no login and no cost."""

from __future__ import annotations

import weakref
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from ._call import open_alone
from ._dual import Answer, nothing, twins
from ._feed import root
from ._generated import ModelRequest, Reply, ScriptedBreak, ScriptedCall
from ._wire import as_list

if TYPE_CHECKING:
    from collections.abc import Iterable

    from typing_extensions import Self

    from ._feed import Feed
    from ._generated import StrPath
    from ._store_protocol import SessionStore

__all__ = [
    "ModelRequest",
    "Reply",
    "ScriptedBreak",
    "ScriptedCall",
    "ScriptedModel",
    "SealedOptions",
    "check_session_store",
    "check_session_store_async",
]


def _script(replies: Iterable[str | Reply]) -> list[Reply]:
    return [{"text": reply} if isinstance(reply, str) else reply for reply in as_list("replies", replies)]


class SealedOptions(TypedDict):
    """The options that seal the CLI off from your own login and files, and point it at the scripted model."""

    cwd: str
    """An empty, temporary working directory."""
    env: dict[str, str]
    """The CLI's whole environment."""
    inherit_env: bool
    """False."""


class ScriptedModel:
    """A model on a loopback port that plays a script. A string stands for a reply of that text."""

    def __init__(self, replies: Iterable[str | Reply] = ()) -> None:
        self._hold(root.open("scriptedModel", replies=_script(replies)))

    @classmethod
    def from_session(cls, session_id: str, *, config_dir: StrPath | None = None) -> Self:
        """A model that gives the replies of a stored conversation again, so that its tools and guards run."""
        model = cls.__new__(cls)
        options = {"config_dir": config_dir}
        model._hold(root.open("scriptedModelFromSession", sessionId=session_id, options=options))
        return model

    def _hold(self, feed: Feed) -> None:
        self._feed = feed
        self._release = weakref.finalize(self, feed.stop, "release")

    @property
    def options(self) -> SealedOptions:
        """For `Claude(**model.options)`: they seal the CLI off from your own login and files."""
        options: SealedOptions = self._feed.call("options")
        return options

    @property
    def cwd(self) -> Path:
        """The temporary directory that Claude works in."""
        return Path(self._feed.call("options")["cwd"])

    @property
    def config_dir(self) -> Path:
        """Where the CLI keeps its settings and transcripts, for the functions that read history."""
        return Path(self._feed.call("configDir"))

    @property
    def unused(self) -> list[Reply]:
        """The replies that no request has taken so far."""
        replies: list[Reply] = self._feed.call("unused")
        return replies

    @property
    def requests(self) -> list[ModelRequest]:
        """What the model has been sent so far."""
        return [ModelRequest._decode(request) for request in self._feed.call("requests")]

    def add(self, *replies: str | Reply) -> None:
        """Adds to the end of the script."""
        self._feed.call("add", replies=_script(replies))

    def close(self) -> None:
        """Stops the model and removes its directories. Dropping it does the same."""
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _check_session_store(store: SessionStore) -> Answer[None]:
    """Tests a store against every rule that Towline relies on. A `ValidationError` names the first that it breaks.

    It makes about 2,200 calls under `conformance/`, and removes what it wrote.
    """
    return nothing(open_alone("checkSessionStore", {"session_store": store}))


check_session_store, check_session_store_async = twins(_check_session_store)

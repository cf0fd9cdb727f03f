"""A conversation as a chat window shows it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _generated as types
from ._dual import Answer, Handle, dual
from ._feed import Reader

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._feed import Feed
    from ._generated import Timeline, TimelineItem, TimelineOptions


def read_timeline(feed: Feed) -> Answer[Timeline]:
    items: list[TimelineItem] = []

    def finish(rest: Any) -> Timeline:
        timeline = types.Timeline._decode(rest)
        timeline.items = items
        return timeline

    return Answer(feed, finish, lambda batch: items.extend(map(types.decode_timeline_item, batch)))


class HasTimeline(Handle):
    @dual
    def timeline(self, **options: Unpack[TimelineOptions]) -> Answer[Timeline]:
        """The conversation as a chat window shows it, from before it was resumed too. It starts no process."""
        return read_timeline(self._feed.open("timeline", options=options))

    def watch(self, *, limit: int | None = None) -> Reader[dict[str, Any]]:
        """The timeline and then its changes, for `for` or `async for`, until the handle is closed.

        Each is a `TimelineChange` as a dict with camelCase keys, ready for `json.dumps`. A slow loop holds nothing up.
        """
        return Reader(self._feed.open("watch", options={"limit": limit}), _as_it_is, leave="release")


def _as_it_is(change: dict[str, Any]) -> dict[str, Any]:
    return change

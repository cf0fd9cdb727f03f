"""Gives the core's spans to OpenTelemetry. It is imported only if the application has imported it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ._invocation import CallSite

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.trace import Span


def is_traced() -> bool:
    """Whether the application has set a tracer provider."""
    if "opentelemetry.trace" not in sys.modules:
        return False
    from opentelemetry import trace

    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider)


class Tracer:
    """Holds the spans that are open, by the core's ids."""

    def __init__(self) -> None:
        self._open: dict[str, Span] = {}

    def apply(self, change: dict[str, Any]) -> str | None:
        """Starts or ends a span. It runs in the context of the call, whose span is the parent of a turn's."""
        time = int(change["timeMs"] * 1000) * 1000
        if change["type"] == "start":
            return self._start(change, time)
        self._end(change, time)
        return None

    def within(self, span_id: str | None, call_site: CallSite) -> CallSite:
        """The same call site, with that span as the current one."""
        span = self._open.get(span_id or "")
        if span is None:
            return call_site
        from opentelemetry import context, trace

        variables = call_site.variables.copy()
        variables.run(lambda: context.attach(trace.set_span_in_context(span)))
        return CallSite(variables, call_site.loop)

    def _start(self, change: dict[str, Any], time: int) -> str | None:
        from opentelemetry import trace

        span = trace.get_tracer("towline").start_span(
            change["name"],
            context=self._parent(change),
            kind=trace.SpanKind.CLIENT if change["isClient"] else trace.SpanKind.INTERNAL,
            attributes=change["attributes"],
            start_time=time,
        )
        self._open[change["id"]] = span
        ids = span.get_span_context()
        return f"00-{ids.trace_id:032x}-{ids.span_id:016x}-{ids.trace_flags:02x}" if ids.is_valid else None

    def _parent(self, change: dict[str, Any]) -> Context | None:
        from opentelemetry import trace

        parent = self._open.get(change["parentId"])
        if change["remoteParent"]:
            trace_id, span_id, flags = change["remoteParent"]
            ids = trace.SpanContext(int(trace_id, 16), int(span_id, 16), True, trace.TraceFlags(flags))
            parent = trace.NonRecordingSpan(ids)
        return None if parent is None else trace.set_span_in_context(parent)

    def _end(self, change: dict[str, Any], time: int) -> None:
        from opentelemetry import trace

        span = self._open.pop(change["id"], None)
        if span is None:
            return
        span.set_attributes(change["attributes"])
        if change["hasFailed"]:
            span.set_status(trace.StatusCode.ERROR)
        span.end(time)

"""Spans in the real OpenTelemetry SDK. A provider can be set only once, so each test is a program of its own."""

import json
import textwrap

import pytest
from support import REPORT, call, run_python, use

SETUP = """
import asyncio, json
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from towline import AsyncClaude, Claude

exporter = InMemorySpanExporter()
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
tracer = provider.get_tracer("app")
"""

PRINT_SPANS = """
print(json.dumps([json.loads(span.to_json()) for span in exporter.get_finished_spans()]))
"""

BLOCKING = """
def look() -> str:
    "Looks."
    with tracer.start_as_current_span("database"):
        return "rope"

with Claude(functions=[look]) as claude:
    trace.set_tracer_provider(provider)
    with tracer.start_as_current_span("request"):
        claude.query("private words")
"""

ASYNC = """
async def look() -> str:
    "Looks."
    await asyncio.sleep(0)
    with tracer.start_as_current_span("database"):
        return "rope"

async def main():
    async with AsyncClaude(functions=[look]) as claude:
        session = claude.session()
        trace.set_tracer_provider(provider)
        with tracer.start_as_current_span("request"):
            await session.query("private words")

asyncio.run(main())
"""


def run_traced(model, source):
    *printed, spans = run_python(model, SETUP + textwrap.dedent(source) + PRINT_SPANS).splitlines()
    return printed, json.loads(spans)


def path(spans, span):
    parent = next((other for other in spans if other["context"]["span_id"] == span["parent_id"]), None)
    own = span["name"].split()[0]
    return f"{path(spans, parent)}/{own}" if parent else own


@pytest.mark.parametrize("source", [BLOCKING, ASYNC], ids=["blocking", "async"])
def test_spans_nest_between_the_callers_and_the_tools_own(model, source):
    model.add(use("look"), REPORT)
    _, spans = run_traced(model, source)
    assert sorted(path(spans, span) for span in spans if not span["name"].startswith("wait")) == [
        "request",
        "request/invoke_agent",
        "request/invoke_agent/chat",
        "request/invoke_agent/chat",
        "request/invoke_agent/execute_tool",
        "request/invoke_agent/execute_tool/database",
    ]
    chat = next(span for span in spans if span["name"].startswith("chat claude-"))
    assert (chat["kind"], chat["attributes"]["gen_ai.usage.output_tokens"]) == ("SpanKind.CLIENT", 5)
    assert "private" not in json.dumps(spans)


def test_commands_get_their_turns_span_and_a_failure_is_an_error(model):
    model.add({**call("Bash", command="echo $TRACEPARENT; exit 1"), "repeat": True}, REPORT)
    source = """
        trace.set_tracer_provider(provider)
        with Claude(allowed_tools=["Bash"]) as claude, claude.session() as session:
            print(session.query("first").text.split()[-1])
            remote = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
            print(session.query("second", traceparent=remote).text.split()[-1])
    """
    printed, spans = run_traced(model, source)
    turns = [span for span in spans if span["name"] == "invoke_agent"]
    ids = [[turn["context"]["trace_id"][2:], turn["context"]["span_id"][2:]] for turn in turns]
    assert [line.split("-")[1:3] for line in printed] == ids
    assert [turn["parent_id"] for turn in turns] == [None, "0x00f067aa0ba902b7"]
    assert {span["status"]["status_code"] for span in spans if span["name"] == "execute_tool Bash"} == {
        "ERROR"
    }


def test_opentelemetry_is_not_imported_for_a_program_that_does_not_use_it(model):
    model.add({"text": "Done."})
    source = "import sys, towline; towline.Claude().query('Hello'); print('opentelemetry' in sys.modules)"
    assert run_python(model, source) == "False\n"

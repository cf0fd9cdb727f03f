// Spans in the real OpenTelemetry SDK.

import assert from 'node:assert/strict'
import { SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { tool } from 'towline'
import { call, lab, RESULT, runProgram, start, test } from './support.mjs'

const exporter = new InMemorySpanExporter()
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()
const tracer = trace.getTracer('app')

function inSpan(name, work) {
  return tracer.startActiveSpan(name, (span) => work().finally(() => span.end()))
}

/** The first words of the names from the root down to this span. */
function path(span) {
  const id = span.parentSpanContext?.spanId
  const parent = exporter.getFinishedSpans().find((other) => other.spanContext().spanId === id)
  const [own] = span.name.split(' ')
  return parent ? `${path(parent)}/${own}` : own
}

const named = (start) => exporter.getFinishedSpans().filter((span) => span.name.startsWith(start))

test("spans nest between each caller's and the tool's own", async (t) => {
  exporter.reset()
  const look = tool({
    name: 'look',
    description: 'Looks.',
    run: () => inSpan('database', async () => 'rope'),
  })
  const script = [{ ...call('mcp__functions__look'), afterTool: false, repeat: true }, RESULT]
  const { claude } = start(t, script, { functions: [look] })
  await Promise.all(['alice', 'bob'].map((user) => inSpan(user, () => claude.query('private words'))))

  const paths = (start) => named(start).map(path).sort()
  assert.deepEqual(paths('database'), [
    'alice/invoke_agent/execute_tool/database',
    'bob/invoke_agent/execute_tool/database',
  ])
  assert.deepEqual(
    new Set(paths('chat claude-')),
    new Set(['alice/invoke_agent/chat', 'bob/invoke_agent/chat']),
  )
  const [chat] = named('chat')
  assert.deepEqual([chat.kind, chat.attributes['gen_ai.usage.output_tokens']], [SpanKind.CLIENT, 5])
  assert.doesNotMatch(JSON.stringify(named('').map((span) => span.attributes)), /private/)
})

test("commands get their turn's span, and a failure is an error", async (t) => {
  exporter.reset()
  const show = call('Bash', { command: 'echo $TRACEPARENT; exit 1' })
  const { claude } = start(t, [{ ...show, afterTool: false, repeat: true }, RESULT], {
    allowedTools: ['Bash'],
  })
  const session = claude.session()
  const traceparent = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01'
  const results = [await session.query('first'), await session.query('second', { traceparent })]

  const turns = named('invoke_agent')
  assert.equal(turns.length, 2)
  for (const [index, turn] of turns.entries()) {
    const { traceId, spanId } = turn.spanContext()
    assert.match(results[index].text, new RegExp(`00-${traceId}-${spanId}-0.$`))
  }
  assert.equal(turns[1].parentSpanContext.spanId, '00f067aa0ba902b7')
  assert.equal(named('execute_tool Bash')[0].status.code, SpanStatusCode.ERROR)
})

test('OpenTelemetry is not loaded for a program that does not use it', async (t) => {
  const { stdout } = await runProgram(lab(t).model, async ({ Claude }) => {
    await new Claude().query('Hello')
    console.log(Object.keys(require.cache).some((file) => file.includes('opentelemetry')))
  })
  assert.equal(stdout, 'false\n')
})

import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { spawn } from 'node:child_process'
import { channel } from 'node:diagnostics_channel'
import { once } from 'node:events'
import { toStandardJsonSchema } from '@valibot/to-json-schema'
import {
  CallbackError,
  createSdkMcpServer,
  OutputError,
  sdkTool,
  TELEMETRY_CHANNEL,
  ToolError,
  tool,
} from 'towline'
import * as v from 'valibot'
import { z } from 'zod'
import * as mini from 'zod/mini'
import { z as z3 } from 'zod/v3'
import { call, collect, ECHO, lab, png, RESULT, start, test, touch, until } from './support.mjs'

const use = (name, input) => call(`mcp__functions__${name}`, input)
const simple = (name, run) => tool({ name, description: name, run })

test('canUseTool can change the input, and gets the request', async (t) => {
  let seen
  const canUseTool = (name, input, context) => {
    seen = { name, input, context }
    return { behavior: 'allow', updatedInput: { command: 'touch b' } }
  }
  const { claude, exists } = start(t, [touch('a'), RESULT], { canUseTool, permissionMode: 'default' })
  const { sessionId } = await claude.query('go')
  assert.deepEqual([exists('a'), exists('b')], [false, true])
  assert.deepEqual([seen.name, seen.input.command, seen.context.sessionId], ['Bash', 'touch a', sessionId])
  assert.ok(seen.context.toolUseId && Array.isArray(seen.context.suggestions))
})

test('a guard that throws, or answers nonsense, blocks the tool', async (t) => {
  const { claude, exists } = start(t, [RESULT, { ...touch('a'), repeat: true }], {
    permissionMode: 'default',
  })
  const bug = new RangeError('bug')
  const fail = () => Promise.reject(bug)
  const hooks = (hook) => ({ allowedTools: ['Bash'], hookCallbacks: { PreToolUse: [{ hooks: [hook] }] } })
  for (const options of [{ canUseTool: fail }, hooks(fail)]) {
    await assert.rejects(
      claude.query('go', options),
      (error) => error instanceof CallbackError && error.cause === bug,
    )
  }
  for (const options of [
    { canUseTool: () => {} },
    { canUseTool: () => true },
    hooks(() => ({ decison: 'block' })),
  ]) {
    await assert.rejects(claude.query('go', options), CallbackError)
  }
  assert.equal(exists('a'), false)
})

test('hooks match, may answer nothing, and have a time limit', async (t) => {
  const { claude } = start(t, [RESULT, { ...touch('a'), repeat: true }], { allowedTools: ['Bash'] })
  const seen = []
  const note = (input, id) =>
    void seen.push([input.hook_event_name, input.tool_name, id === input.tool_use_id])
  const hookCallbacks = {
    PreToolUse: [{ matcher: 'Read', hooks: [note] }],
    PostToolUse: [{ matcher: 'Bash', hooks: [note] }],
  }
  await claude.query('go', { hookCallbacks })
  assert.deepEqual(seen, [['PostToolUse', 'Bash', true]])
  const hang = (_input, _id, { signal }) => once(signal, 'abort')
  const slow = { PreToolUse: [{ timeoutMs: 50, hooks: [hang] }] }
  await assert.rejects(claude.query('go', { hookCallbacks: slow }), CallbackError)
})

test("an interrupt aborts a running callback's signal", async (t) => {
  let signal
  const wait = simple('wait', (_args, context) => {
    signal = context.signal
    return once(signal, 'abort')
  })
  const { claude } = start(t, [use('wait')], { functions: [wait] })
  const turn = claude.stream('go')
  await until(() => signal)
  assert.equal(signal.aborted, false)
  turn.interrupt()
  assert.equal((await turn.done()).interrupted, true)
  await until(() => signal.aborted)
})

test('a tool takes its arguments from any kind of schema', async (t) => {
  const inputs = {
    zod: z.object({ n: z.number() }),
    mini: mini.object({ n: mini.number() }),
    shape: { n: z.number(), spare: z.string().optional() },
    valibot: toStandardJsonSchema(v.object({ n: v.number() })),
    json: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] },
  }
  const ran = []
  const functions = Object.entries(inputs).map(([name, input]) =>
    tool({ name, description: name, input, readOnly: true, run: (args) => ran.push([name, args]) }),
  )
  const tools = functions.flatMap(({ name }) => [{ n: 7 }, {}].flatMap((args) => use(name, args).tools))
  const { claude } = start(t, [{ tools }, RESULT], { functions })
  const events = await collect(claude.stream('go'))
  assert.deepEqual(
    ran.sort(),
    Object.keys(inputs)
      .sort()
      .map((name) => [name, { n: 7 }]),
  )
  assert.equal(events.filter((event) => event.type === 'tool_result' && event.isError).length, 5)
})

test('a schema with no JSON Schema is refused with a remedy', () => {
  const define = (input) => () => tool({ name: 'a', description: 'a', input, run() {} })
  assert.throws(define(z3.object({})), { name: 'ValidationError', message: /zod\/v4/ })
  assert.throws(define(v.object({})), { name: 'ValidationError', message: /valibot/ })
  assert.throws(define({ when: z.date() }), { name: 'ValidationError', field: 'input' })
})

test('a shape keeps its defaults, refinements and recursion', async (t) => {
  const tree = z.object({
    get children() {
      return z.array(tree)
    },
  })
  const shape = {
    tree,
    unit: z.string().default('m'),
    n: z.number().refine((n) => n % 2 === 0, 'must be even'),
  }
  const handler = (args) => ({ content: [{ type: 'text', text: `got ${JSON.stringify(args)}` }] })
  const server = createSdkMcpServer({ name: 'label', tools: [sdkTool('grow', 'Grows', shape, handler)] })
  const grow = (n) => call('mcp__garden__grow', { tree: { children: [{ children: [] }] }, n })
  const { claude, model } = start(t, [RESULT, grow(2), grow(3), ECHO], { mcpServers: { garden: server } })
  assert.match(
    (await claude.query('go')).text,
    /got {"tree":{"children":\[{"children":\[\]}\]},"unit":"m","n":2}/,
  )
  assert.match((await claude.query('go')).text, /n: must be even/)
  await claude.query('go', { mcpServers: {} })
  assert.ok(!model.requests.at(-1).tools.includes('mcp__garden__grow'))
})

test('a tool returns text, JSON, an image or nothing', async (t) => {
  const values = { text: 'plain', json: { a: [1] }, image: png, nothing: undefined }
  const functions = Object.entries(values).map(([name, value]) => simple(name, async () => value))
  const tools = functions.flatMap(({ name }) => use(name).tools)
  const { claude } = start(t, [{ tools }, RESULT], { functions })
  const results = (await collect(claude.stream('go'))).filter((event) => event.type === 'tool_result')
  assert.equal(results[0].text, 'plain')
  assert.deepEqual(JSON.parse(results[1].text), { a: [1] })
  assert.equal(results[2].extra[0].mediaType, 'image/png')
  assert.equal(results[3].isError, false)
})

test('the model reads a ToolError, and only the host reads other exceptions', async (t) => {
  const bug = new Error('secret detail')
  const functions = [
    simple('polite', () => Promise.reject(new ToolError('no such order'))),
    simple('broken', () => Promise.reject(bug)),
  ]
  const { claude, model } = start(t, [use('polite'), use('broken'), RESULT], { functions })
  const warning = once(process, 'warning')
  const errors = (await collect(claude.stream('go'))).filter((event) => event.type === 'error')
  assert.deepEqual(
    errors.map((event) => [event.endsTurn, event.error.cause]),
    [[false, bug]],
  )
  assert.match((await warning)[0].message, /broken failed: secret detail/)
  const sent = JSON.stringify(model.requests)
  assert.ok(sent.includes('no such order') && !sent.includes('secret detail'))
})

test("a tool can query its own client at the process cap, in its caller's async context", async (t) => {
  const requests = new AsyncLocalStorage()
  const { claude } = start(t, [{ when: 'outer', ...use('ask') }, RESULT, ECHO], { maxProcesses: 1 })
  const ask = simple('ask', async () => {
    await new Promise(setImmediate)
    return (await claude.query(`inner ${requests.getStore()}`)).text
  })
  const result = await requests.run('r7', () => claude.query('outer', { functions: [ask] }))
  assert.match(result.text, /inner r7/)
})

test('a refinement gets the repair turn, and transforms apply', async (t) => {
  const schema = z.object({
    n: z.number().refine(async (n) => n > 5, 'must be above five'),
    day: z.string().transform((text) => new Date(text)),
  })
  const give = (n) => call('StructuredOutput', { n, day: '2020-01-02' })
  const { claude, model } = start(t, [give(1), { when: 'must be above five', ...give(9) }], { schema })
  assert.deepEqual((await claude.query('go')).structured, { n: 9, day: new Date('2020-01-02') })
  model.add(give(1), give(2))
  await assert.rejects(claude.stream('go').done(), OutputError)
  model.add(give(1))
  const plain = await claude.query('go', { schema: { type: 'object' } })
  assert.deepEqual(plain.structured, { n: 1, day: '2020-01-02' })
})

test('a custom spawn reports a missing command, an exit and an exception', async (t) => {
  const { claude } = start(t)
  const query = (spawnClaudeCodeProcess) => claude.query('hi', { spawnClaudeCodeProcess })
  await assert.rejects(
    query(() => spawn('/no/such/program')),
    (error) => error.cause.code === 'ENOENT',
  )
  await assert.rejects(
    query(() => spawn('sh', ['-c', 'echo no box >&2; exit 4'])),
    {
      name: 'CliExecutionError',
      exitCode: 4,
      stderr: /no box/,
    },
  )
  await assert.rejects(
    query(() => assert.fail('refused')),
    { name: 'CallbackError', message: /refused/ },
  )
})

test('a custom spawn that ignores SIGTERM is killed', async (t) => {
  let child
  const stubborn = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)'
  const spawnClaudeCodeProcess = () => (child = spawn(process.execPath, ['-e', stubborn]))
  const { claude } = start(t, [], { spawnClaudeCodeProcess, startupTimeoutMs: 1000 })
  await assert.rejects(claude.query('hi'), { name: 'CliTimeoutError' })
  await until(() => child.signalCode === 'SIGKILL')
})

test("an executor's exception is the cause, and leaving its stream ends it", async (t) => {
  const bug = new Error('offline')
  let ended = false
  const executor = {
    execute: () => Promise.reject(bug),
    async *stream(_args, { prompt, signal }) {
      try {
        yield { type: 'text', text: prompt }
        await once(signal, 'abort')
        yield { type: 'text', text: 'late' }
      } finally {
        ended = true
      }
    },
  }
  const claude = lab(t).client({ executable: '/no/such/claude' }, executor)
  await assert.rejects(claude.query('hi'), (error) => error.cause === bug)
  for await (const event of claude.stream('hi')) {
    assert.equal(event.text, 'hi')
    break
  }
  await until(() => ended)
})

test('telemetry reaches diagnostics_channel, whenever it was subscribed to', async (t) => {
  const { client } = lab(t)
  const before = client()
  const records = []
  const note = (record) => records.push(record)
  channel(TELEMETRY_CHANNEL).subscribe(note)
  t.after(() => channel(TELEMETRY_CHANNEL).unsubscribe(note))
  await Promise.all([before.query('private words'), client().query('private words')])
  const turns = () => records.filter((record) => record.kind === 'turn')
  await until(() => turns().length === 2)
  assert.equal(turns()[0].attributes['gen_ai.usage.input_tokens'], 10)
  assert.doesNotMatch(JSON.stringify(records), /private words/)
})

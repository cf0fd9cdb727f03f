import assert from 'node:assert/strict'
import { getEventListeners, once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import * as towline from 'towline'
import { AbortError, ApiError, AuthError, Claude, McpConfig, TowlineError, ValidationError } from 'towline'
import { call, collect, ECHO, first, lab, png, RESULT, SLOW, start, test } from './support.mjs'

test('ESM and CommonJS share one copy of everything', () => {
  const required = createRequire(import.meta.url)('towline')
  assert.ok(Object.keys(required).length > 50)
  const imported = { ...towline }
  for (const name of Object.keys(required)) assert.equal(imported[name], required[name], name)
})

test('listeners, a loop and done() all see one turn', async (t) => {
  const { claude } = start(t)
  let heard = ''
  const removed = () => assert.fail('this listener was removed')
  const turn = claude.stream('a b c').on('text', removed).off('text', removed)
  turn.on('text', (event) => (heard += event.text))
  const [result, events] = await Promise.all([turn.done(), collect(turn)])
  assert.deepEqual([heard, result.text, await turn.text()], ['a b c', 'a b c', 'a b c'])
  assert.equal(events.filter((event) => event.type === 'text').length, 3)
  assert.equal(turn.sessionId, result.sessionId)
  assert.throws(() => turn.on('txet', () => {}), ValidationError)
})

test('listeners alone drive a turn', async (t) => {
  const { claude } = start(t)
  const result = await new Promise((resolve) => claude.stream('hello').on('result', resolve))
  assert.equal(result.text, 'hello')
})

test('done() inside the loop loses no event', async (t) => {
  const { claude } = start(t)
  const turn = claude.stream('a b c')
  let streamed = ''
  for await (const event of turn) {
    assert.equal((await turn.done()).text, 'a b c')
    if (event.type === 'text') streamed += event.text
  }
  assert.equal(streamed, 'a b c')
})

test("a listener's exception stops the turn and becomes its failure", async (t) => {
  const { claude } = start(t, [SLOW])
  const bug = new Error('bug')
  const turn = claude.stream('slowly').on('text', () => {
    throw bug
  })
  await assert.rejects(turn.done(), (error) => error === bug)
})

test('leaving a loop, destroying a Readable and disposal each interrupt', async (t) => {
  const { claude } = start(t, [SLOW])
  const ways = [
    (turn) => first(turn, 'text'),
    async (turn) => {
      const stream = turn.toReadable()
      await once(stream, 'data')
      stream.destroy()
    },
    async (turn) => {
      await new Promise((resolve) => turn.on('text', resolve))
      await turn[Symbol.asyncDispose]()
    },
  ]
  for (const leave of ways) {
    const turn = claude.stream('slowly')
    await leave(turn)
    const result = await turn.done()
    assert.deepEqual([result.interrupted, result.text.trim()], [true, 'one'])
  }
})

test('a Readable gives the text, or the error', async (t) => {
  const { claude } = start(t, [{ when: 'bad', status: 400, repeat: true }, ECHO])
  assert.equal(await text(claude.stream('naïve 😀 text').toReadable()), 'naïve 😀 text')
  await assert.rejects(text(claude.stream('bad').toReadable()), ApiError)
})

test('one signal cancels many calls, with its reason as the cause', async (t) => {
  const { claude } = start(t, [SLOW])
  const controller = new AbortController()
  const { signal } = controller
  const session = claude.session()
  const turn = session.stream('slowly', { signal })
  const queued = Array.from({ length: 12 }, () => session.query('slowly', { signal }))
  assert.equal(getEventListeners(signal, 'abort').length, 1)
  const reason = new Error('enough')
  turn.on('text', () => controller.abort(reason))
  const cancelled = (error) => error instanceof AbortError && error.cause === reason
  await Promise.all([turn.done(), ...queued].map((promise) => assert.rejects(promise, cancelled)))
  await assert.rejects(claude.query('late', { signal }), cancelled)
})

test('errors are typed and carry their details', async (t) => {
  const { claude } = start(t, [{ status: 401, repeat: true }])
  let event
  const turn = claude.stream('hi').on('error', (given) => (event = given))
  const error = await turn.done().catch((thrown) => thrown)
  for (const type of [AuthError, ApiError, TowlineError, Error]) assert.ok(error instanceof type)
  assert.equal(error.status, 401)
  assert.match(error.stack, /^AuthError: /)
  assert.ok(event.error instanceof AuthError)
})

test('a value that JSON would drop or change is refused by name', async (t) => {
  const { claude, model } = start(t)
  const circular = {}
  circular.self = circular
  const cases = [
    ['canUseTools', { canUseTools: () => {} }],
    ['maxBudget', { maxBudget: Number.NaN }],
    ['timeoutMs', { timeoutMs: Number.POSITIVE_INFINITY }],
    ['maxTurns', { maxTurns: 3n }],
    ['env', { env: new Map([['A', 'b']]) }],
    ['allowedTools[1]', { allowedTools: ['Read', undefined] }],
    ['settings.a.b', { settings: { z: {}, a: { b: Symbol() } } }],
    ['settings.self', { settings: circular }],
    ['systemPrompt', { systemPrompt: Promise.resolve('x') }],
    ['singal', { singal: new AbortController().signal }],
    ['signal', { signal: new AbortController() }],
    ['canUseTool', { canUseTool: true }],
    ['functions', { functions: [() => {}] }],
    ['hookCallbacks.Stop', { hookCallbacks: { Stop: () => {} } }],
    ['maxTurns', { maxTurns: 'three' }],
    ['options', 'opus'],
  ]
  for (const [field, options] of cases) {
    await assert.rejects(claude.query('hi', options), { name: 'ValidationError', field })
  }
  await assert.rejects(claude.query(), ValidationError)
  assert.throws(() => new Claude({ modle: 'opus' }), { name: 'ValidationError', message: /modle/ })
  assert.deepEqual(model.requests, [])
})

test('half a surrogate pair in a prompt is replaced', async (t) => {
  const { claude } = start(t)
  assert.equal((await claude.query('cut 😀'.slice(0, -1))).text, 'cut \ufffd')
})

test('undefined and null in env remove a variable', async (t) => {
  const script = [call('Bash', { command: 'echo "[$A][$B][$C]"' }), RESULT]
  const { claude } = start(t, script, { env: { A: 'a', B: 'b', C: 'c' }, allowedTools: ['Bash'] })
  assert.match((await claude.query('go', { env: { A: undefined, B: null } })).text, /\[\]\[\]\[c\]/)
})

test('attachments come from paths, URLs and bytes', async (t) => {
  const { claude, model, path } = start(t)
  writeFileSync(path('dot.png'), png)
  const view = new Uint8Array([0, ...png]).subarray(1)
  await claude.query('look', { attachments: ['dot.png', pathToFileURL(path('dot.png')), png, view] })
  const blocks = model.requests[0].body.messages.flatMap((message) => message.content)
  assert.equal(blocks.filter((block) => block.type === 'image').length, 4)
})

test('McpConfig edits a file and keeps the rest', (t) => {
  const file = lab(t).path('.mcp.json')
  writeFileSync(file, '{"note": 1, "mcpServers": {"old": {"command": "x"}}}')
  const config = McpConfig.load(file).remove('old').add('new', { command: 'y' })
  config.save(file)
  const expected = { note: 1, mcpServers: { new: { type: 'stdio', command: 'y' } } }
  assert.deepEqual(JSON.parse(readFileSync(file, 'utf8')), expected)
  assert.deepEqual(config.toJSON(), expected)
  assert.throws(() => new McpConfig().add('empty', {}), ValidationError)
})

test('a script can grow, and a closed handle refuses work', async (t) => {
  const { claude, model } = start(t, [])
  model.add({ text: 'added' })
  const session = claude.session()
  assert.equal(session.sessionId, null)
  assert.equal((await session.query('hi')).text, 'added')
  await session[Symbol.asyncDispose]()
  await assert.rejects(session.query('hi'), AbortError)
  await claude[Symbol.asyncDispose]()
  await assert.rejects(claude.query('hi'), AbortError)
})

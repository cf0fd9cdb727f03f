// zod's schemas as arguments and as answers, and values as a tool's results.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { sdkTool, tool } from 'towline'
import { z } from 'zod'
import { call, RESULT, start, test } from './support.mjs'

/** Each key, and what the model is to call it. */
const KEYS = { plain: 'plain', größe: 'grosse', 'unit price': 'unit_price', 'x[0]': 'x_0', 名前: 'key' }

const Folder = z.object({ folders: z.lazy(() => z.array(Folder)) })
const Pet = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('cat') }),
  z.object({ kind: z.literal('dog') }),
])

/** @type {[z.ZodType, unknown][]} */
const LEAVES = [
  [z.int(), Number.MAX_SAFE_INTEGER],
  [z.number(), 6.02e23],
  [z.number().multipleOf(0.01), 19.99],
  [z.email(), 'a@example.com'],
  [z.url(), 'https://example.com/größe'],
  [z.iso.date(), '2024-02-29'],
  [z.iso.time(), '10:30'],
  [z.iso.datetime({ local: true }), '2024-02-29T10:30:00'],
  [z.string().regex(/^inv$/i), 'INV'],
  [z.string().regex(/^[\w-.]+$/), 'a-b.c'],
  [z.string().regex(/^\p{L}+$/u), 'Müller'],
  [z.string().startsWith('a-').endsWith('z'), 'a-z'],
  [z.record(z.enum(['unit price', 'b']), z.null()), { 'unit price': null, b: null }],
  [Pet, { kind: 'dog' }],
  [Folder, { folders: [{ folders: [] }] }],
]

function seeded(seed) {
  let state = seed
  return (choices) => {
    state = (state * 48271) % 2147483647
    return choices[state % choices.length]
  }
}

/** A schema, a value for it, and that value as the model writes it. */
function generate(pick, depth) {
  if (depth === 0) {
    const [schema, own] = pick(LEAVES)
    return { schema, own, written: JSON.parse(JSON.stringify(own).replace('unit price', 'unit_price')) }
  }
  const { schema, own, written } = generate(pick, depth - 1)
  switch (pick(['array', 'tuple', 'record', 'nullable', 'object'])) {
    case 'array':
      return { schema: z.array(schema), own: [own], written: [written] }
    case 'tuple': {
      const second = generate(pick, depth - 1)
      return {
        schema: z.tuple([schema], second.schema),
        own: [own, second.own],
        written: [written, second.written],
      }
    }
    case 'record':
      return { schema: z.record(z.string(), schema), own: { key: own }, written: { key: written } }
    case 'nullable':
      return { schema: schema.nullable(), own, written }
    default: {
      const fields = generateShape(pick, depth - 1, ['plain', pick(Object.keys(KEYS))])
      return { ...fields, schema: z.strictObject(fields.shape) }
    }
  }
}

function generateShape(pick, depth, keys) {
  const result = { shape: {}, own: {}, written: {} }
  for (const key of keys) {
    const { schema, own, written } = generate(pick, depth)
    result.shape[key] = schema
    result.own[key] = own
    result.written[KEYS[key]] = written
  }
  return result
}

for (const seed of [1, 2, 3, 4]) {
  test(`generated schema ${seed} arrives as arguments and as the answer`, async (t) => {
    const { shape, own, written } = generateShape(seeded(seed), 4, Object.keys(KEYS))
    const [input, schema] = seed % 2 ? [shape, z.object(shape)] : [z.object(shape), shape]
    const received = []
    const save = tool({ name: 'save', description: 'Saves', input, run: (args) => received.push(args) })
    const script = [call('mcp__functions__save', written), call('StructuredOutput', written)]
    const { claude } = start(t, script, { functions: [save], tools: [] })
    assert.deepEqual((await claude.query('Go', { schema })).structured, own)
    assert.deepEqual(received, [own])
  })
}

test('a shape is checked, and must hold only schemas', async (t) => {
  const { claude } = start(t, [{ ...call('StructuredOutput', { due: 'next Friday' }), repeat: true }])
  await assert.rejects(claude.query('Go', { schema: { due: z.iso.date() } }), {
    name: 'OutputError',
    message: /due/,
  })
  await assert.rejects(claude.query('Go', { schema: { due: z.string(), note: 'text' } }), {
    field: 'schema.note',
  })
})

test('a shared schema is written once, and one past the depth limit is refused', async (t) => {
  const { claude, model } = start(t, [call('StructuredOutput', {})])
  /** @type {z.ZodType} */
  let shared = z.null()
  for (let level = 0; level < 30; level++)
    shared = z.object({ left: shared.optional(), right: shared.optional() })
  assert.deepEqual((await claude.query('Go', { schema: shared, tools: [] })).structured, {})
  assert.ok(JSON.stringify(model.requests[0].body).length < 100_000)

  for (const depth of [101, 150, 20_000]) {
    let schema = {}
    for (let level = 0; level < depth; level++) schema = { items: schema }
    await assert.rejects(claude.query('Go', { schema }), {
      name: 'ValidationError',
      message: /deep|recursion limit/,
    })
  }
})

test('a result is written as JSON, or reported as a failure', async (t) => {
  const value = { mean: Number.NaN, byName: new Map([['a', new Set([1])]]), id: 2n ** 64n, gaps: [undefined] }
  const functions = [
    tool({ name: 'plain', description: 'Counts', run: () => value }),
    sdkTool('blocks', 'Counts', {}, () => ({ content: [], structuredContent: value })),
    tool({ name: 'unawaited', description: 'Counts', run: () => ({ rows: Promise.resolve(1) }) }),
  ]
  const script = functions.map(({ name }) => ({ ...call(`mcp__functions__${name}`), afterTool: false }))
  const session = start(t, [RESULT, ...script], { functions }).claude.session()
  const expected = '{"mean":null,"byName":{"a":[1]},"id":"18446744073709551616","gaps":[null]}'
  assert.equal((await session.query('Go')).text, expected)
  assert.equal((await session.query('Go')).text, expected)
  const warned = once(process, 'warning')
  assert.match((await session.query('Go')).text, /The tool failed/)
  assert.match((await warned)[0].message, /unawaited failed: a tool must return .* not .* Promise/)
})

import assert from 'node:assert/strict'
import { AbortError, ApiError, CallbackError, LimitError, ValidationError } from 'towline'
import { z } from 'zod'
import { call, collect, ECHO, lab, SLOW, start, test, traced, until } from './support.mjs'

const BAD = { when: 'bad', status: 400, repeat: true }
const ECHOING = {
  execute: async (_args, { prompt }) => ({ text: prompt, sessionId: '', durationMs: 0, usage: {} }),
}

test('parallel keeps the order and reports progress', async (t) => {
  const { claude } = start(t)
  const progress = []
  const onProgress = ({ completed, total, result }) => progress.push([completed, total, result.text.length])
  const results = await claude.parallel(new Set(['a', 'b', { prompt: 'c' }]), { concurrency: 2, onProgress })
  assert.deepEqual(
    results.map((result) => result.text),
    ['a', 'b', 'c'],
  )
  assert.deepEqual(
    progress,
    [1, 2, 3].map((completed) => [completed, 3, 1]),
  )
  assert.deepEqual(await claude.parallel([]), [])
  await assert.rejects(claude.parallel('abc'), ValidationError)
  await assert.rejects(claude.parallel([{ prompt: 'a', model: 'opus' }]), ValidationError)
})

test('a failure carries what was paid for, and settle gives every outcome', async (t) => {
  const { claude } = start(t, [BAD, ECHO])
  const error = await claude.parallel(['a', 'bad', 'c'], { concurrency: 1 }).catch((thrown) => thrown)
  assert.ok(error instanceof ApiError)
  assert.deepEqual(
    error.results.map(({ index, result }) => [index, result.text]),
    [[0, 'a']],
  )
  const [bad, good] = await claude.parallel(['bad', 'b'], { settle: true })
  assert.ok(bad.error instanceof ApiError)
  assert.equal(good.result.text, 'b')
})

test('each job is parsed by its own schema', async (t) => {
  const { claude } = start(t, [{ ...call('StructuredOutput', { n: 2 }), repeat: true }])
  const times = (factor) => z.object({ n: z.number().transform((n) => n * factor) })
  const results = await claude.parallel(['a', { prompt: 'b', options: { schema: times(100) } }], {
    schema: times(10),
  })
  assert.deepEqual(
    results.map((result) => result.structured.n),
    [20, 200],
  )
})

test('a signal, or an exception in onProgress, stops a batch', async (t) => {
  const { claude } = start(t, [SLOW, ECHO])
  const controller = new AbortController()
  const options = { signal: controller.signal, onProgress: () => controller.abort() }
  await assert.rejects(claude.parallel(['a', 'slowly'], options), AbortError)
  await assert.rejects(claude.parallel(['a', 'slowly'], { onProgress: () => assert.fail('bug') }), /bug/)
})

test('parallelStream gives outcomes as they come, and leaving it stops the rest', async (t) => {
  const { client, model } = lab(t, [SLOW, ECHO])
  const cli = traced(model)
  const claude = client({ executable: cli.executable, spares: 0 })
  assert.equal((await collect(claude.parallelStream(['a', 'b']))).length, 2)
  for await (const { index, result } of claude.parallelStream(['slowly', 'quick'])) {
    assert.deepEqual([index, result.text], [1, 'quick'])
    break
  }
  await until(() => cli.running().length === 0)
})

test('parallelStream reads a generator as needed, and ends it when left', async (t) => {
  const claude = lab(t).client({}, ECHOING)
  let taken = 0
  let isEnded = false
  async function* prompts() {
    try {
      while (true) yield String(taken++)
    } finally {
      isEnded = true
    }
  }
  for await (const { index, completed, result } of claude.parallelStream(prompts(), { concurrency: 2 })) {
    assert.equal(result.text, String(index))
    assert.ok(taken <= completed + 8)
    if (completed === 100) break
  }
  await until(() => isEnded)
})

test('a generator that throws fails the batch, and a checkpoint keeps its typed answers', async (t) => {
  const { claude, model, path } = start(t, [{ ...call('StructuredOutput', { n: 2 }), repeat: true }])
  const job = { prompt: 'a', options: { schema: z.object({ n: z.number().transform((n) => n * 10) }) } }
  const checkpoint = path('done.jsonl')
  const cause = new Error('broken')
  function* jobs() {
    yield job
    throw cause
  }
  const error = await collect(claude.parallelStream(jobs(), { checkpoint })).catch((thrown) => thrown)
  assert.ok(error instanceof CallbackError)
  assert.equal(error.cause, cause)
  const asked = model.requests.length
  const [outcome] = await collect(claude.parallelStream([job].values(), { checkpoint }))
  assert.deepEqual(
    [outcome.restored, outcome.result.structured, model.requests.length],
    [true, { n: 20 }, asked],
  )
  await assert.rejects(
    collect(claude.parallelStream([{ prompt: 'a', model: 'x' }].values())),
    ValidationError,
  )
})

test('a job can be iterated, outlives a failure, and ends when left', async (t) => {
  const { claude } = start(t, [{ text: 'one' }, { status: 403 }, ECHO])
  const job = claude.loop(10, 'again')
  const ticks = []
  for await (const tick of job) if (ticks.push(tick) === 3) break
  assert.deepEqual(
    ticks.map((tick) => tick.result?.text ?? tick.error.status),
    ['one', 403, 'again'],
  )
  await job[Symbol.asyncDispose]()
  assert.throws(() => claude.loop('soon', 'hi'), ValidationError)
})

test('warm starts the process that the next query uses', async (t) => {
  const { client, model } = lab(t, [SLOW])
  const cli = traced(model)
  const claude = client({ executable: cli.executable, maxProcesses: 1 })
  await claude.warm()
  await until(() => cli.running().length === 1)
  const before = cli.started()
  await new Promise((resolve) => claude.stream('slowly').on('text', resolve))
  assert.deepEqual(cli.started(), before)
  await claude.close()
  assert.deepEqual(cli.running(), [])
})

test('a budget is counted and enforced', async (t) => {
  const { claude } = start(t, [{ text: 'dear', outputTokens: 1_000_000, repeat: true }], { budget: 0.5 })
  assert.deepEqual(claude.budget(), { limit: 0.5, spent: 0, reserved: 0, overshoot: 0 })
  await claude.parallel(['a'], { settle: true })
  assert.ok(claude.budget().overshoot > 0)
  await assert.rejects(claude.query('b'), LimitError)
})

// A mistake is explained in Node's own names.

import assert from 'node:assert/strict'
import { RateLimitError, tool } from 'towline'
import { ECHO, executable, RESULT, start, test, touch, until } from './support.mjs'

const greet = tool({ name: 'greet', description: 'Greets', run: () => 'hello' })

test('a wrong option is shown the right form', async (t) => {
  const { claude } = start(t, [])
  const cases = [
    [{ maxTurns: 1.5 }, '`maxTurns`: expected a whole number, not 1.5'],
    [{ maxTurns: Number.NaN }, '`maxTurns`: expected a whole number, not NaN'],
    [{ model: () => '' }, '`model`: expected a string, not a function'],
    [
      { abortController: new AbortController() },
      "`abortController`: is not a known name. Give the controller's `signal`",
    ],
    [{ pathToClaudeCodeExecutable: 'claude' }, 'Use `executable`.'],
    [{ maxBudgetUsd: 1 }, 'Use `maxBudget`.'],
    [{ spawn: () => {} }, 'Did you mean `spawnClaudeCodeProcess`?'],
    [{ tools: [greet] }, 'Your own functions go in `functions`.'],
    [{ hooks: { Stop: [{ hooks: [() => {}] }] } }, 'Functions go in `hookCallbacks`.'],
    [{ systemPrompt: { type: 'preset' } }, 'use `appendSystemPrompt`'],
    [{ input: new URL('file:///log.txt') }, "`input`: expected text, not a file's URL"],
  ]
  for (const [options, message] of cases) {
    for (const attempt of [claude.query('Go', options), claude.parallel([{ prompt: 'Go', options }])]) {
      const error = await attempt.then(assert.fail, (error) => error)
      assert.equal(error.kind, 'Validation')
      assert.ok(error.message.includes(message), error.message)
    }
  }
})

test('a guard is told what to return', async (t) => {
  const { claude } = start(t, [touch('made'), RESULT], { permissionMode: 'default', canUseTool: () => true })
  await assert.rejects(claude.query('Go'), /must return `\{ behavior: 'allow' \}`.*, not true/)
})

test('an unknown key of a tool is refused', () => {
  const definition = { name: 'greet', description: 'Greets', run: () => '' }
  assert.throws(
    () => tool({ ...definition, inputSchema: {} }),
    /`inputSchema`: is not a known name. Use `input`/,
  )
  assert.throws(() => tool({ ...definition, needApproval: true }), /`needApproval`.*needsApproval/)
  assert.throws(() => tool('greet', 'Greets', {}, () => ''), /`sdkTool`/)
})

test('an error keeps its kind, message and details in JSON', async (t) => {
  const error = Object.assign(new RateLimitError('slow down', { cause: 'a secret' }), { status: 429 })
  const expected = { name: 'RateLimitError', kind: 'RateLimit', message: 'slow down', status: 429 }
  assert.deepEqual(JSON.parse(JSON.stringify({ error })), { error: expected })
  const [outcome] = await start(t, []).claude.parallel([''], { settle: true })
  assert.equal(JSON.parse(JSON.stringify(outcome)).error.kind, 'Validation')
})

test('standard error arrives by the line', async (t) => {
  const lines = []
  const commandPrefix = ['sh', '-c', 'echo starting >&2; exec "$@"', 'sh']
  const { claude } = start(t, [ECHO], { executable, commandPrefix, stderr: (line) => lines.push(line) })
  await claude.query('Go')
  await until(() => lines.includes('starting'))
})

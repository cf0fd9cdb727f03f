import assert from 'node:assert/strict'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { TowlineError } from 'towline'
import { root, start, test } from './support.mjs'

const directory = join(root, 'tests/scenarios')
const files = readdirSync(directory).filter((name) => name.endsWith('.json'))
assert.ok(files.length > 0)

const checks = {
  text: (want, { result }) => assert.equal(result.text, want),
  textContains: (want, { result }) => assert.ok(result.text.includes(want), result.text),
  streamed: (want, { events }) =>
    assert.equal(events.map((event) => (event.type === 'text' ? event.text : '')).join(''), want),
  events(want, { events }) {
    const types = events.map((event) => event.type)
    const missing = types.reduce((rest, type) => (type === rest[0] ? rest.slice(1) : rest), want)
    assert.deepEqual(missing, [], types.join())
  },
  interrupted: (want, { result }) => assert.equal(result.interrupted, want),
  inputTokens: (want, { result }) => assert.equal(result.usage.inputTokens, want),
  sameSessionAs: (index, { result }, earlier) =>
    assert.equal(result.sessionId, earlier[index].result.sessionId),
  otherSessionThan: (index, { result }, earlier) =>
    assert.notEqual(result.sessionId, earlier[index].result.sessionId),
  error: (kind, { error }) =>
    assert.ok(error instanceof TowlineError && error.name === `${kind}Error`, error),
  status: (want, { error }) => assert.equal(error.status, want),
  messageContains: (want, { error }) => assert.ok(error.message.includes(want), error.message),
}

async function take(target, step, events) {
  if (!step.stream) return target.query(step.prompt, step.options)
  const turn = target.stream(step.prompt, step.options)
  let interruptAt = step.interruptAt
  for await (const event of turn) {
    events.push(event)
    if (event.type === step.leaveAt) return undefined
    if (event.type === interruptAt) {
      interruptAt = undefined
      turn.interrupt()
    }
  }
  return turn.done()
}

for (const file of files) {
  test(`scenario ${file}`, async (t) => {
    const scenario = JSON.parse(readFileSync(join(directory, file), 'utf8'))
    const { claude, path } = start(t, scenario.script, scenario.options)
    for (const [name, text] of Object.entries(scenario.files ?? {})) writeFileSync(path(name), text)
    const sessions = {}
    const outcomes = []
    for (const step of scenario.steps) {
      const outcome = { events: [] }
      try {
        if (step.session) {
          const resume = outcomes[step.resume]?.result.sessionId
          sessions[step.session] ??= claude.session({ resume, ...step.sessionOptions })
        }
        outcome.result = await take(sessions[step.session] ?? claude, step, outcome.events)
      } catch (error) {
        if (!step.expect.error) throw error
        outcome.error = error
      }
      for (const [key, want] of Object.entries(step.expect)) checks[key](want, outcome, outcomes)
      outcomes.push(outcome)
    }
  })
}

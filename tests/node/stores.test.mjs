import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import * as towline from 'towline'
import { checkSessionStore } from 'towline/testing'
import { collect, lab, runProgram, start, test } from './support.mjs'

const RECALL = { text: '{history} > {prompt}', repeat: true }

function memory() {
  const values = new Map()
  return {
    create: (key, value) => !values.has(key) && Boolean(values.set(key, value)),
    read: async (key) => values.get(key),
    list: (prefix) => [...values.keys()].filter((key) => key.startsWith(prefix)),
    delete: (key) => values.delete(key),
  }
}

test('a conversation goes on in another home', async (t) => {
  const [here, there] = [lab(t, [RECALL]), lab(t, [RECALL])]
  const sessionStore = new towline.DirectoryStore(here.path('store'))
  const { sessionId } = await here.client({ sessionStore }).query('the word is kelp')
  assert.match((await there.client().query('which?', { resume: sessionId, sessionStore })).text, /kelp/)

  await towline.renameSession(sessionId, 'Weeds', { sessionStore })
  assert.equal((await towline.listSessions({ sessionStore }))[0].title, 'Weeds')
  const followed = towline.followSession(sessionId, { sessionStore, idleTimeoutMs: 1 })
  assert.equal((await collect(followed)).length, 4)

  const program = async ({ DirectoryStore, listSessions }) =>
    console.log((await listSessions({ sessionStore: new DirectoryStore('store') })).length)
  assert.deepEqual(await runProgram(here.model, program), { code: 0, stdout: '1\n', stderr: '' })
})

test("a store's exception is the cause", async (t) => {
  const cause = new Error('no room')
  const full = { ...memory(), create: () => Promise.reject(cause) }
  const { claude, model } = start(t, [{ text: 'Hello' }], { sessionStore: full })
  const error = await claude.query('hi').catch((thrown) => thrown)
  assert.ok(error instanceof towline.HistoryError)
  assert.deepEqual([error.code, error.partialText, error.cause], ['store_failed', 'Hello', cause])

  const [configDir, sessionStore] = [join(model.env.HOME, '.claude'), memory()]
  await assert.rejects(towline.importSession(error.sessionId, { configDir, sessionStore: full }), { cause })
  await towline.importSession(error.sessionId, { configDir, sessionStore })
  assert.equal(await towline.sessionExists(error.sessionId, { sessionStore }), true)
})

test('messages are imported', async () => {
  const sessionStore = memory()
  const messages = [{ role: 'user', content: [{ type: 'text', text: 'kelp' }] }]
  assert.equal((await towline.importMessages(messages, { sessionStore })).title, 'kelp')
  await assert.rejects(towline.importMessages([{ role: 'user' }], { sessionStore }), /content/)
})

test('stores are checked', async () => {
  await checkSessionStore(memory())
  await assert.rejects(checkSessionStore({ ...memory(), read: () => null }), /as soon as it is created/)
  await assert.rejects(towline.listSessions({ sessionStore: '/a/path' }), { field: 'sessionStore.create' })
})

test('more calls at once than the core has threads all get their answers', async (t) => {
  const sessionStore = new towline.DirectoryStore(lab(t).path('store'))
  const asked = Array.from({ length: 700 }, () => towline.sessionExists(randomUUID(), { sessionStore }))
  assert.deepEqual(new Set(await Promise.all(asked)), new Set([false]))
})

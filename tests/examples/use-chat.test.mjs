// The Python and Rust backends, each behind the real AI SDK's client.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { openPage } from '../node/ai-client.mjs'
import { call, lab, RESULT, root, SLOW, test, until } from '../node/support.mjs'
import { example, launch } from './support.mjs'

const script = [
  { when: 'Refund', afterTool: false, repeat: true, ...call('mcp__functions__refund', { order_id: 7 }) },
  SLOW,
  RESULT,
  { text: 'Hello.', repeat: true },
]

const BACKENDS = {
  FastAPI: [
    'API_KEYS={"key-a":"alice","key-b":"bob"}',
    `${process.env.VIRTUAL_ENV}/bin/python`,
    ...['-B', '-m', 'uvicorn', '--app-dir', example(''), '--port', '0', 'fastapi_chat:app'],
  ],
  axum: ['PORT=0', join(root, 'target/debug/examples/use_chat')],
}

const as = (key) => ({ headers: { authorization: `Bearer ${key}` } })

async function serve(t, model, command) {
  const server = launch(t, model, command)
  const address = () => `${server.stdout}${server.stderr}`.match(/http:\/\/127\.0\.0\.1:\d+(?=\s)/)?.[0]
  await until(address).catch(() => assert.fail(server.stderr))
  return { api: `${address()}/api/chat`, kill: server.kill }
}

for (const [name, command] of Object.entries(BACKENDS)) {
  test(`${name} keeps an approval across a crash, and stops a turn`, async (t) => {
    const { model } = lab(t, script)
    const first = await serve(t, model, command)
    await openPage(first.api, as('key-a')).chat.sendMessage({ text: 'Refund order 7' })
    await first.kill()

    const page = openPage((await serve(t, model, command)).api, as('key-a'))
    await page.chat.resumeStream()
    await page.answer(true)
    assert.match(page.text(), name === 'FastAPI' ? /^Refunded order 7 of alice\./ : /^Refunded order 7\./)

    void page.chat.sendMessage({ text: 'slowly' })
    await until(() => page.text() === 'one ')
    await page.chat.stop()
    await page.chat.sendMessage({ text: 'Hi' })
    assert.equal(page.text(), 'Hello.')
  })
}

test('FastAPI keeps its users apart', async (t) => {
  const { api } = await serve(t, lab(t, script).model, BACKENDS.FastAPI)
  await openPage(api, as('key-a')).chat.sendMessage({ text: 'Hi' })
  const texts = async (key) =>
    (await (await fetch(`${api}/chat`, as(key))).json()).map(({ parts }) => parts[0].text)
  assert.deepEqual([await texts('key-a'), await texts('key-b')], [['Hi', 'Hello.'], []])
  assert.equal((await fetch(`${api}/chat`, as('wrong'))).status, 401)
  const headers = { ...as('key-a').headers, 'content-type': 'application/json' }
  assert.equal((await fetch(api, { method: 'POST', headers, body: '{}' })).status, 400)
})

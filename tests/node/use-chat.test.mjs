// The UI message stream, read by the real AI SDK. Its client exists only in JavaScript, so the behaviour is tested here.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { Readable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { validateUIMessages } from 'ai-7'
import { openPage, SDKS } from './ai-client.mjs'
import { call, ECHO, lab, png, RESULT, SLOW, test, touch, until } from './support.mjs'

async function backend(t, script, options = {}) {
  const made = lab(t, script)
  const open = () => made.client({ permissionMode: 'default', ...options }).chat({ sessionKey: 'key' })
  const app = { ...made, chat: open() }
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined
    const answer = app.chat.toUIMessageStreamResponse(body)
    response.writeHead(200, Object.fromEntries(answer.headers))
    await pipeline(Readable.fromWeb(answer.body), response).catch(() => {})
  }).listen(0, '127.0.0.1')
  t.after(() => server.close().closeAllConnections())
  await once(server, 'listening')
  const api = `http://127.0.0.1:${server.address().port}/api/chat`
  return Object.assign(app, {
    page: (settings) => openPage(api, settings),
    async reload() {
      const page = openPage(api, {
        messages: await validateUIMessages({ messages: await app.chat.uiMessages() }),
      })
      return { ...page, resumed: page.chat.resumeStream() }
    },
    async restart() {
      await app.chat.close()
      app.chat = open()
    },
  })
}

const states = (page) => page.tools().map((part) => part.state)

for (const [version, sdk] of Object.entries(SDKS)) {
  test(`ai ${version} shows reasoning and text, and answers parallel calls one by one`, async (t) => {
    const tools = [...touch('allowed').tools, ...touch('denied').tools]
    const app = await backend(t, [
      { thinking: 'Two files.', text: 'Making them.', tools },
      { text: ' Done.' },
    ])
    const page = app.page({ sdk })
    await page.chat.sendMessage({ text: 'Go' })
    assert.equal(page.parts().find((part) => part.type === 'reasoning').text, 'Two files.')
    assert.deepEqual([page.asking().toolName, page.asking().input], ['Bash', { command: 'touch allowed' }])
    await page.answer(true)
    await page.answer(false, 'Not that one')

    assert.deepEqual(states(page), ['output-available', 'output-denied'])
    assert.deepEqual(['allowed', 'denied'].map(app.exists), [true, false])
    assert.equal(page.text(), 'Making them. Done.')
    assert.match(JSON.stringify(app.model.requests.at(-1)), /Not that one/)
    assert.equal(page.chat.messages.length, 2)
    assert.ok(page.chat.messages[1].metadata.sessionCost > 0)
  })
}

test("a subagent's approval and a question are answered like any approval", async (t) => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
  const questions = [{ question: 'Which?', header: 'Colour', multiSelect: false, options }]
  const app = await backend(t, [
    { when: 'Delegate', ...call('Agent', { description: 'Work', prompt: 'Toil', run_in_background: false }) },
    { when: 'Toil', ...touch('nested') },
    { when: 'Ask', ...call('AskUserQuestion', { questions }) },
    RESULT,
  ])
  const page = app.page()
  await page.chat.sendMessage({ text: 'Delegate' })
  assert.equal(page.asking().callProviderMetadata.towline.parentId, page.tools()[0].toolCallId)
  await page.answer(true)
  assert.deepEqual(states(page), ['output-available', 'output-available'])
  assert.ok(app.exists('nested'))

  await page.chat.sendMessage({ text: 'Ask' })
  await page.answer(true, 'Blue')
  assert.match(page.text(), /"Which\?"="Blue"/)
})

test('an approval survives a reload and a restart, and a new prompt says no to one', async (t) => {
  const app = await backend(t, [
    { text: 'First.', ...touch('kept') },
    { text: ' Made.' },
    touch('skipped'),
    ECHO,
  ])
  await app.page().chat.sendMessage({ text: 'One' })
  await app.restart()
  const page = await app.reload()
  await page.resumed
  await app.restart()
  await page.answer(true)
  assert.deepEqual(
    [page.text(), states(page), page.chat.messages.length],
    ['First. Made.', ['output-available'], 2],
  )

  await page.chat.sendMessage({ text: 'Two' })
  await page.chat.sendMessage({ text: 'Never mind' })
  assert.match(page.text(), /Never mind$/)
  assert.deepEqual(['kept', 'skipped'].map(app.exists), [true, false])
})

test('stop interrupts the turn once no page has come back, or at the next prompt', async (t) => {
  for (const reconnectTimeoutMs of [0, 600_000]) {
    const app = await backend(t, [SLOW, ECHO], { reconnectTimeoutMs })
    const page = app.page()
    void page.chat.sendMessage({ text: 'slowly' })
    await until(() => page.text() === 'one ')
    await page.chat.stop()
    if (reconnectTimeoutMs === 0) await until(async () => (await app.chat.timeline()).status === 'idle')
    await page.chat.sendMessage({ text: 'Next' })
    assert.match(page.text(), /Next$/)
    assert.ok((await app.chat.timeline()).items.some((item) => item.kind === 'interrupt'))
  }
})

test('a page that reloads gets the running turn from its start, and nothing twice', async (t) => {
  const wait = call('Bash', { command: 'until [ -e go ]; do sleep 0.1; done' })
  const script = [{ text: 'Earlier.' }, { text: 'Before.', ...wait }, { text: ' After.' }]
  const app = await backend(t, script, {
    permissionMode: 'dontAsk',
    allowedTools: ['Bash'],
    reconnectTimeoutMs: 600_000,
  })
  const first = app.page()
  await first.chat.sendMessage({ text: 'One' })
  void first.chat.sendMessage({ text: 'Two' })
  await until(() => states(first).includes('input-available'))
  await first.chat.stop()

  const page = await app.reload()
  await until(() => page.chat.status === 'streaming')
  writeFileSync(app.path('go'), '')
  await page.resumed
  await page.chat.resumeStream()
  assert.deepEqual([page.text(), states(page)], ['Before. After.', ['output-available']])
  assert.deepEqual(
    page.chat.messages.map((message) => message.role),
    ['user', 'assistant', 'user', 'assistant'],
  )
})

test('a failure is an error, a reply that starts again shows once, and an image reaches the model', async (t) => {
  const app = await backend(t, [
    { when: 'Break', status: 400, text: 'out of order', repeat: true },
    { text: 'One two three', wordDelayMs: 100, breakOff: { deltas: 2 } },
    { text: 'One two three' },
  ])
  const page = app.page()
  const files = [
    { type: 'file', mediaType: 'image/png', url: `data:image/png;base64,${png.toString('base64')}` },
  ]
  await page.chat.sendMessage({ text: 'Count', files })
  assert.equal(page.text(), 'One two three')
  assert.match(JSON.stringify(app.model.requests.at(-1)), /image\/png/)

  await page.chat.sendMessage({ text: 'Break' })
  assert.match(page.chat.error.message, /out of order/)
})

test('a body that is not from useChat is refused', async (t) => {
  const chat = lab(t).client().chat()
  const user = (...parts) => ({ messages: [{ role: 'user', parts }] })
  const remote = { type: 'file', mediaType: 'image/png', url: 'https://example.invalid/a.png' }
  for (const body of [
    {},
    { messages: [] },
    user(),
    user(remote),
    { messages: [{ role: 'system', parts: [] }] },
  ]) {
    assert.throws(() => chat.toUIMessageStreamResponse(body), { name: 'ValidationError', field: 'body' })
  }
})

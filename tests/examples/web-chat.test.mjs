import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { after, before } from 'node:test'
import { call, lab, root, test, touch } from '../node/support.mjs'
import { launch, node } from './support.mjs'

const { chromium } = createRequire(join(root, '.cache/playwright/'))('playwright-core')
const executablePath = process.env.CHROMIUM ?? assert.fail('set CHROMIUM, or use tests/examples/run')
let browser
before(async () => {
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
})
after(() => browser?.close())

/** With no script, it runs the example's own. */
async function open(t, script) {
  const { model, exists, path } = lab(t, script)
  const flags = ['--data', path('data'), ...(script ? [] : ['--scripted'])]
  async function serve(port) {
    const server = launch(t, model, [...node('web-chat/server.mjs'), ...flags, '--port', port])
    await server.shows(/\n/)
    return server
  }
  let server = await serve('0')
  const address = new URL(server.stdout.trim())
  const page = await browser.newPage({ viewport: { width: 960, height: 720 } })
  t.after(() => page.close())
  const errors = []
  page.on('pageerror', (error) => errors.push(error))
  t.after(() => assert.deepEqual(errors, []))
  page.setDefaultTimeout(60_000)
  await page.goto(address.href)
  const press = (name) => page.getByRole('button', { name, exact: true }).click()
  const sees = (text) => page.getByRole('main').getByText(text, { exact: true }).first().waitFor()
  async function send(text) {
    await page.getByLabel('Message').fill(text)
    await page.keyboard.press('Enter')
  }
  async function crash() {
    await server.kill()
    await sees('Not connected')
    server = await serve(address.port)
  }
  await sees('Ready')
  return { model, exists, path, address, page, press, sees, send, crash }
}

test('the scripted demo shows a subagent and a diff, and its approval survives a reload and a crash', async (t) => {
  const { page, path, press, sees, crash } = await open(t)
  const cart = () => readFileSync(path('data/shop/cart.js'), 'utf8')
  await press('Fix the failing test')
  await sees('Waiting for you')
  await page.reload()
  assert.match(await page.locator('.request .added').first().innerText(), /item\.quantity/)
  await crash()
  await sees('Waiting for you')
  assert.doesNotMatch(cart(), /quantity/)
  await press('Allow')
  await page.locator('.reply strong', { hasText: 'two faults' }).waitFor()
  await sees('Ready')
  assert.match(cart(), /quantity/)
  assert.deepEqual(await page.locator('.tool .tool .name').allInnerTexts(), ['Read cart.test.js'])
  assert.equal(await page.locator('.reply li').count(), 2)
  assert.equal(await page.locator('.tool .diff .removed').count(), 2)
  assert.match(await page.locator('#usage').innerText(), /tokens · \$0\.\d+/)
})

test('questions and plans are answered, each in a conversation of its own', async (t) => {
  const { page, press, sees } = await open(t)
  await press('Ask me about rounding')
  await page.getByLabel('The total').check()
  await press('Answer')
  await page.locator('.reply', { hasText: '"The total"' }).waitFor()

  await press('New chat')
  await press('Plan a feature for coupons')
  await page.getByRole('heading', { name: 'Add coupons' }).waitFor()
  await press('Approve')
  await page.locator('.reply', { hasText: 'approved' }).waitFor()

  await page.getByRole('link', { name: 'Ask me about rounding' }).click()
  await page.locator('.reply', { hasText: '"The total"' }).waitFor()
  await sees('Ready')
  assert.deepEqual(await page.locator('.prompt').allInnerTexts(), ['Ask me about rounding'])
})

test('a reply streams until Stop, a call can be denied or stopped, and a failure shows', async (t) => {
  const { exists, page, press, sees, send } = await open(t, [
    { text: '*Early* late', wordDelayMs: 600_000 },
    { when: 'Break', status: 400, text: 'out of order', repeat: true },
    touch('denied'),
    { text: 'Not made.' },
    touch('stopped'),
  ])
  await send('Hello')
  await page.locator('.reply em', { hasText: 'Early' }).waitFor()
  await press('Stop')
  await page.locator('.notice.interrupt').waitFor()
  await send('One')
  await press('Deny')
  await sees('Not made.')
  await send('Two')
  await sees('Waiting for you')
  await press('Stop')
  await sees('stopped')
  await send('Break')
  await page.locator('.notice.error', { hasText: 'out of order' }).waitFor()
  assert.deepEqual(await page.locator('.state').allInnerTexts(), ['denied', 'stopped'])
  assert.deepEqual(['denied', 'stopped'].map(exists), [false, false])
})

test('markup in a prompt, a reply or a tool call stays text', async (t) => {
  const markup = '<img src=/missing><b>bold</b>'
  const links = '[run](javascript:alert(1)) ![picture](https://example.invalid/a.png)'
  const echo = call('Bash', { command: `echo '${markup}' | tee file` })
  const { page, press, sees, send } = await open(t, [
    { text: `{prompt} ${links}`, ...echo },
    { text: 'Done.' },
  ])
  await send(markup)
  assert.ok((await page.locator('.request pre').innerText()).includes(markup))
  await press('Allow')
  await sees('Done.')
  for (const part of ['.prompt', '.reply', '.tool > pre:last-child']) {
    assert.ok((await page.locator(part).first().textContent()).includes(markup), part)
  }
  assert.equal(await page.locator('img, b').count(), 0)
  assert.deepEqual(await page.locator('.reply a').allInnerTexts(), ['picture'])
})

test('without the token, another page can neither read the chat nor act in it', async (t) => {
  const { model, address, page, sees, send } = await open(t, [{ text: '{prompt}!', repeat: true }])
  assert.equal(address.hostname, '127.0.0.1')
  const token = new URLSearchParams(address.hash.slice(1)).get('token')
  const chat = `${address.origin}/conversations/${page.url().split('chat=')[1]}`
  const body = JSON.stringify({ type: 'send', text: 'Intruder' })
  for (const query of ['', '?token=', `?token=${'0'.repeat(token.length)}`]) {
    for (const request of [{}, { method: 'POST', body }]) {
      assert.equal((await fetch(`${chat}${query}`, request)).status, 403)
    }
  }
  assert.equal((await fetch(`${chat}?token=${token}`, { method: 'POST', body: '{' })).status, 400)

  const site = createServer((_, response) => response.end('Another site')).listen(0, '127.0.0.1')
  t.after(() => site.close().closeAllConnections())
  await once(site, 'listening')
  const other = await browser.newPage()
  t.after(() => other.close())
  other.setDefaultTimeout(60_000)
  await other.goto(`http://127.0.0.1:${site.address().port}/`)
  const answered = other.waitForResponse(chat)
  const post = ([url, body]) => fetch(url, { method: 'POST', mode: 'no-cors', body }).catch(() => {})
  await other.evaluate(post, [chat, body])
  assert.equal((await answered).status(), 403)

  await send('Owner')
  await sees('Owner!')
  assert.deepEqual(await page.locator('.prompt').allInnerTexts(), ['Owner'])
  assert.deepEqual(
    model.requests.map(({ prompt }) => prompt),
    ['Owner'],
  )
})

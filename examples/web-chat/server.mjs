// Claude Code in a browser, for one person. It prints the address to open.
//
//   node examples/web-chat/server.mjs [--scripted] [--port 8787] [--data ~/.towline-web-chat]

import { createHash, randomUUID, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, extname, join, resolve } from 'node:path'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { isValidSessionId } from 'towline'
import { Conversations } from './conversations.mjs'

/** @typedef {import('node:http').IncomingMessage} Request */
/** @typedef {import('node:http').ServerResponse} Response */

const { values: flags } = parseArgs({
  options: { scripted: { type: 'boolean' }, port: { type: 'string' }, data: { type: 'string' } },
})
const data = resolve(flags.data ?? join(homedir(), '.towline-web-chat'))
mkdirSync(data, { recursive: true, mode: 0o700 })

const demo = flags.scripted ? (await import('./scripted.mjs')).startDemo(data) : undefined
const conversations = new Conversations({ cwd: process.cwd(), ...demo?.options }, demo?.resetProject)

// Whoever can post here can approve a command. Any web page or local user can reach a loopback port, but only
// the printed address has the token. It is kept, so that an open page goes on after a restart.
const tokenFile = join(data, 'token')
if (!existsSync(tokenFile)) writeFileSync(tokenFile, randomUUID(), { mode: 0o600 })
const token = readFileSync(tokenFile)

const pageFolder = fileURLToPath(new URL('page', import.meta.url))
const locate = createRequire(import.meta.url).resolve
const FILES = new Map([
  ['/', join(pageFolder, 'index.html')],
  ['/marked.js', locate('marked')],
  ['/timeline.mjs', join(dirname(locate('towline/timeline')), 'timeline.mjs')],
])
for (const name of readdirSync(pageFolder)) FILES.set(`/${name}`, join(pageFolder, name))
const TYPES = new Map([
  ['.html', 'text/html'],
  ['.css', 'text/css'],
])

// The page may load nothing from elsewhere, and run no inline script but its import map.
const importMap = readFileSync(join(pageFolder, 'index.html'), 'utf8').match(/"importmap">([^<]*)/)?.[1] ?? ''
const importMapHash = createHash('sha256').update(importMap).digest('base64')
const POLICY = `default-src 'self'; script-src 'self' 'sha256-${importMapHash}'; frame-ancestors 'none'`

/** @param {Request} request @param {Response} response */
async function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://127.0.0.1')
  const file = FILES.get(pathname)
  if (file) return sendFile(response, file)
  if (pathname === '/favicon.ico') return response.writeHead(204).end()

  const given = Buffer.from(searchParams.get('token') ?? '')
  if (given.length !== token.length || !timingSafeEqual(given, token)) return response.writeHead(403).end()

  if (pathname === '/conversations') {
    const overview = { conversations: await conversations.list(), suggestions: demo?.suggestions ?? [] }
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(overview))
  }
  const id = pathname.replace('/conversations/', '')
  if (!isValidSessionId(id)) return response.writeHead(404).end()
  if (request.method !== 'POST') return conversations.use(id, (chat) => sendChanges(response, chat))
  const action = await json(request)
  await conversations.use(id, async (chat) => act(chat, action))
  response.writeHead(204).end()
}

/** @param {Response} response @param {string} file */
function sendFile(response, file) {
  const type = TYPES.get(extname(file)) ?? 'text/javascript'
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'content-security-policy': POLICY })
  response.end(readFileSync(file))
}

/**
 * Streams the whole timeline and then its changes, until the page goes.
 * @param {Response} response @param {import('towline').ChatHandle} chat
 */
async function sendChanges(response, chat) {
  const changes = chat.watch()
  const pageGone = new AbortController()
  response.on('close', () => {
    pageGone.abort()
    changes.return?.()
  })
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write('retry: 1000\n\n')
  for await (const change of changes) {
    // While a slow page catches up, Towline merges the changes that it has not had.
    if (!response.write(`data: ${JSON.stringify(change)}\n\n`)) await once(response, 'drain', pageGone)
  }
  response.end()
}

/** @param {import('towline').ChatHandle} chat @param {any} action What the page has posted. */
function act(chat, { type, text, requestId, decision }) {
  if (type === 'send' && typeof text === 'string') {
    // The page shows a failure, from the timeline.
    chat.send(text).catch(() => {})
  } else if (type === 'answer') {
    chat.answer(requestId, decision)
  } else if (type === 'stop') {
    chat.interrupt()
  } else {
    throw new Error('There is no such action.')
  }
}

const server = createServer((request, response) => {
  serve(request, response).catch((error) => {
    if (response.headersSent) response.end()
    else response.writeHead(400, { 'content-type': 'text/plain' }).end(error.message)
  })
})
server.listen(Number(flags.port ?? 8787), '127.0.0.1', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  console.log(`http://127.0.0.1:${port}/#token=${token}`)
})

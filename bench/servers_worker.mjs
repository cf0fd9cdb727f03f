// One kind of a server's calls through one library. It prints each call's time and answer.
// A call is a generator of steps: null for a piece of text, and at last the answer with its conversation's id.

import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const CALLS = 5
// Towline starts spares from the second call on, and a conversation must exist before it is resumed.
const UNTIMED = { resume: 4 }
const PAUSE_MS = 500
// Towline's own default, so that neither library is swamped.
const MOST_PROCESSES = 32
const MODELS = ['claude-haiku-4-5', 'claude-sonnet-4-5']

const schema = (call) => ({ type: 'object', properties: { n: { type: 'integer', maximum: call + 1 } } })
const folder = (user) => resolve(`user-${user}`)

async function towline() {
  const { Claude, sdkTool } = await import('towline')
  const claude = new Claude()
  const last = (result) => ({ answer: result.structured ?? result.text, sessionId: result.sessionId })
  return {
    varied: (call) => ({
      schema: schema(call),
      functions: [lookup(sdkTool, call)],
    }),
    keyed: (call) => ({ sessionKey: `user ${call}` }),
    async *ask(prompt, options, streams) {
      if (!streams) return yield last(await claude.query(prompt, options))
      for await (const event of claude.stream(prompt, options)) {
        if (event.type === 'text') yield null
        if (event.type === 'result') yield last(event)
      }
    },
    async *chat(prompt) {
      const chat = claude.chat()
      chat.send(prompt)
      for await (const event of chat) {
        if (event.type === 'text') yield null
        if (event.type === 'result') {
          yield last(event)
          break
        }
      }
      await chat.close()
    },
  }
}

async function official() {
  const { createSdkMcpServer, query, tool } = await import('@anthropic-ai/claude-agent-sdk')
  const waiting = []
  let running = 0
  async function* ask(prompt, given, streams) {
    if (running++ >= MOST_PROCESSES) await new Promise((admit) => waiting.push(admit))
    const options = { pathToClaudeCodeExecutable: process.env.CLAUDE_CLI, includePartialMessages: streams }
    for await (const message of query({ prompt, options: { ...options, ...given } })) {
      if (message.type === 'stream_event' && message.event.type === 'content_block_delta') yield null
      if (message.type === 'result') {
        yield { answer: message.structured_output ?? message.result, sessionId: message.session_id }
      }
    }
    running -= 1
    waiting.shift()?.()
  }
  async function* messages(content) {
    yield { type: 'user', message: { role: 'user', content }, parent_tool_use_id: null }
  }
  return {
    varied: (call) => ({
      outputFormat: { type: 'json_schema', schema: schema(call) },
      mcpServers: { functions: createSdkMcpServer({ name: 'functions', tools: [lookup(tool, call)] }) },
    }),
    keyed: () => ({ sessionId: randomUUID() }),
    ask,
    chat: (prompt) => ask(messages(prompt), {}, true),
  }
}

function lookup(makeTool, call) {
  return makeTool('lookup', 'Looks up the user.', {}, async () => ({
    content: [{ type: 'text', text: `${call}` }],
  }))
}

/** The time ends at the first step, so the CLI's exit is not part of it. */
async function timed(steps, started = performance.now()) {
  let ms
  let last
  for await (const step of steps) {
    ms ??= performance.now() - started
    last = step
  }
  return { ms, ...last }
}

async function oneByOne(library, work) {
  const untimed = UNTIMED[work] ?? 2
  const runs = []
  for (let call = 0; call < untimed + CALLS; call++) {
    let options = {}
    if (work === 'resume' && call >= 2) options = { resume: runs[call % 2].sessionId }
    if (work === 'cwd') options = { cwd: folder(call) }
    if (work === 'prompt') options = { systemPrompt: `You serve user ${call}.` }
    if (work === 'varied') options = { model: MODELS[call % 2], ...library.varied(call) }
    if (work === 'key') options = library.keyed(call)
    const prompt = work === 'varied' ? 'typed' : `prompt ${call}`
    runs.push(await timed(work === 'chat' ? library.chat(prompt) : library.ask(prompt, options, false)))
    await sleep(PAUSE_MS)
  }
  return runs.slice(untimed)
}

async function bursts(library) {
  const runs = []
  for (let burst = 0; burst < 3; burst++) {
    await sleep(burst ? 3000 : 0)
    const calls = Array.from({ length: 8 }, (_, call) => timed(library.ask(`prompt ${call}`, {}, false)))
    runs.push(...(await Promise.all(calls)))
  }
  return runs.slice(8)
}

function mixed(library, arrivals) {
  const latest = new Map()
  async function serve(delay, user, previous) {
    await sleep(delay * 1000)
    const arrived = performance.now()
    const options = { cwd: folder(user), resume: (await previous)?.sessionId }
    return timed(library.ask(`user ${user}`, options, true), arrived)
  }
  const turns = arrivals.map(([delay, user]) => {
    latest.set(user, serve(delay, user, latest.get(user)))
    return latest.get(user)
  })
  return Promise.all(turns)
}

const [name, work, arrivals] = process.argv.slice(2)
const library = await { towline, official }[name]()
const started = performance.now()
const special = { mixed: () => mixed(library, JSON.parse(arrivals)), burst: () => bursts(library) }
const runs = await (special[work]?.() ?? oneByOne(library, work))
const seconds = (performance.now() - started) / 1000
console.log(
  JSON.stringify({ times: runs.map((run) => run.ms), answers: runs.map((run) => run.answer), seconds }),
)
process.exit(0)

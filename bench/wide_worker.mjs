// One piece of the wide group's work through one Node library. It reports on standard error.

import { openSync, readFileSync, readSync } from 'node:fs'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'

const [library, work, size] = process.argv.slice(2)
const prompt = (count) => `${work.toUpperCase()} ${count}${work === 'results' ? ' 50000' : ''}`
const allow = async () => ({ behavior: 'allow' })

async function inTurn(count, step) {
  let total = 0
  for (let index = 0; index < count; index++) total += await step(index)
  return total
}

async function towline() {
  const { Claude, TerminalHarness, getSessionMessages, listSessions, tool } = await import('towline')
  const input = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] }
  const double = tool({ name: 'double', description: 'Doubles a number.', input, run: ({ n }) => String(2 * n) })
  const claude = new Claude({ maxProcesses: 100, ...{ asks: { canUseTool: allow }, calls: { functions: [double] } }[work] })
  const session = work === 'terminal' ? new TerminalHarness().createSession({ trustWorkspace: true }) : claude.session()
  const kept = []
  async function stream(count) {
    let length = 0
    for await (const event of session.stream(prompt(count))) {
      if (event.type === 'text' || event.type === 'tool_result') length += event.text.length
    }
    return length
  }
  const query = async (count) => (await session.query(prompt(count))).text
  return {
    deltas: stream,
    results: stream,
    asks: query,
    calls: query,
    controls: (count) => inTurn(count, async () => (await session.mcpServerStatus()).length === 0),
    agentproc: () => claude.agentproc(),
    async history(limit) {
      const listed = await listSessions({ limit })
      return inTurn(limit, async (at) => (await getSessionMessages(listed[at].sessionId, { view: 'context' })).length)
    },
    async sessions(count) {
      const turns = []
      // One in each turn of the loop, as requests reach a server.
      for (; kept.length < count; await nextTurn()) {
        kept.push(claude.session())
        turns.push(kept.at(-1).query('hi'))
      }
      return (await Promise.all(turns)).filter(({ text }) => text === 're: hi').length
    },
    terminal: (count) => inTurn(count, async (n) => (await session.query(`prompt ${n}`)).text === `re: prompt ${n}`),
  }[work]
}

async function official() {
  const [sdk, { z }] = [await import('@anthropic-ai/claude-agent-sdk'), await import('zod')]
  const double = sdk.tool('double', 'Doubles a number.', { n: z.number().int() }, async ({ n }) => ({
    content: [{ type: 'text', text: String(2 * n) }],
  }))
  const mcpServers = { functions: sdk.createSdkMcpServer({ name: 'functions', tools: [double] }) }
  const options = { pathToClaudeCodeExecutable: process.env.CLAUDE_CLI, canUseTool: allow, mcpServers }
  const { readable, writable } = new TransformStream()
  const [messages, writer] = [sdk.query({ prompt: readable, options }), writable.getWriter()]
  return async (count) => {
    if (work === 'controls') return inTurn(count, async () => (await messages.mcpServerStatus()).length === 0)
    writer.write({ type: 'user', message: { role: 'user', content: prompt(count) }, parent_tool_use_id: null })
    for (;;) {
      const { value } = await messages.next()
      if (value.type === 'result') return value.result
    }
  }
}

/** Notes the longest that a timer was late, less the time that this thread stood in line for a core. */
function watchLoop(report) {
  const [queue, buffer] = [openSync('/proc/thread-self/schedstat'), Buffer.alloc(100)]
  const clock = () => performance.now() - buffer.latin1Slice(0, readSync(queue, buffer, 0, 100, 0)).split(' ')[1] / 1e6
  let before = clock()
  function tick() {
    const now = clock()
    report.stall_ms = Math.max(report.stall_ms ?? 0, now - before - 2)
    before = now
  }
  const timer = setInterval(tick, 2)
  return () => {
    tick()
    clearInterval(timer)
  }
}

function cpuMs() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

const run = await { towline, official }[library]()
// The process's start is timed elsewhere.
if (work !== 'agentproc' && work !== 'sessions') await run(1)
const report = {}
const [stopWatching, started, cpu] = [watchLoop(report), performance.now(), cpuMs()]
report.answer = await run(Number(size))
Object.assign(report, { ms: performance.now() - started, cpu_ms: cpuMs() - cpu })
stopWatching()
if (work === 'sessions') {
  const before = await sleep(2000).then(cpuMs)
  report.idle_cpu_ms = (await sleep(3000).then(cpuMs)) - before
}
report.megabytes = readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\s*(\d+)/)[1] / 1024
console.error(JSON.stringify(report))
process.exit(0)

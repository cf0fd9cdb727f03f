// Does one piece of history work with one Node library, and prints what it cost. `history` runs it.

const [name, work, ...sessionIds] = process.argv.slice(2)
const library = await import(name)
const view = 'getUsage' in library ? { view: 'context' } : {}
let seconds = 0
let cpuSeconds = 0

async function timed(start) {
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()]
  const result = await start()
  const { user, system } = process.cpuUsage(cpuBefore)
  seconds += (performance.now() - began) / 1e3
  cpuSeconds += (user + system) / 1e6
  return result
}

let answer = []
if (work === 'usage') {
  const { total } = await timed(() => library.getUsage())
  answer = [total.inputTokens, total.outputTokens, total.cacheCreationInputTokens, total.cacheReadInputTokens]
} else if (work === 'read') {
  for (const id of sessionIds) {
    const messages = await timed(() => library.getSessionMessages(id, view))
    answer.push(messages.map((message) => message.uuid).join(' '))
  }
} else {
  const sessions = await timed(() => library.listSessions(work === 'newest' ? { limit: 20 } : {}))
  answer = sessions.map((session) => session.sessionId)
}

// What the parent is told of the peak would start from its own.
const status = process.getBuiltinModule('node:fs').readFileSync('/proc/self/status', 'utf8')
const megabytes = status.match(/VmHWM:\s*(\d+)/)[1] / 1024
console.log(JSON.stringify({ ms: seconds * 1000, cpu_ms: cpuSeconds * 1000, megabytes, answer }))

// Reads one conversation in one way, and prints what it cost. `timeline` runs it.

import { readFileSync } from 'node:fs'
import { Claude, getSessionMessages, getTimeline } from 'towline'
import { TimelineView } from 'towline/timeline'

const [reading, ...given] = process.argv.slice(2)

/** Only the second prompt is timed. The answer is the length of its text and of its tools' output. */
async function live(earlier, prompt) {
  const chat = new Claude({ noSessionPersistence: true }).chat()
  if (reading === 'events') {
    await chat.send(earlier)
    return async () => {
      let length = 0
      for await (const event of chat.send(prompt)) {
        if (event.type === 'text' || event.type === 'tool_result') length += event.text.length
      }
      return length
    }
  }
  await chat.timeline()
  await chat.send(earlier)
  const changes = chat.watch()
  const view = new TimelineView()
  const known = view.apply((await changes.next()).value).items.length
  return async () => {
    chat.send(prompt)
    for await (const change of changes) {
      view.apply(change)
      if (change.status === 'idle') break
    }
    const added = view.timeline.items.slice(known).filter((item) => item.type !== 'user')
    return added.reduce((length, item) => length + (item.text ?? item.output).length, 0)
  }
}

function stored(sessionId) {
  if (reading === 'messages') return async () => (await getSessionMessages(sessionId)).length >= 50
  const limit = reading === 'page' ? 50 : undefined
  return async () => (await getTimeline(sessionId, { limit })).items.length >= 50
}

const work = reading === 'watch' || reading === 'events' ? await live(...given) : stored(...given)
const began = performance.now()
const cpuBefore = process.cpuUsage()
const answer = await work()
const { user, system } = process.cpuUsage(cpuBefore)
const ms = performance.now() - began
const megabytes = readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\s*(\d+)/)[1] / 1024
console.log(JSON.stringify({ ms, cpu_ms: (user + system) / 1000, megabytes, answer }))

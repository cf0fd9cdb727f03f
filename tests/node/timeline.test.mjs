import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { AbortError, getTimeline } from 'towline'
import { TimelineView } from 'towline/timeline'
import { call, root, start, test } from './support.mjs'

const text = (id, words = '') => ({ type: 'text', id, text: words })
const tool = (id, status = 'running') => ({ type: 'tool', id, status, children: [] })

/** @param {any[]} changes */
function viewOf(changes) {
  const view = new TimelineView()
  for (const change of changes) view.apply(change)
  return view
}

test('a view that follows the changes equals the timeline', async (t) => {
  const { claude, model } = start(t, [
    { text: 'lost words', breakOff: { deltas: 1, error: 'overloaded_error' }, wordDelayMs: 50 },
    call('Agent', { description: 'Help', prompt: 'Run', run_in_background: false }),
    call('Bash', { command: 'echo hi' }),
    { text: `All is ${'very'.repeat(200)} done.`, repeat: true, wordDelayMs: 20 },
  ])
  const chat = claude.chat()
  const view = new TimelineView()
  for await (const change of chat.watch()) {
    const { status, items } = view.apply(JSON.parse(JSON.stringify(change)))
    if (change.type === 'snapshot') chat.send('go')
    else if (status === 'idle' && items.length > 0) break
  }
  const timeline = await chat.timeline()
  assert.deepEqual(view.timeline, timeline)
  assert.deepEqual(
    timeline.items.map((item) => item.type),
    ['user', 'tool', 'text'],
  )

  await chat.close()
  const { configDir } = model
  const id = timeline.sessionId ?? ''
  const last = await getTimeline(id, { configDir, limit: 1 })
  const paged = viewOf([{ type: 'snapshot', timeline: last }])
  paged.prepend(await getTimeline(id, { configDir, before: last.items[0]?.id }))
  assert.deepEqual(paged.timeline, await getTimeline(id, { configDir }))
})

test('a signal ends a watch, and so does leaving its loop', async (t) => {
  const session = start(t).claude.session()
  const controller = new AbortController()
  const watch = session.watch({ signal: controller.signal })
  await watch.next()
  controller.abort()
  await assert.rejects(watch.next(), AbortError)

  const left = session.watch()
  await left.next()
  await left.return?.()
  await session.query('go')
  assert.equal((await left.next()).done, true)
})

test('a view renews only what has changed, and ignores what it does not hold', () => {
  const view = viewOf([
    { type: 'add', item: text('first') },
    { type: 'add', item: tool('agent') },
    { type: 'add', item: text('gone'), parentId: 'agent' },
    { type: 'add', item: text('child', 'a'), parentId: 'agent' },
    { type: 'add', item: text('orphan'), parentId: 'unknown' },
    { type: 'remove', id: 'gone' },
    { type: 'append', id: 'unknown', text: 'x' },
  ])
  const [first, agent] = view.timeline.items
  view.apply({ type: 'append', id: 'child', text: 'b' })
  assert.equal(view.timeline.items[0], first)
  assert.notEqual(view.timeline.items[1], agent)
  view.apply(/** @type {any} */ ({ type: 'update', item: tool('agent', 'done') }))
  assert.deepEqual(view.timeline.items, [
    first,
    { ...tool('agent', 'done'), children: [text('child', 'ab')] },
  ])
})

test("the browser's module needs no other", async () => {
  const source = readFileSync(join(root, 'bindings-node/dist/timeline.mjs'), 'utf8')
  const module = await import(`data:text/javascript,${encodeURIComponent(source)}`)
  assert.equal(new module.TimelineView().timeline.status, 'idle')
  assert.doesNotMatch(source, /\b(import|require|process)\b/)
})

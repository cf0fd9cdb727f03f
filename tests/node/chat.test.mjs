import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { finished } from 'node:stream/promises'
import { AbortError, ApiError, tool, ValidationError } from 'towline'
import { call, collect, ECHO, first, paintServer, RESULT, SLOW, start, test, touch } from './support.mjs'

const texts = (events) => events.flatMap((event) => (event.type === 'text' ? [event.text] : [])).join('')

test('leaving the loop loses nothing, and subscribers start from now', async (t) => {
  const chat = start(t).claude.chat()
  await chat.send('a b c')
  const head = await first(chat, 'text')
  const later = collect(chat.subscribe())
  const heard = []
  chat.on('text', (event) => heard.push(event))
  const brief = chat.subscribe()
  chat.send('d')
  await first(brief, 'init')
  await chat.send('e')
  await chat.close()
  assert.equal(head.text + texts(await collect(chat)), 'a b cde')
  assert.equal(texts(await later), 'de')
  assert.equal(texts(heard), 'de')
})

test('a reader that is closed while it waits takes no event', async (t) => {
  const chat = start(t).claude.chat()
  const reader = chat[Symbol.asyncIterator]()
  const pending = reader.next()
  await reader.return()
  const all = collect(chat.subscribe())
  await chat.send('hi')
  await chat[Symbol.asyncDispose]()
  assert.equal((await pending).done, true)
  assert.deepEqual(await collect(chat), await all)
})

test('a sent message has its id and its own events', async (t) => {
  const chat = start(t).claude.chat()
  const earlier = chat.send('one two')
  const later = chat.send('three')
  assert.equal(texts(await collect(later)), 'three')
  assert.equal((await later).turnId, later.turnId)
  assert.notEqual(earlier.turnId, later.turnId)
  assert.equal(texts(await collect(earlier)), 'one two')
})

test('a second loop at once is refused, and the first keeps every event', async (t) => {
  const chat = start(t).claude.chat()
  const reading = collect(chat)
  await assert.rejects(collect(chat), /subscribe/)
  await chat.send('a b c')
  await chat.close()
  assert.equal(texts(await reading), 'a b c')
})

test('a loop that was left does not hold up a long reply', async (t) => {
  const long = `${'x'.repeat(5000)} `.repeat(1000)
  const chat = start(t, [{ text: 'short' }, { text: long }]).claude.chat()
  chat.send('begin')
  await first(chat, 'result')
  assert.equal((await chat.send('go on', { timeoutMs: 60_000 })).text, long)
})

test('a listener that throws or rejects fails its turn, and the chat goes on', async (t) => {
  const chat = start(t, [SLOW, ECHO]).claude.chat()
  const bug = new Error('a bug in the listener')
  const throwing = () => {
    throw bug
  }
  for (const listener of [throwing, () => Promise.reject(bug)]) {
    chat.on('text', listener)
    await assert.rejects(chat.send('slowly'), (error) => error === bug)
    chat.off('text', listener)
  }
  assert.match((await chat.send('next')).text, /next$/)
})

test('a tool that needs approval waits for an answer that can take effect', async (t) => {
  let refunds = 0
  const refund = tool({ name: 'refund', description: 'Refund', needsApproval: true, run: () => ++refunds })
  const script = [RESULT, { ...call('mcp__functions__refund'), repeat: true }]
  const { claude } = start(t, script, { functions: [refund], permissionMode: 'default' })
  assert.equal((await claude.query('refund')).permissionDenials.length, 1)
  const chat = claude.chat()
  const turn = chat.send('refund')
  const request = await first(chat, 'approval')
  assert.throws(() => request.allow({ permissionMode: 'bypassPermissions' }), ValidationError)
  assert.equal(refunds, 0)
  request.allow()
  assert.equal((await turn).text, '1')
})

test('approvals are allowed and denied later', async (t) => {
  const { claude, exists } = start(t, [touch('a'), touch('b'), RESULT])
  const chat = claude.chat({ permissionMode: 'default' })
  const turn = chat.send('go')
  const one = await first(chat, 'approval')
  assert.equal(structuredClone(one).toolInput.command, 'touch a')
  assert.throws(() => one.allow({ grant: 'forever' }), ValidationError)
  assert.deepEqual([one.allow(), one.deny()], [true, false])
  assert.equal((await first(chat, 'approval')).deny('not that one'), true)
  assert.match((await turn).text, /not that one/)
  assert.deepEqual([exists('a'), exists('b')], [true, false])
})

test('a question is answered', async (t) => {
  const options = ['Tea', 'Milk'].map((label) => ({ label, description: label }))
  const questions = [{ question: 'What to drink?', header: 'Drink', options, multiSelect: true }]
  const chat = start(t, [call('AskUserQuestion', { questions }), RESULT]).claude.chat()
  chat.on('question', (event) => event.answer({ [event.questions[0].question]: ['Tea', 'Milk'] }))
  assert.match((await chat.send('go')).text, /Tea, Milk/)
})

test('a plan is approved into another mode', async (t) => {
  const write = call('Write', { file_path: 'a.txt', content: 'a' })
  const { claude, exists } = start(t, [call('ExitPlanMode'), write, RESULT])
  const chat = claude.chat({ permissionMode: 'plan' })
  const turn = chat.send('go')
  assert.equal((await first(chat, 'plan')).allow({ permissionMode: 'acceptEdits' }), true)
  await turn
  assert.ok(exists('a.txt'))
})

test('an elicitation is filled in', async (t) => {
  const { claude } = start(t, [call('mcp__paint__colour'), RESULT])
  const mcpServers = { paint: { ...paintServer, alwaysLoad: true } }
  const chat = claude.chat({ mcpServers, allowedTools: ['mcp__paint__colour'] })
  chat.on('elicitation', (event) => event.answer({ colour: `${event.serverName} teal` }))
  assert.match((await chat.send('go')).text, /paint teal/)
})

test('interrupt and delivery cut a turn short', async (t) => {
  const chat = start(t, [SLOW, ECHO]).claude.chat()
  const one = chat.send('slowly')
  await first(chat, 'text')
  chat.interrupt()
  assert.equal((await one).interrupted, true)
  const two = chat.send('slowly')
  await first(chat, 'text')
  assert.match((await chat.send('this first', { delivery: 'now' })).text, /this first/)
  assert.deepEqual([(await two).interrupted, (await two).sessionId], [true, chat.sessionId])
})

test('a failed message is an event, and the chat goes on', async (t) => {
  const chat = start(t, [{ when: 'bad', status: 401, repeat: true }, ECHO]).claude.chat()
  await assert.rejects(chat.send('bad'), ApiError)
  assert.equal((await first(chat, 'error')).error.status, 401)
  assert.equal(chat.sessionId.length, 36)
})

test('a Duplex takes prompts and gives text or events', async (t) => {
  const { claude } = start(t)
  assert.equal(await text(Readable.from(['one ü', 'two']).pipe(claude.chat().toDuplex())), 'one ütwo')
  const events = await collect(claude.chat().toDuplex({ events: true }).end('three'))
  assert.equal(events.find((event) => event.type === 'result').text, 'three')
})

test('a Duplex of events goes on after a failed turn', async (t) => {
  const { claude } = start(t, [{ when: 'bad', status: 400, repeat: true }, ECHO])
  const events = await collect(Readable.from(['bad', 'good']).pipe(claude.chat().toDuplex({ events: true })))
  const ends = events.filter(({ type }) => type === 'error' || type === 'result')
  assert.deepEqual(
    ends.map((end) => end.error?.status ?? end.text),
    [400, 'good'],
  )
})

test('a Duplex of events fails at a write that no event reports', async (t) => {
  const chat = start(t).claude.chat()
  const stream = chat.toDuplex({ events: true })
  await chat.close()
  await assert.rejects(finished(stream.end('too late'), { readable: false }), AbortError)
})

test('a dry run that is misspelt rewinds nothing', async (t) => {
  const { claude } = start(t)
  await assert.rejects(claude.rewindFiles('id', { dry_run: true }), /Did you mean `dryRun`/)
  await assert.rejects(claude.rewindFiles('id', true), { field: 'options' })
})

test('the controls work on a client, a session, a chat and a turn', async (t) => {
  const { claude } = start(t, [SLOW, { text: '{model}', repeat: true }])
  const [session, chat, turn] = [claude.session(), claude.chat(), claude.stream('slowly')]
  await new Promise((resolve) => turn.on('text', resolve))
  for (const target of [session, chat, turn, claude]) {
    await target.setModel('claude-haiku-4-5')
    await target.setThinking({ type: 'disabled' })
    await target.applyFlagSettings({ env: { MARK: 'set' } })
    await target.setMcpServers({ paint: paintServer })
    assert.equal((await target.mcpServerStatus())[0].name, 'paint')
    assert.match((await target.contextUsage()).model, /haiku/)
    assert.match(JSON.stringify(await target.control('get_settings')), /MARK/)
    assert.ok((await target.supportedCommands()).some((command) => command.name === 'compact'))
  }
  assert.match((await chat.send('which')).text, /haiku/)
  await session.setModel()
  assert.doesNotMatch((await session.query('which')).text, /haiku/)
})

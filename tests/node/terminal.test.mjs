import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { AbortError, createSdkMcpServer, PickerOpenError, StartupError, TerminalHarness } from 'towline'
import { call, ECHO, first, lab, paintServer, png, runProgram, SLOW, test, touch, until } from './support.mjs'

function harnessed(t, script) {
  let harness
  // Before the model's own clean-up, which deletes the CLI's home.
  t.after(() => harness.close())
  const made = lab(t, script)
  harness = new TerminalHarness({ ...made.sealed, allowedRoots: [made.model.cwd], permissionMode: 'default' })
  return { ...made, harness }
}

test('a terminal takes external MCP servers, and refuses in-process ones', async (t) => {
  const { harness } = harnessed(t, [ECHO])
  const own = createSdkMcpServer({ name: 'own', tools: [] })
  assert.throws(() => harness.createSession({ mcpServers: { own } }), /does not apply in a terminal/)
  const terminal = harness.createSession({ trustWorkspace: true, mcpServers: { paint: paintServer } })
  assert.equal((await terminal.query('hello')).text, 'hello')
})

test('a terminal: turns, blobs, requests, a signal and raw bytes', async (t) => {
  const script = [call('Read', { file_path: 'a.png' }), { text: 'A dot.' }, touch('made'), { text: 'Made.' }]
  const { harness, model, path, exists } = harnessed(t, [...script, SLOW, ECHO])
  writeFileSync(path('a.png'), png)
  const terminal = harness.createSession({ trustWorkspace: true, columns: 90 })
  assert.equal((await terminal.query('look', { timeoutMs: 60_000 })).text, 'A dot.')
  const blob = await terminal.blob((await first(terminal, 'tool_result')).extra[0].blobId)
  assert.deepEqual([blob.mediaType, blob.data[1], await terminal.blob('0')], ['image/png', png[1], undefined])
  assert.equal((await terminal.transcript()).at(-1).text, 'A dot.')

  await terminal.sendPrompt('make it')
  const approval = await first(terminal, 'approval')
  await assert.rejects(terminal.sendPrompt('1'), PickerOpenError)
  assert.ok(approval.allow())
  assert.deepEqual([(await first(terminal, 'result')).text, exists('made')], ['Made.', true])

  const controller = new AbortController()
  const slow = terminal.query('slowly', { signal: controller.signal })
  await until(() => model.requests.length === 5)
  controller.abort()
  await assert.rejects(slow, AbortError)
  assert.equal((await terminal.query('next')).text, 'next')

  terminal.resize(70, 20)
  terminal.write('zzz')
  for await (const chunk of terminal.output())
    if (chunk.includes('z') && terminal.screen().includes('zzz')) break
  assert.equal(harness.list()[0].info.columns, 70)
  await terminal.kill()
  assert.deepEqual([harness.get(terminal.id), terminal.status], [undefined, 'exited'])
})

test("a terminal's failures are named", async (t) => {
  const { harness } = harnessed(t, [])
  const statuses = []
  const removed = () => assert.fail('it was removed')
  harness
    .on('status', (_, ...change) => statuses.push(change))
    .on('status', removed)
    .off('status', removed)
  assert.throws(() => harness.createSession({ cwd: '/' }), { code: 'cwd_not_allowed' })
  assert.throws(() => harness.createSession({ maxTurns: 1 }), { field: 'maxTurns' })
  await assert.rejects(harness.createSession().ready(), StartupError)
  await until(() => statuses.length === 2)
  assert.deepEqual(statuses[1], ['failed', 'workspace_trust_blocked'])
})

test('listeners keep Node alive through a turn, and an idle terminal does not', async (t) => {
  const { model } = lab(t, [touch('made'), { text: 'Made.' }])
  const { code, stdout } = await runProgram(model, ({ TerminalHarness }) => {
    const harness = new TerminalHarness({ permissionMode: 'default' }).on('chat', (_, event) => {
      if (event.type === 'approval') event.allow()
      if (event.type === 'text') console.log(event.text)
    })
    void harness.createSession({ trustWorkspace: true }).sendPrompt('make it')
  })
  assert.deepEqual([code, stdout], [0, 'Made.\n'])
})

import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { lab, test } from './support.mjs'

test('a deferred call is answered by a later session or chat', async (t) => {
  const touch = (name) => ({ when: name, tools: [{ name: 'Bash', input: { command: `touch ${name}` } }] })
  const { client, path } = lab(t, [touch('first'), { text: 'Done.' }, touch('second'), { text: 'Done.' }])
  const claude = client({ permissionMode: 'default' })
  const canUseTool = () => ({ behavior: 'defer' })

  const { sessionId, pending } = await claude.query('first', { canUseTool })
  const session = claude.session({ resume: sessionId })
  assert.deepEqual(await session.pending(), pending)
  assert.equal((await session.resolve(pending[0].requestId, { behavior: 'allow' })).text, 'Done.')
  await session.query('second', { canUseTool })
  assert.deepEqual([existsSync(path('first')), existsSync(path('second'))], [true, false])

  const chat = claude.chat({ resume: sessionId })
  const [request] = await chat.pending()
  assert.equal(request.allow(), true)
  for await (const event of chat) if (event.type === 'result') break
  assert.ok(existsSync(path('second')))
})

// What keeps Node alive, and what ends a CLI. Most of these run as programs of their own.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { Worker } from 'node:worker_threads'
import {
  call,
  ECHO,
  isRunning,
  lab,
  PRINT_PID,
  RESULT,
  root,
  runProgram,
  SLOW,
  test,
  traced,
  until,
} from './support.mjs'

const LONG_COMMAND = call('Bash', { command: `${PRINT_PID} > command.pid; touch started; exec sleep 100` })

/** The program must exit by itself and leave no process. */
async function outputOf(t, script, program) {
  const { model } = lab(t, script)
  const cli = traced(model)
  const { code, stdout, stderr } = await runProgram(model, program, { CLAUDE_CLI: cli.executable })
  assert.equal(code, 0, stderr)
  await until(() => cli.running().length === 0)
  return { stdout: stdout.trim(), stderr }
}

test('an idle client, spare, session, chat reader and custom spawn let Node exit', async (t) => {
  const { stdout } = await outputOf(t, [ECHO], async ({ Claude }) => {
    const { spawn } = require('node:child_process')
    const claude = new Claude({
      executable: process.env.CLAUDE_CLI,
      canUseTool: () => ({ behavior: 'deny' }),
    })
    const spawnClaudeCodeProcess = ({ command, args, cwd, env }) => spawn(command, args, { cwd, env })
    globalThis.kept = [claude, claude.session(), claude.session({ spawnClaudeCodeProcess })]
    await claude.warm()
    for (const target of globalThis.kept) console.log((await target.query('hi')).text)
    const chat = claude.chat()
    chat.send('bye')
    for await (const event of chat) if (event.type === 'result') console.log(event.text)
  })
  assert.equal(stdout, 'hi\nhi\nhi\nbye')
})

test("a chat's turns, unprompted ones included, and a job keep Node alive", async (t) => {
  const script = [
    {
      when: 'Delegate',
      ...call('Agent', { description: 'dig', prompt: 'dig deep', subagent_type: 'general-purpose' }),
    },
    { afterTool: true, text: 'started' },
    { when: 'dig deep', text: 'gold', delayMs: 1000 },
    { when: 'gold', text: 'reported' },
    ECHO,
  ]
  const chat = await outputOf(t, script, ({ Claude }) => {
    new Claude()
      .chat()
      .on('result', (event) => console.log(event.text))
      .send('Delegate')
    globalThis.gc()
  })
  assert.equal(chat.stdout, 'started\nreported')
  const job = await outputOf(t, [ECHO], ({ Claude }) => {
    let runs = 0
    const job = new Claude().loop(700, 'tick').on('result', (result) => {
      console.log(result.text)
      globalThis.gc()
      if (++runs === 2) job.stop()
    })
  })
  assert.equal(job.stdout, 'tick\ntick')
})

test('a chat whose process is let go or dies does not hold Node', async (t) => {
  const { stdout } = await outputOf(t, [ECHO], ({ Claude }) => {
    const chat = new Claude({ useSdk: false }).chat()
    chat.on('result', (event) => console.log(event.text)).send('hi')
  })
  assert.equal(stdout, 'hi')
  const delegate = call('Agent', { description: 'count', prompt: 'slowly', subagent_type: 'general-purpose' })
  await outputOf(t, [delegate, RESULT, SLOW], async ({ Claude }) => {
    await new Claude()
      .chat()
      .on('text', () => {})
      .send('go')
    process.kill(Number(require('node:fs').readFileSync('pids', 'utf8').trim().split('\n').at(-1)), 'SIGKILL')
  })
})

test('a failure that nobody awaits is a warning', async (t) => {
  const { stderr } = await outputOf(t, [{ status: 401, repeat: true }], async ({ Claude }) => {
    const claude = new Claude()
    claude.stream('unread')
    claude.stream('heard').on('text', () => {})
    claude.chat().send('sent')
    claude.setPermissionMode('plna')
    await claude.setThinking(5).catch(() => {})
  })
  const warnings = Array.from(stderr.matchAll(/TowlineWarning: (.*?) failed/g), (match) => match[1])
  assert.deepEqual(warnings.sort(), ['a chat message', 'a turn', 'setPermissionMode'])
})

test('dropped handles end their processes, even if a callback refers to them', async (t) => {
  const { stdout } = await outputOf(t, [ECHO], async ({ Claude, tool }) => {
    // Until the processes have been counted, no collection may end them.
    const held = []
    async function use() {
      const claude = new Claude({
        functions: [tool({ name: 'a', description: 'a', run: () => claude.budget() })],
      })
      const session = claude.session()
      const chat = claude.chat()
      held.push(session, chat)
      await Promise.all([session.query('hi'), chat.send('hi'), claude.warm()])
    }
    await Promise.all([use(), use()])
    const pids = require('node:fs').readFileSync('pids', 'utf8').trim().split('\n')
    function exists(pid) {
      try {
        return process.kill(Number(pid), 0)
      } catch {
        return false
      }
    }
    console.log(pids.filter(exists).length >= 4)
    held.length = 0
    while (pids.some(exists)) {
      globalThis.gc()
      await new Promise((resolve) => setTimeout(resolve, 100))
    }
  })
  assert.equal(stdout, 'true')
})

test('a turn keeps its callbacks when its client is collected', async (t) => {
  const script = [{ ...call('mcp__functions__a'), delayMs: 500 }, { text: '{result}' }]
  const { stdout } = await outputOf(t, script, async ({ Claude, tool }) => {
    const functions = [tool({ name: 'a', description: 'a', run: () => 'still here' })]
    setInterval(globalThis.gc, 50).unref()
    console.log(await new Claude({ functions }).session().stream('go').text())
  })
  assert.match(stdout, /still here/)
})

test('a Worker that ends mid-turn ends its processes', async (t) => {
  const { model, sealed, path, exists, client } = lab(t, [LONG_COMMAND, ECHO])
  const cli = traced(model)
  const workerData = { ...sealed, executable: cli.executable, allowedTools: ['Bash'] }
  const source = `new (require(${JSON.stringify(root)}).Claude)(require('node:worker_threads').workerData).query('go')`
  const worker = new Worker(source, { eval: true, workerData })
  await Promise.race([until(() => exists('started')), once(worker, 'error')])
  const command = Number(readFileSync(path('command.pid'), 'utf8'))
  assert.ok(isRunning(command))
  await worker.terminate()
  await until(() => cli.running().length === 0 && !isRunning(command))
  assert.equal((await client().query('after')).text, 'after')
})

test('Workers that alone loaded the addon can end mid-turn', async (t) => {
  const { model } = lab(t, [SLOW])
  const cli = traced(model)
  const program = async () => {
    const { Worker } = require('node:worker_threads')
    const source = `new (require(process.env.PACKAGE).Claude)().stream('slowly').on('text', () => process.exit())`
    for (let round = 0; round < 3; round++) {
      await require('node:events').once(new Worker(source, { eval: true }), 'exit')
    }
    await new Promise((resolve) => setTimeout(resolve, 500))
  }
  const { code, stderr } = await runProgram(model, program, { CLAUDE_CLI: cli.executable, PACKAGE: root })
  assert.equal(code, 0, stderr)
  assert.equal(model.requests.length, 3)
  await until(() => cli.running().length === 0)
})

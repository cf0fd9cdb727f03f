// The everyday calls in strict TypeScript: each must compile, and do its job on the real CLI.

import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import {
  CliExecutionError,
  CliNotFoundError,
  CliTimeoutError,
  createSdkMcpServer,
  EFFORT_HIGH,
  EFFORT_LOW,
  EFFORT_MAX,
  EFFORT_MEDIUM,
  EVENT_ERROR,
  EVENT_RESULT,
  EVENT_TEXT,
  EVENT_TOOL_USE,
  type ExecuteOptions,
  type ExecutorResult,
  type IExecutor,
  ParseError,
  PERMISSION_ACCEPT_EDITS,
  PERMISSION_AUTO,
  PERMISSION_BYPASS,
  PERMISSION_DEFAULT,
  PERMISSION_DONT_ASK,
  PERMISSION_PLAN,
  SCHED_ERROR,
  SCHED_RESULT,
  type StreamEvent,
  sdkTool,
  TowlineError,
  ValidationError,
} from 'towline'
import { z } from 'zod/v4'
import { call, ECHO, first, lab, paintServer, RESULT, SLOW, test, touch, traced, until } from './support.mjs'

const HISTORY = { text: '{history}', repeat: true }
const write = (name: string) => call('Write', { file_path: name, content: 'new' })

test('a query, with piped input', async (t) => {
  const { client, exists } = lab(t, [{ when: 'edit', ...write('a.txt') }, ECHO])
  const claude = client({ permissionMode: PERMISSION_ACCEPT_EDITS })
  const { sessionId, usage } = await claude.query('edit')
  assert.deepEqual(
    [exists('a.txt'), sessionId.length, usage.inputTokens, usage.outputTokens],
    [true, 36, 20, 10],
  )
  assert.match((await claude.query('Explain', { input: 'line 9 failed' })).text, /Explain\s+line 9 failed/)
})

test('a stream, by listeners and by a loop', async (t) => {
  const claude = lab(t, [call('Read', { file_path: 'a' }), { text: 'read' }, ECHO]).client()
  const seen: string[] = []
  const result = await claude
    .stream('go')
    .on(EVENT_TEXT, (event) => seen.push(event.text))
    .on(EVENT_TOOL_USE, (event) => seen.push(event.toolName))
    .on(EVENT_ERROR, (event) => seen.push(event.message))
    .done()
  assert.ok(result.durationMs > 0)
  for await (const event of claude.stream('again')) {
    if (event.type === EVENT_TEXT) seen.push(event.text)
    if (event.type === EVENT_RESULT) seen.push(typeof event.durationMs)
  }
  assert.deepEqual(seen, ['Read', 'read', 'again', 'number'])
})

test('a session is resumed and forked while it is open', async (t) => {
  const claude = lab(t, [{ text: 'Noted.' }, HISTORY]).client()
  const session = claude.session()
  await session.query('a')
  await session.query('b')
  const resume = session.sessionId as string
  assert.equal((await claude.session({ resume }).query('c')).text, 'a | b')
  const forked = await claude.session({ resume, fork: true }).query('d')
  assert.deepEqual([forked.text, forked.sessionId === resume], ['a | b | c', false])
})

test('a JSON Schema gives structured output', async (t) => {
  const value = { rows: [{ key: 'k' }] }
  const row = { type: 'object', properties: { key: { type: 'string' } } }
  const schema = { type: 'object', properties: { rows: { type: 'array', items: row } } }
  const claude = lab(t, [call('StructuredOutput', value)]).client()
  assert.deepEqual((await claude.query('go', { schema })).structured, value)
})

test('parallel jobs have options of their own', async (t) => {
  const { client, path, model } = lab(t)
  mkdirSync(path('inner'))
  const [a, b, c] = await client().parallel([
    { prompt: 'a', options: { cwd: path('inner') } },
    { prompt: 'b', options: { allowedTools: ['Bash'] } },
    { prompt: 'c', options: { permissionMode: PERMISSION_PLAN } },
  ])
  assert.deepEqual([a.text, b.text, c.text], ['a', 'b', 'c'])
  assert.equal(
    model.requests.filter((request) => JSON.stringify(request.body).includes(path('inner'))).length,
    1,
  )
})

test('a loop reports results and errors until it is stopped', async (t) => {
  const claude = lab(t, [{ status: 403, text: 'closed' }, ECHO]).client()
  const seen: string[] = []
  const job = claude.loop(50, 'poll')
  job.on(SCHED_RESULT, (result) => seen.push(result.text))
  job.on(SCHED_ERROR, (error) => seen.push(error.message))
  await until(() => seen.length >= 2)
  job.stop()
  assert.match(seen.join(), /closed.*,poll/)
  for (const interval of ['30s', '5m', '2h', '1d']) await claude.loop(interval, 'poll').stop()
})

test('MCP servers come inline or from a file, and change at run time', async (t) => {
  const { client, path, model } = lab(t)
  const paint = { ...paintServer, alwaysLoad: true }
  const offered = () => model.requests.at(-1)?.tools.includes('mcp__paint__colour')
  writeFileSync(path('servers.json'), JSON.stringify({ mcpServers: { paint } }))
  for (const options of [{ mcpServers: { paint } }, { useSdk: false, mcpConfig: './servers.json' }]) {
    await client(options).query('hi')
    assert.equal(offered(), true)
  }
  const claude = client()
  claude.setMcpServers({ paint })
  await claude.reconnectMcpServer('paint')
  await claude.query('hi')
  assert.equal(offered(), true)
  claude.toggleMcpServer('paint', false)
  await claude.query('hi')
  assert.equal(offered(), false)
})

test('with useSdk false no process is kept', async (t) => {
  const { client, model } = lab(t, [{ text: 'Noted.' }, HISTORY])
  const cli = traced(model)
  const session = client({ useSdk: false, executable: cli.executable }).session()
  await session.query('a')
  await until(() => cli.running().length === 0)
  assert.equal((await session.query('b')).text, 'a')
})

test('subagents are defined, watched and stopped', async (t) => {
  const delegate = call('Agent', { description: 'count', prompt: 'slowly', subagent_type: 'counter' })
  const claude = lab(t, [delegate, RESULT, SLOW, ECHO]).client({
    agents: {
      counter: { description: 'Counts', model: 'haiku', tools: ['Read', 'Glob', 'Grep'], prompt: 'Count.' },
      runner: { description: 'Runs', tools: ['Bash'], permissionMode: PERMISSION_ACCEPT_EDITS },
    },
  })
  assert.ok((await claude.supportedAgents()).some((agent) => agent.name === 'runner'))
  let taskId = ''
  const ends: string[] = []
  claude
    .stream('go')
    .on('task_started', (event) => (taskId = event.taskId))
    .on('task_progress', (event) => event.status.length)
    .on('task_notification', (event) => ends.push(`${event.status} ${typeof event.message}`))
  await until(() => taskId)
  await claude.stopTask(taskId)
  await until(() => ends.includes('stopped string'))
})

test('a query runs in a worktree', async (t) => {
  const { client, model, exists } = lab(t, [touch('made'), ECHO])
  const git = 'git init -q && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start'
  execFileSync('sh', ['-c', git], { cwd: model.cwd, env: model.env })
  const claude = client({ allowedTools: ['Bash'] })
  await claude.query('go', { worktree: 'side' })
  assert.deepEqual([exists('made'), exists('.claude/worktrees/side/made')], [false, true])
  assert.equal((await claude.query('again', { worktree: true })).text, 'again')
})

test('command hooks run', async (t) => {
  const { client, exists } = lab(t, [touch('a'), RESULT])
  const hooks = {
    PreToolUse: [{ matcher: 'Bash', hooks: [{ command: 'touch before', timeout: 5 }] }],
    PostToolUse: [{ matcher: 'Edit|Bash', hooks: [{ command: 'touch after' }] }],
  }
  await client({ hooks, allowedTools: ['Bash'] }).query('go')
  assert.ok(exists('before') && exists('after'))
})

test('callbacks decide what runs', async (t) => {
  const { client, exists } = lab(t, [touch('denied'), touch('blocked'), touch('fine'), RESULT])
  const claude = client({
    canUseTool: async (name, input, { signal }) => {
      if (signal.aborted || (name === 'Bash' && String(input.command).includes('denied')))
        return { behavior: 'deny', message: 'no' }
      return { behavior: 'allow' }
    },
    hookCallbacks: {
      PreToolUse: [
        {
          matcher: 'Bash',
          hooks: [
            async (input) => {
              if (String(input.tool_input?.command).includes('blocked'))
                return { decision: 'block', reason: 'no' }
              return { continue: true }
            },
          ],
        },
      ],
      Notification: [{ hooks: [async (input) => (input.message ? {} : {})] }],
    },
  })
  await claude.query('go')
  assert.deepEqual(['denied', 'blocked', 'fine'].map(exists), [false, false, true])
})

test('an in-process server is built with await and a raw shape', async (t) => {
  const server = await createSdkMcpServer({
    name: 'stock-tools',
    tools: [
      await sdkTool('count', 'Counts stock', { sku: z.string() }, async ({ sku }) => ({
        content: [{ type: 'text', text: `3 of ${sku.toUpperCase()}` }],
      })),
    ],
  })
  const claude = lab(t, [call('mcp__myStock__count', { sku: 'ab' }), RESULT]).client({
    mcpServers: { myStock: server },
  })
  assert.match((await claude.query('go')).text, /3 of AB/)
})

test('controls need not be awaited', async (t) => {
  const claude = lab(t).client({ model: 'sonnet', thinking: { type: 'enabled' } })
  claude.setModel('opus')
  claude.setPermissionMode(PERMISSION_PLAN)
  const init = await first(claude.stream('hi'), 'init')
  assert.match(`${init.model} ${init.permissionMode}`, /opus.* plan/)
})

test("files are rewound by the session's id", async (t) => {
  const { client, path } = lab(t, [call('Read', { file_path: 'a.txt' }), write('a.txt'), RESULT])
  writeFileSync(path('a.txt'), 'old')
  const claude = client({ enableFileCheckpointing: true, permissionMode: PERMISSION_ACCEPT_EDITS })
  const result = await claude.query('go')
  assert.equal((await claude.rewindFiles(result.sessionId, { dryRun: true })).filesChanged.length, 1)
  assert.equal(readFileSync(path('a.txt'), 'utf8'), 'new')
  await claude.rewindFiles(result.sessionId)
  assert.equal(readFileSync(path('a.txt'), 'utf8'), 'old')
})

test('the account and the models cost no model call', async (t) => {
  const { client, model } = lab(t)
  const claude = client()
  assert.equal((await claude.accountInfo()).billing, 'apiKey')
  assert.ok((await claude.supportedModels()).some(({ value }) => value.includes('sonnet')))
  assert.deepEqual(model.requests, [])
})

test('a signal cancels a query', async (t) => {
  const controller = new AbortController()
  setTimeout(() => controller.abort(), 300)
  await assert.rejects(lab(t, [SLOW]).client().query('slowly', { signal: controller.signal }), {
    name: 'AbortError',
  })
})

test('settings and plugins load', async (t) => {
  const { client, path, exists } = lab(t, [touch('a'), RESULT])
  mkdirSync(path('extra/.claude-plugin'), { recursive: true })
  writeFileSync(path('extra/.claude-plugin/plugin.json'), '{"name": "extra"}')
  const claude = client({
    settingSources: ['user', 'project'],
    settings: { permissions: { allow: ['Bash(touch a)', 'Read(*)'] } },
    plugins: [{ type: 'local', path: './extra' }],
  })
  let plugins = ''
  await claude
    .stream('go')
    .on('init', (event) => (plugins = JSON.stringify(event.plugins)))
    .done()
  assert.ok(exists('a') && plugins.includes('"extra"'))
})

test('a custom spawn wraps the command', async (t) => {
  const claude = lab(t, [call('Bash', { command: 'echo in $BOX' }), RESULT]).client({
    allowedTools: ['Bash'],
    spawnClaudeCodeProcess: (options) =>
      spawn('env', ['BOX=crate', options.command, ...options.args], { env: options.env, cwd: options.cwd }),
  })
  assert.match((await claude.query('go')).text, /in crate/)
})

test('many options apply together, and a call overrides them', async (t) => {
  const { client, model, path } = lab(t)
  mkdirSync(path('lib'))
  const claude = client({
    model: 'opus',
    effortLevel: EFFORT_HIGH,
    fallbackModel: 'sonnet',
    permissionMode: PERMISSION_ACCEPT_EDITS,
    allowedTools: ['Read', 'Edit', 'Bash(make *)'],
    disallowedTools: ['WebFetch'],
    systemPrompt: 'Be brief.',
    appendSystemPrompt: 'Be kind.',
    maxTurns: 10,
    maxBudget: 5.0,
    additionalDirs: ['./lib'],
    mcpServers: {},
    agents: {},
    hooks: {},
    env: { MAX_THINKING_TOKENS: '50000', CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' },
    noSessionPersistence: true,
  })
  await claude.query('hi', { model: 'haiku', permissionMode: PERMISSION_PLAN, maxTurns: 3 })
  await claude.query('hi', { model: 'haiku' })
  const [planning, request] = model.requests
  assert.match(JSON.stringify(planning.body), /Plan mode is active/)
  assert.match(request.system, /Be brief\.\s+Be kind\./)
  assert.ok(request.model.includes('haiku') && !request.tools.includes('WebFetch'))
  for (const effortLevel of [EFFORT_LOW, EFFORT_MEDIUM, EFFORT_MAX] as const) client({ effortLevel })
  for (const permissionMode of [
    PERMISSION_DEFAULT,
    PERMISSION_AUTO,
    PERMISSION_DONT_ASK,
    PERMISSION_BYPASS,
  ] as const)
    client({ permissionMode })
})

test('each error names its cause', async (t) => {
  const { client, path } = lab(t, [SLOW])
  function explain(error: unknown): string {
    if (error instanceof CliNotFoundError) return `missing ${error.executable}`
    if (error instanceof CliExecutionError) return `exit ${error.exitCode} ${error.stderr}`
    if (error instanceof CliTimeoutError) return `after ${error.timeoutMs}`
    if (error instanceof ParseError) return error.rawOutput.slice(0, 20)
    return error instanceof ValidationError && error instanceof TowlineError
      ? `bad ${error.field}`
      : String(error)
  }
  const fail = (options: object) => client().query('slowly', options).then(String, explain)
  assert.equal(await fail({ executable: '/no/claude' }), 'missing /no/claude')
  writeFileSync(path('broken'), '#!/bin/sh\necho damaged >&2; exit 3', { mode: 0o755 })
  assert.match(await fail({ executable: path('broken') }), /^exit 3 damaged/)
  assert.equal(await fail({ timeoutMs: 200 }), 'after 200')
  assert.equal(await fail({ maxTurns: -1 }), 'bad maxTurns')
})

test('an executor stands in for the CLI', async (t) => {
  class Canned implements IExecutor {
    async execute(args: readonly string[], options: ExecuteOptions): Promise<ExecutorResult> {
      const text = `${options.prompt} ${args.join(' ')}`
      const usage = { inputTokens: 0, outputTokens: 0 }
      return {
        text,
        sessionId: 'canned',
        usage,
        cost: null,
        durationMs: 0,
        messages: [],
        structured: null,
        raw: {},
      }
    }

    async *stream(_args: readonly string[], _options: ExecuteOptions): AsyncIterable<StreamEvent> {
      const usage = { inputTokens: 0, outputTokens: 0 }
      yield { type: EVENT_TEXT, text: 'piece' }
      yield { type: EVENT_RESULT, text: 'whole', sessionId: 'canned', usage, cost: null, durationMs: 0 }
    }
  }
  const claude = lab(t).client({ model: 'opus', executable: '/no/claude' }, new Canned())
  assert.match((await claude.query('hi')).text, /^hi .*--model.opus/)
  const seen = []
  for await (const event of claude.stream('hi')) seen.push(`${event.type} ${'text' in event && event.text}`)
  assert.deepEqual(seen, ['text piece', 'result whole'])
})

import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { AbortError, CliExecutionError, CliTimeoutError, ValidationError } from 'towline'
import { call, checkout, executable, lab, RESULT, root, runNode, start, test } from './support.mjs'

test('each wrapper reaches its subcommand', async (t) => {
  const commands = start(t).claude.commands()
  const { version, supported } = await commands.version()
  assert.ok(supported && (await commands.raw(['--version'])).stdout.startsWith(version))
  assert.equal((await commands.authStatus()).apiKeySource, 'ANTHROPIC_API_KEY')
  assert.ok((await commands.doctor()).details.Running.includes(version))
  assert.deepEqual(await commands.agents({ all: true }), [])

  const server = { command: 'true', env: { my_mode: '1' } }
  if (version === '2.1.283') {
    await assert.rejects(commands.mcpAdd('notes', server), { name: 'CliVersionError' })
    server.env = {}
  }
  await commands.mcpAdd('notes', server, { scope: 'project' })
  assert.equal((await commands.mcpList())[0].status, 'needs-approval')
  assert.deepEqual((await commands.mcpGet('notes')).env, server.env)
  await commands.mcpRemove('notes')

  const [shop, scope] = [join(checkout, 'tests/fixtures/marketplace'), 'local']
  assert.ok((await commands.pluginValidate(shop)).valid)
  assert.equal(await commands.marketplaceAdd(shop), 'shop')
  await commands.marketplaceUpdate()
  assert.equal((await commands.marketplaceList())[0].name, 'shop')
  const [{ id }] = await commands.pluginAvailable()
  assert.equal((await commands.pluginInstall(id, { scope })).scope, scope)
  await commands.pluginDisable(id)
  assert.equal((await commands.pluginList()).find((plugin) => plugin.id === id).enabled, false)
  assert.match((await commands.pluginEnable(id)).message, /enabled/)
  assert.equal((await commands.pluginUpdate(id, { scope })).newVersion, '1.0.0')
  assert.match((await commands.pluginUninstall(id, { scope })).message, /uninstalled/)
  await commands.marketplaceRemove('shop')
})

test('a subcommand fails with a typed error', async (t) => {
  const { claude } = start(t, [], { executable: 'sh' })
  const [failing, endless] = [
    ['-c', 'cat; exit 3'],
    ['-c', 'sleep 600'],
  ]
  assert.equal((await claude.commands().raw(failing, { input: 'é', check: false })).stdout, 'é')
  await assert.rejects(claude.commands().raw(failing), CliExecutionError)
  await assert.rejects(claude.commands().pluginInstall('a', { scop: 'user' }), ValidationError)
  await assert.rejects(claude.commands({ timeoutMs: 50 }).raw(endless), CliTimeoutError)
  const controller = new AbortController()
  const running = claude.commands({ signal: controller.signal }).raw(endless)
  controller.abort()
  await assert.rejects(running, AbortError)
})

test("an AgentProc agent has the host's tools, and waits on streams that Node made non-blocking", async (t) => {
  const { model } = lab(t, [call('mcp__functions__stock'), RESULT])
  const program = async ({ Claude, tool }) => {
    const stock = tool({
      name: 'stock',
      description: 'Counts rope',
      input: {},
      run: () => 'rope'.repeat(5000),
    })
    void [process.stdin, process.stdout]
    process.exitCode = await new Claude({ functions: [stock] }).agentproc()
  }
  const source = `(${program})(require(${JSON.stringify(root)}))`
  const options = { cwd: model.cwd, env: { ...model.env, CLAUDE_CLI: executable } }
  const running = promisify(execFile)(process.execPath, ['--eval', source], options)
  // Standard input stays open, as it does for a runner that answers permission requests.
  setTimeout(() => running.child.stdin.write('{"type":"turn","message":"Any rope?"}\n'), 300)
  const { stdout } = await running
  assert.equal(JSON.parse(stdout.trim().split('\n').at(-1)).text, 'rope'.repeat(5000))
})

test('the program that setup prints runs', async (t) => {
  const { model, exists } = lab(t, [{ text: 'Hello.' }])
  // Windows allows no double quote in a file's name.
  const directory = process.platform === 'win32' ? "the 'bot' é" : 'the "bot" é'
  const flags = ['--no-login', '--no-install', '--config-dir', directory]
  const setup = await runNode(model, [join(root, 'bindings-node/dist/bin.js'), 'setup', ...flags])
  const entry = JSON.stringify(pathToFileURL(join(root, 'bindings-node/dist/index.mjs')))
  const program = setup.stdout.replace('"towline"', entry)
  assert.equal((await runNode(model, ['--input-type=module', '--eval', program])).stdout, 'Hello.\n')
  assert.ok(exists(`${directory}/projects`))
})

test('the command', async (t) => {
  const paths = [
    'tests/packages/node/installed-command.mjs',
    'tests/fixtures/command',
    'bindings-node/dist/bin.js',
  ]
  const [check, shared, bin] = paths.map((path) => join(root, path))
  const { code, stderr } = await runNode(lab(t).model, [check, shared, process.execPath, bin])
  assert.equal(code, 0, stderr)
})

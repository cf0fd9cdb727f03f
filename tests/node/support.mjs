import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { test as nodeTest } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Claude } from 'towline'
import { ScriptedModel } from 'towline/testing'

const isWindows = process.platform === 'win32'
export const root = dirname(createRequire(import.meta.url).resolve('towline/package.json'))
/** It differs from `root` where the tests run on an installed package. */
export const checkout = process.env.TOWLINE_TEST_CHECKOUT ?? root
export const executable =
  process.env.CLAUDE_CLI ?? assert.fail('set CLAUDE_CLI to the output of tools/install-cli')
export const paintServer = {
  command: process.execPath,
  args: [join(checkout, 'tests/node/fixtures/mcp-server.mjs')],
}
export const png = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)

export const ECHO = { text: '{prompt}', repeat: true }
export const RESULT = { afterTool: true, text: '{result}', repeat: true }
export const SLOW = { when: 'slowly', text: 'one two three four five six', wordDelayMs: 20_000, repeat: true }
export const call = (name, input = {}) => ({ tools: [{ name, input }] })
export const touch = (name) => call('Bash', { command: `touch ${name}` })

/** @param {string} name @param {(t: import('node:test').TestContext) => unknown} body */
export const test = (name, body) => nodeTest(name, { timeout: 120_000 }, body)

/**
 * A scripted model, and a way to make sealed clients that end with the test.
 * @param {import('towline').Reply[]} script
 */
export function lab(t, script = [ECHO]) {
  const model = new ScriptedModel(script)
  const clients = []
  t.after(async () => {
    await Promise.all(clients.map((claude) => claude.close()))
    model.close()
  })
  const sealed = { ...model.options, executable }
  /** @param {import('towline').ClaudeOptions} options @param {import('towline').IExecutor} [executor] */
  function client(options = {}, executor = undefined) {
    const claude = new Claude({ ...sealed, ...options, env: { ...sealed.env, ...options.env } }, executor)
    clients.push(claude)
    return claude
  }
  const path = (name) => join(model.cwd, name)
  return { model, sealed, client, path, exists: (name) => existsSync(path(name)) }
}

export function start(t, script, options) {
  const made = lab(t, script)
  return { ...made, claude: made.client(options) }
}

/** Makes a program that runs a shell script. On Windows it is a copy of tests/windows/stand_in.rs. */
export function program(path, body) {
  if (!isWindows) {
    writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 })
    return path
  }
  writeFileSync(`${path}.sh`, body)
  copyFileSync(join(checkout, '.cache/windows/bin/stand_in.exe'), `${path}.exe`)
  return `${path}.exe`
}

/** A shell command that prints the shell's process id. On Windows, MSYS2 numbers its processes itself. */
export const PRINT_PID = isWindows ? 'read pid </proc/$$/winpid; echo $pid' : 'echo $$'

/** The CLI behind a script that notes each process. */
export function traced(model) {
  const log = join(model.cwd, 'pids')
  writeFileSync(log, '')
  const script = program(join(model.cwd, 'traced'), `${PRINT_PID} >>'${log}'\nexec '${executable}' "$@"`)
  const started = () => readFileSync(log, 'utf8').split('\n').filter(Boolean).map(Number)
  return { executable: script, started, running: () => started().filter(isRunning) }
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0)
    // An orphan stays a zombie until something reaps it.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(20)) {
    assert.ok(Date.now() < deadline, `still not so: ${condition}`)
  }
}

export async function collect(iterable) {
  const items = []
  for await (const item of iterable) items.push(item)
  return items
}

export async function first(events, type) {
  for await (const event of events) if (event.type === type) return event
  assert.fail(`no ${type} event came`)
}

/** Runs Node with nothing but the model's directory and environment, so a plain `new Claude()` is sealed. */
export function runNode(model, args, env = {}) {
  const options = { cwd: model.cwd, env: { ...model.env, CLAUDE_CLI: executable, ...env }, timeout: 60_000 }
  return new Promise((resolve) => {
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    )
  })
}

/** Runs a function's source as a program of its own, with the package as its argument. */
export function runProgram(model, program, env) {
  const source = `(${program})(require(${JSON.stringify(root)}))`
  return runNode(model, ['--expose-gc', '--eval', source], env)
}

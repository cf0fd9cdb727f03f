import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { executable, root, until } from '../node/support.mjs'

export const example = (path) => join(root, 'examples', path)
export const python = (path) => [`${process.env.VIRTUAL_ENV}/bin/python`, '-B', example(path)]
export const node = (path) => [process.execPath, example(path)]

/**
 * Starts a program with nothing but the model's directory and environment, so a plain client is sealed.
 * `wrapper` is a command that runs it.
 */
export function launch(t, model, command, wrapper = []) {
  const env = { ...model.env, CLAUDE_CLI: executable, PYTHONPATH: join(root, 'bindings-python') }
  const sealed = ['env', '-i', '-C', model.cwd, ...Object.entries(env).map((pair) => pair.join('='))]
  const [first, ...rest] = [...wrapper, ...sealed, ...command]
  const child = spawn(first, rest, { cwd: root })
  const ended = once(child, 'close')
  t.after(() => child.kill())
  const program = {
    stdout: '',
    stderr: '',
    type: (line) => child.stdin.write(`${line}\n`),
    async shows(pattern) {
      await until(() => pattern.test(program.stdout) || child.stdout.closed).catch(() => {})
      assert.match(program.stdout, pattern, `no ${pattern} in:\n${program.stdout}\n${program.stderr}`)
    },
    /** Ends it as a crash would. */
    async kill() {
      child.kill('SIGKILL')
      await ended
    },
    /** Ends its input, and gives its exit code. */
    async finish(input = '') {
      child.stdin.end(input)
      return (await ended)[0]
    },
  }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      program[name] += text
    })
  }
  return program
}

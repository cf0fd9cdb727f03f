import type { Readable, Writable } from 'node:stream'
import type { Callback } from './host.js'

/** The process that Towline wants started. */
export interface SpawnOptions {
  /** The CLI. */
  command: string
  /** Its arguments. */
  args: string[]
  /** Its working directory. */
  cwd: string
  /** Its whole environment. */
  env: Record<string, string>
  /** Aborted when the process must end. Towline then kills it too. */
  signal: AbortSignal
}

/** Where the core waits for the process's input and output. */
interface Sockets {
  stdioSocket: string
  stderrSocket: string
}

/** What Towline needs of a process. A `ChildProcess` with piped stdio has it all. */
export interface SpawnedProcess {
  stdin: Writable | null
  stdout: Readable | null
  stderr?: Readable | null
  kill(signal: NodeJS.Signals): unknown
  on(event: 'exit', listener: (code: number | null, signal: NodeJS.Signals | null) => void): unknown
  on(event: 'error', listener: (error: Error) => void): unknown
}

/** Starts the CLI in place of Towline, such as in a container. */
export type SpawnClaudeCodeProcess = (options: SpawnOptions) => SpawnedProcess

/** From SIGTERM to SIGKILL. The core has already asked the CLI to end, and waits two seconds for this. */
const GRACE_MS = 1500

const children = new Set<SpawnedProcess>()

function endChildren(): void {
  for (const child of children) child.kill('SIGTERM')
}

/** @internal */
export function spawning(spawn: SpawnClaudeCodeProcess): Callback {
  return async ({ command, args, cwd, env, ...sockets }: SpawnOptions & Sockets, { signal }) => {
    const child = spawn({ command, args, cwd, env, signal })
    const exit = exited(child, signal)
    if (children.size === 0) process.on('exit', endChildren)
    children.add(child)
    try {
      // A command that cannot be started says so in the next tick, and must not look connected.
      await Promise.race([exit, new Promise(process.nextTick)])
      join(child, sockets)
      return await exit
    } finally {
      children.delete(child)
      if (children.size === 0) process.off('exit', endChildren)
    }
  }
}

function exited(
  child: SpawnedProcess,
  signal: AbortSignal,
): Promise<{ exitCode: number | null; signal: string | null }> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined
    const stop = () => {
      child.kill('SIGTERM')
      timer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS)
    }
    signal.addEventListener('abort', stop, { once: true })
    // A child that was given the signal reports the abort as an error, and exits afterwards.
    child.on('error', (error) => signal.aborted || reject(error))
    child.on('exit', (exitCode, name) => {
      clearTimeout(timer)
      signal.removeEventListener('abort', stop)
      resolve({ exitCode, signal: name })
    })
  })
}

function join(child: SpawnedProcess, paths: Sockets): void {
  const { stdin, stdout, stderr } = child
  if (!stdin || !stdout) {
    child.kill('SIGTERM')
    throw new Error('the process needs a piped stdin and stdout')
  }
  const { connect }: typeof import('node:net') = require('node:net')
  const stdio = connect({ path: paths.stdioSocket, allowHalfOpen: true })
  const errors = connect({ path: paths.stderrSocket, allowHalfOpen: true })
  stdout.pipe(stdio).pipe(stdin)
  if (stderr) stderr.pipe(errors)
  else errors.end()
  errors.resume()
  // A broken pipe means that one side has ended, which the exit or the core reports.
  for (const stream of [stdio, errors, stdin, stdout, stderr]) stream?.on('error', () => {})
  stdio.on('close', () => stdin.end())
  // The wait for a turn keeps Node alive. An idle process must not.
  for (const part of [child, stdio, errors, stdin, stdout, stderr]) (part as { unref?(): void })?.unref?.()
}

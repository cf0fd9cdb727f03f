import {
  type Jobs,
  type Outcome,
  type ParallelOptions,
  type ParallelStreamOptions,
  parallel,
  parallelStream,
} from './batch.js'
import { ChatHandle } from './chat.js'
import { Commands, type CommandsOptions } from './commands.js'
import { Controls } from './controls.js'
import { detached } from './detached.js'
import type { IExecutor } from './executor.js'
import { Feed } from './feed.js'
import type { AgentProcOptions, BudgetStatus } from './generated/types.js'
import type { ClaudeOptions, QueryOptions, ShapeOptions } from './options.js'
import type { QueryResult } from './results.js'
import { ScheduledJob } from './schedule.js'
import type { Shape, ShapeOutput } from './schema.js'
import { Scope } from './scope.js'
import { Session } from './session.js'
import { answer, StreamHandle } from './turn.js'

/** Runs Claude Code. It holds the default options, the limits and the spare processes, and is safe to share. */
export class Claude<S = unknown> extends Controls implements AsyncDisposable {
  /** With an `executor`, that answers every prompt and no CLI is started. */
  constructor(options?: ClaudeOptions<S>, executor?: IExecutor) {
    super(Scope.client(options, executor))
  }

  /** With a shape as `schema`, `structured` has the shape's fields. */
  query<F extends Shape>(prompt: string, options: ShapeOptions<F>): Promise<QueryResult<ShapeOutput<F>>>
  /** Answers one prompt in a fresh conversation. */
  query<T = S>(prompt: string, options?: QueryOptions<T>): Promise<QueryResult<T>>
  query<T = S>(prompt: string, options?: QueryOptions<T>): Promise<QueryResult<T>> {
    return answer(this.scope, 'query', { prompt }, options)
  }

  /** With a shape as `schema`, `structured` has the shape's fields. */
  stream<F extends Shape>(prompt: string, options: ShapeOptions<F>): StreamHandle<ShapeOutput<F>>
  /** The same, with its events as they happen. */
  stream<T = S>(prompt: string, options?: QueryOptions<T>): StreamHandle<T>
  stream<T = S>(prompt: string, options?: QueryOptions<T>): StreamHandle<T> {
    return new StreamHandle(this.scope, prompt, options)
  }

  /** A conversation of several turns: new, or with `resume`, `continueSession` or `fork` a stored one. */
  session<T = S>(options?: ClaudeOptions<T>): Session<T> {
    return new Session(this.scope.open('session', options))
  }

  /** A live conversation, in which approvals and questions arrive as events. */
  chat<T = S>(options?: ClaudeOptions<T>): ChatHandle<T> {
    return new ChatHandle(this.scope.open('chat', options))
  }

  /** Runs prompts side by side and gives an outcome for each, in input order. */
  parallel<T = S>(jobs: Jobs<T>, options: ParallelOptions<T> & { settle: true }): Promise<Outcome<T>[]>
  /** Runs prompts side by side and gives their results in input order. The first failure stops the rest. */
  parallel<T = S>(
    jobs: Jobs<T>,
    options?: ParallelOptions<T> & { settle?: false | undefined },
  ): Promise<QueryResult<T>[]>
  parallel<T = S>(jobs: Jobs<T>, options?: ParallelOptions<T>): Promise<QueryResult<T>[] | Outcome<T>[]>
  parallel<T>(jobs: Jobs<T>, options?: ParallelOptions<T>): Promise<unknown[]> {
    return parallel(this.scope, jobs, options)
  }

  /** Runs prompts side by side and gives each outcome as it comes. Leaving the loop early stops the rest. */
  parallelStream<T = S>(
    jobs: Jobs<T>,
    options?: ParallelStreamOptions<T>,
  ): AsyncIterableIterator<Outcome<T>> {
    return parallelStream(this.scope, jobs, options)
  }

  /** Runs a prompt again and again, each time in a fresh conversation. `interval` is like `'5m'`, or milliseconds. */
  loop<T = S>(interval: string | number, prompt: string, options?: QueryOptions<T>): ScheduledJob<T> {
    return new ScheduledJob(this.scope, interval, prompt, options)
  }

  /** Starts a spare process now, so that the next call with these options begins sooner. */
  warm(options?: ClaudeOptions): Promise<void> {
    return detached('warm', () => new Feed<never, void>(this.scope.open('warm', options).link).finish())
  }

  /** The CLI's subcommands, run with this client's executable, directory and environment. */
  commands(options?: CommandsOptions): Commands {
    return new Commands(this.scope.link, options)
  }

  /** Answers one AgentProc turn on standard input and output, and gives the exit code for it. */
  async agentproc(options?: AgentProcOptions): Promise<number> {
    const { link } = this.scope.open('agentproc', undefined, () => ({ agent: options }))
    return await new Feed<never, number>(link).finish()
  }

  /** What this client has spent, and what it has set aside. */
  budget(): BudgetStatus {
    return this.scope.link.call('budget')
  }

  /** Stops all its work, and waits until its processes have exited. */
  close(): Promise<void> {
    return this.ask('close')
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }
}

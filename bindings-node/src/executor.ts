import type { Awaitable } from './callbacks.js'
import { invalid } from './errors.js'
import type { Event, Execution, Options, ToolUseEvent } from './generated/types.js'
import type { Callback } from './host.js'
import type { ExecutorResult } from './results.js'

/** The fields that only the CLI can fill in. */
type FromCli = 'itemId' | 'author'

type Loosened<E> = E extends object ? Omit<E, FromCli> & Partial<E> : never

/** Another back end has tools of its own. */
type AnyToolUse = Omit<ToolUseEvent, 'toolName' | 'toolInput'> & { toolName: string; toolInput: unknown }

/** An event from any back end: a `result` need not have every field, nor text an `itemId` or an `author`. */
export type StreamEvent =
  Loosened<Exclude<Event, { type: 'result' }>> | AnyToolUse | ({ type: 'result' } & ExecutorResult)

/** What an executor is asked: the prompt, and every option that is set. */
export interface ExecuteOptions extends Options {
  /** The prompt. */
  prompt: string
  /** The working directory. */
  cwd: string
  /** Aborted once nobody waits for the answer. */
  signal: AbortSignal
}

/** Answers prompts in place of the CLI. `args` are those that the CLI would have been started with. */
export interface IExecutor {
  /** Answers a `query`. */
  execute(args: readonly string[], options: ExecuteOptions): Awaitable<ExecutorResult>
  /** Answers a `stream`. Its last event is a `result`. */
  stream(args: readonly string[], options: ExecuteOptions): AsyncIterable<StreamEvent>
}

/** @internal */
export function executing(executor: IExecutor): Callback {
  if (typeof executor.execute !== 'function')
    throw invalid('executor', 'expected `execute` and `stream` methods')
  return async ({ args, prompt, input, cwd, streaming, options }: Execution, { signal }, emit) => {
    const asked = { ...(options as Options), prompt, input, cwd, signal }
    if (!streaming) return executor.execute(args, asked)
    for await (const event of executor.stream(args, asked)) {
      signal.throwIfAborted()
      if (event.type === 'result') return event
      emit(event)
    }
    throw new Error('the stream ended without a `result` event')
  }
}

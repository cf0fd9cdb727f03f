import { callable, record } from './checks.js'
import { invalid } from './errors.js'
import { Feed, owningReader } from './feed.js'
import { TowlineError } from './generated/errors.js'
import type { BatchOptions, BatchOutcome } from './generated/types.js'
import type { ClaudeOptions, QueryOptions } from './options.js'
import { type Settled, settle } from './results.js'
import type { StandardSchema } from './schema.js'
import type { Scope } from './scope.js'
import { refuseAborted } from './signal.js'

/** One prompt of a batch, alone or with options of its own. */
export type Job<T = unknown> = string | { prompt: string; options?: ClaudeOptions<T> | undefined }

/** How one prompt of a batch ended, and how far the batch has come. */
export type Outcome<T = unknown> = Omit<BatchOutcome, 'result' | 'error'> & Settled<T>

/** How a streamed batch runs, and the options that its prompts share. */
export interface ParallelStreamOptions<T = unknown> extends QueryOptions<T>, BatchOptions {}

/** How a batch runs, and the options that its prompts share. */
export interface ParallelOptions<T = unknown> extends ParallelStreamOptions<T> {
  /** Called as each prompt ends. If it throws, the batch stops and fails with that exception. */
  onProgress?: ((outcome: Outcome<T>) => unknown) | undefined
}

function start<T>(
  client: Scope,
  method: 'parallel' | 'parallelStream',
  jobs: Iterable<Job<T>>,
  { signal, concurrency, settle: keepGoing, ...options }: ParallelStreamOptions<T>,
  onProgress?: (outcome: Outcome<T>) => unknown,
): {
  feed: Feed<Outcome<T>, Outcome<T>[]>
  complete(outcomes: readonly (BatchOutcome | Outcome<T>)[]): Promise<void>
} {
  refuseAborted(signal)
  if (typeof jobs !== 'object' || !jobs?.[Symbol.iterator])
    throw invalid('jobs', 'expected a list of prompts')
  const ownSchemas = new Map<number, StandardSchema | undefined>()
  const { link, inherited } = client.open(method, options, (shared) => ({
    batch: { concurrency, settle: keepGoing },
    progress: onProgress && true,
    jobs: Array.from(jobs, (job, index) => {
      if (typeof job !== 'object' || !job) return { prompt: job }
      const { options, callbacks, inherited } = shared.nested(job.options)
      if (inherited.schema !== shared.inherited.schema) ownSchemas.set(index, inherited.schema)
      return { ...job, options, callbacks }
    }),
  }))
  async function complete(outcomes: readonly (BatchOutcome | Outcome<T>)[]): Promise<void> {
    for (const outcome of outcomes) {
      await settle(
        outcome,
        link,
        ownSchemas.has(outcome.index) ? ownSchemas.get(outcome.index) : inherited.schema,
      )
    }
  }
  async function receive(outcomes: Outcome<T>[]): Promise<void> {
    await complete(outcomes)
    if (onProgress) for (const outcome of outcomes) await onProgress(outcome)
  }
  return { feed: new Feed(link, { signal, receive }), complete }
}

/** @internal */
export async function parallel<T>(
  client: Scope,
  jobs: Iterable<Job<T>>,
  given: ParallelOptions<T> | undefined,
): Promise<unknown[]> {
  const { onProgress, ...options } = record(given, 'options')
  const { feed, complete } = start(
    client,
    'parallel',
    jobs,
    options,
    onProgress && callable(onProgress, 'onProgress'),
  )
  const outcomes = await feed.finish().catch(async (error: unknown) => {
    if (error instanceof TowlineError) await complete(error.results ?? [])
    throw error
  })
  await complete(outcomes)
  return options.settle ? outcomes : outcomes.map((outcome) => outcome.result)
}

/** @internal */
export function parallelStream<T>(
  client: Scope,
  jobs: Iterable<Job<T>>,
  options: ParallelStreamOptions<T> | undefined,
): AsyncIterableIterator<Outcome<T>> {
  return owningReader(start(client, 'parallelStream', jobs, record(options, 'options')).feed)
}

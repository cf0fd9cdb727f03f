import { callable, record } from './checks.js'
import { invalid } from './errors.js'
import { Feed, owningReader } from './feed.js'
import { TowlineError } from './generated/errors.js'
import type { BatchOptions, BatchOutcome } from './generated/types.js'
import { JobSource } from './job-source.js'
import type { NumberedSchema } from './link.js'
import type { ClaudeOptions, QueryOptions } from './options.js'
import { type Settled, settle } from './results.js'
import type { Layer, Scope } from './scope.js'
import { refuseAborted } from './signal.js'

/** One prompt of a batch, alone or with options of its own. */
export type Job<T = unknown> = string | { prompt: string; options?: ClaudeOptions<T> | undefined }

/** The prompts of a batch: a list, or any iterator or generator. */
export type Jobs<T = unknown> = Iterable<Job<T>> | AsyncIterable<Job<T>>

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
  jobs: Jobs<T>,
  { signal, concurrency, settle: keepGoing, checkpoint, ...options }: ParallelStreamOptions<T>,
  onProgress?: (outcome: Outcome<T>) => unknown,
): {
  feed: Feed<Outcome<T>, Outcome<T>[]>
  complete(outcomes: readonly (BatchOutcome | Outcome<T>)[]): Promise<void>
} {
  refuseAborted(signal)
  if (!isIterable(jobs) && !isAsyncIterable(jobs)) throw invalid('jobs', 'expected a list of prompts')
  // A job's schema is kept until its outcome has been parsed.
  const ownSchemas = new Map<number, NumberedSchema>()
  function describe(job: object, index: number, own: Layer): object {
    if (own.schema) ownSchemas.set(index, own.schema)
    return { ...job, options: own.options, callbacks: own.callbacks }
  }
  // A list is in memory already, so all of it is checked before anything is spent.
  const isListed = method === 'parallel' || Array.isArray(jobs) || jobs instanceof Set
  const scope = client.open(method, options, (shared) => ({
    batch: { concurrency, settle: keepGoing, checkpoint },
    progress: onProgress && true,
    jobs: isListed
      ? Array.from(jobs as Iterable<Job<T>>, (job, index) =>
          hasFields(job) ? describe(job, index, shared.nested(job.options)) : { prompt: job },
        )
      : undefined,
  }))
  const { link } = scope
  function add(job: Job<T>, index: number): boolean {
    if (!hasFields(job)) return link.call('add', { prompt: job })
    return scope.nested(job.options, (own) => link.call('add', describe(job, index, own)))
  }
  const source = isListed ? undefined : new JobSource(link, jobs, add)
  async function complete(outcomes: readonly (BatchOutcome | Outcome<T>)[]): Promise<void> {
    for (const outcome of outcomes) await settle(outcome, link, ownSchemas.get(outcome.index))
  }
  async function receive(outcomes: Outcome<T>[]): Promise<void> {
    await complete(outcomes)
    if (method === 'parallelStream') for (const { index } of outcomes) ownSchemas.delete(index)
    source?.makeRoom(outcomes.length)
    if (onProgress) for (const outcome of outcomes) await onProgress(outcome)
  }
  function ended(): { error: unknown } | undefined {
    source?.close()
    return source?.failure
  }
  return { feed: new Feed(link, { signal, receive, ended }), complete }
}

function hasFields<T>(job: Job<T>): job is Exclude<Job<T>, string> {
  return typeof job === 'object' && job !== null
}

function isIterable(jobs: unknown): boolean {
  return typeof jobs === 'object' && jobs !== null && Symbol.iterator in jobs
}

function isAsyncIterable(jobs: unknown): boolean {
  return typeof jobs === 'object' && jobs !== null && Symbol.asyncIterator in jobs
}

async function gather<T>(jobs: Jobs<T>): Promise<Job<T>[]> {
  const all = []
  for await (const job of jobs) all.push(job)
  return all
}

/** @internal */
export async function parallel<T>(
  client: Scope,
  jobs: Jobs<T>,
  given: ParallelOptions<T> | undefined,
): Promise<unknown[]> {
  const { onProgress, ...options } = record(given, 'options')
  const { feed, complete } = start(
    client,
    'parallel',
    isAsyncIterable(jobs) ? await gather(jobs) : jobs,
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
  jobs: Jobs<T>,
  options: ParallelStreamOptions<T> | undefined,
): AsyncIterableIterator<Outcome<T>> {
  return owningReader(start(client, 'parallelStream', jobs, record(options, 'options')).feed)
}

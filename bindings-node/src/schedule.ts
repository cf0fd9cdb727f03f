import { record } from './checks.js'
import { SCHED_ERROR, SCHED_RESULT } from './constants.js'
import { detached } from './detached.js'
import { warn } from './errors.js'
import { Feed, owningReader, request } from './feed.js'
import { AbortError, type TowlineError } from './generated/errors.js'
import { Listeners } from './listeners.js'
import type { QueryOptions } from './options.js'
import { type QueryResult, type Settled, settle } from './results.js'
import type { Scope } from './scope.js'
import { refuseAborted } from './signal.js'

/** How one run of a scheduled job ended. `index` counts the runs from 0. */
export type Tick<T = unknown> = { index: number } & Settled<T>

interface JobEvents<T> {
  result: QueryResult<T>
  error: TowlineError
}

/** A prompt that runs again and again. It keeps Node alive until it is stopped. */
export class ScheduledJob<T = unknown> implements AsyncIterable<Tick<T>>, AsyncDisposable {
  readonly #feed: Feed<Tick<T>, void>
  readonly #listeners = new Listeners([SCHED_RESULT, SCHED_ERROR])

  /** @internal */
  constructor(client: Scope, interval: string | number, prompt: string, given: QueryOptions<T> | undefined) {
    const { signal, ...options } = record(given, 'options')
    refuseAborted(signal)
    const { link } = client.open('loop', options, () => ({ interval, prompt }))
    const receive = async (ticks: Tick<T>[]) => {
      for (const tick of ticks) {
        await settle(tick, link)
        if (tick.error) this.#report(tick.error)
        else this.#listeners.emit(SCHED_RESULT, tick.result)
      }
    }
    this.#feed = new Feed(link, { signal, receive })
    void this.#feed.flow().then(() => {
      const { end } = this.#feed
      if (end && 'error' in end && !(end.error instanceof AbortError)) this.#report(end.error)
    })
  }

  /** Calls `listener` with each run's result, or with each run's error. */
  on<K extends keyof JobEvents<T>>(type: K, listener: (value: JobEvents<T>[K]) => unknown): this {
    this.#listeners.add(type, listener)
    return this
  }

  /** Removes a listener. */
  off<K extends keyof JobEvents<T>>(type: K, listener: (value: JobEvents<T>[K]) => unknown): this {
    this.#listeners.remove(type, listener)
    return this
  }

  /** Stops the job and any run in progress. It need not be awaited. */
  stop(): Promise<void> {
    return detached('stop', () => request(this.#feed.link, 'close'))
  }

  /** Each run from now on. Leaving the loop stops the job. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Tick<T>> {
    return owningReader(this.#feed)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop()
  }

  #report(error: unknown): void {
    if (!this.#listeners.emit(SCHED_ERROR, error) && !this.#feed.reading)
      warn('a scheduled run failed', error)
  }
}

import type { Readable } from 'node:stream'
import { record } from './checks.js'
import { ConversationControls } from './controls.js'
import { detached } from './detached.js'
import { type Failure, revive, warn } from './errors.js'
import { Feed, Reader } from './feed.js'
import * as eventNames from './generated/constants.js'
import { AbortError } from './generated/errors.js'
import type { Event } from './generated/types.js'
import type { Link } from './link.js'
import { Listeners } from './listeners.js'
import type { QueryOptions } from './options.js'
import { parsed, type QueryResult } from './results.js'
import type { Scope } from './scope.js'
import { refuseAborted } from './signal.js'
import { readable } from './streams.js'

/** @internal */
export const EVENT_TYPES: readonly string[] = Object.values(eventNames)

/** @internal Gives an `error` event its typed error. */
export function reviveEvent(event: Event, link: Link): void {
  if (event.type === 'error') event.error = revive(event.error as unknown as Failure, link.causes)
  // An event is not parsed, so the name of its schema is of no use.
  else if (event.type === 'result') Reflect.deleteProperty(event, 'schemaId')
}

/** @internal Runs a turn whose events nobody reads. */
export async function answer<T>(
  parent: Scope,
  method: 'query' | 'resolve',
  params: object,
  given: QueryOptions | undefined,
): Promise<QueryResult<T>> {
  const { signal, ...options } = record(given, 'options')
  refuseAborted(signal)
  const { link } = parent.open(method, options, () => params)
  return parsed(await new Feed<never, QueryResult>(link, { signal }).finish(), link)
}

/** One turn, already under way. Iterate it, or listen with `on` and await `done`. */
export class StreamHandle<T = unknown>
  extends ConversationControls
  implements AsyncIterable<Event>, AsyncDisposable
{
  readonly #feed: Feed<Event, QueryResult>
  readonly #listeners = new Listeners(EVENT_TYPES)
  #result: Promise<QueryResult<T>> | undefined

  /** @internal */
  constructor(parent: Scope, prompt: string, given: QueryOptions | undefined) {
    const { signal, ...options } = record(given, 'options')
    refuseAborted(signal)
    super(parent.open('stream', options, () => ({ prompt })))
    this.#feed = new Feed(this.scope.link, { signal, receive: (events) => this.#receive(events) })
  }

  /** The turn's id, which its result has too. */
  get turnId(): string {
    return this.scope.link.call('turnId')
  }

  /** Calls `listener` with each event of one type. If it throws or rejects, the turn stops and fails with that exception. */
  on<K extends Event['type']>(type: K, listener: (event: Extract<Event, { type: K }>) => unknown): this {
    this.#listeners.add(type, listener)
    void this.#feed.flow()
    return this
  }

  /** Removes a listener. */
  off<K extends Event['type']>(type: K, listener: (event: Extract<Event, { type: K }>) => unknown): this {
    this.#listeners.remove(type, listener)
    return this
  }

  /** Runs the turn to its end and gives its result. */
  done(): Promise<QueryResult<T>> {
    this.#result ??= detached('a turn', async () => parsed(await this.#feed.value(), this.scope.link))
    return this.#result
  }

  /** Runs the turn to its end and gives its final text. */
  text(): Promise<string> {
    return detached('a turn', async () => (await this.done()).text)
  }

  /** The reply's text as a Node stream. Destroying it interrupts the turn. */
  toReadable(): Readable {
    return readable(this.#read())
  }

  /** Each event in order. Leaving the loop early interrupts the turn. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Event> {
    return this.#read()
  }

  /** Interrupts the turn, if it still runs, and waits for its end. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#leave()
  }

  #read(): Reader<Event> {
    return new Reader(this.#feed, () => void this.#leave())
  }

  async #leave(): Promise<void> {
    this.#feed.stopReading()
    if (!this.#feed.end) this.interrupt()
    await this.#feed.value().catch(() => {})
  }

  #receive(events: Event[]): void {
    for (const event of events) {
      reviveEvent(event, this.scope.link)
      const heard = this.#listeners.emit(event.type, event, this.#fail)
      if (event.type === 'error' && event.endsTurn && !heard && !this.#watched) {
        if (!(event.error instanceof AbortError)) warn('a turn failed', event.error)
      }
    }
  }

  /** Returns whether the error will reach anybody. */
  readonly #fail = (error: unknown): boolean => this.#feed.fail(error) && this.#watched

  /** Whether the turn's failure would reach anybody. */
  get #watched(): boolean {
    return this.#feed.awaited || this.#feed.reading
  }
}

import { type Failure, revive } from './errors.js'
import { AbortError } from './generated/errors.js'
import type { Link } from './link.js'
import { wait } from './native.js'
import { onAbort } from './signal.js'

interface Batch<Item> {
  items: Item[]
  /** Where each text that follows the JSON belongs. */
  apart: [item: number, block: number | null][]
  /** If present, `items` are the bare texts of `text` events that belong to this item. */
  textItem?: string
  end?: { value?: unknown; error?: Failure }
}

interface HoldsText {
  type: string
  text: string | undefined
  output: string | undefined
  content: HoldsText[]
}

interface Traits<Item> {
  /** Sees each batch before the reader does, and may complete its items in place. */
  receive?(items: Item[]): void | Promise<void>
  /** Runs at the end, and may give an error to take the place of a good end. */
  ended?(): { error: unknown } | undefined
  /** Whether a wait is for work in flight. By default it is. */
  busy?(): boolean
  signal?: AbortSignal | undefined
}

/** The items and the end of one handle. It takes a batch only when somebody wants one. */
export class Feed<Item, Value> {
  /** What the reader has yet to take, from `position` on. */
  items: Item[] = []
  position = 0
  /** Whether items are kept for a reader. */
  reading = false
  /** Whether somebody waits for the end. */
  awaited = false
  end: { value: Value } | { error: unknown } | undefined
  readonly #traits: Traits<Item>
  readonly #forgetSignal: (() => void) | undefined
  #pulling: Promise<void> | undefined
  #flowing = false
  #override: { error: unknown } | undefined

  constructor(
    readonly link: Link,
    traits: Traits<Item> = {},
  ) {
    this.#traits = traits
    this.#forgetSignal = traits.signal ? onAbort(traits.signal, () => this.cancel()) : undefined
  }

  cancel(): void {
    if (!this.end) this.link.call('cancel')
  }

  /** Stops the work, and makes `error` its end. Returns false if it has ended or failed already. */
  fail(error: unknown): boolean {
    if (this.end || this.#override) return false
    this.#override = { error }
    this.cancel()
    return true
  }

  /** Takes the next batch. It never rejects: a failure becomes the end. */
  pull(): Promise<void> {
    this.#pulling ??= this.#take()
    return this.#pulling
  }

  /** Takes batches as they come, except while a reader sets the pace. */
  async flow(): Promise<void> {
    if (this.#flowing) return
    this.#flowing = true
    while (!this.end && !this.reading) await this.pull()
    this.#flowing = false
  }

  async value(): Promise<Value> {
    this.awaited = true
    while (!this.end) await this.pull()
    if ('error' in this.end) throw this.end.error
    return this.end.value
  }

  /** The same, for a handle that has no use afterwards and need not wait for the collector. */
  async finish(): Promise<Value> {
    try {
      return await this.value()
    } finally {
      this.link.call('release')
    }
  }

  /** Discards what the reader has not taken. */
  stopReading(): void {
    this.reading = false
    this.items = []
    this.position = 0
  }

  async #take(): Promise<void> {
    const { handle } = this.link
    let drained: string[]
    do {
      const hold = this.#traits.busy?.() === false ? 'idle' : 'busy'
      await new Promise<void>((resume) => wait({ handle, resume }, hold))
      drained = handle.drain()
    } while (drained[0] === undefined)
    const batch: Batch<Item> = JSON.parse(drained[0])
    const { apart, textItem: itemId, end } = batch
    const items =
      itemId === undefined ? batch.items : batch.items.map((text) => ({ type: 'text', text, itemId }) as Item)
    let next = 1
    for (const [item, block] of apart) {
      const whole = items[item] as HoldsText
      const holder = block === null ? whole : (whole.content[block] as HoldsText)
      if (holder.type === 'tool') holder.output = drained[next++]
      else holder.text = drained[next++]
    }
    try {
      await this.#traits.receive?.(items)
      if (this.reading) this.#keep(items)
    } catch (error) {
      this.fail(error)
    }
    if (end) {
      this.#forgetSignal?.()
      const good = this.#traits.ended?.() ?? { value: end.value as Value }
      this.end = this.#override ?? (end.error ? { error: this.#error(end.error) } : good)
    }
    this.#pulling = undefined
  }

  #keep(items: Item[]): void {
    if (this.position === this.items.length) {
      this.items = items
      this.position = 0
    } else {
      for (const item of items) this.items.push(item)
    }
  }

  #error(failure: Failure): Error {
    const error = revive(failure, this.link.causes)
    const { signal } = this.#traits
    if (error instanceof AbortError && signal?.aborted) error.cause = signal.reason
    return error
  }
}

/** One pass over a feed. Written by hand because a generator costs several promises for each item. */
export class Reader<Item> implements AsyncIterableIterator<Item> {
  readonly #feed: Feed<Item, unknown>
  readonly #leave: (() => void) | undefined
  #closed = false

  /** `leave` runs if the pass is left before the feed's end. */
  constructor(feed: Feed<Item, unknown>, leave?: () => void) {
    this.#feed = feed
    this.#leave = leave
    feed.reading = true
  }

  next(): Promise<IteratorResult<Item, undefined>> {
    const feed = this.#feed
    if (!this.#closed && feed.position < feed.items.length) {
      return Promise.resolve({ value: feed.items[feed.position++] as Item, done: false })
    }
    return this.#refill()
  }

  /** The items that have arrived, which `next` would give without waiting. */
  takeArrived(): Item[] {
    const feed = this.#feed
    const items = this.#closed ? [] : feed.items.slice(feed.position)
    feed.position += items.length
    return items
  }

  async #refill(): Promise<IteratorResult<Item, undefined>> {
    const feed = this.#feed
    while (!this.#closed) {
      if (feed.position < feed.items.length)
        return { value: feed.items[feed.position++] as Item, done: false }
      if (feed.end) {
        this.close()
        if ('error' in feed.end) throw feed.end.error
      } else {
        await feed.pull()
      }
    }
    return { value: undefined, done: true }
  }

  async return(): Promise<IteratorResult<Item, undefined>> {
    if (!this.#closed) {
      this.close()
      if (!this.#feed.end) this.#leave?.()
    }
    return { value: undefined, done: true }
  }

  protected close(): void {
    this.#closed = true
  }

  [Symbol.asyncIterator](): this {
    return this
  }
}

/** A pass that owns the work: leaving it early cancels the work. */
export function owningReader<Item>(feed: Feed<Item, unknown>): Reader<Item> {
  return new Reader(feed, () => {
    feed.stopReading()
    feed.cancel()
    void feed.flow()
  })
}

/** Opens a request that has one answer. */
export async function request<T = void>(link: Link, method: string, params?: object): Promise<T> {
  return await new Feed<never, T>(link.open(method, params)).finish()
}

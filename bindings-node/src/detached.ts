import { setImmediate } from 'node:timers'
import { warn } from './errors.js'
import { AbortError } from './generated/errors.js'

class Watched<T> extends Promise<T> {
  observed = false

  static override get [Symbol.species](): PromiseConstructor {
    return Promise
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<A = T, B = never>(
    fulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.observed = true
    return super.then(fulfilled, rejected)
  }
}

/** @internal Starts work that need not be awaited. A failure that nobody handles is a warning, not a crash. */
export function detached<T>(what: string, start: () => Promise<T>): Promise<T> {
  const promise = new Watched<T>((resolve) => resolve(start()))
  promise.catch((error: unknown) =>
    setImmediate(() => {
      if (!promise.observed && !(error instanceof AbortError)) warn(`${what} failed`, error)
    }),
  )
  promise.observed = false
  return promise
}

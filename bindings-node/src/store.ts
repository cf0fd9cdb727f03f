// Session stores, which keep conversations where any machine can resume them.

import { request } from './feed.js'
import { Link } from './link.js'

/**
 * Text values under keys, each written once. Towline decides the keys and the values, and makes several calls at once.
 * `checkSessionStore` from `towline/testing` tests an implementation.
 */
export interface SessionStore {
  /** Stores the value durably and gives true, unless the key exists. Of callers that race, exactly one wins. */
  create(key: string, value: string): boolean | Promise<boolean>
  /** The key's value, if it exists. */
  read(key: string): string | null | undefined | Promise<string | null | undefined>
  /** Every key that starts with the prefix, in any order. The prefix ends with `/`. */
  list(prefix: string): readonly string[] | Promise<readonly string[]>
  /** Removes the key, if it exists. */
  delete(key: string): unknown
}

const paths = new WeakMap<object, string | null>()

/** The path by which the core can use its own store directly, unless a method has been replaced. */
export function directPath(store: SessionStore): string | null | undefined {
  const isPlain = Object.getPrototypeOf(store) === DirectoryStore.prototype && Object.keys(store).length === 0
  return isPlain ? paths.get(store) : undefined
}

/** A session store in a directory, such as a volume that several machines mount. */
export class DirectoryStore implements SessionStore {
  readonly #link: Link

  constructor(path: string | URL) {
    this.#link = Link.root().open('directoryStore', { path })
    paths.set(this, this.#link.call<string | null>('path'))
  }

  create(key: string, value: string): Promise<boolean> {
    return request(this.#link, 'create', { args: [key, value] })
  }

  read(key: string): Promise<string | null> {
    return request(this.#link, 'read', { args: [key] })
  }

  list(prefix: string): Promise<string[]> {
    return request(this.#link, 'list', { args: [prefix] })
  }

  delete(key: string): Promise<void> {
    return request(this.#link, 'delete', { args: [key] })
  }
}

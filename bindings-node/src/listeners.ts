import { invalid } from './errors.js'

type Listener = (value: never) => unknown

/** Listeners by name. A list is replaced rather than changed, so a listener may add or remove others. */
export class Listeners {
  readonly #byName = new Map<string, readonly Listener[]>()

  /** `names` are those that can occur; `onThrow` gets a listener's exception. */
  constructor(
    readonly names: readonly string[],
    readonly onThrow: (error: unknown) => void,
  ) {}

  add(name: string, listener: Listener): void {
    if (!this.names.includes(name)) throw invalid('type', `there is no event called ${JSON.stringify(name)}`)
    if (typeof listener !== 'function') throw invalid('listener', 'expected a function')
    this.#byName.set(name, [...(this.#byName.get(name) ?? []), listener])
  }

  remove(name: string, listener: Listener): void {
    this.#byName.set(name, this.#byName.get(name)?.filter((other) => other !== listener) ?? [])
  }

  /** Returns whether anybody listened. */
  emit(name: string, value: unknown): boolean {
    const listeners = this.#byName.get(name)
    if (!listeners) return false
    for (const listener of listeners) {
      try {
        listener(value as never)
      } catch (error) {
        this.onThrow(error)
      }
    }
    return listeners.length > 0
  }
}

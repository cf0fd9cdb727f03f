// The addon, and waiting on its handles. This file alone decides whether a wait keeps Node alive.

import { setImmediate, setInterval } from 'node:timers'
import { loadAddon } from './addon.js'

/** The core's handle, as docs/boundary.md describes it. */
export interface Handle {
  readonly id: number
  call(method: string, params: string): string
  open(method: string, params: string): Handle
  /** Whether there is something to drain. If not, the addon tells `wake` when there is. */
  watch(): boolean
  drain(): string[]
}

export interface Waiter {
  readonly handle: Handle
  resume(): void
}

/** `busy` keeps Node alive, `idle` does not, and `weak` does not even keep the waiter from being collected. */
export type Hold = 'busy' | 'idle' | 'weak'

const waiting = new Map<number, { deref(): Waiter | undefined }>()
const busy = new Set<number>()
const collected = new FinalizationRegistry<number>((id) => waiting.delete(id))
const weakReferences = new WeakMap<Waiter, WeakRef<Waiter>>()
let keepAlive: NodeJS.Timeout | undefined
let root: Handle | undefined

/** Loads the addon on first use. */
export function rootHandle(): Handle {
  if (!root) {
    const addon = loadAddon<{ Handle: new (notify: (id: number) => void) => Handle }>()
    root = new addon.Handle(wake)
    process.on('beforeExit', deliverRest)
  }
  return root
}

/** Resumes the waiter once, in a later turn of the event loop, so that a flood cannot starve timers. */
export function wait(waiter: Waiter, hold: Hold): void {
  const { id } = waiter.handle
  waiting.set(id, hold === 'weak' ? weakly(waiter) : { deref: () => waiter })
  if (waiter.handle.watch()) {
    setImmediate(wake, id)
  } else if (hold === 'busy') {
    busy.add(id)
    keepAlive ??= setInterval(() => {}, 2 ** 30)
    keepAlive.ref()
  }
}

function weakly(waiter: Waiter): WeakRef<Waiter> {
  let reference = weakReferences.get(waiter)
  if (!reference) {
    reference = new WeakRef(waiter)
    weakReferences.set(waiter, reference)
    collected.register(waiter, waiter.handle.id)
  }
  return reference
}

function wake(id: number): void {
  const waiter = waiting.get(id)?.deref()
  waiting.delete(id)
  if (busy.delete(id) && busy.size === 0) keepAlive?.unref()
  waiter?.resume()
}

/** A turn's end can overtake its last events on their way to an idle reader. Node must not exit in between. */
function deliverRest(): void {
  for (const [id, reference] of waiting) {
    if (reference.deref()?.handle.watch()) setImmediate(wake, id)
  }
}

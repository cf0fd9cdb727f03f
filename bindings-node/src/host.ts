// Runs the caller's functions when the core asks for them.

import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks'
import { setTimeout } from 'node:timers'
import type { CallContext } from './callbacks.js'
import { messageOf, ToolError } from './errors.js'
import { Link } from './link.js'
import { type Handle, type Waiter, wait } from './native.js'

interface Call {
  type: 'call'
  request: number
  callback: number
  input: never
  conversation: number
  sessionId?: string
  toolUseId?: string
}

type Request = Call | { type: 'cancel'; request: number } | { type: 'release'; callback: number }

/** What the core calls. `emit` is for an executor's events. */
export type Callback = (input: never, context: CallContext, emit: (event: unknown) => void) => unknown

/** An error may reach several readers, so a cause cannot go when it is first used. The newest are kept. */
const CAUSES_KEPT = 1024

const callers = new AsyncLocalStorage<{ conversation: number | undefined }>()
let callersRunning = 0
let disabling: NodeJS.Timeout | undefined
let nextNumber = 0

/** The conversation that waits for the callback in which this code runs. */
export function currentCaller(): number | undefined {
  return callers.getStore()?.conversation
}

async function asCaller(conversation: number, run: () => unknown): Promise<unknown> {
  const caller: { conversation: number | undefined } = { conversation }
  callersRunning += 1
  try {
    return await callers.run(caller, run)
  } finally {
    // Work that the callback left behind holds nobody up.
    caller.conversation = undefined
    callersRunning -= 1
    // While it is enabled, every promise in the process is slower, and so is turning it on for each call.
    if (!disabling) disabling = setTimeout(disableIfUnused, 10).unref()
  }
}

function disableIfUnused(): void {
  disabling = undefined
  if (callersRunning === 0) callers.disable()
}

interface Registered {
  callback: Callback
  /** Whether a conversation waits for it, so that calls made inside it are nested work. */
  nests: boolean
  /** The async context of the call that passed it, for the application's own `AsyncLocalStorage`. */
  origin: AsyncResource
}

/** The functions that one call passes, by their numbers. */
export class Registry extends Map<number, Registered> {
  add(callback: Callback, nests = true): number {
    this.set(nextNumber, { callback, nests, origin: new AsyncResource('Towline') })
    return nextNumber++
  }
}

/** Only its client's handles hold it, so a dropped client is collected even if a callback refers to it. */
export class Host implements Waiter {
  readonly handle: Handle = Link.root().open('host').handle
  readonly #causes = new Map<number, unknown>()
  readonly link: Link = new Link(this.handle, this, this.#causes)
  readonly #registered = new Registry()
  readonly #running = new Map<number, AbortController>()

  constructor() {
    wait(this, 'weak')
  }

  adopt(registry: Registry): void {
    for (const [number, registered] of registry) this.#registered.set(number, registered)
  }

  resume(): void {
    const { items, end }: { items: Request[]; end?: object } = JSON.parse(
      this.handle.drain()[0] ?? '{"items":[]}',
    )
    if (!end) wait(this, 'weak')
    for (const item of items) {
      if (item.type === 'call') void this.#serve(item)
      else if (item.type === 'cancel') this.#running.get(item.request)?.abort()
      else this.#registered.delete(item.callback)
    }
    if (end) for (const controller of this.#running.values()) controller.abort()
  }

  async #serve({
    request,
    callback: number,
    input,
    conversation,
    sessionId,
    toolUseId,
  }: Call): Promise<void> {
    const controller = new AbortController()
    this.#running.set(request, controller)
    try {
      const { callback, nests, origin } = this.#registered.get(number) as Registered
      const context = {
        // Node makes the signal when it is first asked for, which costs more than the rest of a call.
        get signal() {
          return controller.signal
        },
        sessionId,
        toolUseId,
      }
      const run = () => callback(input, context, (event) => this.link.call('emit', { request, event }))
      const value = await origin.runInAsyncScope(nests ? () => asCaller(conversation, run) : run)
      this.link.call('respond', { request, value: value ?? null })
    } catch (error) {
      this.#refuse(request, error)
    } finally {
      this.#running.delete(request)
    }
  }

  #refuse(request: number, error: unknown): void {
    this.#causes.set(request, error)
    if (this.#causes.size > CAUSES_KEPT) this.#causes.delete(this.#causes.keys().next().value as number)
    this.link.call('respond', { request, error: messageOf(error), forModel: error instanceof ToolError })
  }
}

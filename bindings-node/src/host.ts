// Runs the caller's functions when the core asks for them.

import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks'
import { setTimeout } from 'node:timers'
import type { CallContext } from './callbacks.js'
import { messageOf, ToolError } from './errors.js'
import { Link } from './link.js'
import { type Handle, type Waiter, wait } from './native.js'
import { withinSpan } from './tracing.js'

interface Call {
  type: 'call'
  request: number
  callback: number
  input: never
  conversation: number
  context?: number
  span?: string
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
}

/** The async context of a call, in which the callbacks that serve it see the application's `AsyncLocalStorage`. */
export class CallSite {
  readonly number = nextNumber++
  readonly resource = new AsyncResource('Towline')
}

/** For work that serves no call, such as starting a spare. */
const NO_CALL_SITE = new CallSite()

/** Keeps a conversation's call site for as long as its handle. */
const conversationSites = new WeakMap<Link, CallSite>()

/** The functions that one call passes, by their numbers. */
export class Registry extends Map<number, Registered> {
  add(callback: Callback, nests = true): number {
    this.set(nextNumber, { callback, nests })
    return nextNumber++
  }
}

/** Only its client's handles hold it, so a dropped client is collected even if a callback refers to it. */
export class Host implements Waiter {
  readonly handle: Handle = Link.root().open('host').handle
  readonly #causes = new Map<number, unknown>()
  readonly link: Link = new Link(this.handle, this, this.#causes)
  readonly #registered = new Registry()
  readonly #callSites = new Map<number, { deref(): CallSite | undefined }>()
  readonly #running = new Map<number, AbortController>()

  constructor() {
    wait(this, 'weak')
  }

  adopt(registry: Registry): void {
    for (const [number, registered] of registry) this.#registered.set(number, registered)
  }

  get hasCallbacks(): boolean {
    return this.#registered.size > 0
  }

  /**
   * Keeps a call site until the core releases it. A `conversation` ends when its handle is collected,
   * and the context may refer to that handle, so only the handle may hold the context.
   */
  keep(site: CallSite, conversation?: Link): void {
    if (conversation) conversationSites.set(conversation, site)
    this.#callSites.set(site.number, conversation ? new WeakRef(site) : { deref: () => site })
  }

  #release(number: number): void {
    this.#registered.delete(number)
    this.#callSites.delete(number)
  }

  resume(): void {
    const { items, end }: { items: Request[]; end?: object } = JSON.parse(
      this.handle.drain()[0] ?? '{"items":[]}',
    )
    if (!end) wait(this, 'weak')
    for (const item of items) {
      if (item.type === 'call') void this.#serve(item)
      else if (item.type === 'cancel') this.#running.get(item.request)?.abort()
      else this.#release(item.callback)
    }
    if (end) for (const controller of this.#running.values()) controller.abort()
  }

  async #serve({
    request,
    callback: number,
    input,
    conversation,
    context: siteNumber = NO_CALL_SITE.number,
    span,
    sessionId,
    toolUseId,
  }: Call): Promise<void> {
    const controller = new AbortController()
    this.#running.set(request, controller)
    try {
      const { callback, nests } = this.#registered.get(number) as Registered
      const { resource } = this.#callSites.get(siteNumber)?.deref() ?? NO_CALL_SITE
      const context = {
        // Node makes the signal when it is first asked for, which costs more than the rest of a call.
        get signal() {
          return controller.signal
        },
        sessionId,
        toolUseId,
      }
      const emit = (event: unknown) => this.link.call('emit', { request, event })
      const run = () => withinSpan(span, () => callback(input, context, emit))
      const value = await resource.runInAsyncScope(nests ? () => asCaller(conversation, run) : run)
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

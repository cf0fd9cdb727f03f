// Gives the core's spans to OpenTelemetry. Its API is loaded only once the application has registered a tracer provider.

import type { Attributes, Context, Span } from '@opentelemetry/api'
import { warn } from './errors.js'

type Api = typeof import('@opentelemetry/api')

interface Start {
  type: 'start'
  id: string
  parentId: string | null
  remoteParent: [traceId: string, spanId: string, traceFlags: number] | null
  name: string
  isClient: boolean
  timeMs: number
  attributes: Attributes
}

interface End {
  type: 'end'
  id: string
  timeMs: number
  attributes: Attributes
  hasFailed: boolean
}

/** Where every copy of version 1 of the API keeps what has been registered. */
const REGISTRATIONS = Symbol.for('opentelemetry.js.api.1')

/** Null if it could not be loaded. */
let loaded: Api | null | undefined

/** The spans that are open, by the core's ids. */
const open = new Map<string, Span>()

/** @internal Whether the application has registered a tracer provider. */
export function isTraced(): boolean {
  if (!Reflect.get(globalThis, REGISTRATIONS)?.trace) return false
  if (loaded === undefined) loaded = load()
  return loaded !== null
}

function load(): Api | null {
  try {
    return require('@opentelemetry/api')
  } catch (error) {
    warn('Towline makes no spans, because it cannot load @opentelemetry/api', error)
    return null
  }
}

/** @internal Starts or ends a span. It runs in the context of the call, whose span is the parent of a turn's. */
export function applySpanChange(change: Start | End): string | undefined {
  if (!loaded) return undefined
  if (change.type === 'start') return start(loaded, change)
  end(loaded, change)
  return undefined
}

/** @internal Runs `work` with that span as the active one. */
export function withinSpan<T>(id: string | undefined, work: () => T): T {
  const span = id && open.get(id)
  if (!span || !loaded) return work()
  return loaded.context.with(loaded.trace.setSpan(loaded.context.active(), span), work)
}

/** Gives the new span's `traceparent`. */
function start(api: Api, change: Start): string | undefined {
  const kind = change.isClient ? api.SpanKind.CLIENT : api.SpanKind.INTERNAL
  const options = { kind, attributes: change.attributes, startTime: hrTime(change.timeMs) }
  const span = api.trace.getTracer('towline').startSpan(change.name, options, parentOf(api, change))
  open.set(change.id, span)
  const ids = span.spanContext()
  if (!api.isSpanContextValid(ids)) return undefined
  return `00-${ids.traceId}-${ids.spanId}-${ids.traceFlags.toString(16).padStart(2, '0')}`
}

function parentOf({ context, trace }: Api, { parentId, remoteParent }: Start): Context {
  if (remoteParent) {
    const [traceId, spanId, traceFlags] = remoteParent
    return trace.setSpanContext(context.active(), { traceId, spanId, traceFlags, isRemote: true })
  }
  const parent = parentId && open.get(parentId)
  return parent ? trace.setSpan(context.active(), parent) : context.active()
}

function end(api: Api, change: End): void {
  const span = open.get(change.id)
  open.delete(change.id)
  span?.setAttributes(change.attributes)
  if (change.hasFailed) span?.setStatus({ code: api.SpanStatusCode.ERROR })
  span?.end(hrTime(change.timeMs))
}

function hrTime(milliseconds: number): [seconds: number, nanoseconds: number] {
  return [Math.floor(milliseconds / 1000), Math.floor((milliseconds % 1000) * 1e6)]
}

import { invalid } from './errors.js'
import { AbortError } from './generated/errors.js'

/** One listener for each signal, however many calls share it, so that Node reports no leak. */
const actions = new WeakMap<AbortSignal, Set<() => void>>()

export function refuseAborted(signal: AbortSignal | undefined): void {
  if (signal === undefined || signal === null) return
  if (typeof signal.addEventListener !== 'function') throw invalid('signal', 'expected an AbortSignal')
  if (signal.aborted) throw new AbortError('the call was cancelled before it began', { cause: signal.reason })
}

/** Returns the function that undoes it. */
export function onAbort(signal: AbortSignal, action: () => void): () => void {
  const pending = actions.get(signal) ?? new Set()
  if (!actions.has(signal)) {
    actions.set(signal, pending)
    signal.addEventListener('abort', runAll, { once: true })
  }
  pending.add(action)
  return () => pending.delete(action)
}

function runAll(this: AbortSignal): void {
  for (const action of actions.get(this) ?? []) action()
}

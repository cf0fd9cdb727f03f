import { type Failure, revive } from './errors.js'
import { OutputError, type TowlineError } from './generated/errors.js'
import type * as generated from './generated/types.js'
import type { Link } from './link.js'
import { check, type StandardSchema } from './schema.js'

/** The answer to one prompt. */
export interface TurnResult<T = unknown> extends generated.QueryResult {
  /** The value that meets `schema`, as the schema parsed it. Absent with no schema, or after an interrupt. */
  structured: T
}

type Counts = Pick<generated.Usage, 'inputTokens' | 'outputTokens'> & Partial<generated.Usage>

/** What any back end can say about an answer. Towline fills in the rest, to make a `TurnResult`. */
export interface QueryResult
  extends Pick<generated.QueryResult, 'text' | 'sessionId' | 'durationMs'>,
    Partial<Omit<generated.QueryResult, 'text' | 'sessionId' | 'durationMs' | 'usage' | 'cost'>> {
  /** This turn's tokens. */
  usage: Counts
  /** This turn's cost in dollars, where it is known. */
  cost?: number | null
}

/** Either an answer or an error. */
export type Settled<T> =
  { result: TurnResult<T>; error?: undefined } | { result?: undefined; error: TowlineError }

/** @internal Gives `structured` the schema's defaults and transforms. */
export async function parsed<T>(
  result: generated.QueryResult,
  schema: StandardSchema | undefined,
): Promise<TurnResult<T>> {
  if (!schema || result.structured === undefined) return result as TurnResult<T>
  const { value, problem } = await check(schema, result.structured)
  if (problem !== undefined) throw new OutputError(`the answer does not meet the schema: ${problem}`)
  return { ...result, structured: value as T }
}

/** @internal Completes a batch's outcome or a tick in place. */
export async function settle(
  outcome: { result?: generated.QueryResult | undefined; error?: unknown },
  link: Link,
  schema: StandardSchema | undefined,
): Promise<void> {
  if (outcome.error) outcome.error = revive(outcome.error as Failure, link.causes)
  if (outcome.result) outcome.result = await parsed(outcome.result, schema)
}

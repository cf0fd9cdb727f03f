import { type Failure, revive } from './errors.js'
import { OutputError, type TowlineError } from './generated/errors.js'
import type * as generated from './generated/types.js'
import type { Link, NumberedSchema } from './link.js'
import { check } from './schema.js'

/** The answer to one prompt. */
export interface QueryResult<T = unknown> extends generated.QueryResult {
  /** The value that meets `schema`, as the schema parsed it. Absent with no schema, or after an interrupt. */
  structured: T
}

type Counts = Pick<generated.Usage, 'inputTokens' | 'outputTokens'> & Partial<generated.Usage>

/** What an executor says about an answer. Towline fills in the rest. */
export interface ExecutorResult
  extends Pick<generated.QueryResult, 'text' | 'sessionId' | 'durationMs'>,
    Partial<Omit<generated.QueryResult, 'text' | 'sessionId' | 'durationMs' | 'usage' | 'cost'>> {
  /** This turn's tokens. */
  usage: Counts
  /** This turn's cost in dollars, where it is known. */
  cost?: number | null
}

/** Either an answer or an error. */
export type Settled<T> =
  { result: QueryResult<T>; error?: undefined } | { result?: undefined; error: TowlineError }

/** @internal Gives `structured` the defaults and transforms of the schema that the core names. `own` is a job's. */
export async function parsed<T>(
  given: generated.QueryResult & { schemaId?: number },
  link: Link,
  own?: NumberedSchema,
): Promise<QueryResult<T>> {
  if (given.schemaId === undefined) return given as QueryResult<T>
  const { schemaId, ...result } = given
  const schema = own?.id === schemaId ? own.schema : link.findSchema(schemaId)
  if (!schema) return result as QueryResult<T>
  const { value, problem } = await check(schema, result.structured)
  if (problem !== undefined) throw new OutputError(`the answer does not meet the schema: ${problem}`)
  return { ...result, structured: value as T }
}

/** @internal Completes a batch's outcome or a tick in place. */
export async function settle(
  outcome: { result?: generated.QueryResult | undefined; error?: unknown },
  link: Link,
  own?: NumberedSchema,
): Promise<void> {
  if (outcome.error) outcome.error = revive(outcome.error as Failure, link.causes)
  if (outcome.result) outcome.result = await parsed(outcome.result, link, own)
}

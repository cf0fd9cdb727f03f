import { invalid, messageOf } from './errors.js'
import { isRecord } from './json.js'

/** A JSON Schema. */
export type JsonSchema = Readonly<Record<string, unknown>>

interface Issue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

type Verdict<T> = { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly Issue[] }

/** A schema of zod, or of any library that follows standardschema.dev and can give a JSON Schema. */
export interface StandardSchema<T = unknown> {
  readonly '~standard': {
    readonly vendor: string
    readonly validate: (value: unknown) => Verdict<T> | Promise<Verdict<T>>
    readonly types?: { readonly output: T } | undefined
    readonly jsonSchema?: { readonly input: (options: { target: 'draft-2020-12' }) => JsonSchema }
  }
}

/** The fields of an object, each with its schema. */
export type Shape = Readonly<Record<string, StandardSchema>>

/** The object that a shape describes. */
export type ShapeOutput<S> = { -readonly [K in keyof S]: S[K] extends StandardSchema<infer T> ? T : never }

/** @internal */
export function isStandard(schema: unknown): schema is StandardSchema {
  return Object(schema) === schema && '~standard' in (schema as object)
}

/** @internal */
export function isShape(schema: unknown): schema is Shape {
  return isRecord(schema) && !isStandard(schema) && Object.values(schema as object).every(isStandard)
}

/** @internal The model writes what the schema reads, so this is the schema's input side. */
export function toJsonSchema(schema: StandardSchema, field: string): JsonSchema {
  const { jsonSchema, vendor } = schema['~standard']
  try {
    if (jsonSchema) return jsonSchema.input({ target: 'draft-2020-12' })
    // zod/mini, and zod before 4.2, keep the converter apart.
    if ('_zod' in schema) return require('zod/v4/core').toJSONSchema(schema, { io: 'input' })
  } catch (cause) {
    throw invalid(field, `has no JSON Schema: ${messageOf(cause)}`, { cause })
  }
  const remedy = vendor === 'zod' ? "import zod from 'zod/v4'" : 'wrap it as a Standard JSON Schema'
  throw invalid(field, `this ${vendor} schema cannot give a JSON Schema; ${remedy}`)
}

/** @internal */
export async function check(
  schema: StandardSchema,
  value: unknown,
): Promise<{ value?: unknown; problem?: string }> {
  const verdict = await schema['~standard'].validate(value)
  return verdict.issues ? { problem: verdict.issues.map(describe).join('; ') } : { value: verdict.value }
}

function describe({ message, path = [] }: Issue): string {
  const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.')
  return place ? `${place}: ${message}` : message
}

/** @internal Joins the fields without importing their library, of which the caller may have another copy. */
export function objectOf(shape: Shape, field: string): StandardSchema {
  const fields = Object.entries(shape)
  const input = () => ({
    type: 'object',
    properties: Object.fromEntries(
      fields.map(([key, schema]) => [key, nest(toJsonSchema(schema, `${field}.${key}`), key)]),
    ),
    required: fields.filter(([, schema]) => !mayBeAbsent(schema)).map(([key]) => key),
  })
  const validate = async (object: unknown): Promise<Verdict<unknown>> => {
    const entries: [string, unknown][] = []
    const issues: Issue[] = []
    for (const [key, schema] of fields) {
      const verdict = await schema['~standard'].validate((object as Record<string, unknown>)[key])
      if (verdict.issues) {
        issues.push(...verdict.issues.map(({ message, path = [] }) => ({ message, path: [key, ...path] })))
      } else if (verdict.value !== undefined) {
        entries.push([key, verdict.value])
      }
    }
    return issues.length > 0 ? { issues } : { value: Object.fromEntries(entries) }
  }
  return { '~standard': { vendor: 'towline', validate, jsonSchema: { input } } }
}

function mayBeAbsent(schema: StandardSchema): boolean {
  const verdict = schema['~standard'].validate(undefined)
  if (!(verdict instanceof Promise)) return !verdict.issues
  verdict.catch(() => {})
  return false
}

/** Moves a whole schema under a property, where its references to itself start from another root. */
function nest({ $schema: _dialect, ...schema }: JsonSchema, key: string): JsonSchema {
  const root = `#/properties/${encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1'))}`
  return JSON.parse(JSON.stringify(schema), (name, value) =>
    name === '$ref' && typeof value === 'string' ? value.replace(/^#/, root) : value,
  )
}

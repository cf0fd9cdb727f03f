import { invalid } from './errors.js'

/** The wrappers that the boundary puts around what the caller wrote. */
const ENVELOPE = /^(options|batch|callbacks|value)\./

/** Deeper than the core reads, and well short of the end of the stack. */
const MAX_DEPTH = 200

/** A value with no JSON form, and the keys and indices that lead to it from a parameter. */
interface Unsendable {
  path: (string | number)[]
  given: string
}

/** `JSON.stringify`, except that a value it would drop or change is described to the core, which knows what belongs there. */
export function encode(params: object): string {
  const holders: unknown[] = []
  const keys: (string | number)[] = []
  let unsendable: Record<string, Unsendable> | undefined
  const text = JSON.stringify(params, function (this: unknown, key: string, value: unknown) {
    while (holders.length > 0 && holders.at(-1) !== this) {
      holders.pop()
      keys.pop()
    }
    if (holders.length > MAX_DEPTH) {
      throw invalid(keys.slice(1, 3).join('.').replace(ENVELOPE, ''), 'is nested too deeply')
    }
    const step = Array.isArray(this) ? Number(key) : key
    if (holders.includes(value)) {
      throw invalid([...keys.slice(1), key].join('.').replace(ENVELOPE, ''), 'contains itself')
    }
    const given = lossy(value, this)
    if (given) {
      const [parameter = '', ...path] = [...keys.slice(1), step]
      unsendable = { [parameter]: { path, given }, ...unsendable }
      return null
    }
    const original = (this as Record<string, unknown>)[key]
    if (original instanceof URL && original.protocol === 'file:') {
      const { fileURLToPath }: typeof import('node:url') = require('node:url')
      return fileURLToPath(original)
    }
    if (typeof value === 'object' && value !== null) {
      holders.push(value)
      keys.push(step)
    }
    return value
  })
  return unsendable ? JSON.stringify({ ...JSON.parse(text), unsendable }) : text
}

function lossy(value: unknown, holder: unknown): string | undefined {
  switch (typeof value) {
    case 'function':
    case 'symbol':
    case 'bigint':
      return `a ${typeof value}`
    case 'number':
      return Number.isFinite(value) ? undefined : String(value)
    case 'undefined':
      return Array.isArray(holder) ? 'undefined' : undefined
    case 'object':
      if (value === null || Array.isArray(value) || isRecord(value)) return undefined
      return `an object of the class ${value.constructor?.name}`
    default:
      return undefined
  }
}

const WANTED_RESULT = 'a tool must return a string, bytes or JSON data'

/** A tool's result as JSON text. It is `JSON.stringify`, which would write a Map or a Set as `{}`, with those added. */
export function resultText(result: unknown): string {
  const text: string | undefined = JSON.stringify(result, (_key, value: unknown) => {
    if (typeof value === 'bigint') return String(value)
    if (typeof value !== 'object' || value === null || Array.isArray(value) || isRecord(value)) return value
    if (value instanceof Map) {
      const hasObjectKeys = [...value.keys()].some((key) => Object(key) === key)
      return hasObjectKeys ? [...value] : Object.fromEntries(value)
    }
    if (value instanceof Set || (ArrayBuffer.isView(value) && Symbol.iterator in value)) {
      return [...(value as Iterable<unknown>)]
    }
    throw new TypeError(`${WANTED_RESULT}, not an object of the class ${value.constructor?.name}`)
  })
  if (text === undefined) throw new TypeError(`${WANTED_RESULT}, not a ${typeof result}`)
  return text
}

/** Whether all that the value holds is in its own properties, unlike a Map or a Promise. */
export function isRecord(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Object]'
}

export function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('base64')
}

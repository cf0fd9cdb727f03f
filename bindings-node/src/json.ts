import { invalid } from './errors.js'

/** The wrappers that the boundary puts around what the caller wrote. */
const ENVELOPE = /^(options|batch|callbacks|value)\./

/** `JSON.stringify`, except that it refuses a value that it would drop or change, and names the place. */
export function encode(params: object): string {
  const holders: unknown[] = []
  const keys: string[] = []
  return JSON.stringify(params, function (this: unknown, key: string, value: unknown) {
    while (holders.length > 0 && holders.at(-1) !== this) {
      holders.pop()
      keys.pop()
    }
    const problem = holders.includes(value) ? 'a value that contains itself' : lossy(value, this)
    if (problem) {
      const field = [...keys.slice(1), key].join('.').replace(ENVELOPE, '')
      throw invalid(field, `cannot take ${problem}; check the name and the value`)
    }
    const original = (this as Record<string, unknown>)[key]
    if (original instanceof URL && original.protocol === 'file:') {
      const { fileURLToPath }: typeof import('node:url') = require('node:url')
      return fileURLToPath(original)
    }
    if (typeof value === 'object' && value !== null) {
      holders.push(value)
      keys.push(key)
    }
    return value
  })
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

/** Whether all that the value holds is in its own properties, unlike a Map or a Promise. */
export function isRecord(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Object]'
}

export function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('base64')
}

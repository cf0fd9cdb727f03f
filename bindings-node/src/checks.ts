// Functions cannot cross, so the core cannot check the values that hold them.

import { invalid } from './errors.js'
import { isRecord } from './json.js'

export function isSet<T>(value: T | null | undefined): value is T {
  return value !== undefined && value !== null
}

export function record<T extends object>(value: T | undefined, field: string): T {
  if (isSet(value) && !isRecord(value)) throw invalid(field, 'expected an object')
  return value ?? ({} as T)
}

export function list<T>(value: readonly T[], field: string): readonly T[] {
  if (!Array.isArray(value)) throw invalid(field, 'expected an array')
  return value
}

export function callable<T>(value: T, field: string): T {
  if (typeof value !== 'function') throw invalid(field, 'expected a function')
  return value
}

/** A file's URL would cross as its path, and Claude would never see the file. */
export function refuseFileUrl(value: unknown, field: string): void {
  if (!(value instanceof URL && value.protocol === 'file:')) return
  const advice = /systemPrompt$/i.test(field) ? `\`${field}File\`` : "`readFileSync(url, 'utf8')`"
  throw invalid(field, `expected text, not a file's URL. For the file's content, use ${advice}.`)
}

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

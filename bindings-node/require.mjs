// The `require` of the build for bundlers. An ES module has none, and Towline loads some of Node's modules late.

import { createRequire } from 'node:module'

export function lateRequire(name) {
  const output = typeof __filename === 'string' ? __filename : undefined
  return createRequire(name.startsWith('node:') ? process.execPath : (import.meta.url ?? output))(name)
}

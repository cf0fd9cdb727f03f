// The `towline` command, which the core implements.

import { Link } from './link.js'

export function main(): void {
  process.exitCode = Link.root().call<number>('main', { args: process.argv.slice(2) })
}

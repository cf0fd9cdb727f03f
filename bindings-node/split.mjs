// Lays out what build.mjs made as two packages, the way napi-rs does: `towline`, and one platform's addon.
//   node split.mjs DIRECTORY

import { copyFileSync, cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { target } from './target.mjs'

const require = createRequire(import.meta.url)
const root = fileURLToPath(new URL('..', import.meta.url))
const { scripts: _scripts, devDependencies: _tools, ...manifest } = require('../package.json')
const built = require('./dist/bundle.js').addon
const { version, license, engines } = manifest

function layOut(manifest) {
  const directory = join(process.argv[2], manifest.name)
  mkdirSync(directory, { recursive: true })
  writeFileSync(join(directory, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)
  copyFileSync(join(root, 'LICENSE'), join(directory, 'LICENSE'))
  return directory
}

const { os, cpu, file, name } = target(built)
if (!name) throw new Error('Towline has no addon package for this platform.')

// The repository's own manifest cannot name these: an install from git builds the addon, and must not fetch one.
const addons = Object.values(built.ADDON_PACKAGES).flat()
const optionalDependencies = Object.fromEntries(addons.map((addon) => [addon, version]))
const main = layOut({ ...manifest, optionalDependencies })
for (const path of [...manifest.files, 'README.md'])
  cpSync(join(root, path), join(main, path), { recursive: true })

const addon = layOut({
  name,
  version,
  description: `Towline's native addon for ${os}-${cpu}`,
  license,
  engines,
  os: [os],
  cpu: [cpu],
  libc: os === 'linux' ? [name.endsWith('-musl') ? 'musl' : 'glibc'] : undefined,
  main: file,
})
renameSync(join(main, 'bindings-node', 'dist', file), join(addon, file))

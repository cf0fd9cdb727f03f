// Lays out what build.mjs made as two packages, the way napi-rs does: `towline`, and this platform's addon.
//   node split.mjs DIRECTORY

import { copyFileSync, cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const require = createRequire(import.meta.url)
const root = fileURLToPath(new URL('..', import.meta.url))
const { scripts: _scripts, devDependencies: _tools, ...manifest } = require('../package.json')
const { ADDON_FILE, ADDON_PACKAGES, PLATFORM, ownPackage } = require('./dist/bundle.js').addon
const { version, license, engines } = manifest

function layOut(manifest) {
  const directory = join(process.argv[2], manifest.name)
  mkdirSync(directory, { recursive: true })
  writeFileSync(join(directory, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)
  copyFileSync(join(root, 'LICENSE'), join(directory, 'LICENSE'))
  return directory
}

const name = ownPackage()
if (!name) throw new Error('Towline has no addon package for this platform.')

// The repository's own manifest cannot name these: an install from git builds the addon, and must not fetch one.
const addons = Object.values(ADDON_PACKAGES).flat()
const optionalDependencies = Object.fromEntries(addons.map((addon) => [addon, version]))
const main = layOut({ ...manifest, optionalDependencies })
for (const path of [...manifest.files, 'README.md'])
  cpSync(join(root, path), join(main, path), { recursive: true })

const addon = layOut({
  name,
  version,
  description: `Towline's native addon for ${PLATFORM}`,
  license,
  engines,
  os: [process.platform],
  cpu: [process.arch],
  libc: process.platform === 'linux' ? [name.endsWith('-musl') ? 'musl' : 'glibc'] : undefined,
  main: ADDON_FILE,
})
renameSync(join(main, 'bindings-node', 'dist', ADDON_FILE), join(addon, ADDON_FILE))

// Finding the addon: beside this file after a build from source, or else in this platform's package.

import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/** This file's path or URL, which build.mjs fills in. A bundler may put its own output's there, or nothing. */
declare const OWN_FILE: string | undefined
/** Whether this is the build that bundlers take. */
declare const FOR_BUNDLERS: boolean

export const PLATFORM = `${process.platform}-${process.arch}`
export const ADDON_FILE = `towline.${PLATFORM}.node`

/** On Linux the first is for glibc and the second for musl. */
export const ADDON_PACKAGES: Record<string, string[]> = {
  'darwin-arm64': ['towline-darwin-arm64'],
  'darwin-x64': ['towline-darwin-x64'],
  'linux-arm64': ['towline-linux-arm64-gnu', 'towline-linux-arm64-musl'],
  'linux-x64': ['towline-linux-x64-gnu', 'towline-linux-x64-musl'],
  'win32-x64': ['towline-win32-x64-msvc'],
}

/** The package for this very system. It is slow, so loading does without it. */
export function ownPackage(): string | undefined {
  const report = process.report?.getReport() as { header: { glibcVersionRuntime?: string } } | undefined
  const isMusl = process.platform === 'linux' && !report?.header.glibcVersionRuntime
  return ADDON_PACKAGES[PLATFORM]?.[isMusl ? 1 : 0]
}

export function loadAddon<Addon>(): Addon {
  const failures: unknown[] = []
  for (const origin of origins()) {
    const load = createRequire(origin)
    for (const name of [`./${ADDON_FILE}`, ...(ADDON_PACKAGES[PLATFORM] ?? [])]) {
      try {
        return load(name)
      } catch (error) {
        // An older npm installs the addons for both C libraries, and only one of them loads.
        if (!isNotFound(error)) failures.push(error)
      }
    }
  }
  throw new Error(explain(failures), failures.length > 0 ? { cause: failures[0] } : {})
}

/** The files to search from. The working directory is not among them, since it may be someone else's project. */
function* origins(): Generator<string> {
  if (OWN_FILE && !FOR_BUNDLERS) {
    yield OWN_FILE
    return
  }
  const output = typeof __filename === 'string' ? __filename : undefined
  for (const origin of [OWN_FILE, output]) {
    if (!origin) continue
    try {
      // pnpm shows the addon's package only to Towline's own.
      const manifest = createRequire(origin).resolve(['towline', 'package.json'].join('/'))
      yield origin
      yield join(dirname(manifest), 'bindings-node', 'dist', 'bundle.js')
    } catch (error) {
      // Any other error means that the bundler's name for the file is no real path.
      if (isNotFound(error)) yield origin
    }
  }
}

function isNotFound(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND'
}

function explain(failures: unknown[]): string {
  const name = ownPackage()
  const prebuilt = name ? `Install ${name}, which is an optional dependency, or build` : 'Build'
  const install = `${prebuilt} Towline from its git repository.`
  if (failures.length > 0) return `Towline's addon for ${PLATFORM} does not load. ${install} ${failures[0]}`
  if (!FOR_BUNDLERS) return `Towline's addon for ${PLATFORM} is missing. ${install}`
  return (
    `Towline was bundled, and its native addon (${name ?? ADDON_FILE}) is not installed near the bundle. ` +
    "Mark the package as external and deploy it with the app: `serverExternalPackages: ['towline']` in " +
    "next.config, `--external:towline` for esbuild, or `externals: { towline: 'commonjs towline' }` for webpack."
  )
}

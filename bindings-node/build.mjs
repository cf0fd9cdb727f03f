// Builds the package into dist/: the TypeScript, and the addon for this platform.
// TOWLINE_PROFILE=dev picks Cargo's quick, unoptimised profile.

import { spawnSync } from 'node:child_process'
import { copyFileSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

const here = dirname(fileURLToPath(import.meta.url))
const dist = join(here, 'dist')

function run(command, args, stdout) {
  const outcome = spawnSync(command, args, {
    cwd: here,
    stdio: ['ignore', stdout, 'inherit'],
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  })
  if (outcome.error) console.error(`Building Towline needs \`${command}\`: ${outcome.error.message}`)
  if (outcome.status !== 0) process.exit(outcome.status ?? 1)
  return outcome.stdout
}

const profile = process.env.TOWLINE_PROFILE ?? 'release'
const cargo = ['build', '--package=towline-node', `--profile=${profile}`]
const library = run('cargo', [...cargo, '--message-format=json-render-diagnostics'], 'pipe')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .find((message) => message.target?.name === 'towline_node').filenames[0]

rmSync(dist, { recursive: true, force: true })
const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'))
// Standard output stays clean for `npm pack`, which prints the archive's name there.
run(process.execPath, [join(typescript, 'bin', 'tsc')], process.stderr)
copyFileSync(library, join(dist, `towline.${process.platform}-${process.arch}.node`))

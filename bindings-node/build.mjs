// Builds the package into dist/: the TypeScript, and the addon for this platform.
// TOWLINE_PROFILE=dev picks Cargo's quick, unoptimised profile.

import { spawnSync } from 'node:child_process'
import { appendFileSync, copyFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'
import { target } from './target.mjs'

const here = dirname(fileURLToPath(import.meta.url))
const dist = join(here, 'dist')
const require = createRequire(import.meta.url)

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
  .find((message) => message.target?.name === 'towline_node')
  .filenames.find((name) => /\.(so|dylib|dll)$/.test(name))

rmSync(dist, { recursive: true, force: true })
const typescript = dirname(require.resolve('typescript/package.json'))
// Standard output stays clean for `npm pack`, which prints the archive's name there.
run(process.execPath, [join(typescript, 'bin', 'tsc')], process.stderr)

// Node takes longer to find and open thirty files than to run them, so all the code is in one.
const parts = ['addon', 'command', 'index', 'testing']
const common = {
  absWorkingDir: here,
  bundle: true,
  packages: 'external',
  platform: 'node',
  target: 'node18',
  keepNames: true,
}
buildSync({
  ...common,
  stdin: {
    contents: parts.map((part) => `export * as ${part} from './src/${part}.js'`).join('\n'),
    resolveDir: here,
  },
  outfile: join(dist, 'bundle.js'),
  define: { OWN_FILE: '__filename', FOR_BUNDLERS: 'false' },
})
const bundle = require(join(dist, 'bundle.js'))
const addonFile = target(bundle.addon).file

// Next.js and Vercel deploy only the files that they can see a module ask for.
const addons = [`./${addonFile}`, ...Object.values(bundle.addon.ADDON_PACKAGES).flat()]
const mentions = addons.map((name) => `  try { require.resolve('${name}') } catch {}\n`)
appendFileSync(join(dist, 'bundle.js'), `function filesToDeploy() {\n${mentions.join('')}}\n`)

// Bundlers take true ES modules, through the condition `module` in package.json. They cannot follow the
// wrappers below, and esbuild cannot put CommonJS that loads Node's own modules into an ES bundle.
buildSync({
  ...common,
  entryPoints: ['src/index.ts', 'src/testing.ts'],
  outdir: join(dist, 'for-bundlers'),
  outExtension: { '.js': '.mjs' },
  format: 'esm',
  splitting: true,
  inject: ['./require.mjs'],
  define: { OWN_FILE: 'import.meta.url', FOR_BUNDLERS: 'true', require: 'lateRequire' },
})

copyFileSync(library, join(dist, addonFile))
writeFileSync(join(dist, 'bin.js'), "#!/usr/bin/env node\nrequire('./bundle.js').command.main()\n", {
  mode: 0o755,
})

// ES modules get the CommonJS build, so that there is one copy of each class.
// Naming the exports here spares Node a scan of the source that doubles the import's time.
for (const entry of ['index', 'testing']) {
  const names = Object.keys(bundle[entry]).join(', ')
  const wrapper = `import { createRequire } from 'node:module'
export const { ${names} } = createRequire(import.meta.url)('./bundle.js').${entry}
`
  writeFileSync(join(dist, `${entry}.js`), `module.exports = require('./bundle.js').${entry}\n`)
  writeFileSync(join(dist, `${entry}.mjs`), wrapper)
  writeFileSync(join(dist, `${entry}.d.mts`), `export * from './${entry}.js'\n`)
}

// `towline/timeline` is for browsers, so it stays apart from the bundle and the addon.
for (const [format, name] of Object.entries({ cjs: 'timeline.js', esm: 'timeline.mjs' })) {
  const entryPoints = [join(here, 'src', 'timeline.ts')]
  buildSync({ entryPoints, outfile: join(dist, name), format, target: 'es2022' })
}
writeFileSync(join(dist, 'timeline.d.mts'), "export * from './timeline.js'\n")

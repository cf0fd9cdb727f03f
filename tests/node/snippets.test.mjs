import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { checkout, lab, root, runNode, test } from './support.mjs'

const SNIPPET = /^(?:<!-- script: (.*) -->\r?\n)?```js\r?\n([\s\S]*?)^```/gm
const pages = ['README.md', ...readdirSync(join(checkout, 'docs')).map((name) => `docs/${name}`)]
// Inside the package, where `towline` and `zod` resolve.
const directory = join(root, '.cache/node-snippets')
mkdirSync(directory, { recursive: true })

let count = 0
for (const page of pages.filter((name) => name.endsWith('.md') && existsSync(join(checkout, name)))) {
  const text = readFileSync(join(checkout, page), 'utf8')
  for (const { 1: script = '[]', 2: code, index } of text.matchAll(SNIPPET)) {
    // Windows has neither of these.
    if (process.platform === 'win32' && /TerminalHarness|spawnClaudeCodeProcess/.test(code)) continue
    const file = join(directory, `${count++}.mjs`)
    test(`snippet at ${page}:${text.slice(0, index).split('\n').length}`, async (t) => {
      const { model } = lab(t, [...JSON.parse(script), { text: 'Done.', repeat: true }])
      writeFileSync(file, code)
      const { code: exitCode, stderr } = await runNode(model, [file])
      assert.equal(exitCode, 0, stderr)
      assert.doesNotMatch(stderr, /TowlineWarning/)
    })
  }
}
assert.ok(count > 0)

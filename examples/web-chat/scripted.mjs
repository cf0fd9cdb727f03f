// For --scripted: the real CLI works on a small project, against a model that plays this script.

import { mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ScriptedModel } from 'towline/testing'

const FAULTY = `  const sum = items.reduce((sum, item) => sum + item.price, 0)
  return sum - discount`

const FIXED = `  const sum = items.reduce((sum, item) => sum + item.price * item.quantity, 0)
  return sum * (1 - discount / 100)`

const CART = `export function total(items, discount) {
${FAULTY}
}
`

const CART_TEST = `test('a discount is a percentage', () => {
  assert.equal(total([{ price: 20, quantity: 4 }], 25), 60)
})
`

const SUMMARY = `\`total\` had **two faults**, and both are fixed:

1. It ignored each item's \`quantity\`.
2. It took the discount for an amount, where the test means a percentage.

\`\`\`js
total([{ price: 20, quantity: 4 }], 25) // 60
\`\`\``

const PLAN = `## Add coupons

1. Keep the coupons in \`coupons.js\`.
2. Have \`total\` take a coupon's code.
3. Test a coupon that has expired.`

const QUESTION = {
  question: 'How should prices be rounded?',
  header: 'Rounding',
  multiSelect: false,
  options: [
    { label: 'Each line', description: 'The lines of a receipt then add up.' },
    { label: 'The total', description: 'The error is at most half a cent.' },
  ],
}

/** @param {string} name @param {Record<string, unknown>} input */
const call = (name, input) => ({ tools: [{ name, input }] })

/** A request takes the first reply whose `when` is in its latest message. @param {string} project */
function script(project) {
  const cart = join(project, 'cart.js')
  const research = { description: 'Find what the test expects', prompt: 'Look at the tests of the cart.' }
  const edit = {
    file_path: cart,
    old_string: FAULTY,
    new_string: FIXED,
  }
  const prompts = [
    {
      when: 'failing test',
      thinking: 'The test will show what the code should do.',
      ...call('Agent', { ...research, subagent_type: 'general-purpose', run_in_background: false }),
    },
    { when: research.prompt, ...call('Read', { file_path: join(project, 'cart.test.js') }) },
    { when: 'rounding', ...call('AskUserQuestion', { questions: [QUESTION] }) },
    { when: 'coupons', ...call('EnterPlanMode', {}) },
    { when: 'long story', text: 'The barge went on down the canal. '.repeat(200), wordDelayMs: 80 },
    { text: 'This model only plays a script. Start a new chat, and pick one of its suggestions.' },
  ]
  const afterTools = [
    { when: 'did not allow', text: 'Then I will leave it as it is.' },
    { when: 'assert.equal', text: 'It expects 4 items at $20, less 25%, to cost $60.' },
    { when: 'to cost $60', ...call('Read', { file_path: cart }) },
    {
      when: 'export function',
      text: 'The code disagrees with the test in two places.',
      ...call('Edit', edit),
    },
    { when: 'has been updated', text: SUMMARY, wordDelayMs: 15 },
    { when: 'Entered plan mode', ...call('Bash', { command: 'ls', description: 'List the files' }) },
    { when: 'cart.test.js', ...call('ExitPlanMode', {}) },
    { text: '{result}' },
  ]
  const usage = { repeat: true, inputTokens: 900, outputTokens: 250, cacheReadInputTokens: 18_000 }
  return [
    ...prompts.map((reply) => ({ ...usage, afterTool: false, ...reply })),
    ...afterTools.map((reply) => ({ ...usage, afterTool: true, ...reply })),
  ]
}

/**
 * A model writes its plan to a file whose name the CLI makes up. A script cannot know that name, so this writes the file.
 * @param {ScriptedModel} model
 */
function writePlan(model) {
  const file = JSON.stringify(model.requests.at(-1)).match(/[^\s"`]+\/plans\/[\w-]+\.md/)?.[0]
  if (!file) return
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, PLAN)
}

/** The project and its conversations are kept in `data`, so they outlast the server. @param {string} data */
export function startDemo(data) {
  const project = join(realpathSync(data), 'shop')
  const configDir = join(data, 'claude')
  for (const folder of [project, configDir]) mkdirSync(folder, { recursive: true })
  const model = new ScriptedModel(script(project))
  const hookCallbacks = { PreToolUse: [{ matcher: 'Bash', hooks: [() => writePlan(model)] }] }
  return {
    options: { ...model.options, cwd: project, configDir, hermetic: true, hookCallbacks },
    suggestions: [
      'Fix the failing test',
      'Ask me about rounding',
      'Plan a feature for coupons',
      'Tell a long story',
    ],
    resetProject() {
      writeFileSync(join(project, 'cart.js'), CART)
      writeFileSync(join(project, 'cart.test.js'), CART_TEST)
    },
  }
}

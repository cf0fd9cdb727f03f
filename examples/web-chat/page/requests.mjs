// The cards for approvals, questions and plans.

import { button, element } from './dom.mjs'
import { drawInput } from './items.mjs'
import { markdown } from './markdown.mjs'

/** @typedef {(decision: import('towline').Decision) => unknown} Answer */

/**
 * @param {import('towline').PendingRequest} request
 * @param {import('towline').ToolItem | undefined} tool The call that it is about.
 * @param {Answer} answer
 */
export function drawRequest(request, tool, answer) {
  if (request.type === 'question') return drawQuestions(request, answer)
  if (request.type === 'plan') {
    const approve = button('Approve', () => answer({ behavior: 'allow' }), 'primary')
    const refuse = button('Keep planning', () => answer({ behavior: 'deny' }))
    return card('Go ahead with this plan?', [markdown(request.plan)], [approve, refuse])
  }
  const always = button('Allow for this chat', () => answer({ behavior: 'allow', grant: 'conversation' }))
  always.title = describeGrant(request.grantScope)
  const choices = [
    button('Allow', () => answer({ behavior: 'allow' }), 'primary'),
    always,
    button('Deny', () => answer({ behavior: 'deny' })),
  ]
  const paths = element('p', { className: 'paths' }, tool?.paths.join(', '))
  const details = [drawInput({ diff: tool?.diff, input: request.toolInput }), paths]
  return card(`Allow “${tool?.title ?? request.toolName}”?`, details, choices)
}

/** What else a grant allows. @param {import('towline').GrantScope} scope */
function describeGrant({ rules, directories, permissionMode }) {
  const mode = permissionMode ? [`the mode ${permissionMode}`] : []
  return `From now on, allows ${[...rules, ...directories, ...mode].join(', ') || 'this tool'}`
}

/** @param {import('towline').QuestionEvent} request @param {Answer} answer */
function drawQuestions({ questions }, answer) {
  const submit = element('button', { type: 'submit', className: 'primary' }, 'Answer')
  const skip = button('Skip', () => answer({ behavior: 'deny' }))
  const form = card('Claude has a question', questions.map(drawQuestion), [submit, skip])
  form.onsubmit = (event) => {
    event.preventDefault()
    const values = new FormData(form)
    const chosen = (/** @type {string} */ question) => values.getAll(question).filter(Boolean).join(', ')
    if (!questions.every(({ question }) => chosen(question))) return
    const answers = Object.fromEntries(questions.map(({ question }) => [question, chosen(question)]))
    answer({ behavior: 'allow', answers })
  }
  return form
}

/** @param {import('towline').Question} asked */
function drawQuestion({ question, options, multiSelect }) {
  const choices = options.map(({ label, description }) => {
    const input = element('input', { name: question, value: label })
    input.type = multiSelect ? 'checkbox' : 'radio'
    return element('label', {}, input, label, element('small', {}, description))
  })
  const other = element('input', {
    name: question,
    placeholder: 'Something else',
    ariaLabel: 'Something else',
  })
  return element('fieldset', {}, element('legend', {}, question), ...choices, other)
}

/** @param {string} title @param {Node[]} details @param {Node[]} choices */
function card(title, details, choices) {
  const buttons = element('div', { className: 'choices' }, ...choices)
  return element('form', { className: 'request' }, element('h3', {}, title), ...details, buttons)
}

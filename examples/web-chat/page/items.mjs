// Draws a timeline's items. Only those that have changed are drawn again.

import { element, setChildren } from './dom.mjs'
import { markdown } from './markdown.mjs'

/** @typedef {import('towline').TimelineItem} Item */
/** @typedef {import('towline').ToolItem} Tool */

export class ItemDrawer {
  /** @type {Map<string, HTMLElement>} */
  #elements = new Map()
  /** @type {Set<string>} */
  #changed = new Set()

  /** @param {import('towline').TimelineChange} change */
  note(change) {
    if (change.type === 'snapshot') this.#elements.clear()
    else if (change.type === 'update') this.#changed.add(change.item.id)
    else if (change.type === 'append') this.#changed.add(change.id)
    else if (change.type === 'remove') this.#elements.delete(change.id)
  }

  /** @param {Element} parent @param {Item[]} items */
  draw(parent, items) {
    const elements = items.map((item) => this.#elementOf(item))
    setChildren(parent, elements)
  }

  /** @param {Item} item */
  #elementOf(item) {
    const old = this.#elements.get(item.id)
    const hasChanged = this.#changed.delete(item.id)
    const current = old && !hasChanged ? old : drawItem(item)
    if (old instanceof HTMLDetailsElement && current instanceof HTMLDetailsElement) current.open ||= old.open
    this.#elements.set(item.id, current)
    if (item.type === 'tool' && item.kind === 'agent') {
      this.draw(/** @type {Element} */ (current.querySelector('.items')), item.children)
    }
    return current
  }
}

/** @param {Item} item @returns {HTMLElement} */
function drawItem(item) {
  switch (item.type) {
    case 'user':
      return element('p', { className: 'prompt' }, item.text)
    case 'text':
      return element('div', { className: 'reply' }, markdown(item.text))
    case 'thinking':
      return element('details', { className: 'thinking' }, element('summary', {}, 'Thinking'), item.text)
    case 'tool':
      return drawTool(item)
    case 'notice':
      return element('div', { className: `notice ${item.kind}` }, item.text, item.output && pre(item.output))
  }
}

/** @param {Tool} tool */
function drawTool(tool) {
  const summary = element(
    'summary',
    {},
    element('span', { className: 'name' }, tool.title),
    element('span', { className: `state ${tool.status}` }, tool.status),
  )
  const isAgent = tool.kind === 'agent'
  // While a call waits, its request shows the change.
  const showsChange = Boolean(tool.diff) && tool.status === 'done'
  const card = element('details', { className: 'tool', open: isAgent || showsChange }, summary)
  card.append(isAgent ? element('div', { className: 'items' }) : drawInput(tool))
  // A subagent's report is among its items, and a diff says all that an edit's output does.
  const isOutputRepeated = tool.status === 'done' && (isAgent || showsChange)
  if (tool.output && !isOutputRepeated) card.append(pre(tool.output))
  return card
}

/** What a call does: its diff, its command or its arguments. @param {Pick<Tool, 'diff' | 'input' | 'partialInput'>} tool */
export function drawInput({ diff, input, partialInput }) {
  if (diff) return drawDiff(diff)
  return pre(input ? JSON.stringify(input, null, 2) : (partialInput ?? ''))
}

/** @param {string} diff */
function drawDiff(diff) {
  const lines = diff.trimEnd().split('\n')
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'))
  /** @type {Record<string, string>} */
  const classes = { '+': 'added', '-': 'removed', '@': 'hunk' }
  const rows = lines.slice(Math.max(firstHunk, 0))
  const drawn = rows.map((line) => element('span', { className: classes[line.charAt(0)] ?? '' }, line))
  return element('pre', { className: 'diff' }, ...drawn)
}

/** @param {string} text */
function pre(text) {
  return element('pre', {}, text)
}

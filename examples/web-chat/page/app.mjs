// Follows one conversation's timeline, and posts what the person does. All state is the server's, so a reload loses nothing.

import { TimelineView } from 'towline/timeline'
import { button, byId, element, setChildren } from './dom.mjs'
import { ItemDrawer } from './items.mjs'
import { drawRequest } from './requests.mjs'

const STATUS = { idle: 'Ready', working: 'Working', waiting: 'Waiting for you' }

const composer = /** @type {HTMLFormElement} */ (byId('composer'))
const box = /** @type {HTMLTextAreaElement} */ (composer.querySelector('textarea'))
const drawer = new ItemDrawer()
/** @type {Map<string, HTMLElement>} The card of each open request, which may hold a half-written answer. */
let cards = new Map()
let view = new TimelineView()
let isDrawScheduled = false
/** @type {EventSource | undefined} */
let changes

/** The address ends in `#token=...&chat=...`. @param {string} name */
function fromAddress(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? ''
}

/** @param {string} id */
function addressOf(id) {
  return `#${new URLSearchParams({ token: fromAddress('token'), chat: id })}`
}

function endpoint(path = `/conversations/${fromAddress('chat')}`) {
  return `${path}?token=${fromAddress('token')}`
}

/** Gives whether the server took it. @param {object} action */
async function post(action) {
  const response = await fetch(endpoint(), { method: 'POST', body: JSON.stringify(action) }).catch(
    () => undefined,
  )
  byId('problem').textContent = response ? await response.text() : 'The server cannot be reached.'
  return response?.ok === true
}

function connect() {
  if (!fromAddress('chat')) history.replaceState(null, '', addressOf(crypto.randomUUID()))
  changes?.close()
  view = new TimelineView()
  // The browser reconnects by itself, and each connection begins with the whole timeline.
  changes = new EventSource(endpoint())
  changes.onerror = () => showStatus('Not connected', 'offline')
  changes.onmessage = ({ data }) => {
    /** @type {import('towline').TimelineChange} */
    const change = JSON.parse(data)
    view.apply(change)
    drawer.note(change)
    if (change.type === 'snapshot' || (change.type === 'state' && change.status)) void drawOverview()
    if (!isDrawScheduled) requestAnimationFrame(draw)
    isDrawScheduled = true
  }
}

/** @param {string} text @param {string} className */
function showStatus(text, className) {
  Object.assign(byId('status'), { textContent: text, className })
}

function draw() {
  isDrawScheduled = false
  const { items, requests, queued, todos, status, cost, contextTokens } = view.timeline
  const scroller = byId('scroller')
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60

  drawer.draw(byId('items'), items)
  cards = new Map(
    requests.map((request) => [request.requestId, cards.get(request.requestId) ?? cardFor(request)]),
  )
  setChildren(byId('requests'), [...cards.values()])
  byId('queued').replaceChildren(...queued.map(({ text }) => element('p', { className: 'prompt' }, text)))
  byId('todos').replaceChildren(...todos.map((todo) => element('li', { className: todo.status }, todo.text)))
  byId('suggestions').hidden = items.length + queued.length > 0
  byId('stop').hidden = status === 'idle'
  showStatus(STATUS[status], status)
  const usage = [contextTokens && `${contextTokens.toLocaleString()} tokens`, cost && `$${cost.toFixed(3)}`]
  byId('usage').textContent = usage.filter(Boolean).join(' · ')

  if (isAtEnd) scroller.scrollTop = scroller.scrollHeight
}

/** @param {import('towline').PendingRequest} request */
function cardFor(request) {
  const { requestId, toolUseId } = request
  const item = view.item(toolUseId)
  const tool = item?.type === 'tool' ? item : undefined
  return drawRequest(request, tool, (decision) => post({ type: 'answer', requestId, decision }))
}

async function drawOverview() {
  const response = await fetch(endpoint('/conversations'))
  /** @type {{ conversations: { id: string, title: string }[], suggestions: string[] }} */
  const { conversations, suggestions } = await response.json()
  const current = fromAddress('chat')
  const links = conversations.map(({ id, title }) =>
    element('a', { href: addressOf(id), ariaCurrent: id === current ? 'page' : null }, title),
  )
  byId('conversations').replaceChildren(...links)
  byId('title').textContent = conversations.find(({ id }) => id === current)?.title ?? 'New chat'
  byId('suggestions').replaceChildren(
    ...suggestions.map((text) => button(text, () => post({ type: 'send', text }))),
  )
}

composer.onsubmit = async (event) => {
  event.preventDefault()
  const text = box.value
  composer.reset()
  const wasSent = await post({ type: 'send', text })
  if (!wasSent) box.value ||= text
}
box.onkeydown = (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return
  event.preventDefault()
  composer.requestSubmit()
}
byId('stop').onclick = () => post({ type: 'stop' })
byId('new').onclick = () => location.assign(addressOf(crypto.randomUUID()))
addEventListener('hashchange', connect)
connect()

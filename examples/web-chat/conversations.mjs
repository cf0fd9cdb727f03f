// The conversations of one project. Claude Code stores them, so this holds only the chats that are in use.

import { Claude, listSessions, sessionExists } from 'towline'

/** @typedef {import('towline').ChatHandle} Chat */

/** How long a chat stays open once no page uses it. */
const UNUSED_LIMIT_MS = 60_000

export class Conversations {
  /** @type {Map<string, { chat: Promise<Chat>, users: number, timer?: NodeJS.Timeout }>} */
  #open = new Map()
  #claude
  #options
  #onNew

  /**
   * @param {import('towline').ClaudeOptions & { cwd: string }} options
   * @param {() => void} [onNew] Runs before a new conversation is opened.
   */
  constructor(options, onNew) {
    this.#claude = new Claude({ permissionMode: 'default', forwardSubagentText: true, ...options })
    this.#options = options
    this.#onNew = onNew
  }

  /** The newest first. */
  async list() {
    const { cwd: project, configDir } = this.#options
    const sessions = await listSessions({ project, configDir, limit: 50 })
    return sessions.map((info) => ({
      id: info.sessionId,
      title: info.customTitle ?? info.firstPrompt ?? info.title,
    }))
  }

  /**
   * Lends a conversation's chat to `work`. All pages share it, so each sees what the others do.
   * @param {string} id @param {(chat: Chat) => Promise<void>} work
   */
  async use(id, work) {
    const entry = this.#open.get(id) ?? { chat: this.#openChat(id), users: 0 }
    this.#open.set(id, entry)
    entry.users += 1
    try {
      await work(await entry.chat)
    } finally {
      entry.users -= 1
      this.#closeLater(id)
    }
  }

  /** @param {string} id */
  async #openChat(id) {
    const exists = await sessionExists(id, { configDir: this.#options.configDir })
    if (exists) return this.#claude.chat({ resume: id })
    this.#onNew?.()
    return this.#claude.chat({ sessionId: id })
  }

  /** An open request is stored with its conversation, so only running work keeps an unused chat. @param {string} id */
  #closeLater(id) {
    const entry = this.#open.get(id)
    if (!entry) return
    clearTimeout(entry.timer)
    entry.timer = setTimeout(async () => {
      const chat = await entry.chat.catch(() => undefined)
      const timeline = await chat?.timeline({ limit: 1 }).catch(() => undefined)
      if (entry.users > 0) return
      if (timeline?.status === 'working') return this.#closeLater(id)
      this.#open.delete(id)
      await chat?.close()
    }, UNUSED_LIMIT_MS)
  }
}

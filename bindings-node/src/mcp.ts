import type { McpServer } from './generated/types.js'
import { Link } from './link.js'

/** Builds and edits a `.mcp.json`. Whatever else the file holds is kept. */
export class McpConfig {
  readonly #link: Link

  /** Starts from the file at `path`, or with no servers. */
  constructor(path?: string | URL) {
    this.#link = Link.root().open('mcpConfig', { path })
  }

  /** Reads a file. */
  static load(path: string | URL): McpConfig {
    return new McpConfig(path)
  }

  /** Adds a server, or replaces the one of that name. */
  add(name: string, server: McpServer): this {
    this.#link.call('add', { name, server })
    return this
  }

  /** Removes a server, if it is there. */
  remove(name: string): this {
    this.#link.call('remove', { name })
    return this
  }

  /** Writes the file in one step. A new file is readable by its owner alone, since it may hold secrets. */
  save(path: string | URL): void {
    this.#link.call('save', { path })
  }

  /** The whole document. */
  toJSON(): { mcpServers: Record<string, McpServer>; [key: string]: unknown } {
    return this.#link.call('json')
  }
}

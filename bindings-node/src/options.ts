import type { CanUseTool, HookCallbacks } from './callbacks.js'
import type { Attachment, McpServer, Options } from './generated/types.js'
import type { JsonSchema, Shape, StandardSchema } from './schema.js'
import type { SpawnClaudeCodeProcess } from './spawn.js'
import type { SdkMcpServer, Tool } from './tools.js'

/** How to run Claude Code. A call's options replace the client's field by field. `env` is merged, and guards add up. */
export interface ClaudeOptions<T = unknown> extends Omit<Options, 'schema' | 'attachments' | 'mcpServers'> {
  /** What the answer must meet: a schema, its fields' schemas, or a JSON Schema. The value arrives in the result's `structured`. */
  schema?: StandardSchema<T> | JsonSchema | undefined
  /** Images and PDFs sent with the prompt, as paths or bytes. */
  attachments?: readonly (string | URL | Uint8Array | Attachment)[] | undefined
  /** MCP servers by name, external or from `createSdkMcpServer`. One that fails to connect is an error. */
  mcpServers?: Record<string, McpServer | SdkMcpServer> | undefined
  /** Functions that Claude may call, from `tool`. */
  functions?: readonly Tool[] | undefined
  /** Decides each call that would ask for permission, and each call of a tool of yours that is not allowed by name. */
  canUseTool?: CanUseTool | undefined
  /** Functions to run at hook events. */
  hookCallbacks?: HookCallbacks | undefined
  /** Receives each line that the CLI writes to its standard error, without the line break. */
  stderr?: ((line: string) => unknown) | undefined
  /** Starts the CLI in place of Towline. */
  spawnClaudeCodeProcess?: SpawnClaudeCodeProcess | undefined
}

/** The options of one call. */
export interface QueryOptions<T = unknown> extends ClaudeOptions<T> {
  /** Cancels the call, which then fails with an `AbortError`. */
  signal?: AbortSignal | undefined
}

/** The options of a call whose `schema` is a shape. */
export type ShapeOptions<F extends Shape> = Omit<QueryOptions, 'schema'> & { schema: F }
